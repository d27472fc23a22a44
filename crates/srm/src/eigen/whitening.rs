use sigdet_numeric::dot;

use crate::Complex64;

const MAX_ORDER: usize = 32;
/// The least share of the noise's power that a prediction leaves.
const LEAST_RESIDUAL: f64 = 1e-10;

/// The lower triangular map that makes autoregressive noise white, with unit power.
///
/// Sample `n` is predicted from as many earlier ones as the window has, so its start is exact too.
pub(super) struct Whitening {
    /// The prediction error filter of each order, newest sample first, over its error's deviation.
    filters: Vec<Vec<Complex64>>,
}

impl Whitening {
    pub(super) fn of_white_noise(power: f64) -> Self {
        Self { filters: vec![vec![(1.0 / power.sqrt()).into()]] }
    }

    /// Burg's method over all the windows, at the order that BIC prefers.
    ///
    /// `by_time` holds the first sample of each of `count` windows, then the second, and so on.
    pub(super) fn fit(
        by_time: Vec<Complex64>,
        count: usize,
        parts: usize,
        least_power: f64,
    ) -> Self {
        let (samples, length) = (by_time.len(), by_time.len() / count);
        let mut power = (energy(&by_time) / samples as f64).max(least_power);
        let least_power = power * LEAST_RESIDUAL;
        let mut whitening = Self::of_white_noise(power);
        let mut forward = by_time.clone();
        let mut backward = by_time;
        let mut filter = vec![Complex64::ONE];
        let (mut evidence, mut best) = (0.0, (0.0, 0));
        for order in 1..=MAX_ORDER.min(length / 2) {
            let forward = &mut forward[order * count..];
            let backward = &mut backward[..samples - order * count];
            let reflection =
                -2.0 * correlation(forward, backward) / (energy(forward) + energy(backward));
            let residual = 1.0 - reflection.norm_sqr();
            if residual.is_nan() || power * residual < least_power {
                break;
            }
            for (forward, backward) in forward.iter_mut().zip(backward) {
                (*forward, *backward) =
                    (*forward + reflection * *backward, *backward + reflection.conj() * *forward);
            }
            filter.push(Complex64::ZERO);
            filter = (0..=order)
                .map(|lag| filter[lag] + reflection * filter[order - lag].conj())
                .collect();
            power *= residual;
            whitening.filters.push(filter.iter().map(|tap| tap / power.sqrt()).collect());

            let predicted = forward.len() as f64;
            evidence += -predicted * residual.ln() - (predicted * parts as f64).ln();
            if evidence > best.0 {
                best = (evidence, order);
            }
        }
        whitening.filters.truncate(best.1 + 1);
        whitening
    }

    pub(super) fn apply(&self, window: &mut [Complex64]) {
        for time in (0..window.len()).rev() {
            let past = window[..=time].iter().rev();
            window[time] =
                self.filter(time).iter().zip(past).map(|(tap, sample)| tap * sample).sum();
        }
    }

    /// Turns taps on a whitened window into the taps on the raw one that give the same output.
    pub(super) fn fold_into(&self, taps: &[Complex64]) -> Vec<Complex64> {
        let mut folded = vec![Complex64::ZERO; taps.len()];
        for (time, tap) in taps.iter().enumerate() {
            for (slot, weight) in folded[..=time].iter_mut().rev().zip(self.filter(time)) {
                *slot += tap * weight;
            }
        }
        folded
    }

    fn filter(&self, time: usize) -> &[Complex64] {
        &self.filters[time.min(self.filters.len() - 1)]
    }
}

pub(super) fn energy(samples: &[Complex64]) -> f64 {
    let values = bytemuck::cast_slice(samples);
    dot(values, values)
}

/// `Σ a conj(b)`
pub(super) fn correlation(a: &[Complex64], b: &[Complex64]) -> Complex64 {
    a.iter().zip(b).map(|(a, b)| a * b.conj()).sum()
}

#[cfg(test)]
mod tests {
    use sigdet_core::Random;

    use super::*;

    #[test]
    fn a_complex_first_order_process_is_recognised() {
        let mut random = Random::new(4, 0);
        let pole = Complex64::from_polar(0.9, 1.0);
        let count = 2000;
        let mut innovation = || Complex64::new(random.normal(), random.normal());
        let mut by_time: Vec<_> =
            (0..count).map(|_| innovation() / (1.0 - pole.norm_sqr()).sqrt()).collect();
        (0..15 * count).for_each(|earlier| by_time.push(pole * by_time[earlier] + innovation()));

        let whitening = Whitening::fit(by_time, count, 2, 0.0);
        assert_eq!(whitening.filters.len(), 2);
        let [newest, older] = whitening.filters[1][..] else { unreachable!() };
        assert!((older / newest + pole).norm() < 0.01 && (newest.re - 0.5_f64.sqrt()).abs() < 0.02);
    }
}
