//! The inner loop of the search: how well a partition's cells separate the training examples.

use rayon::prelude::*;
use sigdet_core::Examples;
use sigdet_numeric::{Cholesky, Matrix, dot};
use sigdet_vector::{Aligned, Simd, Vector, with_simd};

use super::Partition;
use crate::Error;

/// Cells whose covariances with one other cell are summed in one pass.
const CELLS_AT_ONCE: usize = 4;
/// Partitions that are worth a task of their own.
const TASK_PARTITIONS: usize = 4;

/// The quality of a partition. Lower is better, field by field.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Fitness {
    /// The fewest training errors of eq. 7 at `α = 1/2`, over all thresholds.
    pub errors: usize,
    /// Minus the ratio that eq. 7 maximises. It guides the search where the count is flat.
    ///
    /// Single precision makes equal partitions tie, so that rounding cannot steer the search.
    pub tie_break: f32,
}

/// The training distributions, laid out so that partitions are quick to evaluate.
pub struct Evaluator {
    side: usize,
    noise_count: usize,
    example_count: usize,
    /// For each time, and each count of bins from zero up, a line of sums over those bins.
    ///
    /// A line has a sum for each example, noise first, less its class's mean and over the root of
    /// its class's size. The inner product of two lines is then `Σ0 + Σ1`. Its last block holds
    /// the difference of the two means.
    lines: Aligned<f64>,
    line_length: usize,
}

impl Evaluator {
    /// Takes examples whose windows are square images, time after time.
    ///
    /// # Errors
    /// If the number of values in a window is not a square.
    pub fn new(images: &Examples<'_>) -> Result<Self, Error> {
        let pixels = images.windows().width();
        let side = pixels.isqrt();
        if side * side != pixels {
            return Err(Error::Setting {
                name: "an image's size",
                value: pixels as f64,
                rule: "a square",
            });
        }
        let example_count = images.labels().len();
        let means_at = example_count.next_multiple_of(Aligned::<f64>::BLOCK);
        let line_length = means_at + Aligned::<f64>::BLOCK;
        let mut lines = Aligned::zeros(side * (side + 1) * line_length);
        let classes = [images.indices(false), images.indices(true)];
        lines.par_chunks_mut((side + 1) * line_length).enumerate().for_each(|(time, lines)| {
            for bin in 0..side {
                let (before, line) = lines[bin * line_length..].split_at_mut(line_length);
                let mut first = 0;
                for (members, sign) in classes.iter().zip([-1.0, 1.0]) {
                    let values = &mut line[first..][..members.len()];
                    let size = members.len() as f64;
                    for (value, &example) in values.iter_mut().zip(members) {
                        *value = images.windows().row(example)[time * side + bin];
                    }
                    let (mean, scale) = (values.iter().sum::<f64>() / size, 1.0 / size.sqrt());
                    values.iter_mut().for_each(|value| *value = (*value - mean) * scale);
                    line[means_at] += sign * mean;
                    first += members.len();
                }
                line.iter_mut().zip(before).for_each(|(sum, before)| *sum += *before);
            }
        });
        Ok(Self { side, noise_count: classes[0].len(), example_count, lines, line_length })
    }

    pub(super) fn side(&self) -> usize {
        self.side
    }

    /// Evaluates partitions of at least one cell each, in parallel.
    pub fn evaluate(&self, partitions: &[Partition]) -> Vec<Fitness> {
        let most_cells =
            partitions.iter().map(|partition| partition.sites.len()).fold(0, usize::max);
        let scratch = || Aligned::zeros((most_cells + CELLS_AT_ONCE) * self.line_length);
        let fitness = |totals: &mut Aligned<f64>, partition| {
            with_simd!(|simd| self.fitness(simd, partition, totals))
        };
        partitions.par_iter().with_min_len(TASK_PARTITIONS).map_init(scratch, fitness).collect()
    }

    #[inline(always)]
    fn fitness<S: Simd>(&self, simd: S, partition: &Partition, totals: &mut [f64]) -> Fitness {
        let (cells, length) = (partition.sites.len(), self.line_length);
        let means_at = length - Aligned::<f64>::BLOCK;
        self.sum_cells(simd, partition, &mut totals[..cells * length]);
        let difference: Vec<f64> =
            (0..cells).map(|cell| totals[cell * length + means_at]).collect();

        let mut covariance = self.covariance(simd, totals, cells);
        // A cell may be empty, or a sum of others.
        let ridge = 1e-12 * (0..cells).map(|cell| covariance[(cell, cell)]).sum::<f64>();
        (0..cells).for_each(|cell| covariance[(cell, cell)] += ridge);
        let weights =
            Cholesky::new(&covariance).map_or(difference.clone(), |c| c.solve(&difference));

        let mut deviations = vec![0.0; means_at];
        for (cell, &weight) in weights.iter().enumerate() {
            for (deviation, total) in deviations.iter_mut().zip(&totals[cell * length..]) {
                *deviation += weight * total;
            }
        }
        let separation = dot(&weights, &difference);
        Fitness {
            errors: self.fewest_errors(&deviations, separation),
            tie_break: -separation as f32,
        }
    }

    /// Writes a line of totals for each cell. A run of bins costs two reads.
    #[inline(always)]
    fn sum_cells<S: Simd>(&self, simd: S, partition: &Partition, totals: &mut [f64]) {
        let (length, lanes) = (self.line_length, Vector::<S, f64>::LANES);
        let lines: &[f64] = &self.lines;
        totals.fill(0.0);
        partition.for_each_run(
            self.side,
            #[inline(always)]
            |cell, time, bins| {
                let line = |bin: usize| {
                    lines[(time * (self.side + 1) + bin) * length..][..length].chunks_exact(lanes)
                };
                let totals = totals[cell * length..][..length].chunks_exact_mut(lanes);
                for ((total, end), start) in totals.zip(line(bins.end)).zip(line(bins.start)) {
                    (Vector::load(simd, total)
                        + (Vector::load(simd, end) - Vector::load(simd, start)))
                    .store(total);
                }
            },
        );
    }

    /// The lower triangle of `Σ0 + Σ1`. `totals` has spare lines after those of the cells.
    #[inline(always)]
    fn covariance<S: Simd>(&self, simd: S, totals: &[f64], cells: usize) -> Matrix {
        let (length, lanes) = (self.line_length, Vector::<S, f64>::LANES);
        let line = |cell: usize| {
            totals[cell * length..][..length - Aligned::<f64>::BLOCK].chunks_exact(lanes)
        };
        let mut covariance = Matrix::zeros(cells, cells);
        for cell in 0..cells {
            for first in (0..=cell).step_by(CELLS_AT_ONCE) {
                let mut sums = [Vector::<S, f64>::of(simd, 0.0); CELLS_AT_ONCE];
                let others =
                    line(first).zip(line(first + 1)).zip(line(first + 2).zip(line(first + 3)));
                for (own, ((a, b), (c, d))) in line(cell).zip(others) {
                    for (sum, other) in sums.iter_mut().zip([a, b, c, d]) {
                        *sum = Vector::load(simd, own).mul_add(Vector::load(simd, other), *sum);
                    }
                }
                for (other, sum) in (first..=cell).zip(sums) {
                    covariance[(cell, other)] = sum.sum();
                }
            }
        }
        covariance
    }

    /// Sweeps a threshold up through the scores, which are rebuilt from their deviations.
    #[inline(always)]
    fn fewest_errors(&self, deviations: &[f64], separation: f64) -> usize {
        let (noise, signal) = deviations[..self.example_count].split_at(self.noise_count);
        // Keys sort as the scores do. The lowest bit puts noise after signal in a tie, so that no
        // threshold parts equal scores to its gain.
        let mut keys = Vec::with_capacity(self.example_count);
        for (class, mean, is_noise) in [(noise, 0.0, 1), (signal, separation, 0)] {
            let scale = (class.len() as f64).sqrt();
            keys.extend(class.iter().map(|deviation| {
                let bits = (deviation * scale + mean).to_bits() as i64;
                (bits ^ ((bits >> 63) & i64::MAX)) & !1 | is_noise
            }));
        }
        keys.sort_unstable();
        let (mut errors, mut fewest) = (noise.len(), noise.len());
        for key in keys {
            errors = errors + 1 - 2 * (key & 1) as usize;
            fewest = fewest.min(errors);
        }
        fewest
    }
}

#[cfg(test)]
mod tests {
    use sigdet_core::{Random, Windows};

    use super::super::{discriminant, voronoi};
    use super::*;

    #[test]
    fn the_count_equals_that_of_the_plain_computation() {
        let mut random = Random::new(3, 0);
        let (count, side) = (75, 9);
        let labels: Vec<bool> = (0..count).map(|example| example % 3 == 0).collect();
        let noise = Matrix::new(random.normals(count * side * side), count, side * side);
        let images = Matrix::from_fn(count, side * side, |row, pixel| {
            noise[(row, pixel)] + 0.3 * f64::from(labels[row] && pixel < 30)
        });
        let examples =
            Examples::new(Windows::real(images.values(), side * side).unwrap(), &labels[..])
                .unwrap();
        let mut site = || [random.uniform() * 8.0, random.uniform() * 8.0];
        let partitions: Vec<_> = (1..20)
            .map(|cells| Partition { sites: (0..cells).map(|_| site()).collect() })
            .collect();

        for (partition, fitness) in
            partitions.iter().zip(Evaluator::new(&examples).unwrap().evaluate(&partitions))
        {
            let features = voronoi::cell_totals(&images, partition);
            let scores =
                discriminant::rules(&features, &labels, &[0.5]).unwrap()[0].scores(&features);
            let errors = |cut: &f64| {
                scores.iter().zip(&labels).filter(|&(score, &label)| (score > cut) != label).count()
            };
            assert_eq!(Some(fitness.errors), scores.iter().chain([&f64::MIN]).map(errors).min());
        }
    }
}
