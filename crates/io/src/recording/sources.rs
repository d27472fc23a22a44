//! The ways in which a channel's samples are stored, behind one [`Source`].

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;

use sigdet_core::{Field, ReadError, Source};

use super::flac::Flac;
use crate::encoding::Strided;
use crate::error::{Result, refuse};
use crate::input::Input;
use crate::matrix::Matrix;

/// The samples of one channel.
#[derive(Clone)]
pub(super) struct Series {
    pub(super) storage: Storage,
    pub(super) field: Field,
    pub(super) sample_count: u64,
}

#[derive(Clone)]
pub(super) enum Storage {
    Uncompressed(Arc<Input>, Strided),
    /// A stream and one of its channels.
    Flac(Arc<Flac>, usize),
    /// A matrix and one of its columns.
    Memory(Arc<Matrix>, usize),
    /// The real and the imaginary parts.
    Paired(Box<[Series; 2]>),
}

thread_local! {
    static PART: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) };
}

impl Series {
    pub(super) fn columns_of(matrix: Matrix) -> impl Iterator<Item = Self> {
        let matrix = Arc::new(matrix);
        (0..matrix.columns).map(move |column| Self {
            storage: Storage::Memory(matrix.clone(), column),
            field: matrix.field,
            sample_count: matrix.rows as u64,
        })
    }

    pub(super) fn paired(real: &Self, imaginary: &Self) -> Self {
        let storage = match (&real.storage, &imaginary.storage) {
            // Neighbours in a frame already lie as a complex sample does.
            (Storage::Uncompressed(input, i), Storage::Uncompressed(_, q))
                if i.run == 1
                    && i.encoding == q.encoding
                    && q.offset == i.offset + i.encoding.size() as u64 =>
            {
                Storage::Uncompressed(input.clone(), Strided { run: 2, ..*i })
            }
            _ => Storage::Paired(Box::new([real.clone(), imaginary.clone()])),
        };
        Self { storage, field: Field::Complex, sample_count: real.sample_count }
    }

    fn read(&self, start: u64, values: &mut [f64]) -> Result<()> {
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
            _ if count == 0 => Ok(()),
            Storage::Uncompressed(input, strided) => {
                strided.read(input, start * parts as u64, values)
            }
            Storage::Flac(flac, channel) => flac.read(*channel, start, values),
            Storage::Memory(matrix, column) => {
                let rows = matrix.values[start as usize * matrix.columns * parts..]
                    .chunks(matrix.columns * parts);
                for (sample, row) in values.chunks_mut(parts).zip(rows) {
                    sample
                        .iter_mut()
                        .zip(&row[column * parts..])
                        .for_each(|(to, from)| *to = *from);
                }
                Ok(())
            }
            Storage::Paired(pair) => PART.with_borrow_mut(|part| {
                const PIECE: usize = 1 << 17;
                part.resize(PIECE, 0.0);
                let pieces = values.as_chunks_mut::<2>().0.chunks_mut(PIECE);
                for (samples, start) in pieces.zip((start..).step_by(PIECE)) {
                    for (index, series) in pair.iter().enumerate() {
                        series.read(start, &mut part[..samples.len()])?;
                        samples.iter_mut().zip(&*part).for_each(|(to, from)| to[index] = *from);
                    }
                }
                Ok(())
            }),
        }
    }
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
