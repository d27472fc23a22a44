//! Thresholds that the user sets.

use std::str::FromStr;

use sigdet_core::note;
use sigdet_io::{is_same_label, listed};
use sigdet_pipeline::{Model, Promise};

use crate::{Error, Listener};

/// A threshold for one kind, or for every kind. Its text is `T` or `LABEL=T`.
#[derive(Clone, Debug, PartialEq)]
pub struct Threshold {
    /// The kind, unless it is for all.
    pub label: Option<String>,
    /// What scores above this is detected.
    pub value: f64,
}

impl FromStr for Threshold {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (label, value) =
            text.rsplit_once('=').map_or((None, text), |(label, value)| (Some(label), value));
        let value = value.parse().ok().filter(|value: &f64| value.is_finite());
        let value = value.ok_or("expected a number, or LABEL=NUMBER")?;
        Ok(Self { label: label.map(Into::into), value })
    }
}

/// Puts thresholds in place of a model's own. That ends any promise.
pub fn with_thresholds(
    mut model: Model,
    thresholds: &[Threshold],
    listener: &dyn Listener,
) -> Result<Model, Error> {
    for &Threshold { ref label, value } in thresholds {
        if !value.is_finite() {
            return Err(Error::Refused(format!("the threshold is {value}, but must be finite")));
        }
        match label {
            None => model.classes.iter_mut().for_each(|class| class.threshold = value),
            Some(label) => {
                let class = class_of(&model, label)?;
                model.classes[class].threshold = value;
            }
        }
        if model.promise.rate().is_some() {
            listener.note(None, note!("the model's promise does not cover another threshold"));
        }
        (model.promise, model.background) = (Promise::Chosen, None);
    }
    Ok(model)
}

/// The number of the kind that has a label.
pub(crate) fn class_of(model: &Model, label: &str) -> Result<usize, Error> {
    model.classes.iter().position(|class| is_same_label(&class.label, label)).ok_or_else(|| {
        let kinds = listed(model.labels());
        Error::Refused(format!("the model has no kind {label:?}; its kinds are {kinds}"))
    })
}
