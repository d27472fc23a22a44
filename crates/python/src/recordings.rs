//! Recordings and their events, each from a file or an array.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use sigdet_core::{Samples, Unmonitored};
use sigdet_io::MarkTable;
use sigdet_workflow::{Marks, Reading, Recordings, Signal};

use crate::array::{Array, View};
use crate::error::Result;
use crate::job::{Threads, run};
use crate::options::reading;

/// A recording: a file, or an array with its own rate if it has one.
#[derive(FromPyObject)]
pub(crate) enum Input<'py> {
    File(PathBuf),
    Samples(Array<'py>, Option<f64>),
}

/// A recording's events: a file, or the text of one.
#[derive(FromPyObject)]
pub(crate) enum Events {
    File(PathBuf),
    Text { csv: String },
}

/// Recordings, each with whether it may have events, and the tables of those that may.
pub(crate) type Annotated<'py> = (Vec<(Input<'py>, bool)>, Vec<Events>);

pub(crate) fn signal<'a>(input: &'a Input<'_>, reading: &Reading) -> Result<Signal<'a>> {
    let (View { values, field, axes }, rate) = match input {
        Input::File(path) => return Ok(Signal::File(path.clone())),
        Input::Samples(array, rate) => (array.view(), *rate),
    };
    if reading.variable.is_some() || reading.iq {
        return Err("--iq and --variable are for files, not for arrays".into());
    }
    let channels = match *axes {
        [_] => 1,
        [samples, channels] if (1..=samples).contains(&channels) => channels,
        _ => {
            let rule = "a row for each sample and a column for each channel";
            return Err(format!("a recording has {rule}, but this has the shape {axes:?}").into());
        }
    };
    Ok(Signal::Samples(Samples { values: values.into(), field, channels }, rate))
}

pub(crate) fn recordings<'a>(
    (each, tables): &'a Annotated<'_>,
    reading: &Reading,
) -> Result<Recordings<'a>> {
    let table = |events: &Events| match events {
        Events::File(path) => MarkTable::read(path),
        Events::Text { csv } => MarkTable::parse(csv, Path::new("events")),
    };
    let tables = tables.iter().map(table).collect::<std::result::Result<_, _>>()?;
    let with_events = each.iter().filter(|(_, has_events)| *has_events);
    let signals = with_events.map(|(input, _)| signal(input, reading)).collect::<Result<_>>()?;
    let mut recordings = Recordings::paired(signals, tables, reading.marked)?;
    for (place, (input, _)) in each.iter().enumerate().filter(|(_, (_, has_events))| !has_events) {
        recordings.0.insert(place, (signal(input, reading)?, Marks::None));
    }
    Ok(recordings)
}

/// The seconds that a file's first channel lasts.
#[pyfunction]
pub(crate) fn duration(
    py: Python<'_>,
    path: PathBuf,
    #[pyo3(from_py_with = reading)] keywords: Reading,
) -> PyResult<f64> {
    run(py, Threads::Caller, |_| {
        let reading = Reading { channels: Vec::new(), ..keywords };
        Ok(Signal::File(path).open(&reading, None, &Unmonitored)?[0].seconds())
    })
}
