//! The model that users train: a front end, a detector, thresholds, and what those promise.
//!
//! Nothing here trains, reads a file or prints.

mod background;
mod detector;
mod error;
mod file;
mod fingerprint;
mod method;
mod model;
mod odds;
mod promise;
mod sensitivity;
mod windows;

pub use background::Background;
pub use detector::{Detector, Energy};
pub use error::Error;
pub use file::finite_or_text;
pub use fingerprint::Fingerprint;
pub use method::Method;
pub use model::{Class, Engine, Input, Model, is_sound, is_stereo_sound, typical_level};
pub use odds::Odds;
pub use promise::Promise;
pub use sensitivity::Sensitivity;
