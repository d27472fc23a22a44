//! The signal formats that pack samples across bytes, as signal(5) describes them.

use std::sync::Arc;

use crate::error::Result;
use crate::input::Input;
use crate::recording::series::Coded;

/// Samples that are unpacked at a time.
const PIECE: u64 = 1 << 15;

#[derive(Clone, Copy)]
pub(super) enum Packing {
    /// Two of 12 bits in three bytes.
    Format212,
    /// Three of 10 bits in two 16-bit words, with the third split between them.
    Format310,
    /// Three of 10 bits in a 32-bit word.
    Format311,
}

impl Packing {
    /// The bytes and the samples of a group.
    pub(super) fn group(self) -> (u64, u64) {
        match self {
            Self::Format212 => (3, 2),
            Self::Format310 | Self::Format311 => (4, 3),
        }
    }

    /// The whole samples in so many bytes. The last group may be cut after any of its samples.
    pub(super) fn samples_in(self, bytes: u64) -> u64 {
        let (size, samples) = self.group();
        let in_last = match self {
            Self::Format311 => (bytes % size).saturating_sub(1),
            _ => bytes % size / 2,
        };
        bytes / size * samples + in_last
    }

    fn unpack(self, bytes: &[u8], samples: &mut [i16]) {
        let ten_bits = |bits: u32| ((bits << 6) as i16) >> 6;
        match self {
            Self::Format212 => {
                for (two, &[first, high, second]) in
                    samples.as_chunks_mut().0.iter_mut().zip(bytes.as_chunks().0)
                {
                    let twelve_bits =
                        |low: u8, high: u8| i16::from(high as i8 >> 4) << 8 | i16::from(low);
                    *two = [twelve_bits(first, high << 4), twelve_bits(second, high)];
                }
            }
            Self::Format310 | Self::Format311 => {
                for (three, &word) in samples.as_chunks_mut().0.iter_mut().zip(bytes.as_chunks().0)
                {
                    let word = u32::from_le_bytes(word);
                    *three = match self {
                        Self::Format310 => {
                            [word >> 1, word >> 17, word >> 11 & 31 | word >> 27 << 5]
                        }
                        _ => [word, word >> 10, word >> 20],
                    }
                    .map(ten_bits);
                }
            }
        }
    }
}

/// The signals of one file, whose frames begin at `offset`.
pub(super) struct Packed {
    pub(super) input: Arc<Input>,
    pub(super) offset: u64,
    pub(super) packing: Packing,
    /// For each signal, where its samples begin in a frame, and how many it has there.
    pub(super) shares: Vec<(u64, u64)>,
    /// The samples in a frame.
    pub(super) width: u64,
}

impl Coded for Packed {
    fn read(&self, channel: usize, start: u64, values: &mut [f64]) -> Result<()> {
        let (before, run) = self.shares[channel];
        let (size, group) = self.packing.group();
        let place = |sample: u64| sample / run * self.width + before + sample % run;
        let at_a_time = (PIECE * run / self.width).max(1) as usize;
        let mut unpacked = Vec::new();
        for (values, start) in values.chunks_mut(at_a_time).zip((start..).step_by(at_a_time)) {
            let first = place(start) / group;
            let groups = place(start + values.len() as u64 - 1) / group + 1 - first;
            let mut bytes = self.input.head(self.offset + first * size, groups * size)?;
            bytes.resize((groups * size) as usize, 0);
            unpacked.resize((groups * group) as usize, 0);
            self.packing.unpack(&bytes, &mut unpacked);
            let index = |sample: u64| (place(sample) - first * group) as usize;
            if run == 1 {
                let own = unpacked[index(start)..].iter().step_by(self.width as usize);
                values.iter_mut().zip(own).for_each(|(value, &own)| *value = own.into());
            } else {
                values
                    .iter_mut()
                    .zip(start..)
                    .for_each(|(value, at)| *value = unpacked[index(at)].into());
            }
        }
        Ok(())
    }
}
