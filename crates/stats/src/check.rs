//! Checks of arguments, each of which NaN fails.

use crate::Error;

pub(crate) fn range(
    name: &'static str,
    value: f64,
    holds: bool,
    rule: &'static str,
) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::OutOfRange { name, value, rule }) }
}

pub(crate) fn count(name: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::WrongCount { name, found, expected }) }
}

pub(crate) fn finite(name: &'static str, values: &[f64]) -> Result<(), Error> {
    each(name, values, f64::is_finite, "finite")
}

/// Scores may be infinite, since only their order matters.
pub(crate) fn scores(scores: &[f64]) -> Result<(), Error> {
    each("score", scores, |score| !score.is_nan(), "a number")
}

/// Checks that each score has a label, and counts the classes.
pub(crate) fn labelled(values: &[f64], labels: &[bool]) -> Result<[usize; 2], Error> {
    count("labels", labels.len(), values.len())?;
    scores(values)?;
    both_classes(labels)
}

/// The number of noise labels and of signal labels, neither of them zero.
pub(crate) fn both_classes(labels: &[bool]) -> Result<[usize; 2], Error> {
    match class_sizes(labels) {
        sizes if !sizes.contains(&0) => Ok(sizes),
        [noise, signal] => Err(sigdet_core::Error::OneClass { noise, signal }.into()),
    }
}

/// The number of noise labels and of signal labels.
pub(crate) fn class_sizes(labels: &[bool]) -> [usize; 2] {
    let signal = labels.iter().filter(|&&label| label).count();
    [labels.len() - signal, signal]
}

fn each(
    name: &'static str,
    values: &[f64],
    holds: impl Fn(f64) -> bool,
    rule: &'static str,
) -> Result<(), Error> {
    match values.iter().position(|&value| !holds(value)) {
        Some(index) => Err(Error::BadValue { name, place: index + 1, value: values[index], rule }),
        None => Ok(()),
    }
}
