use std::f64::consts::SQRT_2;

use sigdet_stats::*;

use crate::{CONFIDENCE, assert_close, binormal};

#[test]
fn ties_move_together_and_both_ends_are_there() -> Result<(), Error> {
    let roc = Roc::new(&[0.3, 0.5, 0.7, 1.0, 1.0], &[false, false, true, true, false])?;
    let points =
        roc.points().iter().map(|p| (p.threshold, 3.0 * p.false_alarm_rate, p.detection_rate));
    let expected = [
        (1.0, 0.0, 0.0),
        (0.7, 1.0, 0.5),
        (0.5, 1.0, 1.0),
        (0.3, 2.0, 1.0),
        (f64::NEG_INFINITY, 3.0, 1.0),
    ];
    assert_eq!(points.collect::<Vec<_>>(), expected);
    assert_eq!(roc.auc(), 0.75);
    assert_eq!(
        [-1.0, 0.3, 0.34, 1.0].map(|rate| roc.detection_rate_at(rate)),
        [0.0, 0.0, 1.0, 1.0]
    );
    Ok(())
}

#[test]
fn the_curve_and_its_area_match_direct_counts() -> Result<(), Error> {
    let (mut scores, labels) = binormal(300, 1.0, 1);
    // Rounding makes ties, and zeros of both signs.
    scores.iter_mut().for_each(|score| *score = (*score * 3.0).round());
    scores[..4].copy_from_slice(&[
        f64::INFINITY,
        f64::INFINITY,
        f64::NEG_INFINITY,
        f64::NEG_INFINITY,
    ]);
    let roc = Roc::new(&scores, &labels)?;
    for point in roc.points().iter().rev().skip(1) {
        let counts = Confusion::at(&scores, &labels, point.threshold);
        assert_eq!(point.false_alarm_rate, counts.false_alarm_rate());
        assert_eq!(point.detection_rate, counts.detection_rate());
    }
    let class = |label: usize| scores.iter().skip(label).step_by(2);
    let wins =
        class(1).flat_map(|s| class(0).map(move |n| f64::from(s > n).midpoint(f64::from(s >= n))));
    assert_close(auc(&scores, &labels)?, wins.sum::<f64>() / 22_500.0, 1e-15);
    Ok(())
}

#[test]
fn the_interval_covers_the_true_area_without_excess() -> Result<(), Error> {
    const TRIALS: u32 = 2000;
    for shift in [0.0, 1.5, 3.5] {
        let mut covered = 0;
        for seed in 0..TRIALS {
            let (scores, labels) = binormal(80, shift, seed.into());
            let interval = Roc::new(&scores, &labels)?.auc_interval(CONFIDENCE);
            covered += u32::from(interval.contains(q(-shift / SQRT_2)));
        }
        let excess = f64::from(covered) / f64::from(TRIALS) - 0.95;
        let tolerance = 4.0 * (0.95 * 0.05 / f64::from(TRIALS)).sqrt();
        // Near an area of one the interval is conservative.
        assert!(excess > -tolerance && (excess < tolerance || shift > 0.0), "{shift}: {excess}");
    }
    Ok(())
}

#[test]
fn a_perfect_area_keeps_an_interval() -> Result<(), Error> {
    let (scores, labels) = binormal(40, 100.0, 1);
    let Interval { low, high } = Roc::new(&scores, &labels)?.auc_interval(CONFIDENCE);
    assert!((0.85..0.97).contains(&low) && high == 1.0, "{low} to {high}");
    Ok(())
}

#[test]
fn bad_scores_and_labels_are_refused() {
    let message = |scores: &[f64], labels: &[bool]| auc(scores, labels).unwrap_err().to_string();
    assert_eq!(message(&[0.0, f64::NAN], &[true, false]), "score 2 is NaN, but must be a number");
    assert_eq!(message(&[0.0], &[true, false]), "the number of labels is 2, but must be 1");
    assert!(message(&[0.0], &[true]).contains("only one class"));
}
