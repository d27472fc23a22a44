//! Linear detectors on a time-frequency distribution, after Richard and Lengellé.
//!
//! Equation numbers are those of "Structural risk minimization for reduced-bias
//! time-frequency-based detectors design".

mod discriminant;
mod evolution;
mod fitness;
mod full;
mod images;
mod partition;
mod selection;
mod voronoi;

pub use evolution::Search;
pub use fitness::{Evaluator, Fitness};
pub use partition::Partition;
pub use selection::{Risk, Selection};
use sigdet_core::{Examples, Monitor};
use sigdet_stats::HeldOut;

use crate::{Error, Kernel, QuadraticForm};
use images::Imaging;

/// What `α` of eq. 7 maximises. Any other measure of separability gives some `α` too (eq. 8).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Criterion {
    /// `α` is searched, together with the number of cells.
    LeastError,
    /// Fisher's ratio: `α` is the share of noise examples.
    Fisher,
    /// The signal-to-noise ratio: `α` is one.
    SignalToNoise,
}

impl Criterion {
    fn alphas(self, labels: &[bool]) -> Vec<f64> {
        match self {
            Self::LeastError => vec![0.5, 0.3, 0.7, 0.1, 0.9, 0.0, 1.0],
            Self::Fisher => {
                vec![labels.iter().filter(|&&label| !label).count() as f64 / labels.len() as f64]
            }
            Self::SignalToNoise => vec![1.0],
        }
    }
}

/// How finely the reference may vary over the time-frequency plane.
#[derive(Clone, Debug, PartialEq)]
pub enum Resolution {
    /// A weight for every point, as in the paper's section 2.2.
    Full,
    /// A weight for each Voronoi cell (eq. 11), with the cells found by this search.
    Cells(Search),
}

/// The choices that make a detector. The default is the published method.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The distribution.
    pub kernel: Kernel,
    /// The family of references.
    pub resolution: Resolution,
    /// The measure of separability.
    pub criterion: Criterion,
    /// The seed of the search.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        let resolution = Resolution::Cells(Search::default());
        Self { kernel: Kernel::WignerVille, resolution, criterion: Criterion::LeastError, seed: 0 }
    }
}

/// The reference `h` of eq. 2, averaged down to at most 64 times by 64 bins.
///
/// Its bins run from zero to half the sample rate for real windows, and from minus to plus half
/// the rate for complex ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    /// The number of times, which is also the number of bins.
    pub side: usize,
    /// The weights, time after time.
    pub weights: Vec<f64>,
    /// The cells on which the weights are constant, unless the resolution is full.
    pub partition: Option<Partition>,
}

/// A fitted detector, and how it was chosen.
#[derive(Clone, Debug)]
pub struct Fit {
    /// The detector, which needs no distribution. On its training examples, the mean scores of
    /// noise and signal are -1/2 and 1/2.
    pub form: QuadraticForm,
    /// The scores that selected it: held out, or of the training examples under a penalty.
    pub selected_on: HeldOut,
    /// `α` of eq. 7.
    pub alpha: f64,
    /// The errors of each number of cells that was tried.
    pub risks: Vec<Risk>,
    /// What the detector looks for.
    pub reference: Reference,
}

/// Fits the linear detector of eq. 7, at the complexity that `selection` picks (eq. 12).
///
/// # Errors
/// If the kernel or folds are invalid, the data too large, a solve fails, or it is cancelled.
pub fn fit(
    examples: &Examples<'_>,
    settings: &Settings,
    selection: Selection<'_>,
    monitor: &dyn Monitor,
) -> Result<Fit, Error> {
    let imaging = Imaging::new(examples.windows(), &settings.kernel)?;
    let labels = examples.labels();
    let alphas = settings.criterion.alphas(examples.labels());
    let (choice, weights, partition) = match &settings.resolution {
        Resolution::Full => {
            let family = full::Family::new(&imaging, &alphas, monitor)?;
            let ((), choice) = selection.choose(&family, labels)?;
            let weights = family.reference(&choice.rule)?;
            (choice, weights, None)
        }
        Resolution::Cells(search) => {
            let family = voronoi::Family {
                images: &imaging.pooled()?,
                labels,
                alphas: &alphas,
                search,
                seed: settings.seed,
                monitor,
                fits: selection.fits(),
                steps_done: 0.into(),
            };
            let (partition, choice) = selection.choose(&family, labels)?;
            let cells = partition.cells(imaging.pooled_side());
            let pooled: Vec<f64> = cells.iter().map(|&cell| choice.rule.weights[cell]).collect();
            (choice, imaging.spread(&pooled), Some(partition))
        }
    };
    Ok(Fit {
        form: imaging.quadratic_form(&weights, choice.rule.offset)?,
        selected_on: choice.selected_on,
        alpha: choice.rule.alpha,
        risks: choice.risks,
        reference: Reference {
            side: imaging.pooled_side(),
            weights: imaging.average(&weights),
            partition,
        },
    })
}
