//! Recordings and their events, each from a file or an array.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyString;
use sigdet_core::{Samples, Source, Span, Unmonitored};
use sigdet_pipeline::{Annotated, Model};
use sigdet_workflow::Reading;

use crate::array::{Array, View};
use crate::error::Result;
use crate::job::{Job, Threads, run};
use crate::options::reading;

pub(crate) enum Input<A> {
    File(PathBuf),
    Array(A),
}

/// A recording and its events.
pub(crate) type Pair<A> = [Input<A>; 2];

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

pub(crate) fn view_pairs<'a>(pairs: &'a [Pair<Array<'_>>]) -> Vec<Pair<View<'a>>> {
    let view = |input: &'a Input<Array<'_>>| match input {
        Input::File(path) => Input::File(path.clone()),
        Input::Array(array) => Input::Array(array.view()),
    };
    pairs.iter().map(|pair| pair.each_ref().map(view)).collect()
}

/// One channel, ready to be read.
pub(crate) struct Recording<'a> {
    pub(crate) source: Box<dyn Source + 'a>,
    pub(crate) rate: f64,
    pub(crate) channel: Option<String>,
    events: Vec<Span>,
}

impl<'a> Recording<'a> {
    pub(crate) fn of_samples(samples: View<'a>, reading: &Reading) -> Result<Self> {
        let View { values, field, .. } = samples.vector("a recording")?;
        let rate = reading.rate.ok_or("an array has no sample rate; give --rate in hertz")?;
        if reading.channel.is_some() || reading.variable.is_some() || reading.iq {
            return Err("--channel, --iq and --variable are for files, not for arrays".into());
        }
        let source = Box::new(Samples { values: values.into(), field });
        Ok(Self { source, rate, channel: None, events: Vec::new() })
    }

    pub(crate) fn open(
        [samples, events]: &Pair<View<'a>>,
        reading: &Reading,
        model: Option<&Model>,
        job: &Job,
    ) -> Result<Self> {
        let (recording, path) = match samples {
            Input::Array(samples) => (Self::of_samples(*samples, reading)?, None),
            Input::File(path) => {
                let file = reading.one_channel(path, model, None, job)?;
                let (source, rate, channel) = (file.source, file.rate, file.name);
                (Self { source, rate, channel, events: Vec::new() }, Some(&**path))
            }
        };
        let events = match events {
            Input::File(file) => {
                reading.events(file, path, recording.annotated().seconds(), job)?
            }
            Input::Array(times) => spans(*times)?,
        };
        Ok(Self { events, ..recording })
    }

    pub(crate) fn annotated(&self) -> Annotated<'_> {
        Annotated { source: &*self.source, rate: self.rate, events: &self.events }
    }
}

fn spans(times: View<'_>) -> Result<Vec<Span>> {
    if !matches!((times.axes, times.field.values_per_sample()), ([0] | [_, 2], 1)) {
        return Err("events must be rows of (start, end) in seconds".into());
    }
    let rows = times.values.as_chunks().0;
    let mut spans: Vec<Span> = rows.iter().map(|&[start, end]| Span { start, end }).collect();
    spans.sort_by(|a, b| a.start.total_cmp(&b.start));
    Ok(spans)
}

/// The seconds that a file's first channel lasts.
#[pyfunction]
pub(crate) fn duration(
    py: Python<'_>,
    path: PathBuf,
    #[pyo3(from_py_with = reading)] keywords: Reading,
) -> PyResult<f64> {
    run(py, Threads::Caller, |_| {
        let reading = Reading { channel: None, ..keywords };
        let channel = reading.one_channel(&path, None, None, &Unmonitored)?;
        Ok(channel.source.sample_count() as f64 / channel.rate)
    })
}
