//! A kernel's weights over lags and time offsets, for one shape of window and length of signal.

use crate::kernel::Kernel;
use crate::window::{Window, slopes};

/// Past this exponent, a Gaussian's weights are lost in rounding.
const NEGLIGIBLE_EXPONENT: f64 = 40.0;

/// The distribution itself, or one of the two whose ratios to it give its centres of gravity
/// (Auger and Flandrin, 1995, eq. 25).
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    None,
    /// Each time weight is multiplied by its offset.
    Time,
    /// The lag weights are `i` times their slopes.
    Frequency,
}

pub(crate) struct Weights {
    pub(crate) kernel: Kernel,
    pub(crate) window: Window,
    pub(crate) length: usize,
    pub(crate) moment: Moment,
    /// The weight of each lag from zero up to the last that can matter.
    pub(crate) of_lags: Vec<f64>,
}

impl Weights {
    pub(crate) fn new(kernel: Kernel, window: Window, length: usize, moment: Moment) -> Self {
        let lags = length.div_ceil(kernel.lag_stride());
        let mut of_lags = match kernel {
            Kernel::PseudoWignerVille { lag_window }
            | Kernel::SmoothedPseudoWignerVille { lag_window, .. }
            | Kernel::ZhaoAtlasMarks { lag_window } => window.half(lag_window).collect(),
            Kernel::Spectrogram { window } => vec![1.0; window | 1],
            Kernel::Custom { ref weights } => vec![1.0; weights.len()],
            _ => vec![1.0; lags],
        };
        if moment == Moment::Frequency {
            of_lags = slopes(&of_lags).split_off(1);
            // The whole window is even, though this half of it starts with a step.
            of_lags[0] = 0.0;
        }
        of_lags.truncate(lags);
        Self { kernel, window, length, moment, of_lags }
    }

    /// The weights of a lag's products at time offsets 0, 1, 2 and so on. Those at negative offsets
    /// are the same, but for [`Moment::Time`], which changes their sign.
    pub(crate) fn of_times(&self, lag: usize) -> Vec<f64> {
        let mut weights = match self.kernel {
            Kernel::SmoothedPseudoWignerVille { time_window, .. } => {
                unit_sum(self.window.half(time_window).collect())
            }
            Kernel::ChoiWilliams { sigma } if lag > 0 => {
                unit_sum(half_gaussian(sigma / (16.0 * (lag as f64).powi(2)), self.length))
            }
            Kernel::BornJordan => unit_sum(vec![1.0; lag + 1]),
            Kernel::ZhaoAtlasMarks { .. } => vec![1.0; lag + 1],
            Kernel::Custom { ref weights } => weights[lag].clone(),
            _ => vec![1.0],
        };
        // No product lies further than this from a time within the signal.
        weights.truncate(self.length - if self.kernel.is_separable() { 0 } else { lag });
        if self.moment == Moment::Time {
            weights.iter_mut().enumerate().for_each(|(offset, weight)| *weight *= offset as f64);
        }
        weights
    }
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
    let count = limit.min((NEGLIGIBLE_EXPONENT / decay).sqrt().min(limit as f64) as usize + 1);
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
