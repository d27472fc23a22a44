use std::ops::Range;

use crate::{ReadError, Source};

/// What one frame says about events of one kind. Times are in frames.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Proposal {
    /// The log odds that an event has its centre here. Minus infinity where samples are missing.
    pub centre_odds: f32,
    /// The time from the middle of this frame to that centre.
    pub offset: f32,
    /// The length of that event.
    pub length: f32,
    /// The log odds that this frame lies inside an event.
    pub inside_odds: f32,
}

/// A fitted detector that gives events their own start and end.
///
/// Frame `k` is the [`hop`](Self::hop) samples from number `k * hop` on.
pub trait Proposer: Send + Sync {
    /// The samples in a frame.
    fn hop(&self) -> usize;

    /// The most frames in an event.
    fn longest(&self) -> usize;

    /// The samples that the proposals of some frames depend on. They may lie outside the recording.
    fn context(&self, frames: Range<u64>) -> Range<i64>;

    /// For each kind of event, the proposals of some frames. They do not depend on which other
    /// frames are asked for.
    ///
    /// The source holds nothing beyond the frequency `highest`, in cycles per sample.
    fn propose(
        &self,
        source: &dyn Source,
        highest: f64,
        frames: Range<u64>,
    ) -> Result<Vec<Vec<Proposal>>, ReadError>;
}
