//! The user's settings for reading a recording.

use crate::clock::Zone;
use crate::raw_format::RawFormat;

/// What settles an ambiguous recording. Each is the command line's option of the same name.
#[derive(Clone, Debug, Default)]
pub struct RecordingOptions {
    /// Whether real channels are pairs of I and Q, each to be read as a complex channel.
    pub iq: bool,
    /// The array of samples, in a file that has several.
    pub variable: Option<String>,
    /// The sample rate of a file that states none.
    pub rate: Option<f64>,
    /// The type of the samples in a file without a header, and the number of its channels.
    pub raw: Option<(RawFormat, usize)>,
    /// How many times slower than life the file plays, whatever its metadata say.
    pub time_expansion: Option<f64>,
    /// The zone of a clock that states none.
    pub utc_offset: Option<Zone>,
}
