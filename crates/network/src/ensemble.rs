use std::ops::Range;

use sigdet_core::{Proposal, Proposer, ReadError, Source};

use crate::frames::ceilings;
use crate::{Design, Malformed};

/// Networks of one design, whose outputs are averaged.
#[derive(Clone, Debug, PartialEq)]
pub struct Ensemble {
    design: Design,
    networks: Vec<Vec<f32>>,
    reach: u64,
}

impl Ensemble {
    /// Checks that there are networks, and that each has the design's number of finite weights.
    pub fn new(design: Design, networks: Vec<Vec<f32>>) -> Result<Self, Malformed> {
        design.check()?;
        let layers = design.layers();
        let fits = |weights: &Vec<f32>| {
            weights.len() == layers.weight_count()
                && weights.iter().all(|weight| weight.is_finite())
        };
        if networks.is_empty() || !networks.iter().all(fits) {
            return Err(Malformed);
        }
        Ok(Self { design, networks, reach: (layers.reach() + ceilings::REACH) as u64 })
    }

    /// What the networks share.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// The weights of each network.
    pub fn networks(&self) -> &[Vec<f32>] {
        &self.networks
    }

    fn seen_from(&self, frames: &Range<u64>) -> Range<u64> {
        frames.start.saturating_sub(self.reach)..frames.end + self.reach
    }
}

impl Proposer for Ensemble {
    fn hop(&self) -> usize {
        self.design.framing.hop
    }

    fn longest(&self) -> usize {
        self.design.longest
    }

    fn context(&self, frames: Range<u64>) -> Range<i64> {
        self.design.framing.context(&self.seen_from(&frames))
    }

    fn propose(
        &self,
        source: &dyn Source,
        highest: f64,
        frames: Range<u64>,
    ) -> Result<Vec<Vec<Proposal>>, ReadError> {
        let (framing, seen) = (self.design.framing, self.seen_from(&frames));
        let seen = seen.start..seen.end.min(framing.frame_count(source.sample_count()));
        let wanted = (frames.start - seen.start) as usize..(frames.end - seen.start) as usize;
        let mut frames = framing.frames(source, highest, seen)?;
        self.design.limit(&mut frames);
        Ok(self.design.propose(&self.networks, &frames, wanted))
    }
}
