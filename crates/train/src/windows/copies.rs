//! Windows that are the same as others, and so are no further evidence.

use std::collections::{HashMap, HashSet};

use sigdet_core::Windows;
use sigdet_stats::HeldOut;

/// For each window, the number of the first that equals it.
pub(super) fn originals(windows: &Windows<'_>) -> Vec<usize> {
    let mut numbers = HashMap::<&[u8], usize>::new();
    let rows = windows.rows().enumerate();
    rows.map(|(window, row)| *numbers.entry(bytemuck::cast_slice(row)).or_insert(window)).collect()
}

/// Held-out scores with one of each window, given the original of every example.
pub(super) fn once_each(all: HeldOut, originals: &[usize]) -> HeldOut {
    let mut counted = HashSet::new();
    let (indices, scores, labels) = (all.indices(), all.scores(), all.labels());
    let firsts =
        (0..indices.len()).filter(|&own| counted.insert((originals[indices[own]], labels[own])));
    let (indices, scores, labels): (Vec<_>, Vec<_>, Vec<_>) =
        firsts.map(|own| (indices[own], scores[own], labels[own])).collect();
    let has_copies = indices.len() < all.indices().len();
    has_copies.then(|| HeldOut::new(indices, scores, labels).ok()).flatten().unwrap_or(all)
}
