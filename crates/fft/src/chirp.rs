use sigdet_vector::{ComplexVector, Real, Scalar, Simd, with_simd};

use crate::lanes::{LaneFft, roots_of_one};

/// Bluestein's algorithm: with `c[n] = exp(-πi n² / size)`, bin `k` is `c[k]` times the convolution
/// of `x c` with `conj(c)`.
pub(crate) struct Chirp<T> {
    /// The inputs before the first value and after it, round the circle.
    sides: [usize; 2],
    chirp: Vec<[T; 2]>,
    pub(crate) fft: LaneFft<T>,
    spectrum: Vec<[T; 2]>,
}

impl<T: Real> Chirp<T> {
    fn sides(size: usize, reach: usize) -> [usize; 2] {
        [reach.min((size - 1) / 2), reach.min(size / 2)]
    }

    fn circle_size(size: usize, reach: usize) -> usize {
        LaneFft::<T>::quick_size(size + Self::sides(size, reach).iter().sum::<usize>())
    }

    pub(crate) fn cost(size: usize, reach: usize) -> f64 {
        let circle = Self::circle_size(size, reach);
        2.0 * LaneFft::<T>::cost(circle) + (3 * circle + 4 * size) as f64
    }

    pub(crate) fn new(size: usize, reach: usize) -> Self {
        let (sides @ [before, after], circle) =
            (Self::sides(size, reach), Self::circle_size(size, reach));
        let roots = roots_of_one::<T>(2 * size);
        let chirp = |n: usize| roots[(n as u128 * n as u128 % (2 * size) as u128) as usize];

        let (simd, fft) = (Scalar::new(), LaneFft::new(circle));
        let mut taps = vec![ComplexVector::zero(simd); circle];
        let scale = ComplexVector::splat(simd, [T::of(1.0 / circle as f64), T::of(0.0)]);
        for offset in -(after as isize)..(size + before) as isize {
            let tap = scale.correlate(ComplexVector::splat(simd, chirp(offset.unsigned_abs())));
            taps[offset.rem_euclid(circle as isize) as usize] = tap;
        }
        fft.forward(simd, &mut taps);
        let spectrum = taps.iter().map(|gain| [gain.re.sum(), gain.im.sum()]).collect();
        Self { sides, chirp: (0..size).map(chirp).collect(), fft, spectrum }
    }

    #[inline(never)]
    pub(crate) fn apply<S: Simd>(&self, simd: S, buffer: &mut [ComplexVector<S, T>]) {
        let ([before, after], size, circle) = (self.sides, self.chirp.len(), buffer.len());
        with_simd!(simd => {
            multiply(simd, &mut buffer[..=after], &self.chirp);
            for n in 1..=before {
                buffer[circle - n] = buffer[size - n] * ComplexVector::splat(simd, self.chirp[n]);
            }
            buffer[after + 1..circle - before].fill(ComplexVector::zero(simd));
            self.fft.filter(
                simd,
                buffer,
                #[inline(always)]
                |first, bins| multiply(simd, bins, &self.spectrum[first..]),
            );
            multiply(simd, buffer, &self.chirp);
        });
    }
}

#[inline(always)]
fn multiply<S: Simd, T: Real>(simd: S, values: &mut [ComplexVector<S, T>], factors: &[[T; 2]]) {
    for (value, &factor) in values.iter_mut().zip(factors) {
        *value = *value * ComplexVector::splat(simd, factor);
    }
}
