//! The extension module `sigdet._native`, on which the package in `python/sigdet` is built.
//!
//! It converts arguments and results. Whatever may use threads goes through `job::run`.

mod array;
mod error;
mod job;
mod model;
mod options;
mod recordings;
mod scanning;
mod stats;
mod stft;
mod svm;
mod tables;
mod tfr;

#[pyo3::pymodule(name = "_native", gil_used = true)]
mod native {
    #[pymodule_export]
    use crate::model::{Model, write_whole};
    #[pymodule_export]
    use crate::recordings::{read, read_events};
    #[pymodule_export]
    use crate::scanning::{duration, warn_of};
    #[pymodule_export]
    use crate::stats::{
        Textbook, auc, auc_interval, clopper_pearson, evaluate, order_statistic_threshold,
        poisson_interval, roc,
    };
    #[pymodule_export]
    use crate::stft::{Stft, ridges, window};
    #[pymodule_export]
    use crate::svm::Svm;
    #[pymodule_export]
    use crate::tables::{Kinds, has_channels_last};
    #[pymodule_export]
    use crate::tfr::{Plan, ambiguity, cross_wigner, half_band};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const KINDS: [&str; sigdet_tfr::Kernel::NAMES.len()] = sigdet_tfr::Kernel::NAMES;
}
