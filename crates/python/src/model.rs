//! A trained model and its jobs.

use std::ffi::OsString;
use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use sigdet_core::{Examples, Field, Span};
use sigdet_pipeline as pipeline;
use sigdet_train::{self as train, Rule, Training};
use sigdet_workflow::{
    self as workflow, CalibrationJob, ChannelScan, Listener, Outputs, Reading, RecordingEvaluation,
    Signal, TrainingJob, reports,
};

use crate::array::{Array, Values, shaped};
use crate::error::with_keywords;
use crate::job::{Threads, run};
use crate::options::{Known, Parameters, reading, renewed_promise, view_known};
use crate::recordings::{Annotated, Input, recordings, signal};

/// A file, a channel, and a row of start, end, score and class for each event.
type Events<'py> = (OsString, String, Values<'py>);

/// A model, with the record of its training while that is at hand.
#[pyclass(frozen, module = "sigdet._native")]
pub(crate) struct Model(Origin);

enum Origin {
    Trained(Box<Training>),
    Bare(Box<pipeline::Model>),
}

impl Model {
    fn trained(training: Training) -> Self {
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
            let training = train::train(&examples, groups.as_deref(), &options, job)?;
            training.notes.iter().for_each(|note| job.note(note));
            Ok(Self::trained(training))
        })
    }

    #[staticmethod]
    fn train_on_recordings(
        py: Python<'_>,
        each: Vec<Annotated<'_>>,
        #[pyo3(from_py_with = reading)] keywords: Reading,
        parameters: Parameters,
        known: Known<Array<'_>>,
        threads: Threads,
    ) -> PyResult<Self> {
        let (recordings, known) = (recordings(&each, &keywords)?, view_known(&known));
        run(py, threads, |job| {
            let options = parameters.options(known, Field::Real)?;
            let training = TrainingJob { reading: keywords, options, ..TrainingJob::default() };
            Ok(Self::trained(training.on_recordings(&recordings, job)?.0))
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
                Ok(Self::bare(train::calibrate(model, &noise.windows()?, rate, confidence)?))
            }
            _ => Err("the model promises no rate for a window yet; give --pfa".into()),
        })
    }

    fn calibrate_on_recordings(
        &self,
        py: Python<'_>,
        each: Vec<Annotated<'_>>,
        #[pyo3(from_py_with = reading)] keywords: Reading,
        per_hour: Option<f64>,
        confidence: Option<f64>,
        threads: Threads,
    ) -> PyResult<Self> {
        let (model, recordings) = (self.get(), recordings(&each, &keywords)?);
        run(py, threads, |job| match renewed_promise(model, (None, per_hour), confidence)? {
            (rule @ Rule::PerHour(_), confidence) => {
                let calibration =
                    CalibrationJob { reading: keywords, rule, confidence: Some(confidence) };
                Ok(Self::bare(calibration.run(model, &recordings, job)?))
            }
            _ => Err("the model promises no hourly rate; give --false-alarms-per-hour".into()),
        })
    }

    /// The JSON object that the command line prints.
    fn evaluate_on_recordings(
        &self,
        py: Python<'_>,
        each: Vec<Annotated<'_>>,
        #[pyo3(from_py_with = reading)] keywords: Reading,
        threads: Threads,
    ) -> PyResult<String> {
        let recordings = recordings(&each, &keywords)?;
        run(py, threads, |job| {
            let results = RecordingEvaluation::run(self.get(), &recordings, &keywords, job)?;
            Ok(serde_json::Value::Object(results.summary()).to_string())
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
        samples: Input<Array<'_>>,
        #[pyo3(from_py_with = reading)] keywords: Reading,
        threads: Threads,
    ) -> PyResult<Vec<Events<'py>>> {
        let signal = signal(&samples, &keywords)?;
        let scans = run(py, threads, |job| {
            Ok(workflow::scan_signal(self.get(), &signal, &keywords, None, job, job)?)
        });
        events(py, scans?)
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
            let scans = workflow::scan_signal(
                self.get(),
                &Signal::File(path),
                &keywords,
                within,
                job,
                job,
            )?;
            Ok((scans, job.take_notes()))
        })?;
        Ok((events(py, scans)?, notes.iter().map(|note| with_keywords(note)).collect()))
    }

    #[getter]
    fn threshold(&self) -> f64 {
        self.get().threshold()
    }

    /// The label and the threshold of each kind.
    #[getter]
    fn kinds(&self) -> Vec<(String, f64)> {
        self.get().classes.iter().map(|class| (class.label.clone(), class.threshold)).collect()
    }

    #[getter]
    fn length(&self) -> usize {
        self.get().front_end.shape().length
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
        let rows = events
            .iter()
            .flat_map(|event| [event.span.start, event.span.end, event.score, event.class as f64]);
        Ok((path.into(), channel, shaped(py, rows.collect(), &[events.len(), 4])?))
    };
    scans.into_iter().map(convert).collect()
}
