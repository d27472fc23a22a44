//! Numbers and times as cells spell them.

use std::borrow::Cow;

use fast_float2::{parse, parse_partial};

/// The decimal mark of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    /// The cell with a decimal point and an ASCII minus sign.
    fn normalise(self, cell: &str) -> Option<Cow<'_, str>> {
        let cell =
            if cell.is_ascii() { Cow::from(cell) } else { cell.replace('\u{2212}', "-").into() };
        match self {
            Self::Point => Some(cell),
            // Beside decimal commas, a point may group thousands.
            Self::Comma => (!cell.contains('.')).then(|| cell.replace(',', ".").into()),
        }
    }

    pub(crate) fn real(self, cell: &str) -> Option<f64> {
        parse(&*self.normalise(cell)?).ok()
    }

    /// A real number, or a complex one: `(1+2j)` from Python, `1+2i` from MATLAB or R.
    pub(crate) fn complex(self, cell: &str) -> Option<[f64; 2]> {
        let cell = self.normalise(cell)?;
        let bare = cell.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(&cell);
        let Some(sum) = bare.strip_suffix(['i', 'j']).or_else(|| bare.strip_suffix("im")) else {
            // Brackets around a real number are an accountant's minus sign.
            return Some([parse(&*cell).ok()?, 0.0]);
        };
        let (first, length) = parse_partial(sum).ok()?;
        match sum[length..].trim_start().split_at_checked(1) {
            Some(("+", imaginary)) => Some([first, parse(imaginary.trim()).ok()?]),
            Some(("-", imaginary)) => Some([first, -parse::<f64, _>(imaginary.trim()).ok()?]),
            _ => (length == sum.len()).then_some([0.0, first]),
        }
    }

    /// The seconds in `h:mm:ss` or `m:ss`, which may have a fraction.
    pub(crate) fn clock(self, cell: &str) -> Option<f64> {
        let (larger, seconds) = cell.rsplit_once(':')?;
        let (hours, minutes) = match larger.split_once(':') {
            Some((hours, minutes)) => (hours, minutes.parse::<u32>().ok().filter(|&it| it < 60)?),
            None => ("0", larger.parse().ok()?),
        };
        let seconds = self.real(seconds).filter(|seconds| (0.0..60.0).contains(seconds))?;
        Some(f64::from(hours.parse::<u32>().ok()?) * 3600.0 + f64::from(minutes) * 60.0 + seconds)
    }

    /// Whether the cell is a number or a time.
    pub(super) fn reads(self, cell: &str) -> bool {
        self.complex(cell).is_some() || self.clock(cell).is_some()
    }
}

/// Whether the cell says that a value is missing.
pub(crate) fn is_missing(cell: &str) -> bool {
    ["", "na", "n/a", "#n/a", "nan", "null"].iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

/// Whether the cell stands where a number would, whatever the decimal mark.
pub(crate) fn is_numeric(cell: &str) -> bool {
    // Longer than any number, and spares copying a whole row that was split the wrong way.
    const LONGEST: usize = 256;
    (1..LONGEST).contains(&cell.len())
        && (Decimal::Point.reads(cell) || is_missing(cell) || Decimal::Comma.reads(cell))
}

pub(super) fn is_date(cell: &str) -> bool {
    crate::clock::Clock::parse(cell).is_some()
}

/// Whether the numbers are `first`, `first + 1`, and so on, for a `first` of 0 or 1.
pub(crate) fn counts_up(numbers: impl IntoIterator<Item = Option<f64>>) -> bool {
    let mut numbers = numbers.into_iter();
    let Some(Some(first @ (0.0 | 1.0))) = numbers.next() else { return false };
    numbers.zip(1u32..).all(|(number, step)| number == Some(first + f64::from(step)))
}
