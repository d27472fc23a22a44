//! Time-frequency distributions.

use std::borrow::Cow;
use std::collections::HashMap;

use numpy::prelude::*;
use numpy::{Complex64, PyArray1, PyArrayDyn};
use pyo3::prelude::*;
use sigdet_core::Field;
use sigdet_tfr::{self as tfr, Grid, HalfBand, Kernel, Window};
use sigdet_workflow::check_one_sided;

use crate::array::{Array, Values, View, adopted, shaped, size};
use crate::error::{Result, refuse};
use crate::job::{Job, Threads, run};

type ComplexArray<'py> = Bound<'py, PyArrayDyn<Complex64>>;

/// A kernel's name, or its table of weights.
#[derive(FromPyObject)]
enum Kind {
    Name(String),
    Weights(Vec<Vec<f64>>),
}

/// The tables for one kernel, length and grid.
#[pyclass(frozen, module = "sigdet._native")]
pub(crate) struct Plan {
    plan: tfr::Plan,
    analytic: HalfBand,
    /// The map of complex signals, if their whole band is wanted.
    full_band: Option<HalfBand>,
    /// Whether the caller has not said what to do with negative frequencies.
    guards: bool,
}

#[pymethods]
impl Plan {
    #[new]
    fn new(
        py: Python<'_>,
        length: i64,
        kind: Kind,
        sampling: (Option<i64>, i64),
        shape: &str,
        full_band: Option<bool>,
        settings: HashMap<String, f64>,
    ) -> PyResult<Self> {
        run(py, Threads::Caller, |_| {
            let (bins, time_step) = sampling;
            let is_doubled = full_band == Some(true);
            let doubling = if is_doubled { 2 } else { 1 };
            let (length, planned) = (size(length), doubling * size(length));
            let kernel = match kind {
                Kind::Name(name) => Kernel::named(&name, planned)?,
                Kind::Weights(weights) => Kernel::Custom { weights },
            };
            let set = |kernel, setting| with_setting(kernel, setting, doubling);
            let kernel = settings.into_iter().try_fold(kernel, set)?;
            let grid = grid(planned, bins, time_step.saturating_mul(doubling as i64));
            Ok(Self {
                plan: tfr::Plan::with_window(kernel, shape.parse::<Window>()?, planned, grid)?,
                analytic: HalfBand::real(length)?,
                full_band: is_doubled.then(|| HalfBand::complex(length)).transpose()?,
                guards: full_band.is_none(),
            })
        })
    }

    #[getter]
    fn shape(&self) -> (usize, usize) {
        self.plan.shape()
    }

    fn times<'py>(&self, py: Python<'py>, rate: f64) -> Bound<'py, PyArray1<f64>> {
        self.plan.times(rate * self.doubling()).into_pyarray(py)
    }

    fn frequencies<'py>(&self, py: Python<'py>, rate: f64) -> Bound<'py, PyArray1<f64>> {
        let lowest = self.full_band.as_ref().map_or(0.0, |map| map.band()[0] * rate);
        let steps = self.plan.frequencies(rate * self.doubling());
        PyArray1::from_iter(py, steps.into_iter().map(|step| lowest + step))
    }

    fn compute<'py>(
        &self,
        py: Python<'py>,
        signals: Array<'_>,
        out: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Values<'py>> {
        let signals = signals.view();
        let axes = self.axes(signals)?;
        let unusable =
            || refuse(format!("out must be a writeable C-ordered float64 array of shape {axes:?}"));
        let threads =
            Threads::ALL.unless_brief([axes.iter().product::<usize>() + 16 * signals.values.len()]);
        let Some(out) = out else {
            let images =
                run(py, threads, |job| Ok(self.plan.compute(&self.prepared(signals, job)?)?))?;
            return adopted(py, images, &axes);
        };
        let out: Values<'py> = out.cast_into().map_err(|_| unusable())?;
        let usable = out.shape() == axes && out.is_c_contiguous();
        let mut borrowed = out.try_readwrite().ok().filter(|_| usable).ok_or_else(unusable)?;
        let values = borrowed.as_slice_mut().map_err(|_| unusable())?;
        run(py, threads, |job| {
            Ok(self.plan.compute_into(&self.prepared(signals, job)?, values)?)
        })?;
        Ok(out)
    }

    fn reassigned<'py>(&self, py: Python<'py>, signals: Array<'_>) -> PyResult<Values<'py>> {
        let signals = signals.view();
        let axes = self.axes(signals)?;
        let images = run(py, Threads::ALL, |job| {
            Ok(self.plan.reassigned(&self.prepared(signals, job)?)?)
        })?;
        adopted(py, images, &axes)
    }
}

impl Plan {
    /// The plan's samples for each of a signal's.
    fn doubling(&self) -> f64 {
        if self.full_band.is_some() { 2.0 } else { 1.0 }
    }

    /// The shape of the result.
    fn axes(&self, signals: View<'_>) -> PyResult<Vec<usize>> {
        let length = self.analytic.output_length();
        let Some(batch) = signals.axes.strip_suffix(&[length]) else {
            let found = signals.length();
            return Err(refuse(format!("the signals have {found} samples, the plan {length}")));
        };
        Ok([batch, &<[usize; 2]>::from(self.plan.shape())].concat())
    }

    fn prepared<'a>(&self, signals: View<'a>, job: &Job) -> Result<Cow<'a, [Complex64]>> {
        Ok(match (signals.field, &self.full_band) {
            (Field::Real, None) => self.analytic.apply(signals.values)?.into(),
            (Field::Real, Some(_)) => return Err("full_band is for complex signals".into()),
            (Field::Complex, Some(map)) => map.apply(signals.values)?.into(),
            (Field::Complex, None) => {
                if self.guards {
                    check_one_sided(signals.values, signals.length(), job)?;
                }
                bytemuck::cast_slice(signals.values).into()
            }
        })
    }
}

fn grid(length: usize, bins: Option<i64>, time_step: i64) -> Grid {
    Grid { bins: bins.map_or(length, size), time_step: size(time_step) }
}

fn with_setting(
    mut kernel: Kernel,
    (name, value): (String, f64),
    doubling: usize,
) -> Result<Kernel> {
    match (&mut kernel, name.as_str()) {
        (Kernel::ChoiWilliams { sigma }, "sigma") => *sigma = value,
        (
            Kernel::PseudoWignerVille { lag_window: samples }
            | Kernel::SmoothedPseudoWignerVille { lag_window: samples, .. }
            | Kernel::ZhaoAtlasMarks { lag_window: samples },
            "lag_window",
        )
        | (Kernel::SmoothedPseudoWignerVille { time_window: samples, .. }, "time_window")
        | (Kernel::Spectrogram { window: samples }, "window") => {
            if !(value >= 1.0 && value.fract() == 0.0) {
                return Err(format!("{name} is {value}, but must be a number of samples").into());
            }
            *samples = (value as usize).saturating_mul(doubling);
        }
        _ => return Err(format!("this distribution has no setting '{name}'").into()),
    }
    Ok(kernel)
}

/// The analytic form of real signals, or the oversampled and shifted form of complex ones.
#[pyfunction]
pub(crate) fn half_band<'py>(py: Python<'py>, signals: Array<'_>) -> PyResult<ComplexArray<'py>> {
    let signals = signals.view();
    let (values, length) = run(py, Threads::ALL.unless_brief([signals.values.len(), 10]), |_| {
        let map = match signals.field {
            Field::Real => HalfBand::real(signals.length())?,
            Field::Complex => HalfBand::complex(signals.length())?,
        };
        Ok((map.apply(signals.values)?, map.output_length()))
    })?;
    shaped(py, values, &[&signals.axes[..signals.axes.len() - 1], &[length]].concat())
}

#[pyfunction]
pub(crate) fn cross_wigner<'py>(
    py: Python<'py>,
    pair: [Array<'_>; 2],
    bins: Option<i64>,
    time_step: i64,
) -> PyResult<ComplexArray<'py>> {
    let grid = grid(pair[0].view().length(), bins, time_step);
    of_pair(py, &pair, grid.bins, |x, y| tfr::cross_wigner(x, y, grid))
}

#[pyfunction]
pub(crate) fn ambiguity<'py>(py: Python<'py>, pair: [Array<'_>; 2]) -> PyResult<ComplexArray<'py>> {
    of_pair(py, &pair, pair[0].view().length(), tfr::ambiguity)
}

/// Applies a function of two signals, each made analytic if it is real.
fn of_pair<'py>(
    py: Python<'py>,
    pair: &[Array<'_>; 2],
    columns: usize,
    function: impl Send
    + FnOnce(&[Complex64], &[Complex64]) -> std::result::Result<Vec<Complex64>, tfr::Error>,
) -> PyResult<ComplexArray<'py>> {
    let [x, y] = pair.each_ref().map(Array::view);
    let complex = |signal: View<'_>| -> Result<Vec<Complex64>> {
        Ok(match signal.vector("a signal")?.field {
            Field::Real => HalfBand::real(signal.length())?.apply(signal.values)?,
            Field::Complex => bytemuck::cast_slice(signal.values).to_vec(),
        })
    };
    let threads = Threads::ALL.unless_brief([x.length(), columns, 8]);
    let values = run(py, threads, |_| Ok(function(&complex(x)?, &complex(y)?)?))?;
    let rows = values.len() / columns;
    shaped(py, values, &[rows, columns])
}
