//! Changes a crop as another site, day or sensor might.
//!
//! The sizes of the changes were chosen together, on twelve real tasks. Larger ones did no better.

use sigdet_core::Random;
use sigdet_vector::{Simd, Vector, with_simd};

use crate::frames::{COARSE_BANDS, Columns, OUTLINE, PLANES};
use crate::inputs::QUIET_POWER;

/// The deviation of a shift in pitch, as a share of all the bands.
const PITCH: f64 = 1.0 / 64.0;
/// The deviation of the log of a power against the loud level, and of its slope over the bands.
const LOUDNESS: f64 = 0.7;
/// The deviation of the log of the exponent that sets contrast.
const CONTRAST: f64 = 0.15;
/// The deviation of the log of an outline's size.
const SIZE: f64 = 0.4;
/// The deviation of the log of the power of a background that is mixed in.
const MIXED_LOUDNESS: f64 = 1.2;
/// The most bands that are hidden, as a share of all.
const WIDEST_MASK: f64 = 0.24;
/// The most of a kind's evidence that they may hold.
const MOST_MASKED: f32 = 0.35;
/// How often a crop has another's background mixed in.
const MIXING: f64 = 0.5;
/// How often it has some bands hidden.
const MASKING: f64 = 0.5;
/// How often it loses all but its image.
const IMAGE_ALONE: f64 = 0.2;
/// How often it loses what is measured against the loud level.
const NOTHING_LOUD: f64 = 0.2;

/// The changes to one crop. They act on rows that are relative to their references.
pub(super) struct Changes {
    columns: Columns,
    /// In bands of the image.
    pitch: f32,
    /// For each column, the weights of the crop and of another's background, if one is mixed in.
    pub(super) mixing: Option<Vec<[f32; 2]>>,
    /// For each power, the exponent of what rises above its reference.
    contrasts: Vec<f32>,
    /// For each column, a factor and then a term.
    gains: Vec<f32>,
    terms: Vec<f32>,
}

fn normal(deviation: f64, random: &mut Random) -> f32 {
    (deviation * random.normal()) as f32
}

impl Changes {
    /// A profile has the share of one kind's evidence that lies in each band.
    pub(super) fn draw(columns: Columns, profiles: &[Vec<f32>], random: &mut Random) -> Self {
        let mut changes = Self {
            columns,
            pitch: normal(PITCH, random) * columns.bands as f32,
            mixing: (random.uniform() < MIXING).then(|| mixing(columns, random)),
            contrasts: vec![1.0; columns.powers()],
            gains: vec![1.0; columns.width()],
            terms: vec![0.0; columns.width()],
        };
        changes.colour(random);
        if random.uniform() < MASKING {
            let centre = random.uniform() - 0.5;
            let reach = WIDEST_MASK / 2.0 * random.uniform();
            let is_masked =
                |&column: &usize| (f64::from(height(columns, column)) - centre).abs() < reach;
            // A marked event that left no trace would teach that events come from nothing.
            let spares = |shares: &Vec<f32>| {
                let masked =
                    shares.iter().enumerate().filter(|(band, _)| is_masked(&(band * PLANES)));
                masked.map(|(_, share)| share).sum::<f32>() < MOST_MASKED
            };
            if profiles.iter().all(spares) {
                changes.hide((0..columns.powers()).filter(is_masked));
            }
        }
        if random.uniform() < IMAGE_ALONE {
            changes.hide(columns.image().end..columns.width());
        }
        if random.uniform() < NOTHING_LOUD {
            changes.hide((0..columns.width()).filter(|&column| columns.is_against_loud(column)));
        }
        changes
    }

    /// Draws the gain and the contrast of each band, and the size and polarity of each outline.
    fn colour(&mut self, random: &mut Random) {
        let columns = self.columns;
        let [loudness, slope, contrast, size] =
            [LOUDNESS, LOUDNESS, CONTRAST, SIZE].map(|of| normal(of, random));
        // A ripple over the bands, of about one cycle, as a microphone or a room gives.
        let [depth, phase, turns] = [CONTRAST, 10.0, 8.0].map(|of| normal(of, random));
        for column in 0..columns.powers() {
            let height = height(columns, column);
            let ripple = depth * (phase + turns * height).sin();
            if columns.is_against_loud(column) {
                self.gains[column] = (loudness + slope * height + 3.0 * ripple).exp();
            } else {
                self.contrasts[column] = (contrast + ripple).exp();
            }
        }
        for gains in self.gains[columns.outlines()].chunks_mut(2 * OUTLINE) {
            gains.fill(size.exp().copysign(normal(1.0, random)));
        }
    }

    fn hide(&mut self, hidden: impl Iterator<Item = usize>) {
        for column in hidden {
            self.gains[column] = 0.0;
            self.terms[column] = if column < self.columns.powers() { QUIET_POWER } else { 0.0 };
        }
    }

    /// Moves the image along frequency, repeating the band at the edge that it leaves.
    pub(super) fn shift_pitch(&self, row: &mut [f32], spare: &mut [f32]) {
        let image = self.columns.image();
        spare[image.clone()].copy_from_slice(&row[image.clone()]);
        let bands = spare[image.clone()].as_chunks::<PLANES>().0;
        let whole = self.pitch.floor() as isize;
        let fraction = self.pitch - self.pitch.floor();
        for (band, planes) in (0..).zip(row[image].as_chunks_mut::<PLANES>().0) {
            let at = |band: isize| bands[band.clamp(0, bands.len() as isize - 1) as usize];
            let (below, above) = (at(band + whole), at(band + whole + 1));
            *planes = std::array::from_fn(|plane| {
                below[plane] + fraction * (above[plane] - below[plane])
            });
        }
    }

    /// Changes contrast, gain and polarity.
    pub(super) fn apply(&self, row: &mut [f32]) {
        let outlines = self.columns.outlines();
        for (outline, gains) in row[outlines.clone()]
            .chunks_mut(2 * OUTLINE)
            .zip(self.gains[outlines].chunks(2 * OUTLINE))
        {
            let points = outline.as_chunks_mut::<2>().0;
            // Turned over, a waveform's lowest point is its highest.
            if gains[0] < 0.0 {
                points.swap(0, 1);
            }
        }
        with_simd!(|simd| self.scale(simd, row));
    }

    #[inline(always)]
    fn scale<S: Simd>(&self, simd: S, row: &mut [f32]) {
        /// Keeps a power within single precision.
        const MOST_DOUBLINGS: f64 = 60.0;
        for column in (0..row.len()).step_by(Vector::<S, f32>::LANES) {
            let mut value = Vector::load(simd, &row[column..]);
            if column < self.contrasts.len() {
                let one = value.constant(1.0);
                let doublings = value.max(one).ln() * value.constant(std::f64::consts::LOG2_E);
                let doublings = doublings * Vector::load(simd, &self.contrasts[column..]);
                value = value.min(one) * doublings.min(value.constant(MOST_DOUBLINGS)).exp2();
            }
            let gain = Vector::load(simd, &self.gains[column..]);
            value
                .mul_add(gain, Vector::load(simd, &self.terms[column..]))
                .store(&mut row[column..]);
        }
    }
}

/// Where a power's band lies, from minus a half at the lowest to a half at the highest.
fn height(columns: Columns, column: usize) -> f32 {
    let (band, count) = match column.checked_sub(columns.spectra().start) {
        None => (column / PLANES, columns.bands),
        Some(place) => (place / 2 % COARSE_BANDS, COARSE_BANDS),
    };
    (band as f32 + 0.5) / count as f32 - 0.5
}

/// Weights that add a background of some level and slope, and keep the floor where it was.
fn mixing(columns: Columns, random: &mut Random) -> Vec<[f32; 2]> {
    let [loudness, slope] = [MIXED_LOUDNESS, 1.0].map(|of| normal(of, random));
    let weights = |column: usize| {
        if column < columns.powers() {
            let power = (loudness + slope * height(columns, column)).exp();
            [1.0, power].map(|weight| weight / (1.0 + power))
        } else {
            // Halved, as the extremes of two waveforms seldom fall together.
            let power = loudness.exp();
            [1.0, power.sqrt() / 2.0].map(|weight| weight / (1.0 + power).sqrt())
        }
    };
    (0..columns.width()).map(weights).collect()
}

pub(super) fn mix(row: &mut [f32], other: &[f32], weights: &[[f32; 2]]) {
    with_simd!(|_simd| {
        for ((value, other), [own, others]) in row.iter_mut().zip(other).zip(weights) {
            *value = *value * own + other * others;
        }
    });
}
