//! Windows of one channel or of several, and their labels.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use sigdet_core::{Shape, Windows};

use crate::array::View;
use crate::error::{Result, refuse, warn};

/// What each window holds.
#[pyclass(frozen, module = "sigdet._native")]
pub(crate) struct Kinds(pub(crate) sigdet_core::Kinds);

#[pymethods]
impl Kinds {
    /// By the command line's rules, given the number of each window's label among `names`. Where
    /// those cannot tell which of two is the signal, and neither is a word for noise, it is `None`.
    #[staticmethod]
    fn read(
        names: Vec<String>,
        numbers: PyReadonlyArray1<'_, isize>,
        positive: Vec<String>,
    ) -> PyResult<Option<Self>> {
        let is_word_for_noise = |label: &String| {
            label.contains(char::is_alphabetic) && sigdet_io::is_noise_label(label)
        };
        let may_guess =
            positive.is_empty() && names.len() == 2 && !names.iter().any(is_word_for_noise);
        let of_window = numbers.as_array().iter().map(|&number| number as usize).collect();
        let mut notes = Vec::new();
        let kinds = sigdet_io::read_kinds(names, of_window, &positive, &mut notes);
        // To a classifier, several labels are nothing to remark on.
        for note in notes.iter().filter(|_| !positive.is_empty()) {
            warn(numbers.py(), &note.text)?;
        }
        match kinds {
            Err(_) if may_guess => Ok(None),
            kinds => kinds.map(|kinds| Some(Self(kinds))).map_err(refuse),
        }
    }

    /// For each window, 0 for noise, or its kind counted from 1.
    #[getter]
    fn columns<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<usize>> {
        let columns = self.0.of_window.iter().copied().map(sigdet_core::Kinds::column);
        columns.collect::<Vec<_>>().into_pyarray(py)
    }
}

/// Whether the last two axes of an array are samples and channels, and not the other way round.
#[pyfunction]
pub(crate) fn has_channels_last(axes: [usize; 2], expected: Option<[usize; 2]>) -> bool {
    sigdet_io::has_channels_last(axes, expected)
}

impl<'a> View<'a> {
    /// The windows and the number of their channels, which is the size of any third axis.
    pub(crate) fn table(self) -> Result<(Windows<'a>, usize)> {
        let &[_, length, channels] = self.axes else { return Ok((self.windows()?, 1)) };
        let shape = Shape { length: length * channels, field: self.field };
        Ok((Windows::new(self.values, shape)?, channels))
    }
}
