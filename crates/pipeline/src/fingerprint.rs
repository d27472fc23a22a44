//! Hashes by which a model knows the data that it was trained on.
//!
//! They are saved, so the way in which they are computed is part of the model format.

use sigdet_numeric::extremes;
use sigdet_scan::peaks;
use xxhash_rust::xxh3::xxh3_64;

/// The bits of a mantissa that a 32-bit float lacks.
const SPARE_BITS: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;
/// The steps to which a landmark's shape is rounded. It is no round number, so that integer samples
/// do not fall on the edges between them.
const SHAPE_STEPS: f64 = 8191.0 / std::f64::consts::SQRT_2;
/// A stretch that changes less often than this could recur by chance.
const LEAST_CHANGES: usize = 24;

/// A sample of hashes of what a model was trained on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fingerprint {
    /// In rising order.
    pub(crate) hashes: Vec<u64>,
    /// The seconds on each side of a recording's landmark that it stands for.
    pub reach: f64,
}

impl Fingerprint {
    /// The most hashes that it holds.
    pub const CAPACITY: usize = 2048;
    /// A landmark is the highest sample for this many on each side.
    pub const LANDMARK_REACH: usize = 32;

    /// Keeps the lowest hashes, which are a fair sample.
    pub fn new(mut hashes: Vec<u64>, reach: f64) -> Self {
        hashes.sort_unstable();
        hashes.dedup();
        hashes.truncate(Self::CAPACITY);
        Self { hashes, reach }
    }

    /// Whether training saw this, unless the sample cannot tell.
    pub fn has(&self, hash: u64) -> Option<bool> {
        let is_beyond = self.hashes.get(Self::CAPACITY - 1).is_some_and(|&last| hash > last);
        (!is_beyond).then(|| self.hashes.binary_search(&hash).is_ok())
    }

    /// The hash of a window, which is the same if that is saved in single precision.
    pub fn of_window(window: &[f64]) -> u64 {
        let half = 1 << (SPARE_BITS - 1);
        // Adding zero turns -0 into 0.
        let rounded = |value: &f64| (((value + 0.0).to_bits() + half) >> SPARE_BITS).to_le_bytes();
        xxh3_64(window.iter().map(rounded).collect::<Vec<_>>().as_flattened())
    }

    /// The place and the hash of each landmark among some samples. The samples alone decide them,
    /// so they are the same in any excerpt, and at any gain and offset.
    pub fn landmarks(samples: &[f64]) -> impl Iterator<Item = (usize, u64)> {
        const REACH: usize = Fingerprint::LANDMARK_REACH;
        let inner = REACH..samples.len().saturating_sub(REACH);
        let hashed = |place: usize| {
            let around: &[f64; 2 * REACH + 1] = samples[place - REACH..].first_chunk()?;
            let changes = around.array_windows().filter(|[a, b]| (a - b).abs() > 0.0).count();
            let [low, high] = extremes(around);
            let steps = SHAPE_STEPS / (high - low);
            let shape = around.map(|value| (((value - low) * steps) as u16).to_le_bytes());
            (changes >= LEAST_CHANGES).then(|| (place, xxh3_64(shape.as_flattened())))
        };
        peaks(samples, inner, REACH, f64::NEG_INFINITY).into_iter().filter_map(hashed)
    }
}
