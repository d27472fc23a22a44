//! Writers. Each buffers its own output, and flushes it before it returns.

mod arguments;
mod binary;
mod csv;
mod events;
mod marks;
mod output;
mod sigmf;
mod textgrid;

pub use binary::{write_complex_npy, write_npy, write_wav, write_wav_channels};
pub use csv::{write_annotations_csv, write_matrix_csv, write_table_csv, write_windows_csv};
pub use events::{Event, EventFormat, EventWriter, Scanned};
pub use marks::write_marks_csv;
pub use output::{OutputFile, check_output};
pub use sigmf::write_sigmf;
pub use textgrid::write_textgrid;
