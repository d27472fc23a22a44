//! Side-by-side transforms of any size: by passes and direct sums, or as a convolution.

use sigdet_vector::{ComplexVector, Real, Scalar, Simd, with_simd};

use crate::lanes::{LaneFft, radices, roots_of_one};

/// The bins that are summed at once. Their eight sums hide the latency of a multiply-add.
const BINS_AT_ONCE: usize = 2;

/// Transforms of any one size, one in each lane of a vector.
///
/// The input may be zero beyond some *reach* on either side of its first value, round the circle,
/// which saves work where the size has a large prime factor.
pub struct AnySizeFft<T> {
    size: usize,
    algorithm: Algorithm<T>,
}

enum Algorithm<T> {
    Passes(LaneFft<T>),
    /// Passes for the small factors, if any, and then sums for what they leave.
    Summed(LaneFft<T>, Sums<T>),
    Chirp(Chirp<T>),
}

impl<T: Real> AnySizeFft<T> {
    /// Plans whichever algorithm costs least for this size and reach.
    pub fn new(size: usize, reach: usize) -> Self {
        let (radices, rest) = radices(size);
        if rest == 1 {
            return Self { size, algorithm: Algorithm::Passes(LaneFft::new(size)) };
        }
        let passes = LaneFft::<T>::cost(size / rest) * rest as f64;
        let mixed = passes + Sums::<T>::cost(rest, rest / 2) * (size / rest) as f64;
        let is_short = 2 * reach < size;
        let summed = if is_short { Sums::<T>::cost(size, reach) } else { f64::INFINITY };
        let algorithm = if Chirp::<T>::cost(size, reach) < mixed.min(summed) {
            Algorithm::Chirp(Chirp::new(size, reach))
        } else if summed <= mixed {
            Algorithm::Summed(LaneFft::with_radices(size, &[]), Sums::new(size, reach))
        } else {
            Algorithm::Summed(LaneFft::with_radices(size, &radices), Sums::new(rest, rest / 2))
        };
        Self { size, algorithm }
    }

    /// The values in a transform.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The length of the buffer that [`Self::forward`] works in.
    pub fn buffer_length(&self) -> usize {
        match &self.algorithm {
            Algorithm::Passes(_) => self.size,
            Algorithm::Summed(_, sums) => self.size + 2 * sums.terms,
            Algorithm::Chirp(chirp) => chirp.fft.size(),
        }
    }

    /// Where [`Self::forward`] leaves a bin.
    pub fn place_of(&self, bin: usize) -> usize {
        match &self.algorithm {
            Algorithm::Passes(fft) | Algorithm::Summed(fft, _) => fft.place_of(bin),
            Algorithm::Chirp(_) => bin,
        }
    }

    /// Transforms the values at the start of a buffer, whose reach is at most that of the plan.
    #[inline(always)]
    pub fn forward<S: Simd>(&self, simd: S, buffer: &mut [ComplexVector<S, T>], reach: usize) {
        match &self.algorithm {
            Algorithm::Passes(fft) => fft.forward(simd, buffer),
            Algorithm::Summed(fft, sums) => {
                let (values, scratch) = buffer.split_at_mut(self.size);
                fft.forward(simd, values);
                let terms = if sums.size == self.size { reach.min(sums.terms) } else { sums.terms };
                sums.apply(simd, values, &mut scratch.as_chunks_mut().0[..terms]);
            }
            Algorithm::Chirp(chirp) => chirp.apply(simd, buffer),
        }
    }
}

/// The transform by its definition. Bins `k` and `-k` share their sums of cosines and of sines.
struct Sums<T> {
    size: usize,
    /// The pairs of inputs `n` and `-n` that are summed. They are distinct.
    terms: usize,
    /// For each few bins from one up, their roots of one at each term.
    roots: Vec<[[T; 2]; BINS_AT_ONCE]>,
}

impl<T: Real> Sums<T> {
    fn cost(size: usize, terms: usize) -> f64 {
        (size * (terms + 3)) as f64
    }

    fn new(size: usize, terms: usize) -> Self {
        let circle = &roots_of_one(size);
        let of_bins = |first: usize| {
            (1..=terms).map(move |n| std::array::from_fn(|bin| circle[(first + bin) * n % size]))
        };
        let roots = (1..=size / 2).step_by(BINS_AT_ONCE).flat_map(of_bins).collect();
        Self { size, terms, roots }
    }

    /// Transforms each run of values in place, with as many terms as there are `pairs`.
    #[inline(never)]
    fn apply<S: Simd>(
        &self,
        simd: S,
        values: &mut [ComplexVector<S, T>],
        pairs: &mut [[ComplexVector<S, T>; 2]],
    ) {
        let size = self.size;
        with_simd!(simd => for run in values.chunks_exact_mut(size) {
            let first = run[0];
            for (n, pair) in (1..).zip(pairs.iter_mut()) {
                *pair = [run[n] + run[size - n], run[n] - run[size - n]];
                run[0] = run[0] + pair[0];
            }
            for set in 0..(size / 2).div_ceil(BINS_AT_ONCE) {
                let mut sums = [[first, ComplexVector::zero(simd)]; BINS_AT_ONCE];
                for (&[even, odd], roots) in pairs.iter().zip(&self.roots[set * self.terms..]) {
                    for ([cosines, sines], &root) in sums.iter_mut().zip(roots) {
                        let root = ComplexVector::splat(simd, root);
                        *cosines = cosines.plus_weighted(even, root.re);
                        *sines = sines.plus_weighted(odd, root.im);
                    }
                }
                // A bin past the middle only writes again what its mirror image did.
                for (bin, [cosines, sines]) in (1 + set * BINS_AT_ONCE..).zip(sums) {
                    (run[bin], run[size - bin]) = cosines.plus_and_minus_i(sines);
                }
            }
        });
    }
}

/// Bluestein's algorithm: with `c[n] = exp(-πi n² / size)`, bin `k` is `c[k]` times the convolution
/// of `x c` with `conj(c)`.
struct Chirp<T> {
    /// The inputs before the first value and after it, round the circle.
    sides: [usize; 2],
    chirp: Vec<[T; 2]>,
    fft: LaneFft<T>,
    spectrum: Vec<[T; 2]>,
}

impl<T: Real> Chirp<T> {
    fn sides(size: usize, reach: usize) -> [usize; 2] {
        [reach.min((size - 1) / 2), reach.min(size / 2)]
    }

    fn circle_size(size: usize, reach: usize) -> usize {
        LaneFft::<T>::quick_size(size + Self::sides(size, reach).iter().sum::<usize>())
    }

    fn cost(size: usize, reach: usize) -> f64 {
        let circle = Self::circle_size(size, reach);
        2.0 * LaneFft::<T>::cost(circle) + (3 * circle + 4 * size) as f64
    }

    fn new(size: usize, reach: usize) -> Self {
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
    fn apply<S: Simd>(&self, simd: S, buffer: &mut [ComplexVector<S, T>]) {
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

#[cfg(test)]
mod tests {
    use num_complex::Complex64;

    use super::*;

    #[inline(always)]
    fn check<S: Simd>(simd: S, size: usize, reach: usize) {
        let value = |n: usize| Complex64::cis((n * n) as f64) * f64::from(n.min(size - n) <= reach);
        let mut expected: Vec<_> = (0..size).map(value).collect();
        let fft = AnySizeFft::new(size, reach);
        let mut buffer = vec![ComplexVector::splat(simd, [f64::NAN; 2]); fft.buffer_length()];
        for (slot, value) in buffer.iter_mut().zip(&expected) {
            *slot = ComplexVector::splat(simd, [value.re, value.im]);
        }
        fft.forward(simd, &mut buffer, reach);
        crate::forward(size).process(&mut expected);
        for (bin, expected) in expected.iter().enumerate() {
            let found = buffer[fft.place_of(bin)];
            let error =
                (Complex64::new(found.re.lanes()[0], found.im.lanes()[0]) - expected).norm();
            assert!(error < 2e-14 * (size as f64).sqrt(), "size {size}, reach {reach}: {error}");
        }
    }

    #[test]
    fn every_size_and_reach_matches_rustfft() {
        for size in (1..400).chain([1021, 4096, 6720, 11 * 512]) {
            for reach in [0, 3, size / 8, (size - 1) / 2, size] {
                with_simd!(|simd| check(simd, size, reach));
            }
        }
    }
}
