//! Paths, names and cells as text.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::Path;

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
