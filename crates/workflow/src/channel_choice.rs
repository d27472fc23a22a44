//! Which channels of a recording a job reads, and which of those it reads together.

use std::path::Path;

use sigdet_core::note;
use sigdet_io::{MarkRow, flagged_events, holds_flags, listed};
use sigdet_pipeline::{Model, is_stereo_sound};
use sigdet_scan::Mixed;

use crate::channels::Opened;
use crate::error::About;
use crate::{Channels, Error, Listener, Reading};

/// The value of `--channel` that takes every channel, even for a model that names some.
const ALL: &str = "all";

/// The share by which `--rate` may differ from a file's own rate, as either may be rounded.
const RATE_TOLERANCE: f64 = 1e-3;

/// The channels among which a job chooses: all of a recording's, or those of one of its stations.
struct Choice<'a, 'b> {
    reading: &'b Reading,
    opened: &'b Opened<'a>,
    path: &'b Path,
    among: &'b [usize],
}

impl<'a> Choice<'a, '_> {
    fn find(&self, wanted: &[String]) -> Result<Vec<usize>, Error> {
        let find = |wanted: &String| self.opened.description().find_channel(wanted, self.among);
        wanted.iter().map(find).collect::<Result<_, _>>().about(self.path)
    }

    fn label(&self, index: usize) -> String {
        let number = || (index - self.among[0] + 1).to_string();
        self.opened.description().channels[index].name.clone().unwrap_or_else(number)
    }

    /// The channels that hold samples, and not marks. If one column holds marks, other columns of
    /// zeros and ones are left out too, since a model could read the answers from them.
    fn of_samples(&self, listener: &dyn Listener) -> Result<Vec<usize>, Error> {
        let marked = self.find(&self.reading.event_columns)?;
        let mut flags = Vec::new();
        let mut rest = Vec::new();
        for &index in self.among.iter().filter(|index| !marked.contains(index)) {
            let is_flags = !marked.is_empty() && holds_flags(&*self.opened.source(&[index])?)?;
            if is_flags { flags.push(self.label(index)) } else { rest.push(index) }
        }
        if rest.is_empty() {
            return Err("it has no channels besides those of zeros and ones").about(self.path);
        } else if !flags.is_empty() {
            listener.note(
                Some(self.path),
                note!("left out {}, of zeros and ones alone", listed(flags)),
            );
        }
        Ok(rest)
    }

    /// The channels that a model was trained on, if it says which and this recording can tell.
    fn remembered(&self, model: &Model) -> Result<Option<Vec<usize>>, Error> {
        let names = &model.input.channels;
        let are_numbers = names.iter().all(|name| name.parse::<usize>().is_ok());
        let has_names = self.opened.description().channels[self.among[0]].name.is_some();
        if names.is_empty() || self.among.len() == 1 || !(are_numbers || has_names) {
            return Ok(None);
        }
        match self.find(names) {
            // Another patient's leads have other names, and an array holds just those it was given.
            Err(_) if names.len() > 1 && self.opened.alike(self.among).len() == names.len() => {
                Ok(None)
            }
            found => found.map(Some),
        }
    }

    fn sets(
        &self,
        model: Option<&Model>,
        listener: &dyn Listener,
    ) -> Result<Vec<Channels<'a>>, Error> {
        let wants_all = self.reading.channels == [ALL];
        let chosen = match (&self.reading.channels[..], model) {
            ([], Some(model)) => self.remembered(model)?,
            ([], None) => None,
            _ if wants_all => None,
            (wanted, _) => Some(self.find(wanted)?),
        };
        let offered = chosen.clone().map_or_else(|| self.of_samples(listener), Ok)?;
        let indices = chosen.unwrap_or_else(|| self.opened.alike(&offered));
        let mut together = self.read_together(&indices, None)?;
        let Some(model) = model.filter(|model| model.front_end.channels == 1) else {
            if indices.len() < offered.len() {
                let note = note!(
                    "reading {} of its {} channels, as the others differ in rate from the first; \
                     --channel picks others",
                    indices.len(),
                    offered.len()
                );
                listener.note(Some(self.path), note);
            }
            return Ok(vec![together]);
        };
        let is_stereo = is_stereo_sound(together.source.field(), indices.len(), together.rate);
        if model.input.mixes_stereo && is_stereo && !wants_all {
            together.source = Box::new(Mixed(together.source));
            return Ok(vec![together]);
        }
        offered.iter().map(|&index| self.read_together(&[index], None)).collect()
    }

    fn read_together(
        &self,
        indices: &[usize],
        fallback_rate: Option<f64>,
    ) -> Result<Channels<'a>, Error> {
        let (description, path) = (self.opened.description(), self.path);
        let first = &description.channels[indices[0]];
        let rate = match (first.rate, self.reading.rate) {
            (Some(own), Some(given)) if (own / given - 1.0).abs() > RATE_TOLERANCE => {
                let cause = format!(
                    "its sample rate is {own} Hz, but --rate says {given}; leave --rate out, or give \
                     --time-expansion if it is slowed"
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
        let labels: Vec<String> = indices.iter().map(|&index| self.label(index)).collect();
        let is_whole = indices.iter().copied().eq(0..description.channels.len());
        // A lone seismic channel must be found again beside the other components.
        let needs_no_names =
            is_whole && (first.name.is_none() || (indices.len() == 1 && first.station.is_none()));
        let label = match &first.station {
            Some(station) if self.among.len() < description.channels.len() => {
                format!("{station}:{}", labels.join("+"))
            }
            _ if is_whole && indices.len() > 1 => ALL.into(),
            _ => labels.join("+"),
        };
        Ok(Channels {
            label,
            names: if needs_no_names { Vec::new() } else { labels },
            rate,
            source: self.opened.source(indices)?,
            description: description.clone(),
            indices: indices.to_vec(),
            losses: self.opened.losses(),
        })
    }
}

impl Reading {
    /// The sets of channels to read together. There are several for several stations, and for a
    /// model of one channel.
    pub(crate) fn channel_sets<'a>(
        &self,
        opened: &Opened<'a>,
        path: &Path,
        model: Option<&Model>,
        listener: &dyn Listener,
    ) -> Result<Vec<Channels<'a>>, Error> {
        let stations = opened.description().stations();
        let sets = |among| Choice { reading: self, opened, path, among }.sets(model, listener);
        let fits_model = |set: &Channels<'_>| {
            model.is_none_or(|model| model.front_end.channels == set.source.channel_count())
        };
        let (mut all, mut unfit) = (Vec::new(), Vec::new());
        for among in &stations {
            match sets(among) {
                Ok(own) if fits_model(&own[0]) => all.extend(own),
                _ => unfit.extend(&opened.description().channels[among[0]].station),
            }
        }
        if all.is_empty() {
            // No station fits, so the first one gives the reason.
            return sets(&stations[0]);
        } else if !unfit.is_empty() {
            listener.note(
                Some(path),
                note!("left out the stations {}, which lack some channels", listed(unfit)),
            );
        }
        Ok(all)
    }

    /// The one channel that was asked for, or else the first. `fallback_rate` serves a file that
    /// has no rate when none was given.
    pub(crate) fn one_channel<'a>(
        &self,
        opened: &Opened<'a>,
        path: &Path,
        fallback_rate: f64,
        listener: &dyn Listener,
    ) -> Result<Channels<'a>, Error> {
        let among: &Vec<usize> = &(0..opened.description().channels.len()).collect();
        let choice = Choice { reading: self, opened, path, among };
        let index = match choice.find(&self.channels)?[..] {
            [] if among.len() > 1 => {
                let note = note!(
                    "using the first of its {} channels; --channel picks another",
                    among.len()
                );
                listener.note(Some(path), note);
                0
            }
            [] => 0,
            [index] => index,
            _ => return Err("this takes one --channel").about(path),
        };
        choice.read_together(&[index], Some(fallback_rate))
    }

    /// The marks that the columns of events hold.
    pub(crate) fn flagged(&self, opened: &Opened<'_>, path: &Path) -> Result<Vec<MarkRow>, Error> {
        let among: &Vec<usize> = &(0..opened.description().channels.len()).collect();
        let choice = Choice { reading: self, opened, path, among };
        let mut rows = Vec::new();
        for index in choice.find(&self.event_columns)? {
            let Channels { source, rate, .. } = choice.read_together(&[index], None)?;
            rows.extend(flagged_events(&*source, rate, &choice.label(index)).about(path)?);
        }
        rows.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
        Ok(rows)
    }
}
