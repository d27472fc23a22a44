//! The margin that a new group needs, from how the groups at hand differ.
//!
//! This is a random-effects model. Each group shifts the upper tail of the scores by an amount that
//! is normal across groups. It works on cube roots, which make powers nearly normal (Wilson and
//! Hilferty, 1931), and change little else.

use sigdet_numeric::{quantile, sum};
use sigdet_stats::{beta_cdf, beta_quantile, inverse_chi_square_tail, invert_decreasing, q};

use super::{Alarm, Group, Pool, Terms};

/// A tail holds this many times the alarms that the rate allows, so its mean is near the threshold.
const TAIL: f64 = std::f64::consts::E;
/// A usual group's tail has at least this many scores, unless that is too far from the threshold.
const LEAST_TAIL: f64 = 15.0;
const DEEPEST_TAIL: f64 = 30.0;
/// The square of an exponential excess tells this many degrees of freedom about its variance.
const DEGREES_PER_SCORE: f64 = 0.4;
/// Finding a difference where there is none costs detections, the more so the fewer the groups.
/// Its chance is this over the square of the factor on the margin: 1% for two, 14% for ten.
const CAUTION: f64 = 0.5;

/// A clear difference between groups.
pub(super) struct Spread {
    /// The groups, each less its shift.
    pub(super) aligned: Pool,
    /// Whether a usual group may have one alarm or more.
    pub(super) has_large_groups: bool,
    roots: Roots,
    /// The deviation of the shifts, and the number of groups that it was measured on.
    deviation: f64,
    groups: f64,
    /// The mean of the tails.
    centre: f64,
}

/// The scale on which shifts are measured.
#[derive(Clone, Copy)]
struct Roots {
    origin: f64,
}

impl Roots {
    fn of(self, score: f64) -> f64 {
        (score - self.origin).cbrt()
    }

    fn score(self, root: f64) -> f64 {
        self.origin + root.powi(3)
    }
}

/// The highest scores of a group.
#[derive(Clone, Copy)]
struct Tail {
    count: f64,
    mean: f64,
    /// The variance of that mean by sampling alone, times the count.
    variance: f64,
}

impl Tail {
    fn of(group: &Group, count: usize, roots: Roots) -> Option<Self> {
        let base = roots.of(group.alarms.get(count).filter(|_| count > 0)?.score);
        let excesses = group.alarms[..count].iter().map(|alarm| roots.of(alarm.score) - base);
        let (total, squares) =
            excesses.fold((0.0, 0.0), |sums, own| (sums.0 + own, sums.1 + own * own));
        let variance = (squares - total * total / group.alarms.len() as f64) / count as f64;
        Some(Self { count: count as f64, mean: base + total / count as f64, variance })
    }
}

impl Spread {
    /// `None` if the groups differ no more than samples of one would.
    pub(super) fn measure(groups: &[Group], terms: Terms) -> Option<Self> {
        let usual_size =
            quantile(&mut groups.iter().map(|own| own.exposure).collect::<Vec<_>>(), 0.5);
        let density = (LEAST_TAIL / usual_size).clamp(TAIL * terms.rate, DEEPEST_TAIL * terms.rate);
        let lowest = groups.iter().filter_map(|group| Some(group.alarms.last()?.score));
        let roots = Roots { origin: lowest.reduce(f64::min)? };
        let tail = |group: &Group| {
            let count = ((density * group.exposure).round() as usize).min(group.alarms.len() / 2);
            Tail::of(group, count, roots)
        };
        let tails: Vec<Option<Tail>> = groups.iter().map(tail).collect();
        let known: Vec<Tail> = tails.iter().flatten().copied().collect();
        let Components { centre, between, within } = Components::of(&known, terms)?;

        let align = |(group, tail): (&Group, &Option<Tail>)| {
            // The part of a group's difference that is not down to sampling.
            let shift =
                |tail: Tail| (tail.mean - centre) * between / (between + within / tail.count);
            let shift = tail.map_or(0.0, shift);
            let moved =
                |own: &Alarm| Alarm { score: roots.score(roots.of(own.score) - shift), ..*own };
            Group { exposure: group.exposure, alarms: group.alarms.iter().map(moved).collect() }
        };
        Some(Self {
            aligned: Pool::of(&groups.iter().zip(&tails).map(align).collect::<Vec<_>>()),
            has_large_groups: terms.rate * usual_size >= 1.0,
            roots,
            deviation: between.sqrt(),
            groups: known.len() as f64,
            centre,
        })
    }

    /// The threshold at which one new group keeps the rate, and so do many together. It takes the
    /// one that the aligned groups need.
    pub(super) fn threshold(&self, aligned_threshold: f64, terms: Terms) -> f64 {
        let Self { roots, deviation, groups, centre, .. } = *self;
        let expected = terms.rate * self.aligned.exposure;
        let estimate = roots.of(self.aligned.passing(expected as usize));
        // A change of level moves high scores most, and a tail may lie well below the threshold.
        let deviation = deviation * (estimate / centre).max(1.0);
        let for_one = prediction_factor(groups, terms) * deviation;

        let degrees = groups - 1.0;
        let widest =
            deviation * (degrees / inverse_chi_square_tail(degrees, terms.confidence.get())).sqrt();
        let scores: Vec<f64> = self.aligned.alarms.iter().map(|own| roots.of(own.score)).collect();
        let alarms = |root: f64| scores.iter().map(|own| q((root - own) / widest)).sum();
        let at_widest = invert_decreasing(alarms, expected, estimate + for_one) - estimate;
        let for_many =
            at_widest.max(0.0).hypot(student(degrees, terms) * deviation / groups.sqrt());
        roots.score(roots.of(aligned_threshold) + for_one.max(for_many))
    }
}

/// The variance between groups and within them, by DerSimonian and Laird's moments.
struct Components {
    centre: f64,
    between: f64,
    within: f64,
}

impl Components {
    /// `None` unless Fisher's test finds a difference.
    fn of(tails: &[Tail], terms: Terms) -> Option<Self> {
        let degrees = tails.len().checked_sub(1).filter(|&degrees| degrees > 0)? as f64;
        let weighted = |value: &dyn Fn(&Tail) -> f64| {
            sum(&tails.iter().map(|tail| tail.count * value(tail)).collect::<Vec<_>>())
        };
        let count = weighted(&|_| 1.0);
        let centre = weighted(&|tail| tail.mean) / count;
        let within = weighted(&|tail| tail.variance) / count;
        let scatter = weighted(&|tail| (tail.mean - centre).powi(2));
        let between = (scatter - degrees * within) / (count - weighted(&|tail| tail.count) / count);

        let within_degrees = DEGREES_PER_SCORE * count;
        let within_share = within_degrees * within / (within_degrees * within + scatter);
        let by_chance = beta_cdf(within_degrees / 2.0, degrees / 2.0, within_share);
        let significance = CAUTION / prediction_factor(degrees + 1.0, terms).powi(2);
        (between > 0.0 && by_chance < significance).then_some(Self { centre, between, within })
    }
}

/// The deviations above the mean of some groups that a new one stays under.
fn prediction_factor(groups: f64, terms: Terms) -> f64 {
    student(groups - 1.0, terms) * (1.0 + 1.0 / groups).sqrt()
}

/// The one-sided quantile of Student's law, for which `t² / (d + t²)` is Beta(1/2, d/2).
fn student(degrees: f64, terms: Terms) -> f64 {
    let share = beta_quantile(0.5, degrees / 2.0, (2.0 * terms.confidence.get() - 1.0).max(0.0));
    (degrees * share / (1.0 - share)).sqrt()
}

#[cfg(test)]
mod tests {
    use sigdet_core::Probability;

    use super::*;
    use crate::Unit;

    #[test]
    fn students_quantiles_are_those_of_the_tables() {
        let terms =
            Terms { unit: Unit::Hour, rate: 1.0, confidence: Probability::USUAL_CONFIDENCE };
        for (degrees, expected) in [(1.0, 6.3138), (4.0, 2.1318), (120.0, 1.6577)] {
            assert!((student(degrees, terms) - expected).abs() < 1e-4);
        }
    }
}
