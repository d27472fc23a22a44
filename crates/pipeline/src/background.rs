//! The background that set an hourly promise, and how another differs from it.

use sigdet_core::{Note, Probability, note};
use sigdet_numeric::median;
use sigdet_scan::{Colour, Coverage};
use sigdet_stats::poisson_upper_bound;

/// In decibels. The promise is tested against drifts of 6.
const LEVEL_TOLERANCE: f64 = 7.0;
const COLOUR_TOLERANCE: f64 = 7.0;
/// How many times more near misses a background may have. Their usual number is known to 10%.
const NEAR_MISS_TOLERANCE: f64 = 1.5;
/// Real events bring near misses too: their fainter kin, and their own edges.
const NEAR_MISSES_PER_EVENT: f64 = 1.0;

/// What the recordings that set an hourly promise were like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Background {
    /// In each band, the power of the quietest and of the loudest.
    pub colours: Option<[Colour; 2]>,
    /// A peak that is less than this below its threshold is a near miss.
    pub margin: f64,
    /// The near misses in an hour of the recording that had most.
    pub near_misses_per_hour: f64,
}

impl Background {
    /// How a scan's background falls outside this one, if it does. The scan found some `events`.
    pub fn contrast(&self, coverage: &Coverage, events: usize) -> Option<Note> {
        let differences = [self.in_peaks(coverage, events), self.in_colour(coverage)];
        let differences: Vec<String> = differences.into_iter().flatten().collect();
        (!differences.is_empty()).then(|| {
            note!(
                "its background is unlike that which set the promise, as it {}; the rate may not \
                 hold here, so calibrate on background like this",
                differences.join(" and ")
            )
        })
    }

    fn in_peaks(&self, coverage: &Coverage, events: usize) -> Option<String> {
        let usual = self.near_misses_per_hour * coverage.scored_seconds() / 3600.0;
        let tolerated = NEAR_MISS_TOLERANCE * usual + NEAR_MISSES_PER_EVENT * events as f64;
        let by_chance = poisson_upper_bound(tolerated.ceil() as u64, Probability::USUAL_CONFIDENCE);
        let found = coverage.near_misses;
        (found as f64 > by_chance).then(|| {
            format!("has {found} peaks just under the threshold where {usual:.0} are usual")
        })
    }

    fn in_colour(&self, coverage: &Coverage) -> Option<String> {
        let ([quietest, loudest], own) = (self.colours?, coverage.colour()?);
        let nearest = own.with(quietest, f64::max).with(loudest, f64::min);
        let beyond = own.with(nearest, |own, nearest| own - nearest).0;
        let level = median(beyond.into_iter().filter(|own| own.is_finite()).collect())?;
        let colour = beyond.into_iter().map(|own| (own - level).abs()).fold(0.0, f64::max);
        if level.abs() > LEVEL_TOLERANCE {
            let side = if level > 0.0 { "louder" } else { "quieter" };
            Some(format!("is {:.0} dB {side}", level.abs()))
        } else {
            (colour > COLOUR_TOLERANCE).then(|| format!("differs in colour by {colour:.0} dB"))
        }
    }
}
