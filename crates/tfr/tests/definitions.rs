//! Every distribution against its definition, summed directly.

use std::f64::consts::{PI, TAU};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sigdet_tfr::{Complex64, Error, Grid, HalfBand, Kernel, Plan, ambiguity, cross_wigner};

fn random_signal(length: usize, seed: u64) -> Vec<Complex64> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    (0..length)
        .map(|_| Complex64::new(random.random_range(-1.0..1.0), random.random_range(-1.0..1.0)))
        .collect()
}

fn kernels(length: usize) -> Vec<Kernel> {
    let mut kernels: Vec<_> =
        Kernel::NAMES.iter().map(|name| Kernel::named(name, length).unwrap()).collect();
    kernels
        .push(Kernel::Custom { weights: vec![vec![1.0, -0.5], vec![0.25], vec![0.5, 0.1, 2.0]] });
    kernels.push(Kernel::SmoothedPseudoWignerVille {
        lag_window: 2 * length,
        time_window: 3 * length,
    });
    kernels.push(Kernel::ChoiWilliams { sigma: 40.0 });
    kernels
}

fn hamming(points: usize, offset: isize) -> f64 {
    match (points / 2, offset.unsigned_abs()) {
        (_, 0) => 1.0,
        (reach, distance) if distance <= reach => {
            0.54 + 0.46 * (PI * distance as f64 / reach as f64).cos()
        }
        _ => 0.0,
    }
}

fn sample(x: &[Complex64], time: isize) -> Complex64 {
    usize::try_from(time).ok().and_then(|time| x.get(time)).copied().unwrap_or_default()
}

/// `exp(-2πi turns / period)`, with the angle reduced exactly.
fn wave(turns: isize, period: usize) -> Complex64 {
    Complex64::cis(-TAU * turns.rem_euclid(period as isize) as f64 / period as f64)
}

fn spectrum(x: &[Complex64], bin: isize, period: usize) -> Complex64 {
    (0..).zip(x).map(|(time, value)| value * wave(bin * time, period)).sum()
}

/// `g[m, u]` for `u` in `1 - n..n`.
fn wigner_weights(kernel: &Kernel, m: isize, n: isize) -> Vec<f64> {
    let over = |weight: &dyn Fn(isize) -> f64| (1 - n..n).map(weight).collect::<Vec<_>>();
    let in_cone = |u: isize| f64::from(u.abs() <= m.abs());
    match *kernel {
        Kernel::PseudoWignerVille { lag_window } => {
            over(&|u| hamming(lag_window, m) * f64::from(u == 0))
        }
        Kernel::SmoothedPseudoWignerVille { lag_window, time_window } => {
            let total: f64 = (-2 * n..=2 * n).map(|u| hamming(time_window, u)).sum();
            over(&|u| hamming(lag_window, m) * hamming(time_window, u) / total)
        }
        Kernel::ChoiWilliams { sigma } if m != 0 => {
            let gaussian = |u: isize| (-sigma * (u * u) as f64 / (16 * m * m) as f64).exp();
            let total: f64 = over(&gaussian).iter().sum();
            over(&|u| gaussian(u) / total)
        }
        Kernel::BornJordan => over(&|u| in_cone(u) / (2 * m.abs() + 1) as f64),
        Kernel::ZhaoAtlasMarks { lag_window } => over(&|u| in_cone(u) * hamming(lag_window, m)),
        Kernel::Custom { ref weights } => over(&|u| {
            *weights.get(m.unsigned_abs()).and_then(|row| row.get(u.unsigned_abs())).unwrap_or(&0.0)
        }),
        _ => over(&|u| f64::from(u == 0)),
    }
}

fn direct_rows(kernel: &Kernel, x: &[Complex64], bins: usize, times: &[isize]) -> Vec<f64> {
    let n = x.len() as isize;
    let weights: Vec<_> = (-n / 2..=n / 2).map(|m| (m, wigner_weights(kernel, m, n))).collect();
    let mut rows = Vec::new();
    for &t in times {
        let smooth = |(m, weights): &(isize, Vec<f64>)| -> (isize, Complex64) {
            let product = |u| sample(x, t - u + m) * sample(x, t - u - m).conj();
            (*m, (1 - n..n).zip(weights).map(|(u, weight)| product(u) * weight).sum())
        };
        let products: Vec<_> = weights.iter().map(smooth).collect();
        let energy_before = |end: isize, k| spectrum(&x[..end as usize], k, 2 * bins).norm_sqr();
        rows.extend((0..bins as isize).map(|k| match *kernel {
            Kernel::Spectrogram { window } => {
                let energy: f64 = (-n..=n).map(|u| hamming(window, u).powi(2)).sum();
                let frame: Vec<_> =
                    (0..n).map(|time| sample(x, time) * hamming(window, time - t)).collect();
                spectrum(&frame, k, 2 * bins).norm_sqr() / energy
            }
            Kernel::MargenauHill => {
                (sample(x, t) * spectrum(x, k, 2 * bins).conj() * wave(k * t, 2 * bins)).re
            }
            Kernel::Page => energy_before(t + 1, k) - energy_before(t, k),
            _ => products.iter().map(|(m, product)| (product * wave(k * m, bins)).re).sum(),
        }));
    }
    rows
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], context: impl std::fmt::Debug) {
    assert_eq!(found.len(), expected.len(), "{context:?}");
    let largest = expected.iter().fold(0.0, |largest, value| value.abs().max(largest));
    for (place, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found - expected).abs() <= 1e-12 * largest,
            "{context:?}: value {place} is {found}, not {expected}"
        );
    }
}

/// Checks `rows` evenly spread rows of the last signal of a batch.
fn check(length: usize, grid: Grid, batch: usize, rows: usize) {
    let signals = random_signal(batch * length, length as u64);
    for kernel in kernels(length) {
        let plan = Plan::new(kernel.clone(), length, grid).unwrap();
        let (times, bins) = plan.shape();
        let mut values = vec![f64::NAN; batch * times * bins];
        plan.compute_into(&signals, &mut values).unwrap();
        assert!(values.iter().all(|value| value.is_finite()));
        let chosen: Vec<usize> =
            (0..times).step_by(times.div_ceil(rows)).chain([times - 1]).collect();
        let found: Vec<f64> = chosen
            .iter()
            .flat_map(|row| &values[((batch - 1) * times + row) * bins..][..bins])
            .copied()
            .collect();
        let at: Vec<isize> = chosen.iter().map(|row| (row * grid.time_step) as isize).collect();
        let expected = direct_rows(&kernel, &signals[(batch - 1) * length..], bins, &at);
        assert_close(&found, &expected, (&kernel, length, grid));
    }
}

#[test]
fn every_length_up_to_64_equals_the_direct_sum() {
    (1..=64).for_each(|length| check(length, Grid::full(length), 2, length));
}

#[test]
fn long_signals_equal_the_direct_sum_alone_and_in_batches() {
    check(257, Grid::full(257), 1, 9);
    check(300, Grid::full(300), 4 * rayon::current_num_threads(), 5);
    check(1100, Grid { bins: 90, time_step: 1 }, 1, 4);
}

#[test]
fn any_grid_equals_the_direct_sum() {
    for (length, bins, time_step) in
        [(40, 7, 3), (33, 100, 2), (150, 32, 5), (21, 1, 50), (1200, 16, 97)]
    {
        check(length, Grid { bins, time_step }, 2, 40);
    }
}

#[test]
fn zeros_give_zeros() {
    for kernel in kernels(13) {
        let values =
            Plan::new(kernel, 13, Grid::full(13)).unwrap().compute_real(&[0.0; 13]).unwrap();
        assert_eq!(*values, [0.0; 169]);
    }
}

#[test]
fn marginals_are_those_of_the_discrete_definitions() {
    let n = 31;
    let x = random_signal(n, 1);
    let compute = |name, x: &[Complex64]| {
        Plan::new(Kernel::named(name, n).unwrap(), n, Grid::full(n)).unwrap().compute(x).unwrap()
    };
    let over_bins = |values: &[f64]| {
        values.chunks(n).map(|row| row.iter().sum::<f64>() / n as f64).collect::<Vec<_>>()
    };
    let over_time =
        |values: &[f64]| (0..n).map(|k| values[k..].iter().step_by(n).sum()).collect::<Vec<f64>>();
    let power: Vec<f64> = x.iter().map(|value| value.norm_sqr()).collect();
    let energy = |k: usize| spectrum(&x, k as isize, 2 * n).norm_sqr();

    for name in ["wvd", "pwvd", "choi-williams", "born-jordan", "zhao-atlas-marks"] {
        assert_close(&over_bins(&compute(name, &x)), &power, name);
    }
    let folded: Vec<f64> = (0..n).map(|k| (energy(k) + energy(k + n)) / 2.0).collect();
    for name in ["wvd", "born-jordan"] {
        assert_close(&over_time(&compute(name, &x)), &folded, name);
    }
    // These show half the circle; alternating the signs brings the other half into view.
    let shifted: Vec<_> = (0..).zip(&x).map(|(t, value)| value * wave(t, 2)).collect();
    for name in ["margenau-hill", "page"] {
        assert_close(&over_time(&compute(name, &x)), &(0..n).map(energy).collect::<Vec<_>>(), name);
        let (low, high) = (over_bins(&compute(name, &x)), over_bins(&compute(name, &shifted)));
        assert_close(
            &low.iter().zip(high).map(|(low, high)| (low + high) / 2.0).collect::<Vec<_>>(),
            &power,
            name,
        );
    }
}

#[test]
fn an_atom_peaks_at_its_time_and_frequency() {
    let (rate, n) = (200.0, 200);
    let atom = |t: f64| (-((t - 0.6) / 0.06).powi(2)).exp() * (TAU * 35.0 * t).cos();
    let signal: Vec<f64> = (0..n).map(|t| atom(t as f64 / rate)).collect();
    for name in Kernel::NAMES {
        let plan = Plan::new(Kernel::named(name, n).unwrap(), n, Grid::full(n)).unwrap();
        let values = plan.compute_real(&signal).unwrap();
        let peak = (0..n * n).max_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap();
        // Page's distribution is causal, so by definition it peaks a third of a width late.
        let delay = if name == "page" { 0.02 } else { 0.0 };
        assert!((plan.times(rate)[peak / n] - 0.6 - delay).abs() < 0.006, "{name}");
        assert_eq!(plan.frequencies(rate)[peak % n], 35.0, "{name}");
    }
}

#[test]
fn the_quadratic_form_gives_the_inner_product() {
    for (n, grid) in
        [(16, Grid::full(16)), (23, Grid { bins: 9, time_step: 2 }), (1, Grid::full(1))]
    {
        let x = random_signal(n, 2);
        for kernel in kernels(n) {
            let plan = Plan::new(kernel.clone(), n, grid).unwrap();
            let values = plan.compute(&x).unwrap();
            let reference: Vec<f64> =
                random_signal(values.len(), 3).iter().map(|value| value.re + 0.3).collect();
            let form = plan.quadratic_form(&reference).unwrap();
            let score: Complex64 = (0..n * n).map(|i| x[i / n].conj() * form[i] * x[i % n]).sum();
            let expected = values.iter().zip(&reference).map(|(a, b)| a * b).sum();
            assert_close(&[score.re, score.im], &[expected, 0.0], (&kernel, n));
        }
    }
}

#[test]
fn half_band_signals_hold_one_tone_for_one_tone() {
    for n in [15, 16] {
        let cosine: Vec<f64> = (0..n as isize).map(|t| 0.5 + wave(3 * t, n).re).collect();
        let expected: Vec<_> = (0..n as isize).map(|t| 0.5 + wave(-3 * t, n)).collect();
        let analytic = HalfBand::real(n).unwrap().apply(&cosine).unwrap();
        assert_close(bytemuck::cast_slice(&analytic), bytemuck::cast_slice(&expected), n);

        let negative: Vec<_> = (0..n as isize).map(|t| wave(3 * t, n)).collect();
        let expected: Vec<_> =
            (0..2 * n as isize).map(|t| wave((3 - n as isize / 2) * t, 2 * n)).collect();
        let doubled = HalfBand::complex(n).unwrap().apply(bytemuck::cast_slice(&negative)).unwrap();
        assert_close(bytemuck::cast_slice(&doubled), bytemuck::cast_slice(&expected), n);
    }
}

#[test]
fn cross_wigner_and_ambiguity_equal_their_direct_sums() {
    let (x, y, n) = (random_signal(11, 4), random_signal(11, 5), 11);
    let mut expected = Vec::new();
    for (t, k) in (0..n).step_by(2).flat_map(|t| (0..7).map(move |k| (t, k))) {
        expected.push(
            (-n..n)
                .map(|m| sample(&x, t + m) * sample(&y, t - m).conj() * wave(k * m, 7))
                .sum::<Complex64>(),
        );
    }
    let found = cross_wigner(&x, &y, Grid { bins: 7, time_step: 2 }).unwrap();
    assert_close(bytemuck::cast_slice(&found), bytemuck::cast_slice(&expected), "cross-Wigner");

    expected.clear();
    for (delay, shift) in (1 - n..n).flat_map(|delay| (-5..=5).map(move |shift| (delay, shift))) {
        expected.push(
            (0..n)
                .map(|t| sample(&x, t) * sample(&y, t - delay).conj() * wave(shift * t, 11))
                .sum(),
        );
    }
    assert_close(
        bytemuck::cast_slice(&ambiguity(&x, &y).unwrap()),
        bytemuck::cast_slice(&expected),
        "ambiguity",
    );
}

#[test]
fn bad_input_is_refused_before_any_work() {
    let plan = |length| Plan::new(Kernel::WignerVille, length, Grid::full(length));
    assert!(matches!(plan(2_646_000), Err(Error::TooLarge { .. })));
    assert!(matches!(plan(0), Err(Error::Zero(_))));
    let result = plan(2).unwrap().compute_real(&[0.0, 1.0, 2.0, f64::NAN]);
    assert_eq!(result.unwrap_err(), Error::BadSample { signal: 2, sample: 2 });
    assert!(matches!(plan(2).unwrap().compute_real(&[0.0; 3]), Err(Error::Ragged { .. })));
    assert!(Plan::new(Kernel::ChoiWilliams { sigma: f64::NAN }, 4, Grid::full(4)).is_err());
}
