use sigdet_core::{Examples, Field, Monitor, Windows};
use sigdet_kernel_svm::gram;
use sigdet_numeric::{Cholesky, Matrix, View as MatrixView, evenly, median};
use sigdet_stats::{Folds, HeldOut, best_by_log_loss, cross_validate};

use crate::detector::View;
use crate::features::Extractor;
use crate::{Error, Layout, Parts, Pooled};

/// The values of [`Parts::shape_share`] that compete.
const SHAPE_SHARES: [f64; 3] = [0.0, 0.5, 1.0];
/// Keeps the system solvable when two centres coincide.
const JITTER: f64 = 1e-3;
/// The most windows that the regression is fitted to. Fitting takes time as the cube of this.
const MAX_EXAMPLES: usize = 2500;
/// The most windows on which the shares are compared.
const COMPARED_EXAMPLES: usize = 500;
/// A feature that varies less than this is taken as constant: the rest may be rounding.
const LEAST_DEVIATION: f64 = 1e-2;
/// Held-out windows that are compared with the centres at once.
const BATCH: usize = 1024;

/// How closely to fit, and how much to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// A wider kernel and a heavier ridge. It fits less closely, and its scores move less from one
    /// recording to the next.
    pub smooth: bool,
    /// The most examples that the detector keeps. Scoring takes time in proportion.
    pub most_centres: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { smooth: false, most_centres: 640 }
    }
}

impl Settings {
    fn sharpness(self) -> f64 {
        if self.smooth { 0.3 } else { 1.0 }
    }

    /// Against a kernel whose diagonal is one.
    fn ridge(self) -> f64 {
        if self.smooth { 1.0 } else { 0.03 }
    }
}

/// A fitted detector, with its held-out scores.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Fit {
    pub detector: Pooled,
    pub held_out: HeldOut,
}

/// Chooses by cross-validation how much the waveform's shape counts, and fits all the examples.
pub fn fit(
    examples: &Examples<'_>,
    settings: Settings,
    folds: &Folds,
    monitor: &dyn Monitor,
) -> Result<Fit, Error> {
    let extractor = Extractor::new(layout_for(examples.windows()));
    let features = extractor.of_windows(examples.windows().values());
    let training = Training {
        layout: extractor.layout,
        features: features.chunks_exact(extractor.feature_count).collect(),
        labels: examples.labels(),
        settings,
    };
    let validate = |shape_shares: &[f64], most_examples: usize| {
        cross_validate::<Error>(folds, examples.labels(), |split| {
            monitor.report("pooling log energies", 0, 1)?;
            training.held_out_scores(
                &training.regression(&split.train, most_examples)?,
                shape_shares,
                &split.test,
            )
        })
    };
    let everything: Vec<usize> = (0..examples.labels().len()).collect();
    let (compared, regression) = rayon::join(
        || validate(&SHAPE_SHARES, COMPARED_EXAMPLES),
        || training.regression(&everything, MAX_EXAMPLES),
    );
    let (mut compared, regression) = (compared?, regression?);
    let best = best_by_log_loss(&compared);
    // A threshold needs scores from detectors that are about as well trained as the final one.
    let (held_out, detector) = rayon::join(
        || {
            if everything.len() > 2 * COMPARED_EXAMPLES {
                validate(&SHAPE_SHARES[best..=best], MAX_EXAMPLES).map(|mut only| only.remove(0))
            } else {
                Ok(compared.swap_remove(best))
            }
        },
        || regression.into_detector(SHAPE_SHARES[best]),
    );
    Ok(Fit { detector: detector?, held_out: held_out? })
}

/// Medians, so that one loud window sets neither the offset nor the level.
fn layout_for(windows: &Windows<'_>) -> Layout {
    let rows = || evenly(windows.len(), 500).map(|row| windows.row(row));
    let mean = |row: &[f64]| match windows.shape().field {
        Field::Real => row.iter().sum::<f64>() / row.len() as f64,
        Field::Complex => 0.0,
    };
    let offset = median(rows().map(mean).collect()).unwrap_or(0.0);
    let size = |row: &[f64]| {
        row.iter().map(|value| (value - offset).abs()).sum::<f64>() / row.len() as f64
    };
    let level = median(rows().map(size).filter(|size| size.is_normal()).collect()).unwrap_or(1.0);
    Layout { shape: windows.shape(), offset, level }
}

struct Training<'a> {
    layout: Layout,
    features: Vec<&'a [f32]>,
    labels: &'a [bool],
    settings: Settings,
}

/// Kernel ridge regression of the labels, as -1 and 1, on some of the examples.
struct Regression {
    settings: Settings,
    parts: Parts,
    centres: [(View, Windows<'static>); 2],
    grams: [Vec<f64>; 2],
    targets: Vec<f64>,
}

impl Training<'_> {
    fn features_of(&self, examples: &[usize]) -> Vec<f32> {
        examples.iter().map(|&example| self.features[example]).collect::<Vec<_>>().concat()
    }

    fn regression(&self, train: &[usize], most_examples: usize) -> Result<Regression, Error> {
        let train = self.thinned(train, most_examples);
        let features = self.features_of(&train);
        let (means, deviations) = moments(&features, train.len());
        let mut parts = Parts {
            layout: self.layout,
            means,
            deviations,
            centres: Vec::new(),
            coefficients: Vec::new(),
            shape_share: 0.0,
            sharpness: self.settings.sharpness(),
        };
        parts.centres = parts
            .standardise(&features)
            .iter()
            .map(|steps| (steps + 0.5_f32.copysign(*steps)) as i8)
            .collect();

        let centres = View::both(&parts).map(|view| (view.clone(), view.of(&parts.centres)));
        let [spectra, shape] =
            centres.each_ref().map(|(view, centres)| gram(view.gamma, centres, centres));
        let targets =
            train.iter().map(|&example| if self.labels[example] { 1.0 } else { -1.0 }).collect();
        Ok(Regression {
            settings: self.settings,
            parts,
            centres,
            grams: [spectra?, shape?],
            targets,
        })
    }

    /// At most `total` of the examples, taking from the larger class first.
    fn thinned(&self, train: &[usize], total: usize) -> Vec<usize> {
        let (signal, noise): (Vec<usize>, Vec<usize>) =
            train.iter().partition(|&&example| self.labels[example]);
        let kept = |class: &[usize], other: &[usize]| -> Vec<usize> {
            let most = total - other.len().min(total / 2);
            evenly(class.len(), most).map(|place| class[place]).collect()
        };
        [kept(&noise, &signal), kept(&signal, &noise)].concat()
    }

    fn held_out_scores(
        &self,
        regression: &Regression,
        shape_shares: &[f64],
        test: &[usize],
    ) -> Result<Vec<Vec<f64>>, Error> {
        let solutions = shape_shares
            .iter()
            .map(|&share| regression.coefficients(share))
            .collect::<Result<Vec<_>, _>>()?;
        let mut scores = vec![Vec::with_capacity(test.len()); shape_shares.len()];
        for batch in test.chunks(BATCH) {
            let steps = regression.parts.standardise(&self.features_of(batch));
            let [spectra, shape] = regression
                .centres
                .each_ref()
                .map(|(view, centres)| gram(view.gamma, &view.of(&steps), centres));
            let grams = [spectra?, shape?];
            for ((scores, coefficients), &share) in
                scores.iter_mut().zip(&solutions).zip(shape_shares)
            {
                scores.extend(
                    MatrixView::of_rows(&blend(&grams, share), coefficients.len())
                        .times_vector(coefficients),
                );
            }
        }
        Ok(scores)
    }
}

impl Regression {
    /// A weight for each example, of which at most `most_centres` are not zero.
    ///
    /// Those are the examples that weigh most in the full solution. They are fitted again to all
    /// the examples, so the others still count.
    fn coefficients(&self, shape_share: f64) -> Result<Vec<f64>, Error> {
        let solve = |matrix: &Matrix, right: &[f64]| {
            Cholesky::new(matrix).map(|factors| factors.solve(right)).ok_or(Error::BadCoefficients)
        };
        let (count, ridge) = (self.targets.len(), self.settings.ridge());
        let most_centres = self.settings.most_centres.max(1);
        let mut kernel = Matrix::new(blend(&self.grams, shape_share), count, count);
        (0..count).for_each(|example| kernel[(example, example)] += ridge);
        let mut weights = solve(&kernel, &self.targets)?;
        if count <= most_centres {
            return Ok(weights);
        }
        (0..count).for_each(|example| kernel[(example, example)] -= ridge);

        let mut centres: Vec<usize> = (0..count).collect();
        centres.sort_by(|&a, &b| weights[b].abs().total_cmp(&weights[a].abs()));
        centres.truncate(most_centres);
        let rows = kernel.select_rows(&centres);
        let mut normal = rows.view().times(rows.t());
        for (a, b) in (0..most_centres).flat_map(|a| (0..most_centres).map(move |b| (a, b))) {
            normal[(a, b)] += ridge * (rows[(a, centres[b])] + JITTER * f64::from(a == b));
        }
        weights.fill(0.0);
        for (centre, weight) in
            centres.into_iter().zip(solve(&normal, &rows.view().times_vector(&self.targets))?)
        {
            weights[centre] = weight;
        }
        Ok(weights)
    }

    fn into_detector(self, shape_share: f64) -> Result<Pooled, Error> {
        let weights = self.coefficients(shape_share)?;
        let examples = self.parts.centres.chunks(self.parts.means.len()).zip(weights);
        let (centres, coefficients): (Vec<&[i8]>, _) =
            examples.filter(|example| example.1 != 0.0).unzip();
        Pooled::new(Parts { shape_share, coefficients, centres: centres.concat(), ..self.parts })
    }
}

/// The two kernels mixed, plus a constant that gives the regression its intercept.
fn blend([spectra, shape]: &[Vec<f64>; 2], shape_share: f64) -> Vec<f64> {
    spectra
        .iter()
        .zip(shape)
        .map(|(spectra, shape)| 1.0 + spectra + shape_share * (shape - spectra))
        .collect()
}

/// The mean and the deviation of each column.
fn moments(features: &[f32], rows: usize) -> (Vec<f32>, Vec<f32>) {
    let columns = features.len() / rows;
    let (mut sums, mut squares) = (vec![0.0; columns], vec![0.0; columns]);
    for row in features.chunks_exact(columns) {
        for ((sum, square), &value) in sums.iter_mut().zip(&mut squares).zip(row) {
            *sum += f64::from(value);
            *square += f64::from(value).powi(2);
        }
    }
    let summarise = |(sum, square): (f64, f64)| {
        let mean = sum / rows as f64;
        (
            mean as f32,
            (square / rows as f64 - mean * mean).max(LEAST_DEVIATION.powi(2)).sqrt() as f32,
        )
    };
    sums.into_iter().zip(squares).map(summarise).unzip()
}
