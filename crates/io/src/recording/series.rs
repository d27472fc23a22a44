//! The ways in which a channel's samples are stored, behind one [`Source`].

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sigdet_core::{Field, ReadError, Source};

use crate::encoding::{Encoding, Strided};
use crate::error::{Result, refuse};
use crate::input::Input;
use crate::matrix::Matrix;

/// Samples that a format's own code must decode.
pub(crate) trait Coded: Send + Sync {
    /// Fills `values` with a channel's samples from number `start` on. What is damaged is NaN.
    fn read(&self, channel: usize, start: u64, values: &mut [f64]) -> Result<()>;
}

/// The samples of one channel.
#[derive(Clone)]
pub(crate) struct Series {
    storage: Storage,
    pub(crate) field: Field,
    pub(crate) sample_count: u64,
}

#[derive(Clone)]
enum Storage {
    Uncompressed(Arc<Input>, Strided),
    /// A stream and one of its channels.
    Coded(Arc<dyn Coded>, usize),
    /// A matrix and one of its columns.
    Memory(Arc<Matrix>, usize),
    /// The real and the imaginary parts.
    Paired(Box<[Series; 2]>),
    Calibrated(Box<Series>, Calibration),
    /// In order, each with the latest end so far.
    Pieces(Arc<[(Piece, u64)]>),
}

/// A value is `(stored - zero) * gain`, unless it is stored as `missing`.
#[derive(Clone, Copy)]
pub(crate) struct Calibration {
    pub(crate) zero: f64,
    pub(crate) gain: f64,
    pub(crate) missing: f64,
}

/// Some samples of a series, and the sample of another `at` which they belong.
pub(crate) struct Piece {
    pub(crate) at: u64,
    pub(crate) series: Series,
    pub(crate) samples: Range<u64>,
    /// Its file, where there are several.
    pub(crate) file: Option<Arc<Path>>,
}

impl Piece {
    pub(crate) fn whole(at: u64, series: Series) -> Self {
        Self { at, samples: 0..series.sample_count, series, file: None }
    }

    pub(crate) fn end(&self) -> u64 {
        self.at + (self.samples.end - self.samples.start)
    }
}

/// Of the samples that are `held` somewhere, those that are `wanted`: their places in each.
pub(crate) fn overlap(held: Range<u64>, wanted: Range<u64>) -> Option<[Range<usize>; 2]> {
    let start = held.start.max(wanted.start);
    let end = held.end.min(wanted.end);
    let within = |first: u64| (start - first) as usize..(end - first) as usize;
    (start < end).then(|| [within(held.start), within(wanted.start)])
}

impl Series {
    pub(crate) fn stored(input: Arc<Input>, layout: Strided, field: Field, count: u64) -> Self {
        Self { storage: Storage::Uncompressed(input, layout), field, sample_count: count }
    }

    /// The channels of frames that each hold one sample of all, in some `bytes` of a file.
    pub(crate) fn interleaved(
        input: &Arc<Input>,
        bytes: Range<u64>,
        (encoding, field): (Encoding, Field),
        channels: usize,
    ) -> impl Iterator<Item = Self> {
        let run = field.values_per_sample();
        let size = run * encoding.size();
        let count = bytes.end.saturating_sub(bytes.start) / (channels * size) as u64;
        (0..channels).map(move |channel| {
            let offset = bytes.start + (channel * size) as u64;
            let period = channels * size;
            Self::stored(input.clone(), Strided { encoding, offset, run, period }, field, count)
        })
    }

    pub(crate) fn coded(stream: Arc<dyn Coded>, channel: usize, field: Field, count: u64) -> Self {
        Self { storage: Storage::Coded(stream, channel), field, sample_count: count }
    }

    pub(crate) fn columns_of(matrix: Matrix) -> impl Iterator<Item = Self> {
        let matrix = Arc::new(matrix);
        (0..matrix.columns).map(move |column| Self {
            storage: Storage::Memory(matrix.clone(), column),
            field: matrix.field,
            sample_count: matrix.rows as u64,
        })
    }

    pub(crate) fn paired(real: &Self, imaginary: &Self) -> Self {
        let storage = match (&real.storage, &imaginary.storage) {
            // Neighbours in a frame already lie as a complex sample does.
            (Storage::Uncompressed(input, i), Storage::Uncompressed(other, q))
                if Arc::ptr_eq(input, other)
                    && i.run == 1
                    && i.encoding == q.encoding
                    && q.offset == i.offset + i.encoding.size() as u64 =>
            {
                Storage::Uncompressed(input.clone(), Strided { run: 2, ..*i })
            }
            _ => Storage::Paired(Box::new([real.clone(), imaginary.clone()])),
        };
        Self { storage, field: Field::Complex, sample_count: real.sample_count }
    }

    pub(crate) fn calibrated(self, calibration: Calibration) -> Self {
        let Self { field, sample_count, .. } = self;
        Self { storage: Storage::Calibrated(self.into(), calibration), field, sample_count }
    }

    /// What no piece holds is missing. Where two overlap, the later fills the gaps of the earlier.
    pub(crate) fn pieced(mut pieces: Vec<Piece>, field: Field, sample_count: u64) -> Self {
        if let [Piece { at: 0, series, samples, file: None }] = &pieces[..]
            && *samples == (0..sample_count)
        {
            return Self { sample_count, ..series.clone() };
        }
        pieces.sort_by_key(|piece| piece.at);
        let mut reach = 0;
        let with_reach = |piece: Piece| {
            reach = piece.end().max(reach);
            (piece, reach)
        };
        let storage = Storage::Pieces(pieces.into_iter().map(with_reach).collect());
        Self { storage, field, sample_count }
    }

    pub(crate) fn read(&self, start: u64, values: &mut [f64]) -> Result<()> {
        let parts = self.field.values_per_sample();
        let count = values.len() / parts;
        if start.saturating_add(count as u64) > self.sample_count || count * parts != values.len() {
            refuse!(
                "{} values from sample {start} are not among its {} samples",
                values.len(),
                self.sample_count
            );
        }
        match &self.storage {
            _ if count == 0 => {}
            Storage::Uncompressed(input, strided) => {
                strided.read(input, start * parts as u64, values)?
            }
            Storage::Coded(stream, channel) => stream.read(*channel, start, values)?,
            Storage::Memory(matrix, column) => {
                let rows = matrix.values[start as usize * matrix.columns * parts..]
                    .chunks(matrix.columns * parts);
                for (sample, row) in values.chunks_mut(parts).zip(rows) {
                    sample
                        .iter_mut()
                        .zip(&row[column * parts..])
                        .for_each(|(to, from)| *to = *from);
                }
            }
            Storage::Paired(pair) => read_pair(pair, start, values)?,
            &Storage::Calibrated(ref stored, Calibration { zero, gain, missing }) => {
                stored.read(start, values)?;
                for value in values {
                    *value = if *value == missing { f64::NAN } else { (*value - zero) * gain };
                }
            }
            Storage::Pieces(pieces) => read_pieces(pieces, parts, start, values)?,
        }
        Ok(())
    }
}

fn read_pair(pair: &[Series; 2], start: u64, values: &mut [f64]) -> Result<()> {
    const AT_A_TIME: usize = 1 << 17;
    let samples = values.as_chunks_mut::<2>().0;
    let mut part = vec![0.0; samples.len().min(AT_A_TIME)];
    for (samples, start) in samples.chunks_mut(AT_A_TIME).zip((start..).step_by(AT_A_TIME)) {
        for (index, series) in pair.iter().enumerate() {
            series.read(start, &mut part[..samples.len()])?;
            samples.iter_mut().zip(&part).for_each(|(to, from)| to[index] = *from);
        }
    }
    Ok(())
}

fn read_pieces(
    pieces: &[(Piece, u64)],
    parts: usize,
    start: u64,
    values: &mut [f64],
) -> Result<()> {
    let wanted = start..start + (values.len() / parts) as u64;
    let later = &pieces[pieces.partition_point(|&(_, reach)| reach <= start)..];
    let mut filled = 0;
    for (piece, _) in later.iter().take_while(|(piece, _)| piece.at < wanted.end) {
        let Some([from, to]) = overlap(piece.at..piece.end(), wanted.clone()) else { continue };
        let to = to.start * parts..to.end * parts;
        let shared = filled.clamp(to.start, to.end);
        let earlier = values[to.start..shared].to_vec();
        values[filled.min(to.start)..to.start].fill(f64::NAN);
        let read =
            piece.series.read(piece.samples.start + from.start as u64, &mut values[to.clone()]);
        read.map_err(|fault| match &piece.file {
            Some(file) => fault.at(file.display()),
            None => fault,
        })?;
        let kept = values[to.start..].iter_mut().zip(earlier).filter(|(_, own)| !own.is_nan());
        kept.for_each(|(value, earlier)| *value = earlier);
        filled = filled.max(to.end);
    }
    values[filled..].fill(f64::NAN);
    Ok(())
}

/// At least one series, all of one field and length.
pub(super) struct FileSource {
    pub(super) path: PathBuf,
    pub(super) channels: Vec<Series>,
}

impl Source for FileSource {
    fn field(&self) -> Field {
        self.channels[0].field
    }

    fn channel_count(&self) -> usize {
        self.channels.len()
    }

    fn sample_count(&self) -> u64 {
        self.channels[0].sample_count
    }

    fn read(&self, channel: usize, start: u64, values: &mut [f64]) -> Result<(), ReadError> {
        Ok(self.channels[channel].read(start, values).map_err(|fault| fault.in_file(&self.path))?)
    }
}
