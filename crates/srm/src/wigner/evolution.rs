use std::cmp::Ordering;

use sigdet_core::Random;

use super::{Evaluator, Fitness, Partition};
use crate::Error;

const MOST_CELLS: usize = 1024;
/// Offspring in each generation.
const BROOD: usize = 32;
/// Partitions that survive each generation.
const SURVIVORS: usize = 4;
/// How often a mutation moves a site anywhere, instead of nearby.
const JUMP_RATE: f64 = 0.2;

/// The numbers of cells to try, and the effort spent on each.
#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    cell_counts: Vec<usize>,
    generations: usize,
}

impl Default for Search {
    fn default() -> Self {
        Self { cell_counts: vec![1, 2, 3, 4, 6, 8, 11, 14, 18, 24, 32], generations: 48 }
    }
}

impl Search {
    /// Tries each of the `cell_counts` (`r`), for this many generations of 32 partitions.
    ///
    /// # Errors
    /// If there are no counts, or one is not from 1 to 1,024.
    pub fn new(mut cell_counts: Vec<usize>, generations: usize) -> Result<Self, Error> {
        cell_counts.sort_unstable();
        cell_counts.dedup();
        match (cell_counts.first(), cell_counts.last()) {
            (Some(1..), Some(..=MOST_CELLS)) => Ok(Self { cell_counts, generations }),
            (_, most) => {
                let value =
                    most.filter(|&&most| most > MOST_CELLS).map_or(0.0, |&most| most as f64);
                Err(Error::Setting { name: "a number of cells", value, rule: "from 1 to 1024" })
            }
        }
    }

    pub(super) fn cell_counts(&self) -> &[usize] {
        &self.cell_counts
    }

    /// Richard and Lengellé, eq. 13: evolves the partition of `cells` cells with the least
    /// training error. It starts from a coarser one, so that the families of eq. 10 are nested.
    pub(super) fn evolve(
        &self,
        evaluator: &Evaluator,
        coarser: &Partition,
        cells: usize,
        random: &mut Random,
    ) -> Partition {
        let side = evaluator.side();
        let refine = |_| {
            let mut sites = coarser.sites.clone();
            sites.resize_with(cells, || anywhere(side, random));
            Partition { sites }
        };
        let mut survivors = select(evaluator, Vec::new(), (0..BROOD).map(refine).collect());
        // One cell is the whole plane, wherever its site is.
        let generations = if cells > 1 { self.generations } else { 0 };
        for _ in 0..generations {
            let brood = (0..BROOD)
                .map(|child| mutate(&survivors[child % SURVIVORS].1, side, random))
                .collect();
            survivors = select(evaluator, survivors, brood);
        }
        survivors.swap_remove(0).1
    }
}

/// The fittest among the parents and their brood, best first.
fn select(
    evaluator: &Evaluator,
    mut parents: Vec<(Fitness, Partition)>,
    brood: Vec<Partition>,
) -> Vec<(Fitness, Partition)> {
    parents.extend(evaluator.evaluate(&brood).into_iter().zip(brood));
    parents.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal));
    parents.truncate(SURVIVORS);
    parents
}

/// Moves one site, by a step on any scale from half a point to a quarter of the plane.
fn mutate(parent: &Partition, side: usize, random: &mut Random) -> Partition {
    let mut child = parent.clone();
    let site = &mut child.sites[random.below(parent.sites.len())];
    *site = if random.uniform() < JUMP_RATE {
        anywhere(side, random)
    } else {
        let step = 0.5 * (side as f64 / 2.0).powf(random.uniform());
        site.map(|place| (place + step * random.normal()).clamp(-0.5, side as f64 - 0.5))
    };
    child
}

fn anywhere(side: usize, random: &mut Random) -> [f64; 2] {
    [(); 2].map(|()| random.uniform() * side as f64 - 0.5)
}
