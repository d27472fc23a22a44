//! The spectrum of one frame, which every short-time transform here is made of.

use sigdet_core::Field;
use sigdet_fft::{Complex, Precision, Transform};
use sigdet_vector::with_simd;

/// A window and a Fourier transform, in single or double precision. Threads may share it.
///
/// Phases are those at the frame's centre, which is sample `length / 2`.
pub struct FrameTransform<T> {
    field: Field,
    /// A weight for each value, so two for a complex sample.
    pub(crate) weights: Vec<T>,
    pub(crate) transform: Transform<T>,
    size: usize,
    removes_mean: bool,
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
        let repeated =
            |&weight: &f64| std::iter::repeat_n(T::of(weight), field.values_per_sample());
        let weights = window.iter().flat_map(repeated).collect();
        Self { field, weights, transform: Transform::new(field, size), size, removes_mean: false }
    }

    /// Makes each frame lose its mean first.
    pub fn without_mean(self) -> Self {
        Self { removes_mean: true, ..self }
    }

    /// The values in a frame. A complex sample is two.
    pub fn width(&self) -> usize {
        self.weights.len()
    }

    /// The frequencies round the whole circle.
    pub fn size(&self) -> usize {
        self.size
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
        circle.resize(self.size * self.field.values_per_sample(), T::of(0.0));
        with_simd!(|_simd| self.wrap(frame, circle));
        self.transform.forward(circle, bins, spare);
        bins
    }

    /// The place on the circle of a frame's first value, which puts its centre at zero.
    pub(crate) fn first_place(&self) -> usize {
        let parts = self.field.values_per_sample();
        (self.size - self.width() / parts / 2 % self.size) % self.size * parts
    }

    /// Adds the tapered frame to a circle of zeros.
    #[inline(always)]
    fn wrap(&self, mut frame: &[T], circle: &mut [T]) {
        let means = if self.removes_mean { self.means(frame) } else { [T::of(0.0); 2] };
        let (mut weights, mut place) = (&self.weights[..], self.first_place());
        while !frame.is_empty() {
            let count = frame.len().min(circle.len() - place);
            let products = frame[..count].iter().zip(weights).enumerate();
            for (slot, (index, (&value, &weight))) in circle[place..].iter_mut().zip(products) {
                let mean = if index % 2 == 0 { means[0] } else { means[1] };
                *slot = *slot + (value - mean) * weight;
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
