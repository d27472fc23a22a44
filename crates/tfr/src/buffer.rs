use std::ops::{Deref, DerefMut, Range};

use crate::Error;

const CACHE_LINE: usize = 64;
const HUGE_PAGE: usize = 2 << 20;

/// The values of distributions: a slice of `f64` in memory that is quick to fill.
///
/// With ordinary pages, the first writes to a fresh result take longer than computing it.
#[derive(Debug)]
pub struct Buffer {
    storage: Vec<f64>,
    used: Range<usize>,
}

impl Buffer {
    pub(crate) fn zeros(count: usize) -> Result<Self, Error> {
        let bytes = count * size_of::<f64>();
        let alignment = if bytes >= HUGE_PAGE { HUGE_PAGE } else { CACHE_LINE };
        let whole_pages = bytes.next_multiple_of(alignment) / size_of::<f64>();
        let mut storage = bytemuck::try_zeroed_vec(whole_pages + alignment / size_of::<f64>())
            .map_err(|()| Error::OutOfMemory { bytes })?;
        let address = storage.as_ptr() as usize;
        let start = (address.next_multiple_of(alignment) - address) / size_of::<f64>();
        if alignment == HUGE_PAGE {
            ask_for_huge_pages(&mut storage[start..start + whole_pages]);
        }
        Ok(Self { storage, used: start..start + count })
    }
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn ask_for_huge_pages(pages: &mut [f64]) {
    // SAFETY: the range is memory that we hold exclusively, and this advice changes neither its
    // contents nor its mapping. A refusal only leaves the pages as they were.
    unsafe { libc::madvise(pages.as_mut_ptr().cast(), size_of_val(pages), libc::MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages(_: &mut [f64]) {}

impl Deref for Buffer {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.storage[self.used.clone()]
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.storage[self.used.clone()]
    }
}
