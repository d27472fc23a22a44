//! Readers and writers for sigdet's tables, recordings and annotations.
//!
//! | to read | call |
//! | --- | --- |
//! | windows and their labels | [`read_windows`] |
//! | a known signal, a subspace, a batch of signals | [`read_matrix`] |
//! | a recording of any length | [`Recording::open`] |
//! | samples as they arrive | [`RawStream::new`] |
//! | marks | [`MarkTable::read`], and then [`MarkTable::on`] a recording |
//! | folders and wildcards | [`find_recordings`], [`tables_named_after`] |
//!
//! A file that could mean two things is refused with an [`Error`] that says how to settle it. What
//! a reader infers or leaves out, it returns as notes for the caller to show.
//!
//! The writers take any [`std::io::Write`]. An [`OutputFile`] is one that appears whole or not at
//! all.

mod annotations;
mod arrays;
mod clock;
mod encoding;
mod error;
mod format;
mod identify;
mod input;
pub mod limits;
mod matrix;
mod matrix_file;
mod names;
mod raw_format;
mod recording;
mod search;
mod table;
mod text;
mod windows;
mod workbook;
mod write;

pub use annotations::{
    AnnotationOptions, Annotations, MarkOptions, MarkRow, MarkTable, Marked, Target, TimeUnit,
    Verdict, flagged_events, holds_flags, is_same_label, number_label,
};
pub use clock::{Clock, Timeline, Zone};
pub use error::{Error, listed};
pub use matrix::Matrix;
pub use matrix_file::{MatrixOptions, npy_dimensions, read_matrix};
pub use names::Names;
pub use raw_format::RawFormat;
pub use recording::{
    Channel, Description, Losses, Outline, RawStream, Recording, RecordingOptions, runs,
};
pub use search::{
    Found, expand_wildcards, files_behind, find_recordings, find_tables, holds_marks,
    may_hold_windows, tables_named_after,
};
pub use text::path_text;
pub use windows::{
    WindowOptions, WindowTable, has_channels_last, is_noise_label, read_kinds, read_windows,
};
pub use write::{
    Event, EventFormat, EventWriter, OutputFile, Scanned, check_output, write_annotations_csv,
    write_complex_npy, write_marks_csv, write_matrix_csv, write_npy, write_sigmf, write_table_csv,
    write_textgrid, write_wav, write_wav_channels, write_windows_csv,
};
