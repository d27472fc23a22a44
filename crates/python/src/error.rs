//! Errors as exceptions, and notes as warnings.

use std::fmt::Display;
use std::io;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// The message of any error, which `?` carries up to Python.
pub(crate) struct Refusal(pub(crate) String);

pub(crate) type Result<T> = std::result::Result<T, Refusal>;

impl<E: Display> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

impl From<Refusal> for PyErr {
    fn from(Refusal(message): Refusal) -> Self {
        let message = with_keywords(&message);
        match system_error(&message) {
            Some(kind) => io::Error::new(kind, message).into(),
            None => PyValueError::new_err(message),
        }
    }
}

/// Raises any error as an exception.
pub(crate) fn refuse(error: impl Display) -> PyErr {
    Refusal::from(error).into()
}

pub(crate) fn warn(py: Python<'_>, note: &str) -> PyResult<()> {
    py.import("sigdet._notes")?.call_method1("warn", (with_keywords(note),)).map(drop)
}

/// The readers keep only the text of the operating system's errors.
fn system_error(message: &str) -> Option<io::ErrorKind> {
    let code = message.rsplit_once("(os error ")?.1.split_once(')')?.0;
    Some(io::Error::from_raw_os_error(code.parse().ok()?).kind())
}

/// Respells the command line's options: `--false-alarms-per-hour` as `false_alarms_per_hour`.
pub(crate) fn with_keywords(message: &str) -> String {
    let respell = |word: &str| match word.strip_prefix("--") {
        Some(option) if option.starts_with(char::is_lowercase) => {
            let name = option.trim_end_matches([',', ';', '.', ')']);
            format!("`{}`{}", name.replace('-', "_"), &option[name.len()..])
        }
        _ => word.into(),
    };
    message.split(' ').map(respell).collect::<Vec<_>>().join(" ")
}
