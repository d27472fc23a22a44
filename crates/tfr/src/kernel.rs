use std::f64::consts::PI;

use crate::Error;

/// Which member of Cohen's class to compute. The crate's documentation defines each.
///
/// Window lengths are in samples, and are rounded up to odd.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are window lengths")]
pub enum Kernel {
    /// The Wigner-Ville distribution.
    WignerVille,
    /// Wigner-Ville with a Hamming window over the lags, which smooths in frequency.
    PseudoWignerVille { lag_window: usize },
    /// Pseudo Wigner-Ville, also smoothed in time by a Hamming window.
    SmoothedPseudoWignerVille { lag_window: usize, time_window: usize },
    /// The exponential kernel. A smaller `sigma` damps interference more.
    ChoiWilliams { sigma: f64 },
    /// The mean over the cone that joins the two samples of a product.
    BornJordan,
    /// The sum over that cone, with a Hamming window over the lags.
    ZhaoAtlasMarks { lag_window: usize },
    /// The squared magnitude of the short-time Fourier transform, with a Hamming window.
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

    /// The weight of each lag from zero up to the last that can matter.
    pub(crate) fn lag_weights(&self, length: usize) -> Vec<f64> {
        let lags = length.div_ceil(self.lag_stride());
        match *self {
            Self::PseudoWignerVille { lag_window }
            | Self::SmoothedPseudoWignerVille { lag_window, .. }
            | Self::ZhaoAtlasMarks { lag_window } => half_hamming(lag_window).take(lags).collect(),
            Self::Spectrogram { window } => vec![1.0; lags.min(window | 1)],
            Self::Custom { ref weights } => vec![1.0; lags.min(weights.len())],
            _ => vec![1.0; lags],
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

    /// Whether [`Self::time_weights`] is the same for every lag.
    pub(crate) fn is_separable(&self) -> bool {
        matches!(self, Self::SmoothedPseudoWignerVille { .. })
    }

    /// The weights of a lag's products at time offsets 0, ±1, ±2 and so on.
    pub(crate) fn time_weights(&self, lag: usize, length: usize) -> Vec<f64> {
        let mut weights = match *self {
            Self::SmoothedPseudoWignerVille { time_window, .. } => {
                unit_sum(half_hamming(time_window).collect())
            }
            Self::ChoiWilliams { sigma } if lag > 0 => {
                unit_sum(half_gaussian(sigma / (16.0 * (lag as f64).powi(2)), length))
            }
            Self::BornJordan => unit_sum(vec![1.0; lag + 1]),
            Self::ZhaoAtlasMarks { .. } => vec![1.0; lag + 1],
            Self::Custom { ref weights } => weights[lag].clone(),
            _ => vec![1.0],
        };
        // No product lies further than this from a time within the signal.
        weights.truncate(length - if self.is_separable() { 0 } else { lag });
        weights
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

/// A Hamming window from its centre outwards.
pub(crate) fn half_hamming(length: usize) -> impl Iterator<Item = f64> {
    let reach = length / 2;
    (0..=reach).map(move |offset| 0.54 + 0.46 * (PI * offset as f64 / reach.max(1) as f64).cos())
}

fn unit_sum(mut half: Vec<f64>) -> Vec<f64> {
    let (blocks, rest) = half.as_chunks::<8>();
    let sums =
        blocks.iter().fold([0.0; 8], |sums, block| std::array::from_fn(|i| sums[i] + block[i]));
    let scale = 1.0 / (2.0 * sums.iter().chain(rest).sum::<f64>() - half[0]);
    half.iter_mut().for_each(|weight| *weight *= scale);
    half
}

/// `exp(-decay u²)` for `u` below `limit`, until it is lost in rounding.
fn half_gaussian(decay: f64, limit: usize) -> Vec<f64> {
    let count = limit.min((40.0 / decay).sqrt().min(limit as f64) as usize + 1);
    // With u = start + offset, the cross term grows by a fixed ratio from one run to the next,
    // so the exponentials needed are about the square root of the count.
    let run = count.isqrt();
    let falloff = |squared: usize| (-decay * squared as f64).exp();
    let mut within: Vec<f64> = (0..run).map(|offset| falloff(offset * offset)).collect();
    let ratios: Vec<f64> = (0..run).map(|offset| falloff(2 * run * offset)).collect();
    let mut weights = vec![0.0; count];
    for (index, chunk) in weights.chunks_mut(run).enumerate() {
        let at_start = falloff((index * run).pow(2));
        for ((weight, within), ratio) in chunk.iter_mut().zip(&mut within).zip(&ratios) {
            *weight = at_start * *within;
            *within *= ratio;
        }
    }
    weights
}
