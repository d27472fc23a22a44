//! Seismic recordings, whose channels each have a station and a start of their own.

pub(crate) mod miniseed;
mod record;
pub(crate) mod sac;
mod steim;
mod traces;

pub(crate) use traces::{Heading, align};
