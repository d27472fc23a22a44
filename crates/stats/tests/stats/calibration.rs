use std::f64::consts::LN_2;

use sigdet_stats::*;

use crate::{assert_close, binormal};

fn held_out(scores: &[f64], labels: &[bool]) -> HeldOut {
    HeldOut::new((0..scores.len()).collect(), scores.to_vec(), labels.to_vec()).unwrap()
}

fn mapped(scores: &[f64], function: impl Fn(f64) -> f64) -> Vec<f64> {
    scores.iter().copied().map(function).collect()
}

#[test]
fn the_true_log_odds_and_link_are_found() {
    let (scores, labels) = binormal(100_000, 2.0, 1);
    let least = scores.iter().copied().fold(0.0, f64::min);
    let warps: [(Link, &dyn Fn(f64) -> f64); 2] =
        [(Link::Identity, &|x| x), (Link::SquareRoot, &|x| (x - least).powi(2))];
    for (link, warp) in warps {
        let result = held_out(&mapped(&scores, warp), &labels);
        assert_eq!(result.calibration().link, link);
        // The log odds are 2x - 2, with a standard error of 0.015 at the means.
        for x in [0.0, 2.0] {
            assert!((result.calibration().log_odds(warp(x)) - (2.0 * x - 2.0)).abs() < 0.06);
        }
        assert!((warp(0.98)..warp(1.02)).contains(&result.threshold()));
        assert!((result.error_rate() - q(1.0)).abs() < 4.0 * (q(1.0) / 1e5).sqrt());
    }
}

#[test]
fn the_scale_and_origin_of_the_scores_do_not_matter() {
    let (scores, labels) = binormal(600, 2.0, 2);
    for scores in [mapped(&scores, f64::exp), mapped(&scores, |x| (x + 4.0).powi(2)), scores] {
        let plain = held_out(&scores, &labels);
        for (factor, shift) in [(1e-42, 0.0), (1e18, 1e18), (1e-42, -1e-38), (1e200, 0.0)] {
            let moved = held_out(&mapped(&scores, |x| factor * x + shift), &labels);
            assert_close(moved.log_loss(), plain.log_loss(), 1e-7);
            assert_close(moved.threshold(), factor * plain.threshold() + shift, 1e-7);
        }
    }
}

#[test]
fn one_huge_score_does_little_harm() {
    let (scores, labels) = binormal(600, 2.0, 3);
    let clean = held_out(&scores, &labels);
    for (index, outlier) in [(1, 1e7), (0, 1e7), (1, f64::INFINITY)] {
        let mut scores = scores.clone();
        scores[index] = outlier;
        let result = held_out(&scores, &labels);
        assert!(result.log_loss() < clean.log_loss() + 0.1, "{result:?}");
        assert!((result.threshold() - 1.0).abs() < 0.25);
    }
}

#[test]
fn separated_classes_are_cut_midway_with_finite_odds() {
    let result =
        held_out(&[0.0, 0.0, 0.0, 0.0, 0.0, 4.0], &[false, false, false, false, false, true]);
    assert_close(result.calibration().probability(4.0), 2.0 / 3.0, 1e-4);
    assert_close(result.calibration().probability(0.0), 1.0 / 7.0, 1e-4);
    assert_eq!((result.threshold(), result.error_rate()), (2.0, 0.0));
    // No float lies between these.
    assert_eq!(held_out(&[1.0, 1_f64.next_up()], &[false, true]).error_rate(), 0.0);
}

#[test]
fn useless_scores_have_no_slope_and_never_detect() {
    let (reversed, labels) = binormal(200, -2.0, 4);
    for scores in [reversed, vec![7.0; 200], vec![f64::NEG_INFINITY; 200]] {
        let result = held_out(&scores, &labels);
        assert_eq!((result.calibration().slope, result.threshold()), (0.0, f64::INFINITY));
        assert_close(result.log_loss(), LN_2, 1e-12);
    }
    assert_eq!(held_out(&[0.0; 3], &[true, true, false]).threshold(), f64::NEG_INFINITY);
    assert_eq!(Calibration::fit(&[], &[]).log_odds(1.0), 0.0);
}

#[test]
fn a_misfit_gives_way_to_the_best_cut() {
    // The odds jump at 900, but scattered signal below it flattens any logistic curve.
    let scores: Vec<f64> = (0..1000).map(f64::from).collect();
    let labels: Vec<bool> = (0..1000).map(|index| index >= 900 || index % 3 == 1).collect();
    assert!((897.0..900.0).contains(&held_out(&scores, &labels).threshold()));
}
