//! Detection statistics.

use numpy::prelude::*;
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use rayon::prelude::*;
use sigdet_core::{Field, Monitor};
use sigdet_stats::{self as stats, Interval, Roc, Statistic, TextbookDetector};

use crate::array::{Array, Values, empty};
use crate::error::Result;
use crate::job::{Threads, run};
use crate::options::probability;

/// The most arguments that a formula takes.
const ARITY: usize = 3;
/// Elements between two chances to stop.
const BLOCK: usize = 256;

/// Applies the named function to each element of its arguments.
#[pyfunction]
pub(crate) fn evaluate<'py>(
    py: Python<'py>,
    name: &str,
    arguments: Vec<Array<'_>>,
) -> PyResult<Values<'py>> {
    let vectorised = match name {
        "q" => stats::q_into,
        "log_q" => stats::log_q_into,
        "inverse_q" => stats::inverse_q_into,
        _ => return elementwise(py, &arguments, |values| formula(name, values)),
    };
    fill(py, &arguments, 2, |columns, results, _| {
        vectorised(columns[0], results);
        Ok(())
    })
}

fn formula(name: &str, [a, b, c]: [f64; ARITY]) -> Result<f64> {
    let pfa = |p| probability("pfa", p);
    let confidence = |p| probability("confidence", p);
    Ok(match name {
        "chi_square_tail" => stats::chi_square_tail(a, b),
        "inverse_chi_square_tail" => stats::inverse_chi_square_tail(a, b),
        "noncentral_chi_square_tail" => stats::noncentral_chi_square_tail(a, b, c),
        "inverse_noncentral_chi_square_tail" => stats::inverse_noncentral_chi_square_tail(a, b, c),
        "beta_cdf" => stats::beta_cdf(a, b, c),
        "beta_quantile" => stats::beta_quantile(a, b, c),
        "hoeffding_margin" => stats::hoeffding_margin(count(a)?, confidence(b)?),
        "dkw_margin" => stats::dkw_margin(count(a)?, confidence(b)?),
        "vc_margin" => stats::vc_margin(count(a)?, count(b)?, confidence(c)?),
        "hoeffding_sample_size" => stats::hoeffding_sample_size(a, confidence(b)?)? as f64,
        "dkw_sample_size" => stats::dkw_sample_size(a, confidence(b)?)? as f64,
        "vc_sample_size" => stats::vc_sample_size(count(a)?, b, confidence(c)?)? as f64,
        "poisson_upper_bound" => stats::poisson_upper_bound(count(a)? as u64, confidence(b)?),
        "noise_windows_needed" => stats::noise_windows_needed(pfa(a)?, confidence(b)?) as f64,
        "supported_pfa" => stats::supported_false_alarm_rate(count(a)?, confidence(b)?),
        _ => return Err(format!("there is no function '{name}'").into()),
    })
}

fn count(value: f64) -> Result<usize> {
    let is_count = value >= 0.0 && value.fract() == 0.0;
    Ok(is_count.then_some(value as usize).ok_or_else(|| format!("{value} is not a count"))?)
}

/// A classical detector in white Gaussian noise.
#[pyclass(frozen, module = "sigdet._native")]
pub(crate) struct Textbook(TextbookDetector);

#[pymethods]
impl Textbook {
    #[new]
    fn new(
        statistic: &str,
        samples: f64,
        is_complex: bool,
        integration: Option<&str>,
        target: &str,
    ) -> Result<Self> {
        let statistic: Statistic = statistic.parse()?;
        let field = if is_complex { Field::Complex } else { Field::Real };
        let integration = integration.map_or(Ok(statistic.usual_integration()), str::parse)?;
        let (samples, target) = (count(samples)?, target.parse()?);
        Ok(Self(TextbookDetector::new(statistic, field, samples, integration, target)?))
    }

    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        name: &str,
        arguments: Vec<Array<'_>>,
    ) -> PyResult<Values<'py>> {
        let (pd, pfa) = (|p| probability("pd", p), |p| probability("pfa", p));
        elementwise(py, &arguments, |[a, b, _]| match name {
            "threshold" => Ok(self.0.threshold(pfa(a)?)),
            "pd" => Ok(self.0.detection_rate(pfa(a)?, b)?),
            "pfa" => Ok(self.0.false_alarm_rate(pd(a)?, b)?),
            "snr_db" => Ok(self.0.required_snr_db(pd(a)?, pfa(b)?)?),
            _ => Err(format!("there is no quantity '{name}'").into()),
        })
    }
}

fn elementwise<'py>(
    py: Python<'py>,
    arguments: &[Array<'_>],
    function: impl Fn([f64; ARITY]) -> Result<f64> + Sync,
) -> PyResult<Values<'py>> {
    fill(py, arguments, 5000, |columns, results, monitor| {
        let row = |place: usize| {
            std::array::from_fn(|index| columns.get(index).map_or(0.0, |c| c[place % c.len()]))
        };
        results.par_chunks_mut(BLOCK).enumerate().try_for_each(|(block, results)| {
            monitor.report("evaluating", 0, 1)?;
            for (place, result) in (block * BLOCK..).zip(results) {
                *result = function(row(place))?;
            }
            Ok(())
        })
    })
}

/// Fills an array of the arguments' shape, which all but the scalars among them share.
fn fill<'py>(
    py: Python<'py>,
    arguments: &[Array<'_>],
    nanoseconds_each: usize,
    work: impl FnOnce(&[&[f64]], &mut [f64], &dyn Monitor) -> Result<()> + Send,
) -> PyResult<Values<'py>> {
    let columns = arguments.iter().map(Array::reals).collect::<PyResult<Vec<_>>>()?;
    let axes = arguments.iter().map(|array| array.view().axes).max_by_key(|axes| axes.len());
    let array = empty(py, axes.unwrap_or_default())?;
    let mut borrowed = array.try_readwrite()?;
    let results = borrowed.as_slice_mut()?;
    let threads = Threads::ALL.unless_brief([results.len(), nanoseconds_each]);
    run(py, threads, |job| work(&columns, results, job))?;
    Ok(array)
}

/// Runs a function of scores and their labels.
fn ranked<T: Send>(
    scores: &Array<'_>,
    labels: &PyReadonlyArray1<'_, bool>,
    function: impl FnOnce(&[f64], &[bool]) -> Result<T> + Send,
) -> PyResult<T> {
    scores.view().vector("the scores")?;
    let (py, scores, labels) = (labels.py(), scores.reals()?, labels.as_slice()?);
    run(py, Threads::ALL.unless_brief([scores.len(), 20]), |_| function(scores, labels))
}

/// The false-alarm rates, the detection rates and the thresholds.
#[pyfunction]
pub(crate) fn roc<'py>(
    scores: Array<'_>,
    labels: PyReadonlyArray1<'py, bool>,
) -> PyResult<[Bound<'py, PyArray1<f64>>; 3]> {
    let roc = ranked(&scores, &labels, |scores, labels| Ok(Roc::new(scores, labels)?))?;
    let columns: [fn(&stats::RocPoint) -> f64; 3] =
        [|point| point.false_alarm_rate, |point| point.detection_rate, |point| point.threshold];
    Ok(columns.map(|column| PyArray1::from_iter(labels.py(), roc.points().iter().map(column))))
}

#[pyfunction]
pub(crate) fn auc(scores: Array<'_>, labels: PyReadonlyArray1<'_, bool>) -> PyResult<f64> {
    ranked(&scores, &labels, |scores, labels| Ok(stats::auc(scores, labels)?))
}

#[pyfunction]
pub(crate) fn auc_interval(
    scores: Array<'_>,
    labels: PyReadonlyArray1<'_, bool>,
    confidence: f64,
) -> PyResult<(f64, f64)> {
    ranked(&scores, &labels, |scores, labels| {
        Ok(ends(Roc::new(scores, labels)?.auc_interval(probability("confidence", confidence)?)))
    })
}

#[pyfunction]
pub(crate) fn clopper_pearson(successes: f64, trials: f64, confidence: f64) -> Result<(f64, f64)> {
    let (successes, trials) = (count(successes)? as u64, count(trials)? as u64);
    Ok(ends(stats::clopper_pearson(successes, trials, probability("confidence", confidence)?)?))
}

#[pyfunction]
pub(crate) fn poisson_interval(events: f64, confidence: f64) -> Result<(f64, f64)> {
    Ok(ends(stats::poisson_interval(count(events)? as u64, probability("confidence", confidence)?)))
}

#[pyfunction]
pub(crate) fn order_statistic_threshold(
    py: Python<'_>,
    noise_scores: Array<'_>,
    pfa: f64,
    confidence: f64,
) -> PyResult<f64> {
    let scores = noise_scores.reals()?;
    run(py, Threads::Caller, |_| {
        let pfa = probability("pfa", pfa)?;
        let confidence = probability("confidence", confidence)?;
        Ok(stats::order_statistic_threshold(scores, pfa, confidence)?)
    })
}

fn ends(Interval { low, high }: Interval) -> (f64, f64) {
    (low, high)
}
