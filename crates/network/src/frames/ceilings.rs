//! Brings what is louder than the training events back down to their level.
//!
//! A far louder event shows skirts and echoes that the background hid in training, so a network
//! would not know it. Turned down, it is the event that the network learned.

use std::ops::Range;

use sigdet_numeric::quantile;

use super::{Columns, Frames, PLANES};

/// A frame is turned down for any frame this near, so that an event keeps its shape.
pub(crate) const REACH: usize = 6;
/// A ceiling is this many times this quantile of the events' peaks.
pub(crate) const HEADROOM: f64 = 3.0;
const LOUDER_EVENTS: f64 = 0.9;
/// A power up to this many times its reference, or an outline up to this size, is background.
const BACKGROUND: f32 = 2.5;

impl Frames {
    /// The highest power of a frame's short spectrum, against the floor and against the loud level.
    fn peaks(&self, columns: Columns, frame: usize) -> [f32; 2] {
        let bands = self.values[frame * self.width..][columns.image()].as_chunks::<PLANES>().0;
        [0, PLANES / 2].map(|plane| bands.iter().map(|band| band[plane]).fold(0.0, f32::max))
    }

    /// Turns down whatever rises above the ceilings, and leaves the background as it is.
    pub(crate) fn limit(&mut self, columns: Columns, ceilings: [f32; 2], references: &[f32]) {
        let peaks: Vec<[f32; 2]> =
            (0..self.count()).map(|frame| self.peaks(columns, frame)).collect();
        for (frame, row) in self.values.chunks_mut(self.width).enumerate() {
            let near = &peaks[frame.saturating_sub(REACH)..peaks.len().min(frame + REACH + 1)];
            let gains = [0, 1].map(|view| {
                ceilings[view] / near.iter().map(|own| own[view]).fold(ceilings[view], f32::max)
            });
            if gains == [1.0; 2] {
                continue;
            }
            for (column, (value, reference)) in row.iter_mut().zip(references).enumerate() {
                let gain = gains[usize::from(columns.is_against_loud(column))];
                let gain = if column < columns.powers() { gain } else { gain.sqrt() };
                *value *= gain.max((BACKGROUND * reference / value.abs()).min(1.0));
            }
        }
    }
}

/// The ceilings against the floor and against the loud level, for events in these frames.
pub(crate) fn of_events<'a>(
    columns: Columns,
    events: impl Iterator<Item = (&'a Frames, Range<usize>)>,
) -> [f32; 2] {
    let mut peaks = [Vec::new(), Vec::new()];
    for (frames, during) in events {
        let each = (during.start..during.end.min(frames.count()))
            .map(|frame| frames.peaks(columns, frame));
        let highest = each.fold([0.0_f32; 2], |a, b| [a[0].max(b[0]), a[1].max(b[1])]);
        peaks.iter_mut().zip(highest).for_each(|(peaks, own)| peaks.push(f64::from(own)));
    }
    peaks.map(|mut peaks| (HEADROOM * quantile(&mut peaks, LOUDER_EVENTS)).max(1.0) as f32)
}
