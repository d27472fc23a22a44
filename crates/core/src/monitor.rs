/// The caller asked for the work to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("interrupted")]
pub struct Cancelled;

/// Hears how long work is going, and may stop it. Any thread may call it.
pub trait Monitor: Sync {
    /// Reports that `done` of the `total` steps of a named stage are finished.
    fn report(&self, stage: &str, done: u64, total: u64) -> Result<(), Cancelled>;
}

impl<F: Fn(&str, u64, u64) -> Result<(), Cancelled> + Sync> Monitor for F {
    fn report(&self, stage: &str, done: u64, total: u64) -> Result<(), Cancelled> {
        self(stage, done, total)
    }
}

/// A [`Monitor`] that hears nothing and never stops the work.
#[derive(Clone, Copy, Debug)]
pub struct Unmonitored;

impl Monitor for Unmonitored {
    fn report(&self, _stage: &str, _done: u64, _total: u64) -> Result<(), Cancelled> {
        Ok(())
    }
}
