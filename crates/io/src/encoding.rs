//! Turns stored numbers into `f64`, for every binary format.

use std::cell::RefCell;

use crate::error::Result;
use crate::input::Input;

/// The type of a stored number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I24,
    I32,
    U32,
    I40,
    I48,
    I56,
    I64,
    U64,
    F16,
    F32,
    F64,
    ALaw,
    MuLaw,
}

impl Scalar {
    /// The signed integer of so many bytes.
    pub(crate) fn signed(size: usize) -> Option<Self> {
        use Scalar::*;
        [I8, I16, I24, I32, I40, I48, I56, I64].get(size.checked_sub(1)?).copied()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    /// An unsigned integer of up to eight bytes.
    pub(crate) fn integer(self, bytes: &[u8]) -> u64 {
        let append = |high: u64, &low: &u8| high << 8 | u64::from(low);
        match self {
            Self::Little => bytes.iter().rev().fold(0, append),
            Self::Big => bytes.iter().fold(0, append),
        }
    }
}

/// How a value is stored: it is `(stored - zero) * gain`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Encoding {
    pub(crate) scalar: Scalar,
    pub(crate) order: ByteOrder,
    pub(crate) zero: f64,
    pub(crate) gain: f64,
}

impl Encoding {
    /// Numbers that stand for themselves.
    pub(crate) fn plain(scalar: Scalar, order: ByteOrder) -> Self {
        Self { scalar, order, zero: 0.0, gain: 1.0 }
    }

    /// Audio, whose integers are scaled to `[-1, 1)`.
    pub(crate) fn audio(scalar: Scalar, order: ByteOrder) -> Self {
        use Scalar::*;
        let plain = Self::plain(scalar, order);
        let half_range = (1u64 << (8 * plain.size() - 1)) as f64;
        match scalar {
            F16 | F32 | F64 => plain,
            ALaw | MuLaw => Self { gain: 1.0 / 32768.0, ..plain },
            U8 | U16 | U32 | U64 => Self { zero: half_range, gain: half_range.recip(), ..plain },
            _ => Self { gain: half_range.recip(), ..plain },
        }
    }

    /// Bytes in one value.
    pub(crate) fn size(self) -> usize {
        use Scalar::*;
        match self.scalar {
            I8 | U8 | ALaw | MuLaw => 1,
            I16 | U16 | F16 => 2,
            I24 => 3,
            I32 | U32 | F32 => 4,
            I40 => 5,
            I48 => 6,
            I56 => 7,
            I64 | U64 | F64 => 8,
        }
    }

    /// Fills `values` from adjacent numbers.
    pub(crate) fn decode(self, bytes: &[u8], values: &mut [f64]) {
        self.decode_runs(bytes, 1, self.size(), values);
    }

    /// Fills `values` from runs of `run` adjacent numbers, which begin every `period` bytes.
    pub(crate) fn decode_runs(self, bytes: &[u8], run: usize, period: usize, values: &mut [f64]) {
        let job = Job { encoding: self, bytes, run, period, values };
        match self.scalar {
            Scalar::I8 => job.convert(|bytes| i8::from_le_bytes(bytes).into()),
            Scalar::U8 => job.convert(|[byte]| byte.into()),
            Scalar::I16 => job.convert(|bytes| i16::from_le_bytes(bytes).into()),
            Scalar::U16 => job.convert(|bytes| u16::from_le_bytes(bytes).into()),
            Scalar::I24 => job.convert(|[a, b, c]| (i32::from_le_bytes([0, a, b, c]) >> 8).into()),
            Scalar::I32 => job.convert(|bytes| i32::from_le_bytes(bytes).into()),
            Scalar::U32 => job.convert(|bytes| u32::from_le_bytes(bytes).into()),
            Scalar::I40 => job.convert(wide_integer::<5>),
            Scalar::I48 => job.convert(wide_integer::<6>),
            Scalar::I56 => job.convert(wide_integer::<7>),
            Scalar::I64 => job.convert(|bytes| i64::from_le_bytes(bytes) as f64),
            Scalar::U64 => job.convert(|bytes| u64::from_le_bytes(bytes) as f64),
            Scalar::F16 => job.convert(|bytes| half_float(u16::from_le_bytes(bytes))),
            Scalar::F32 => job.convert(|bytes| f32::from_le_bytes(bytes).into()),
            Scalar::F64 => job.convert(f64::from_le_bytes),
            Scalar::ALaw => job.convert(|[byte]| a_law(byte).into()),
            Scalar::MuLaw => job.convert(|[byte]| mu_law(byte).into()),
        }
    }
}

/// The arguments of [`Encoding::decode_runs`].
struct Job<'a> {
    encoding: Encoding,
    bytes: &'a [u8],
    run: usize,
    period: usize,
    values: &'a mut [f64],
}

impl Job<'_> {
    fn convert<const N: usize>(self, from_little_endian: impl Fn([u8; N]) -> f64) {
        match self.encoding.order {
            ByteOrder::Little => self.fill(from_little_endian),
            ByteOrder::Big => self.fill(|mut bytes: [u8; N]| {
                bytes.reverse();
                from_little_endian(bytes)
            }),
        }
    }

    /// Compiled for each type and byte order, so that its loops have no branches and vectorise.
    fn fill<const N: usize>(self, number: impl Fn([u8; N]) -> f64) {
        let Self { encoding: Encoding { zero, gain, .. }, bytes, run, period, values } = self;
        let value_of = move |stored: &[u8; N]| (number(*stored) - zero) * gain;
        // Runs without gaps between them are one long run.
        let (run, period) =
            if period == run * N { (usize::MAX, usize::MAX) } else { (run, period) };
        sigdet_vector::with_simd!(|_simd| {
            if run == 1 {
                // A stride that is known here vectorises, and stereo is the usual one.
                let pairs =
                    if period == 2 * N { bytes.as_chunks().0.as_chunks::<2>().0 } else { &[] };
                values.iter_mut().zip(pairs).for_each(|(to, from)| *to = value_of(&from[0]));
                let stored =
                    bytes[pairs.len() * period..].chunks(period).map_while(<[u8]>::first_chunk);
                values
                    .iter_mut()
                    .skip(pairs.len())
                    .zip(stored)
                    .for_each(|(to, from)| *to = value_of(from));
                return;
            }
            for (values, bytes) in values.chunks_mut(run).zip(bytes.chunks(period)) {
                for (to, from) in values.iter_mut().zip(bytes.as_chunks().0) {
                    *to = value_of(from);
                }
            }
        });
    }
}

fn wide_integer<const N: usize>(bytes: [u8; N]) -> f64 {
    let spare = 64 - 8 * N;
    ((ByteOrder::Little.integer(&bytes) << spare) as i64 >> spare) as f64
}

/// IEEE 754 binary16.
fn half_float(bits: u16) -> f64 {
    let fraction = f64::from(bits & 0x3ff);
    let size = match i32::from(bits >> 10 & 0x1f) {
        0 => fraction * 2f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        exponent => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if bits & 0x8000 == 0 { size } else { -size }
}

/// ITU-T G.711 A-law, on a 16-bit scale.
fn a_law(byte: u8) -> i32 {
    let code = i32::from(byte ^ 0x55);
    let (segment, step) = (code >> 4 & 7, (code & 15) * 16 + 8);
    let size = if segment == 0 { step } else { (step + 256) << (segment - 1) };
    if code & 0x80 == 0 { -size } else { size }
}

/// ITU-T G.711 mu-law, on a 16-bit scale.
fn mu_law(byte: u8) -> i32 {
    const BIAS: i32 = 132;
    let code = i32::from(!byte);
    let size = (((code & 15) * 8 + BIAS) << (code >> 4 & 7)) - BIAS;
    if code & 0x80 == 0 { size } else { -size }
}

/// Where one series of values lies in a file: in runs of `run` adjacent values, which begin at
/// `offset` and every `period` bytes after. A run is a sample of a WAV frame, or a signal's share
/// of an EDF record.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Strided {
    pub(crate) encoding: Encoding,
    pub(crate) offset: u64,
    pub(crate) run: usize,
    pub(crate) period: usize,
}

/// Bytes read at a time: few enough to be still in the cache when they are decoded.
const PIECE: usize = 1 << 17;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = RefCell::new(vec![0; PIECE]);
}

impl Strided {
    /// Fills `values` with the series from value number `first` on.
    pub(crate) fn read(&self, input: &Input, mut first: u64, mut values: &mut [f64]) -> Result<()> {
        let Self { encoding, offset, run, period } = *self;
        let size = encoding.size();
        BUFFER.with_borrow_mut(|buffer| {
            while !values.is_empty() {
                let skipped = (first % run as u64) as usize;
                // Take whole runs if possible, and otherwise part of one.
                let width = (run - skipped).min(values.len()).min(PIECE / size);
                let runs =
                    if width == run { (PIECE / period).clamp(1, values.len() / run) } else { 1 };
                let place = offset + first / run as u64 * period as u64 + (skipped * size) as u64;
                let bytes = &mut buffer[..(runs - 1) * period + width * size];
                input.read_at(place, bytes)?;
                let (now, later) = std::mem::take(&mut values).split_at_mut(runs * width);
                encoding.decode_runs(bytes, width, period, now);
                first += now.len() as u64;
                values = later;
            }
            Ok(())
        })
    }
}
