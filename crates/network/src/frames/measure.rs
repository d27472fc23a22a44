//! The spectra and the outline of each frame of one channel, in the recording's own units.

use std::ops::Range;

use rayon::prelude::*;
use sigdet_core::{Field, ReadError, Source};
use sigdet_numeric::{extremes, smallest_step, sum};
use sigdet_vector::with_simd;

use super::levels::BLOCK;
use super::spectrum::{self, Scratch, Spectrum};
use super::{Framing, OUTLINE};

/// The most samples that are read at once, unless a single frame has more.
const READ: usize = 1 << 17;

/// A row for each frame: the short spectrum, the long one, the outline, and the smallest step
/// between samples. All are NaN where a sample is missing.
pub(super) struct Measures {
    pub(super) values: Vec<f64>,
    pub(super) bands: usize,
}

impl Measures {
    pub(super) fn width(&self) -> usize {
        2 * self.bands + OUTLINE + 1
    }

    pub(super) fn count(&self) -> usize {
        self.values.len() / self.width()
    }

    pub(super) fn row(&self, frame: usize) -> &[f64] {
        &self.values[frame * self.width()..][..self.width()]
    }
}

/// The samples that the measures of some frames depend on. They start with a frame more than the
/// windows need, which a last, partial frame mirrors.
pub(super) fn samples_under(framing: &Framing, frames: &Range<u64>) -> Range<i64> {
    let hop = framing.hop as i64;
    let margin = spectrum::window_lengths(framing)[1] as i64 / 2;
    (frames.start as i64 - 1) * hop - margin..frames.end as i64 * hop + margin
}

pub(super) struct Meter<'a> {
    framing: &'a Framing,
    spectra: [Spectrum; 2],
    steps: usize,
}

#[derive(Default)]
struct Buffers {
    samples: Vec<f64>,
    scaled: Vec<f32>,
    magnitudes: Vec<f64>,
    scratch: Scratch,
}

impl<'a> Meter<'a> {
    pub(super) fn new(framing: &'a Framing, highest: f64) -> Self {
        let spectra =
            spectrum::window_lengths(framing).map(|length| Spectrum::new(framing, length, highest));
        Self { framing, spectra, steps: spectrum::steps(framing) }
    }

    /// Measures frames that begin at the start of a block.
    pub(super) fn measure(
        &self,
        source: &dyn Source,
        channel: usize,
        frames: &Range<u64>,
    ) -> Result<Measures, ReadError> {
        let mut measures = Measures { values: Vec::new(), bands: self.framing.columns().bands };
        let width = measures.width();
        measures.values.resize((frames.end - frames.start) as usize * width, 0.0);
        // A power of two, so that pieces begin at the same frames whatever range is asked for.
        let piece = (1 << (READ / self.framing.hop).max(1).ilog2()).min(BLOCK);
        let read = (READ / self.framing.hop / piece).clamp(1, 16) * piece;
        let pieces = measures.values.par_chunks_mut(read * width).enumerate();
        pieces.try_for_each_init(Buffers::default, |buffers, (index, rows)| {
            let first = frames.start + (index * read) as u64;
            let under = samples_under(self.framing, &(first..first + (rows.len() / width) as u64));
            source.read_mirrored(channel, under, &mut buffers.samples)?;
            for (index, rows) in rows.chunks_mut(piece * width).enumerate() {
                self.measure_piece(index * piece, rows, width, buffers);
            }
            Ok::<_, ReadError>(())
        })?;
        Ok(measures)
    }

    /// Fills the rows of the frames from number `first` of those that were read.
    fn measure_piece(&self, first: usize, rows: &mut [f64], width: usize, buffers: &mut Buffers) {
        let Buffers { samples, scaled, magnitudes, scratch } = buffers;
        let hop = self.framing.hop;
        let parts = self.framing.field.values_per_sample();
        let margin = self.spectra[1].width() / 2;
        let values =
            &samples[(first + 1) * hop * parts..][..rows.len() / width * hop * parts + 2 * margin];
        scaled.resize(values.len(), 0.0);
        let unit = with_simd!(|_simd| to_single_precision(values, scaled));
        let gain = unit * unit / self.steps as f64;

        for (frame, row) in rows.chunks_mut(width).enumerate() {
            let (powers, rest) = row.split_at_mut(width - OUTLINE - 1);
            let bands = powers.len() / 2;
            for (spectrum, powers) in self.spectra.iter().zip(powers.chunks_mut(bands)) {
                for step in 0..self.steps {
                    let centre = frame * hop + (2 * step + 1) * hop / (2 * self.steps);
                    let window = &scaled[margin + centre * parts - spectrum.width() / 2..];
                    spectrum.add(&window[..spectrum.width()], gain, powers, scratch);
                }
            }
            let own = &values[margin + frame * hop * parts..][..hop * parts];
            rest[OUTLINE] = with_simd!(|_simd| smallest_step(own));
            let waveform = match self.framing.field {
                Field::Real => own,
                Field::Complex => {
                    magnitudes.clear();
                    magnitudes
                        .extend(own.as_chunks().0.iter().map(|[i, q]| (i * i + q * q).sqrt()));
                    &*magnitudes
                }
            };
            with_simd!(|_simd| outline(waveform, &mut rest[..OUTLINE]));
            if rest[..OUTLINE].iter().any(|point| !point.is_finite()) {
                row.fill(f64::NAN);
            }
        }
    }
}

/// Centres and scales values so that single precision holds their squares, and returns the unit.
#[inline(always)]
fn to_single_precision(values: &[f64], scaled: &mut [f32]) -> f64 {
    let [low, high] = extremes(values);
    let centre = 0.0_f64.max(low).min(high);
    let unit = (high - low).max(1e-150);
    let gain = 1.0 / unit;
    for (scaled, value) in scaled.iter_mut().zip(values) {
        *scaled = ((value - centre) * gain) as f32;
    }
    unit
}

#[inline(always)]
fn outline(waveform: &[f64], points: &mut [f64]) {
    [points[1], points[0]] = extremes(waveform);
    let quarters = points.len() - 2;
    for (quarter, mean) in points[2..].iter_mut().enumerate() {
        let start = quarter * waveform.len() / quarters;
        let part = &waveform[start..((quarter + 1) * waveform.len() / quarters).max(start + 1)];
        *mean = sum(part) / part.len() as f64;
    }
}
