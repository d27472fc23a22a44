use std::fmt;

use crate::Error;

/// A probability strictly between 0 and 1: a requested rate, or a confidence.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Probability(f64);

impl Probability {
    /// The usual confidence level, 95%.
    pub const USUAL_CONFIDENCE: Self = Self(0.95);

    /// Checks the range, which NaN fails.
    pub fn new(value: f64) -> Result<Self, Error> {
        if value > 0.0 && value < 1.0 {
            Ok(Self(value))
        } else {
            Err(Error::NotAProbability(value))
        }
    }

    /// The value.
    pub fn get(self) -> f64 {
        self.0
    }
}

impl fmt::Display for Probability {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_open_unit_interval_is_accepted() {
        for value in [0.0, 1.0, -0.5, f64::NAN, f64::INFINITY] {
            assert!(Probability::new(value).is_err(), "{value}");
        }
        assert_eq!(Probability::new(1e-300).unwrap().get(), 1e-300);
    }
}
