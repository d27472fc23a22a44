//! What spectra cannot see: the signs, skews and extremes of the waveform and of its differences at
//! each scale, and its outline. For complex samples the waveform is their magnitude.

use sigdet_vector::Simd;

use crate::lanes::{Lanes, Window, asinh, mean, mean_square};
use crate::layout::{Layout, STATISTICS};

/// A size, against the window's deviation, below which logarithms flatten out.
const FLOOR: f64 = 1e-3;
/// A soft sign reaches one at the reciprocal of this, in deviations of its series.
const SIGN_SLOPE: f64 = 10.0;

#[inline(always)]
pub(crate) fn add<S: Simd>(layout: Layout, waveform: &[Lanes<S>], windows: &mut [Window<S>]) {
    let zero = waveform[0].constant(0.0);
    for (index, window) in windows.iter_mut().enumerate() {
        let samples = &waveform[layout.series(1, 1).of_window(index)];
        window.features.extend(statistics(samples, window.mean, window.variance.sqrt()));
    }

    // Wide averages change slowly, so they are kept only four times a width.
    let (mut averages, mut step) = (waveform.to_vec(), 1);
    for (width, differences) in layout.scales() {
        let mut series = averages.clone();
        for order in 1..=differences {
            for place in width / step..series.len() {
                series[place - width / step] = series[place] - series[place - width / step];
            }
            series.truncate(series.len() - width / step);
            let grid = layout.series((order + 1) * width, step);
            for (index, window) in windows.iter_mut().enumerate() {
                window.features.extend(statistics(
                    &series[grid.of_window(index)],
                    zero,
                    window.variance.sqrt(),
                ));
            }
        }
        let next_step = layout.series(1, width / 2).step;
        let (apart, thinning) = (width / step, next_step / step);
        let count = (averages.len() - apart).div_ceil(thinning);
        for place in 0..count {
            averages[place] = (averages[place * thinning] + averages[place * thinning + apart])
                * zero.constant(0.5);
        }
        averages.truncate(count);
        step = next_step;
    }

    let outline = layout.outline();
    for (index, window) in windows.iter_mut().enumerate() {
        for place in outline.of_window(index) {
            let height = mean(&waveform[place * outline.step..][..outline.step]) - window.mean;
            window.features.push(height / window.variance.sqrt());
        }
    }
}

/// The means of adjacent stretches of a window at its own level, and the steps between them.
#[inline(always)]
pub(crate) fn add_samples<S: Simd>(layout: Layout, samples: &[Lanes<S>], window: &mut Window<S>) {
    let (points, first) = (layout.points(), window.features.len());
    for point in 0..points {
        let stretch = point * samples.len() / points..(point + 1) * samples.len() / points;
        window.features.push(mean(&samples[stretch]));
    }
    for point in first + 1..first + points {
        window.features.push(window.features[point] - window.features[point - 1]);
    }
}

#[inline(always)]
fn statistics<S: Simd>(
    series: &[Lanes<S>],
    centre: Lanes<S>,
    deviation: Lanes<S>,
) -> [Lanes<S>; STATISTICS] {
    let zero = centre.constant(0.0);
    let one = centre.constant(1.0);
    let floor = centre.constant(FLOOR);
    let size = mean_square(series, centre).sqrt() + deviation * floor * floor;
    let gain = one / size;
    let [mut cubes, mut signs, mut above, mut below, mut highest, mut lowest] = [zero; 6];
    for &value in series {
        let x = (value - centre) * gain;
        cubes = (x * x).mul_add(x, cubes);
        // A soft sign, so that rounding near zero cannot flip it.
        signs += (x * zero.constant(SIGN_SLOPE)).min(one).max(zero - one);
        above += x.max(zero);
        below += (zero - x).max(zero);
        (highest, lowest) = (highest.max(x), lowest.min(x));
    }
    let each = zero.constant(1.0 / series.len() as f64);
    let relative = size / deviation;
    [
        asinh(cubes * each),
        signs * each,
        (above + below).mul_add(each, floor).ln(),
        highest,
        lowest,
        relative.ln(),
        (above * each).mul_add(relative, floor).ln(),
        (below * each).mul_add(relative, floor).ln(),
    ]
}
