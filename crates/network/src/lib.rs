//! A small convolutional network that finds events in time-frequency frames.
//!
//! A [`Framing`] turns samples into [`Frames`]: powers and outlines, relative to running levels.
//! [`Design::fit`] learns one network's weights from marked [`Clip`]s of them. An [`Ensemble`] of
//! such networks proposes, for each frame and kind of event, the odds of a centre and its length.

mod design;
mod ensemble;
mod fitting;
mod frames;
mod inputs;
mod layers;

pub use design::Design;
pub use ensemble::Ensemble;
pub use fitting::Clip;
pub use frames::{Frames, Framing};
pub use inputs::Scaling;

/// Saved settings or weights that do not make a network.
#[derive(Debug, thiserror::Error)]
#[error("the network's settings are out of range, or do not fit its weights")]
pub struct Malformed;
