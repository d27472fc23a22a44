//! The noise windows that only the threshold may see.

use std::collections::{BTreeMap, HashSet};

use sigdet_core::{Examples, Random};
use sigdet_pipeline::Method;

use super::table::LEAST_WINDOWS;
use crate::promise::whole_groups;
use crate::{Error, Options, Rule, Shortfall, Terms};

/// The candidates use the random streams with low numbers.
const RESERVE_STREAM: u64 = u64::MAX;

/// The numbers of the windows that are trained on, and of those that set a promised threshold.
pub(super) struct Division {
    pub(super) taught: Vec<usize>,
    pub(super) reserved: Vec<usize>,
}

impl Division {
    pub(super) fn new(
        examples: &Examples<'_>,
        groups: Option<&[usize]>,
        originals: &[usize],
        options: &Options,
    ) -> Result<Self, Error> {
        let all = 0..originals.len();
        let (Rule::PerWindow(rate), None) = (options.rule, options.sigma) else {
            return Ok(Self { taught: all.collect(), reserved: Vec::new() });
        };
        // The energy detector learns nothing, so its threshold may use the same windows.
        if options.method == Method::Energy {
            return Ok(Self { taught: all.collect(), reserved: examples.indices(false) });
        }
        let terms = Terms::per_window(rate, options.confidence);
        let is_reserved = reserve_noise(examples, groups, originals, terms, options.seed)?;
        let (reserved, taught) = all.partition(|&window| is_reserved[window]);
        Ok(Self { taught, reserved })
    }
}

/// Whether each window is set aside. That is half of the noise, or as much more as the promise
/// needs, in whole groups and with all its copies.
fn reserve_noise(
    examples: &Examples<'_>,
    groups: Option<&[usize]>,
    originals: &[usize],
    terms: Terms,
    seed: u64,
) -> Result<Vec<bool>, Error> {
    let noise = examples.indices(false);
    let groups = groups.unwrap_or(originals);
    let mut sizes = BTreeMap::<usize, f64>::new();
    let mut counted = HashSet::new();
    for &window in noise.iter().filter(|&&window| counted.insert(originals[window])) {
        *sizes.entry(groups[window]).or_default() += 1.0;
    }
    let mut order: Vec<(usize, f64)> = sizes.clone().into_iter().collect();
    Random::new(seed, RESERVE_STREAM).shuffle(&mut order);

    let found = counted.len() as f64;
    let wanted = terms.needed().max((found / 2.0).floor());
    let chosen = whole_groups(&order, wanted, LEAST_WINDOWS as f64);
    let spare: f64 = chosen.iter().map(|group| sizes[group]).sum();
    if chosen.len() < 2 && sizes.len() < counted.len() {
        let shortfall = Shortfall::TooFewGroups { groups: sizes.len() };
        return Err(Error::Unsupported { terms, shortfall, supported: None });
    } else if spare < terms.needed() {
        let for_training = (found - spare).max(LEAST_WINDOWS as f64);
        let supported = Some(terms.supported(spare)).filter(|&rate| rate < 1.0);
        let shortfall = Shortfall::TooLittle { found, for_training };
        return Err(Error::Unsupported { terms, shortfall, supported });
    }
    let chosen: HashSet<usize> = chosen.into_iter().collect();
    let in_chosen = noise.iter().filter(|&&window| chosen.contains(&groups[window]));
    let reserved: HashSet<usize> = in_chosen.map(|&window| originals[window]).collect();
    let is_reserved = |(original, &label): (&usize, &bool)| !label && reserved.contains(original);
    Ok(originals.iter().zip(examples.labels()).map(is_reserved).collect())
}
