//! Sound files.

pub(crate) mod aiff;
mod chunks;
mod decoding;
pub(crate) mod flac;
pub(crate) mod mp3;
pub(crate) mod ogg;
mod recorders;
pub(crate) mod tags;
pub(crate) mod wav;
