use std::borrow::Cow;

use crate::{Error, Shape, Windows};

/// Labelled windows that hold both classes. A label of `true` means signal.
#[derive(Clone, Debug, PartialEq)]
pub struct Examples<'a> {
    windows: Windows<'a>,
    labels: Cow<'a, [bool]>,
}

impl<'a> Examples<'a> {
    /// Checks that each window has a label and that both classes occur.
    pub fn new(windows: Windows<'a>, labels: impl Into<Cow<'a, [bool]>>) -> Result<Self, Error> {
        let labels = labels.into();
        if labels.len() != windows.len() {
            return Err(Error::LabelCount { labels: labels.len(), windows: windows.len() });
        }
        let examples = Self { windows, labels };
        match (examples.count(false), examples.count(true)) {
            (1.., 1..) => Ok(examples),
            (noise, signal) => Err(Error::OneClass { noise, signal }),
        }
    }

    /// The windows.
    pub fn windows(&self) -> &Windows<'a> {
        &self.windows
    }

    /// A label for each window.
    pub fn labels(&self) -> &[bool] {
        &self.labels
    }

    /// The shape of each window.
    pub fn shape(&self) -> Shape {
        self.windows.shape()
    }

    /// How many windows have this label.
    pub fn count(&self, label: bool) -> usize {
        self.labels.iter().filter(|&&other| other == label).count()
    }

    /// The places of the windows that have this label.
    pub fn indices(&self, label: bool) -> Vec<usize> {
        (0..self.labels.len()).filter(|&index| self.labels[index] == label).collect()
    }

    /// Copies the windows that have this label.
    pub fn class(&self, label: bool) -> Windows<'static> {
        self.windows.select(&self.indices(label))
    }

    /// Copies at most `most` of the windows that have this label, evenly spread.
    pub fn sample(&self, label: bool, most: usize) -> Windows<'static> {
        let mut indices = self.indices(label);
        indices = indices.iter().copied().step_by(indices.len().div_ceil(most.max(1))).collect();
        self.windows.select(&indices)
    }

    /// Copies the chosen examples, which must hold both classes.
    pub fn select(&self, indices: &[usize]) -> Result<Examples<'static>, Error> {
        let labels: Vec<bool> = indices.iter().map(|&index| self.labels[index]).collect();
        Examples::new(self.windows.select(indices), labels)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_classes_and_a_label_each_are_required() {
        let windows = Windows::real(vec![1.0, 2.0, 3.0], 1).unwrap();
        let build = |labels: &[bool]| Examples::new(windows.clone(), labels.to_vec());
        assert_eq!(build(&[true; 3]), Err(Error::OneClass { noise: 0, signal: 3 }));
        assert_eq!(build(&[true, false]), Err(Error::LabelCount { labels: 2, windows: 3 }));
        assert_eq!(build(&[true, false, true]).unwrap().class(true).values(), [1.0, 3.0]);
    }
}
