//! The trait that every method has, and the list of those that `auto` tries.

mod channels;
mod kinds;
mod methods;

use sigdet_core::{Examples, Kinds, Monitor, Note, Shape};
use sigdet_numeric::root_mean_square;
use sigdet_stats::{Folds, HeldOut};

use sigdet_pipeline::{Detector, Method};

use crate::groups::each_is_in_two_groups;
use crate::{Error, Options, WignerSearch, gaussian};
pub(crate) use kinds::{FittedKinds, fit_pooled};
use methods::{Eigen, HardFusion, Matched, Pooled, Power, SoftFusion, Svm, Wigner};

/// Past this many values, a kernel on raw samples loses to the pooled features.
const WIDEST_FOR_SVM: usize = 32;
/// An SVM's time grows as the square of the examples or faster. Past this many, the pooled
/// detector's view of the samples takes its place.
const MOST_FOR_SVM: usize = 4000;
/// The folds of cross-validation.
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
    /// Set only by a method whose hop depends on what it learned.
    learned_hop: Option<usize>,
    pub(crate) wigner: Option<WignerSearch>,
    pub(crate) notes: Vec<Note>,
}

impl Fitted {
    /// The samples between the windows of a scan, given the candidate and task that it came from.
    pub(crate) fn hop(&self, candidate: &(impl Candidate + ?Sized), task: &Task<'_>) -> usize {
        let length = task.examples.shape().length / task.series;
        self.learned_hop.unwrap_or_else(|| candidate.usual_hop(length))
    }
}

pub(crate) trait Candidate: Sync {
    fn method(&self) -> Method;

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error>;

    /// Fits each of several kinds, given that of each example.
    fn fit_kinds(&self, task: &Task<'_>, kinds: &[Option<usize>]) -> Result<FittedKinds, Error> {
        kinds::one_by_one(self, task, kinds)
    }

    /// The samples between the windows of a scan, as known before fitting. A detector that sees
    /// phase needs every one.
    fn usual_hop(&self, _length: usize) -> usize {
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

/// What the choice of candidates depends on.
#[derive(Clone, Copy)]
pub(crate) enum Data<'a> {
    /// A table with one kind of signal.
    OneKind {
        shape: Shape,
        examples: usize,
    },
    /// A table with several, given the kind and the group of each window.
    SeveralKinds {
        kinds: &'a [Option<usize>],
        groups: &'a [usize],
    },
    Recordings,
}

/// Those that assume most come first.
const ALL: [&dyn Candidate; 9] = [
    &SoftFusion,
    &Matched,
    &Eigen,
    &Pooled,
    &Svm,
    &Power,
    &HardFusion,
    &Wigner(Method::Wigner),
    &Wigner(Method::WignerFull),
];

/// The chosen method alone, or all that `auto` tries on these data.
pub(crate) fn candidates(options: &Options, data: Data<'_>) -> Vec<&'static dyn Candidate> {
    let is_wanted = |method: Method| match options.method {
        Method::Auto => data.suit(method, options),
        chosen => method == chosen,
    };
    ALL.into_iter().filter(|candidate| is_wanted(candidate.method())).collect()
}

impl Data<'_> {
    /// Whether `auto` tries a method.
    fn suit(self, method: Method, options: &Options) -> bool {
        let signal = options.signal.as_ref();
        let has_waveform = signal.is_some_and(|signal| root_mean_square(signal.values()) > 0.0);
        match self {
            Self::OneKind { shape, examples } => {
                let can_simulate = gaussian::can_simulate(options, shape);
                let are_few = examples <= MOST_FOR_SVM;
                let has_spectrum = shape.length >= SHORTEST_FOR_POOLING;
                let suits_svm = are_few && shape.width() <= WIDEST_FOR_SVM;
                let asks_for_svm = options.gamma.or(options.c).is_some();
                match method {
                    Method::Semiparam => signal.is_some(),
                    Method::Matched => has_waveform,
                    Method::Eigen | Method::Energy => true,
                    Method::Pooled => can_simulate && (has_spectrum || !are_few),
                    Method::Svm => can_simulate && (asks_for_svm || suits_svm),
                    _ => false,
                }
            }
            Self::SeveralKinds { kinds, groups } => match method {
                // It fits and validates each kind alone.
                Method::Eigen => {
                    each_is_in_two_groups((0..Kinds::count_in(kinds)).map(Some), kinds, groups)
                }
                Method::Pooled => true,
                _ => false,
            },
            // Only filters can beat the network.
            Self::Recordings => match method {
                Method::Semiparam => signal.is_some(),
                Method::Matched => signal.is_none() || has_waveform,
                Method::Eigen => true,
                _ => false,
            },
        }
    }
}

impl Task<'_> {
    /// The same folds for every candidate.
    fn folds(&self) -> Result<Folds, Error> {
        Ok(Folds::grouped(self.examples.labels(), self.groups, FOLDS, self.options.seed)?)
    }
}
