//! Training on short files, each of which is an example of one kind or of background.
//!
//! A detector must find events in the flow of a recording. So the clips are spliced into some, with
//! joins in the background as well, which then tell it nothing.

mod locate;
mod splice;

use sigdet_core::{Monitor, Source, Span};
use sigdet_scan::Mixed;

use super::{Annotated, train_on_recordings};
use crate::{Error, Options, Rule, Training};
use splice::{Spliced, Splicer};

/// A recording that is one example.
#[derive(Clone, Copy)]
pub struct Clip<'a> {
    /// The samples.
    pub source: &'a dyn Source,
    /// Samples a second.
    pub rate: f64,
    /// The number of its kind, unless it is background.
    pub class: Option<usize>,
}

impl Clip<'_> {
    fn whole(&self) -> Span {
        Span { start: 0.0, end: self.source.sample_count() as f64 / self.rate }
    }
}

/// Learns a model that scans recordings. The examples of the result have the places of the clips,
/// and times in them.
pub fn train_on_clips(
    clips: &[Clip<'_>],
    labels: &[String],
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<Training, Error> {
    if options.rule != Rule::LeastError {
        return Err(Error::Unsuitable(
            "clips are no sample of a recording's background, so they can promise no rate; train \
             without one, and then calibrate on recordings",
        ));
    }
    let channels = |clip: &Clip<'_>| clip.source.channel_count();
    let mixed: Vec<_> = clips.iter().map(|clip| Mixed(clip.source)).collect();
    let mono: Vec<_> =
        clips.iter().zip(&mixed).map(|(clip, source)| Clip { source, ..*clip }).collect();
    let are_alike = clips.iter().all(|clip| channels(clip) == channels(&clips[0]));
    let clips = if are_alike { clips } else { &mono };

    let splicer = Splicer::new(clips)?;
    let spliced = splicer.splice(&locate::events(clips, labels.len())?, options.seed)?;
    let recordings: Vec<Annotated<'_>> = spliced.iter().map(Spliced::annotated).collect();
    let mut training = train_on_recordings(&recordings, labels, options, monitor)?;
    for example in &mut training.examples {
        (example.recording, example.span) = spliced[example.recording].origin(example.span);
    }
    Ok(training)
}
