//! The bytes of a file, which any thread may read at any place.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use crate::error::{Fault, Result, fault, refuse};
use crate::limits::{self, FILE_BYTES};

/// Half of the 256 files that macOS lets a process have open.
const MOST_HELD: usize = 128;
static HELD: AtomicUsize = AtomicUsize::new(0);

pub(crate) enum Input {
    File { file: Access, len: u64 },
    Memory(Vec<u8>),
}

/// A job may have thousands of inputs at once, so only the first stay open between reads.
pub(crate) enum Access {
    Held(File),
    Reopened(PathBuf),
}

impl Access {
    fn new(file: File, path: &Path) -> io::Result<Self> {
        let one_more = |held: usize| (held < MOST_HELD).then_some(held + 1);
        match HELD.try_update(Ordering::Relaxed, Ordering::Relaxed, one_more) {
            Ok(_) => Ok(Self::Held(file)),
            Err(_) => std::path::absolute(path).map(Self::Reopened),
        }
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        match self {
            Self::Held(file) => read_exact_at(file, buffer, offset),
            Self::Reopened(path) => read_exact_at(&File::open(path)?, buffer, offset),
        }
    }
}

impl Drop for Access {
    fn drop(&mut self) {
        if matches!(self, Self::Held(_)) {
            HELD.fetch_sub(1, Ordering::Relaxed);
        }
    }
}

impl Input {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        if path.is_dir() {
            refuse!("this is a folder; name a file in it");
        }
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() {
            Ok(Self::File { file: Access::new(file, path)?, len: metadata.len() })
        } else {
            // A pipe can be read only once.
            read_to_end(file, FILE_BYTES).map(Self::Memory)
        }
    }

    pub(crate) fn len(&self) -> u64 {
        match self {
            Self::File { len, .. } => *len,
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }

    /// Refuses a header's claim that there are `count` bytes at `offset`, if there are not.
    pub(crate) fn require(&self, offset: u64, count: u64) -> Result<()> {
        let found = self.len().saturating_sub(offset);
        if count > found || offset > self.len() {
            return Err(truncated(count, found).at(format_args!("byte {offset}")));
        }
        Ok(())
    }

    pub(crate) fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        self.require(offset, buffer.len() as u64)?;
        match self {
            Self::File { file, .. } => {
                file.read_at(buffer, offset).map_err(|error| fault!("byte {offset}: {error}"))?
            }
            Self::Memory(bytes) => {
                buffer.copy_from_slice(&bytes[offset as usize..][..buffer.len()])
            }
        }
        Ok(())
    }

    pub(crate) fn array_at<const N: usize>(&self, offset: u64) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read_at(offset, &mut bytes)?;
        Ok(bytes)
    }

    pub(crate) fn bytes_at(&self, offset: u64, count: usize) -> Result<Vec<u8>> {
        self.require(offset, count as u64)?;
        let mut bytes = limits::zeros(count)?;
        self.read_at(offset, &mut bytes)?;
        Ok(bytes)
    }

    /// As many bytes from `offset` as there are, up to `most`.
    pub(crate) fn head(&self, offset: u64, most: u64) -> Result<Vec<u8>> {
        let offset = offset.min(self.len());
        self.bytes_at(offset, (self.len() - offset).min(most) as usize)
    }

    pub(crate) fn into_bytes(self) -> Result<Vec<u8>> {
        /// The bytes that one thread reads at a time.
        const PIECE: usize = 1 << 22;
        match self {
            Self::Memory(bytes) => Ok(bytes),
            Self::File { len, .. } if len > FILE_BYTES => Err(too_large()),
            Self::File { len, .. } => {
                let mut bytes = limits::zeros(usize::try_from(len).map_err(|_| too_large())?)?;
                let pieces = bytes.par_chunks_mut(PIECE).enumerate();
                pieces
                    .try_for_each(|(index, piece)| self.read_at((index * PIECE) as u64, piece))?;
                Ok(bytes)
            }
        }
    }
}

/// Some bytes of an input, for a library that reads streams.
pub(crate) struct Tail {
    input: Arc<Input>,
    left: Range<u64>,
}

impl Tail {
    pub(crate) fn new(input: Arc<Input>, bytes: Range<u64>) -> Self {
        Self { input, left: bytes }
    }
}

impl Read for Tail {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.left.end.saturating_sub(self.left.start).min(buffer.len() as u64);
        let read = self.input.read_at(self.left.start, &mut buffer[..count as usize]);
        read.map_err(|fault| io::Error::other(fault.0))?;
        self.left.start += count;
        Ok(count as usize)
    }
}

/// The bytes around a place that moves on through an input, in few reads.
pub(crate) struct Window<'a> {
    input: &'a Input,
    start: u64,
    bytes: Vec<u8>,
}

impl<'a> Window<'a> {
    pub(crate) fn new(input: &'a Input) -> Self {
        Self { input, start: 0, bytes: Vec::new() }
    }

    /// The bytes from `offset` on: at least so many, unless the input ends first.
    pub(crate) fn at(&mut self, offset: u64, least: usize) -> Result<&[u8]> {
        /// The bytes that are read beyond those asked for.
        const AHEAD: u64 = 1 << 17;
        let offset = offset.min(self.input.len());
        let len = self.input.len();
        let needed_to = len.min(offset + least as u64);
        if offset < self.start || needed_to > self.start + self.bytes.len() as u64 {
            self.bytes.resize((len.min(needed_to + AHEAD) - offset) as usize, 0);
            self.input.read_at(offset, &mut self.bytes)?;
            self.start = offset;
        }
        Ok(&self.bytes[(offset - self.start) as usize..])
    }
}

/// Reads a pipe or a decompressor whose size is unknown, or not to be trusted.
pub(crate) fn read_to_end(reader: impl Read, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

pub(crate) fn truncated(claimed: u64, found: u64) -> Fault {
    fault!(
        "{claimed} bytes should follow, but there are {found}; the file is truncated or corrupt, \
         so copy or save it again"
    )
}

pub(crate) fn too_large() -> Fault {
    fault!(
        "the data exceed the limit of {FILE_BYTES} bytes for a file that is read whole; split it, \
         or save it as NPY"
    )
}

#[cfg(unix)]
fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

#[cfg(windows)]
fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    use std::os::windows::fs::FileExt;
    let mut done = 0;
    while done < buffer.len() {
        match file.seek_read(&mut buffer[done..], offset + done as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => done += count,
        }
    }
    Ok(())
}
