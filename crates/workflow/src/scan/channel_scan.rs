//! What a scan found in one set of channels.

use std::path::{Path, PathBuf};

use sigdet_core::{Event, note};
use sigdet_io::{Timeline, path_text};
use sigdet_pipeline::Model;
use sigdet_report::number;
use sigdet_scan::Coverage;

use crate::{Channels, Listener};

/// A model's band may reach this multiple of a recording's Nyquist frequency without a note.
const BAND_TOLERANCE: f64 = 1.2;

/// The events in the channels of a recording that were read together.
#[derive(Clone, Debug)]
pub struct ChannelScan {
    /// The recording's files, or what messages call it.
    pub files: Vec<PathBuf>,
    /// Their [label](Channels::label).
    pub channel: String,
    /// The recording's length.
    pub seconds: f64,
    /// The time that was scored.
    pub scored_seconds: f64,
    /// The time that was skipped because of gaps.
    pub skipped_seconds: f64,
    /// The sample rate.
    pub rate: f64,
    /// The recording's clock.
    pub timeline: Option<Timeline>,
    /// How many times slower than life its file plays.
    pub expansion: f64,
    /// Whether its background is unlike that which set the model's hourly promise.
    pub is_unlike_promised: bool,
    /// Whether some of its samples were lost to damage.
    pub is_damaged: bool,
    /// The events, in order. One may end in the recording that follows.
    pub events: Vec<Event>,
}

impl ChannelScan {
    pub(super) fn new(
        files: &[PathBuf],
        channels: &Channels<'_>,
        events: Vec<Event>,
        coverage: &Coverage,
    ) -> Self {
        Self {
            files: files.into(),
            channel: channels.label.clone(),
            seconds: channels.seconds(),
            scored_seconds: coverage.scored_seconds(),
            skipped_seconds: coverage.skipped_seconds(),
            rate: channels.rate,
            timeline: channels.description.timeline.clone(),
            expansion: channels.description.expansion,
            is_unlike_promised: false,
            is_damaged: false,
            events,
        }
    }

    /// The file that names the recording.
    pub fn path(&self) -> &Path {
        &self.files[0]
    }

    /// Notes the time that was skipped, and any of the model's band that the recording lacks.
    pub(super) fn note_gaps(&self, model: &Model, coverage: &Coverage, listener: &dyn Listener) {
        let tell = |note| listener.note(Some(self.path()), note);
        if let Some(first) = coverage.skipped.first() {
            let seconds = number(self.skipped_seconds);
            let gaps = coverage.skipped.len();
            let start = number(first.start);
            tell(note!(
                "skipped {seconds} s of channel {} around missing samples, dropouts or spikes \
                 ({gaps} in all, the first at {start} s)",
                self.channel
            ));
        }
        let bands = model.classes.iter().map(|class| class.band.unwrap_or(model.frequencies()));
        let highest = bands.map(|[_, high]| high).fold(0.0, f64::max);
        let nyquist = self.rate / 2.0;
        if model.rate().is_some() && highest > BAND_TOLERANCE * nyquist {
            tell(note!(
                "it holds nothing above {} Hz, and the model listens up to {} Hz, so events may \
                 be missed",
                number(nyquist),
                number(highest)
            ));
        }
    }
}

/// The names of the recordings whose scans pass a test.
pub(crate) fn files_where(
    scans: &[ChannelScan],
    test: impl Fn(&ChannelScan) -> bool,
) -> Vec<String> {
    let mut files: Vec<&Path> =
        scans.iter().filter(|scan| test(scan)).map(ChannelScan::path).collect();
    files.dedup();
    files.into_iter().map(path_text).collect()
}
