//! The short-time Fourier transform, its inverse and its spectrograms.

use std::f64::consts::TAU;

use rayon::prelude::*;
use sigdet_core::Field;
use sigdet_fft::Complex64;

use crate::buffer::Buffer;
use crate::error::{Error, checked_size, count_signals, require_nonzero, require_size};
use crate::frame::{FrameScratch, FrameTransform};
use crate::reassignment::{Move, Reassignment};
use crate::tasks::items_per_task;
use crate::window::slopes;

/// A sample whose squared weights sum to less than this share of the largest cannot be recovered.
const LEAST_COVER: f64 = 1e-20;

/// A short-time Fourier transform of signals of any length. Threads may share it.
///
/// Frames are centred on samples 0, `hop`, `2 hop` and so on, up to the first at or past the last
/// sample. Results are stored frame after frame, each from its lowest frequency up.
pub struct Stft {
    field: Field,
    window: Vec<f64>,
    hop: usize,
    transform: FrameTransform<f64>,
}

/// Working memory for one thread.
#[derive(Default)]
pub(crate) struct Scratch {
    frame: FrameScratch<f64>,
    /// A frame that reaches past an end of the signal.
    padded: Vec<f64>,
}

impl Stft {
    /// Plans for a window's weights, and for `size` frequencies round the whole circle.
    ///
    /// # Errors
    /// If a size is zero or too large, or a weight is not finite.
    pub fn new(field: Field, window: &[f64], hop: usize, size: usize) -> Result<Self, Error> {
        require_nonzero(&[("the window", window.len()), ("the hop", hop), ("the size", size)])?;
        checked_size(&[size.max(window.len()), 128])?;
        count_signals(window, window.len()).map_err(|_| Error::Weights)?;
        let transform = FrameTransform::new(field, window, size);
        Ok(Self { field, window: window.into(), hop, transform })
    }

    /// The numbers of frames and of bins for a signal of `length` samples.
    pub fn shape(&self, length: usize) -> (usize, usize) {
        (length.saturating_sub(1).div_ceil(self.hop) + 1, self.transform.bins())
    }

    /// The centre of each frame in seconds, at `rate` samples a second.
    pub fn times(&self, length: usize, rate: f64) -> Vec<f64> {
        (0..self.shape(length).0).map(|frame| frame as f64 * self.hop as f64 / rate).collect()
    }

    /// Each bin's frequency in hertz. For complex samples, they start at minus half the rate.
    pub fn frequencies(&self, rate: f64) -> Vec<f64> {
        let hertz = |bin: usize| bin as f64 * rate / self.transform.size() as f64;
        (0..self.transform.bins()).map(|bin| hertz(bin) - hertz(self.negative_bins())).collect()
    }

    /// The transform of a signal. A complex sample is two values.
    ///
    /// # Errors
    /// If the signal is empty or not finite, or the result is too large.
    pub fn forward(&self, signal: &[f64]) -> Result<Buffer<Complex64>, Error> {
        self.map_bins(signal, |value| value)
    }

    /// The squared magnitudes of [`Self::forward`].
    ///
    /// # Errors
    /// As for [`Self::forward`].
    pub fn spectrogram(&self, signal: &[f64]) -> Result<Buffer, Error> {
        self.map_bins(signal, |value| value.norm_sqr())
    }

    /// The spectrogram with each value moved to its centre of gravity, which makes tones, clicks
    /// and chirps thin lines (Auger and Flandrin, 1995, eq. 26). The total stays the same.
    ///
    /// # Errors
    /// As for [`Self::forward`].
    pub fn reassigned(&self, signal: &[f64]) -> Result<Buffer, Error> {
        let mut image = Buffer::zeros(self.result_size::<f64>(signal)?)?;
        let (size, bins) = (self.transform.size(), self.transform.bins());
        let offsets = (0..).map(|place| f64::from(place) - (self.window.len() / 2) as f64);
        let ramped: Vec<f64> = offsets.zip(&self.window).map(|(offset, w)| offset * w).collect();
        let ramped = FrameTransform::new(self.field, &ramped, size);
        let sloped = FrameTransform::new(self.field, &slopes(&self.window), size);

        let (frames_per_sample, bins_per_radian) = (1.0 / self.hop as f64, size as f64 / TAU);
        let moves = |scratch: &mut [Scratch; 3], frame: usize, moves: &mut Vec<Move>| {
            let [plain_scratch, ramped_scratch, sloped_scratch] = scratch;
            let plain = self.spectrum(&self.transform, signal, frame, plain_scratch);
            let ramped = self.spectrum(&ramped, signal, frame, ramped_scratch);
            let sloped = self.spectrum(&sloped, signal, frame, sloped_scratch);
            moves.extend(plain.iter().zip(ramped).zip(sloped).map(|((plain, ramped), sloped)| {
                Move {
                    value: plain.norm_sqr(),
                    row_moment: (ramped * plain.conj()).re * frames_per_sample,
                    bin_moment: -(sloped * plain.conj()).im * bins_per_radian,
                }
            }));
            moves.rotate_right(self.negative_bins());
        };
        let reach = (self.window.len() / 2).div_ceil(self.hop);
        Reassignment { bins, reach, wraps: self.field == Field::Complex }.fill(&mut image, moves);
        Ok(image)
    }

    /// The signal of `length` samples whose transform is nearest to `spectra` (Griffin and Lim,
    /// 1984, eq. 6). It undoes [`Self::forward`].
    ///
    /// # Errors
    /// If `spectra` has another shape or is not finite, if the size is below the window's length,
    /// or if the hop is so long that no frame sees some sample.
    pub fn inverse(&self, spectra: &[Complex64], length: usize) -> Result<Buffer, Error> {
        require_nonzero(&[("the length", length)])?;
        let ((frames, bins), parts) = (self.shape(length), self.field.values_per_sample());
        require_size("the transform", checked_size(&[frames, bins])?, spectra.len())?;
        if self.transform.size() < self.window.len() {
            return Err(Error::Wrapped { size: self.transform.size(), window: self.window.len() });
        }
        let mut signal = Buffer::zeros(checked_size(&[length, parts])?)?;
        // Frames that straddle two tasks are transformed by both.
        let share = (16 * self.window.len()).max(1 << 13);
        signal
            .par_chunks_mut(share * parts)
            .enumerate()
            .try_for_each_init(FrameScratch::default, |scratch, (task, part)| {
                self.overlap_add(spectra, task * share, part, scratch)
            })?;
        count_signals(&signal, length * parts).map_err(|_| Error::Spectra)?;
        Ok(signal)
    }

    /// Fills the part of a signal from sample `first` on.
    fn overlap_add(
        &self,
        spectra: &[Complex64],
        first: usize,
        part: &mut [f64],
        FrameScratch { circle, bins, spare }: &mut FrameScratch<f64>,
    ) -> Result<(), Error> {
        let FrameTransform { weights, transform, .. } = &self.transform;
        let (parts, size) = (self.field.values_per_sample(), self.transform.size());
        // Places count from the start of the first frame.
        let start = (first + self.window.len() / 2) * parts;
        let (end, step) = (start + part.len(), self.hop.saturating_mul(parts));
        let mut cover = vec![0.0; part.len()];
        circle.resize(size * parts, 0.0);
        let frames = (start + 1).saturating_sub(weights.len()).div_ceil(step)..end.div_ceil(step);
        let spectra = spectra.chunks_exact(transform.bins()).skip(frames.start);
        for (frame, spectrum) in frames.zip(spectra) {
            bins.clear();
            bins.extend_from_slice(&spectrum[self.negative_bins()..]);
            bins.extend_from_slice(&spectrum[..self.negative_bins()]);
            transform.inverse(bins, circle, spare);
            circle.rotate_left(self.transform.first_place());

            let (skipped, own) = (start.saturating_sub(frame * step), (frame * step).max(start));
            let sums = part[own - start..].iter_mut().zip(&mut cover[own - start..]);
            let terms = circle[skipped..].iter().zip(&weights[skipped..]);
            for ((sum, cover), (value, weight)) in sums.zip(terms) {
                *sum += value * weight;
                *cover += weight * weight;
            }
        }
        let largest = self.window.iter().fold(0.0, |largest, w| (w * w).max(largest));
        if let Some(place) = cover.iter().position(|&cover| cover <= LEAST_COVER * largest) {
            return Err(Error::Uncovered { sample: first + place / parts + 1 });
        }
        part.iter_mut().zip(cover).for_each(|(sum, cover)| *sum /= cover * size as f64);
        Ok(())
    }

    fn negative_bins(&self) -> usize {
        if self.field == Field::Complex { self.transform.size() / 2 } else { 0 }
    }

    fn result_size<T>(&self, signal: &[f64]) -> Result<usize, Error> {
        let parts = self.field.values_per_sample();
        let length = signal.len() / parts;
        require_nonzero(&[("the length", length)])?;
        require_size("the signal", length * parts, signal.len())?;
        let (frames, bins) = self.shape(length);
        checked_size(&[frames, bins, size_of::<T>() / size_of::<f64>()])?;
        match self.field {
            Field::Real => count_signals(signal, length),
            Field::Complex => count_signals::<Complex64>(bytemuck::cast_slice(signal), length),
        }?;
        Ok(frames * bins)
    }

    fn map_bins<T: bytemuck::Pod + Send>(
        &self,
        signal: &[f64],
        map: impl Fn(Complex64) -> T + Sync,
    ) -> Result<Buffer<T>, Error> {
        let mut result = Buffer::unfilled(self.result_size::<T>(signal)?)?;
        let bins = self.transform.bins();
        let share = items_per_task(result.len() / bins, bins);
        result.par_chunks_mut(share * bins).enumerate().for_each(|(task, rows)| {
            let mut scratch = Scratch::default();
            for (frame, row) in (task * share..).zip(rows.chunks_exact_mut(bins)) {
                let spectrum = self.spectrum(&self.transform, signal, frame, &mut scratch);
                let (positive, negative) = spectrum.split_at(bins - self.negative_bins());
                let (low, high) = row.split_at_mut(negative.len());
                low.iter_mut().zip(negative).for_each(|(to, &from)| *to = map(from));
                high.iter_mut().zip(positive).for_each(|(to, &from)| *to = map(from));
            }
        });
        Ok(result)
    }

    /// Fills rows from frame `first` on with the powers of as many bins as they hold, from zero up.
    pub(crate) fn fill_powers(&self, signal: &[f64], first: usize, rows: &mut [f64], bins: usize) {
        let mut scratch = Scratch::default();
        for (frame, row) in (first..).zip(rows.chunks_exact_mut(bins)) {
            let spectrum = self.spectrum(&self.transform, signal, frame, &mut scratch);
            row.iter_mut().zip(spectrum).for_each(|(power, value)| *power = value.norm_sqr());
        }
    }

    pub(crate) fn window(&self) -> &[f64] {
        &self.window
    }

    /// The spectrum of one frame of a signal that is zero past its ends.
    fn spectrum<'a>(
        &self,
        transform: &FrameTransform<f64>,
        signal: &[f64],
        frame: usize,
        scratch: &'a mut Scratch,
    ) -> &'a [Complex64] {
        let (parts, width) = (self.field.values_per_sample(), transform.width());
        let (centre, before) =
            ((frame * self.hop).saturating_mul(parts), width / parts / 2 * parts);
        let held = signal.get(centre.saturating_sub(before)..).unwrap_or_default();
        if centre >= before && held.len() >= width {
            return transform.spectrum(&held[..width], &mut scratch.frame);
        }
        let padded = &mut scratch.padded;
        padded.clear();
        padded.resize(before.saturating_sub(centre), 0.0);
        padded.extend_from_slice(&held[..held.len().min(width - padded.len())]);
        padded.resize(width, 0.0);
        transform.spectrum(padded, &mut scratch.frame)
    }
}
