use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};

use crate::text::path_text;

/// Why a file could not be read or written: the file, the place in it, the cause and any remedy.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {fault}", path_text(path))]
pub struct Error {
    path: PathBuf,
    fault: Fault,
}

impl Error {
    /// The file at fault.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// An [`Error`] that has yet to be told its file.
#[derive(Clone, Debug)]
pub(crate) struct Fault(pub(crate) String);

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

impl Fault {
    /// Puts a place before the message, so the outermost place is added last.
    pub(crate) fn at(self, place: impl Display) -> Self {
        Self(format!("{place}: {self}"))
    }

    pub(crate) fn in_file(self, path: &Path) -> Error {
        Error { path: path.to_owned(), fault: self }
    }
}

impl Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self(error.to_string())
    }
}

/// Formats a [`Fault`].
macro_rules! fault {
    ($($message:tt)+) => { $crate::error::Fault(format!($($message)+)) };
}

/// Returns a [`Fault`].
macro_rules! refuse {
    ($($message:tt)+) => { return Err($crate::error::fault!($($message)+)) };
}

pub(crate) use {fault, refuse};

/// Text from a file, made short and safe to print in a message.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 40;
    let printable = |letter: char| if letter.is_control() { '\u{fffd}' } else { letter };
    let shown: String = text.chars().take(LONGEST).map(printable).collect();
    let cut = if text.chars().nth(LONGEST).is_some() { "..." } else { "" };
    format!("\"{shown}{cut}\"")
}

/// The first few of `texts`, quoted, and how many more there are.
pub fn listed(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const MOST: usize = 12;
    let mut texts = texts.into_iter();
    let shown: Vec<String> = texts.by_ref().take(MOST).map(|text| quoted(text.as_ref())).collect();
    match texts.count() {
        0 if shown.is_empty() => "none".to_owned(),
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// "1 mark", "2 marks".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
