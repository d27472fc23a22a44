//! Small functions of slices.

use sigdet_vector::Real;

/// Separate running results, which let the compiler vectorise.
const LANES: usize = 8;

/// The inner product of two slices of one length. It rounds alike on every processor.
#[inline(always)]
pub fn dot<T: Real>(left: &[T], right: &[T]) -> T {
    debug_assert_eq!(left.len(), right.len());
    let (left_blocks, left_rest) = left.as_chunks::<LANES>();
    let (right_blocks, right_rest) = right.as_chunks::<LANES>();
    let mut sums = [T::of(0.0); LANES];
    for (left, right) in left_blocks.iter().zip(right_blocks) {
        for lane in 0..LANES {
            sums[lane] = sums[lane] + left[lane] * right[lane];
        }
    }
    total(sums.into_iter()) + total(left_rest.iter().zip(right_rest).map(|(&a, &b)| a * b))
}

/// The sum. It rounds alike on every processor.
#[inline(always)]
pub fn sum<T: Real>(values: &[T]) -> T {
    let (blocks, rest) = values.as_chunks::<LANES>();
    let mut sums = [T::of(0.0); LANES];
    for block in blocks {
        for lane in 0..LANES {
            sums[lane] = sums[lane] + block[lane];
        }
    }
    total(sums.into_iter()) + total(rest.iter().copied())
}

#[inline(always)]
fn total<T: Real>(values: impl Iterator<Item = T>) -> T {
    values.fold(T::of(0.0), |sum, value| sum + value)
}

/// The lowest and the highest value, leaving out NaN.
#[inline(always)]
pub fn extremes(values: &[f64]) -> [f64; 2] {
    [least(values, values, |value, _| value), -least(values, values, |value, _| -value)]
}

/// The smallest difference between neighbours that differ, or infinity if none do.
#[inline(always)]
pub fn smallest_step(values: &[f64]) -> f64 {
    let next = values.get(1..).unwrap_or_default();
    least(&values[..next.len()], next, |a, b| if a == b { f64::INFINITY } else { (a - b).abs() })
}

#[inline(always)]
fn least(left: &[f64], right: &[f64], measure: impl Fn(f64, f64) -> f64) -> f64 {
    let lower = |least: f64, value: f64| if value < least { value } else { least };
    let (left_blocks, left_rest) = left.as_chunks::<LANES>();
    let (right_blocks, right_rest) = right.as_chunks::<LANES>();
    let mut leasts = [f64::INFINITY; LANES];
    for (left, right) in left_blocks.iter().zip(right_blocks) {
        for lane in 0..LANES {
            leasts[lane] = lower(leasts[lane], measure(left[lane], right[lane]));
        }
    }
    let rest = left_rest.iter().zip(right_rest).map(|(&a, &b)| measure(a, b));
    leasts.into_iter().chain(rest).fold(f64::INFINITY, lower)
}

/// The root of the mean square.
pub fn root_mean_square(values: &[f64]) -> f64 {
    (dot(values, values) / values.len() as f64).sqrt()
}

/// The middle value, or the upper of the two in the middle, if there is any.
pub fn median(mut values: Vec<f64>) -> Option<f64> {
    (!values.is_empty()).then(|| quantile(&mut values, 0.5))
}

/// The value that has this share of them below it, or NaN if there are none. It reorders them.
pub fn quantile(values: &mut [f64], share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    let place = ((share * values.len() as f64) as usize).min(last);
    *values.select_nth_unstable_by(place, f64::total_cmp).1
}

/// At most `most` of the places `0..count`, evenly spread.
pub fn evenly(count: usize, most: usize) -> impl ExactSizeIterator<Item = usize> {
    let taken = count.min(most);
    (0..taken).map(move |place| place * count / taken)
}

/// The logarithm of the sum of the exponentials, without overflow.
pub fn log_sum_exp(values: &[f64]) -> f64 {
    let largest = values.iter().copied().fold(f64::MIN, f64::max);
    largest + values.iter().map(|value| (value - largest).exp()).sum::<f64>().ln()
}
