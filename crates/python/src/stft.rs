//! The short-time Fourier transform, and ridges.

use numpy::prelude::*;
use numpy::{Complex64, PyArray1, PyArrayDyn};
use pyo3::prelude::*;
use rayon::prelude::*;
use sigdet_core::Field;
use sigdet_tfr::{self as tfr, Ridges, Window};

use crate::array::{Array, adopted, shaped, size};
use crate::error::{Result, refuse};
use crate::job::{Threads, run};

const NANOSECONDS_PER_BIN: usize = 4;

/// The tables for one window, hop and size, and for real or for complex signals.
#[pyclass(frozen, module = "sigdet._native")]
pub(crate) struct Stft {
    stft: tfr::Stft,
    field: Field,
}

#[pymethods]
impl Stft {
    #[new]
    fn new(
        py: Python<'_>,
        is_complex: bool,
        window: Array<'_>,
        hop: i64,
        bins: i64,
    ) -> PyResult<Self> {
        let field = if is_complex { Field::Complex } else { Field::Real };
        let window = window.reals()?;
        run(py, Threads::Caller, |_| {
            Ok(Self { stft: tfr::Stft::new(field, window, size(hop), size(bins))?, field })
        })
    }

    fn times<'py>(&self, py: Python<'py>, length: usize, rate: f64) -> Bound<'py, PyArray1<f64>> {
        self.stft.times(length, rate).into_pyarray(py)
    }

    fn frequencies<'py>(&self, py: Python<'py>, rate: f64) -> Bound<'py, PyArray1<f64>> {
        self.stft.frequencies(rate).into_pyarray(py)
    }

    fn forward<'py>(
        &self,
        py: Python<'py>,
        signal: Array<'py>,
    ) -> PyResult<Bound<'py, PyArrayDyn<Complex64>>> {
        self.compute(py, &signal, tfr::Stft::forward)
    }

    fn spectrogram<'py>(
        &self,
        py: Python<'py>,
        signal: Array<'py>,
        reassign: bool,
    ) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
        self.compute(
            py,
            &signal,
            if reassign { tfr::Stft::reassigned } else { tfr::Stft::spectrogram },
        )
    }

    /// The values of the signal, two for each complex sample.
    fn inverse<'py>(
        &self,
        py: Python<'py>,
        spectra: Array<'_>,
        length: i64,
    ) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
        let spectra: &[Complex64] =
            bytemuck::try_cast_slice(spectra.view().values).map_err(refuse)?;
        let threads = Threads::ALL.unless_brief([spectra.len(), NANOSECONDS_PER_BIN]);
        let signal = run(py, threads, |_| Ok(self.stft.inverse(spectra, size(length))?))?;
        let count = signal.len();
        adopted(py, signal, &[count])
    }
}

impl Stft {
    fn compute<'py, T: numpy::Element + bytemuck::Pod + Send>(
        &self,
        py: Python<'py>,
        signal: &Array<'_>,
        transform: impl Send
        + FnOnce(&tfr::Stft, &[f64]) -> std::result::Result<tfr::Buffer<T>, tfr::Error>,
    ) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
        let signal = signal.view();
        let (frames, bins) = self.stft.shape(signal.values.len() / self.field.values_per_sample());
        let threads = Threads::ALL.unless_brief([frames, bins, NANOSECONDS_PER_BIN]);
        let values = run(py, threads, |_| Ok(transform(&self.stft, signal.values)?))?;
        adopted(py, values, &[frames, bins])
    }
}

/// The weights of a window whose centre is sample `length / 2`.
#[pyfunction]
pub(crate) fn window<'py>(
    py: Python<'py>,
    shape: &str,
    length: i64,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    const LONGEST: i64 = 1 << 24;
    if !(1..=LONGEST).contains(&length) {
        return Err(refuse(format!("the window is {length} samples, but must be 1 to {LONGEST}")));
    }
    Ok(shape.parse::<Window>().map_err(refuse)?.weights(size(length)).into_pyarray(py))
}

/// The bins of the ridges of each image, of shape `(..., count, times)`.
#[pyfunction]
pub(crate) fn ridges<'py>(
    py: Python<'py>,
    images: Array<'_>,
    count: usize,
    penalty: f64,
    clearance: usize,
) -> PyResult<Bound<'py, PyArrayDyn<i64>>> {
    let (values, axes) = (images.reals()?, images.view().axes);
    let Some((batch, &[times, bins])) = axes.split_last_chunk().filter(|_| !values.is_empty())
    else {
        return Err(refuse(format!("an image needs times and bins, but has the shape {axes:?}")));
    };
    let ridges = Ridges { count, penalty, clearance };
    let found = run(py, Threads::ALL.unless_brief([values.len(), count, 10]), |_| {
        let each =
            values.par_chunks(times * bins).map(|image| Ok(ridges.find(image, bins)?.concat()));
        each.collect::<Result<Vec<_>>>()
    })?;
    let found = found.into_iter().flatten().map(|bin| bin as i64).collect();
    shaped(py, found, &[batch, &[count, times]].concat())
}
