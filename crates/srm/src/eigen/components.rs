//! Estimates what the signal adds to the noise, and builds its log-likelihood ratio.

use sigdet_core::{Examples, Shape};
use sigdet_numeric::{Eigen, Matrix, View, dot, evenly, median};

use super::spectra::{Spectra, samples};
use super::whitening::{Whitening, correlation, energy};
use super::{Settings, Structure};
use crate::{Complex64, Error, Filter, FilterBank};

/// Noise samples beyond this many no longer improve the whitening.
const WHITENING_SAMPLES: usize = 1 << 15;
/// Each class is thinned to this many values, or to this many windows if that is more. That bounds
/// the time and the memory of a fit.
const MOST_VALUES: usize = 1 << 21;
const MOST_LONG_WINDOWS: usize = 4096;
/// A window counts for at most this multiple of its class's median energy.
const LOUDEST: f64 = 10.0;
/// The standard deviations by which the noise's mean must stand out to be modelled.
const SIGNIFICANT: f64 = 4.0;
/// The squared cosine that is assumed for a first component that does not stand out from noise.
const DOUBTFUL_ALIGNMENT: f64 = 0.1;

/// The terms of every structure, each with its share of the score's constant.
pub(super) struct Components {
    shape: Shape,
    matched: (Filter, f64),
    known_phase: Vec<(Filter, f64)>,
    random_phase: Vec<(Filter, f64)>,
}

impl Components {
    pub(super) fn fit(
        examples: &Examples<'_>,
        train: &[usize],
        settings: &Settings,
    ) -> Result<Self, Error> {
        let shape = examples.shape();
        let class = |label: bool| -> Vec<&[f64]> {
            let members = train.iter().filter(|&&example| examples.labels()[example] == label);
            let members: Vec<usize> = members.copied().collect();
            let kept = evenly(members.len(), MOST_LONG_WINDOWS.max(MOST_VALUES / shape.width()));
            kept.map(|place| examples.windows().row(members[place])).collect()
        };
        let signal = class(true);
        let (spectra, noise_mean) = match settings.noise_deviation {
            Some(deviation) => {
                let power = deviation.powi(2) * shape.field.values_per_sample() as f64;
                let spectra = Spectra::new(shape, Whitening::of_white_noise(power));
                let zero = spectra.of(&vec![0.0; shape.width()]);
                (spectra, zero)
            }
            None => noise_model(shape, &class(false), &signal),
        };

        let added: Vec<Complex64> =
            signal.iter().flat_map(|window| minus(&spectra.of(window), &noise_mean)).collect();
        let mut added =
            Matrix::new(bytemuck::cast_slice(&added).to_vec(), signal.len(), 2 * noise_mean.len());
        limit_loud_rows(&mut added);
        let most = |rank_of: fn(&Structure) -> usize| {
            settings.structures.iter().map(rank_of).fold(0, usize::max)
        };
        let random_rank =
            most(|structure| if let Structure::RandomPhase(rank) = structure { *rank } else { 0 });
        let known_rank =
            most(|structure| if let Structure::KnownPhase(rank) = structure { *rank } else { 0 });

        let random_phase = Excess { spectra: &spectra, centre: &noise_mean, parts: 2 }
            .terms(&added, random_rank)?;
        let sample_mean = added.view().mean_row();
        added.subtract_from_rows(&sample_mean);
        let waveform = match &settings.waveform {
            Some(waveform) => spectra.of(waveform),
            None => {
                let mut mean: Vec<Complex64> = bytemuck::cast_slice(&sample_mean).to_vec();
                spectra.denoise(&mut mean, shape.width() as f64 / signal.len() as f64);
                mean
            }
        };
        let signal_mean: Vec<Complex64> =
            noise_mean.iter().zip(&waveform).map(|(a, b)| a + b).collect();
        let known_phase = Excess { spectra: &spectra, centre: &signal_mean, parts: 1 }
            .terms(&added, known_rank)?;

        let centre = correlation(&noise_mean, &waveform);
        let matched =
            Filter { taps: spectra.taps_along(&waveform), centre, squared: [0.0; 2], linear: 1.0 };
        Ok(Self { shape, matched: (matched, -energy(&waveform) / 2.0), known_phase, random_phase })
    }

    pub(super) fn bank(&self, structure: Structure) -> Result<FilterBank, Error> {
        let terms: Vec<&(Filter, f64)> = match structure {
            Structure::KnownPhase(rank) => {
                [&self.matched].into_iter().chain(self.known_phase.iter().take(rank)).collect()
            }
            Structure::RandomPhase(rank) => self.random_phase.iter().take(rank).collect(),
        };
        let offset = terms.iter().map(|term| term.1).sum();
        FilterBank::new(self.shape, terms.into_iter().map(|term| term.0.clone()).collect(), offset)
    }
}

/// The whitening, and the noise's mean spectrum if it is clearly not zero.
fn noise_model(shape: Shape, noise: &[&[f64]], signal: &[&[f64]]) -> (Spectra, Vec<Complex64>) {
    let (width, parts) = (shape.width(), shape.field.values_per_sample());
    let mut windows = Matrix::new(noise.concat(), noise.len(), width);
    limit_loud_rows(&mut windows);
    let mean = windows.view().mean_row();
    windows.subtract_from_rows(&mean);
    let rows: Vec<usize> = evenly(noise.len(), WHITENING_SAMPLES.div_ceil(shape.length)).collect();
    let chosen = samples(windows.select_rows(&rows).values(), shape.field);
    // Centring on their own mean took one window's worth of variance.
    let unbiased = (noise.len() as f64 / (noise.len() - 1).max(1) as f64).sqrt();
    let by_time = (0..shape.length)
        .flat_map(|time| chosen[time..].iter().step_by(shape.length).map(|x| x * unbiased));
    // Noise that is exactly constant still needs a scale.
    let faint = signal
        .iter()
        .map(|window| dot(window, window) * 1e-20 / width as f64)
        .fold(1e-200, f64::max);
    let spectra = Spectra::new(shape, Whitening::fit(by_time.collect(), rows.len(), parts, faint));

    let mut mean = spectra.of(&mean);
    let error = width as f64 / noise.len() as f64;
    // Without a true mean, the energy is `error` times a chi-square over its degrees of freedom.
    let relative_deviation = (2.0 / width as f64).sqrt();
    if energy(&mean) > error * (1.0 + SIGNIFICANT * relative_deviation) {
        spectra.denoise(&mut mean, error);
    } else {
        mean.fill(Complex64::ZERO);
    }
    (spectra, mean)
}

/// Scales down the rows that are far louder than the median, so that none of them dominates.
fn limit_loud_rows(rows: &mut Matrix) {
    let energies: Vec<f64> = rows.rows().map(|row| dot(row, row)).collect();
    let limit = LOUDEST * median(energies.clone()).unwrap_or(0.0);
    for (row, energy) in
        rows.rows_mut().zip(energies).filter(|&(_, energy)| energy > limit && limit > 0.0)
    {
        let gain = (limit / energy).sqrt();
        row.iter_mut().for_each(|value| *value *= gain);
    }
}

fn minus(a: &[Complex64], b: &[Complex64]) -> Vec<Complex64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// The variance that signal windows have about `centre`, over that of the noise.
struct Excess<'a> {
    spectra: &'a Spectra,
    centre: &'a [Complex64],
    /// The real dimensions of a component: two if its phase is random.
    parts: usize,
}

impl Excess<'_> {
    /// The terms of the leading components. The first is kept even if it may be chance.
    fn terms(&self, rows: &Matrix, rank: usize) -> Result<Vec<(Filter, f64)>, Error> {
        if rank == 0 {
            return Ok(Vec::new());
        }
        // Adding each row turned by a quarter cycle makes the covariance that of a random phase.
        let spectra: &[Complex64] = bytemuck::cast_slice(rows.values());
        let turns = [Complex64::ONE, Complex64::I].into_iter().take(self.parts);
        let data: Vec<Complex64> =
            turns.flat_map(|turn| spectra.iter().map(move |value| value * turn)).collect();
        let data = View::of_rows(bytemuck::cast_slice(&data), rows.column_count());
        let axes = Eigen::leading_axes(data, self.parts * rank).ok_or(Error::BadCoefficients)?;

        let count = (self.parts * rows.row_count()) as f64;
        let aspect = rows.column_count() as f64 / count;
        let mut terms = Vec::new();
        for (value, axis) in axes.values.iter().zip(axes.vectors.rows()).step_by(self.parts) {
            let (excess, alignment) = match debias(value / count, aspect) {
                Some(spike) => spike,
                None if terms.is_empty() => (aspect.sqrt(), DOUBTFUL_ALIGNMENT),
                None => break,
            };
            terms.push(self.term(axis, excess, alignment));
        }
        Ok(terms)
    }

    fn term(&self, axis: &[f64], excess: f64, alignment: f64) -> (Filter, f64) {
        let mut direction: Vec<Complex64> = bytemuck::cast_slice(axis).to_vec();
        self.spectra.denoise(&mut direction, 1.0 - alignment);
        let norm = energy(&direction).sqrt();
        direction.iter_mut().for_each(|value| *value /= norm);

        let variance = 1.0 + excess * alignment;
        let weight = (1.0 - 1.0 / variance) / 2.0;
        let filter = Filter {
            taps: self.spectra.taps_along(&direction),
            centre: correlation(self.centre, &direction),
            squared: [weight, if self.parts == 2 { weight } else { 0.0 }],
            linear: 0.0,
        };
        (filter, -variance.ln() * self.parts as f64 / 2.0)
    }
}

/// The true excess variance behind a sample eigenvalue, and the squared cosine between the sample
/// and true eigenvectors, in the spiked covariance model. `aspect` is dimensions over examples.
/// Noise alone can give any eigenvalue up to `(1 + sqrt(aspect))²`.
fn debias(eigenvalue: f64, aspect: f64) -> Option<(f64, f64)> {
    (eigenvalue > (1.0 + aspect.sqrt()).powi(2)).then(|| {
        let sum = eigenvalue - 1.0 - aspect;
        let excess = (sum + (sum * sum - 4.0 * aspect).max(0.0).sqrt()) / 2.0;
        (excess, (1.0 - aspect / (excess * excess)) / (1.0 + aspect / excess))
    })
}
