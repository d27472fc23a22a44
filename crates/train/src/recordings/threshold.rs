//! The threshold with the best F1 on held-out peaks, each given as its score and whether it is
//! right.
//!
//! Scores are blurred first, as another day would move them. That puts the threshold well inside
//! a range of those that do about equally well.

use sigdet_numeric::quantile;

use crate::logistic::logistic;
use crate::reliability::Reliability;

/// The thresholds that are tried.
const STEPS: u32 = 300;

/// The threshold on log odds that suits most tasks. A fixed one was best at this value, over
/// twelve real tasks, and within .005 of the mean F1 from -0.6 to -0.2.
const USUAL_ODDS: f64 = -0.4;
const ODDS_RANGE: [f64; 2] = [-4.0, 2.0];
const ODDS_BLUR: f64 = 0.3;
/// The F1 that a threshold one unit from the usual must gain, besides one mark's worth. On the same
/// tasks, held-out time misled by about this much.
const CAUTION: f64 = 0.05;
/// The blur of other scores, as a share of the way from the background to the weaker events.
const RELATIVE_BLUR: f64 = 0.07;

/// For scores that are log odds of an event.
pub(super) fn of_log_odds(peaks: &[(f64, bool)], marks: usize) -> f64 {
    let pull = CAUTION + 1.0 / marks as f64;
    best(ODDS_RANGE, |threshold| {
        blurred_f1(peaks, marks, threshold, ODDS_BLUR) - pull * (threshold - USUAL_ODDS).powi(2)
    })
}

/// For log odds, where the peaks that were checked are few, and were picked by their scores. Their
/// F1 then says nothing, but the chance that one of some score is right does not depend on that.
pub(super) fn of_verdicts(peaks: &[(f64, bool)]) -> f64 {
    Reliability::fit(USUAL_ODDS, 1.0, peaks).even_score().clamp(ODDS_RANGE[0], ODDS_RANGE[1])
}

/// For scores of any scale. Most grow as a power does, so the search is over their square roots.
pub(super) fn of_any_scores(peaks: &[(f64, bool)], marks: usize) -> f64 {
    let scores = |wanted: bool| -> Vec<f64> {
        peaks.iter().filter(|(_, is_right)| *is_right == wanted).map(|(score, _)| *score).collect()
    };
    let (mut wrong, mut right) = (scores(false), scores(true));
    let [lowest, weak, strong] = [0.0, 0.25, 0.75].map(|share| quantile(&mut right, share));
    if right.is_empty() {
        return f64::INFINITY;
    }
    // With no wrong peak at all, the events' own spread has to stand for the way to the background.
    let background =
        if wrong.is_empty() { lowest - 2.0 * (strong - lowest) } else { quantile(&mut wrong, 0.5) };
    let origin = background.min(lowest);
    let root = |score: f64| (score - origin).abs().sqrt().copysign(score - origin);
    let roots: Vec<(f64, bool)> =
        peaks.iter().map(|&(score, is_right)| (root(score), is_right)).collect();
    let blur = RELATIVE_BLUR * root(weak);
    if blur == 0.0 {
        return origin.next_down();
    }
    let range = [-4.0 * blur, root(strong).min(4.0 * root(weak))];
    let chosen = best(range, |threshold| blurred_f1(&roots, marks, threshold, blur));
    origin + chosen * chosen.abs()
}

fn blurred_f1(peaks: &[(f64, bool)], marks: usize, threshold: f64, blur: f64) -> f64 {
    let (mut right, mut all) = (0.0, 0.0);
    for &(score, is_right) in peaks {
        let passes = logistic((score - threshold) / blur);
        right += passes * f64::from(is_right);
        all += passes;
    }
    2.0 * right / (marks as f64 + all)
}

fn best([low, high]: [f64; 2], worth: impl Fn(f64) -> f64) -> f64 {
    let thresholds =
        (0..=STEPS).map(|step| low + (high - low) * f64::from(step) / f64::from(STEPS));
    let rated = thresholds.map(|threshold| (worth(threshold), threshold));
    rated.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(low, |(_, threshold)| threshold)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn peaks(wrong: [f64; 2], right: [f64; 2], count: u32) -> Vec<(f64, bool)> {
        let spread = |[low, high]: [f64; 2], is_right| {
            (0..count).map(move |step| {
                (low + (high - low) * f64::from(step) / f64::from(count), is_right)
            })
        };
        spread(wrong, false).chain(spread(right, true)).collect()
    }

    #[test]
    fn many_marks_move_the_usual_threshold_and_few_do_not() {
        let threshold =
            |count| of_log_odds(&peaks([-3.0, -2.5], [-1.2, 0.0], count), count as usize);
        assert!(
            threshold(500) < -1.2 && threshold(4) > -1.1,
            "{} {}",
            threshold(500),
            threshold(4)
        );
    }

    #[test]
    fn in_a_wide_gap_the_threshold_is_about_midway_in_amplitude_at_any_scale() {
        for unit in [1e-9, 1.0, 1e12] {
            let threshold =
                of_any_scores(&peaks([0.0, unit], [900.0 * unit, 1100.0 * unit], 50), 50);
            assert!((200.0..300.0).contains(&(threshold / unit)), "{threshold}");
        }
        assert!(of_any_scores(&[(3.0, true); 5], 5) < 3.0);
    }
}
