//! The fitted detectors against the distributions and laws that they stand for.

use std::f64::consts::TAU;

use sigdet_core::Probability;
use sigdet_srm::eigen::{self, Structure};
use sigdet_srm::wigner::{self, Criterion, Resolution, Search, Selection};
use sigdet_srm::{
    Complex64, Examples, Field, Folds, Kernel, Random, Scorer, Shape, Unmonitored, Windows,
};
use sigdet_stats::auc;
use sigdet_tfr::{Grid, HalfBand, Plan};

/// A tone of random phase in every other window. Complex ones are at a negative frequency.
fn tones(count: usize, shape: Shape, scale: f64, seed: u64) -> Examples<'static> {
    let mut random = Random::new(seed, 0);
    let mut values = random.normals(count * shape.width());
    for window in values.chunks_mut(shape.width()).skip(1).step_by(2) {
        let phase = TAU * random.uniform();
        for (time, sample) in window.chunks_mut(shape.field.values_per_sample()).enumerate() {
            let tone = Complex64::from_polar(
                6.0 / (shape.width() as f64).sqrt(),
                phase - 1.3 * time as f64,
            );
            sample.iter_mut().zip([tone.re, tone.im]).for_each(|(value, part)| *value += part);
        }
    }
    values.iter_mut().for_each(|value| *value *= scale);
    let labels: Vec<bool> = (0..count).map(|window| window % 2 == 1).collect();
    Examples::new(Windows::new(values, shape).unwrap(), labels).unwrap()
}

fn folds(examples: &Examples<'_>) -> Folds {
    Folds::stratified(examples.labels(), 4, 0).unwrap()
}

fn quick_search() -> wigner::Settings {
    let resolution = Resolution::Cells(Search::new(vec![1, 3, 6], 6).unwrap());
    wigner::Settings { resolution, ..Default::default() }
}

fn fit_wigner(examples: &Examples<'_>, settings: &wigner::Settings) -> wigner::Fit {
    wigner::fit(examples, settings, Selection::Validation(&folds(examples)), &Unmonitored).unwrap()
}

fn fit_eigen(examples: &Examples<'_>, structures: &[Structure]) -> eigen::Fit {
    let settings = eigen::Settings { structures: structures.to_vec(), ..Default::default() };
    eigen::fit(examples, &settings, &folds(examples), &Unmonitored).unwrap()
}

fn test_auc(scorer: &dyn Scorer) -> f64 {
    let test = tones(2000, scorer.shape(), 1.0, 99);
    auc(&scorer.score(test.windows()).unwrap(), test.labels()).unwrap()
}

#[test]
fn the_form_gives_the_inner_product_with_the_reference() {
    for shape in [Shape::real(12), Shape::complex(7)] {
        let examples = tones(120, shape, 1.0, 1);
        let side = shape.width();
        let level = examples.windows().values().iter().map(|value| value * value).sum::<f64>()
            / (120 * side) as f64;
        let half_band =
            if shape.field == Field::Real { HalfBand::real(12) } else { HalfBand::complex(7) };
        let signals = half_band.unwrap().apply(examples.windows().values()).unwrap();
        for name in Kernel::NAMES {
            let kernel = Kernel::named(name, side).unwrap();
            let images = Plan::new(kernel.clone(), side, Grid::full(side))
                .unwrap()
                .compute(&signals)
                .unwrap();
            for resolution in [Resolution::Full, quick_search().resolution] {
                let fit = fit_wigner(
                    &examples,
                    &wigner::Settings { kernel: kernel.clone(), resolution, ..Default::default() },
                );
                let scores = fit.form.score(examples.windows()).unwrap();
                for (score, image) in scores.iter().zip(images.chunks(side * side)) {
                    let product: f64 =
                        image.iter().zip(&fit.reference.weights).map(|(a, b)| a * b).sum();
                    assert!((score - product / level - fit.form.offset()).abs() < 1e-8, "{name}");
                }
                let signal_mean = scores.iter().skip(1).step_by(2).sum::<f64>() / 60.0;
                assert!((signal_mean - 0.5).abs() < 1e-6, "{name}: {signal_mean}");
            }
        }
    }
}

#[test]
fn moyal_s_identity_agrees_with_the_distributions_themselves() {
    let examples = tones(60, Shape::real(21), 1.0, 2);
    let [closed, summed] = [Kernel::WignerVille, Kernel::Custom { weights: vec![vec![1.0]; 11] }]
        .map(|kernel| {
            let settings = wigner::Settings {
                kernel,
                resolution: Resolution::Full,
                criterion: Criterion::Fisher,
                seed: 0,
            };
            fit_wigner(&examples, &settings).form.lower_triangle()
        });
    assert!(closed.iter().zip(summed).all(|(a, b)| (a - b).abs() < 1e-10));
}

#[test]
fn every_selection_finds_cells_that_beat_the_energy_detector() {
    let examples = tones(1500, Shape::real(80), 1.0, 3);
    let (cross, single) =
        (folds(&examples), Folds::holdout(examples.labels(), None, 0.3, 0).unwrap());
    let validations = [&cross, &single].map(Selection::Validation);
    for selection in
        validations.into_iter().chain([Selection::VapnikChervonenkis, Selection::DescriptionLength])
    {
        let fit = wigner::fit(&examples, &quick_search(), selection, &Unmonitored).unwrap();
        assert!(fit.reference.partition.unwrap().sites.len() > 1, "{selection:?}");
        // The energy detector has 0.83.
        assert!(test_auc(&fit.form) > 0.9, "{selection:?}");
    }
}

#[test]
fn eigen_finds_a_tone_with_few_filters_at_any_scale() {
    for shape in [Shape::real(31), Shape::complex(16)] {
        let fit =
            |scale| fit_eigen(&tones(600, shape, scale, 4), &eigen::Settings::default().structures);
        let plain = fit(1.0);
        assert!(plain.bank.filters().len() <= 3, "{:?}", plain.log_losses);
        assert!(test_auc(&plain.bank) > 0.98);
        for scale in [1e-21, 1e9] {
            let same = |(a, b): (&f64, &f64)| (a - b).abs() < 1e-6;
            assert!(fit(scale).held_out.scores().iter().zip(plain.held_out.scores()).all(same));
        }
    }
}

#[test]
fn sliding_equals_scoring_the_windows_cut_out() {
    for (shape, scale) in [(Shape::real(19), 1e-21), (Shape::complex(10), 1e30)] {
        let examples = tones(200, shape, scale, 5);
        let bank = fit_eigen(&examples, &[Structure::KnownPhase(2)]).bank;
        let form = fit_wigner(&examples, &quick_search()).form;
        for (scorer, hop) in [(&bank as &dyn Scorer, 1), (&bank, 7), (&form, 1)] {
            let step = hop * shape.field.values_per_sample();
            let recording = &examples.windows().values()[..250 * step + shape.width()];
            let windows: Vec<f64> =
                recording.windows(shape.width()).step_by(step).flatten().copied().collect();
            let expected = scorer.score(&Windows::new(windows, shape).unwrap()).unwrap();
            let mut scores = vec![0.0; expected.len()];
            scorer.slide(recording, hop, &mut scores);
            let largest = expected.iter().fold(0.0, |largest, score| score.abs().max(largest));
            assert!(scores.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 2e-6 * largest));
        }
    }
}

#[test]
fn the_exact_law_gives_the_simulated_false_alarm_rate() {
    let (shape, count) = (Shape::real(10), 200_000);
    let examples = tones(300, shape, 2.0, 6);
    let noise: Vec<f64> =
        Random::new(7, 0).normals(count * 10).iter().map(|value| 2.0 * value).collect();
    let form = fit_wigner(&examples, &quick_search()).form;
    let [known, random] = [Structure::KnownPhase(2), Structure::RandomPhase(2)]
        .map(|s| fit_eigen(&examples, &[s]).bank);
    for bank in [&known, &random, form.filter_bank()] {
        let threshold =
            bank.law_in_white_noise(2.0).unwrap().threshold(Probability::new(0.05).unwrap());
        let scores = bank.score(&Windows::real(&noise[..], 10).unwrap()).unwrap();
        let rate = scores.iter().filter(|&&score| score > threshold).count() as f64 / count as f64;
        assert!((rate - 0.05).abs() < 4.0 * (0.05 * 0.95 / count as f64).sqrt(), "{rate}");
    }
}

#[test]
fn a_seed_gives_one_model_on_any_number_of_threads() {
    let examples = tones(300, Shape::real(70), 1.0, 8);
    let on_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fit_wigner(&examples, &quick_search()).form.lower_triangle())
    };
    assert_eq!(on_threads(1), on_threads(3));
}

#[test]
fn windows_without_any_spread_train() {
    for level in [0.0, 1.0] {
        let labels: Vec<bool> = (0..40).map(|window| window % 2 == 1).collect();
        let values: Vec<f64> =
            labels.iter().flat_map(|&label| [level * f64::from(label); 6]).collect();
        let examples = Examples::new(Windows::real(values, 6).unwrap(), labels).unwrap();
        let full = wigner::Settings { resolution: Resolution::Full, ..Default::default() };
        let errors = [
            fit_wigner(&examples, &quick_search()).selected_on.error_rate(),
            fit_wigner(&examples, &full).selected_on.error_rate(),
            fit_eigen(&examples, &eigen::Settings::default().structures).held_out.error_rate(),
        ];
        assert_eq!(errors, [0.5 - level / 2.0; 3]);
    }
}
