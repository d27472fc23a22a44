//! A trained model and its jobs.

use std::ffi::OsString;
use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use sigdet_core::{Examples, Span};
use sigdet_pipeline::{self as pipeline, Rule, Training};
use sigdet_workflow::{self as workflow, ChannelScan, Listener, Outputs, Reading, reports};

use crate::array::{Array, Values, shaped};
use crate::error::{Result, with_keywords};
use crate::job::{Job, Threads, run};
use crate::options::{Known, Parameters, reading, renewed_promise, view_known};
use crate::recordings::{Pair, Recording, view_pairs};

/// A file, a channel, and a row of start, end and score for each event.
type Events<'py> = (OsString, String, Values<'py>);

/// A model, with the record of its training while that is at hand.
#[pyclass(frozen, module = "sigdet._native")]
pub(crate) struct Model(Origin);

enum Origin {
    Trained(Box<Training>),
    Bare(Box<pipeline::Model>),
}

impl Model {
    fn trained(training: Training, job: &Job) -> Self {
        training.notes.iter().for_each(|note| job.note(note));
        Self(Origin::Trained(training.into()))
    }

    fn bare(model: pipeline::Model) -> Self {
        Self(Origin::Bare(model.into()))
    }

    fn get(&self) -> &pipeline::Model {
        match &self.0 {
            Origin::Trained(training) => &training.model,
            Origin::Bare(model) => model,
        }
    }
}

#[pymethods]
impl Model {
    #[new]
    fn from_json(py: Python<'_>, text: &str) -> PyResult<Self> {
        run(py, Threads::Caller, |_| Ok(Self::bare(pipeline::Model::from_json(text.as_bytes())?)))
    }

    fn __getnewargs__(&self, py: Python<'_>) -> PyResult<(String,)> {
        Ok((self.to_json(py)?,))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        run(py, Threads::Caller, |_| Ok(Self::bare(workflow::load_model(&path)?)))
    }

    #[staticmethod]
    fn train(
        windows: Array<'_>,
        labels: PyReadonlyArray1<'_, bool>,
        groups: Option<Vec<usize>>,
        parameters: Parameters,
        known: Known<Array<'_>>,
        threads: Threads,
    ) -> PyResult<Self> {
        let (py, labels) = (labels.py(), labels.as_slice()?);
        let (windows, known) = (windows.view(), view_known(&known));
        run(py, threads, |job| {
            let options = parameters.options(known, windows.field)?;
            let examples = Examples::new(windows.windows()?, labels)?;
            Ok(Self::trained(pipeline::train(&examples, groups.as_deref(), &options, job)?, job))
        })
    }

    #[staticmethod]
    fn train_on_recordings(
        py: Python<'_>,
        pairs: Vec<Pair<Array<'_>>>,
        #[pyo3(from_py_with = reading)] keywords: Reading,
        parameters: Parameters,
        known: Known<Array<'_>>,
        threads: Threads,
    ) -> PyResult<Self> {
        let (pairs, known) = (view_pairs(&pairs), view_known(&known));
        run(py, threads, |job| {
            let open = |pair| Recording::open(pair, &keywords, None, job);
            let recordings = pairs.iter().map(open).collect::<Result<Vec<_>>>()?;
            let first = recordings.first().ok_or("there are no recordings")?;
            let options = parameters.options(known, first.source.field())?;
            let annotated: Vec<_> = recordings.iter().map(Recording::annotated).collect();
            let mut training = pipeline::train_on_recordings(&annotated, &options, job)?;
            training.model.channel = first.channel.clone();
            Ok(Self::trained(training, job))
        })
    }

    fn calibrate(
        &self,
        py: Python<'_>,
        noise: Array<'_>,
        pfa: Option<f64>,
        confidence: Option<f64>,
        threads: Threads,
    ) -> PyResult<Self> {
        let (model, noise) = (self.get(), noise.view());
        run(py, threads, |_| match renewed_promise(model, (pfa, None), confidence)? {
            (Rule::PerWindow(rate), confidence) => {
                Ok(Self::bare(pipeline::calibrate(model, &noise.windows()?, rate, confidence)?))
            }
            _ => Err("the model promises no rate for a window yet; give --pfa".into()),
        })
    }

    fn calibrate_on_recordings(
        &self,
        py: Python<'_>,
        pairs: Vec<Pair<Array<'_>>>,
        #[pyo3(from_py_with = reading)] keywords: Reading,
        per_hour: Option<f64>,
        confidence: Option<f64>,
        threads: Threads,
    ) -> PyResult<Self> {
        let (model, pairs) = (self.get(), view_pairs(&pairs));
        run(py, threads, |job| {
            let (Rule::PerHour(rate), confidence) =
                renewed_promise(model, (None, per_hour), confidence)?
            else {
                return Err(
                    "the model promises no hourly rate; give --false-alarms-per-hour".into()
                );
            };
            let open = |pair| Recording::open(pair, &keywords, Some(model), job);
            let recordings = pairs.iter().map(open).collect::<Result<Vec<_>>>()?;
            let annotated: Vec<_> = recordings.iter().map(Recording::annotated).collect();
            let model = pipeline::calibrate_on_recordings(model, &annotated, rate, confidence, job);
            Ok(Self::bare(model?))
        })
    }

    fn score<'py>(
        &self,
        py: Python<'py>,
        windows: Array<'_>,
        threads: Threads,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (model, windows) = (self.get(), windows.view());
        let scores = run(py, threads.unless_brief([windows.values.len(), 20]), |job| {
            let windows = windows.windows()?;
            model.note_on_windows(&windows).inspect(|note| job.note(note));
            job.score(&windows, |first, batch| match model.score(batch) {
                Err(pipeline::Error::Overflow(place)) => {
                    Err(pipeline::Error::Overflow(first + place).into())
                }
                scores => Ok(scores?),
            })
        });
        Ok(scores?.into_pyarray(py))
    }

    fn scan_samples<'py>(
        &self,
        py: Python<'py>,
        samples: Array<'_>,
        #[pyo3(from_py_with = reading)] keywords: Reading,
        threads: Threads,
    ) -> PyResult<Vec<Events<'py>>> {
        let samples = samples.view();
        let scan = run(py, threads, |job| {
            let Recording { source, rate, .. } = Recording::of_samples(samples, &keywords)?;
            Ok(workflow::scan_samples(self.get(), &*source, rate, job)?)
        });
        events(py, vec![scan?])
    }

    fn scan_files<'py>(
        &self,
        py: Python<'py>,
        paths: Vec<PathBuf>,
        #[pyo3(from_py_with = reading)] keywords: Reading,
        skip_failures: bool,
        threads: Threads,
    ) -> PyResult<Vec<Events<'py>>> {
        let scans = run(py, threads, |job| {
            let outcome = workflow::scan_files(self.get(), &paths, &keywords, None, job)?;
            match outcome.failures.first() {
                Some(failure) if !skip_failures => return Err(failure.into()),
                _ => outcome.failures.iter().for_each(|failure| job.note(&failure.to_string())),
            }
            Ok(outcome.scans)
        });
        events(py, scans?)
    }

    /// It returns its notes, since a worker's warnings would not reach the user.
    fn scan_stretch<'py>(
        &self,
        py: Python<'py>,
        path: PathBuf,
        span: (f64, f64),
        #[pyo3(from_py_with = reading)] keywords: Reading,
        threads: Threads,
    ) -> PyResult<(Vec<Events<'py>>, Vec<String>)> {
        let (scans, notes) = run(py, threads, |job| {
            let within = Some(Span { start: span.0, end: span.1 });
            let scans = workflow::scan_file(self.get(), &path, &keywords, within, job, job)?;
            Ok((scans, job.take_notes()))
        })?;
        Ok((events(py, scans)?, notes.iter().map(|note| with_keywords(note)).collect()))
    }

    #[getter]
    fn threshold(&self) -> f64 {
        self.get().threshold
    }

    #[getter]
    fn length(&self) -> usize {
        self.get().shape().length
    }

    /// The JSON object that the command line prints.
    fn summary(&self) -> String {
        let summary = match &self.0 {
            Origin::Trained(training) => workflow::training_summary(training),
            Origin::Bare(model) => workflow::model_summary(model),
        };
        serde_json::Value::Object(summary).to_string()
    }

    fn report(&self, py: Python<'_>, threads: Threads) -> PyResult<String> {
        run(py, threads, |_| match &self.0 {
            Origin::Trained(training) => Ok(reports::training(training)?),
            Origin::Bare(model) => Ok(reports::model(model)?),
        })
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        run(py, Threads::Caller, |_| Ok(self.get().to_json()))
    }
}

/// Writes a file whole or not at all.
#[pyfunction]
pub(crate) fn write_whole(py: Python<'_>, path: PathBuf, text: &str) -> PyResult<()> {
    let write = || {
        let mut outputs = Outputs::check(&[&path], &[])?;
        outputs.write_bytes(&path, text)?;
        outputs.commit()
    };
    py.detach(write).map_err(|error| match error {
        workflow::Error::Write(error) => error.into(),
        refusal => PyOSError::new_err(refusal.to_string()),
    })
}

fn events(py: Python<'_>, scans: Vec<ChannelScan>) -> PyResult<Vec<Events<'_>>> {
    let convert = |ChannelScan { path, channel, events, .. }| {
        let rows = events.iter().flat_map(|event| [event.span.start, event.span.end, event.score]);
        Ok((path.into(), channel, shaped(py, rows.collect(), &[events.len(), 3])?))
    };
    scans.into_iter().map(convert).collect()
}
