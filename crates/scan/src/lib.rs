//! Finds events in long recordings, with any [`Scorer`](sigdet_core::Scorer) of windows or
//! [`Proposer`](sigdet_core::Proposer) of spans.
//!
//! Every step is a function of a bounded neighbourhood, on a grid that is fixed to the start of the
//! recording. So any stretch can be scanned by itself, and the events depend on neither the block
//! size nor the thread count.

mod band;
mod colour;
mod coverage;
mod equaliser;
mod front_end;
mod gaps;
mod gauge;
mod levelling;
mod limiter;
mod matching;
mod meter;
mod mixed;
mod peaks;
mod prepared;
mod resample;
mod scanner;
mod spans;
mod stream;
mod view;
mod windows;

pub use band::{Band, informative_band, leaks};
pub use colour::Colour;
pub use coverage::Coverage;
pub use equaliser::{Adaptation, Equalising};
pub use front_end::FrontEnd;
pub use gaps::GapRules;
pub use gauge::Gauge;
pub use matching::{Criterion, match_events};
pub use meter::Meter;
pub use mixed::Mixed;
pub use peaks::peaks;
pub use prepared::{Prepared, Processed};
pub use scanner::{Scanner, Trace};
pub use spans::decode;
pub use stream::Stream;
pub use view::View;
pub use windows::{Sliding, Watch, read_windows};

use sigdet_core::Field;

/// Why a recording cannot be scanned.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Read(#[from] sigdet_core::ReadError),
    #[error(transparent)]
    Cancelled(#[from] sigdet_core::Cancelled),
    #[error("the sample rate is {0:?} Hz, but must be positive and finite")]
    Rate(f64),
    #[error(
        "the samples are {found}, but the model was trained on {expected} ones; --iq pairs two \
         channels as one complex"
    )]
    WrongField { expected: Field, found: Field },
    #[error(
        "the model reads {expected} channel{} together, but was given {found}; --channel picks \
         them",
        if *.expected == 1 { "" } else { "s" }
    )]
    WrongChannels { expected: usize, found: usize },
    #[error(
        "a sample rate of {found:?} Hz cannot be converted to the {model:?} Hz that the model \
         works at"
    )]
    RateTooFar { found: f64, model: f64 },
    #[error(
        "the band from {low} to {high} Hz is empty, or lies outside the {lowest} to {highest} Hz \
         that the recording holds"
    )]
    Band { low: f64, high: f64, lowest: f64, highest: f64 },
    #[error("scores overflow after {0:.3} s; the samples are far beyond the level of training")]
    Overflow(f64),
    #[error("the model's settings for scanning are out of range, or do not fit its detector")]
    BadSettings,
}
