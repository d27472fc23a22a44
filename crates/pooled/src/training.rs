use sigdet_core::{Examples, Field, Monitor, Windows};
use sigdet_numeric::{evenly, median};
use sigdet_stats::{Folds, HeldOut, best_by_log_loss, cross_validate};

use crate::features::Extractor;
use crate::regression::Training;
use crate::{Error, Layout, Pooled};

/// The values of [`crate::Parts::shape_share`] that compete.
const SHAPE_SHARES: [f64; 3] = [0.0, 0.5, 1.0];
/// The most windows that the regression is fitted to. Fitting takes time as the cube of this.
const MAX_EXAMPLES: usize = 2500;
/// The most windows on which the shares are compared.
const COMPARED_EXAMPLES: usize = 500;

/// How much to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The most examples that the detector keeps. Scoring takes time in proportion.
    pub most_centres: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { most_centres: 640 }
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
