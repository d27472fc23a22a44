//! A stretch of a recording, to be seen or heard.

use std::ops::RangeInclusive;

use serde::Deserialize;
use sigdet_core::{Field, Source};
use sigdet_numeric::{extremes, sum};
use sigdet_scan::{Band, Mixed, View};

use super::Review;
use super::reviewed::Reviewed;
use crate::Error;
use crate::error::About;
use crate::picture::{against_floors, floors};

/// The most columns and rows of a picture.
const MOST_COLUMNS: usize = 4096;
const MOST_ROWS: usize = 512;
/// Up to this place, an `f64` still tells one sample from the next.
const FARTHEST_SAMPLE: f64 = 1e15;
/// The places in a whole recording at which its background is measured. Measuring it in the
/// picture itself would change the colours at every move.
const FLOOR_COLUMNS: usize = 64;
/// The sample rates that browsers play, and the most seconds that are played at once.
const PLAYED_RATES: RangeInclusive<f64> = 4000.0..=192_000.0;
const LONGEST_PLAYED: f64 = 60.0;
/// The peak of a played sound, as a share of full scale.
const LOUDEST: f64 = 0.7;
/// The seconds over which a sound fades in and out, so that it does not click.
const FADE: f64 = 0.005;

/// A stretch of one recording, in seconds. It may reach beyond the recording's ends.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Window {
    /// The place of the recording.
    pub recording: usize,
    /// Where it begins.
    pub start: f64,
    /// Where it ends.
    pub end: f64,
}

impl Review {
    fn view(&self, window: Window, columns: usize) -> Result<(&Reviewed, View<'_>), Error> {
        let recording @ Reviewed { channels, .. } = self.recording(window.recording)?;
        let stretch = [window.start, window.end].map(|time| time * channels.rate);
        let is_usable =
            stretch[0] < stretch[1] && stretch.iter().all(|sample| sample.abs() < FARTHEST_SAMPLE);
        if !(is_usable && (1..=MOST_COLUMNS).contains(&columns)) {
            return Err("that stretch or size cannot be shown").about(recording.signal.path());
        }
        Ok((recording, View { source: &*channels.source, stretch, columns }))
    }

    /// A shade for each row of each column, from the lowest frequency of a band in hertz up.
    pub fn spectrogram(
        &self,
        window: Window,
        hertz: [f64; 2],
        [columns, rows]: [usize; 2],
    ) -> Result<Vec<u8>, Error> {
        let (Reviewed { channels, signal, .. }, view) = self.view(window, columns)?;
        let [lowest, highest] = Band { rate: 1.0, centre: 0.0 }.edges(view.source.field());
        let band @ [low, high] = hertz.map(|edge| (edge / channels.rate).clamp(lowest, highest));
        if !(low < high && (1..=MOST_ROWS).contains(&rows)) {
            return Err("that band or size cannot be shown").about(signal.path());
        }
        let length = view.fitting_window(band, rows);
        let floor_at = |place: usize| {
            // Each has as many samples as a column of the picture, so that their levels agree.
            let middle =
                (place as f64 + 0.5) / FLOOR_COLUMNS as f64 * view.source.sample_count() as f64;
            let stretch = [-0.5, 0.5].map(|side| middle + side * view.step());
            View { stretch, columns: 1, ..view }.spectrogram(band, rows, length)
        };
        let background: Vec<Vec<f64>> =
            (0..FLOOR_COLUMNS).map(floor_at).collect::<Result<_, _>>()?;
        let shades = against_floors(
            &view.spectrogram(band, rows, length)?,
            &floors(&background.concat(), rows),
        );
        Ok(shades.into_iter().map(|shade| (255.0 * shade) as u8).collect())
    }

    /// For each channel, the lowest and the highest value of each column.
    pub fn waveforms(&self, window: Window, columns: usize) -> Result<Vec<f32>, Error> {
        let (_, view) = self.view(window, columns)?;
        let mut values = Vec::new();
        for channel in 0..view.source.channel_count() {
            let outline = view.outline(channel)?;
            values.extend(outline.as_flattened().iter().map(|&value| value as f32));
        }
        Ok(values)
    }

    /// A WAV file of the mean of the channels, at a comfortable level, and at `speed` times its
    /// pace. Of complex samples it has the magnitude.
    pub fn sound(&self, window: Window, speed: f64) -> Result<Vec<u8>, Error> {
        let (Reviewed { channels, signal, .. }, view) = self.view(window, 1)?;
        let View { source, stretch, .. } = view;
        let rate = (speed * channels.rate).round();
        if !PLAYED_RATES.contains(&rate) {
            return Err(format!("it cannot be played at {speed} times its pace"))
                .about(signal.path());
        }
        let [first, end] = stretch.map(|sample| (sample as u64).min(source.sample_count()));
        let count = (end - first).min((LONGEST_PLAYED * rate) as u64) as usize;
        let mut values = vec![0.0; count * source.field().values_per_sample()];
        Mixed(source).read(0, first, &mut values)?;
        if source.field() == Field::Complex {
            values = values
                .as_chunks()
                .0
                .iter()
                .map(|[real, imaginary]| real.hypot(*imaginary))
                .collect();
        }
        let present: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
        let mean = sum(&present) / present.len() as f64;
        let [low, high] = extremes(&present);
        let gain = LOUDEST / (high - mean).max(mean - low);
        for (place, value) in values.iter_mut().enumerate() {
            let fade = (place.min(count - 1 - place) as f64 / (FADE * rate)).min(1.0);
            *value =
                Some((*value - mean) * gain * fade).filter(|own| own.is_finite()).unwrap_or(0.0);
        }
        let mut file = Vec::new();
        sigdet_io::write_wav(&mut file, &values, rate as u32)?;
        Ok(file)
    }
}
