//! Data, and linfa-svm as an outside oracle. The benchmark shares this file.

use linfa::prelude::*;
use ndarray::{Array1, Array2};
use sigdet_kernel_svm::{Examples, Kernel, Random, Windows};

/// Unit Gaussian classes whose means are two apart.
pub(crate) fn blobs(rows: usize, width: usize, seed: u64) -> Examples<'static> {
    let labels: Vec<bool> = (0..rows).map(|row| row % 2 == 1).collect();
    let mut values = Random::new(seed, 0).normals(rows * width);
    values.iter_mut().skip(width).step_by(2 * width).for_each(|value| *value += 2.0);
    Examples::new(Windows::real(values, width).unwrap(), labels).unwrap()
}

pub(crate) fn linfa_fit(
    examples: &Examples<'_>,
    kernel: &Kernel,
    [noise_c, signal_c]: [f64; 2],
    tolerance: f64,
) -> linfa_svm::Svm<f64, bool> {
    let windows = examples.windows();
    let records =
        Array2::from_shape_vec((windows.len(), windows.width()), windows.values().to_vec())
            .unwrap();
    let settings =
        linfa_svm::Svm::<f64, bool>::params().eps(tolerance).pos_neg_weights(signal_c, noise_c);
    let settings = match *kernel {
        Kernel::Gaussian { gamma } => settings.gaussian_kernel(1.0 / gamma),
        Kernel::Polynomial { degree, offset, .. } => {
            settings.polynomial_kernel(offset, degree.into())
        }
        _ => settings.linear_kernel(),
    };
    settings.fit(&Dataset::new(records, Array1::from(examples.labels().to_vec()))).unwrap()
}
