//! The lowest threshold that keeps a false-alarm rate, for windows and for recordings alike.
//!
//! The evidence is the scores of noise that training did not see. Alarms are counted, for less
//! where they come in [`bouts`]. Where groups differ, their [`spread`] adds a margin for a new one.

mod bouts;
mod evidence;
mod reserve;
mod shortfall;
mod spread;
mod terms;

use sigdet_core::{Note, note};
use sigdet_pipeline::Class;

use crate::Error;
pub(crate) use evidence::{Alarm, Group, Pool};
pub(crate) use reserve::whole_groups;
pub use shortfall::Shortfall;
use spread::Spread;
pub use terms::{Terms, Unit};

/// The factor between the rates that are tried when one is refused.
const RATE_STEP: f64 = 1.1;

/// What a threshold is set from.
pub(crate) struct Evidence {
    pub(crate) groups: Vec<Group>,
    /// Background that training saw. It cannot vouch for a rate, but it can show bouts.
    pub(crate) seen: Vec<Group>,
    /// The median and the highest score of the signal, as far as they are known.
    pub(crate) signal: [f64; 2],
}

impl Evidence {
    /// The threshold, or why there is none and a rate that would have one.
    pub(crate) fn threshold(&self, terms: Terms) -> Result<f64, Error> {
        let pool = Pool::of(&self.groups);
        self.attempt(&pool, terms).map_err(|shortfall| {
            let supported = self.supported(&pool, terms);
            Error::Unsupported { terms, shortfall, supported }
        })
    }

    /// The least rate that this much noise can prove, if nothing else stands in its way. Otherwise
    /// the least with a threshold might find next to nothing, so it must find half of the signal.
    fn supported(&self, pool: &Pool, terms: Terms) -> Option<f64> {
        let threshold = |rate: f64| self.attempt(pool, Terms { rate, ..terms }).ok();
        let least = terms.supported(pool.exposure).max(terms.rate);
        if threshold(least).is_some() {
            return Some(least);
        }
        let higher = |rate: &f64| Some(terms::rounded_up(rate * RATE_STEP));
        // Past this, every alarm would be let through.
        let most = pool.alarms.len() as f64 / pool.exposure;
        let mut rates = std::iter::successors(Some(least), higher).take_while(|&rate| rate < most);
        rates.find(|&rate| threshold(rate).is_some_and(|own| own < self.signal[0]))
    }

    fn attempt(&self, pool: &Pool, terms: Terms) -> Result<f64, Shortfall> {
        if pool.alarms.is_empty() || terms.allowed(pool.exposure, 1.0).is_none() {
            return Err(Shortfall::TooLittle { found: pool.exposure, for_training: 0.0 });
        }
        let seen_bout = bouts::among_seen(&self.seen, pool, terms);
        let counted = |pool: &Pool| {
            let size = bouts::size(pool, terms).max(seen_bout);
            let allowed = terms.allowed(pool.exposure, size);
            allowed.map(|count| pool.passing(count)).ok_or(Shortfall::Bouts { size })
        };
        let Some(spread) = Spread::measure(&self.groups, terms) else {
            return self.below_signal(counted(pool)?, Shortfall::LikeSignal);
        };
        let (highest, groups) = (pool.passing(0), self.groups.len() as f64);
        // Of many groups, a new one is the worst too seldom to matter, whatever their law.
        let has_many_groups = groups / (groups + 1.0) >= terms.confidence.get();
        let [floor, cap] = match counted(pool) {
            Ok(floor) => [floor, if has_many_groups { highest } else { f64::INFINITY }],
            // Groups that each have a rate of their own may differ as much as they like. Among
            // smaller ones, a bout looks like a difference, and only the count can be trusted.
            Err(_) if spread.has_large_groups => [highest, f64::INFINITY],
            Err(shortfall) => return Err(shortfall),
        };
        let threshold = spread.threshold(counted(&spread.aligned)?, terms).min(cap).max(floor);
        self.below_signal(threshold, Shortfall::GroupsDiffer { groups: self.groups.len() })
    }

    fn below_signal(&self, threshold: f64, shortfall: Shortfall) -> Result<f64, Shortfall> {
        if threshold < self.signal[1] { Ok(threshold) } else { Err(shortfall) }
    }
}

/// A warning for each kind whose threshold a promise has raised above most of its examples.
pub(crate) fn notes_on_cost(classes: &[Class]) -> Vec<Note> {
    let is_costly =
        |class: &&Class| class.signal_scores.is_some_and(|[usual, _]| usual <= class.threshold);
    let note = |Class { label, .. }: &Class| {
        let kind = if label.is_empty() { String::new() } else { format!(" of {label:?}") };
        note!(
            "to keep this rate, the threshold is above the scores of most held-out examples{kind}; \
             a higher rate, or more noise to set it from, would find more"
        )
    };
    classes.iter().filter(is_costly).map(note).collect()
}
