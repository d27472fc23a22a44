//! Made-up sounds and faults that are not events.
//!
//! Without them, a network that was trained in a plain background takes anything at all for an
//! event.

use sigdet_core::Random;
use sigdet_numeric::dot;

use crate::frames::{COARSE_BANDS, Columns, OUTLINE, PLANES};

/// The frames in the shortest sound that might be an event. Anything shorter is a click.
const SHORTEST_EVENT: f32 = 2.5;
/// The cosine between two spectra that are alike.
const ALIKE: f32 = 0.6;
/// How often an intruder is a silence.
const SILENCES: f64 = 0.15;

/// A tone, a sweep, a click or a burst of noise, somewhere in a crop.
pub(super) struct Intruder {
    columns: Columns,
    /// In frames of the crop.
    middle: f32,
    length: f32,
    /// In bands of the image, and in those for each frame.
    centre: f32,
    width: f32,
    slope: f32,
    /// Its power at its peak, relative to the floor. Zero is a silence that replaces the crop.
    power: f32,
}

impl Intruder {
    /// It has at most the power `loudest`. A louder one would teach that what is loud is no event.
    pub(super) fn draw(columns: Columns, frames: usize, loudest: f64, random: &mut Random) -> Self {
        let bands = columns.bands as f64;
        let middle = frames as f64 * random.uniform();
        let centre = bands * random.uniform();
        let slope = random.normal() * random.uniform().powi(2);
        let is_silence = random.uniform() < SILENCES;
        let mut between = |low: f64, high: f64| (low * (high / low).powf(random.uniform())) as f32;
        Self {
            columns,
            middle: middle as f32,
            length: between(1.0, 32.0),
            centre: centre as f32,
            width: between(0.6, bands),
            slope: slope as f32,
            power: if is_silence { 0.0 } else { between(3.0, loudest.max(3.0)) },
        }
    }

    /// Whether it has about the spectrum of an event and is no mere click, and so might be one. The
    /// profile has the share of the events' evidence in each band.
    pub(super) fn resembles(&self, profile: &[f32]) -> bool {
        let own: Vec<f32> =
            (0..profile.len()).map(|band| (self.power * self.share(band, 0.0)).ln_1p()).collect();
        let cosine = dot(&own, profile) / (dot(&own, &own) * dot(profile, profile)).sqrt();
        self.length > SHORTEST_EVENT && cosine > ALIKE
    }

    /// The share of its peak that a band has, some frames after its middle.
    fn share(&self, band: usize, time: f32) -> f32 {
        let distance = (band as f32 - self.centre - self.slope * time) / self.width;
        (-distance.powi(2).min(30.0)).exp()
    }

    /// Adds it to the relative row of a frame of the crop.
    pub(super) fn add(&self, frame: usize, row: &mut [f32]) {
        let (columns, time) = (self.columns, frame as f32 - self.middle);
        if self.power == 0.0 {
            if time.abs() < self.length {
                row.fill(0.0);
            }
            return;
        }
        // The long window sees it sooner, and spreads it thinner.
        let envelope = |blur: f32| {
            let length = self.length.hypot(blur);
            self.power * self.length / length
                * (1.0 - (time / (0.7 * length)).powi(2)).max(0.0).powi(3)
        };
        let [short, long] = [1.0, 4.0].map(envelope);
        if long == 0.0 {
            return;
        }
        let mut mean = 0.0;
        for band in 0..columns.bands {
            let share = self.share(band, time);
            let planes = row[band * PLANES..].iter_mut().zip([short, long, short, long]);
            planes.for_each(|(power, own)| *power += share * own);
            for spectrum in row[columns.spectra()].chunks_mut(2 * COARSE_BANDS) {
                let pair = &mut spectrum[band * COARSE_BANDS / columns.bands * 2..][..2];
                pair.iter_mut().for_each(|power| {
                    *power += share * short * COARSE_BANDS as f32 / columns.bands as f32
                });
            }
            mean += share * short / columns.bands as f32;
        }
        for outline in row[columns.outlines()].chunks_mut(2 * OUTLINE) {
            let extremes = outline.iter_mut().zip([1.0, 1.0, -1.0, -1.0]);
            extremes.for_each(|(point, sign)| *point += sign * ((1.0 + mean / 2.0).sqrt() - 1.0));
        }
    }
}
