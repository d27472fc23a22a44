//! One named array of a file.

use super::shape::{Axes, too_many_axes};
use crate::error::{Result, fault, quoted};
use crate::matrix::Matrix;

pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) content: Content,
}

pub(crate) enum Content {
    Numbers(Matrix),
    Cube(Matrix, Axes),
    Words(Vec<String>),
    /// Why it cannot be used, which matters only if it is the one wanted.
    Unusable(String),
}

/// Names of the variables that describe the samples, in lower case.
pub(crate) const LABEL_NAMES: &[&str] = &["label", "labels", "y"];

pub(crate) const GROUP_NAMES: &[&str] = &["group", "groups"];

pub(crate) const TIME_NAMES: &[&str] = &["t", "time", "times"];

/// Whether a variable has one of `names`, in any case, alone or within a struct or a group.
pub(crate) fn has_name(variable: &str, names: &[&str]) -> bool {
    let own = variable.rsplit(['.', '/']).next().unwrap_or_default();
    names.iter().any(|name| name.eq_ignore_ascii_case(own))
}

impl Variable {
    pub(crate) fn is(&self, names: &[&str]) -> bool {
        has_name(&self.name, names)
    }

    pub(crate) fn numbers(&self) -> Option<&Matrix> {
        match &self.content {
            Content::Numbers(matrix) => Some(matrix),
            _ => None,
        }
    }

    pub(crate) fn place(&self) -> String {
        format!("variable {}", quoted(&self.name))
    }

    pub(crate) fn into_numbers(self) -> Result<Matrix> {
        let place = self.place();
        let why = match self.content {
            Content::Numbers(matrix) if !matrix.values.is_empty() => return Ok(matrix),
            Content::Numbers(_) => fault!("the array is empty"),
            Content::Cube(..) => fault!("{}", too_many_axes(3)),
            Content::Words(_) => fault!("the array holds text, not numbers"),
            Content::Unusable(why) => fault!("{why}"),
        };
        Err(if self.name.is_empty() { why } else { why.at(place) })
    }
}

impl Content {
    /// Undoes [`Axes::flatten`].
    pub(super) fn with_axes(self, axes: Option<Axes>) -> Self {
        match (self, axes) {
            (Self::Numbers(matrix), Some(axes)) if !matrix.values.is_empty() => {
                Self::Cube(matrix, axes)
            }
            (content, _) => content,
        }
    }
}
