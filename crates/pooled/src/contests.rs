//! Which of some random filters answers most, and which least, to each part of a window at each
//! scale. These are the competing kernels of Dempster, Schmidt and Webb (Hydra, 2023), on a pyramid
//! of averages, so that all the scales together cost three times the first.
//!
//! Each filter competes with its mirror image, which costs one more addition.

use sigdet_core::Random;
use sigdet_vector::Simd;

use crate::lanes::{Lanes, Window};
use crate::layout::{Layout, PAIRS, RIVALS, TAPS};

/// An answer below this share of the window's deviation counts only in part, so that rounding
/// cannot decide the contests in a flat stretch.
const FAINT: f64 = 1e-3;
/// Taps are drawn in these steps of a deviation.
const STEPS: f64 = 32.0;

/// The taps on each side of the middle one.
const SIDE: usize = TAPS / 2;

/// The even and the odd part of a filter, as weights of what [`fold`] gives.
type Halves<T> = [[T; SIDE]; 2];
pub(crate) type Contest = [Halves<f32>; PAIRS];

/// The taps of every filter of a layout.
pub(crate) fn draw(layout: Layout, seed: u64) -> Vec<i8> {
    let taps = Random::new(seed, 0).normals(layout.tap_count());
    taps.into_iter().map(|tap| (tap * STEPS).round() as i8).collect()
}

pub(crate) fn prepare(taps: &[i8]) -> Vec<Contest> {
    let halves = |filter: [i8; TAPS]| {
        let taps = normalised(filter);
        [1.0, -1.0]
            .map(|sign| std::array::from_fn(|tap| (taps[tap] + sign * taps[TAPS - 1 - tap]) / 2.0))
    };
    taps.as_chunks().0.as_chunks::<PAIRS>().0.iter().map(|filters| filters.map(halves)).collect()
}

/// With a mean of zero, and taps whose sizes add up to one.
fn normalised(filter: [i8; TAPS]) -> [f32; TAPS] {
    let mean = filter.map(f32::from).iter().sum::<f32>() / TAPS as f32;
    let centred = filter.map(|tap| f32::from(tap) - mean);
    let size: f32 = centred.iter().map(|tap| tap.abs()).sum();
    centred.map(|tap| tap / size.max(1.0))
}

#[inline(always)]
pub(crate) fn add<S: Simd>(
    layout: Layout,
    contests: &[Contest],
    samples: &[Lanes<S>],
    window: &mut Window<S>,
) {
    let (mut series, mut padded) = (samples.to_vec(), Vec::new());
    for sample in &mut series {
        *sample = *sample - window.mean;
    }
    let gain = window.mean.constant(1.0 / FAINT) / window.variance.sqrt();
    let mut apart = 1;
    for (scale, contests) in contests.chunks(layout.contests_per_scale()).enumerate() {
        if scale > 0 {
            widen(&mut series, apart);
            apart = 2;
        }
        let margin = SIDE * apart;
        padded.clear();
        padded.resize(margin, series[0]);
        padded.extend_from_slice(&series);
        padded.resize(series.len() + 2 * margin, series[series.len() - 1]);
        for &count in tally(contests, &padded, apart, gain).as_flattened().as_flattened() {
            window.features.push(count.sqrt());
        }
    }
}

/// Turns averages that adjoin when they are `apart` into ones twice as wide, two to their width.
#[inline(always)]
fn widen<S: Simd>(series: &mut Vec<Lanes<S>>, apart: usize) {
    let count = (series.len() - apart).div_ceil(apart);
    let half = series[0].constant(0.5);
    for place in 0..count {
        series[place] = (series[place * apart] + series[(place + 1) * apart]) * half;
    }
    series.truncate(count);
}

/// For each filter of each contest, the sum of its answers where they are the highest, and the
/// number of places where they are the lowest.
#[inline(always)]
fn tally<S: Simd>(
    contests: &[Contest],
    series: &[Lanes<S>],
    apart: usize,
    gain: Lanes<S>,
) -> Vec<[[Lanes<S>; RIVALS]; 2]> {
    let (zero, one) = (gain.constant(0.0), gain.constant(1.0));
    let mut weights = vec![[[[zero; SIDE]; 2]; PAIRS]; contests.len()];
    let taps = contests.as_flattened().as_flattened().as_flattened();
    for (weight, &tap) in
        weights.as_flattened_mut().as_flattened_mut().as_flattened_mut().iter_mut().zip(taps)
    {
        *weight = zero.constant(tap.into());
    }
    let mut tallies = vec![[[zero; RIVALS]; 2]; contests.len()];
    for under in series.windows((TAPS - 1) * apart + 1) {
        let folded = fold(under, apart);
        for (contest, [wins, losses]) in weights.iter().zip(&mut tallies) {
            let mut answers = [zero; RIVALS];
            let (mut highest, mut lowest) = (zero, zero);
            for pair in 0..PAIRS {
                let even = dot(&contest[pair][0], &folded[0]);
                let odd = dot(&contest[pair][1], &folded[1]);
                let [forward, mirrored] = [even + odd, even - odd];
                (answers[2 * pair], answers[2 * pair + 1]) = (forward, mirrored);
                highest = highest.max(forward.max(mirrored));
                lowest = lowest.min(forward.min(mirrored));
            }
            let loss = ((zero - lowest) * gain).min(one);
            for rival in 0..RIVALS {
                wins[rival] += highest.if_greater(answers[rival], zero, highest);
                losses[rival] += answers[rival].if_greater(lowest, zero, loss);
            }
        }
    }
    tallies
}

/// The sums and the differences of the samples that mirror each other. Taking the middle one from
/// the sums stands for the middle tap, as the taps add up to zero.
#[inline(always)]
fn fold<S: Simd>(under: &[Lanes<S>], apart: usize) -> Halves<Lanes<S>> {
    let middle = under[SIDE * apart];
    let [mut sums, mut differences] = [[middle; SIDE]; 2];
    for tap in 0..SIDE {
        let (early, late) = (under[tap * apart], under[(TAPS - 1 - tap) * apart]);
        (sums[tap], differences[tap]) = (early + late - (middle + middle), early - late);
    }
    [sums, differences]
}

#[inline(always)]
fn dot<S: Simd>(weights: &[Lanes<S>; SIDE], values: &[Lanes<S>; SIDE]) -> Lanes<S> {
    let mut total = weights[0] * values[0];
    for tap in 1..SIDE {
        total = weights[tap].mul_add(values[tap], total);
    }
    total
}

#[cfg(test)]
mod tests {
    use sigdet_core::Shape;

    use super::*;

    #[test]
    fn the_pyramid_equals_filters_on_plain_averages() {
        let (simd, length) = (sigdet_vector::Scalar::new(), 77);
        let layout = Layout::new(Shape::real(length), 1);
        let values = Random::new(1, 0).normals(length);
        let taps = draw(layout, 0);
        let lanes: Vec<_> = values.iter().map(|&value| Lanes::of(simd, value)).collect();
        let [mean, variance] = [0.0, 1.0].map(|value| Lanes::of(simd, value));
        let mut window = Window { mean, variance, features: Vec::new() };
        add(layout, &prepare(&taps), &lanes, &mut window);

        assert_eq!(window.features.len(), 4 * 6 * 2 * RIVALS);
        for (number, found) in window.features.chunks(2 * RIVALS).enumerate() {
            let width: usize = 1 << (number / layout.contests_per_scale());
            let step = width.div_ceil(2);
            let last = (length - width) / step * step;
            let average =
                |start: usize| values[start..][..width].iter().sum::<f64>() / width as f64;
            let mut expected = [0.0; 2 * RIVALS];
            for centre in (0..=last).step_by(step) {
                let under = |tap: usize| (centre + tap * width).saturating_sub(4 * width).min(last);
                let answer = |rival: usize| -> f64 {
                    let mut filter = normalised(taps.as_chunks().0[number * PAIRS + rival / 2]);
                    if rival % 2 == 1 {
                        filter.reverse();
                    }
                    (0..TAPS).map(|tap| f64::from(filter[tap]) * average(under(tap))).sum()
                };
                let mut order: Vec<usize> = (0..RIVALS).collect();
                order.sort_by(|&a, &b| answer(b).total_cmp(&answer(a)));
                let (winner, loser) = (order[0], order[RIVALS - 1]);
                expected[winner] += answer(winner).max(0.0);
                expected[RIVALS + loser] += (-answer(loser) / FAINT).clamp(0.0, 1.0);
            }
            for (found, expected) in found.iter().zip(expected) {
                assert!((f64::from(found.sum()) - expected.sqrt()).abs() < 1e-3);
            }
        }
    }
}
