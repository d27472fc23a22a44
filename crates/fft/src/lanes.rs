//! The mixed-radix algorithm of Cooley and Tukey, with a transform in each lane of a vector.

use std::f64::consts::TAU;

use num_complex::Complex64;
use sigdet_vector::{ComplexVector, Real, Simd, with_simd};

use crate::butterflies::butterfly;

/// The bytes that stay in the first-level cache while several passes go over them.
const CACHED_BYTES: usize = 24 << 10;

/// One pass, over runs of `radix * stride` values.
struct Pass<T> {
    radix: usize,
    stride: usize,
    /// The `radix`-th roots of one.
    roots: Vec<[T; 2]>,
    /// `radix - 1` factors for each place within the stride.
    twiddles: Vec<[T; 2]>,
}

/// Transforms of one size, one in each lane of a vector. The size has no prime factor above 7.
pub struct LaneFft<T> {
    size: usize,
    passes: Vec<Pass<T>>,
}

/// `exp(-2πi k / size)` for each `k`, from few enough sines that planning stays cheap.
pub(crate) fn roots_of_one<T: Real>(size: usize) -> Vec<[T; 2]> {
    let root = |turn: usize| Complex64::cis(-TAU * turn as f64 / size as f64);
    let fine: Vec<Complex64> = (0..size.isqrt()).map(root).collect();
    let coarse = (0..size).step_by(fine.len()).map(root);
    let roots = coarse.flat_map(|coarse| fine.iter().map(move |fine| coarse * fine));
    roots.take(size).map(|root| [T::of(root.re), T::of(root.im)]).collect()
}

/// The `radix - 1` factors that follow the butterfly at each place in a run.
pub(crate) fn twiddles<T: Real>(radix: usize, run: usize) -> Vec<[T; 2]> {
    let circle = roots_of_one(run);
    let turns = (0..run / radix).flat_map(|place| (1..radix).map(move |leg| place * leg));
    turns.map(|turn| circle[turn]).collect()
}

/// Where passes of these radices leave a bin: its digits are reversed.
pub(crate) fn place_after(radices: impl Iterator<Item = usize>, mut bin: usize) -> usize {
    radices.fold(0, |place, radix| {
        let digit = bin % radix;
        bin /= radix;
        place * radix + digit
    })
}

/// The radices of the passes for a size, from the first on, and the factor that they leave.
pub(crate) fn radices(mut size: usize) -> (Vec<usize>, usize) {
    let mut radices = Vec::new();
    for radix in [7, 5, 3, 4] {
        while size.is_multiple_of(radix) {
            radices.push(radix);
            size /= radix;
        }
    }
    if size.is_multiple_of(2) {
        size /= 2;
        match radices.last_mut() {
            Some(last @ 4) => *last = 8,
            _ => radices.push(2),
        }
    }
    (radices, size)
}

impl<T: Real> LaneFft<T> {
    /// The size from `least` up whose transform is quickest.
    pub fn quick_size(least: usize) -> usize {
        let odd_parts = [1, 3, 5, 7, 9, 15];
        let sizes = odd_parts.map(|odd: usize| odd * least.div_ceil(odd).next_power_of_two());
        sizes.into_iter().fold(usize::MAX, usize::min)
    }

    /// The processor cycles that a transform takes, roughly, by a count of AVX2 operations.
    pub fn cost(size: usize) -> f64 {
        1.3 * size as f64 * (size as f64).log2()
    }

    /// Plans the transform.
    ///
    /// # Panics
    /// If the size has a prime factor above 7.
    pub fn new(size: usize) -> Self {
        let (radices, rest) = radices(size);
        assert_eq!(rest, 1, "{size} has a large prime factor");
        Self::with_radices(size, &radices)
    }

    /// The first passes alone. Each run of the factor that they leave is yet to be transformed.
    pub(crate) fn with_radices(size: usize, radices: &[usize]) -> Self {
        let mut run = size;
        let plan_pass = |&radix: &usize| {
            let twiddles = twiddles(radix, run);
            run /= radix;
            Pass { radix, stride: run, roots: roots_of_one(radix), twiddles }
        };
        Self { size, passes: radices.iter().map(plan_pass).collect() }
    }

    /// The values in a transform.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Where [`Self::forward`] leaves a bin.
    pub fn place_of(&self, bin: usize) -> usize {
        place_after(self.radices(), bin)
    }

    pub(crate) fn radices(&self) -> impl Iterator<Item = usize> {
        self.passes.iter().map(|pass| pass.radix)
    }

    /// Transforms the values in place, and leaves the bins out of order.
    #[inline(always)]
    pub fn forward<S: Simd>(&self, simd: S, values: &mut [ComplexVector<S, T>]) {
        let (wide, narrow, run) = self.split_passes::<S>();
        wide.iter().for_each(|pass| pass.apply::<S, true>(simd, values));
        for values in values.chunks_mut(run) {
            narrow.iter().for_each(|pass| pass.apply::<S, true>(simd, values));
        }
    }

    /// Transforms the values, lets `change` alter each run of bins from a place on, and transforms
    /// them back. `change` must be a closure marked `#[inline(always)]`.
    #[inline(always)]
    pub fn filter<S: Simd>(
        &self,
        simd: S,
        values: &mut [ComplexVector<S, T>],
        change: impl Fn(usize, &mut [ComplexVector<S, T>]),
    ) {
        let (wide, narrow, run) = self.split_passes::<S>();
        wide.iter().for_each(|pass| pass.apply::<S, true>(simd, values));
        for (index, values) in values.chunks_mut(run).enumerate() {
            narrow.iter().for_each(|pass| pass.apply::<S, true>(simd, values));
            change(index * run, values);
            narrow.iter().rev().for_each(|pass| pass.apply::<S, false>(simd, values));
        }
        wide.iter().rev().for_each(|pass| pass.apply::<S, false>(simd, values));
    }

    /// The passes that outgrow the cache, those that do not, and the run that the latter cover.
    #[inline(always)]
    fn split_passes<S: Simd>(&self) -> (&[Pass<T>], &[Pass<T>], usize) {
        let cached = CACHED_BYTES / size_of::<ComplexVector<S, T>>();
        let wide = self.passes.iter().take_while(|pass| pass.radix * pass.stride > cached).count();
        let (wide, narrow) = self.passes.split_at(wide);
        (wide, narrow, wide.last().map_or(self.size, |pass| pass.stride))
    }
}

impl<T: Real> Pass<T> {
    #[inline(never)]
    fn apply<S: Simd, const FORWARD: bool>(&self, simd: S, values: &mut [ComplexVector<S, T>]) {
        with_simd!(simd => match self.radix {
            2 => self.butterflies::<S, 2, FORWARD>(simd, values),
            3 => self.butterflies::<S, 3, FORWARD>(simd, values),
            4 => self.butterflies::<S, 4, FORWARD>(simd, values),
            5 => self.butterflies::<S, 5, FORWARD>(simd, values),
            7 => self.butterflies::<S, 7, FORWARD>(simd, values),
            _ => self.butterflies::<S, 8, FORWARD>(simd, values),
        });
    }

    /// The inverse undoes the steps in reverse order, on values whose parts are swapped.
    #[inline(always)]
    fn butterflies<S: Simd, const RADIX: usize, const FORWARD: bool>(
        &self,
        simd: S,
        values: &mut [ComplexVector<S, T>],
    ) {
        let (roots, stride) = (self.roots.as_chunks::<RADIX>().0[0], self.stride);
        let mut legs = [ComplexVector::zero(simd); RADIX];
        if stride == 1 {
            for run in values.as_chunks_mut::<RADIX>().0 {
                for leg in 0..RADIX {
                    legs[leg] = swapped_unless(FORWARD, run[leg]);
                }
                legs = butterfly(simd, legs, &roots);
                for leg in 0..RADIX {
                    run[leg] = swapped_unless(FORWARD, legs[leg]);
                }
            }
            return;
        }
        for run in values.chunks_exact_mut(RADIX * stride) {
            for (place, twiddles) in (0..stride).zip(self.twiddles.chunks_exact(RADIX - 1)) {
                for leg in 0..RADIX {
                    legs[leg] = swapped_unless(FORWARD, run[place + leg * stride]);
                }
                if FORWARD {
                    legs = butterfly(simd, legs, &roots);
                }
                for leg in 1..RADIX {
                    legs[leg] = legs[leg] * ComplexVector::splat(simd, twiddles[leg - 1]);
                }
                if !FORWARD {
                    legs = butterfly(simd, legs, &roots);
                }
                for leg in 0..RADIX {
                    run[place + leg * stride] = swapped_unless(FORWARD, legs[leg]);
                }
            }
        }
    }
}

#[inline(always)]
fn swapped_unless<S: Simd, T: Real>(kept: bool, value: ComplexVector<S, T>) -> ComplexVector<S, T> {
    if kept { value } else { value.swapped() }
}
