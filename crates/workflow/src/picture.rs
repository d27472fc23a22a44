//! Draws the distribution of a signal of any length, in bounded memory.

use std::time::Instant;

use sigdet_numeric::{SortedColumns, median, quantile};
use sigdet_report::{Axis, Heatmap};
use sigdet_tfr::Grid;

use crate::distribution::{Signals, Transform};
use crate::{DistributionJob, DistributionOutcome, Error, Listener};

/// The times in a picture, which is about as many as it has pixels across.
const COLUMNS: usize = 1024;
/// A longer signal is drawn from overlapping stretches.
const LONGEST_WHOLE: usize = 8192;
const STRETCH: usize = 1024;
/// The decibels below the peak that a picture shows.
const DYNAMIC_RANGE: f64 = 60.0;

pub(crate) fn draw(
    job: &DistributionJob,
    signals: &Signals,
    listener: &dyn Listener,
) -> Result<(Heatmap, DistributionOutcome), Error> {
    let (length, field, start) = (signals.length, signals.source.field(), Instant::now());
    let is_whole = length <= LONGEST_WHOLE || job.time_step.is_some();
    let (transform, values) =
        if is_whole {
            let transform = Transform::new(
                job,
                &job.kind,
                field,
                length,
                Some(Grid { bins: length, time_step: length.div_ceil(COLUMNS) }),
            )?;
            let values = transform.apply(&signals.read(0, length)?)?.to_vec();
            (transform, values)
        } else {
            listener.note(None, sigdet_core::note!(
            "the picture averages over time, and its lags stay within stretches of {STRETCH} \
             samples"
        ));
            // Without a lag window, the ends of the stretches would show as stripes.
            let kind = if job.kind == "wvd" { "pwvd" } else { &job.kind };
            let transform = Transform::new(
                job,
                kind,
                field,
                STRETCH,
                Some(Grid { bins: STRETCH / 2, time_step: 8 }),
            )?;
            let values = averaged(&transform, signals, listener)?;
            (transform, values)
        };
    let bins = transform.plan.shape().1;
    let (times, compute_seconds) = (values.len() / bins, start.elapsed().as_secs_f64());

    let step = if is_whole {
        job.time_step.unwrap_or(length.div_ceil(COLUMNS)).min(length) as f64
    } else {
        length as f64 / times as f64
    };
    let first = if is_whole { -step / 2.0 } else { 0.0 };
    let [time, frequency] =
        axes([first, first + step * times as f64], transform.frequencies, bins, signals.rate);
    let picture = if is_whole && job.kind != "spectrogram" {
        Heatmap::new(values, times, time, frequency).diverging().scale_label(&job.kind)
    } else {
        in_decibels(values, times, time, frequency).scale_label(format!("{} (dB)", job.kind))
    };
    Ok((picture, DistributionOutcome { shape: vec![times, bins], compute_seconds }))
}

/// The mean distribution in each column, from the middle half of each stretch.
fn averaged(
    transform: &Transform,
    signals: &Signals,
    listener: &dyn Listener,
) -> Result<Vec<f64>, Error> {
    const BATCH: usize = 32;
    let ((times, bins), parts) =
        (transform.plan.shape(), signals.source.field().values_per_sample());
    let (mut sums, mut counts) = (vec![0.0; COLUMNS * bins], vec![0.0; COLUMNS]);
    for first in (0..signals.length).step_by(BATCH * STRETCH / 2) {
        listener.report("drawing", first as u64, signals.length as u64)?;
        let (margin, own) = (STRETCH / 4, (signals.length - first).min(BATCH * STRETCH / 2));
        let held = first.saturating_sub(margin)..signals.length.min(first + own + margin);
        let mut padded = vec![0.0; (own.next_multiple_of(STRETCH / 2) + 2 * margin) * parts];
        let usable = signals
            .read(held.start, held.len())?
            .into_iter()
            .map(|value| if value.is_finite() { value } else { 0.0 });
        padded[(held.start + margin - first) * parts..]
            .iter_mut()
            .zip(usable)
            .for_each(|(slot, value)| *slot = value);

        let stretches: Vec<&[f64]> =
            padded.windows(STRETCH * parts).step_by(STRETCH / 2 * parts).collect();
        for (stretch, image) in
            transform.apply(&stretches.concat())?.chunks(times * bins).enumerate()
        {
            for (row, values) in image.chunks(bins).enumerate().take(3 * times / 4).skip(times / 4)
            {
                let column = (first + stretch * STRETCH / 2 + row * STRETCH / times - margin)
                    * COLUMNS
                    / signals.length;
                if column < COLUMNS {
                    sums[column * bins..]
                        .iter_mut()
                        .zip(values)
                        .for_each(|(sum, value)| *sum += value);
                    counts[column] += 1.0;
                }
            }
        }
    }
    Ok(sums
        .chunks(bins)
        .zip(counts)
        .flat_map(|(sums, count)| sums.iter().map(move |sum| sum / count))
        .collect())
}

/// The axes of an image whose `bins` frequencies start at the lowest. Both ranges are in samples.
pub(crate) fn axes(
    [start, end]: [f64; 2],
    [low, high]: [f64; 2],
    bins: usize,
    rate: Option<f64>,
) -> [Axis; 2] {
    let (time, frequency) = if rate.is_some() {
        ("time (s)", "frequency (Hz)")
    } else {
        ("time (samples)", "frequency (cycles a sample)")
    };
    let (rate, half_bin) = (rate.unwrap_or(1.0), (high - low) / bins as f64 / 2.0);
    [
        Axis::linear(time).range(start / rate, end / rate),
        Axis::linear(frequency).range((low - half_bin) * rate, (high - half_bin) * rate),
    ]
}

fn in_decibels(mut powers: Vec<f64>, times: usize, time: Axis, frequency: Axis) -> Heatmap {
    let peak = powers.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    powers
        .iter_mut()
        .for_each(|power| *power = (10.0 * (power.max(0.0) / peak).log10()).max(-DYNAMIC_RANGE));
    // The darker half of a picture is its noise, whose detail would take up the colours.
    let floor =
        median(powers.clone()).map_or(-DYNAMIC_RANGE, |median| (median - 6.0).max(-DYNAMIC_RANGE));
    Heatmap::new(powers, times, time, frequency).scale_range(floor, 0.0)
}

/// For each of a spectrogram's rows, the power of its background.
pub(crate) fn floors(powers: &[f64], rows: usize) -> Vec<f64> {
    /// Bands that a filter has emptied are not raised to the level of the others.
    const DEEPEST: f64 = 1e-3;
    let measured: Vec<&[f64]> =
        powers.chunks(rows).filter(|own| own.iter().any(|&power| power > 0.0)).collect();
    if measured.is_empty() {
        return vec![1.0; rows];
    }
    let floors = SortedColumns::new(measured.into_iter(), rows).quantiles(0.3);
    // Smoothing keeps a steady tone from being taken for its own background.
    let smoothed = |row: usize| {
        median(floors[row.saturating_sub(rows / 12)..rows.min(row + rows / 12 + 1)].to_vec())
    };
    let least = (DEEPEST * quantile(&mut floors.clone(), 0.75)).max(f64::MIN_POSITIVE);
    (0..rows).map(|row| smoothed(row).unwrap_or(0.0).max(least)).collect()
}

/// Each power as a shade from zero, at its row's background, to one, at the loudest.
pub(crate) fn against_floors(powers: &[f64], floors: &[f64]) -> Vec<f64> {
    /// In decibels. Less would paint noise alone as brightly as an event.
    const LEAST_RANGE: f64 = 22.0;
    let decibels =
        |(power, floor): (&f64, &f64)| (10.0 * (power / floor).log10()).clamp(0.0, 200.0);
    let levels: Vec<f64> = powers.iter().zip(floors.iter().cycle()).map(decibels).collect();
    let top = quantile(&mut levels.clone(), 0.999).max(LEAST_RANGE);
    levels.into_iter().map(|level| (level / top).min(1.0)).collect()
}
