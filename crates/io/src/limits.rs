//! The largest inputs that are read. A larger one is refused before memory is set aside for it.
//!
//! Recordings other than text, NPZ and MAT files up to version 7 are read piece by piece, and may
//! have any length.

use std::ops::Range;

use crate::error::{Result, fault, refuse};

/// Samples in one window.
pub const WINDOW_LENGTH: usize = 65_536;

/// Windows in one table, or marks in one annotation file.
pub const ROWS: usize = 10_000_000;

/// Columns in a text table.
pub const COLUMNS: usize = 1 << 22;

/// Channels in one recording.
pub const CHANNELS: usize = 4096;

/// Samples of a channel that its gaps stand for: a month at 100 Hz. A scan takes time over them too.
pub const MISSING_SAMPLES: u64 = 1 << 28;

/// Values held in memory from one file: windows, a matrix, or a text, MAT or NPZ recording. A
/// complex sample is two values.
pub const VALUES: usize = 1 << 29;

/// Bytes in a file that is read whole (text, MAT, NPZ, any pipe), and in what it decompresses to.
pub const FILE_BYTES: u64 = 1 << 32;

/// The size of a time in seconds: three centuries, which keeps sums of times finite.
pub(crate) const SECONDS: f64 = 1e10;

/// Sample rates in hertz. Others come from corrupt headers, and would make times overflow.
pub(crate) const RATES: Range<f64> = 1e-9..1e13;

/// Refuses a `count` of `things` above `limit`.
pub(crate) fn check(count: usize, limit: usize, things: &str) -> Result<()> {
    if count > limit {
        refuse!("{count} {things} are more than the limit of {limit}");
    }
    Ok(())
}

/// Zeros, or a fault where `vec!` would abort for lack of memory.
pub(crate) fn zeros<T: bytemuck::Zeroable>(count: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(count).map_err(|()| {
        let megabytes = count.saturating_mul(size_of::<T>()).div_ceil(1_000_000);
        fault!("there is not enough memory for {megabytes} MB; split the file")
    })
}
