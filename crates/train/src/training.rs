use sigdet_core::Windows;
use sigdet_srm::wigner::{Reference, Risk};
use sigdet_stats::{Confusion, HeldOut, auc};

use sigdet_pipeline::{Method, Model};

use crate::Error;

/// A model, and how training arrived at it.
#[derive(Clone, Debug)]
pub struct Training {
    /// The model.
    pub model: Model,
    /// How each method that was tried did on data that it had not seen.
    pub standings: Vec<Standing>,
    /// For each kind, the held-out scores of the chosen method: of windows, or of a recording's
    /// peaks. There may be none.
    pub held_out: Vec<Option<HeldOut>>,
    /// What a Wigner method found.
    pub wigner: Option<WignerSearch>,
    /// Some of the signal windows, as the first detector sees them. A network has none.
    pub signal_windows: Option<Windows<'static>>,
    /// What the user should know.
    pub notes: Vec<String>,
}

impl Training {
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
    /// The misses and false alarms at the threshold that balances them.
    pub errors: Confusion,
}

/// The figures by which methods are compared.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the text of each variant explains its fields")]
pub enum Merit {
    /// The mean log-loss in nats, and the area under the ROC.
    Windows { log_loss: f64, auc: f64 },
    /// The F1 by midpoint, averaged over the kinds.
    Events { f1: f64 },
}

impl Standing {
    pub(crate) fn of_windows(
        method: Method,
        held_out: &HeldOut,
        threshold: f64,
    ) -> Result<Self, Error> {
        let (scores, labels) = (held_out.scores(), held_out.labels());
        let merit = Merit::Windows { log_loss: held_out.log_loss(), auc: auc(scores, labels)? };
        Ok(Self { method, merit, errors: Confusion::at(scores, labels, threshold) })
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
