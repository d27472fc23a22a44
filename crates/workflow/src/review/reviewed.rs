use crate::{Channels, Signal};

/// A recording that is under review.
pub(super) struct Reviewed {
    /// As it was given.
    pub(super) signal: Signal<'static>,
    /// As the tables name it, which holds from any working folder.
    pub(super) name: String,
    pub(super) channels: Channels<'static>,
    /// Whether it was given as background alone.
    pub(super) is_noise: bool,
}
