//! The caller's settings for reading windows.

use sigdet_core::Labels;

/// What the caller needs of a table of windows, and what settles an ambiguous one.
#[derive(Clone, Debug, Default)]
pub struct WindowOptions {
    /// Whether to refuse a table without usable labels.
    pub labels_required: bool,
    /// The label of each kind of signal (`--positive`). Every other label is noise.
    pub positive: Vec<String>,
    /// Where the labels are (`--label-column`): a column's name, its number counted from 1,
    /// `first` or `last`; or the name of a variable.
    pub label_column: Option<String>,
    /// The array of windows, in a MAT or NPZ file that has several (`--variable`).
    pub variable: Option<String>,
    /// The samples in each channel of a window and the channels, if a model fixes them. They tell
    /// whether a table without a header has a column of labels, and which axis of an array is which;
    /// a table of another size is still returned.
    pub expected_size: Option<[usize; 2]>,
    /// What the labels meant when that model was trained.
    pub expected_labels: Option<Labels>,
}

impl WindowOptions {
    pub(super) fn expected_length(&self) -> Option<usize> {
        self.expected_size.map(|[length, _]| length)
    }
}
