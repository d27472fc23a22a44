//! Recordings and their events, each from a file or an array.

use std::path::{Path, PathBuf};

use numpy::prelude::*;
use pyo3::prelude::*;
use sigdet_core::Samples;
use sigdet_io::{Channel, Clock, Description, MarkRow, MarkTable, expand_wildcards};
use sigdet_workflow::{
    self as workflow, Channels, Lacking, Listener, Marks, Reading, Recordings, Signal,
};

use crate::array::{Array, Values, View, empty};
use crate::error::Result;
use crate::job::{Threads, run};
use crate::options::reading;

/// A recording: a file, a folder of them, or a `sigdet.Recording`.
#[derive(FromPyObject)]
pub(crate) enum Input<'py> {
    File(PathBuf),
    Samples {
        samples: Array<'py>,
        rate: Option<f64>,
        channels: Vec<String>,
        start: Option<String>,
        stations: Vec<String>,
    },
}

/// A recording's events: a file, a folder of them, or the text of one.
#[derive(FromPyObject)]
pub(crate) enum Events {
    File(PathBuf),
    Text { csv: String },
}

/// Recordings, each with whether it may have events, and the tables of those that may.
pub(crate) type Annotated<'py> = (Vec<(Input<'py>, bool)>, Vec<Events>);

/// A folder or a wildcard stays one file here, for [`found`] to open out.
pub(crate) fn signal<'a>(input: &'a Input<'_>, reading: &Reading) -> Result<Signal<'a>> {
    let (View { values, field, axes }, rate, names, start, stations) = match input {
        Input::File(path) => return Ok(Signal::file(path)),
        Input::Samples { samples, rate, channels, start, stations } => {
            (samples.view(), *rate, channels, start, stations)
        }
    };
    let Reading { variable, iq, raw, time_expansion, .. } = reading;
    if variable.is_some() || *iq || raw.is_some() || time_expansion.is_some() {
        return Err(
            "--iq, --variable, --raw and --time-expansion are for files, not for arrays".into()
        );
    }
    let channels = match *axes {
        [_] => 1,
        [_, channels] if channels > 0 => channels,
        _ => {
            let rule = "a row for each sample and a column for each channel";
            return Err(format!("a recording has {rule}, but this has the shape {axes:?}").into());
        }
    };
    if [names, stations].iter().any(|own| !own.is_empty() && own.len() != channels) {
        return Err(
            format!("the recording has {channels} channels, so it needs as many names").into()
        );
    }
    let channel = |index: usize| Channel {
        name: names.get(index).cloned(),
        rate,
        unit: None,
        station: stations.get(index).cloned(),
    };
    let clock = |text: &String| {
        Clock::parse(text).ok_or_else(|| format!("the start, {text:?}, is not a date with a time"))
    };
    let timeline =
        start.as_ref().map(clock).transpose()?.map(|start| start.or_in(reading.utc_offset).into());
    let description =
        Description { channels: (0..channels).map(channel).collect(), timeline, expansion: 1.0 };
    Ok(Signal::Samples(Samples { values: values.into(), field, channels }, description.into()))
}

/// The recordings in some folders and wildcards, with the components of a station put together.
pub(crate) fn found<'a>(
    given: Vec<Signal<'a>>,
    reading: &Reading,
    listener: &dyn Listener,
) -> Result<Vec<Signal<'a>>> {
    let mut all = Vec::new();
    for alike in given.chunk_by(|a, b| a.files().is_empty() == b.files().is_empty()) {
        match &alike.iter().flat_map(Signal::files).cloned().collect::<Vec<_>>()[..] {
            [] => all.extend_from_slice(alike),
            paths => all.extend(Signal::find(paths, reading, listener)?),
        }
    }
    Ok(all)
}

/// As [`found`], where there must be just one recording.
pub(crate) fn found_one<'a>(
    given: Vec<Signal<'a>>,
    reading: &Reading,
    listener: &dyn Listener,
) -> Result<Signal<'a>> {
    let all = <[Signal<'_>; 1]>::try_from(found(given, reading, listener)?);
    Ok(all
        .map(|[only]| only)
        .map_err(|all| format!("there are {} recordings; give one", all.len()))?)
}

/// An [`Annotated`] that a job can take to another thread.
pub(crate) struct Given<'a> {
    each: Vec<(Signal<'a>, bool)>,
    events: &'a [Events],
}

impl<'a> Given<'a> {
    pub(crate) fn new((each, events): &'a Annotated<'_>, reading: &Reading) -> Result<Self> {
        let each =
            each.iter().map(|(input, has_events)| Ok((signal(input, reading)?, *has_events)));
        Ok(Self { each: each.collect::<Result<_>>()?, events })
    }

    /// Pairs them. Without any tables, those of the recordings that may have events are looked for.
    pub(crate) fn recordings(
        self,
        reading: &Reading,
        listener: &dyn Listener,
    ) -> Result<Recordings<'a>> {
        let mut events = workflow::Events::default();
        for own in self.events {
            match own {
                Events::Text { csv } => events.tables.push(MarkTable::parse(
                    csv,
                    Path::new("events"),
                    &reading.mark_options(),
                )?),
                Events::File(path) => {
                    let read = workflow::Events::read(
                        &expand_wildcards(std::slice::from_ref(path))?,
                        reading,
                    )?;
                    events.tables.extend(read.tables);
                    events.folders.extend(read.folders);
                }
            }
        }
        let marked = self
            .each
            .iter()
            .filter(|(_, has_events)| *has_events)
            .map(|(signal, _)| signal.clone());
        let marked = found(marked.collect(), reading, listener)?;
        let mut recordings =
            Recordings::annotated(marked, events, Lacking::LeftOut, reading, listener)?;
        if !recordings.0.is_empty()
            && recordings.0.iter().all(|(_, marks)| matches!(marks, Marks::None))
        {
            return Err("no annotations were found for the recordings; give their events".into());
        }
        for (place, (signal, _)) in self.each.into_iter().enumerate().filter(|(_, own)| !own.1) {
            let noise =
                found(vec![signal], reading, listener)?.into_iter().map(|own| (own, Marks::None));
            let place = place.min(recordings.0.len());
            recordings.0.splice(place..place, noise);
        }
        Ok(recordings)
    }
}

/// The values of each channel in turn, whether they are complex, and the fields of a `Recording`.
type Read<'py> = (Values<'py>, bool, f64, Vec<String>, Option<String>, Vec<String>);

/// The samples that training would read, of every station that is like the first.
#[pyfunction]
pub(crate) fn read<'py>(
    py: Python<'py>,
    paths: Vec<PathBuf>,
    #[pyo3(from_py_with = reading)] keywords: Reading,
    threads: Threads,
) -> PyResult<Read<'py>> {
    let signal = run(py, threads, |job| {
        found_one(paths.iter().map(Signal::file).collect(), &keywords, job)
    })?;
    // Reading reports the losses that opening found again. One job says all the notes, each once.
    let (mut sets, notes_of_opening) =
        run(py, threads, |job| Ok((signal.open(&keywords, None, job)?, job.notes.take())))?;
    let form = |own: &Channels<'_>| (own.rate, own.source.sample_count(), own.source.field());
    let first @ (rate, count, field) = form(&sets[0]);
    sets.retain(|own| form(own) == first);

    let description = &sets[0].description;
    let channels: Vec<&Channel> = sets
        .iter()
        .flat_map(|own| &own.indices)
        .map(|&index| &description.channels[index])
        .collect();
    let length = count as usize * field.values_per_sample();
    let array = empty(py, &[channels.len(), length])?;
    let mut borrowed = array.readwrite();
    let mut values = borrowed.as_slice_mut()?;
    run(py, threads, |job| {
        notes_of_opening.into_iter().for_each(|(file, note)| job.note(file.as_deref(), note));
        for own in &sets {
            let part = values.split_off_mut(..own.indices.len() * length).unwrap_or_default();
            own.read_into(part, job)?;
        }
        Ok(())
    })?;
    drop(borrowed);
    let texts = |text: fn(&Channel) -> Option<String>| {
        channels.iter().map(|own| text(own)).collect::<Option<Vec<_>>>().unwrap_or_default()
    };
    let start = description.timeline.as_ref().map(|own| own.at(0.0).to_string());
    Ok((
        array,
        field.values_per_sample() == 2,
        rate,
        texts(|own| own.name.clone()),
        start,
        texts(|own| own.station.clone()),
    ))
}

/// A start, an end, a label, and the lowest and the highest frequency.
type SentMark = (f64, f64, String, f64, f64);

/// The marks on one recording.
#[pyfunction]
pub(crate) fn read_events(
    py: Python<'_>,
    each: Annotated<'_>,
    #[pyo3(from_py_with = reading)] keywords: Reading,
) -> PyResult<Vec<SentMark>> {
    let given = Given::new(&each, &keywords)?;
    run(py, Threads::Caller, |job| {
        let [(signal, marks)] = &given.recordings(&keywords, job)?.0[..] else {
            return Err("give one recording".into());
        };
        let tables =
            marks.on(signal, &signal.open_first(&keywords, None, job)?, &keywords.labels, job)?;
        let row = |MarkRow { span, label, band, .. }| {
            let [low, high] = band.unwrap_or([f64::NAN; 2]);
            (span.start, span.end, label, low, high)
        };
        Ok(tables.into_iter().flat_map(|table| table.rows).map(row).collect())
    })
}
