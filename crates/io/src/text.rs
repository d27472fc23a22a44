//! Paths, names and cells as text.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::Path;

use memchr::memchr;
use unicode_normalization::UnicodeNormalization;

/// A path as text. A byte that is not UTF-8 is written as `\xe9`, so that two paths stay two.
pub fn path_text(path: &Path) -> String {
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        text.push_str(chunk.valid());
        chunk.invalid().iter().for_each(|byte| _ = write!(text, "\\x{byte:02x}"));
    }
    text
}

/// Text without regard to letter case, or to how its accents are encoded.
pub(crate) fn folded(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().nfc().collect() }
}

/// Text in UTF-8 or else in Latin-1, in which many recorders write accents and the micro sign.
pub(crate) fn utf8_or_latin1(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| encoding_rs::mem::decode_latin1(bytes), Into::into)
}

/// What lies between the quote that opens `text` and the one that closes it. A doubled quote does
/// not close it, and stays doubled.
#[inline]
pub(crate) fn within_quotes(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('"')?;
    let mut length = memchr(b'"', inside.as_bytes())?;
    while inside[length + 1..].starts_with('"') {
        length += 2 + memchr(b'"', &inside.as_bytes()[length + 2..])?;
    }
    Some(&inside[..length])
}

/// A file's last extension, in lower case.
pub(crate) fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Puts an apostrophe before what a spreadsheet would take for a formula. Numbers are left alone.
pub(crate) fn defused(text: &str) -> Cow<'_, str> {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    if is_formula { format!("'{text}").into() } else { text.into() }
}
