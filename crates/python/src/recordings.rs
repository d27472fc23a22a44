//! Recordings and their events, each from a file or an array.

use std::path::PathBuf;

use pyo3::prelude::*;
use sigdet_core::{Samples, Unmonitored};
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

/// A recording, and its events if it has any.
pub(crate) type Annotated<'py> = (Input<'py>, Option<Events>);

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
    each: &'a [Annotated<'_>],
    reading: &Reading,
) -> Result<Recordings<'a>> {
    let convert = |(samples, events): &'a Annotated<'_>| {
        let marks = match events {
            None => Marks::None,
            Some(Events::File(path)) => Marks::File(path.clone()),
            Some(Events::Text { csv }) => Marks::Text(csv.clone()),
        };
        Ok((signal(samples, reading)?, marks))
    };
    Ok(Recordings(each.iter().map(convert).collect::<Result<_>>()?))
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
