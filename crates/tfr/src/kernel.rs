use crate::error::Error;

/// Which member of Cohen's class to compute. The crate's documentation defines each.
///
/// Window lengths are in samples, and are rounded up to odd.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are window lengths")]
pub enum Kernel {
    /// The Wigner-Ville distribution.
    WignerVille,
    /// Wigner-Ville with a window over the lags, which smooths in frequency.
    PseudoWignerVille { lag_window: usize },
    /// Pseudo Wigner-Ville, also smoothed in time by a window.
    SmoothedPseudoWignerVille { lag_window: usize, time_window: usize },
    /// The exponential kernel. A smaller `sigma` damps interference more.
    ChoiWilliams { sigma: f64 },
    /// The mean over the cone that joins the two samples of a product.
    BornJordan,
    /// The sum over that cone, with a window over the lags.
    ZhaoAtlasMarks { lag_window: usize },
    /// The squared magnitude of the short-time Fourier transform, with a window.
    Spectrogram { window: usize },
    /// The real part of the Rihaczek distribution.
    MargenauHill,
    /// The growth of the running energy spectrum.
    Page,
    /// `weights[m][u]` is `g[±m, ±u]` of the Wigner family, and `g` is zero past the table.
    Custom { weights: Vec<Vec<f64>> },
}

impl Kernel {
    /// The names that [`Kernel::named`] takes.
    pub const NAMES: [&str; 9] = [
        "wvd",
        "pwvd",
        "spwvd",
        "choi-williams",
        "born-jordan",
        "zhao-atlas-marks",
        "spectrogram",
        "margenau-hill",
        "page",
    ];

    /// A kernel with its usual settings for signals of `length` samples.
    ///
    /// # Errors
    /// If the name is not one of [`Self::NAMES`].
    pub fn named(name: &str, length: usize) -> Result<Self, Error> {
        let lag_window = (length / 4) | 1;
        Ok(match name {
            "wvd" => Self::WignerVille,
            "pwvd" => Self::PseudoWignerVille { lag_window },
            "spwvd" => {
                Self::SmoothedPseudoWignerVille { lag_window, time_window: (length / 10) | 1 }
            }
            "choi-williams" => Self::ChoiWilliams { sigma: 1.0 },
            "born-jordan" => Self::BornJordan,
            "zhao-atlas-marks" => Self::ZhaoAtlasMarks { lag_window },
            "spectrogram" => Self::Spectrogram { window: lag_window },
            "margenau-hill" => Self::MargenauHill,
            "page" => Self::Page,
            _ => return Err(Error::UnknownKernel(name.into())),
        })
    }

    /// The length of its window over lags, or of the spectrogram's, if it has one.
    pub fn window_mut(&mut self) -> Option<&mut usize> {
        match self {
            Self::PseudoWignerVille { lag_window: window }
            | Self::SmoothedPseudoWignerVille { lag_window: window, .. }
            | Self::ZhaoAtlasMarks { lag_window: window }
            | Self::Spectrogram { window } => Some(window),
            _ => None,
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        match self {
            Self::ChoiWilliams { sigma } if !(sigma.is_finite() && *sigma > 0.0) => {
                Err(Error::Sigma(*sigma))
            }
            Self::Custom { weights } => {
                let usable = |row: &Vec<f64>| !row.is_empty() && row.iter().all(|w| w.is_finite());
                let valid = !weights.is_empty() && weights.iter().all(usable);
                valid.then_some(()).ok_or(Error::CustomKernel)
            }
            _ => Ok(()),
        }
    }

    /// The samples between the two factors of a product, for each step in lag.
    pub(crate) fn lag_stride(&self) -> usize {
        match self {
            Self::Spectrogram { .. } | Self::MargenauHill | Self::Page => 1,
            _ => 2,
        }
    }

    /// Whether it is of the Wigner family and averages products over time.
    pub(crate) fn is_smoothed(&self) -> bool {
        match *self {
            Self::SmoothedPseudoWignerVille { time_window, .. } => time_window > 1,
            Self::WignerVille | Self::PseudoWignerVille { .. } => false,
            _ => self.lag_stride() == 2,
        }
    }

    /// Whether the smoothing in time is the same for every lag.
    pub(crate) fn is_separable(&self) -> bool {
        matches!(self, Self::SmoothedPseudoWignerVille { .. })
    }

    /// The longest of its windows.
    pub(crate) fn longest_window(&self) -> usize {
        match *self {
            Self::SmoothedPseudoWignerVille { lag_window, time_window } => {
                lag_window.max(time_window)
            }
            Self::PseudoWignerVille { lag_window: window }
            | Self::ZhaoAtlasMarks { lag_window: window }
            | Self::Spectrogram { window } => window,
            _ => 1,
        }
    }
}
