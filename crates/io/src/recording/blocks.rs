//! Streams that are decoded in blocks of all their channels. The latest blocks are kept, since a
//! scan reads each channel apart, and reads the ends of its stretches twice.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use sigdet_core::Field;

use super::series::{Coded, Series, overlap};
use crate::error::Result;

/// The values that are kept for each thread, over all streams: 16 MB.
const KEPT_PER_THREAD: usize = 1 << 21;
/// Bounds the search for a block, which is linear.
const MOST_BLOCKS: usize = 512;

/// The values of each channel.
pub(crate) type Planes = Vec<Vec<f64>>;
/// Threads that want the same block wait for the one that decodes it.
type Slot = Arc<OnceLock<Result<Planes>>>;

struct Kept {
    /// The stream and the block.
    key: (u64, u64),
    values: usize,
    slot: Slot,
}

/// The most recently used come first.
static KEPT: Mutex<VecDeque<Kept>> = Mutex::new(VecDeque::new());
static STREAMS: AtomicU64 = AtomicU64::new(0);

/// The form of a stream.
#[derive(Clone, Copy)]
pub(crate) struct Blocked {
    pub(crate) channels: usize,
    pub(crate) field: Field,
    pub(crate) sample_count: u64,
    /// The samples in a block.
    pub(crate) block: u64,
}

struct Blocks<D> {
    stream: u64,
    form: Blocked,
    decode: D,
}

impl Blocked {
    /// The channels. `decode` gives each one's samples in a range, which is always a whole block.
    pub(crate) fn series(
        self,
        decode: impl Fn(Range<u64>) -> Result<Planes> + Send + Sync + 'static,
    ) -> impl Iterator<Item = Series> {
        let stream = STREAMS.fetch_add(1, Ordering::Relaxed);
        let blocks = Arc::new(Blocks { stream, form: self, decode });
        (0..self.channels).map(move |channel| {
            Series::coded(blocks.clone(), channel, self.field, self.sample_count)
        })
    }
}

impl<D: Fn(Range<u64>) -> Result<Planes> + Send + Sync> Coded for Blocks<D> {
    fn read(&self, channel: usize, start: u64, values: &mut [f64]) -> Result<()> {
        let Blocked { channels, field, sample_count, block } = self.form;
        let parts = field.values_per_sample();
        let wanted = start..start + (values.len() / parts) as u64;
        for index in start / block..wanted.end.div_ceil(block) {
            let held = index * block..sample_count.min((index + 1) * block);
            let slot =
                slot((self.stream, index), (held.end - held.start) as usize * channels * parts);
            let planes = slot.get_or_init(|| (self.decode)(held.clone())).as_ref();
            let plane = &planes.map_err(Clone::clone)?[channel];
            if let Some([from, to]) = overlap(held, wanted.clone()) {
                values[to.start * parts..to.end * parts]
                    .copy_from_slice(&plane[from.start * parts..from.end * parts]);
            }
        }
        Ok(())
    }
}

fn slot(key: (u64, u64), values: usize) -> Slot {
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let earlier = kept.iter().position(|own| own.key == key).and_then(|place| kept.remove(place));
    let latest = earlier.unwrap_or_else(|| Kept { key, values, slot: Slot::default() });
    let slot = latest.slot.clone();
    kept.push_front(latest);
    // Each thread keeps a block or two, however large those are.
    let room = rayon::current_num_threads() * KEPT_PER_THREAD.max(values + values / 2);
    let mut used = 0;
    let fitting = kept.iter().take(MOST_BLOCKS).take_while(|own| {
        used += own.values;
        used <= room
    });
    let count = fitting.count();
    kept.truncate(count);
    slot
}
