//! Which labels name the same kind of mark.

use crate::text::folded;

/// Whether two labels name one kind. "A" and "a" are different heartbeats, but "Call" and "call"
/// are one word, however its accents are encoded.
pub fn is_same_label(a: &str, b: &str) -> bool {
    a == b || ((a.len() > 1 || b.len() > 1) && folded(a) == folded(b))
}

/// The place of a label among some, to which it is added if it is new.
pub fn number_label(labels: &mut Vec<String>, label: &str) -> usize {
    labels.iter().position(|known| is_same_label(known, label)).unwrap_or_else(|| {
        labels.push(label.into());
        labels.len() - 1
    })
}
