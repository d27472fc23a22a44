//! Fits several kinds of signal, so that their scores can be compared.

use sigdet_core::{Examples, Kinds, Monitor};
use sigdet_pipeline::Detector;
use sigdet_pooled::{Lesson, Settings, View};

use super::{Candidate, Fitted, Task};
use crate::{Error, Options};

/// A scan scores so many windows that its pooled detector keeps fewer examples, and only the views
/// whose work overlapping windows share.
const SCANNING_CENTRES: usize = 360;
const SCANNING_VIEWS: &[View] = &[View::Spectra, View::Shape];

/// On a table it keeps an example for each sample of a window, within these bounds, so that comparing
/// takes about as long as the features do. On 12 real sets, the fewest cost 1% in `1 - AUC`.
const FEWEST_TABLE_CENTRES: usize = 320;
const MOST_TABLE_CENTRES: usize = 640;

/// Unlike [`Fitted`], it has held-out scores for every window, so that the kinds can be compared.
pub(crate) struct FittedKinds {
    pub(crate) detectors: Vec<Detector>,
    /// The held-out score of each kind, window after window.
    pub(crate) held_out: Vec<f64>,
    pub(crate) hop: usize,
}

pub(crate) fn fit_pooled(
    lesson: Lesson<'_>,
    is_for_scanning: bool,
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<FittedKinds, Error> {
    let length = lesson.windows.shape().length / lesson.channels;
    let most_centres = length.clamp(FEWEST_TABLE_CENTRES, MOST_TABLE_CENTRES);
    let mut settings = Settings { most_centres, seed: options.seed, ..Settings::default() };
    if is_for_scanning {
        (settings.most_centres, settings.views) = (SCANNING_CENTRES, SCANNING_VIEWS);
    }
    let sigdet_pooled::Fit { detectors, held_out, hop } =
        sigdet_pooled::fit(lesson, settings, monitor)?;
    Ok(FittedKinds {
        detectors: detectors.into_iter().map(Detector::Pooled).collect(),
        held_out,
        hop,
    })
}

/// Fits each kind against the noise alone. Likelihood ratios against one noise can be compared.
pub(super) fn one_by_one<C: Candidate + ?Sized>(
    candidate: &C,
    task: &Task<'_>,
    kinds: &[Option<usize>],
) -> Result<FittedKinds, Error> {
    let count = Kinds::count_in(kinds);
    let mut detectors = Vec::new();
    let mut all_held_out = vec![0.0; kinds.len() * count];
    let mut hop = usize::MAX;
    for kind in 0..count {
        let (taught, others): (Vec<usize>, Vec<usize>) =
            (0..kinds.len()).partition(|&window| kinds[window].is_none_or(|own| own == kind));
        let examples: Examples<'_> = task.examples.select(&taught)?;
        let groups: Vec<usize> = taught.iter().map(|&window| task.groups[window]).collect();
        let fitted = candidate.fit(&Task { examples: &examples, groups: &groups, ..*task })?;
        hop = hop.min(fitted.hop(candidate, task));
        let Fitted { detector, held_out, .. } = fitted;
        let of_taught = held_out.iter().flat_map(|own| own.indices().iter().zip(own.scores()));
        let of_taught = of_taught.map(|(&place, &score)| (taught[place], score));
        let of_others = detector.scorer().score(&task.examples.windows().select(&others))?;
        for (window, score) in of_taught.chain(others.into_iter().zip(of_others)) {
            all_held_out[window * count + kind] = score;
        }
        detectors.push(detector);
    }
    Ok(FittedKinds { detectors, held_out: all_held_out, hop })
}
