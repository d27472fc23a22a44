//! Tables of windows, one to a row.

mod archive;
mod arrays;
mod bare;
mod draft;
mod labels;
mod options;
mod text;

use std::path::Path;

use crate::arrays::Variables;
use crate::error::{Error, Result};
use crate::format::Format;
use crate::identify;
pub use arrays::has_channels_last;
pub use draft::WindowTable;
pub use labels::{is_noise_label, read_kinds};
pub use options::WindowOptions;

/// Reads windows from a text, `.ts`, NPY, NPZ, MAT or HDF5 file.
pub fn read_windows(path: &Path, options: &WindowOptions) -> Result<WindowTable, Error> {
    let read = || match identify::open(path)? {
        (input, Format::Text) => match input.into_bytes()? {
            bytes if archive::begins(&bytes) => archive::read(&bytes)?.finish(options),
            bytes => text::read(&bytes, options)?.finish(options),
        },
        (input, format) => arrays::read(Variables::read(input, format)?, options)?.finish(options),
    };
    read().map_err(|fault| fault.in_file(path))
}
