//! One of Cohen's class, over the band that a job asks for.

use std::ops::Range;

use sigdet_core::{Field, note};
use sigdet_tfr::{Buffer, Grid, HalfBand, Kernel, Plan, Window};

use super::settings::DistributionJob;
use super::signals::Signals;
use crate::{Error, Listener};

/// A plan, with the step that comes before it for real or full-band signals.
pub(super) struct Transform {
    plan: Plan,
    half_band: Option<HalfBand>,
    /// The frequency of the plan's first bin, and the step to the next, in cycles a sample.
    lowest: f64,
    spacing: f64,
    /// The bins within the job's band.
    pub(super) kept: Range<usize>,
}

/// The size of a transform, in samples of the input.
pub(super) struct Extent {
    pub(super) length: usize,
    /// The grid for half the circle, where the job gives none.
    pub(super) usual: Grid,
    /// Whether a complex signal's negative frequencies are shown.
    pub(super) full_band: bool,
}

impl Transform {
    pub(super) fn new(
        job: &DistributionJob,
        kind: &str,
        signals: &Signals,
        Extent { length, usual, full_band }: Extent,
    ) -> Result<Self, Error> {
        let is_doubled = full_band && signals.field() == Field::Complex;
        let doubling = if is_doubled { 2 } else { 1 };
        let mut kernel = Kernel::named(kind, doubling * length)?;
        let lacks_window = || Error::Refused(format!("{kind} has no window; try --kind pwvd"));
        if job.window.is_some() || job.window_shape.is_some() {
            let window = kernel.window_mut().ok_or_else(lacks_window)?;
            *window = signals.window(job)?.map_or(*window, |samples| doubling * samples);
        }
        let grid = Grid {
            bins: job.bins.unwrap_or(doubling * usual.bins),
            time_step: job.time_step.unwrap_or(usual.time_step).saturating_mul(doubling),
        };
        let shape = job.window_shape.unwrap_or(Window::Hamming);
        let plan = Plan::with_window(kernel, shape, doubling * length, grid)?;
        let half_band = match signals.field() {
            Field::Real => Some(HalfBand::real(length)?),
            Field::Complex => is_doubled.then(|| HalfBand::complex(length)).transpose()?,
        };

        let [lowest, highest] = half_band.as_ref().map_or([0.0, 0.5], HalfBand::band);
        let spacing = (highest - lowest) / grid.bins as f64;
        let edges = signals.band(job, [lowest, highest])?;
        let [first, last] = edges.map(|edge| ((edge - lowest) / spacing).round() as usize);
        let kept = first.min(grid.bins - 1)..grid.bins.min(last + 1);
        Ok(Self { plan, half_band, lowest, spacing, kept })
    }

    /// Whether the signal goes into the plan as it is.
    pub(super) fn is_one_sided(&self) -> bool {
        self.half_band.is_none()
    }

    pub(super) fn times(&self) -> usize {
        self.plan.shape().0
    }

    /// The frequencies of the first bin that is kept and of the one after the last, in cycles a
    /// sample.
    pub(super) fn band(&self) -> [f64; 2] {
        [self.kept.start, self.kept.end].map(|bin| self.lowest + self.spacing * bin as f64)
    }

    /// The distributions of some signals. The rows of kept bins fill the start of the buffer, and
    /// their number of values comes with it.
    pub(super) fn apply(&self, values: &[f64]) -> Result<(Buffer, usize), Error> {
        let mut result = match &self.half_band {
            Some(half_band) => self.plan.compute(&half_band.apply(values)?),
            None => self.plan.compute(bytemuck::cast_slice(values)),
        }?;
        let (bins, kept) = (self.plan.shape().1, &self.kept);
        let rows = result.len() / bins;
        for row in (0..rows).filter(|_| kept.len() < bins) {
            result.copy_within(row * bins + kept.start..row * bins + kept.end, row * kept.len());
        }
        Ok((result, rows * kept.len()))
    }
}

/// Guards complex signals that are about to be used as given, which folds or drops their negative
/// frequencies. It refuses those that have little else, and notes those that have many.
pub fn check_one_sided(
    values: &[f64],
    length: usize,
    listener: &dyn Listener,
) -> Result<(), Error> {
    /// In 16 samples of white noise, the share passes this less than once in a million draws.
    const NEARLY_ALL: f64 = 0.95;
    const FEWEST_SAMPLES: usize = 16;
    /// A stretch cut from an analytic signal has a few percent, by leakage.
    const MANY: f64 = 0.25;
    let share = HalfBand::complex(length)?.negative_share(values)?;
    let remedy = "--full-band shows them where they are";
    if share > NEARLY_ALL && values.len() >= 2 * FEWEST_SAMPLES {
        let cause = "the signal lies at negative frequencies, which would be misplaced or lost";
        return Err(Error::Refused(format!("{cause}; {remedy}")));
    } else if share > MANY {
        listener.note(None, note!("negative frequencies are folded or left out; {remedy}"));
    }
    Ok(())
}
