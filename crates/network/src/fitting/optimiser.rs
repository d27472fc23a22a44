//! Turns gradients into steps.
//!
//! A hidden layer steps along its momentum with all singular values made equal (Muon; Jordan et
//! al., 2024). The head and the biases use Adam (Kingma and Ba, 2015).

use sigdet_numeric::dot;
use sigdet_vector::with_simd;

use crate::layers::Layers;
use crate::layers::kernels::{Taps, add_correlations, add_products};

const HIGHEST_RATE: f32 = 0.01;
const DECAY: f32 = 0.05;
const MOMENTUM: f32 = 0.9;
const SQUARE_MOMENTUM: f32 = 0.99;
/// The share of the steps over which the rate rises. It then falls in a line to zero.
const WARMING: f32 = 0.1;
/// A longer gradient is cut to this length.
const LONGEST_GRADIENT: f32 = 2.0;
/// Added to every slope, so that an unused weight's averages do not become subnormal.
const NUDGE: f32 = 1e-15;
const ADAM_EPSILON: f32 = 1e-8;
const NEWTON_SCHULZ_STEPS: usize = 4;
/// The root mean square that Muon's steps are brought to, so that one rate serves both methods.
const USUAL_ADAM_STEP: f32 = 0.2;

pub(super) struct Optimiser<'a> {
    layers: &'a Layers,
    momenta: Vec<f32>,
    squares: Vec<f32>,
    done: usize,
    steps: usize,
    peak_rate: f32,
}

impl<'a> Optimiser<'a> {
    /// Its rate rises to this share of the highest.
    pub(super) fn new(layers: &'a Layers, steps: usize, share: f32) -> Self {
        let zeros = vec![0.0; layers.weight_count()];
        Self {
            layers,
            momenta: zeros.clone(),
            squares: zeros,
            done: 0,
            steps,
            peak_rate: share * HIGHEST_RATE,
        }
    }

    /// Moves the weights. The gradient is overwritten.
    pub(super) fn step(&mut self, weights: &mut [f32], gradient: &mut [f32]) {
        self.done += 1;
        let progress = (self.done as f32 - 0.5) / self.steps as f32;
        let rate = self.peak_rate * (progress / WARMING).min((1.0 - progress) / (1.0 - WARMING));
        let cut = (LONGEST_GRADIENT / dot(gradient, gradient).sqrt()).min(1.0);
        for ((slope, momentum), square) in
            gradient.iter_mut().zip(&mut self.momenta).zip(&mut self.squares)
        {
            *slope = *slope * cut + NUDGE;
            *momentum += (1.0 - MOMENTUM) * (*slope - *momentum);
            *square += (1.0 - SQUARE_MOMENTUM) * (*slope * *slope - *square);
        }
        let unbiased = (1.0 - SQUARE_MOMENTUM.powi(self.done as i32)).sqrt()
            / (1.0 - MOMENTUM.powi(self.done as i32));
        for layer in self.layers.all() {
            let is_hidden = layer.first_weight != self.layers.head().first_weight;
            let by_adam =
                if is_hidden { layer.biases() } else { layer.first_weight..layer.biases().end };
            if is_hidden {
                let direction = &mut gradient[layer.weights()];
                for (slope, momentum) in direction.iter_mut().zip(&self.momenta[layer.weights()]) {
                    *slope += MOMENTUM * (momentum - *slope);
                }
                orthogonalise(direction, layer.outputs);
            }
            for weight in by_adam {
                gradient[weight] =
                    unbiased * self.momenta[weight] / (self.squares[weight].sqrt() + ADAM_EPSILON);
            }
            weights[layer.weights()].iter_mut().for_each(|weight| *weight *= 1.0 - rate * DECAY);
        }
        weights
            .iter_mut()
            .zip(gradient)
            .for_each(|(weight, direction)| *weight -= rate * *direction);
    }
}

/// Brings a matrix's singular values near each other by Newton-Schulz steps, and its entries to
/// about the size of Adam's.
fn orthogonalise(matrix: &mut [f32], width: usize) {
    const POLYNOMIAL: [f32; 3] = [3.4445, -4.7750, 2.0315];
    fn rows(values: &[f32], width: usize) -> Taps<'_> {
        Taps { values, starts: vec![0], step: width, run: width }
    }
    let scale = 1.0 / (dot(matrix, matrix).sqrt() + 1e-12);
    matrix.iter_mut().for_each(|entry| *entry *= scale);
    let zeros = vec![0.0; width];
    for _ in 0..NEWTON_SCHULZ_STEPS {
        let (before, mut gram) = (matrix.to_vec(), vec![0.0; width * width]);
        with_simd!(|simd| add_correlations(simd, &rows(&before, width), &before, &mut gram));
        let [mut factor, weighted]: [Vec<f32>; 2] =
            [1, 2].map(|power| gram.iter().map(|entry| entry * POLYNOMIAL[power]).collect());
        with_simd!(|simd| add_products(simd, &rows(&gram, width), &weighted, &zeros, &mut factor));
        matrix.iter_mut().for_each(|entry| *entry *= POLYNOMIAL[0]);
        with_simd!(|simd| add_products(simd, &rows(&before, width), &factor, &zeros, matrix));
    }
    let size = USUAL_ADAM_STEP * ((matrix.len() / width).max(width) as f32).sqrt();
    matrix.iter_mut().for_each(|entry| *entry *= size);
}
