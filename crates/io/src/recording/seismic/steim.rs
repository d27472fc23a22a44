//! Steim's compression of differences (the SEED manual 2.4, appendix B).
//!
//! A frame is sixteen words. The first has two bits for each, which say how it is divided.

use crate::encoding::ByteOrder;

#[derive(Clone, Copy)]
pub(super) enum Level {
    One,
    Two,
}

/// The most differences in a word, rounded up to a vector.
const LANES: usize = 8;

/// How to take a word apart: shift it left for each difference, and then right.
#[derive(Clone, Copy)]
struct Division {
    left: [u32; LANES],
    right: u32,
    count: usize,
}

impl Division {
    /// Into `count` differences of so many `bits`. Whole bytes keep their order in the file, so in
    /// a little-endian word the first is the lowest.
    const fn new(count: u32, bits: u32, order: ByteOrder) -> Self {
        let is_lowest_first = matches!(order, ByteOrder::Little) && bits.is_multiple_of(8);
        let (mut left, mut lane) = ([0; LANES], 0);
        while lane < count {
            let below = if is_lowest_first { lane } else { count - 1 - lane };
            left[lane as usize] = 32 - bits * (below + 1);
            lane += 1;
        }
        Self { left, right: 32 - bits, count: count as usize }
    }
}

/// The count and the bits of the differences, by a word's code and then by its own top two bits.
const SIZES: [[[(u32, u32); 4]; 4]; 2] = [
    [[(0, 8); 4], [(4, 8); 4], [(2, 16); 4], [(1, 32); 4]],
    [
        [(0, 8); 4],
        [(4, 8); 4],
        [(0, 8), (1, 30), (2, 15), (3, 10)],
        [(5, 6), (6, 5), (7, 4), (0, 8)],
    ],
];

const fn divisions(level: Level, order: ByteOrder) -> [Division; 16] {
    let (mut all, mut index) = ([Division::new(0, 8, order); 16], 0);
    while index < 16 {
        let (count, bits) = SIZES[level as usize][index / 4][index % 4];
        all[index] = Division::new(count, bits, order);
        index += 1;
    }
    all
}

static DIVISIONS: [[[Division; 16]; 2]; 2] = [
    [divisions(Level::One, ByteOrder::Little), divisions(Level::One, ByteOrder::Big)],
    [divisions(Level::Two, ByteOrder::Little), divisions(Level::Two, ByteOrder::Big)],
];

/// Fills `values`, unless there are too few differences, or they do not sum to the stated end.
pub(super) fn decode(
    level: Level,
    order: ByteOrder,
    data: &[u8],
    values: &mut [f64],
    differences: &mut Vec<i32>,
) -> Option<()> {
    let word = move |bytes: &[u8; 4]| match order {
        ByteOrder::Little => u32::from_le_bytes(*bytes),
        ByteOrder::Big => u32::from_be_bytes(*bytes),
    };
    let frames = data.as_chunks::<4>().0.as_chunks::<16>().0;
    let [first, last] = [1, 2].map(|place| frames.first().map(|frame| word(&frame[place]) as i32));
    let divisions = &DIVISIONS[level as usize][order as usize];
    let wanted = values.len();
    differences.resize(wanted + 16 * LANES, 0);

    let found = sigdet_vector::with_simd!(|_simd| {
        let mut found = 0;
        for (index, frame) in frames.iter().enumerate() {
            // The first frame's second and third words are the first and the last sample.
            let codes = word(&frame[0]) & if index == 0 { 0x03ff_ffff } else { 0x3fff_ffff };
            for (place, own) in frame.iter().map(word).enumerate().skip(1) {
                let code = codes >> (30 - 2 * place) & 3;
                let Division { left, right, count } = divisions[(code << 2 | own >> 30) as usize];
                // Writing every lane, and then moving past the real ones, needs no branch.
                let lanes = left.map(|left| (own.wrapping_shl(left) as i32).wrapping_shr(right));
                differences[found..found + LANES].copy_from_slice(&lanes);
                found += count;
            }
            if found >= wanted {
                break;
            }
        }
        found
    });
    // The first difference is from the record before.
    let mut sample = first.filter(|_| found >= wanted)?.wrapping_sub(differences[0]);
    for (value, difference) in values.iter_mut().zip(&*differences) {
        sample = sample.wrapping_add(*difference);
        *value = sample.into();
    }
    // Some loggers leave the last sample as zero.
    last.filter(|&last| last == sample || last == 0).map(drop)
}
