//! Keywords, as the options of the command line.

use std::fmt::Display;
use std::str::FromStr;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use sigdet_core::Probability;
use sigdet_train::{Options, Rule};
use sigdet_workflow::{CalibrationJob, Reading, TrainingJob};

use crate::array::{Array, View};
use crate::error::{Result, refuse};

/// The parameters of a `Detector`, read from its attributes.
#[derive(FromPyObject)]
pub(crate) struct Parameters {
    method: String,
    pfa: Option<f64>,
    false_alarms_per_hour: Option<f64>,
    confidence: f64,
    sigma: Option<f64>,
    gamma: Option<f64>,
    c: Option<f64>,
    kind: String,
    selection: String,
    rate: Option<f64>,
    window: Option<f64>,
    band: Option<[f64; 2]>,
    cfar: Option<f64>,
    seed: u64,
}

/// The modelled signal, and the rows that span its subspace.
pub(crate) type Known<T> = [Option<T>; 2];

pub(crate) fn view_known<'a>(known: &'a Known<Array<'_>>) -> Known<View<'a>> {
    known.each_ref().map(|array| array.as_ref().map(Array::view))
}

impl Parameters {
    /// The job of training with these. The `rate` serves where `reading` has none.
    pub(crate) fn job(self, known: Known<View<'_>>, reading: Reading) -> Result<TrainingJob> {
        let Self { sigma, gamma, c, kind, rate, window, band, cfar, seed, .. } = self;
        let [signal, subspace] = known.map(|view| view.map(View::windows).transpose());
        let options = Options {
            method: self.method.parse().map_err(|error| format!("--method {error}"))?,
            selection: self.selection.parse().map_err(|error| format!("--selection {error}"))?,
            rule: rule(self.pfa, self.false_alarms_per_hour)?,
            confidence: probability("confidence", self.confidence)?,
            signal: signal?.map(|windows| windows.into_owned()),
            subspace: subspace?.map(|windows| windows.into_owned()),
            sigma,
            gamma,
            c,
            kind,
            rate: None,
            window,
            band,
            cfar,
            seed,
        };
        let reading = Reading { rate: reading.rate.or(rate), ..reading };
        Ok(TrainingJob { reading, options, ..TrainingJob::default() })
    }
}

pub(crate) fn probability(name: &str, value: f64) -> Result<Probability> {
    Ok(Probability::new(value).map_err(|error| format!("{name}: {error}"))?)
}

fn rule(pfa: Option<f64>, per_hour: Option<f64>) -> Result<Rule> {
    match (pfa, per_hour) {
        (None, None) => Ok(Rule::LeastError),
        (Some(pfa), None) => Ok(Rule::PerWindow(probability("pfa", pfa)?)),
        (None, Some(rate)) => Ok(Rule::PerHour(rate)),
        _ => Err("give --pfa or --false-alarms-per-hour, not both".into()),
    }
}

/// The job of setting a new threshold. Whatever is not given is the model's own.
pub(crate) fn calibration(
    reading: Reading,
    (pfa, per_hour): (Option<f64>, Option<f64>),
    confidence: Option<f64>,
) -> Result<CalibrationJob> {
    let confidence = confidence.map(|value| probability("confidence", value)).transpose()?;
    Ok(CalibrationJob { reading, rule: rule(pfa, per_hour)?, confidence })
}

/// The text of each of no values, one, or several.
fn texts(value: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
    match value.try_iter() {
        _ if value.is_none() => Ok(Vec::new()),
        Ok(each) if !value.is_instance_of::<PyString>() => {
            each.map(|item| Ok(item?.to_string())).collect()
        }
        _ => Ok(vec![value.to_string()]),
    }
}

fn parsed<T: FromStr<Err: Display>>(value: &Bound<'_, PyAny>, option: &str) -> PyResult<Option<T>> {
    let parsed = (!value.is_none()).then(|| value.to_string().parse()).transpose();
    parsed.map_err(|error| refuse(format!("--{option} {error}")))
}

/// The keywords that settle how a recording is read.
pub(crate) fn reading(keywords: &Bound<'_, PyAny>) -> PyResult<Reading> {
    let (mut reading, mut raw, mut raw_channels) = (Reading::default(), None, 1);
    for (key, value) in keywords.cast::<PyDict>()? {
        match &*key.extract::<String>()? {
            "rate" => reading.rate = value.extract()?,
            "channel" => reading.channels = texts(&value)?,
            "iq" => reading.iq = value.is_truthy()?,
            "label" => reading.labels = texts(&value)?,
            "marked" => reading.marked = parsed(&value, "marked")?.unwrap_or_default(),
            "variable" => reading.variable = value.extract()?,
            "label_column" => reading.label_column = texts(&value)?.pop(),
            "time_column" => reading.time_columns = texts(&value)?,
            "event_column" => reading.event_columns = texts(&value)?,
            "time_unit" => reading.time_unit = parsed(&value, "time-unit")?,
            "utc_offset" => reading.utc_offset = parsed(&value, "utc-offset")?,
            "time_expansion" => reading.time_expansion = value.extract()?,
            "raw" => raw = parsed(&value, "raw")?,
            "raw_channels" => raw_channels = value.extract()?,
            other => {
                let message = format!("unexpected keyword argument '{other}'");
                return Err(PyTypeError::new_err(message));
            }
        }
    }
    Ok(Reading { raw: raw.map(|raw| (raw, raw_channels)), ..reading })
}
