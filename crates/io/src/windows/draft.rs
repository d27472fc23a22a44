//! The windows that a format's reader finds, and the checks that make them a table.

use sigdet_core::{Kinds, Note, Shape, Windows};

use super::labels::Categories;
use super::options::WindowOptions;
use crate::error::{Result, fault, quoted, refuse};
use crate::limits;
use crate::matrix::Matrix;

/// At least one window, and what the file says about each.
#[derive(Clone, Debug, PartialEq)]
pub struct WindowTable {
    /// The windows, in the file's order. Each holds the first sample of every channel, then the
    /// second, and so on.
    pub windows: Windows<'static>,
    /// The number of channels.
    pub channels: usize,
    /// What each holds. Always there if [`WindowOptions::labels_required`].
    pub kinds: Option<Kinds>,
    /// The group of each, numbered from zero in order of first appearance.
    pub groups: Option<Vec<usize>>,
    /// What was inferred or left out, to be shown to the user.
    pub notes: Vec<Note>,
}

impl WindowTable {
    /// Whether each window holds any signal.
    pub fn labels(&self) -> Option<Vec<bool>> {
        self.kinds.as_ref().map(Kinds::flags)
    }
}

/// A table whose labels are still as the file spells them.
pub(super) struct Draft {
    pub(super) samples: Matrix,
    pub(super) channels: usize,
    pub(super) labels: Option<Categories>,
    pub(super) groups: Option<Categories>,
    pub(super) notes: Vec<Note>,
}

impl Draft {
    pub(super) fn finish(self, options: &WindowOptions) -> Result<WindowTable> {
        let Self { samples, channels, labels, groups, mut notes } = self;
        limits::check(samples.rows, limits::ROWS, "windows")?;
        check_length(samples.columns)?;
        let shape = Shape { length: samples.columns, field: samples.field };
        let windows = Windows::new(samples.values, shape).map_err(|error| fault!("{error}"))?;
        let positive = &options.positive;
        let trained = options.expected_labels.as_ref();
        let kinds = match labels.map(|own| own.kinds(positive, trained, &mut notes)).transpose() {
            Ok(None) if options.labels_required => refuse!(
                "there are no labels; save them beside the windows, in an NPZ or MAT file, as y"
            ),
            // Labels that nobody asked for must not stop the scoring.
            Err(_) if !options.labels_required && positive.is_empty() => None,
            kinds => kinds?,
        };
        if options.labels_required && positive.is_empty() && trained.is_none() {
            kinds.iter().try_for_each(check_for_strays)?;
        }
        if let Some(window) = groups.as_ref().and_then(Categories::first_missing)
            && options.labels_required
        {
            refuse!("window {} has no group; give every window one, or none", window + 1);
        }
        Ok(WindowTable {
            windows,
            channels,
            kinds,
            groups: groups.map(|groups| groups.of_window),
            notes,
        })
    }
}

/// Refuses an inferred kind that has one window, which is likely a typing error or a row of totals.
fn check_for_strays(Kinds { labels, of_window }: &Kinds) -> Result<()> {
    for (kind, label) in labels.positive.iter().enumerate() {
        let mut windows = (1..).zip(of_window).filter(|(_, own)| **own == Some(kind));
        if let (Some((window, _)), None) = (windows.next(), windows.next()) {
            refuse!(
                "only window {window} is labelled {}; correct it, or name the kinds with --positive",
                quoted(label)
            );
        }
    }
    Ok(())
}

pub(super) fn check_length(length: usize) -> Result<()> {
    limits::check(length, limits::WINDOW_LENGTH, "samples in a window").map_err(|fault| {
        fault!("{fault}; if this is a recording, give its annotations with --events")
    })
}
