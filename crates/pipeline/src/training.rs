use sigdet_core::Windows;
use sigdet_srm::wigner::{Reference, Risk};
use sigdet_stats::{Confusion, HeldOut, auc};

use crate::{Error, Method, Model};

/// Enough windows to show what a detector responds to.
pub(crate) const SHOWN_WINDOWS: usize = 48;

/// A model, and how training arrived at it.
#[derive(Clone, Debug)]
pub struct Training {
    /// The model.
    pub model: Model,
    /// How each method that was tried did on data that it had not seen.
    pub standings: Vec<Standing>,
    /// The held-out scores of the chosen method: of windows, or of a recording's peaks.
    pub held_out: Option<HeldOut>,
    /// What a Wigner method found.
    pub wigner: Option<WignerSearch>,
    /// Some of the signal windows, as the detector sees them.
    pub signal_windows: Windows<'static>,
    /// What the user should know.
    pub notes: Vec<String>,
}

/// One method's held-out results.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    /// The method.
    pub method: Method,
    /// The mean log-loss in nats, which decides between methods.
    pub log_loss: f64,
    /// The area under the ROC.
    pub auc: f64,
    /// The misses and false alarms at the threshold of least error.
    pub errors: Confusion,
}

impl Standing {
    pub(crate) fn new(method: Method, held_out: &HeldOut, threshold: f64) -> Result<Self, Error> {
        let (scores, labels) = (held_out.scores(), held_out.labels());
        let errors = Confusion::at(scores, labels, threshold);
        Ok(Self { method, log_loss: held_out.log_loss(), auc: auc(scores, labels)?, errors })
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
