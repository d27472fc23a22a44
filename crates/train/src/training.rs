use sigdet_core::{Note, Span, Windows};
use sigdet_numeric::quantile;
use sigdet_srm::wigner::{Reference, Risk};
use sigdet_stats::{Confusion, HeldOut, auc};

use sigdet_pipeline::{Method, Model};

use crate::{Error, Flaw, KindCounts};

/// A model, and how training arrived at it.
#[derive(Clone, Debug)]
pub struct Training {
    /// The model.
    pub model: Model,
    /// How each method that was tried did on data that it had not seen.
    pub standings: Vec<Standing>,
    /// The held-out scores of the chosen method, if there are any: on recordings those of each kind,
    /// and on a table those of any signal against noise.
    pub held_out: Vec<Scored>,
    /// On a table of several kinds, what the held-out windows were taken for.
    pub kind_counts: Option<KindCounts>,
    /// On recordings, how the chosen method scored each mark, and its false alarms.
    pub examples: Vec<Example>,
    /// The events that were found in unknown time and learned from, if any were looked for. The
    /// other figures count only what a person marked or checked.
    pub inferred: Option<usize>,
    /// Why the model is not worth saving, if it is not. On recordings, that is an error instead.
    pub flaw: Option<Flaw>,
    /// What a Wigner method found.
    pub wigner: Option<WignerSearch>,
    /// Some of the signal windows, as the first detector sees them. A network has none.
    pub signal_windows: Option<Windows<'static>>,
    /// What the user should know.
    pub notes: Vec<Note>,
}

/// A model with a new threshold.
#[derive(Clone, Debug)]
pub struct Calibrated {
    /// The model.
    pub model: Model,
    /// What the user should know.
    pub notes: Vec<Note>,
}

/// A mark or a false alarm, as a detector that was not trained on it saw it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Example {
    /// The place of its recording.
    pub recording: usize,
    /// When it occurs.
    pub span: Span,
    /// The number of its kind.
    pub class: usize,
    /// The score of its peak, if it has one.
    pub score: Option<f64>,
    /// Whether it is a mark.
    pub is_marked: bool,
}

/// Held-out windows, or the peaks in held-out time.
#[derive(Clone, Debug, Default)]
pub struct Scored {
    /// The score of each.
    pub scores: Vec<f64>,
    /// Whether each is signal.
    pub labels: Vec<bool>,
    /// The signal that there was to find, which on recordings includes marks without a peak.
    pub signal_count: usize,
}

impl From<&HeldOut> for Scored {
    fn from(held_out: &HeldOut) -> Self {
        let (scores, labels) = (held_out.scores().to_vec(), held_out.labels().to_vec());
        Self { signal_count: labels.iter().filter(|&&label| label).count(), scores, labels }
    }
}

impl Scored {
    /// With fewer examples, the next may well score above all of them.
    const TELLING_EXAMPLES: usize = 10;

    pub(crate) fn class(&self, label: bool) -> Vec<f64> {
        let own = self.scores.iter().zip(&self.labels).filter(|(_, own)| **own == label);
        own.map(|(score, _)| *score).collect()
    }

    /// The median and the highest score of the signal, if there is enough of it.
    pub(crate) fn signal_scores(&self) -> Option<[f64; 2]> {
        let mut signal = self.class(true);
        (signal.len() >= Self::TELLING_EXAMPLES)
            .then(|| [0.5, 1.0].map(|share| quantile(&mut signal, share)))
    }
}

impl Training {
    /// How the chosen method did, at the model's own thresholds.
    pub fn standing(&self) -> Option<&Standing> {
        self.standings.iter().find(|standing| standing.method == self.model.method)
    }

    /// Whether it was on recordings, and not on a table of windows.
    pub fn is_of_events(&self) -> bool {
        self.standings.iter().any(|standing| matches!(standing.merit, Merit::Events { .. }))
    }
}

/// One method's held-out results.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    /// The method.
    pub method: Method,
    /// How well it did.
    pub merit: Merit,
    /// The misses and false alarms at the model's threshold for the chosen method, and for the
    /// others at the one that balances them.
    pub errors: Confusion,
}

/// The figures by which methods are compared.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the text of each variant explains its fields")]
pub enum Merit {
    /// The mean log-loss in nats, and the area under the ROC.
    Windows { log_loss: f64, auc: f64 },
    /// The F1 by midpoint, averaged over the kinds. At a promised threshold, it is that of their
    /// counts together. It is NaN where marks were inferred, as most detections are then unchecked.
    Events { f1: f64 },
}

impl Standing {
    pub(crate) fn of_windows(
        method: Method,
        held_out: &HeldOut,
        log_loss: f64,
    ) -> Result<Self, Error> {
        let (scores, labels) = (held_out.scores(), held_out.labels());
        let merit = Merit::Windows { log_loss, auc: auc(scores, labels)? };
        Ok(Self { method, merit, errors: Confusion::at(scores, labels, held_out.threshold()) })
    }
}

/// The course and the result of structural risk minimisation.
#[derive(Clone, Debug)]
pub struct WignerSearch {
    /// The errors of each number of cells.
    pub risks: Vec<Risk>,
    /// What `Risk::estimate` is.
    pub selection: crate::WignerSelection,
    /// The chosen `α`.
    pub alpha: f64,
    /// The chosen reference.
    pub reference: Reference,
}
