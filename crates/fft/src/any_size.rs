//! Side-by-side transforms of any size: by passes and direct sums, or as a convolution.

use sigdet_vector::{ComplexVector, Real, Simd};

use crate::chirp::Chirp;
use crate::lanes::{LaneFft, place_after, radices};
use crate::sums::Sums;

/// Transforms of any one size, one in each lane of a vector.
///
/// The input may be zero beyond some *reach* on either side of its first value, round the circle,
/// which saves work where the size has a large prime factor.
pub struct AnySizeFft<T> {
    size: usize,
    algorithm: Algorithm<T>,
}

enum Algorithm<T> {
    /// Butterflies for the small factors, and then sums for the others.
    Passes(LaneFft<T>, Vec<Sums<T>>),
    Chirp(Chirp<T>),
}

impl<T: Real> AnySizeFft<T> {
    /// Plans whichever algorithm costs least for this size and reach.
    pub fn new(size: usize, reach: usize) -> Self {
        let (radices, rest) = radices(size);
        let primes = prime_factors(rest);
        let of_primes: f64 = primes.iter().map(|prime| Sums::<T>::cost(prime / 2)).sum();
        let by_factors = LaneFft::<T>::cost(size / rest) * rest as f64 + of_primes * size as f64;
        let may_sum = rest > 1 && 2 * reach < size;
        let at_once = if may_sum { Sums::<T>::cost(reach) * size as f64 } else { f64::INFINITY };

        let algorithm = if rest > 1 && Chirp::<T>::cost(size, reach) < by_factors.min(at_once) {
            Algorithm::Chirp(Chirp::new(size, reach))
        } else if at_once <= by_factors {
            Algorithm::Passes(LaneFft::with_radices(size, &[]), vec![Sums::new(size, size, reach)])
        } else {
            let mut run = rest;
            let plan_sums = |prime: usize| {
                run /= prime;
                Sums::new(prime, run * prime, prime / 2)
            };
            let sums = primes.into_iter().map(plan_sums).collect();
            Algorithm::Passes(LaneFft::with_radices(size, &radices), sums)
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
            Algorithm::Passes(_, sums) => self.size + sums.last().map_or(0, |most| 2 * most.terms),
            Algorithm::Chirp(chirp) => chirp.fft.size(),
        }
    }

    /// Where [`Self::forward`] leaves a bin.
    pub fn place_of(&self, bin: usize) -> usize {
        match &self.algorithm {
            Algorithm::Passes(fft, sums) => {
                place_after(fft.radices().chain(sums.iter().map(|own| own.radix)), bin)
            }
            Algorithm::Chirp(_) => bin,
        }
    }

    /// Transforms the values at the start of a buffer, whose reach is at most that of the plan.
    #[inline(always)]
    pub fn forward<S: Simd>(&self, simd: S, buffer: &mut [ComplexVector<S, T>], reach: usize) {
        match &self.algorithm {
            Algorithm::Passes(fft, sums) => {
                let (values, scratch) = buffer.split_at_mut(self.size);
                fft.forward(simd, values);
                for sums in sums {
                    let is_only_pass = sums.radix == self.size;
                    let terms = if is_only_pass { reach.min(sums.terms) } else { sums.terms };
                    sums.apply(simd, values, &mut scratch.as_chunks_mut().0[..terms]);
                }
            }
            Algorithm::Chirp(chirp) => chirp.apply(simd, buffer),
        }
    }
}

/// From the least up, with repeats.
fn prime_factors(mut number: usize) -> Vec<usize> {
    let (mut factors, mut trial) = (Vec::new(), 2);
    while trial * trial <= number {
        if number.is_multiple_of(trial) {
            factors.push(trial);
            number /= trial;
        } else {
            trial += 1;
        }
    }
    factors.extend((number > 1).then_some(number));
    factors
}

#[cfg(test)]
mod tests {
    use num_complex::Complex64;

    use sigdet_vector::with_simd;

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
        for size in (1..400).chain([1021, 4096, 6720, 11 * 512, 3 * 17 * 31, 11 * 11 * 13]) {
            for reach in [0, 3, size / 8, (size - 1) / 2, size] {
                with_simd!(|simd| check(simd, size, reach));
            }
        }
    }
}
