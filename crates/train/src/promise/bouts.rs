//! How far alarms come together, in time or down a table.
//!
//! Counts of alarms that come in bouts of some size vary that many times more than those of
//! independent ones. That ratio is Pearson's dispersion, and Kish's design effect.

use sigdet_stats::inverse_chi_square_tail;

use super::{Alarm, Group, Pool, Terms, Unit};

/// The numbers of equal blocks in which alarms are counted, since bouts may be of any length.
const BLOCKS: [usize; 6] = [8, 32, 128, 512, 2048, 8192];
/// The highest alarms may all be of one bout, which shows its full size only further down.
const DEPTHS: [f64; 3] = [0.25, 0.5, 1.0];
const LEAST_DEPTH: f64 = 50.0;
/// The chance that one count takes independent alarms for bouts. There are eighteen counts.
const SIGNIFICANCE: f64 = 1e-4;
/// Pearson's law is poor for sparse counts, so this many close pairs are put down to chance.
const CHANCE_PAIRS: f64 = 5.0;

/// The alarms that are examined: twice as many as the rate allows.
fn depth(pool: &Pool, terms: Terms) -> usize {
    let depth = (2.0 * terms.rate * pool.exposure).max(LEAST_DEPTH);
    depth.min(pool.alarms.len() as f64 / 2.0) as usize
}

/// The size of a bout among the highest alarms. It is one unless they clearly come together.
pub(super) fn size(pool: &Pool, terms: Terms) -> f64 {
    largest(&pool.alarms[..depth(pool, terms)], pool.exposure, terms.unit)
}

/// The same within other groups, for the alarms that are as high as the pool's.
pub(super) fn among_seen(seen: &[Group], pool: &Pool, terms: Terms) -> f64 {
    let lowest = pool.passing(depth(pool, terms));
    let within = |group: &Group| largest(group.above(lowest), group.exposure, terms.unit);
    seen.iter().map(within).fold(1.0, f64::max)
}

fn largest(alarms: &[Alarm], exposure: f64, unit: Unit) -> f64 {
    let mut largest = 1.0_f64;
    for depth in DEPTHS {
        let highest = &alarms[..(depth * alarms.len() as f64) as usize];
        // A window has one alarm at most, so its count varies less than Poisson's.
        let (share, most_blocks) = match unit {
            Unit::Window => (highest.len() as f64 / exposure, exposure / 2.0),
            Unit::Hour => (0.0, f64::INFINITY),
        };
        for blocks in BLOCKS.into_iter().filter(|&blocks| blocks as f64 <= most_blocks) {
            let found = dispersion(highest, exposure, blocks) / (1.0 - share);
            let degrees = (blocks - 1) as f64;
            let by_chance = inverse_chi_square_tail(degrees, SIGNIFICANCE) / degrees
                + 2.0 * CHANCE_PAIRS / highest.len() as f64;
            if found > by_chance {
                largest = largest.max(found);
            }
        }
    }
    largest
}

/// The variance of the counts in equal blocks, over their mean.
fn dispersion(alarms: &[Alarm], exposure: f64, blocks: usize) -> f64 {
    let mut counts = vec![0.0; blocks];
    for alarm in alarms {
        counts[((alarm.place / exposure * blocks as f64) as usize).min(blocks - 1)] += 1.0;
    }
    let mean = alarms.len() as f64 / blocks as f64;
    counts.iter().map(|count| (count - mean).powi(2)).sum::<f64>() / (mean * (blocks - 1) as f64)
}

#[cfg(test)]
mod tests {
    use sigdet_core::{Probability, Random};

    use super::*;

    fn measured(bout: usize, draw: u64) -> f64 {
        let mut random = Random::new(draw, 0);
        let bouts = (0..2000 / bout).map(|_| (random.uniform(), random.normal()));
        let alarms = bouts.flat_map(|(place, score)| vec![Alarm { place, score }; bout]);
        let terms =
            Terms { unit: Unit::Hour, rate: 200.0, confidence: Probability::USUAL_CONFIDENCE };
        size(&Pool::new(1.0, alarms.collect()), terms)
    }

    #[test]
    fn independent_alarms_have_no_bouts_and_others_have_their_size() {
        assert!((0..200).filter(|&draw| measured(1, draw) > 1.0).count() <= 2);
        for bout in [3, 10] {
            let sizes = (0..21).map(|draw| measured(bout, draw) / bout as f64);
            let usual = sigdet_numeric::median(sizes.collect()).unwrap();
            assert!((1.0..1.5).contains(&usual), "{bout}: {usual}");
        }
    }
}
