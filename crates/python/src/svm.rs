//! The support vector machine.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use sigdet_kernel_svm::{self as svm, Examples, Fit, Kernel, Scorer, Settings, Windows};

use crate::array::{Array, Values, View, shaped};
use crate::error::Result;
use crate::job::{Job, Threads, run};

/// The kernel's name, `gamma`, degree and offset.
type KernelSettings = (String, f64, u32, f64);
/// `C`, the weights of the classes, the tolerance, and the cache's size in megabytes.
type SolverSettings = (f64, [f64; 2], f64, f64);
/// The places of the support vectors, their coefficients, the bias, and whether it converged.
type Solution<'py> = (Bound<'py, PyArray1<isize>>, Bound<'py, PyArray1<f64>>, f64, bool);

/// A fitted machine.
#[pyclass(frozen, module = "sigdet._native")]
pub(crate) struct Svm {
    svm: svm::Svm,
    kernel: KernelSettings,
}

#[pymethods]
impl Svm {
    #[new]
    fn new(
        py: Python<'_>,
        kernel: KernelSettings,
        vectors: Array<'_>,
        coefficients: Vec<f64>,
        bias: f64,
    ) -> PyResult<Self> {
        let vectors = vectors.view();
        run(py, Threads::Caller, |_| {
            let vectors = vectors.windows()?.into_owned();
            Ok(Self { svm: svm::Svm::new(named(&kernel)?, vectors, coefficients, bias)?, kernel })
        })
    }

    fn __getnewargs__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(KernelSettings, Values<'py>, &[f64], f64)> {
        let Self { svm, kernel } = self;
        Ok((kernel.clone(), self.support_vectors(py)?, svm.coefficients(), svm.bias()))
    }

    #[staticmethod]
    fn fit<'py>(
        rows: Array<'_>,
        labels: PyReadonlyArray1<'py, bool>,
        kernel: KernelSettings,
        solver: SolverSettings,
        threads: Threads,
    ) -> PyResult<(Self, Solution<'py>)> {
        let (py, rows, labels) = (labels.py(), rows.view(), labels.as_slice()?);
        let threads = threads.unless_brief([labels.len(), labels.len(), 1 + rows.length() / 32]);
        let fit =
            run(py, threads, |job| solve(named(&kernel)?, rows.windows()?, labels, solver, job))?;
        let solution = solution(py, &fit);
        Ok((Self { svm: fit.svm, kernel }, solution))
    }

    /// Solves from the kernel's values between all the examples.
    #[staticmethod]
    fn fit_gram<'py>(
        gram: Array<'_>,
        labels: PyReadonlyArray1<'py, bool>,
        solver: SolverSettings,
        threads: Threads,
    ) -> PyResult<Solution<'py>> {
        let (py, gram, labels) = (labels.py(), gram.view(), labels.as_slice()?);
        let fit = run(py, threads.unless_brief([gram.values.len(), 4]), |job| {
            let places: Vec<f64> = (0..labels.len()).map(|place| place as f64).collect();
            solve(tabulated(gram, labels.len())?, Windows::real(places, 1)?, labels, solver, job)
        });
        Ok(solution(py, &fit?))
    }

    /// scikit-learn's `gamma="scale"`. NumPy's variance would take as long as a small fit.
    #[staticmethod]
    fn scaled_gamma(py: Python<'_>, rows: Array<'_>) -> PyResult<f64> {
        let rows = rows.view();
        run(py, Threads::Caller, |_| {
            let (width, values) = (rows.length() as f64, rows.values);
            let mean = mean_of(values, |value| value);
            let gamma = 1.0 / (width * mean_of(values, |value| (value - mean).powi(2)));
            Ok(if gamma.is_normal() { gamma } else { 1.0 })
        })
    }

    fn score<'py>(
        &self,
        py: Python<'py>,
        rows: Array<'_>,
        threads: Threads,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (rows, vectors) = (rows.view(), self.svm.coefficients().len());
        let threads = threads.unless_brief([rows.axes[0], vectors, 1 + rows.length() / 32]);
        let scores = run(py, threads, |job| {
            job.score(&rows.windows()?, |_, batch| Ok(self.svm.score(batch)?))
        });
        Ok(scores?.into_pyarray(py))
    }

    fn support_vectors<'py>(&self, py: Python<'py>) -> PyResult<Values<'py>> {
        let vectors = self.svm.support_vectors();
        shaped(py, vectors.values().to_vec(), &[vectors.len(), vectors.width()])
    }
}

fn named(&(ref name, gamma, degree, offset): &KernelSettings) -> Result<Kernel> {
    match name.as_str() {
        "rbf" => Ok(Kernel::Gaussian { gamma }),
        "linear" => Ok(Kernel::Linear),
        "poly" => Ok(Kernel::Polynomial { degree, gamma, offset }),
        _ => Err(format!("the kernel '{name}' is not rbf, linear, poly or a callable").into()),
    }
}

/// Eight running sums, so that no addition waits for the one before.
fn mean_of(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let (blocks, rest) = values.as_chunks::<8>();
    let add = |sums: [f64; 8], block: &[f64; 8]| std::array::from_fn(|i| sums[i] + term(block[i]));
    let sums = blocks.iter().fold([0.0; 8], add);
    sums.into_iter().chain(rest.iter().map(|&value| term(value))).sum::<f64>() / values.len() as f64
}

/// A kernel between places in a square table.
fn tabulated(gram: View<'_>, size: usize) -> Result<Kernel> {
    if gram.axes != [size, size] || gram.values.len() != size * size {
        return Err(format!("the kernel must return a real {size} by {size} matrix").into());
    }
    let table = gram.windows().map_err(|_| "the kernel's values must be finite")?.into_owned();
    Ok(Kernel::Custom(Arc::new(move |a, b| table.row(a[0] as usize)[b[0] as usize])))
}

fn solve(
    kernel: Kernel,
    rows: Windows<'_>,
    labels: &[bool],
    (c, [negative, positive], tolerance, megabytes): SolverSettings,
    job: &Job,
) -> Result<Fit> {
    let settings = Settings::new(kernel, c)?
        .class_weights(negative, positive)?
        .tolerance(tolerance)?
        .cache_megabytes(megabytes as usize);
    Ok(settings.fit(&Examples::new(rows, labels)?, job)?)
}

fn solution<'py>(py: Python<'py>, fit: &Fit) -> Solution<'py> {
    let support = PyArray1::from_iter(py, fit.support.iter().map(|&place| place as isize));
    (support, PyArray1::from_slice(py, fit.svm.coefficients()), fit.svm.bias(), fit.converged)
}
