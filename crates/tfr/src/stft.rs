//! The short-time Fourier transform, its inverse and its spectrograms.

use std::borrow::Cow;
use std::f64::consts::TAU;
use std::ops::Range;

use rayon::prelude::*;
use sigdet_core::Field;
use sigdet_fft::{Complex64, Transform};

use crate::buffer::Buffer;
use crate::error::{Error, checked_size, count_signals, require_nonzero, require_size};
use crate::frame::{FrameScratch, Taper};
use crate::reassignment::{Move, Reassignment};
use crate::side_by_side::SideBySide;
use crate::tasks::items_per_task;
use crate::window::slopes;

/// A sample whose squared weights sum to less than this share of the largest cannot be recovered.
const LEAST_COVER: f64 = 1e-20;
/// The frames whose spectra are held at once on the way to something else. Every instruction set
/// takes this many in whole steps.
const RUN: usize = 16;

/// A short-time Fourier transform of signals of any length. Threads may share it.
///
/// Frames are centred on samples 0, `hop`, `2 hop` and so on, up to the first at or past the last
/// sample. Results are stored frame after frame, each from its lowest frequency up.
pub struct Stft {
    field: Field,
    window: Vec<f64>,
    hop: usize,
    size: usize,
    spectra: SideBySide,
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
        Ok(Self { field, window: window.into(), hop, size, spectra: plan(field, window, size) })
    }

    /// The same for the bins of a complex signal from zero frequency to just below half the rate.
    pub(crate) fn upper_half(window: &[f64], hop: usize, bins: usize) -> Self {
        let (field, size) = (Field::Complex, 2 * bins);
        let spectra = SideBySide::new(Taper::new(field, window, size), 0, bins);
        Self { field, window: window.into(), hop, size, spectra }
    }

    /// The numbers of frames and of bins for a signal of `length` samples.
    pub fn shape(&self, length: usize) -> (usize, usize) {
        (length.saturating_sub(1).div_ceil(self.hop) + 1, self.spectra.bins())
    }

    /// The centre of each frame in seconds, at `rate` samples a second.
    pub fn times(&self, length: usize, rate: f64) -> Vec<f64> {
        (0..self.shape(length).0).map(|frame| frame as f64 * self.hop as f64 / rate).collect()
    }

    /// Each bin's frequency in hertz. For complex samples, they start at minus half the rate.
    pub fn frequencies(&self, rate: f64) -> Vec<f64> {
        let hertz = |bin: usize| bin as f64 * rate / self.size as f64;
        (0..self.spectra.bins())
            .map(|bin| hertz(bin) - hertz(negative_bins(self.field, self.size)))
            .collect()
    }

    /// The transform of a signal. A complex sample is two values.
    ///
    /// # Errors
    /// If the signal is empty or not finite, or the result is too large.
    pub fn forward(&self, signal: &[f64]) -> Result<Buffer<Complex64>, Error> {
        self.in_tasks(signal, |first, rows| self.fill(&self.spectra, signal, first, rows))
    }

    /// The squared magnitudes of [`Self::forward`].
    ///
    /// # Errors
    /// As for [`Self::forward`].
    pub fn spectrogram(&self, signal: &[f64]) -> Result<Buffer, Error> {
        self.in_tasks(signal, |first, rows| self.fill_powers(signal, first, rows))
    }

    /// The spectrogram with each value moved to its centre of gravity, which makes tones, clicks
    /// and chirps thin lines (Auger and Flandrin, 1995, eq. 26). The total stays the same.
    ///
    /// # Errors
    /// As for [`Self::forward`].
    pub fn reassigned(&self, signal: &[f64]) -> Result<Buffer, Error> {
        let mut image = Buffer::zeros(self.result_size::<f64>(signal)?)?;
        let (bins, frames) = (self.spectra.bins(), image.len() / self.spectra.bins());
        let offsets = (0..).map(|place| f64::from(place) - (self.window.len() / 2) as f64);
        let ramped: Vec<f64> = offsets.zip(&self.window).map(|(offset, w)| offset * w).collect();
        let [ramped, sloped] =
            [ramped, slopes(&self.window)].map(|window| plan(self.field, &window, self.size));

        let (frames_per_sample, bins_per_radian) = (1.0 / self.hop as f64, self.size as f64 / TAU);
        let moves = |held: &mut Held, frame: usize, moves: &mut Vec<Move>| {
            if !held.frames.contains(&frame) {
                let first = frame / RUN * RUN;
                held.frames = first..frames.min(first + RUN);
                for (plan, rows) in [&self.spectra, &ramped, &sloped].iter().zip(&mut held.spectra)
                {
                    rows.resize(held.frames.len() * bins, Complex64::ZERO);
                    self.fill(plan, signal, first, rows);
                }
            }
            let [plain, ramped, sloped] =
                held.spectra.each_ref().map(|rows| &rows[frame % RUN * bins..][..bins]);
            moves.extend(plain.iter().zip(ramped).zip(sloped).map(|((plain, ramped), sloped)| {
                Move {
                    value: plain.norm_sqr(),
                    row_moment: (ramped * plain.conj()).re * frames_per_sample,
                    bin_moment: -(sloped * plain.conj()).im * bins_per_radian,
                }
            }));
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
        if self.size < self.window.len() {
            return Err(Error::Wrapped { size: self.size, window: self.window.len() });
        }
        let mut signal = Buffer::zeros(checked_size(&[length, parts])?)?;
        let transform = Transform::new(self.field, self.size);
        // Frames that straddle two tasks are transformed by both.
        let share = (16 * self.window.len()).max(1 << 13);
        signal.par_chunks_mut(share * parts).enumerate().try_for_each_init(
            FrameScratch::default,
            |scratch, (task, part)| {
                self.overlap_add(&transform, spectra, task * share, part, scratch)
            },
        )?;
        count_signals(&signal, length * parts).map_err(|_| Error::Spectra)?;
        Ok(signal)
    }

    /// Fills the part of a signal from sample `first` on.
    fn overlap_add(
        &self,
        transform: &Transform<f64>,
        spectra: &[Complex64],
        first: usize,
        part: &mut [f64],
        FrameScratch { circle, bins, spare }: &mut FrameScratch<f64>,
    ) -> Result<(), Error> {
        let taper @ Taper { weights, .. } = &self.spectra.taper;
        let (parts, size) = (self.field.values_per_sample(), self.size);
        // Places count from the start of the first frame.
        let start = (first + self.window.len() / 2) * parts;
        let (end, step) = (start + part.len(), self.hop.saturating_mul(parts));
        let mut cover = vec![0.0; part.len()];
        circle.resize(size * parts, 0.0);
        let frames = (start + 1).saturating_sub(weights.len()).div_ceil(step)..end.div_ceil(step);
        let spectra = spectra.chunks_exact(transform.bins()).skip(frames.start);
        for (frame, spectrum) in frames.zip(spectra) {
            bins.clear();
            bins.extend_from_slice(&spectrum[negative_bins(self.field, self.size)..]);
            bins.extend_from_slice(&spectrum[..negative_bins(self.field, self.size)]);
            transform.inverse(bins, circle, spare);
            circle.rotate_left(taper.first_place());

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

    /// Has each thread fill some rows of a result, from a frame on.
    fn in_tasks<T: bytemuck::Pod + Send>(
        &self,
        signal: &[f64],
        fill: impl Fn(usize, &mut [T]) + Sync,
    ) -> Result<Buffer<T>, Error> {
        let mut result = Buffer::unfilled(self.result_size::<T>(signal)?)?;
        let bins = self.spectra.bins();
        // Whole runs pair the same frames on any number of threads.
        let share = items_per_task(result.len() / bins, bins).next_multiple_of(RUN);
        result
            .par_chunks_mut(share * bins)
            .enumerate()
            .for_each(|(task, rows)| fill(task * share, rows));
        Ok(result)
    }

    /// Fills rows with powers, from frame `first` on.
    pub(crate) fn fill_powers(&self, signal: &[f64], first: usize, rows: &mut [f64]) {
        let mut spectra = Vec::new();
        for (run, rows) in rows.chunks_mut(RUN * self.spectra.bins()).enumerate() {
            spectra.resize(rows.len(), Complex64::ZERO);
            self.fill(&self.spectra, signal, first + run * RUN, &mut spectra);
            rows.iter_mut().zip(&spectra).for_each(|(power, value)| *power = value.norm_sqr());
        }
    }

    fn fill(&self, plan: &SideBySide, signal: &[f64], first: usize, rows: &mut [Complex64]) {
        plan.fill(&|row| self.frame(signal, first + row, plan.taper.length()), rows);
    }

    /// The values of a frame, of a signal that is zero past its ends.
    fn frame<'a>(&self, signal: &'a [f64], frame: usize, length: usize) -> Cow<'a, [f64]> {
        let parts = self.field.values_per_sample();
        let (width, before) = (length * parts, length / 2 * parts);
        let centre = (frame * self.hop).saturating_mul(parts);
        let held = signal.get(centre.saturating_sub(before)..).unwrap_or_default();
        if centre >= before && held.len() >= width {
            return held[..width].into();
        }
        let mut padded = vec![0.0; width];
        padded[before.saturating_sub(centre)..]
            .iter_mut()
            .zip(held)
            .for_each(|(to, from)| *to = *from);
        padded.into()
    }

    pub(crate) fn window(&self) -> &[f64] {
        &self.window
    }
}

/// The spectra of a run of frames, under a window, its ramp and its slopes.
#[derive(Default)]
struct Held {
    frames: Range<usize>,
    spectra: [Vec<Complex64>; 3],
}

fn negative_bins(field: Field, size: usize) -> usize {
    if field == Field::Complex { size / 2 } else { 0 }
}

fn plan(field: Field, window: &[f64], size: usize) -> SideBySide {
    let bins = if field == Field::Complex { size } else { size / 2 + 1 };
    SideBySide::new(Taper::new(field, window, size), size - negative_bins(field, size), bins)
}
