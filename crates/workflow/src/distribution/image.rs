//! The values of a picture of a signal of any length, in bounded memory.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use sigdet_core::{Field, note};
use sigdet_scan::Meter;
use sigdet_tfr::{Grid, Window};

use super::settings::DistributionJob;
use super::signals::Signals;
use super::transform::{Extent, Transform};
use crate::{Error, Listener};

/// About the pixels that a picture has across and down.
const COLUMNS: usize = 1024;
const ROWS: usize = 512;
/// Far more than the pixels, and at most half a gigabyte.
const MOST_BINS: usize = 1 << 14;
const MOST_VALUES: usize = 1 << 26;
/// Each column costs a transform of at least this size.
const LONGEST_WINDOW: usize = 1 << 20;
/// A longer signal is drawn from overlapping stretches.
const LONGEST_WHOLE: usize = 8192;
const STRETCH: usize = 1024;
const TIMES_PER_STRETCH: usize = 128;
/// About the samples that are read at once.
const BATCH_SAMPLES: usize = 1 << 17;

/// Values time after time, each from the lowest frequency up.
pub(super) struct Image {
    pub(super) kind: String,
    pub(super) values: Vec<f64>,
    pub(super) columns: usize,
    /// Where the first column starts and the last ends, in samples from the first that is wanted.
    pub(super) times: [f64; 2],
    /// The middles of the first row and of the one after the last, in cycles a sample.
    pub(super) band: [f64; 2],
    /// Whether negative values mean something.
    pub(super) is_signed: bool,
}

impl Image {
    pub(super) fn compute(
        job: &DistributionJob,
        signals: &Signals,
        listener: &dyn Listener,
    ) -> Result<Self, Error> {
        let (kind, length) = (job.kind.as_deref().unwrap_or("spectrogram"), signals.wanted.len());
        if let Some(bins) = job.bins.filter(|bins| !(1..=MOST_BINS).contains(bins)) {
            return Err(Error::Refused(format!("a picture has 1 to {MOST_BINS} bins, not {bins}")));
        } else if job.time_step == Some(0) {
            return Err(sigdet_tfr::Error::Zero("the time step").into());
        }
        let window = signals.window(job)?.unwrap_or(0);
        if window > LONGEST_WINDOW {
            let limit = format!("a picture's window has at most {LONGEST_WINDOW} samples");
            return Err(Error::Refused(format!("{limit}, and --window has {window}")));
        }
        let stretch = STRETCH.max(4 * window);
        let stretch = stretch.next_multiple_of(TIMES_PER_STRETCH);
        if kind == "spectrogram" {
            spectrogram(job, signals, listener)
        } else if length <= LONGEST_WHOLE || job.time_step.is_some() {
            whole(job, kind, signals)
        } else if length <= COLUMNS * STRETCH / 2 && stretch <= LONGEST_WHOLE {
            averaged(job, kind, stretch, signals, listener)
        } else {
            // Averaged over columns this long, every kind is a smoothed spectrum.
            let advice = "--start and --end pick a shorter time";
            listener
                .note(None, note!("drawing a spectrogram, as {kind} needs more detail; {advice}"));
            spectrogram(job, signals, listener)
        }
    }
}

fn check_size(columns: usize, rows: usize) -> Result<(), Error> {
    if columns.saturating_mul(rows) > MOST_VALUES {
        let size = format!("a picture of {columns} times and {rows} bins is too large");
        return Err(Error::Refused(format!("{size}; use a longer --time-step or fewer --bins")));
    }
    Ok(())
}

/// The greatest power of all the frames in each column, so that no short event fades.
fn spectrogram(
    job: &DistributionJob,
    signals: &Signals,
    listener: &dyn Listener,
) -> Result<Image, Error> {
    let (length, field) = (signals.wanted.len(), signals.field());
    let columns = job.time_step.map_or(length.min(COLUMNS), |step| length.div_ceil(step));
    let rows = job.bins.unwrap_or(ROWS);
    check_size(columns, rows)?;
    let band @ [low, high] =
        signals.band(job, [if field == Field::Real { 0.0 } else { -0.5 }, 0.5])?;

    // The usual window blurs about as many pixels across as down, and resolves no finer than a row.
    let finest = ROWS as f64 / (high - low);
    let even = 2.0 * (length as f64 / COLUMNS as f64 * finest).sqrt().min(finest);
    let usual = (even as usize).min(length / 2).clamp(8, LONGEST_WINDOW);
    let window = signals.window(job)?.unwrap_or(usual);
    let weights = job.window_shape.unwrap_or(Window::Hann).at_midpoints(window);
    // Zeros after the window make a spectrum smooth where rows are finer than its bins.
    let size =
        (finest as usize).min(16 * window).min(LONGEST_WINDOW).max(window).next_power_of_two();
    let meter = Meter::new(field, &weights, size, band, rows);

    // Frames overlap by at least half, so that every sample counts.
    let per_column = (2 * length).div_ceil(columns * window);
    let (frames, parts) = (columns * per_column, field.values_per_sample());
    let hop = length as f64 / frames as f64;
    let start_of = |frame: usize| ((frame as f64 + 0.5) * hop - window as f64 / 2.0).floor() as i64;
    let batch = ((BATCH_SAMPLES as f64 / hop) as usize).clamp(1, COLUMNS / 4);
    let values = Mutex::new(vec![0.0; columns * rows]);
    let draw_batch = |index: usize| -> Result<(), Error> {
        let own = index * batch..frames.min((index + 1) * batch);
        let (first, first_column) = (start_of(own.start), own.start / per_column);
        let samples =
            signals.read_padded(first, (start_of(own.end - 1) - first) as usize + window)?;
        let mut powers = vec![0.0; (own.end.div_ceil(per_column) - first_column) * rows];
        let mut scratch = Default::default();
        for frame in own {
            let samples = &samples[(start_of(frame) - first) as usize * parts..][..window * parts];
            let column = &mut powers[(frame / per_column - first_column) * rows..];
            meter.raise(samples, column, &mut scratch);
        }
        let mut values = values.lock().unwrap_or_else(PoisonError::into_inner);
        let pairs = values[first_column * rows..].iter_mut().zip(powers);
        pairs.for_each(|(greatest, power)| *greatest = power.max(*greatest));
        Ok(())
    };
    let (batches, at_once) = (frames.div_ceil(batch), 16 * rayon::current_num_threads());
    for first in (0..batches).step_by(at_once) {
        listener.report("drawing", first as u64, batches as u64)?;
        (first..batches.min(first + at_once)).into_par_iter().try_for_each(draw_batch)?;
    }
    Ok(Image {
        kind: "spectrogram".into(),
        values: values.into_inner().unwrap_or_else(PoisonError::into_inner),
        columns,
        times: [-0.5, length as f64 - 0.5],
        band: band.map(|edge| edge + (high - low) / rows as f64 / 2.0),
        is_signed: false,
    })
}

fn whole(job: &DistributionJob, kind: &str, signals: &Signals) -> Result<Image, Error> {
    let length = signals.wanted.len();
    let usual = Grid { bins: length.min(LONGEST_WHOLE), time_step: length.div_ceil(COLUMNS) };
    let step = job.time_step.unwrap_or(usual.time_step).min(length);
    let columns = length.div_ceil(step);
    check_size(columns, job.bins.unwrap_or(usual.bins))?;
    let transform = Transform::new(job, kind, signals, Extent { length, usual, full_band: true })?;
    let (values, count) = transform.apply(&signals.read_padded(0, length)?)?;
    Ok(Image {
        kind: kind.into(),
        values: values[..count].to_vec(),
        columns,
        times: [-0.5, columns as f64 - 0.5].map(|edge| edge * step as f64),
        band: transform.band(),
        is_signed: true,
    })
}

/// The mean distribution in each column, from the middle half of each stretch.
fn averaged(
    job: &DistributionJob,
    kind: &str,
    stretch: usize,
    signals: &Signals,
    listener: &dyn Listener,
) -> Result<Image, Error> {
    listener.note(
        None,
        note!("the picture averages over time, and its lags stay within {stretch} samples"),
    );
    // Without a lag window, the ends of the stretches would show as stripes.
    let kind = if kind == "wvd" { "pwvd" } else { kind };
    let (length, parts) = (signals.wanted.len(), signals.field().values_per_sample());
    let (step, advance) = (stretch / TIMES_PER_STRETCH, stretch / 2);
    let usual = Grid { bins: stretch / 2, time_step: step };
    let extent = Extent { length: stretch, usual, full_band: true };
    let transform = Transform::new(job, kind, signals, extent)?;
    let (rows, columns) = (transform.kept.len(), COLUMNS.min(length / step));

    let (mut sums, mut counts) = (vec![0.0; columns * rows], vec![0.0; columns]);
    let batch = 4 * rayon::current_num_threads();
    for first in (0..length).step_by(batch * advance) {
        listener.report("drawing", first as u64, length as u64)?;
        let count = batch.min((length - first).div_ceil(advance));
        let samples =
            signals.read_padded(first as i64 - advance as i64 / 2, (count + 1) * advance)?;
        let stretches: Vec<_> = samples.windows(stretch * parts).step_by(advance * parts).collect();
        let (images, values) = transform.apply(&stretches.concat())?;
        let middle = TIMES_PER_STRETCH / 4 * rows..TIMES_PER_STRETCH * 3 / 4 * rows;
        let images = images[..values].chunks(TIMES_PER_STRETCH * rows);
        let spectra = images.flat_map(|image| image[middle.clone()].chunks(rows));
        for (time, spectrum) in (first..length).step_by(step).zip(spectra) {
            let column = time * columns / length;
            sums[column * rows..].iter_mut().zip(spectrum).for_each(|(sum, value)| *sum += value);
            counts[column] += 1.0;
        }
    }
    for (sums, count) in sums.chunks_mut(rows).zip(counts) {
        sums.iter_mut().for_each(|sum| *sum /= count);
    }
    Ok(Image {
        kind: kind.into(),
        values: sums,
        columns,
        times: [0.0, length as f64],
        band: transform.band(),
        is_signed: false,
    })
}
