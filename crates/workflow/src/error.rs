use std::fmt::Display;
use std::path::Path;

/// Why a job failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An input was refused. The message names the file, the place and the cause.
    #[error("{0}")]
    Refused(String),
    /// Recordings and tables do not pair up, which is a wrong call.
    #[error(transparent)]
    Unpaired(#[from] Unpaired),
    /// Writing failed.
    #[error(transparent)]
    Write(#[from] std::io::Error),
}

/// It is not evident which recording some table is for.
#[derive(Debug, thiserror::Error)]
#[error(
    "there are {recordings} recordings and {tables} tables of --events; give one for each \
     recording, in the same order or named after it, or tables whose file column names them; give \
     recordings without events after --noise"
)]
pub struct Unpaired {
    pub(crate) recordings: usize,
    pub(crate) tables: usize,
}

macro_rules! refusals {
    ($($source:ty),*) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                Self::Refused(error.to_string())
            }
        }
    )*};
}

refusals!(
    sigdet_core::Cancelled,
    sigdet_core::Error,
    sigdet_core::ReadError,
    sigdet_io::Error,
    sigdet_pipeline::Error,
    sigdet_report::Error,
    sigdet_scan::Error,
    sigdet_stats::Error,
    sigdet_tfr::Error,
    sigdet_train::Error
);

/// Names the file that an error is about.
pub(crate) trait About<T> {
    fn about(self, path: &Path) -> Result<T, Error>;
}

impl<T, E: Display> About<T> for Result<T, E> {
    fn about(self, path: &Path) -> Result<T, Error> {
        self.map_err(|error| {
            let name = format!("{}: ", sigdet_io::path_text(path));
            let message = error.to_string();
            // A failed read has already named it.
            Error::Refused(if message.starts_with(&name) { message } else { name + &message })
        })
    }
}
