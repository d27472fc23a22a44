//! The names of columns.

use super::cursor::offset_within;
use crate::text::folded;

/// A column's name, and what it says about the column.
#[derive(Clone, Debug, Default)]
pub(crate) struct Heading {
    /// As written.
    pub(crate) name: String,
    /// Its letters and digits in lower case, without the unit: `begintime` for `Begin Time (s)`.
    pub(crate) key: String,
    /// In lower case; empty if there is none.
    pub(crate) unit: String,
}

/// Units that may end a name without brackets. `min` may not: `t_min` is a start.
const SUFFIXES: &[&str] = &[
    "s",
    "sec",
    "secs",
    "second",
    "seconds",
    "ms",
    "msec",
    "milliseconds",
    "us",
    "ns",
    "minutes",
    "hours",
    "sample",
    "samples",
    "idx",
    "index",
];

const OPENING: [char; 2] = ['(', '['];

impl Heading {
    pub(crate) fn new(name: &str) -> Self {
        let lower = folded(name);
        let (title, mut unit) = match lower.split_once(OPENING) {
            // `x[3]` is a numbered column.
            Some((title, unit)) if unit.starts_with(char::is_alphabetic) => (title, bare(unit)),
            _ => (&*lower, ""),
        };
        let mut words: Vec<&str> = words(title).collect();
        if unit.is_empty() && words.len() > 1 {
            unit = words.pop_if(|last| SUFFIXES.contains(last)).unwrap_or_default();
        }
        Self { name: name.replace("\"\"", "\""), key: words.concat(), unit: unit.to_owned() }
    }

    /// Takes the unit from a cell below the name.
    pub(super) fn set_unit(&mut self, cell: &str) {
        if cell.contains(char::is_alphabetic) {
            self.unit = bare(cell).to_lowercase();
        }
    }

    pub(crate) fn is(&self, keys: &[&str]) -> bool {
        keys.contains(&self.key.as_str())
    }

    pub(crate) fn is_time(&self) -> bool {
        self.is(&["time", "t", "times", "timestamp", "elapsedtime", "seconds", "sec", "datetime"])
    }

    /// How many of the column's unit make a second, if it is a unit of time. The default is 1.
    pub(crate) fn units_per_second(&self) -> Option<f64> {
        units_per_second(&self.unit)
    }

    pub(crate) fn is_in_samples(&self) -> bool {
        matches!(&*self.unit, "sample" | "samples" | "idx" | "index")
    }

    pub(crate) fn is_in_kilohertz(&self) -> bool {
        self.unit == "khz"
    }

    /// The key without its digits, which the columns of one series share.
    pub(crate) fn stem(&self) -> String {
        self.key.replace(|letter: char| letter.is_ascii_digit(), "")
    }

    /// The two parts of a name such as `s12`. Neither `t-3` nor `0.25` is one.
    pub(crate) fn numbered(&self) -> Option<(&str, u32)> {
        let prefix = self.name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let number = self.name[prefix.len()..].parse().ok()?;
        (!prefix.ends_with(['-', '.', ','])).then_some((prefix, number))
    }

    /// Whether it names a real (0) or an imaginary (1) part, and the rest of the name: `q3`,
    /// `im_3` and `s3.imag` are imaginary.
    pub(super) fn complex_part(&self) -> Option<(usize, String)> {
        let lower = self.name.to_lowercase();
        let mut runs = lower.split(|letter: char| !letter.is_alphabetic());
        let (part, word) = runs.find_map(|word| match word {
            "i" | "re" | "real" => Some((0, word)),
            "q" | "im" | "imag" | "imaginary" => Some((1, word)),
            _ => None,
        })?;
        let start = offset_within(&lower, word);
        Some((part, [&lower[..start], &lower[start + word.len()..]].concat()))
    }
}

/// Whether a cell below a header looks like a unit.
pub(super) fn is_unit(cell: &str) -> bool {
    let lower = cell.to_lowercase();
    !cell.is_empty()
        && (cell.starts_with(OPENING)
            || units_per_second(&lower).is_some()
            || matches!(
                &*lower,
                "-" | "v" | "mv" | "uv" | "µv" | "volt" | "volts" | "hz" | "pa" | "samples"
            ))
}

fn units_per_second(unit: &str) -> Option<f64> {
    Some(match unit {
        "" | "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
        "ms" | "msec" | "milliseconds" => 1e3,
        "us" | "µs" | "μs" => 1e6,
        "ns" => 1e9,
        "min" | "minutes" => 1.0 / 60.0,
        "h" | "hours" => 1.0 / 3600.0,
        clock if clock.contains(":ss") => 1.0,
        _ => return None,
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn bare(unit: &str) -> &str {
    unit.trim_matches(['(', ')', '[', ']', ' '])
}
