use std::f64::consts::TAU;

use sigdet_core::{Examples, Random, Scorer, Shape, Windows};
use sigdet_numeric::{Cholesky, Matrix, dot, log_sum_exp};
use sigdet_stats::log_q;

/// Phases at which the likelihood of a random phase is averaged. The error falls exponentially.
const PHASES: usize = 48;

type LogRatio<'a> = Box<dyn Fn(&[f64]) -> f64 + 'a>;

/// The law of what a signal window adds to the noise. Every waveform is one window long.
#[derive(Clone, Debug, PartialEq)]
pub enum Signal {
    /// One of these waveforms, each as likely as the others.
    OneOf(Vec<Vec<f64>>),
    /// `a cos θ + b sin θ`, with a uniform phase `θ`.
    RandomPhase([Vec<f64>; 2]),
    /// The sum of these waveforms, each times its own standard normal amplitude.
    Fading(Vec<Vec<f64>>),
    /// A fixed waveform, plus exponential draws with these means on its first samples. Its
    /// likelihood ratio holds in white noise.
    #[allow(missing_docs, reason = "the text of the variant explains its fields")]
    Exponential { fixed: Vec<f64>, means: Vec<f64> },
}

/// A signal in first-order autoregressive Gaussian noise.
///
/// As a [`Scorer`] it gives the exact log-likelihood ratio: the detector that none can beat.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// The samples in a window.
    pub length: usize,
    /// The noise's standard deviation.
    pub deviation: f64,
    /// The correlation of adjacent noise samples, which is zero for white noise.
    pub correlation: f64,
    /// The signal.
    pub signal: Signal,
}

impl Problem {
    /// Draws windows of one class.
    pub fn windows(&self, count: usize, label: bool, random: &mut Random) -> Windows<'static> {
        self.labelled(&vec![label; count], random)
    }

    /// Draws `per_class` windows of each class, at least one, with the classes alternating.
    pub fn examples(&self, per_class: usize, random: &mut Random) -> Examples<'static> {
        let labels: Vec<bool> = (0..2 * per_class.max(1)).map(|window| window % 2 == 1).collect();
        Examples::new(self.labelled(&labels, random), labels).expect("both classes are drawn")
    }

    fn labelled(&self, labels: &[bool], random: &mut Random) -> Windows<'static> {
        let mut values = random.normals(labels.len() * self.length);
        for (window, &label) in values.chunks_mut(self.length).zip(labels) {
            window[0] *= self.deviation;
            for time in 1..self.length {
                window[time] =
                    self.correlation * window[time - 1] + self.innovation() * window[time];
            }
            if label {
                self.add_signal(window, random);
            }
        }
        Windows::real(values, self.length).expect("a problem's settings are finite")
    }

    fn add_signal(&self, window: &mut [f64], random: &mut Random) {
        match &self.signal {
            Signal::OneOf(waveforms) => add(window, 1.0, &waveforms[random.below(waveforms.len())]),
            Signal::RandomPhase(pair) => add(window, 1.0, &at_phase(pair, TAU * random.uniform())),
            Signal::Fading(parts) => {
                parts.iter().for_each(|part| add(window, random.normal(), part))
            }
            Signal::Exponential { fixed, means } => {
                add(window, 1.0, fixed);
                window
                    .iter_mut()
                    .zip(means)
                    .for_each(|(value, mean)| *value += mean * random.exponential());
            }
        }
    }

    fn innovation(&self) -> f64 {
        self.deviation * (1.0 - self.correlation.powi(2)).sqrt()
    }

    fn whiten(&self, window: &[f64]) -> Vec<f64> {
        let later = window
            .array_windows()
            .map(|[last, now]| (now - self.correlation * last) / self.innovation());
        [window[0] / self.deviation].into_iter().chain(later).collect()
    }

    /// The log-likelihood ratio as a function of the whitened window.
    fn log_ratio(&self) -> LogRatio<'_> {
        let one_of = |waveforms: &[Vec<f64>]| {
            let white: Vec<Vec<f64>> =
                waveforms.iter().map(|waveform| self.whiten(waveform)).collect();
            move |x: &[f64]| {
                let ratios: Vec<f64> = white.iter().map(|s| dot(s, x) - dot(s, s) / 2.0).collect();
                log_sum_exp(&ratios) - (ratios.len() as f64).ln()
            }
        };
        match &self.signal {
            Signal::OneOf(waveforms) => Box::new(one_of(waveforms)),
            Signal::RandomPhase(pair) => {
                let phases =
                    (0..PHASES).map(|step| at_phase(pair, TAU * step as f64 / PHASES as f64));
                Box::new(one_of(&phases.collect::<Vec<_>>()))
            }
            Signal::Fading(parts) => {
                let white: Vec<Vec<f64>> = parts.iter().map(|part| self.whiten(part)).collect();
                let entry = |a: usize, b: usize| f64::from(a == b) + dot(&white[a], &white[b]);
                let precision = Matrix::from_fn(white.len(), white.len(), entry);
                let precision = Cholesky::new(&precision).expect("it exceeds the identity");
                Box::new(move |x| {
                    let outputs: Vec<f64> = white.iter().map(|part| dot(part, x)).collect();
                    (dot(&outputs, &precision.solve(&outputs)) - precision.log_determinant()) / 2.0
                })
            }
            Signal::Exponential { fixed, means } => {
                let known = one_of(std::slice::from_ref(fixed));
                let white = self.whiten(fixed);
                Box::new(move |x| {
                    let smeared = |((x, fixed), mean): ((&f64, &f64), &f64)| {
                        let (rate, x) = (self.deviation / mean, x - fixed);
                        (rate * TAU.sqrt()).ln() + (rate - x).powi(2) / 2.0 + log_q(rate - x)
                    };
                    known(x) + x.iter().zip(&white).zip(means).map(smeared).sum::<f64>()
                })
            }
        }
    }
}

fn add(window: &mut [f64], amplitude: f64, waveform: &[f64]) {
    window.iter_mut().zip(waveform).for_each(|(value, part)| *value += amplitude * part);
}

fn at_phase([a, b]: &[Vec<f64>; 2], phase: f64) -> Vec<f64> {
    let (sine, cosine) = phase.sin_cos();
    a.iter().zip(b).map(|(a, b)| a * cosine + b * sine).collect()
}

impl Scorer for Problem {
    fn shape(&self) -> Shape {
        Shape::real(self.length)
    }

    fn score_into(&self, values: &[f64], scores: &mut [f64]) {
        let log_ratio = self.log_ratio();
        for (score, window) in scores.iter_mut().zip(values.chunks(self.length)) {
            *score = log_ratio(&self.whiten(window));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::NAMES;

    /// Labels less their true posterior probability are uncorrelated with any function of it.
    #[test]
    fn every_score_is_a_calibrated_likelihood_ratio() {
        for name in NAMES {
            let problem = Problem::named(name).unwrap();
            let examples = problem.examples(10_000, &mut Random::new(1, 0));
            let scores = problem.score(examples.windows()).unwrap();
            for weight in [|_| 1.0, f64::tanh] as [fn(f64) -> f64; 2] {
                let residual = |(score, &label): (&f64, &bool)| {
                    (f64::from(label) - 1.0 / (1.0 + (-score).exp())) * weight(*score)
                };
                let residuals: Vec<f64> =
                    scores.iter().zip(examples.labels()).map(residual).collect();
                assert!(
                    residuals.iter().sum::<f64>().abs() < 4.0 * dot(&residuals, &residuals).sqrt(),
                    "{name}"
                );
            }
        }
    }

    #[test]
    fn the_published_burst_has_the_published_optimal_error() {
        let problem = Problem::named("srm").unwrap();
        let examples = problem.examples(50_000, &mut Random::new(2, 0));
        let scores = problem.score(examples.windows()).unwrap();
        let error = sigdet_stats::Confusion::at(&scores, examples.labels(), 0.0).error_rate();
        assert!((error - 0.085).abs() < 4.0 * (0.085 * 0.915 / 1e5_f64).sqrt(), "{error}");
    }
}
