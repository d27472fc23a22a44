//! Which channels of a recording a job reads, and which of those it reads together.

use std::path::Path;

use sigdet_core::{Field, ReadError, Samples, Source, note};
use sigdet_io::Recording;
use sigdet_pipeline::{Model, is_stereo_sound};
use sigdet_scan::Mixed;

use crate::error::About;
use crate::notes::pass_on;
use crate::{Error, Listener, Reading};

/// The value of `--channel` that takes every channel, even for a model that names some.
const ALL: &str = "all";

/// Channels of an open recording that are read together.
pub struct Channels<'a> {
    /// Their names or numbers joined by `+`, or `all`.
    pub label: String,
    /// What a model that is trained on them remembers.
    pub(crate) names: Vec<String>,
    /// Samples a second.
    pub rate: f64,
    /// The samples.
    pub source: Box<dyn Source + 'a>,
}

impl Channels<'_> {
    /// The recording's length.
    pub fn seconds(&self) -> f64 {
        self.source.sample_count() as f64 / self.rate
    }
}

/// A recording, with all its channels.
pub(crate) enum Opened<'a> {
    File(Recording),
    /// With their own rate, if they came with one.
    Samples(&'a Samples<'a>, Option<f64>),
}

impl<'a> Opened<'a> {
    fn count(&self) -> usize {
        match self {
            Self::File(recording) => recording.channels().len(),
            Self::Samples(samples, _) => samples.channels,
        }
    }

    fn channel(&self, index: usize) -> sigdet_io::Channel {
        match self {
            Self::File(recording) => recording.channels()[index].clone(),
            &Self::Samples(_, rate) => sigdet_io::Channel { name: None, rate },
        }
    }

    fn label(&self, index: usize) -> String {
        self.channel(index).name.unwrap_or_else(|| (index + 1).to_string())
    }

    fn find(&self, wanted: &[String]) -> Result<Vec<usize>, Error> {
        let find = |wanted: &String| match self {
            Self::File(recording) => Ok(recording.find_channel(wanted)?),
            Self::Samples(samples, _) => {
                let number =
                    wanted.parse().ok().filter(|number| (1..=samples.channels).contains(number));
                number.map(|number| number - 1).ok_or_else(|| {
                    Error::Refused(format!(
                        "there is no channel {wanted}; there are {}, counted from 1",
                        samples.channels
                    ))
                })
            }
        };
        wanted.iter().map(find).collect()
    }

    /// The channels that can be read with the first.
    fn alike(&self) -> Vec<usize> {
        let is_alike = |&index: &usize| match self {
            Self::File(recording) => recording.are_alike(0, index),
            Self::Samples(..) => true,
        };
        (0..self.count()).filter(is_alike).collect()
    }

    /// The channels that a model was trained on, if it says which and this recording can tell.
    fn remembered(&self, model: &Model) -> Result<Option<Vec<usize>>, Error> {
        let names = &model.input.channels;
        let are_numbers = names.iter().all(|name| name.parse::<usize>().is_ok());
        if names.is_empty() || self.count() == 1 || !(are_numbers || self.channel(0).name.is_some())
        {
            return Ok(None);
        }
        match self.find(names) {
            // Another patient's leads have other names, and an array holds just those it was given.
            Err(_) if names.len() > 1 && self.alike().len() == names.len() => Ok(None),
            found => found.map(Some),
        }
    }

    fn source(&self, indices: &[usize]) -> Result<Box<dyn Source + 'a>, Error> {
        Ok(match self {
            Self::File(recording) => recording.source(indices)?,
            Self::Samples(samples, _) => Box::new(Picked { samples, indices: indices.to_vec() }),
        })
    }
}

impl Reading {
    /// The sets of channels to read together. There are several only for a model of one channel.
    pub(crate) fn channel_sets<'a>(
        &self,
        opened: &Opened<'a>,
        path: &Path,
        model: Option<&Model>,
        listener: &dyn Listener,
    ) -> Result<Vec<Channels<'a>>, Error> {
        let wants_all = self.channels == [ALL];
        let chosen = match (&self.channels[..], model) {
            ([], Some(model)) => opened.remembered(model)?,
            ([], None) => None,
            _ if wants_all => None,
            (wanted, _) => Some(opened.find(wanted)?),
        };
        let mut indices = chosen.clone().unwrap_or_else(|| opened.alike());
        let mut together = self.read_together(opened, &indices, path, None)?;
        let Some(model) = model.filter(|model| model.front_end.channels == 1) else {
            if chosen.is_none() && indices.len() < opened.count() {
                let note = note!(
                    "reading {} of its {} channels, as the others differ in rate from the first; \
                     --channel picks others",
                    indices.len(),
                    opened.count()
                );
                pass_on(&[note], path, listener);
            }
            return Ok(vec![together]);
        };
        let is_stereo = is_stereo_sound(together.source.field(), indices.len(), together.rate);
        if model.input.mixes_stereo && is_stereo && !wants_all {
            together.source = Box::new(Mixed(together.source));
            return Ok(vec![together]);
        }
        if chosen.is_none() {
            indices = (0..opened.count()).collect();
        }
        indices.iter().map(|&index| self.read_together(opened, &[index], path, None)).collect()
    }

    /// The channels of a file that training would read.
    pub(crate) fn all_channels(
        &self,
        path: &Path,
        listener: &dyn Listener,
    ) -> Result<Channels<'static>, Error> {
        let opened = Opened::File(self.open(path, None, listener)?);
        Ok(self.channel_sets(&opened, path, None, listener)?.swap_remove(0))
    }

    /// The one channel that was asked for, or else the first. `fallback_rate` serves a file that
    /// has no rate when none was given.
    pub(crate) fn one_channel(
        &self,
        path: &Path,
        fallback_rate: f64,
        listener: &dyn Listener,
    ) -> Result<Channels<'static>, Error> {
        let opened = Opened::File(self.open(path, None, listener)?);
        let index = match opened.find(&self.channels)?[..] {
            [] if opened.count() > 1 => {
                let note = note!(
                    "using the first of its {} channels; --channel picks another",
                    opened.count()
                );
                pass_on(&[note], path, listener);
                0
            }
            [] => 0,
            [index] => index,
            _ => return Err("this takes one --channel").about(path),
        };
        self.read_together(&opened, &[index], path, Some(fallback_rate))
    }

    fn read_together<'a>(
        &self,
        opened: &Opened<'a>,
        indices: &[usize],
        path: &Path,
        fallback_rate: Option<f64>,
    ) -> Result<Channels<'a>, Error> {
        let first = opened.channel(indices[0]);
        let rate = match (first.rate, self.rate) {
            (Some(own), Some(given)) if (own / given - 1.0).abs() > 1e-3 => {
                let cause = format!(
                    "its sample rate is {own} Hz, but --rate says {given}; leave --rate out"
                );
                return Err(cause).about(path);
            }
            (own, given) => own
                .or(given)
                .or(fallback_rate)
                .ok_or("it has no sample rate; give --rate HZ")
                .about(path)?,
        };
        if !(rate > 0.0 && rate.is_finite()) {
            return Err(sigdet_scan::Error::Rate(rate)).about(path);
        }
        let labels: Vec<String> = indices.iter().map(|&index| opened.label(index)).collect();
        let is_whole = indices.iter().copied().eq(0..opened.count());
        let needs_no_names = is_whole && (first.name.is_none() || indices.len() == 1);
        Ok(Channels {
            label: if is_whole && indices.len() > 1 { ALL.into() } else { labels.join("+") },
            names: if needs_no_names { Vec::new() } else { labels },
            rate,
            source: opened.source(indices)?,
        })
    }
}

/// Some of the channels of samples in memory.
struct Picked<'a> {
    samples: &'a Samples<'a>,
    indices: Vec<usize>,
}

impl Source for Picked<'_> {
    fn field(&self) -> Field {
        self.samples.field
    }

    fn channel_count(&self) -> usize {
        self.indices.len()
    }

    fn sample_count(&self) -> u64 {
        self.samples.sample_count()
    }

    fn read(&self, channel: usize, start: u64, values: &mut [f64]) -> Result<(), ReadError> {
        self.samples.read(self.indices[channel], start, values)
    }
}
