//! What each output should be, and the gradient of the loss that says so.
//!
//! Centres and insides have a cross-entropy. Near a centre, the way to it and the log length have
//! an absolute error.

use std::ops::Range;

use sigdet_core::Span;

use crate::design::OUTPUTS;
use crate::{Design, Framing};

/// Nearness to a centre is Gaussian. Its deviation is this share of the length, or these frames.
const SPREAD: f64 = 0.2;
const LEAST_SPREAD: f64 = 0.8;
/// A frame learns an event's centre and length when it is at least this near.
const NEAR_ENOUGH: f32 = 0.3;
/// This share of the frames counts as near a centre anyway, which bounds a rare event's weight.
const LEAST_EVENT_SHARE: f32 = 0.02;
/// The weight of the insides' loss, against that of the centres.
const WEIGHT_OF_INSIDES: f32 = 0.5;

/// The places of a kind's [`OUTPUTS`].
const CENTRE: usize = 0;
const WAY: usize = 1;
const LOG_LENGTH: usize = 2;
const INSIDE: usize = 3;

/// For each frame of a batch, the wanted value of each output.
pub(super) struct Targets {
    classes: usize,
    width: usize,
    values: Vec<f32>,
    /// Zero for a frame of which nothing is known, and otherwise one.
    weights: Vec<f32>,
}

impl Targets {
    /// Frames without any event.
    pub(super) fn new(design: &Design, frames: usize) -> Self {
        let width = OUTPUTS * design.classes + design.other_classes;
        Self {
            classes: design.classes,
            width,
            values: vec![0.0; frames * width],
            weights: vec![1.0; frames],
        }
    }

    pub(super) fn ignore(&mut self, frame: usize) {
        self.weights[frame] = 0.0;
    }

    /// Marks an event, whose span is in frames, in those frames that are `within` its crop.
    pub(super) fn mark(&mut self, span: Span, class: usize, within: Range<usize>) {
        let length = span.duration().max(1.0);
        let spread = (length * SPREAD).max(LEAST_SPREAD);
        let near = span.widened(3.0);
        for frame in within.start.max(near.start as usize)..within.end.min(near.end.ceil() as usize)
        {
            let row = &mut self.values[frame * self.width..][..self.width];
            let inside = span.shared(Span { start: frame as f64, end: frame as f64 + 1.0 }) as f32;
            let Some(own) = row[..OUTPUTS * self.classes].chunks_mut(OUTPUTS).nth(class) else {
                let other = &mut row[(OUTPUTS - 1) * self.classes + class];
                *other = other.max(inside);
                continue;
            };
            let way = span.midpoint() - (frame as f64 + 0.5);
            let nearness = (-0.5 * (way / spread).powi(2)).exp() as f32;
            if nearness > own[CENTRE] {
                let log_length = (length / Framing::FRAMES_PER_EVENT).ln();
                own[CENTRE] = nearness;
                own[WAY] = (2.0 * way / length) as f32;
                own[LOG_LENGTH] = log_length as f32;
            }
            own[INSIDE] = own[INSIDE].max(inside);
        }
    }

    /// The weights of one centre's loss, one inside's, and one frame's errors of place.
    fn scales(&self) -> [f32; 3] {
        let (mut near, mut placed) = (0.0, 1.0);
        for (row, weight) in self.values.chunks(self.width).zip(&self.weights) {
            for &nearness in row[..OUTPUTS * self.classes].iter().step_by(OUTPUTS) {
                near += weight * nearness;
                placed += weight * placing(nearness);
            }
        }
        let frames: f32 = self.weights.iter().sum();
        let kinds = (self.width - (OUTPUTS - 1) * self.classes) as f32;
        // Rare events must weigh as much as common ones.
        let centre = 1.0 / (near + LEAST_EVENT_SHARE * frames * self.classes as f32 + 1.0);
        [centre, centre * self.classes as f32 * WEIGHT_OF_INSIDES / kinds.sqrt(), 1.0 / placed]
    }

    /// Replaces each output by the derivative of the loss with respect to it.
    pub(super) fn replace_by_gradient(&self, outputs: &mut [f32]) {
        let [centre, inside, place] = self.scales();
        let rows = outputs.chunks_mut(outputs.len() / self.weights.len());
        for ((outputs, wanted), &weight) in
            rows.zip(self.values.chunks(self.width)).zip(&self.weights)
        {
            let (outputs, unused) = outputs.split_at_mut(self.width);
            unused.fill(0.0);
            for (column, output) in outputs.iter_mut().enumerate() {
                let part = if column < OUTPUTS * self.classes { column % OUTPUTS } else { INSIDE };
                let slope = match part {
                    CENTRE => centre * (logistic(*output) - wanted[column]),
                    INSIDE => inside * (logistic(*output) - wanted[column]),
                    _ => {
                        let nearness = wanted[column - part];
                        place * placing(nearness) * (*output - wanted[column]).signum()
                    }
                };
                *output = weight * slope;
            }
        }
    }
}

fn placing(nearness: f32) -> f32 {
    if nearness > NEAR_ENOUGH { nearness } else { 0.0 }
}

/// Odds are bounded, so that no gradient is subnormal, which would be slow.
fn logistic(odds: f32) -> f32 {
    1.0 / (1.0 + (-odds.max(-20.0)).exp())
}
