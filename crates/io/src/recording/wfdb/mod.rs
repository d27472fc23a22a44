//! PhysioNet's WFDB records: a header, and the signal files or the other records that it names.
//!
//! The crate wfdb reads a signal file only from its start, and knows few of the formats.

mod header;
mod packed;

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use sigdet_core::Field;

use super::audio;
use super::checks::{check_channel_count, sample_at};
use super::contents::Contents;
use super::description::Channel;
use super::losses::Damage;
use super::series::{Calibration, Piece, Series};
use crate::encoding::{ByteOrder, Encoding, Scalar, Strided};
use crate::error::{Result, quoted, refuse};
use crate::input::Input;
use crate::text::ending;
pub(crate) use header::Header;
use header::Signal;
use packed::{Packed, Packing};

/// The name of a signal file or a segment that holds nothing.
const NOTHING: &str = "~";

/// The header of a record that is named by its signal file, or without an ending.
pub(crate) fn header_of(path: &Path) -> Option<PathBuf> {
    let header = match &*ending(path) {
        "dat" | "mat" => path.with_extension("hea"),
        _ if !path.exists() => path.with_added_extension("hea"),
        _ => return None,
    };
    header.is_file().then_some(header)
}

/// The signal files that a header names, or the headers of its segments.
pub(crate) fn files_of(path: &Path) -> Vec<PathBuf> {
    let Ok(header) = Input::open(path).and_then(Header::read) else {
        return Vec::new();
    };
    let segments = header.segments.into_iter().map(|(name, _)| format!("{name}.hea"));
    let mut names: Vec<String> =
        segments.chain(header.signals.into_iter().map(|own| own.file)).collect();
    names.dedup();
    names.into_iter().map(|name| path.with_file_name(name)).collect()
}

pub(super) fn open(input: Input, path: &Path) -> Result<Contents> {
    let header = Header::read(input)?;
    let damage = Damage::default();
    let channels = match header.segments.is_empty() {
        true => signals(&header, path, &damage)?,
        false => segments(&header, path, &damage)?,
    };
    Ok(Contents { channels, damage, timeline: header.start.map(Into::into), ..Contents::default() })
}

/// Opens a file that a header names, which must be in its folder or below.
fn beside(header: &Path, name: &str) -> Result<Input> {
    let path = header.with_file_name(name);
    let stays_within = Path::new(name).components().all(|it| matches!(it, Component::Normal(_)));
    if !(stays_within && path.is_file()) {
        refuse!("the header names {}, but there is no such file beside it", quoted(name));
    }
    Input::open(&path).map_err(|fault| fault.at(name))
}

/// Each signal of the segments, end to end. It is missing in those that lack it.
fn segments(header: &Header, path: &Path, damage: &Damage) -> Result<Vec<(Channel, Series)>> {
    let mut channels = Vec::<(Channel, Vec<Piece>)>::new();
    let mut frames = 0;
    for (name, length) in &header.segments {
        if name != NOTHING && *length > 0 {
            let name = format!("{name}.hea");
            let read =
                Header::read(beside(path, &name)?).and_then(|own| signals(&own, path, damage));
            let mut taken = Vec::new();
            let start = frames as f64 / header.rate;
            for (channel, series) in read.map_err(|fault| fault.at(&name))? {
                let at = (start * channel.rate.unwrap_or(0.0)).round() as u64;
                let is_same =
                    |place: &usize| channels[*place].0 == channel && !taken.contains(place);
                let place = (0..channels.len()).find(is_same).unwrap_or(channels.len());
                channels
                    .resize_with(channels.len().max(place + 1), || (channel.clone(), Vec::new()));
                channels[place].1.push(Piece::whole(at, series));
                taken.push(place);
            }
            check_channel_count(channels.len())?;
        }
        frames += length;
    }
    let whole = |(channel, pieces): (Channel, Vec<Piece>)| {
        let present = pieces.iter().map(|piece| piece.series.sample_count).sum();
        let count = sample_at(frames as f64 / header.rate, channel.rate.unwrap_or(0.0), present)?;
        Ok((channel, Series::pieced(pieces, Field::Real, count)))
    };
    channels.into_iter().map(whole).collect()
}

fn signals(header: &Header, path: &Path, damage: &Damage) -> Result<Vec<(Channel, Series)>> {
    let mut stored = Vec::new();
    for sharing in
        header.signals.chunk_by(|a, b| a.file == b.file).filter(|own| own[0].file != NOTHING)
    {
        let input = Arc::new(beside(path, &sharing[0].file)?);
        let series =
            open_file(input, sharing, damage).map_err(|fault| fault.at(&sharing[0].file))?;
        stored.extend(sharing.iter().zip(series));
    }
    let frames_of =
        |(signal, series): &(&Signal, Series)| series.sample_count / signal.per_frame as u64;
    let held = stored.iter().map(frames_of).min().unwrap_or(0);
    let frames = header.frames.unwrap_or(held).min(held);
    if let Some(stated) = header.frames.filter(|&stated| stated > held) {
        damage.cut_short(held as f64 / header.rate, Some(stated as f64 / header.rate));
    }
    let channel = |(signal, series): (&Signal, Series)| {
        let run = signal.per_frame as u64;
        let samples = (signal.skew * run).min(series.sample_count)
            ..((signal.skew + frames) * run).min(series.sample_count);
        let piece = Piece { samples, ..Piece::whole(0, series) };
        let name = Some(signal.name.clone()).filter(|name| !name.is_empty());
        let rate = Some(header.rate * run as f64);
        let unit = Some(signal.unit.clone());
        (
            Channel { name, rate, unit, station: None },
            Series::pieced(vec![piece], Field::Real, frames * run),
        )
    };
    Ok(stored.into_iter().map(channel).collect())
}

/// The signals that share a file, in their units.
fn open_file(input: Arc<Input>, signals: &[Signal], damage: &Damage) -> Result<Vec<Series>> {
    use ByteOrder::{Big, Little};
    let Signal { format, byte_offset, .. } = signals[0];
    let mut width = 0;
    let share = |signal: &Signal| {
        width += signal.per_frame as u64;
        (width - signal.per_frame as u64, signal.per_frame as u64)
    };
    let shares: Vec<(u64, u64)> = signals.iter().map(share).collect();
    let bytes = input.len().saturating_sub(byte_offset);
    let plain = |scalar, order, zero| {
        let encoding = Encoding { zero, ..Encoding::plain(scalar, order) };
        let size = encoding.size() as u64;
        let series = |&(before, run): &(u64, u64)| {
            let offset = byte_offset + before * size;
            let period = (width * size) as usize;
            let layout = Strided { encoding, offset, run: run as usize, period };
            Series::stored(input.clone(), layout, Field::Real, bytes / period as u64 * run)
        };
        shares.iter().map(series).collect()
    };
    let packed = |packing: Packing| {
        let frames = packing.samples_in(bytes) / width;
        let file = Arc::new(Packed {
            input: input.clone(),
            offset: byte_offset,
            packing,
            shares: shares.clone(),
            width,
        });
        let series = |(index, share): (usize, &(u64, u64))| {
            Series::coded(file.clone(), index, Field::Real, frames * share.1)
        };
        shares.iter().enumerate().map(series).collect()
    };
    let (series, bits): (Vec<Series>, i32) = match format {
        16 => (plain(Scalar::I16, Little, 0.0), 16),
        24 => (plain(Scalar::I24, Little, 0.0), 24),
        32 => (plain(Scalar::I32, Little, 0.0), 32),
        61 => (plain(Scalar::I16, Big, 0.0), 16),
        80 => (plain(Scalar::U8, Little, 128.0), 8),
        160 => (plain(Scalar::U16, Little, 32_768.0), 16),
        212 => (packed(Packing::Format212), 12),
        310 => (packed(Packing::Format310), 10),
        311 => (packed(Packing::Format311), 10),
        508 | 516 | 524 => {
            let channels = audio::flac::open_noting(input.clone(), damage.clone())?.channels;
            (channels.into_iter().map(|(_, series)| series).collect(), i32::from(format) - 500)
        }
        _ => {
            refuse!("WFDB's signal format {format} is not read; convert it to format 16 with xform")
        }
    };
    if series.len() != signals.len() || signals.iter().any(|signal| signal.format != format) {
        refuse!("the header does not fit the signals in this file");
    }
    let half_range = 2f64.powi(bits - 1);
    // FLAC gives fractions of the range.
    let is_flac = matches!(format, 508 | 516 | 524);
    let step = if is_flac { half_range } else { 1.0 };
    let calibrated = |(series, signal): (Series, &Signal)| {
        let zero = signal.baseline / step;
        let gain = step / signal.gain;
        series.calibrated(Calibration { zero, gain, missing: -half_range / step })
    };
    Ok(series.into_iter().zip(signals).map(calibrated).collect())
}
