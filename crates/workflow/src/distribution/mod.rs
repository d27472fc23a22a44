//! A signal's time-frequency distribution, as numbers or as a picture.

mod image;
mod settings;
mod signals;
mod transform;

use std::path::Path;
use std::time::Instant;

use sigdet_core::note;
use sigdet_io::{write_matrix_csv, write_npy};
use sigdet_numeric::{evenly, median};
use sigdet_report::Heatmap;
use sigdet_tfr::{Buffer, Grid};

use self::image::Image;
pub use self::settings::{DistributionJob, DistributionOutcome};
use self::signals::Signals;
pub use self::transform::check_one_sided;
use self::transform::{Extent, Transform};
use crate::error::About;
use crate::picture::axes;
use crate::{Error, Listener, Outputs};

/// The most decibels below the peak that a picture shows, unless it is told.
const USUAL_RANGE: f64 = 60.0;

impl DistributionJob {
    /// Reads signals and writes their distributions, in the format that the output's name gives.
    pub fn run(
        &self,
        input: &Path,
        output: &Path,
        listener: &dyn Listener,
    ) -> Result<DistributionOutcome, Error> {
        let format = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if !["png", "npy", "csv"].contains(&&*format) {
            return Err("the name must end in .png, .npy or .csv").about(output);
        } else if format != "png" && (self.db_range.is_some() || !self.events.is_empty()) {
            return Err("--db-range and --events are for a .png").about(output);
        }
        let mut outputs = Outputs::check(&[output], &[&[input.into()], &self.events[..]].concat())?;
        let signals = Signals::open(self, input, listener)?;
        let outcome = if format == "png" {
            let count = signals.count();
            if count > 1 {
                listener.note(Some(input), note!("drawing the first of its {count} signals"));
            }
            let (picture, outcome) = self.draw(&signals, listener).about(input)?;
            outputs.write_bytes(output, picture.to_png()?)?;
            outcome
        } else {
            let (values, outcome) = self.tabulate(&signals, listener).about(input)?;
            let (shape, bins) = (&outcome.shape, outcome.shape[outcome.shape.len() - 1]);
            let values = &values[..shape.iter().product()];
            outputs.write(output, |file| match &*format {
                "npy" => write_npy(file, values, shape),
                _ => write_matrix_csv(file, values, bins),
            })?;
            outcome
        };
        outputs.commit()?;
        Ok(outcome)
    }

    /// The values fill the start of the buffer, as far as the outcome's shape goes.
    fn tabulate(
        &self,
        signals: &Signals,
        listener: &dyn Listener,
    ) -> Result<(Buffer, DistributionOutcome), Error> {
        let length = signals.wanted.len();
        let full_band = self.full_band || self.band.is_some_and(|[low, _]| low < 0.0);
        let extent = Extent { length, usual: Grid::full(length), full_band };
        // Planning comes first, so that an impossible size is refused before reading.
        let start = Instant::now();
        let transform =
            Transform::new(self, self.kind.as_deref().unwrap_or("wvd"), signals, extent)?;
        let planning = start.elapsed();
        let samples = signals.read_wanted()?;
        if transform.is_one_sided() {
            check_one_sided(&samples, length, listener)?;
        }
        let start = Instant::now();
        let (values, _) = transform.apply(&samples)?;

        let (times, bins) = (transform.times(), transform.kept.len());
        let count = signals.is_batch.then(|| signals.count());
        let last = (times - 1) * self.time_step.unwrap_or(1);
        let [low, high] = transform.band().map(|edge| edge * signals.unit_rate());
        let outcome = DistributionOutcome {
            shape: count.into_iter().chain([times, bins]).collect(),
            times: [0, last].map(|time| (signals.wanted.start + time) as f64 / signals.unit_rate()),
            frequencies: [low, high - (high - low) / bins as f64],
            compute_seconds: (planning + start.elapsed()).as_secs_f64(),
        };
        Ok((values, outcome))
    }

    fn draw(
        &self,
        signals: &Signals,
        listener: &dyn Listener,
    ) -> Result<(Heatmap, DistributionOutcome), Error> {
        let start = Instant::now();
        let Image { kind, mut values, columns, times, band, is_signed } =
            Image::compute(self, signals, listener)?;
        let (rows, rate) = (values.len() / columns, signals.unit_rate());
        let edges @ [first, end] = times.map(|edge| edge + signals.wanted.start as f64);
        let half_column = (end - first) / columns as f64 / 2.0;
        let outcome = DistributionOutcome {
            shape: vec![columns, rows],
            times: [(first + half_column) / rate, (end - half_column) / rate],
            frequencies: [band[0] * rate, (band[1] - (band[1] - band[0]) / rows as f64) * rate],
            compute_seconds: start.elapsed().as_secs_f64(),
        };

        let [time, frequency] = axes(edges, band, rows, signals.rate);
        let mut picture = if is_signed && self.db_range.is_none() {
            Heatmap::new(values, columns, time, frequency).diverging().scale_label(kind)
        } else {
            let range = to_decibels(&mut values, self.db_range);
            let picture = Heatmap::new(values, columns, time, frequency).scale_range(-range, 0.0);
            picture.scale_label(format!("{kind} (dB)"))
        };
        for (rail, marks) in signals.marks.iter().enumerate() {
            for mark in marks {
                picture = picture.mark([mark.span.start, mark.span.end], mark.band, rail);
            }
        }
        Ok((picture, outcome))
    }
}

/// Turns powers into decibels from their peak, and returns the range to show.
fn to_decibels(powers: &mut [f64], range: Option<f64>) -> f64 {
    /// How far below the median the scale ends. The darker half is noise, and needs few colours.
    const BELOW_MEDIAN: f64 = 3.0;
    let peak = powers.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    for power in &mut *powers {
        *power = 10.0 * (*power / peak).max(f64::MIN_POSITIVE).log10();
    }
    let some = evenly(powers.len(), 9973).map(|place| powers[place]).collect();
    range.unwrap_or((BELOW_MEDIAN - median(some).unwrap_or(0.0)).min(USUAL_RANGE))
}
