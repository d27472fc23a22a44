//! How alike some detections look, by a coarse spectrogram of each.

use rayon::prelude::*;
use sigdet_numeric::{evenly, median, quantile};
use sigdet_pipeline::Model;
use sigdet_scan::View;

use super::Detection;
use crate::{Annotated, Error};

/// A sketch has so many times, over twice a usual event, and so many bands.
const TIMES: usize = 8;
const BANDS: usize = 16;
/// Two detections are alike when they are nearer than this share of all pairs.
const NEAR_SHARE: f64 = 0.1;
/// Enough detections to tell the usual distance between two.
const SAMPLED_ROWS: usize = 100;
/// The most power that a cell counts for, against its sketch's median.
const LOUDEST: f64 = 1e6;

#[derive(Default)]
pub(super) struct Looks {
    /// For each pair, from zero to one. Those of different kinds have zero.
    likeness: Vec<Vec<f64>>,
}

impl Looks {
    pub(super) fn measure(
        model: &Model,
        recordings: &[Annotated<'_>],
        detections: &[Detection],
    ) -> Result<Self, Error> {
        let sketch = |own: &Detection| sketch(model, &recordings[own.recording], own);
        let sketches: Vec<Vec<f64>> =
            detections.par_iter().map(sketch).collect::<Result<_, _>>()?;
        let distance = |a: usize, b: usize| {
            if detections[a].event.class != detections[b].event.class {
                return f64::INFINITY;
            }
            sketches[a].iter().zip(&sketches[b]).map(|(a, b)| (a - b) * (a - b)).sum()
        };
        let count = detections.len();
        let row = |a: usize| (0..count).map(|b| distance(a, b)).collect();
        let mut likeness: Vec<Vec<f64>> = (0..count).into_par_iter().map(row).collect();
        let all = evenly(count, SAMPLED_ROWS).flat_map(|row| &likeness[row]).copied();
        let mut apart: Vec<f64> = all.filter(|distance| distance.is_normal()).collect();
        let near = quantile(&mut apart, NEAR_SHARE).max(f64::MIN_POSITIVE);
        likeness.iter_mut().flatten().for_each(|own| *own = (-*own / near).exp());
        Ok(Self { likeness })
    }

    /// The open detection that settles most doubt, in itself and in those that look like it, beyond
    /// what the answered ones do. Each has its doubt, or none if it is answered.
    pub(super) fn most_telling(&self, doubts: &[Option<f64>]) -> Option<usize> {
        let open: Vec<(usize, f64)> = doubts
            .iter()
            .enumerate()
            .filter_map(|(place, doubt)| Some((place, (*doubt)?)))
            .collect();
        let settled = |row: &Vec<f64>| {
            let answered = row.iter().zip(doubts).filter(|(_, doubt)| doubt.is_none());
            answered.map(|(&likeness, _)| likeness).fold(0.0, f64::max)
        };
        let settled: Vec<f64> = self.likeness.iter().map(settled).collect();
        let worth = |&(place, own_doubt): &(usize, f64)| {
            let gain = |&(other, doubt): &(usize, f64)| {
                doubt * (self.likeness[place][other] - settled[other]).max(0.0)
            };
            (own_doubt * open.iter().map(gain).sum::<f64>(), place)
        };
        open.iter().map(worth).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, place)| place)
    }
}

/// Log powers against the sketch's own usual level, so that gain does not count.
fn sketch(model: &Model, recording: &Annotated<'_>, own: &Detection) -> Result<Vec<f64>, Error> {
    let (span, rate) = (own.event.span, recording.rate);
    let usual = model.classes[own.event.class].duration.unwrap_or(span.duration());
    let stretch = [-usual, usual].map(|side| (span.midpoint() + side) * rate);
    let view = View { source: recording.source, stretch, columns: TIMES };
    let band = model.frequencies_at(rate).map(|hertz| hertz / rate);
    let powers = view.spectrogram(band, BANDS, view.fitting_window(band, BANDS))?;
    let level = median(powers.clone()).unwrap_or(0.0).max(f64::MIN_POSITIVE);
    Ok(powers.iter().map(|power| (power / level).min(LOUDEST).ln_1p()).collect())
}
