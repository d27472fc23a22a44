//! NumPy arrays as slices.

use numpy::prelude::*;
use numpy::{Complex64, Element, PyArrayDyn, PyReadonlyArrayDyn, PyUntypedArray};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyTuple};
use sigdet_core::{Field, Shape, Windows};

use crate::error::{Result, refuse};

/// A real result of any shape.
pub(crate) type Values<'py> = Bound<'py, PyArrayDyn<f64>>;

/// Anything that NumPy makes numbers of. C-ordered `float64` and `complex128` are not copied.
pub(crate) enum Array<'py> {
    Real(PyReadonlyArrayDyn<'py, f64>),
    Complex(PyReadonlyArrayDyn<'py, Complex64>),
}

/// An [`Array`] that a job can take to another thread.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) values: &'a [f64],
    pub(crate) field: Field,
    pub(crate) axes: &'a [usize],
}

impl<'py> FromPyObject<'_, 'py> for Array<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let borrowed = borrow(&object).map(Self::Real);
        if let Some(array) = borrowed.or_else(|| borrow(&object).map(Self::Complex)) {
            return Ok(array);
        }
        let numpy = object.py().import("numpy")?;
        let array = numpy.call_method1("asarray", (object,))?.cast_into::<PyUntypedArray>()?;
        let copy = |dtype| array.call_method1("astype", (dtype, "C"));
        Ok(match array.dtype().kind() {
            b'c' => Self::Complex(copy("complex128")?.extract()?),
            _ => Self::Real(copy("float64")?.extract()?),
        })
    }
}

fn borrow<'py, T: Element>(object: &Bound<'py, PyAny>) -> Option<PyReadonlyArrayDyn<'py, T>> {
    let array = object.cast::<PyArrayDyn<T>>().ok()?.try_readonly().ok()?;
    (array.is_c_contiguous() && array.as_slice().is_ok()).then_some(array)
}

impl Array<'_> {
    pub(crate) fn view(&self) -> View<'_> {
        // Extraction made sure of the layout.
        match self {
            Self::Real(array) => {
                let values = array.as_slice().unwrap_or_default();
                View { values, field: Field::Real, axes: array.shape() }
            }
            Self::Complex(array) => {
                let values = bytemuck::cast_slice(array.as_slice().unwrap_or_default());
                View { values, field: Field::Complex, axes: array.shape() }
            }
        }
    }

    /// The values, if they are real.
    pub(crate) fn reals(&self) -> PyResult<&[f64]> {
        match self {
            Self::Real(_) => Ok(self.view().values),
            Self::Complex(_) => Err(refuse("expected real numbers, but these are complex")),
        }
    }
}

impl<'a> View<'a> {
    /// The size of the last axis.
    pub(crate) fn length(self) -> usize {
        self.axes.last().copied().unwrap_or(0)
    }

    /// Checks that there is one axis.
    pub(crate) fn vector(self, name: &str) -> Result<Self> {
        match self.axes {
            [_] => Ok(self),
            axes => Err(format!("{name} must have one axis, but has the shape {axes:?}").into()),
        }
    }

    /// A window for each row.
    pub(crate) fn windows(self) -> Result<Windows<'a>> {
        Ok(Windows::new(self.values, Shape { length: self.length(), field: self.field })?)
    }
}

/// An array that is yet to be filled. Running out of memory here is a `MemoryError`.
pub(crate) fn empty<'py>(py: Python<'py>, axes: &[usize]) -> PyResult<Values<'py>> {
    static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    Ok(EMPTY.import(py, "numpy", "empty")?.call1((axes,))?.cast_into()?)
}

/// Hands values over to NumPy without copying them.
pub(crate) fn shaped<'py, T: Element>(
    py: Python<'py>,
    values: Vec<T>,
    axes: &[usize],
) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    values.into_pyarray(py).reshape(axes)
}

/// The same for a result of `sigdet_tfr`, whose memory is aligned, and goes back to that crate.
pub(crate) fn adopted<'py, T: Element + bytemuck::Pod>(
    py: Python<'py>,
    mut buffer: sigdet_tfr::Buffer<T>,
    axes: &[usize],
) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    static AS_ARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    assert_eq!(buffer.len(), axes.iter().product::<usize>());
    let interface = PyDict::new(py);
    interface.set_item("version", 3)?;
    interface.set_item("shape", PyTuple::new(py, axes)?)?;
    interface.set_item("typestr", T::get_dtype(py).getattr("str")?)?;
    interface.set_item("data", (buffer.as_mut_ptr() as usize, false))?;
    let owner = Owner { interface: interface.unbind(), _buffer: Box::new(buffer) };
    Ok(AS_ARRAY.import(py, "numpy", "asarray")?.call1((owner,))?.cast_into()?)
}

/// The base of an array, which NumPy keeps for as long as it uses the memory.
#[pyclass(frozen, module = "sigdet._native")]
struct Owner {
    #[pyo3(get, name = "__array_interface__")]
    interface: Py<PyDict>,
    _buffer: Box<dyn Send + Sync>,
}

/// A negative size is refused as zero is.
pub(crate) fn size(value: i64) -> usize {
    value.try_into().unwrap_or(0)
}
