//! Kernel ridge regression on the features of some of the examples.

use sigdet_core::Windows;
use sigdet_kernel_svm::gram;
use sigdet_numeric::{Cholesky, Matrix, View as MatrixView, evenly};

use crate::detector::View;
use crate::{Error, Layout, Parts, Pooled, Settings};

const SHARPNESS: f64 = 1.0;
/// Against a kernel whose diagonal is one.
const RIDGE: f64 = 0.03;

/// Keeps the system solvable when two centres coincide.
const JITTER: f64 = 1e-3;
/// A feature that varies less than this is taken as constant: the rest may be rounding.
const LEAST_DEVIATION: f64 = 1e-2;
/// Held-out windows that are compared with the centres at once.
const BATCH: usize = 1024;

/// The features and the label of every example.
pub(crate) struct Training<'a> {
    pub(crate) layout: Layout,
    pub(crate) features: Vec<&'a [f32]>,
    pub(crate) labels: &'a [bool],
    pub(crate) settings: Settings,
}

/// Kernel ridge regression of the labels, as -1 and 1, on some of the examples.
pub(crate) struct Regression {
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

    pub(crate) fn regression(
        &self,
        train: &[usize],
        most_examples: usize,
    ) -> Result<Regression, Error> {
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
            sharpness: SHARPNESS,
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

    pub(crate) fn held_out_scores(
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
        let (count, ridge) = (self.targets.len(), RIDGE);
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

    pub(crate) fn into_detector(self, shape_share: f64) -> Result<Pooled, Error> {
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
