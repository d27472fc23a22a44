use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// One of the independent random streams of a seed.
///
/// Each parallel work item takes the stream with its own number, so that a seed gives the same
/// result on any number of threads.
#[derive(Clone, Debug)]
pub struct Random(ChaCha8Rng);

impl Random {
    /// Opens stream number `stream` of `seed`.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(stream);
        Self(generator)
    }

    /// A seed for a job that opens streams of its own.
    pub fn seed(&mut self) -> u64 {
        self.0.random()
    }

    /// A uniform draw from `[0, 1)`.
    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    /// A uniform draw from `0..count`, which must not be empty.
    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    /// A Gaussian draw with mean zero and variance one.
    pub fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    /// `count` Gaussian draws with mean zero and variance one.
    pub fn normals(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| self.normal()).collect()
    }

    /// An exponential draw with mean one.
    pub fn exponential(&mut self) -> f64 {
        self.0.sample(rand_distr::Exp1)
    }

    /// The sum of the squares of `degrees` standard Gaussian draws.
    pub fn chi_square(&mut self, degrees: usize) -> f64 {
        rand_distr::ChiSquared::new(degrees as f64).map_or(0.0, |law| self.0.sample(law))
    }

    /// Puts the items in a uniformly random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        items.shuffle(&mut self.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_repeats_and_differs_from_its_neighbours() {
        let draw = |seed, stream| Random::new(seed, stream).normals(4);
        assert_eq!(draw(1, 2), draw(1, 2));
        assert_ne!(draw(1, 2), draw(1, 3));
        assert_ne!(draw(1, 2), draw(2, 2));
    }
}
