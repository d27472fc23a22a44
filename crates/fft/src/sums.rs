use sigdet_vector::{ComplexVector, Real, Simd, with_simd};

use crate::lanes::{roots_of_one, twiddles};

/// The bins that are summed at once. Their twelve sums just leave AVX2 registers for the terms.
const BINS_AT_ONCE: usize = 3;

/// A pass of any radix, by the definition of the transform. Bins `k` and `-k` share their sums of
/// cosines and of sines.
pub(crate) struct Sums<T> {
    pub(crate) radix: usize,
    stride: usize,
    /// The pairs of inputs `n` and `-n` that are summed. They are distinct.
    pub(crate) terms: usize,
    /// For each few bins from one up, their roots of one at each term.
    roots: Vec<[[T; 2]; BINS_AT_ONCE]>,
    twiddles: Vec<[T; 2]>,
}

impl<T: Real> Sums<T> {
    /// The processor cycles for each value, roughly, by a count of AVX2 operations.
    pub(crate) fn cost(terms: usize) -> f64 {
        0.75 * terms as f64 + 6.0
    }

    /// Plans for runs of `run` values.
    pub(crate) fn new(radix: usize, run: usize, terms: usize) -> Self {
        let circle = &roots_of_one(radix);
        let of_bins = |first: usize| {
            (1..=terms).map(move |n| std::array::from_fn(|bin| circle[(first + bin) * n % radix]))
        };
        let roots = (1..=radix / 2).step_by(BINS_AT_ONCE).flat_map(of_bins).collect();
        Self { radix, stride: run / radix, terms, roots, twiddles: twiddles(radix, run) }
    }

    /// Makes the pass in place, with as many terms as there are `pairs`.
    #[inline(never)]
    pub(crate) fn apply<S: Simd>(
        &self,
        simd: S,
        values: &mut [ComplexVector<S, T>],
        pairs: &mut [[ComplexVector<S, T>; 2]],
    ) {
        let Self { radix, stride, .. } = *self;
        with_simd!(simd => for run in values.chunks_exact_mut(radix * stride) {
            for (place, twiddles) in self.twiddles.chunks_exact(radix - 1).enumerate() {
                self.butterfly(simd, &mut run[place..], pairs);
                // The factors at the first place are all one.
                for (leg, &twiddle) in (1..).zip(if place == 0 { &[] } else { twiddles }) {
                    let value = &mut run[place + leg * stride];
                    *value = *value * ComplexVector::splat(simd, twiddle);
                }
            }
        });
    }

    #[inline(always)]
    fn butterfly<S: Simd>(
        &self,
        simd: S,
        legs: &mut [ComplexVector<S, T>],
        pairs: &mut [[ComplexVector<S, T>; 2]],
    ) {
        let Self { radix, stride, .. } = *self;
        let (first, mut total) = (legs[0], legs[0]);
        for (n, pair) in (1..).zip(pairs.iter_mut()) {
            let (ahead, behind) = (legs[n * stride], legs[(radix - n) * stride]);
            *pair = [ahead + behind, ahead - behind];
            total = total + pair[0];
        }
        legs[0] = total;
        for set in 0..(radix / 2).div_ceil(BINS_AT_ONCE) {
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
                (legs[bin * stride], legs[(radix - bin) * stride]) =
                    cosines.plus_and_minus_i(sines);
            }
        }
    }
}
