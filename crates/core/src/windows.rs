use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::slice::ChunksExact;

use crate::Error;

/// Whether samples are real or complex.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// One value a sample.
    Real,
    /// Two values a sample: the real part (I), then the imaginary part (Q).
    Complex,
}

impl Field {
    /// How many values store one sample.
    pub fn values_per_sample(self) -> usize {
        match self {
            Self::Real => 1,
            Self::Complex => 2,
        }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Real => "real",
            Self::Complex => "complex",
        })
    }
}

/// The size and kind of one window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Samples in a window.
    pub length: usize,
    /// Whether they are real or complex.
    pub field: Field,
}

impl Shape {
    /// A window of `length` real samples.
    pub fn real(length: usize) -> Self {
        Self { length, field: Field::Real }
    }

    /// A window of `length` complex samples.
    pub fn complex(length: usize) -> Self {
        Self { length, field: Field::Complex }
    }

    /// How many values store one window.
    pub fn width(self) -> usize {
        self.length * self.field.values_per_sample()
    }

    /// Checks that windows of the shape `found` suit a detector of this one.
    pub fn require(self, found: Self) -> Result<(), Error> {
        if found == self { Ok(()) } else { Err(Error::WrongShape { expected: self, found }) }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {} samples", self.length, self.field)
    }
}

/// Windows of one shape, stored one after another, borrowed or owned. Every value is finite.
#[derive(Clone, Debug, PartialEq)]
pub struct Windows<'a> {
    values: Cow<'a, [f64]>,
    shape: Shape,
}

impl<'a> Windows<'a> {
    /// The bound on a value's size, which keeps sums of squares finite.
    pub const LARGEST_VALUE: f64 = 1e100;

    /// Checks that `values` holds whole windows of finite samples.
    pub fn new(values: impl Into<Cow<'a, [f64]>>, shape: Shape) -> Result<Self, Error> {
        let values = values.into();
        if shape.length == 0 {
            return Err(Error::EmptyWindow);
        }
        if !values.len().is_multiple_of(shape.width()) {
            return Err(Error::Ragged { values: values.len(), shape });
        }
        let usable = |value: &f64| value.abs() < Self::LARGEST_VALUE;
        // A fold has no early exit, so the usual, clean case vectorises.
        if !values.iter().fold(true, |all, value| all & usable(value)) {
            let place = values.iter().take_while(|value| usable(value)).count();
            return Err(Error::BadSample {
                window: place / shape.width() + 1,
                sample: place % shape.width() / shape.field.values_per_sample() + 1,
                value: values[place],
            });
        }
        Ok(Self { values, shape })
    }

    /// Windows of `length` real samples.
    pub fn real(values: impl Into<Cow<'a, [f64]>>, length: usize) -> Result<Self, Error> {
        Self::new(values, Shape::real(length))
    }

    /// The number of windows.
    pub fn len(&self) -> usize {
        self.values.len() / self.width()
    }

    /// Whether there are no windows.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The shape of each window.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// How many values store one window.
    pub fn width(&self) -> usize {
        self.shape.width()
    }

    /// All the values, window after window.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The values of one window.
    pub fn row(&self, index: usize) -> &[f64] {
        &self.values[index * self.width()..][..self.width()]
    }

    /// The values of each window in turn.
    pub fn rows(&self) -> ChunksExact<'_, f64> {
        self.values.chunks_exact(self.width())
    }

    /// Borrows a run of windows.
    pub fn slice(&self, range: Range<usize>) -> Windows<'_> {
        let values = &self.values[range.start * self.width()..range.end * self.width()];
        Windows { values: values.into(), shape: self.shape }
    }

    /// Borrows windows that interleave some channels, as one series. With several, that is real.
    pub fn as_series(&self, channels: usize) -> Windows<'_> {
        let shape = if channels > 1 { Shape::real(self.width()) } else { self.shape };
        Windows { values: self.values().into(), shape }
    }

    /// Copies the chosen windows, in the order given.
    pub fn select(&self, indices: &[usize]) -> Windows<'static> {
        let rows: Vec<&[f64]> = indices.iter().map(|&index| self.row(index)).collect();
        Windows { values: rows.concat().into(), shape: self.shape }
    }

    /// Copies the values if they were borrowed.
    pub fn into_owned(self) -> Windows<'static> {
        Windows { values: self.values.into_owned().into(), shape: self.shape }
    }

    /// The windows as complex ones without imaginary parts, if that is the field and they are real.
    pub fn into_field(self, field: Field) -> Self {
        if (self.shape.field, field) != (Field::Real, Field::Complex) {
            return self;
        }
        let values = self.values.iter().flat_map(|&value| [value, 0.0]).collect();
        Self { values, shape: Shape::complex(self.shape.length) }
    }

    /// Gives up the values, copying them only if they were borrowed.
    pub fn into_values(self) -> Vec<f64> {
        self.values.into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_sample_is_named_by_its_place() {
        let mut values = vec![0.0; 12];
        values[11] = f64::NAN;
        let message = Windows::new(values, Shape::complex(3)).unwrap_err().to_string();
        assert!(message.starts_with("window 2, sample 3 is NaN"), "{message}");
    }

    #[test]
    fn partial_and_empty_windows_are_refused() {
        assert!(matches!(Windows::real(vec![0.0; 7], 3), Err(Error::Ragged { values: 7, .. })));
        assert_eq!(Windows::real(vec![], 0), Err(Error::EmptyWindow));
    }

    #[test]
    fn selecting_keeps_the_order_given() {
        let windows = Windows::real(vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 2).unwrap();
        assert_eq!(windows.select(&[2, 0]).values(), [5.0, 6.0, 1.0, 2.0]);
        assert_eq!(windows.slice(1..2).values(), [3.0, 4.0]);
    }
}
