//! The axes and the shades of time-frequency pictures.

use sigdet_numeric::{SortedColumns, median, quantile};
use sigdet_report::Axis;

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
