use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};
use std::sync::Mutex;

use bytemuck::Pod;

use crate::error::Error;

const CACHE_LINE: usize = 64;
const HUGE_PAGE: usize = 2 << 20;
/// glibc reuses freed memory of these sizes, but clears it on one thread, which takes a third as
/// long as a Wigner distribution. So the last two such buffers are kept here, as they are.
const SPARE_BYTES: Range<usize> = HUGE_PAGE..32 << 20;
static SPARES: Mutex<[Vec<f64>; 2]> = Mutex::new([Vec::new(), Vec::new()]);

/// The values of a result: a slice in memory that is quick to fill.
///
/// With ordinary pages, the first writes to a fresh result take longer than computing it.
#[derive(Debug)]
pub struct Buffer<T = f64> {
    storage: Vec<f64>,
    used: Range<usize>,
    values: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    pub(crate) fn zeros(count: usize) -> Result<Self, Error> {
        Self::new(count, false)
    }

    /// For a caller that writes every value. It may start with those of an earlier result.
    pub(crate) fn unfilled(count: usize) -> Result<Self, Error> {
        Self::new(count, true)
    }

    fn new(count: usize, may_reuse: bool) -> Result<Self, Error> {
        let bytes = count * size_of::<T>();
        let alignment = if bytes >= HUGE_PAGE { HUGE_PAGE } else { CACHE_LINE };
        let whole_pages = bytes.next_multiple_of(alignment) / size_of::<f64>();
        let needed = whole_pages + alignment / size_of::<f64>();
        let mut storage = match may_reuse.then(|| take_spare(needed)).flatten() {
            Some(storage) => storage,
            None => bytemuck::try_zeroed_vec(needed).map_err(|()| Error::OutOfMemory { bytes })?,
        };
        let address = storage.as_ptr() as usize;
        let start = (address.next_multiple_of(alignment) - address) / size_of::<f64>();
        if alignment == HUGE_PAGE {
            ask_for_huge_pages(&mut storage[start..start + whole_pages]);
        }
        Ok(Self { storage, used: start..start + bytes / size_of::<f64>(), values: PhantomData })
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        if SPARE_BYTES.contains(&size_of_val(&*self.storage))
            && let Ok(mut spares) = SPARES.try_lock()
        {
            spares.rotate_right(1);
            spares[0] = std::mem::take(&mut self.storage);
        }
    }
}

fn take_spare(length: usize) -> Option<Vec<f64>> {
    SPARES.try_lock().ok()?.iter_mut().find(|spare| spare.len() == length).map(std::mem::take)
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

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.storage[self.used.clone()])
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.storage[self.used.clone()])
    }
}
