//! The trait that every method has, and the list of those that `auto` tries.

mod channels;
mod kinds;
mod methods;

use sigdet_core::{Examples, Monitor, Note, Shape};
use sigdet_numeric::root_mean_square;
use sigdet_stats::{Folds, HeldOut};

use sigdet_pipeline::{Detector, Method};

use crate::{Error, Options, WignerSearch, gaussian};
pub(crate) use kinds::{FittedKinds, fit_pooled};
use methods::{Eigen, HardFusion, Matched, Pooled, Power, SoftFusion, Svm, Wigner};

/// Past this many values, a kernel on raw samples loses to the pooled features.
const WIDEST_FOR_SVM: usize = 32;
/// An SVM's time grows as the square of the examples or faster. Past this many, the pooled
/// detector's view of the samples takes its place.
const MOST_FOR_SVM: usize = 4000;
/// Of cross-validation.
pub(crate) const FOLDS: usize = 5;
/// Below this many samples, there is no spectrum to pool.
const SHORTEST_FOR_POOLING: usize = 8;

/// What a candidate learns from.
pub(crate) struct Task<'a> {
    pub(crate) examples: &'a Examples<'a>,
    /// The examples of one group are never on both sides of a split.
    pub(crate) groups: &'a [usize],
    /// Whether the examples were cut from recordings.
    pub(crate) is_for_scanning: bool,
    /// The series that are interleaved in a window: one, unless it has several channels.
    pub(crate) series: usize,
    pub(crate) options: &'a Options,
    pub(crate) monitor: &'a dyn Monitor,
}

pub(crate) struct Fitted {
    pub(crate) detector: Detector,
    /// The scores that judge it and place its threshold. Without them, the threshold is zero.
    pub(crate) held_out: Option<HeldOut>,
    /// The hop of a scan, if training has more to say of it than [`Candidate::hop`].
    pub(crate) hop: Option<usize>,
    pub(crate) wigner: Option<WignerSearch>,
    pub(crate) notes: Vec<Note>,
}

pub(crate) trait Candidate: Sync {
    fn method(&self) -> Method;

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error>;

    /// Fits each of several kinds, given that of each example.
    fn fit_kinds(&self, task: &Task<'_>, kinds: &[Option<usize>]) -> Result<FittedKinds, Error> {
        kinds::one_by_one(self, task, kinds)
    }

    /// The samples between windows when it scans. A detector that sees phase needs every one.
    fn hop(&self, _length: usize) -> usize {
        1
    }

    /// Whether it scores by likeness to its examples, so that a louder event scores less.
    fn is_kernel_machine(&self) -> bool {
        false
    }

    /// Whether it should be shown the background that it took for events. One that models the
    /// noise should not, as that is no fair sample.
    fn learns_from_mistakes(&self) -> bool {
        false
    }
}

/// The chosen method alone, or all that suit these windows, those that assume most first.
pub(crate) fn candidates(
    options: &Options,
    shape: Shape,
    examples: usize,
) -> Vec<&'static dyn Candidate> {
    let known =
        options.signal.as_ref().is_some_and(|signal| root_mean_square(signal.values()) > 0.0);
    let simulable = gaussian::can_simulate(options, shape);
    let svm_asked_for = options.gamma.or(options.c).is_some();
    let are_few = examples <= MOST_FOR_SVM;
    let all: [(&dyn Candidate, bool); 9] = [
        (&SoftFusion, options.signal.is_some()),
        (&Matched, known),
        (&Eigen, true),
        (&Pooled, simulable && (shape.length >= SHORTEST_FOR_POOLING || !are_few)),
        (&Svm, simulable && (svm_asked_for || (are_few && shape.width() <= WIDEST_FOR_SVM))),
        (&Power, true),
        (&HardFusion, false),
        (&Wigner(Method::Wigner), false),
        (&Wigner(Method::WignerFull), false),
    ];
    let wanted = |&(candidate, suits): &(&dyn Candidate, bool)| {
        candidate.method() == options.method || (options.method == Method::Auto && suits)
    };
    all.into_iter().filter(wanted).map(|(candidate, _)| candidate).collect()
}

/// The chosen method alone, or those that can beat the network on recordings.
pub(crate) fn candidates_for_recordings(
    options: &Options,
    shape: Shape,
) -> Vec<&'static dyn Candidate> {
    match (options.method, &options.signal) {
        (Method::Auto, None) => vec![&Matched, &Eigen],
        (Method::Auto, Some(_)) => {
            let is_filter = |candidate: &&dyn Candidate| {
                !candidate.learns_from_mistakes() && candidate.method() != Method::Energy
            };
            candidates(options, shape, 0).into_iter().filter(is_filter).collect()
        }
        _ => candidates(options, shape, 0),
    }
}

impl Task<'_> {
    /// What `auto` tries on several kinds.
    pub(crate) fn candidates_for_kinds(
        &self,
        kinds: &[Option<usize>],
    ) -> Vec<&'static dyn Candidate> {
        match kinds::can_validate_each(kinds, self.groups) {
            true => vec![&Eigen, &Pooled],
            false => vec![&Pooled],
        }
    }

    /// The same folds for every candidate.
    fn folds(&self) -> Result<Folds, Error> {
        Ok(Folds::grouped(self.examples.labels(), self.groups, FOLDS, self.options.seed)?)
    }
}
