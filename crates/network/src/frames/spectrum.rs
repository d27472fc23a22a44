//! The power in each band of one window.

use sigdet_core::Field;
use sigdet_numeric::dot;
use sigdet_tfr::{Complex32, FrameScratch, FrameTransform, Window};
use sigdet_vector::with_simd;

use super::Framing;

/// A longer frame averages several spectra, as its bands could not use the finer bins.
const LONGEST_STEP: usize = 1024;
/// On real sounds, this gained about .01 of F1 over 32, as did 64.
const MOST_BANDS: usize = 48;
/// At most, the highest band is `e` to this power times as wide as the lowest.
const MOST_GROWTH: f64 = 3.0;

/// The number of spectra that a frame averages.
pub(super) fn steps(framing: &Framing) -> usize {
    framing.hop.div_ceil((LONGEST_STEP as f64 / (2.0 * width_of(framing)).min(1.0)) as usize)
}

fn width_of(framing: &Framing) -> f64 {
    (framing.band[1] - framing.band[0]).max(1.0 / 128.0)
}

/// The samples in the short and in the long window.
pub(super) fn window_lengths(framing: &Framing) -> [usize; 2] {
    let step = framing.hop as f64 / steps(framing) as f64;
    [(2.0 * step).max(8.0), (6.0 * step).max(16.0)].map(quick_length)
}

/// The nearest length whose transform is quick.
fn quick_length(length: f64) -> usize {
    let unit = 1 << ((length as usize).ilog2() - 2);
    let lengths = [4, 5, 6, 8].map(|multiple| multiple * unit);
    lengths.into_iter().min_by_key(|&quick: &usize| quick.abs_diff(length as usize)).unwrap_or(0)
}

/// As many bands as the short window resolves, within the range that the layers take.
pub(super) fn band_count(framing: &Framing) -> usize {
    let bins = window_lengths(framing)[0] as f64 * width_of(framing);
    (bins as usize / 16 * 16).clamp(16, MOST_BANDS)
}

/// The corners of the bands' triangles, in cycles per sample. Bands of real samples widen with
/// frequency, as far as leaves each at least a bin of the long window.
fn corners(framing: &Framing) -> Vec<f64> {
    let ([low, high], count) = (framing.band, band_count(framing));
    let bin = 1.0 / window_lengths(framing)[1] as f64;
    let corner = |growth: f64, index: usize| {
        let share = (growth * index as f64 / (count + 1) as f64).exp_m1() / growth.exp_m1();
        low + (high - low) * share
    };
    let most = if framing.field == Field::Real { (high / low).ln().min(MOST_GROWTH) } else { 0.0 };
    let mut growths = (1..=100).rev().map(|step| most * f64::from(step) / 100.0 + 1e-3);
    let growth = growths.find(|&growth| corner(growth, 1) - low >= bin).unwrap_or(1e-3);
    (0..count + 2).map(|index| corner(growth, index)).collect()
}

/// The weights of a run of bins.
struct Band {
    first: usize,
    weights: Vec<f32>,
}

pub(super) struct Spectrum {
    transform: FrameTransform<f32>,
    /// The bins below zero frequency, which come last in a spectrum and first among the bands.
    negative_bins: usize,
    /// None for a band that the recording does not hold.
    bands: Vec<Option<Band>>,
}

/// Buffers that successive windows reuse.
#[derive(Default)]
pub(super) struct Scratch {
    frame: FrameScratch<f32>,
    powers: Vec<f32>,
}

impl Spectrum {
    pub(super) fn new(framing: &Framing, length: usize, highest: f64) -> Self {
        let window = Window::Hann.at_midpoints(length);
        let transform = FrameTransform::new(framing.field, &window, length).without_mean();
        let bins = transform.bins();
        let negative_bins = if framing.field == Field::Complex { length / 2 } else { 0 };
        let band = |corners: &[f64; 3]| {
            let [low, centre, high] = corners.map(|at| at * length as f64 + negative_bins as f64);
            // A band narrower than the bins interpolates between them.
            let (rise, fall) = ((centre - low).max(1.0), (high - centre).max(1.0));
            let under = (centre - rise).ceil() as usize..bins.min((centre + fall) as usize + 1);
            let height = |bin: usize| {
                (1.0 - ((centre - bin as f64) / rise).max((bin as f64 - centre) / fall)).max(0.0)
            };
            let total = under.clone().map(height).sum::<f64>() * length as f64;
            let weights = under.clone().map(|bin| (height(bin) / total) as f32).collect();
            (corners[1].abs() <= highest).then_some(Band { first: under.start, weights })
        };
        let bands = corners(framing).array_windows().map(band).collect();
        Self { transform, negative_bins, bands }
    }

    /// The values in a window.
    pub(super) fn width(&self) -> usize {
        self.transform.width()
    }

    /// Adds each band's power, times `gain`, to `powers`. The window's mean is taken out first.
    pub(super) fn add(&self, values: &[f32], gain: f64, powers: &mut [f64], scratch: &mut Scratch) {
        let bins = self.transform.spectrum(values, &mut scratch.frame);
        scratch.powers.resize(bins.len(), 0.0);
        with_simd!(|_simd| self.pool(bins, &mut scratch.powers, gain, powers));
    }

    #[inline(always)]
    fn pool(&self, bins: &[Complex32], bin_powers: &mut [f32], gain: f64, powers: &mut [f64]) {
        for (power, bin) in bin_powers.iter_mut().zip(bins) {
            *power = bin.norm_sqr();
        }
        bin_powers.rotate_right(self.negative_bins);
        for (power, band) in powers.iter_mut().zip(&self.bands) {
            *power += match band {
                Some(Band { first, weights }) => {
                    gain * f64::from(dot(weights, &bin_powers[*first..][..weights.len()]))
                }
                None => f64::NAN,
            };
        }
    }
}
