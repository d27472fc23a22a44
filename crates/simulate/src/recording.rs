use std::f64::consts::{PI, TAU};

use sigdet_core::{Random, Span};

/// An annotated recording of rising calls, among falling calls and steady notes, in coloured noise.
#[derive(Clone, Debug, PartialEq)]
pub struct Song {
    /// The samples, within `[-1, 1]`.
    pub samples: Vec<f64>,
    /// The rising calls.
    pub events: Vec<Span>,
}

impl Song {
    /// Samples a second.
    pub const RATE: u32 = 8000;

    /// Draws a recording with a sound about every second, of which two in five are events or,
    /// without events, silent.
    pub fn draw(seconds: f64, with_events: bool, random: &mut Random) -> Self {
        const NOISE: f64 = 0.02;
        let rate = f64::from(Self::RATE);
        let mut samples = random.normals((seconds * rate) as usize);
        let mut last = 0.0;
        for sample in &mut samples {
            last = 0.6 * last + 0.8 * NOISE * *sample;
            *sample = last;
        }

        let (mut events, mut start) = (Vec::new(), 0.3 + random.exponential());
        while start + 0.5 < seconds {
            let span = Span { start, end: start + 0.1 + 0.04 * random.uniform() };
            start = span.end + 0.1 + 0.8 * random.exponential();
            let pitch = 1.0 + 0.03 * random.normal();
            let [from, to] = match random.below(5) {
                0 | 1 if !with_events => continue,
                0 | 1 => {
                    events.push(span);
                    [900.0, 1900.0]
                }
                2 | 3 => [2000.0, 800.0],
                _ => [1400.0, 1400.0],
            };
            let amplitude = NOISE * 8_f64.powf(random.uniform());
            let phase = TAU * random.uniform();
            let during = &mut samples[(span.start * rate) as usize..(span.end * rate) as usize];
            for (index, sample) in during.iter_mut().enumerate() {
                let time = index as f64 / rate;
                let progress = time / span.duration();
                let cycles = pitch * time * (from + (to - from) * progress / 2.0);
                *sample += amplitude
                    * (PI * progress).sin().max(0.0).sqrt()
                    * (TAU * cycles + phase).sin();
            }
        }
        Self { samples, events }
    }
}
