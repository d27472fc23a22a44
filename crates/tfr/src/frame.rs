//! A frame's window, and the spectrum of one frame.

use sigdet_core::Field;
use sigdet_fft::{Complex, Precision, Transform};
use sigdet_vector::with_simd;

/// One frame of a short-time transform, in single or double precision. Threads may share it.
///
/// Phases are those at the frame's centre, which is sample `length / 2`.
pub struct FrameTransform<T> {
    taper: Taper<T>,
    transform: Transform<T>,
}

/// Working memory, which successive frames reuse.
#[derive(Default)]
pub struct FrameScratch<T> {
    pub(crate) circle: Vec<T>,
    pub(crate) bins: Vec<Complex<T>>,
    pub(crate) spare: Vec<Complex<T>>,
}

impl<T: Precision> FrameTransform<T> {
    /// Plans for frames as long as `window`, and for `size` frequencies round the whole circle.
    ///
    /// A longer window wraps round, which samples the same spectrum more coarsely.
    ///
    /// # Panics
    /// If `size` is zero.
    pub fn new(field: Field, window: &[f64], size: usize) -> Self {
        assert!(size > 0, "a transform needs a size");
        Self { taper: Taper::new(field, window, size), transform: Transform::new(field, size) }
    }

    /// Makes each frame lose its mean first.
    pub fn without_mean(mut self) -> Self {
        self.taper.removes_mean = true;
        self
    }

    /// The values in a frame. A complex sample is two.
    pub fn width(&self) -> usize {
        self.taper.weights.len()
    }

    /// The values in a spectrum. That of real samples has no negative frequencies.
    pub fn bins(&self) -> usize {
        self.transform.bins()
    }

    /// The spectrum of a frame, from zero frequency up. Negative frequencies come last.
    ///
    /// # Panics
    /// If the frame is not [`Self::width`] values long.
    pub fn spectrum<'a>(&self, frame: &[T], scratch: &'a mut FrameScratch<T>) -> &'a [Complex<T>] {
        assert_eq!(frame.len(), self.width());
        let FrameScratch { circle, bins, spare } = scratch;
        circle.clear();
        circle.resize(self.taper.circle_width(), T::of(0.0));
        with_simd!(|_simd| self.taper.add(frame, circle));
        self.transform.forward(circle, bins, spare);
        bins
    }
}

/// Weighs a frame, and lays it round a circle of `size` samples with its centre at zero.
pub(crate) struct Taper<T> {
    pub(crate) field: Field,
    /// A weight for each value, so two for a complex sample.
    pub(crate) weights: Vec<T>,
    pub(crate) size: usize,
    removes_mean: bool,
}

impl<T: Precision> Taper<T> {
    pub(crate) fn new(field: Field, window: &[f64], size: usize) -> Self {
        let repeated =
            |&weight: &f64| std::iter::repeat_n(T::of(weight), field.values_per_sample());
        Self {
            field,
            weights: window.iter().flat_map(repeated).collect(),
            size,
            removes_mean: false,
        }
    }

    /// The samples in a frame.
    pub(crate) fn length(&self) -> usize {
        self.weights.len() / self.field.values_per_sample()
    }

    /// The values round the circle.
    pub(crate) fn circle_width(&self) -> usize {
        self.size * self.field.values_per_sample()
    }

    /// The place on the circle of a frame's first value.
    pub(crate) fn first_place(&self) -> usize {
        (self.size - self.length() / 2 % self.size) % self.size * self.field.values_per_sample()
    }

    /// Adds the tapered frame to a circle.
    #[inline(always)]
    pub(crate) fn add(&self, mut frame: &[T], circle: &mut [T]) {
        let means = if self.removes_mean { self.means(frame) } else { [T::of(0.0); 2] };
        let (mut weights, mut place) = (&self.weights[..], self.first_place());
        while !frame.is_empty() {
            let count = frame.len().min(self.circle_width() - place);
            let terms = circle[place..][..count].iter_mut().zip(frame).zip(weights);
            if means[0] == means[1] {
                for ((slot, &value), &weight) in terms {
                    *slot = *slot + (value - means[0]) * weight;
                }
            } else {
                for (index, ((slot, &value), &weight)) in terms.enumerate() {
                    *slot = *slot + (value - means[index % 2]) * weight;
                }
            }
            (frame, weights, place) = (&frame[count..], &weights[count..], 0);
        }
    }

    /// What to subtract from the values at even places, and from those at odd ones.
    #[inline(always)]
    fn means(&self, frame: &[T]) -> [T; 2] {
        // Separate sums let the compiler vectorise.
        let (mut sums, (blocks, rest)) = ([T::of(0.0); 16], frame.as_chunks::<16>());
        for block in blocks {
            sums.iter_mut().zip(block).for_each(|(sum, &value)| *sum = *sum + value);
        }
        sums.iter_mut().zip(rest).for_each(|(sum, &value)| *sum = *sum + value);
        let total = |first: usize| sums[first..].iter().step_by(2).map(|&sum| sum.into()).sum();
        let [even, odd]: [f64; 2] = [total(0), total(1)];
        let totals =
            if self.field == Field::Real { [even + odd; 2] } else { [2.0 * even, 2.0 * odd] };
        totals.map(|total| T::of(total / frame.len() as f64))
    }
}
