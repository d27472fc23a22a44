//! A trained model and its jobs.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use sigdet_core::{Labels, Span, note};
use sigdet_pipeline as pipeline;
use sigdet_train::Table;
use sigdet_workflow::{
    self as workflow, ClipFolders, Listener, Outputs, Reading, RecordingEvaluation, Signal,
    Threshold, Trained, reports,
};

use crate::array::{Array, Values, shaped};
use crate::error::{refuse, with_keywords};
use crate::job::{Job, Threads, run};
use crate::options::{Known, Parameters, calibration, reading, view_known};
use crate::recordings::{Annotated, Given, Input, found, found_one, signal};
use crate::scanning::{self, Events, SentNote, SentStretch, events};
use crate::tables::Kinds;

/// A rough cost of scoring. It decides only whether a call is worth a pool of threads.
const NANOSECONDS_PER_VALUE: usize = 20;

/// The place of a recording, and its events.
type Placed<'py> = (usize, Events<'py>);

/// A model, with the record of its training while that is at hand.
#[pyclass(frozen, module = "sigdet._native")]
pub(crate) struct Model(Origin);

enum Origin {
    /// With the notes of its job.
    Trained(Box<Trained>, Vec<String>),
    Bare(Box<pipeline::Model>),
}

impl Model {
    fn trained(trained: Trained, job: &Job) -> Self {
        Self(Origin::Trained(trained.into(), job.notes.grouped()))
    }

    fn bare(model: pipeline::Model) -> Self {
        Self(Origin::Bare(model.into()))
    }

    fn get(&self) -> &pipeline::Model {
        match &self.0 {
            Origin::Trained(trained, _) => &trained.training.model,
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

    /// The source is the sample rate and the names of the channels, if the windows came with them.
    #[staticmethod]
    fn train(
        windows: Array<'_>,
        kinds: &Bound<'_, Kinds>,
        groups: Option<Vec<usize>>,
        source: (Option<f64>, Vec<String>),
        parameters: Parameters,
        known: Known<Array<'_>>,
        threads: Threads,
    ) -> PyResult<Self> {
        let (py, kinds, (rate, names)) = (kinds.py(), &kinds.get().0, source);
        let (windows, known) = (windows.view(), view_known(&known));
        run(py, threads, |job| {
            let training = parameters.job(known, Reading { rate, ..Reading::default() })?;
            let (windows, channels) = windows.table()?;
            let table = Table { windows: &windows, channels, kinds, groups: groups.as_deref() };
            let mut trained = training.on_windows(table, job)?;
            trained.training.model.input.channels = names;
            if let Some(flaw) = &trained.training.flaw {
                job.note(None, note!("this model cannot be saved, as {flaw}"));
            }
            Ok(Self::trained(trained, job))
        })
    }

    #[staticmethod]
    fn train_on_recordings(
        py: Python<'_>,
        each: Annotated<'_>,
        #[pyo3(from_py_with = reading)] keywords: Reading,
        parameters: Parameters,
        known: Known<Array<'_>>,
        threads: Threads,
    ) -> PyResult<Self> {
        let (given, known) = (Given::new(&each, &keywords)?, view_known(&known));
        run(py, threads, |job| {
            let training = parameters.job(known, keywords)?;
            let trained =
                training.on_recordings(&given.recordings(&training.reading, job)?, job)?;
            Ok(Self::trained(trained, job))
        })
    }

    #[staticmethod]
    fn train_on_clips(
        py: Python<'_>,
        folders_and_noise: [Vec<PathBuf>; 2],
        #[pyo3(from_py_with = reading)] keywords: Reading,
        parameters: Parameters,
        known: Known<Array<'_>>,
        threads: Threads,
    ) -> PyResult<Self> {
        let (known, [folders, noise]) = (view_known(&known), folders_and_noise);
        run(py, threads, |job| {
            let clips = ClipFolders::find(&folders, &noise, &keywords, job)?;
            Ok(Self::trained(parameters.job(known, keywords)?.on_clips(&clips, job)?, job))
        })
    }

    /// The JSON object of an evaluation.
    #[staticmethod]
    fn leave_one_out(
        py: Python<'_>,
        each: Annotated<'_>,
        #[pyo3(from_py_with = reading)] keywords: Reading,
        parameters: Parameters,
        known: Known<Array<'_>>,
        threads: Threads,
    ) -> PyResult<String> {
        let (given, known) = (Given::new(&each, &keywords)?, view_known(&known));
        run(py, threads, |job| {
            let training = parameters.job(known, keywords)?;
            let recordings = given.recordings(&training.reading, job)?;
            let results = RecordingEvaluation::leaving_each_out(&training, &recordings, job)?;
            Ok(serde_json::Value::Object(results.summary()).to_string())
        })
    }

    /// Each threshold is for the kind with its label, or else for all.
    fn with_thresholds(&self, py: Python<'_>, each: Vec<(Option<String>, f64)>) -> PyResult<Self> {
        let each: Vec<_> =
            each.into_iter().map(|(label, value)| Threshold { label, value }).collect();
        run(py, Threads::Caller, |job| {
            Ok(Self::bare(workflow::with_thresholds(self.get().clone(), &each, job)?))
        })
    }

    fn calibrate(
        &self,
        py: Python<'_>,
        noise: Array<'_>,
        groups: Option<Vec<usize>>,
        pfa: Option<f64>,
        confidence: Option<f64>,
        threads: Threads,
    ) -> PyResult<Self> {
        let (model, noise) = (self.get(), noise.view());
        run(py, threads, |job| {
            let calibration = calibration(Reading::default(), (pfa, None), confidence)?;
            let (noise, channels) = noise.table()?;
            let noise = model.conform(&noise, channels)?;
            Ok(Self::bare(calibration.on_windows(model, &noise, groups.as_deref(), job)?))
        })
    }

    fn calibrate_on_recordings(
        &self,
        py: Python<'_>,
        each: Annotated<'_>,
        #[pyo3(from_py_with = reading)] keywords: Reading,
        per_hour: Option<f64>,
        confidence: Option<f64>,
        threads: Threads,
    ) -> PyResult<Self> {
        let (model, given) = (self.get(), Given::new(&each, &keywords)?);
        run(py, threads, |job| {
            let recordings = given.recordings(&keywords, job)?;
            let calibration = calibration(keywords, (None, per_hour), confidence)?;
            Ok(Self::bare(calibration.on_recordings(model, &recordings, job)?))
        })
    }

    /// The JSON object that the command line prints.
    fn evaluate_on_recordings(
        &self,
        py: Python<'_>,
        each: Annotated<'_>,
        #[pyo3(from_py_with = reading)] keywords: Reading,
        threads: Threads,
    ) -> PyResult<String> {
        let given = Given::new(&each, &keywords)?;
        run(py, threads, |job| {
            let recordings = given.recordings(&keywords, job)?;
            let results = RecordingEvaluation::run(self.get(), &recordings, &keywords, job)?;
            Ok(serde_json::Value::Object(results.summary()).to_string())
        })
    }

    /// A row for each window, and a column for each kind.
    fn score<'py>(
        &self,
        py: Python<'py>,
        windows: Array<'_>,
        threads: Threads,
    ) -> PyResult<Values<'py>> {
        let (model, windows) = (self.get(), windows.view());
        let threads = threads.unless_brief([windows.values.len(), NANOSECONDS_PER_VALUE]);
        let scores = run(py, threads, |job| {
            let (windows, channels) = windows.table()?;
            let windows = model.conform(&windows, channels)?;
            model.note_on_windows(&windows).into_iter().for_each(|note| job.note(None, note));
            job.score(&windows, |first, batch| match model.score_kinds(batch) {
                Err(pipeline::Error::Overflow(place)) => {
                    Err(pipeline::Error::Overflow(first + place).into())
                }
                scores => Ok(scores?),
            })
        });
        shaped(py, scores?, &[windows.axes[0], model.classes.len()])
    }

    /// The one score of each row of `score`.
    fn leading<'py>(
        &self,
        py: Python<'py>,
        by_kind: Array<'_>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        Ok(self.get().leading_scores(by_kind.reals()?).into_pyarray(py))
    }

    /// For each row of `score`, the probability of noise and then of each kind.
    fn probabilities<'py>(&self, py: Python<'py>, by_kind: Array<'_>) -> PyResult<Values<'py>> {
        let (model, columns) = (self.get(), 1 + self.get().classes.len());
        let all =
            model.probabilities(by_kind.reals()?).map_err(|error| refuse(error.to_string()))?;
        let rows = all.len() / columns;
        shaped(py, all, &[rows, columns])
    }

    fn scan<'py>(
        &self,
        py: Python<'py>,
        each: Vec<Input<'_>>,
        #[pyo3(from_py_with = reading)] keywords: Reading,
        skip_failures: bool,
        threads: Threads,
    ) -> PyResult<Vec<Events<'py>>> {
        let given = each.iter().map(|input| signal(input, &keywords)).collect::<Result<_, _>>()?;
        let scans = run(py, threads, |job| {
            scanning::scan(
                self.get(),
                &found(given, &keywords, job)?,
                &keywords,
                skip_failures,
                job,
            )
        });
        scans?.into_iter().map(|scan| events(py, scan)).collect()
    }

    /// The times of the steps, and a row of their scores for each kind.
    fn trace<'py>(
        &self,
        py: Python<'py>,
        samples: Input<'_>,
        #[pyo3(from_py_with = reading)] keywords: Reading,
        threads: Threads,
    ) -> PyResult<(Bound<'py, PyArray1<f64>>, Values<'py>)> {
        let signal = signal(&samples, &keywords)?;
        let trace = run(py, threads, |job| {
            let signal = found_one(vec![signal], &keywords, job)?;
            Ok(workflow::trace_signal(self.get(), &signal, &keywords, job)?)
        })?;
        let shape = [self.get().classes.len(), trace.times.len()];
        Ok((trace.times.into_pyarray(py), shaped(py, trace.scores.concat(), &shape)?))
    }

    /// The tasks that scan some files and folders.
    fn plan(
        &self,
        py: Python<'_>,
        paths: Vec<PathBuf>,
        #[pyo3(from_py_with = reading)] keywords: Reading,
        threads: Threads,
    ) -> PyResult<(Vec<SentStretch>, Vec<SentNote>)> {
        run(py, threads, |job| {
            let signals = Signal::find(&paths, &keywords, job)?;
            Ok((scanning::plan(self.get(), &signals, &keywords), scanning::notes_to_send(job)))
        })
    }

    /// Scans some seconds of one such task.
    fn scan_stretch<'py>(
        &self,
        py: Python<'py>,
        stretch: SentStretch,
        span: [f64; 2],
        #[pyo3(from_py_with = reading)] keywords: Reading,
        threads: Threads,
    ) -> PyResult<(Vec<Placed<'py>>, Vec<SentNote>)> {
        let (scans, notes) = run(py, threads, |job| {
            let scans = scanning::received(stretch)?.scan(
                self.get(),
                &keywords,
                Some(Span { start: span[0], end: span[1] }),
                job,
                job,
            )?;
            Ok((scans, scanning::notes_to_send(job)))
        })?;
        let placed = scans.into_iter().map(|(place, scan)| Ok((place, events(py, scan)?)));
        Ok((placed.collect::<PyResult<_>>()?, notes))
    }

    #[getter]
    fn threshold(&self) -> f64 {
        self.get().threshold()
    }

    /// Why it is not worth saving, if training found that.
    #[getter]
    fn flaw(&self) -> Option<String> {
        let Origin::Trained(trained, _) = &self.0 else { return None };
        trained.training.flaw.as_ref().map(|flaw| with_keywords(&flaw.to_string()))
    }

    /// The label and the threshold of each kind.
    #[getter]
    fn kinds(&self) -> Vec<(String, f64)> {
        self.get().classes.iter().map(|class| (class.label.clone(), class.threshold)).collect()
    }

    /// The label of each kind in its table, and that of noise.
    #[getter]
    fn labels(&self) -> (Vec<String>, Option<String>) {
        let Labels { positive, noise } = self.get().labels_of_tables.clone();
        (positive, noise)
    }

    /// The samples in each channel of a window, and the channels.
    #[getter]
    fn size(&self) -> (usize, usize) {
        (self.get().front_end.window, self.get().front_end.channels)
    }

    #[getter]
    fn channel_names(&self) -> Vec<String> {
        self.get().input.channels.clone()
    }

    #[getter]
    fn rate(&self) -> Option<f64> {
        self.get().rate()
    }

    /// The JSON object that the command line prints.
    fn summary(&self) -> String {
        let summary = match &self.0 {
            Origin::Trained(trained, _) => workflow::training_summary(&trained.training),
            Origin::Bare(model) => workflow::model_summary(model),
        };
        serde_json::Value::Object(summary).to_string()
    }

    fn report(&self, py: Python<'_>, threads: Threads) -> PyResult<String> {
        run(py, threads, |_| match &self.0 {
            Origin::Trained(trained, notes) => Ok(reports::training(trained, notes)?),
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
