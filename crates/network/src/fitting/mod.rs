//! Fits one network by stochastic gradient descent on changed copies of marked frames.

mod augment;
mod batch;
mod intruder;
mod loss;
mod optimiser;

use std::sync::Arc;

use sigdet_core::{Cancelled, Mark, Monitor, Random, Spans};

use crate::design::OUTPUTS;
use crate::layers::Activations;
use crate::{Design, Frames};
use batch::Sampler;
use optimiser::Optimiser;

/// The steps for one kind of event. Twice as many did no better on real tasks, unless they had
/// several kinds.
const STEPS: f64 = 400.0;
const MOST_FOR_KINDS: f64 = 1.5;
/// The frames in a step.
const BATCH: usize = 1024;
/// Before it has learned anything, a network takes a centre to be about this unlikely.
const STARTING_ODDS: f32 = -2.0;

/// A stretch of a recording, with what is known of it. Times are in frames from the first.
#[derive(Clone, Debug)]
pub struct Clip {
    /// The frames.
    pub frames: Arc<Frames>,
    /// The marks in order of their starts. None is a point.
    pub marks: Vec<Mark>,
    /// The times that a network sees, but is taught nothing of.
    pub unknown: Spans,
    /// The times that a person vouched for, where others were only inferred.
    pub vouched: Vec<f64>,
}

impl Design {
    /// Weights that have learned nothing.
    pub fn untrained(&self, random: &mut Random) -> Vec<f32> {
        let layers = self.layers();
        let mut weights = layers.random_weights(random);
        for class in 0..self.classes {
            weights[layers.head().biases()][class * OUTPUTS] = STARTING_ODDS;
        }
        weights
    }

    /// The steps in which a network learns from nothing.
    pub fn steps(&self) -> usize {
        (STEPS * (self.classes as f64).sqrt().min(MOST_FOR_KINDS)) as usize
    }

    /// Trains one network further, on one thread. Without any frame to teach, it stays as it is.
    ///
    /// Fewer than the usual [`steps`](Self::steps) are smaller too, and keep more of what it knew.
    pub fn fit(
        &self,
        weights: &mut [f32],
        clips: &[&Clip],
        steps: usize,
        random: &mut Random,
        monitor: &dyn Monitor,
    ) -> Result<(), Cancelled> {
        let Some(sampler) = Sampler::new(self, clips) else { return Ok(()) };
        let layers = self.layers();
        let mut optimiser = Optimiser::new(&layers, steps, steps as f32 / self.steps() as f32);
        let mut values = Activations::default();
        let mut gradient = vec![0.0; weights.len()];
        for step in 0..steps {
            monitor.report("fitting", step as u64, steps as u64)?;
            let mut targets = loss::Targets::new(self, BATCH);
            layers.feed(BATCH, &mut values, |rows| sampler.draw(random, rows, &mut targets));
            layers.forward(weights, &mut values);
            targets.replace_by_gradient(&mut values.outputs);
            gradient.fill(0.0);
            layers.backward(weights, &mut values, &mut gradient);
            optimiser.step(weights, &mut gradient);
        }
        Ok(())
    }
}
