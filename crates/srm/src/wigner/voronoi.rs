//! The families of eq. 11, whose references are constant on Voronoi cells.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use sigdet_core::{Examples, Monitor, Random, Windows};
use sigdet_numeric::Matrix;

use super::selection::{Nested, Step};
use super::{Evaluator, Partition, Search};
use crate::Error;

pub(super) struct Family<'a> {
    pub(super) images: &'a Matrix,
    pub(super) labels: &'a [bool],
    pub(super) alphas: &'a [f64],
    pub(super) search: &'a Search,
    pub(super) seed: u64,
    pub(super) monitor: &'a dyn Monitor,
    /// How many times the whole sequence will be fitted, and the steps done so far.
    pub(super) fits: usize,
    pub(super) steps_done: AtomicU64,
}

impl Nested for Family<'_> {
    type Model = Partition;

    fn alphas(&self) -> &[f64] {
        self.alphas
    }

    fn steps(&self, train: &[usize]) -> Result<Vec<Step<Partition>>, Error> {
        let images = Windows::real(self.images.values(), self.images.column_count())?;
        let evaluator = Evaluator::new(&Examples::new(images, self.labels)?.select(train)?)?;
        let mut random = Random::new(self.seed, 0);
        let mut partition = Partition { sites: Vec::new() };
        let total = (self.fits * self.search.cell_counts().len()) as u64;
        let step = |&cells: &usize| {
            partition = self.search.evolve(&evaluator, &partition, cells, &mut random);
            let done = self.steps_done.fetch_add(1, Ordering::Relaxed) + 1;
            self.monitor.report("searching partitions", done, total)?;
            let features = cell_totals(self.images, &partition);
            Ok(Step { model: partition.clone(), cells, parameters: 3 * cells, features })
        };
        self.search.cell_counts().iter().map(step).collect()
    }
}

/// The sum of each image over each cell.
pub(super) fn cell_totals(images: &Matrix, partition: &Partition) -> Matrix {
    let (side, cells) = (images.column_count().isqrt(), partition.sites.len());
    let mut runs = Vec::new();
    partition.for_each_run(side, |cell, time, bins| {
        runs.push((cell, time * side + bins.start..time * side + bins.end))
    });
    let mut totals = Matrix::zeros(images.row_count(), cells);
    totals
        .values_mut()
        .par_chunks_mut(cells)
        .zip(images.values().par_chunks(side * side))
        .for_each(|(totals, image)| {
            for (cell, run) in &runs {
                totals[*cell] += image[run.clone()].iter().sum::<f64>();
            }
        });
    totals
}
