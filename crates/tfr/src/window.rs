use std::f64::consts::PI;

use sigdet_core::named;

named! {
    /// The shape of a window. From first to last, they leak less far and resolve less finely.
    Window {
        /// No taper.
        Rectangular = "rectangular",
        /// The least nearest side lobe of two terms, at -43 dB.
        Hamming = "hamming",
        /// A raised cosine, whose side lobes fall quickly.
        Hann = "hann",
        /// Side lobes at -58 dB.
        Blackman = "blackman",
        /// Side lobes at -92 dB (Harris, 1978).
        BlackmanHarris = "blackman-harris",
    }
}

impl Window {
    /// The weights of a frame whose centre is sample `length / 2`. For an even length, they are
    /// those of SciPy's `get_window`. For an odd one they are symmetric.
    pub fn weights(self, length: usize) -> Vec<f64> {
        let half: Vec<f64> = self.half(length).collect();
        half[1..].iter().rev().chain(&half).copied().take(length).collect()
    }

    /// The heights at the middles of `length` equal parts, so that none is wasted on a zero.
    pub fn at_midpoints(self, length: usize) -> Vec<f64> {
        (0..length).map(|part| self.at((2 * part + 1) as f64 / length as f64 - 1.0)).collect()
    }

    /// The weights from the centre outwards, for a length that is rounded up to odd.
    pub(crate) fn half(self, length: usize) -> impl Iterator<Item = f64> {
        let reach = length / 2;
        (0..=reach).map(move |offset| self.at(offset as f64 / reach.max(1) as f64))
    }

    /// The height at a place from -1 to 1.
    fn at(self, place: f64) -> f64 {
        let cosines: &[f64] = match self {
            Self::Rectangular => &[1.0],
            Self::Hamming => &[0.54, 0.46],
            Self::Hann => &[0.5, 0.5],
            Self::Blackman => &[0.42, 0.5, 0.08],
            Self::BlackmanHarris => &[0.35875, 0.48829, 0.14128, 0.01168],
        };
        (0..).zip(cosines).map(|(turns, size)| size * (PI * f64::from(turns) * place).cos()).sum()
    }
}

/// The central differences of weights that are zero past their ends, with one more at each end.
pub(crate) fn slopes(weights: &[f64]) -> Vec<f64> {
    let padded = [&[0.0; 2], weights, &[0.0; 2]].concat();
    padded.array_windows().map(|[before, _, after]| (after - before) / 2.0).collect()
}
