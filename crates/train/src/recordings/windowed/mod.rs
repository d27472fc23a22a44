//! The detectors of windows as candidates. Each has two classes, so each kind gets its own.

mod plan;
mod stretch;
mod trainer;

use std::sync::Arc;

use rayon::prelude::*;
use sigdet_pipeline::Method;

use super::geometry::Geometry;
use super::{Corpus, Trial};
use crate::candidates::{Data, candidates};
use crate::{Error, Options};
use trainer::Trainer;

/// The values that training holds, after the front end.
const MOST_VALUES: f64 = (1 << 25) as f64;

/// The time whose samples fit in memory.
pub(super) fn affordable_seconds(geometry: &Geometry, options: &Options) -> f64 {
    let front_end = plan::front_end(geometry, options).ok().flatten();
    front_end
        .map_or(f64::INFINITY, |own| MOST_VALUES / own.shape().width() as f64 * geometry.window)
}

/// Fits and judges each method of windows that the options call for.
pub(super) fn trials<'a>(corpus: &'a Corpus<'a>) -> Result<Vec<Trial<'a>>, Error> {
    let is_optional = corpus.options.method == Method::Auto && corpus.options.sigma.is_none();
    // Marks that networks inferred cannot show that another method is better.
    if corpus.is_completed && is_optional {
        return Ok(Vec::new());
    }
    let Some(front_end) = plan::front_end(corpus.geometry, corpus.options)? else {
        return Ok(Vec::new());
    };
    let trainer = Arc::new(Trainer::new(corpus, front_end, plan::levelled(corpus, &front_end)?)?);
    let candidates = candidates(corpus.options, Data::Recordings);
    let trials: Vec<_> =
        candidates.par_iter().map(|&candidate| trainer.clone().trial(candidate)).collect();
    // The network needs no background between the events, and `auto` can do with it alone.
    let lacks_examples = |trial: &Result<_, _>| {
        matches!(
            trial,
            Err(Error::NoBackground
                | Error::Stats(_)
                | Error::Core(_)
                | Error::Srm(sigdet_srm::Error::Stats(_)))
        )
    };
    trials.into_iter().filter(|trial| !(is_optional && lacks_examples(trial))).collect()
}
