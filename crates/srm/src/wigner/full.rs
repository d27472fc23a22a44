//! The last family of eq. 10, with a weight for every point of the plane.
//!
//! The solution lies in the span of the examples' distributions. When there are more points than
//! examples, it is found in coordinates of that span, from inner products alone.

use sigdet_core::Monitor;
use sigdet_numeric::{Eigen, Matrix, View};

use super::discriminant::Rule;
use super::images::Imaging;
use super::selection::{Nested, Step};
use crate::{Complex64, Error, Kernel};

/// The largest system to solve: the lesser of the numbers of examples and of points.
const MAX_UNKNOWNS: usize = 4096;
/// The most values of distributions to hold: 1 GiB.
const MAX_VALUES: usize = 1 << 27;

pub(super) struct Family<'a> {
    imaging: &'a Imaging<'a>,
    alphas: &'a [f64],
    monitor: &'a dyn Monitor,
    /// The distributions, or their coordinates in the span.
    features: Matrix,
    /// Each axis of the span as a combination of the distributions.
    span: Option<Matrix>,
}

impl<'a> Family<'a> {
    pub(super) fn new(
        imaging: &'a Imaging<'a>,
        alphas: &'a [f64],
        monitor: &'a dyn Monitor,
    ) -> Result<Self, Error> {
        let count = imaging.signals.len() / imaging.side;
        let points = imaging.side.pow(2);
        let too_many =
            |limit| Error::TooLarge { what: "the number of windows", found: count, limit };
        if count.min(points) > MAX_UNKNOWNS {
            return Err(too_many(MAX_UNKNOWNS));
        }
        let all_images = || {
            if count * points > MAX_VALUES {
                return Err(too_many(MAX_VALUES / points));
            }
            let mut values = Vec::with_capacity(count * points);
            for batch in imaging.batches() {
                values.extend_from_slice(&batch?);
            }
            Ok(Matrix::new(values, count, points))
        };
        if points <= count {
            return Ok(Self { imaging, alphas, monitor, features: all_images()?, span: None });
        }
        let gram = match imaging.kernel {
            Kernel::WignerVille => moyal(&imaging.signals, imaging.side),
            _ => all_images().map(|images| images.view().times(images.t()))?,
        };
        let Eigen { values, vectors } =
            Eigen::new(&gram).ok_or(Error::BadCoefficients)?.without_null_space();
        let norm = |axis: usize| values[axis].abs().sqrt();
        let features = Matrix::from_fn(count, values.len(), |example, axis| {
            vectors[(axis, example)] * norm(axis)
        });
        let span = Matrix::from_fn(values.len(), count, |axis, example| {
            vectors[(axis, example)] / norm(axis)
        });
        Ok(Self { imaging, alphas, monitor, features, span: Some(span) })
    }

    /// The weight of each point under a rule on the features.
    pub(super) fn reference(&self, rule: &Rule) -> Result<Vec<f64>, Error> {
        let Some(span) = &self.span else { return Ok(rule.weights.clone()) };
        let mut shares = span.t().times_vector(&rule.weights).into_iter();
        let mut reference = vec![0.0; self.imaging.side.pow(2)];
        for batch in self.imaging.batches() {
            for (image, share) in batch?.chunks(reference.len()).zip(&mut shares) {
                reference
                    .iter_mut()
                    .zip(image)
                    .for_each(|(weight, value)| *weight += share * value);
            }
        }
        Ok(reference)
    }
}

impl Nested for Family<'_> {
    type Model = ();

    fn alphas(&self) -> &[f64] {
        self.alphas
    }

    fn steps(&self, _train: &[usize]) -> Result<Vec<Step<()>>, Error> {
        self.monitor.report("solving at full resolution", 0, 1)?;
        let cells = self.imaging.side.pow(2);
        Ok(vec![Step { model: (), cells, parameters: cells, features: self.features.clone() }])
    }
}

/// The inner products of Wigner distributions, by Moyal's identity for even lags alone:
/// `N (|<x, y>|² over even samples + |<x, y>|² over odd samples)`.
fn moyal(signals: &[Complex64], length: usize) -> Matrix {
    let count = signals.len() / length;
    let mut gram = Matrix::zeros(count, count);
    for parity in 0..length.min(2) {
        let samples = signals.chunks(length).flat_map(|signal| signal[parity..].iter().step_by(2));
        let (plain, turned): (Vec<_>, Vec<_>) = samples.map(|&x| (x, x * Complex64::I)).unzip();
        let rows = |samples| {
            View::of_rows(bytemuck::cast_slice::<Complex64, f64>(samples), 2 * plain.len() / count)
        };
        for right in [&plain, &turned] {
            let part = rows(&plain).times(rows(right).t());
            for (total, value) in gram.values_mut().iter_mut().zip(part.values()) {
                *total += length as f64 * value * value;
            }
        }
    }
    gram
}
