//! The short-time transform, reassignment and ridges, against their definitions.

use std::f64::consts::TAU;

use sigdet_core::Random;
use sigdet_tfr::{
    Complex64, Error, Field, FrameScratch, FrameTransform, Grid, Kernel, Plan, Ridges, Stft, Window,
};

fn complex(values: &[f64], field: Field) -> Vec<Complex64> {
    match field {
        Field::Real => values.iter().map(|&value| value.into()).collect(),
        Field::Complex => bytemuck::cast_slice(values).to_vec(),
    }
}

fn largest_difference(found: &[f64], expected: &[f64]) -> f64 {
    assert_eq!(found.len(), expected.len());
    found.iter().zip(expected).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap()
}

/// A linear chirp, with its frequency in cycles a sample at each time.
fn chirp(length: usize) -> (Vec<Complex64>, impl Fn(f64) -> f64) {
    let sweep = 0.3 / length as f64;
    let turns = |time: f64| 0.1 * time + sweep * time * time / 2.0;
    let signal = (0..length).map(|time| Complex64::cis(TAU * turns(time as f64))).collect();
    (signal, move |time| 0.1 + sweep * time)
}

/// The share of the sizes in the middle half of an image that lie within a bin of a track.
fn concentration(
    image: &[f64],
    times: &[f64],
    frequencies: &[f64],
    track: impl Fn(f64) -> f64,
) -> f64 {
    let (bins, spacing) = (frequencies.len(), frequencies[1] - frequencies[0]);
    let (mut near, mut total) = (0.0, 0.0);
    for row in times.len() / 4..3 * times.len() / 4 {
        for (value, frequency) in image[row * bins..].iter().zip(frequencies) {
            total += value.abs();
            near +=
                value.abs() * f64::from((frequency - track(times[row])).abs() <= 1.01 * spacing);
        }
    }
    near / total
}

#[test]
fn the_transform_equals_the_direct_sum() {
    let sizes = [(50, 16, 4, 16), (50, 15, 7, 21), (9, 32, 3, 64), (40, 25, 1, 6), (1, 1, 9, 1)];
    for field in [Field::Real, Field::Complex] {
        for (length, window, hop, size) in sizes {
            let values = Random::new(0, 0).normals(length * field.values_per_sample());
            let (signal, weights) = (complex(&values, field), Random::new(0, 1).normals(window));
            let stft = Stft::new(field, &weights, hop, size).unwrap();
            let mut expected = Vec::new();
            for centre in stft.times(length, 1.0) {
                for frequency in stft.frequencies(1.0) {
                    let term = |(place, weight): (usize, &f64)| {
                        let offset = place as f64 - (window / 2) as f64;
                        let sample = signal.get((centre + offset) as isize as usize)?;
                        Some(sample * weight * Complex64::cis(-TAU * frequency * offset))
                    };
                    expected.push(weights.iter().enumerate().filter_map(term).sum::<Complex64>());
                }
            }
            let found = stft.forward(&values).unwrap();
            let error =
                largest_difference(bytemuck::cast_slice(&found), bytemuck::cast_slice(&expected));
            assert!(error < 1e-12, "{field}, window {window}, size {size}: {error}");
        }
    }
}

#[test]
fn the_inverse_restores_every_sample() {
    let sizes = [(1, 8, 2, 8), (1000, 64, 16, 64), (999, 33, 20, 45), (30_011, 100, 50, 128)];
    for field in [Field::Real, Field::Complex] {
        for (length, window, hop, size) in sizes {
            let values = Random::new(0, 0).normals(length * field.values_per_sample());
            let stft = Stft::new(field, &Window::Hann.weights(window), hop, size).unwrap();
            let restored = stft.inverse(&stft.forward(&values).unwrap(), length).unwrap();
            assert!(largest_difference(&restored, &values) < 1e-12, "{field}, {length} samples");
        }
    }
}

#[test]
fn what_cannot_be_inverted_is_refused() {
    let inverted = |hop, size, length| {
        let stft = Stft::new(Field::Real, &Window::Hann.weights(16), hop, size)?;
        stft.inverse(&stft.forward(&[1.0; 100])?, length).map(drop)
    };
    assert_eq!(inverted(16, 16, 100), Err(Error::Uncovered { sample: 9 }));
    assert_eq!(inverted(4, 8, 100), Err(Error::Wrapped { size: 8, window: 16 }));
    assert!(matches!(inverted(4, 16, 200), Err(Error::WrongSize { .. })));
    assert!(matches!(inverted(0, 16, 100), Err(Error::Zero(_))));
}

#[test]
fn a_frame_can_lose_its_mean() {
    for field in [Field::Real, Field::Complex] {
        let offsets = [3.0, if field == Field::Real { 3.0 } else { -5.0 }];
        let transform =
            FrameTransform::<f32>::new(field, &Window::Hann.weights(21), 32).without_mean();
        let frame: Vec<f32> = offsets.into_iter().cycle().take(transform.width()).collect();
        let mut scratch = FrameScratch::default();
        assert!(transform.spectrum(&frame, &mut scratch).iter().all(|bin| bin.norm() < 1e-5));
    }
}

#[test]
fn a_reassigned_spectrogram_keeps_its_total_and_follows_a_chirp() {
    let (signal, track) = chirp(2000);
    let stft = Stft::new(Field::Complex, &Window::Hann.weights(128), 4, 256).unwrap();
    let values: &[f64] = bytemuck::cast_slice(&signal);
    let [plain, moved] = [stft.spectrogram(values).unwrap(), stft.reassigned(values).unwrap()];
    assert!((moved.iter().sum::<f64>() / plain.iter().sum::<f64>() - 1.0).abs() < 1e-12);
    let (times, frequencies) = (stft.times(2000, 1.0), stft.frequencies(1.0));
    assert!(concentration(&plain, &times, &frequencies, &track) < 0.6);
    assert!(concentration(&moved, &times, &frequencies, &track) > 0.999);
}

#[test]
fn a_click_is_reassigned_to_its_own_time() {
    let mut click = vec![0.0; 300];
    click[140] = 1.0;
    let stft = Stft::new(Field::Real, &Window::Blackman.weights(64), 1, 64).unwrap();
    let image = stft.reassigned(&click).unwrap();
    assert!(image[140 * 33..141 * 33].iter().sum::<f64>() / image.iter().sum::<f64>() > 0.999_999);

    // Both a direct filter and one by FFT.
    for time_window in [9, 151] {
        let kernel = Kernel::SmoothedPseudoWignerVille { lag_window: 31, time_window };
        let plan = Plan::new(kernel, 300, Grid { bins: 32, time_step: 1 }).unwrap();
        let image = plan.reassigned(&complex(&click, Field::Real)).unwrap();
        assert!(largest_difference(&image[140 * 32..141 * 32], &[1.0; 32]) < 1e-9);
    }
}

#[test]
fn a_reassigned_wigner_distribution_keeps_its_total_and_follows_a_chirp() {
    let (signal, track) = chirp(400);
    let kernel = Kernel::SmoothedPseudoWignerVille { lag_window: 61, time_window: 41 };
    let plan = Plan::with_window(kernel, Window::Hann, 400, Grid::full(400)).unwrap();
    let [plain, moved] = [plan.compute(&signal).unwrap(), plan.reassigned(&signal).unwrap()];
    assert!((moved.iter().sum::<f64>() / plain.iter().sum::<f64>() - 1.0).abs() < 1e-12);
    let (times, frequencies) = (plan.times(1.0), plan.frequencies(1.0));
    assert!(concentration(&plain, &times, &frequencies, &track) < 0.3);
    assert!(concentration(&moved, &times, &frequencies, &track) > 0.99);
    let unsuited = Plan::new(Kernel::Page, 400, Grid::full(400)).unwrap();
    assert_eq!(unsuited.reassigned(&signal).unwrap_err(), Error::NotReassignable);
}

#[test]
fn reassignment_does_not_depend_on_the_threads() {
    let stft = Stft::new(Field::Real, &Window::Hann.weights(256), 16, 256).unwrap();
    let noise = Random::new(0, 0).normals(60_000);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| stft.reassigned(&noise).unwrap())
    });
    assert!(*one == *three);
}

#[test]
fn a_ridge_is_the_best_of_all_paths() {
    let (times, bins) = (5, 6_usize);
    for (seed, penalty) in (0..).zip([0.001, 0.05, 0.3, 1.0, 50.0]) {
        let image: Vec<f64> =
            Random::new(seed, 0).normals(times * bins).iter().map(|x| x * x).collect();
        let cost = |path: &Vec<usize>| {
            let jumps = path.array_windows().map(|[a, b]| penalty * a.abs_diff(*b).pow(2) as f64);
            let values = path.iter().enumerate().map(|(time, bin)| -image[time * bins + bin].ln());
            jumps.chain(values).sum::<f64>()
        };
        let path =
            |code: usize| (0..times).map(|time| code / bins.pow(time as u32) % bins).collect();
        let best = (0..bins.pow(times as u32)).map(path).min_by(|a, b| cost(a).total_cmp(&cost(b)));
        let found = Ridges { penalty, ..Ridges::default() }.find(&image, bins).unwrap();
        assert_eq!(Some(&found[0]), best.as_ref());
    }
}

#[test]
fn a_second_ridge_avoids_the_first() {
    let mut row = [0.01; 30];
    (row[7], row[8], row[20]) = (9.0, 8.0, 1.0);
    let found = Ridges { count: 2, ..Ridges::default() }.find(&row.repeat(4), 30).unwrap();
    assert_eq!(found, [[7; 4], [20; 4]]);
    assert!(matches!(Ridges::default().find(&[f64::NAN], 1), Err(Error::Image { .. })));
}

#[test]
fn one_frame_is_a_row_of_the_transform() {
    let (noise, window) = (Random::new(0, 0).normals(100), Window::Hamming.weights(21));
    let rows = Stft::new(Field::Real, &window, 30, 46).unwrap().forward(&noise).unwrap();
    let mut scratch = FrameScratch::default();
    let alone =
        FrameTransform::new(Field::Real, &window, 46).spectrum(&noise[20..41], &mut scratch);
    assert!(alone.iter().zip(&rows[24..]).all(|(a, b)| (a - b).norm() < 1e-12));
}
