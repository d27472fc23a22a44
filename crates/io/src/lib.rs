//! Readers and writers for sigdet's tables, recordings and annotations.
//!
//! | to read | call |
//! | --- | --- |
//! | windows and their labels | [`read_windows`] |
//! | a known signal, a subspace, a batch of signals | [`read_matrix`] |
//! | a recording of any length | [`Recording::open`] |
//! | samples as they arrive | [`RawStream::new`] |
//! | marks on a recording | [`read_annotations`], or [`MarkTable::read`] for its rows |
//!
//! A file that could mean two things is refused with an [`Error`] that says how to settle it. What
//! a reader infers or leaves out, it returns as notes for the caller to show.
//!
//! The writers take any [`std::io::Write`]. An [`OutputFile`] is one that appears whole or not at
//! all.

mod annotations;
mod arrays;
mod encoding;
mod error;
mod format;
mod input;
pub mod limits;
mod matrix;
mod recording;
mod table;
mod windows;
mod write;

pub use annotations::{
    AnnotationOptions, Annotations, MarkRow, MarkTable, Marked, Verdict, is_same_label,
    number_label, read_annotations,
};
pub use error::{Error, listed};
pub use format::is_named_as_recording;
pub use matrix::{Matrix, MatrixOptions, npy_dimensions, read_matrix};
pub use recording::{Channel, RawFormat, RawStream, Recording, RecordingOptions};
pub use windows::{WindowOptions, WindowTable, is_noise_label, read_windows, signal_labels};
pub use write::{
    Event, EventFormat, EventWriter, OutputFile, check_output, write_annotations_csv,
    write_complex_npy, write_marks_csv, write_matrix_csv, write_npy, write_table_csv, write_wav,
    write_wav_channels, write_windows_csv,
};
