use sigdet_core::{Examples, Scorer, Shape, Windows};
use sigdet_numeric::dot;

use crate::Error;

/// The share of the signal's norm that may lie outside the subspace, as rounding in a file.
const MISFIT: f64 = 1e-3;
/// A direction with at most this share of its norm outside the earlier ones depends on them.
const DEPENDENT: f64 = 1e-9;
/// Keeps `ρ²`, and the scores that hold it, finite.
const LARGEST_RHO: f64 = 1e50;

/// The model `z = P x + Q y + ξ` of Amehraye and Fillatre, eq. 1, with white Gaussian noise `ξ`.
///
/// `Q` is never stored: one reflection for each column of `P` turns a window into `(z_p, z_q)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Subspace {
    signal: Windows<'static>,
    directions: Windows<'static>,
    deviation: f64,
    /// Unit normals, each one value shorter than the last.
    reflections: Vec<Vec<f64>>,
    /// `x0 / |x0|`
    template: Vec<f64>,
    rho: f64,
}

impl Subspace {
    /// Takes the modelled signal `P x0`, the columns of `P` as windows, and the deviation `σ` of
    /// each value of the noise.
    ///
    /// The columns need only be independent. Without them, `P` is the signal's own direction.
    ///
    /// # Errors
    /// If `σ` is unusable, or the signal is not one window in the span of independent directions.
    pub fn new(
        signal: &Windows<'_>,
        directions: Option<&Windows<'_>>,
        deviation: f64,
    ) -> Result<Self, Error> {
        if signal.len() != 1 {
            return Err(Error::NotOneSignal(signal.len()));
        }
        let norm = dot(signal.values(), signal.values()).sqrt();
        if !(deviation > 0.0 && deviation.is_finite() && norm / deviation < LARGEST_RHO) {
            return Err(Error::Deviation(deviation));
        }
        let directions = match directions.filter(|directions| !directions.is_empty()) {
            Some(directions) => directions,
            None if norm > 0.0 => signal,
            None => return Err(Error::NoDirection),
        };
        signal.shape().require(directions.shape())?;
        let reflections = reflections(directions)?;

        let mut template = reflect(&reflections, signal.values());
        let outside = template.split_off(reflections.len());
        let misfit = dot(&outside, &outside).sqrt() / norm;
        if misfit > MISFIT {
            return Err(Error::SignalOutsideSubspace(misfit));
        }
        let inside = dot(&template, &template).sqrt();
        if inside > 0.0 {
            template.iter_mut().for_each(|value| *value /= inside);
        } else {
            // With no modelled signal, any direction serves to break the inner detector's ties.
            template[0] = 1.0;
        }
        let signal = signal.clone().into_owned();
        let directions = directions.clone().into_owned();
        Ok(Self { signal, directions, deviation, reflections, template, rho: inside / deviation })
    }

    /// `P x0`
    pub fn signal(&self) -> &Windows<'static> {
        &self.signal
    }

    /// The columns of `P`, as given.
    pub fn directions(&self) -> &Windows<'static> {
        &self.directions
    }

    /// `σ`
    pub fn deviation(&self) -> f64 {
        self.deviation
    }

    /// `ρ = |x0| / σ`, the root of the parametric signal-to-noise ratio.
    pub fn rho(&self) -> f64 {
        self.rho
    }

    /// `q`, the number of values in the unmodelled part.
    pub fn unmodelled_length(&self) -> usize {
        self.signal.width() - self.reflections.len()
    }

    /// Eq. 8: the part `z_q` of each window, on which an inner detector works.
    ///
    /// # Errors
    /// If the windows' shape is not the signal's, or `z_q` is empty or has a value too large.
    pub fn unmodelled(&self, windows: &Windows<'_>) -> Result<Windows<'static>, Error> {
        self.shape().require(windows.shape())?;
        if self.unmodelled_length() == 0 {
            return Err(Error::NothingUnmodelled);
        }
        Ok(Windows::new(self.split(windows.values()).1, Shape::real(self.unmodelled_length()))?)
    }

    /// [`Self::unmodelled`], keeping the labels.
    ///
    /// # Errors
    /// As [`Self::unmodelled`].
    pub fn unmodelled_examples(&self, examples: &Examples<'_>) -> Result<Examples<'static>, Error> {
        Ok(Examples::new(self.unmodelled(examples.windows())?, examples.labels().to_vec())?)
    }

    /// Eqs. 7 and 8: each window's `x0ᵀ z_p / (σ |x0|)`, and all the parts `z_q`.
    pub(crate) fn split(&self, values: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let mut matched = Vec::new();
        let mut unmodelled = Vec::with_capacity(values.len());
        let mut turned = Vec::new();
        for window in values.chunks_exact(self.signal.width()) {
            window.clone_into(&mut turned);
            reflect_in_place(&self.reflections, &mut turned);
            let (inside, outside) = turned.split_at(self.template.len());
            matched.push(dot(inside, &self.template) / self.deviation);
            unmodelled.extend_from_slice(outside);
        }
        (matched, unmodelled)
    }
}

/// The matched filter on the modelled part alone, which is standard normal in noise.
impl Scorer for Subspace {
    fn shape(&self) -> Shape {
        self.signal.shape()
    }

    fn score_into(&self, values: &[f64], scores: &mut [f64]) {
        scores.copy_from_slice(&self.split(values).0);
    }
}

/// Householder's reflections that turn the span of the directions onto the first axes.
fn reflections(directions: &Windows<'_>) -> Result<Vec<Vec<f64>>, Error> {
    let mut reflections = Vec::new();
    for (index, direction) in directions.rows().enumerate() {
        let mut normal = reflect(&reflections, direction).split_off(index);
        let fresh = dot(&normal, &normal).sqrt();
        if fresh <= DEPENDENT * dot(direction, direction).sqrt() {
            return Err(Error::DependentDirection(index + 1));
        }
        normal[0] += fresh.copysign(normal[0]);
        let norm = dot(&normal, &normal).sqrt();
        reflections.push(normal.iter().map(|value| value / norm).collect());
    }
    Ok(reflections)
}

fn reflect(reflections: &[Vec<f64>], window: &[f64]) -> Vec<f64> {
    let mut turned = window.to_vec();
    reflect_in_place(reflections, &mut turned);
    turned
}

fn reflect_in_place(reflections: &[Vec<f64>], window: &mut [f64]) {
    for (first, normal) in reflections.iter().enumerate() {
        let twice = 2.0 * dot(normal, &window[first..]);
        window[first..].iter_mut().zip(normal).for_each(|(value, normal)| *value -= twice * normal);
    }
}
