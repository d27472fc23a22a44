//! The memory that the arrays of one file may take.

use std::io::Read;

use crate::error::Result;
use crate::input;
use crate::limits;

/// Applies the limits to the sum of a file's variables.
pub(super) struct Budget {
    /// Left to decompress.
    pub(super) bytes: u64,
    /// Used so far.
    values: usize,
}

impl Budget {
    pub(super) fn new() -> Self {
        Self { bytes: limits::FILE_BYTES, values: 0 }
    }

    pub(super) fn decompress(&mut self, reader: impl Read) -> Result<Vec<u8>> {
        let bytes = input::read_to_end(reader, self.bytes)?;
        self.bytes -= bytes.len() as u64;
        Ok(bytes)
    }

    pub(super) fn spend(&mut self, values: usize) -> Result<()> {
        self.values = self.values.saturating_add(values);
        limits::check(self.values, limits::VALUES, "values")
    }

    /// Pays for `count` strings, each of which takes the memory of several values.
    pub(super) fn spend_on_words(&mut self, count: usize) -> Result<()> {
        const VALUES_PER_WORD: usize = 8;
        self.spend(count.saturating_mul(VALUES_PER_WORD))
    }
}
