//! The transforms of a few values, which stay in registers.

use std::f64::consts::FRAC_1_SQRT_2;

use sigdet_vector::{ComplexVector, Real, Simd, Vector};

/// The forward transform of size 2, 4, 8 or an odd number, whose roots of one are given.
#[inline(always)]
pub(crate) fn butterfly<S: Simd, T: Real, const SIZE: usize>(
    simd: S,
    x: [ComplexVector<S, T>; SIZE],
    roots: &[[T; 2]; SIZE],
) -> [ComplexVector<S, T>; SIZE] {
    let mut y = x;
    match SIZE {
        2 => y.copy_from_slice(&[x[0] + x[1], x[0] - x[1]]),
        4 => y.copy_from_slice(&of_four([x[0], x[1], x[2], x[3]])),
        8 => {
            let even = of_four([x[0], x[2], x[4], x[6]]);
            let odd = of_four([x[1], x[3], x[5], x[7]]);
            (y[0], y[4]) = (even[0] + odd[0], even[0] - odd[0]);
            (y[6], y[2]) = even[2].plus_and_minus_i(odd[2]);
            // The other two factors are (1 - i) / √2 and -(1 + i) / √2.
            let (rising, falling) =
                (Vector::of(simd, FRAC_1_SQRT_2), Vector::of(simd, -FRAC_1_SQRT_2));
            let (first, third) =
                (odd[1].plus_and_minus_i(odd[1]).1, odd[3].plus_and_minus_i(odd[3]).0);
            (y[1], y[5]) =
                (even[1].plus_weighted(first, rising), even[1].plus_weighted(first, falling));
            (y[3], y[7]) =
                (even[3].plus_weighted(third, falling), even[3].plus_weighted(third, rising));
        }
        _ => {
            for k in 1..SIZE / 2 + 1 {
                let (mut cosines, mut sines) = (x[0], ComplexVector::zero(simd));
                for n in 1..SIZE / 2 + 1 {
                    let root = ComplexVector::splat(simd, roots[k * n % SIZE]);
                    cosines = cosines.plus_weighted(x[n] + x[SIZE - n], root.re);
                    sines = sines.plus_weighted(x[n] - x[SIZE - n], root.im);
                }
                (y[k], y[SIZE - k]) = cosines.plus_and_minus_i(sines);
                y[0] = y[0] + (x[k] + x[SIZE - k]);
            }
        }
    }
    y
}

#[inline(always)]
fn of_four<S: Simd, T: Real>([a, b, c, d]: [ComplexVector<S, T>; 4]) -> [ComplexVector<S, T>; 4] {
    let (even, odd) = (a + c, b + d);
    let (plus, minus) = (a - c).plus_and_minus_i(b - d);
    [even + odd, minus, even - odd, plus]
}
