//! Recordings and their events, each from a file or an array.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyString;
use sigdet_core::{Samples, Span, Unmonitored};
use sigdet_io::MarkRow;
use sigdet_workflow::{Marks, Reading, Recordings, Signal};

use crate::array::{Array, View};
use crate::error::Result;
use crate::job::{Threads, run};
use crate::options::reading;

pub(crate) enum Input<A> {
    File(PathBuf),
    Array(A),
}

/// A recording, its events, and the labels of those if they are rows that have any.
pub(crate) type Annotated<'py> = (Input<Array<'py>>, Input<Array<'py>>, Vec<String>);

impl<'py> FromPyObject<'_, 'py> for Input<Array<'py>> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyString>() || object.hasattr("__fspath__")? {
            object.extract().map(Self::File)
        } else {
            object.extract().map(Self::Array)
        }
    }
}

pub(crate) fn signal<'a>(input: &'a Input<Array<'_>>, reading: &Reading) -> Result<Signal<'a>> {
    let View { values, field, axes } = match input {
        Input::File(path) => return Ok(Signal::File(path.clone())),
        Input::Array(array) => array.view(),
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
    Ok(Signal::Samples(Samples { values: values.into(), field, channels }))
}

pub(crate) fn recordings<'a>(
    each: &'a [Annotated<'_>],
    reading: &Reading,
) -> Result<Recordings<'a>> {
    let convert = |(samples, events, labels): &'a Annotated<'_>| {
        let marks = match events {
            Input::File(path) => Marks::File(path.clone()),
            Input::Array(times) => Marks::Rows(rows(times.view(), labels)?),
        };
        Ok((signal(samples, reading)?, marks))
    };
    Ok(Recordings(each.iter().map(convert).collect::<Result<_>>()?))
}

fn rows<'a>(times: View<'_>, labels: &'a [String]) -> Result<Vec<MarkRow<'a>>> {
    let width = match (times.axes, times.field.values_per_sample()) {
        ([0] | [_, 2], 1) => 2,
        ([_, 4], 1) => 4,
        _ => {
            return Err(
                "events must be rows of (start, end) in seconds, or of (start, end, low, high)"
                    .into(),
            );
        }
    };
    let row = |(index, row): (usize, &[f64])| MarkRow {
        span: Span { start: row[0], end: row[1] },
        band: row[2..].try_into().ok().filter(|[low, high]: &[f64; 2]| (0.0..*high).contains(low)),
        kind: labels.get(index).map_or("", String::as_str),
        file: "",
    };
    Ok(times.values.chunks(width).enumerate().map(row).collect())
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
