//! Fits one network by stochastic gradient descent on changed copies of marked frames.

mod augment;
mod batch;
mod intruder;
mod loss;
mod optimiser;

use sigdet_core::{Cancelled, Mark, Monitor, Random};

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

/// A stretch of a recording, with everything that was marked in it.
#[derive(Clone, Debug)]
pub struct Clip {
    /// The frames.
    pub frames: Frames,
    /// The marks in order of their starts, with times in frames from the first. None is a point.
    pub marks: Vec<Mark>,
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

    /// Trains one network further, on one thread. Some clip must have a frame.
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
        let (layers, sampler) = (self.layers(), Sampler::new(self, clips));
        let mut optimiser = Optimiser::new(&layers, steps, steps as f32 / self.steps() as f32);
        let (mut values, mut gradient) = (Activations::default(), vec![0.0; weights.len()]);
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
