//! Channels that each have a start of their own, and their alignment.

use sigdet_core::Field;

use crate::clock::Clock;
use crate::error::Result;
use crate::recording::checks::{check_channel_count, sample_at};
use crate::recording::contents::Contents;
use crate::recording::description::Channel;
use crate::recording::series::{Piece, Series};

/// Rates that differ by less than this share are one, as libmseed has it.
pub(super) const RATE_TOLERANCE: f64 = 1e-4;

/// Which channel some samples are of, and when they were recorded.
#[derive(Clone, Debug)]
pub(crate) struct Heading {
    /// `NET.STA.LOC`.
    pub(crate) station: String,
    /// The channel's code, such as `HHZ`.
    pub(crate) code: String,
    pub(crate) rate: f64,
    pub(crate) start: Clock,
    pub(crate) seconds: f64,
}

/// Puts channels on one grid of time, by station, with the fastest first. What one lacks at either
/// end is missing.
pub(crate) fn align(mut traces: Vec<(Heading, Series)>) -> Result<Contents> {
    check_channel_count(traces.len())?;
    for index in 1..traces.len() {
        let rate = traces[index].0.rate;
        let is_same = |other: &f64| (other / rate - 1.0).abs() < RATE_TOLERANCE;
        traces[index].0.rate = traces.iter().map(|(own, _)| own.rate).find(is_same).unwrap_or(rate);
    }
    traces.sort_by(|(a, _), (b, _)| {
        a.station.cmp(&b.station).then(b.rate.total_cmp(&a.rate)).then(a.code.cmp(&b.code))
    });
    let origin = traces[0].0.start;
    let time = |own: &Heading| own.start.since(origin).unwrap_or_default();
    let earliest = traces.iter().map(|(own, _)| own).min_by(|a, b| time(a).total_cmp(&time(b)));
    let start = earliest.map_or(origin, |own| own.start);

    let place = |(own, series): &(Heading, Series)| {
        let at = sample_at(own.start.since(start).unwrap_or_default(), own.rate, 0)?;
        Ok(Piece::whole(at, series.clone()))
    };
    let pieces: Vec<Piece> = traces.iter().map(place).collect::<Result<_>>()?;
    let ends = pieces.iter().zip(&traces).map(|(piece, (own, _))| piece.end() as f64 / own.rate);
    let end = ends.fold(0.0, f64::max);
    let channel = |(piece, (own, _)): (Piece, (Heading, _))| {
        let count = sample_at(end, own.rate, piece.end())?;
        let name = Some(own.code).filter(|code| !code.is_empty());
        let channel =
            Channel { name, rate: Some(own.rate), unit: None, station: Some(own.station) };
        Ok((channel, Series::pieced(vec![piece], Field::Real, count)))
    };
    let channels = pieces.into_iter().zip(traces).map(channel).collect::<Result<_>>()?;
    Ok(Contents { channels, timeline: Some(start.into()), ..Contents::default() })
}
