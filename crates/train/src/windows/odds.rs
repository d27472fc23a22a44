//! The odds of several kinds: a multinomial logistic regression on their held-out scores, with one
//! slope for them all, and one offset against noise.

use sigdet_core::Kinds;
use sigdet_numeric::{evenly, log_sum_exp, median, sum};
use sigdet_pipeline::Odds;
use sigdet_stats::{Calibration, Link};

use crate::logistic::logistic;

/// Enough windows to fit two numbers to.
const MOST_WINDOWS: usize = 10_000;
/// The steps of the bisection for the offset.
const HALVINGS: usize = 40;
/// The slopes that are tried reach this many steps to each side of one per usual score.
const SLOPE_STEPS: i32 = 20;
const STEPS_PER_DOUBLING: f64 = 4.0;

/// The scores of a window, and its kind or nothing for noise.
type Outcome<'a> = (&'a [f64], Option<usize>);

/// From the score of each kind, window after window.
pub(super) fn fit(by_kind: &[f64], kinds: &[Option<usize>]) -> Odds {
    let count = by_kind.len() / kinds.len();
    let has_noise = kinds.contains(&None);
    let outcome = |window: usize| (&by_kind[window * count..][..count], kinds[window]);
    let outcomes: Vec<Outcome<'_>> = evenly(kinds.len(), MOST_WINDOWS).map(outcome).collect();
    // As in Platt's scaling, one window's worth of doubt keeps the slope finite if none is wrong.
    let doubt = 1.0 / (outcomes.len() + 1) as f64;
    let noise = kinds.iter().filter(|kind| kind.is_none()).count();
    let noise_share =
        (1.0 - doubt) * noise as f64 / kinds.len() as f64 + doubt / (count + 1) as f64;

    let with_slope = |slope: f64| {
        let signal = has_noise.then(|| {
            let intercept = offset(&outcomes, slope, noise_share);
            Calibration { link: Link::Identity, centre: 0.0, scale: 1.0, slope, intercept }
        });
        let odds = Odds { signal, sharpness: slope };
        (outcomes.iter().map(|&own| loss(&odds, own, doubt)).sum::<f64>(), odds)
    };
    let sizes = outcomes.iter().flat_map(|(scores, _)| *scores).map(|score| score.abs());
    let unit = median(sizes.filter(|size| size.is_normal()).collect()).unwrap_or(1.0);
    let slopes = (-SLOPE_STEPS..=SLOPE_STEPS)
        .map(|step| (f64::from(step) / STEPS_PER_DOUBLING).exp2() / unit);
    let best = slopes.map(with_slope).min_by(|a, b| a.0.total_cmp(&b.0));
    best.expect("some slopes are tried").1
}

fn loss(odds: &Odds, (scores, kind): Outcome<'_>, doubt: f64) -> f64 {
    let all = odds.log_probabilities(scores);
    let possible = &all[usize::from(odds.signal.is_none())..];
    let of_truth = all[Kinds::column(kind)];
    -(1.0 - doubt) * of_truth - doubt * sum(possible) / possible.len() as f64
}

/// The offset with the least loss, which is the one that expects as much noise as there is.
fn offset(outcomes: &[Outcome<'_>], slope: f64, noise_share: f64) -> f64 {
    /// Beyond the range of the log odds by this much, every window is given one answer.
    const CERTAIN: f64 = 20.0;
    let against_noise = |(scores, _): &Outcome<'_>| {
        log_sum_exp(&scores.iter().map(|score| slope * score).collect::<Vec<_>>())
    };
    let odds: Vec<f64> = outcomes.iter().map(against_noise).collect();
    let reach = CERTAIN + odds.iter().map(|own| own.abs()).fold(0.0, f64::max);
    let [mut low, mut high] = [-reach, reach];
    for _ in 0..HALVINGS {
        let middle = low.midpoint(high);
        let expected: f64 = odds.iter().map(|own| logistic(-(own + middle))).sum();
        if expected > noise_share * odds.len() as f64 {
            low = middle;
        } else {
            high = middle;
        }
    }
    low.midpoint(high)
}
