use std::ops::Range;

/// A Voronoi partition of the time-frequency plane: each point belongs to its nearest site.
#[derive(Clone, Debug, PartialEq)]
pub struct Partition {
    /// The time and the bin of each site, in steps of the grid.
    pub sites: Vec<[f64; 2]>,
}

impl Partition {
    /// The cell of each point of a square grid, time after time.
    pub fn cells(&self, side: usize) -> Vec<usize> {
        let mut cells = vec![0; side * side];
        self.for_each_run(side, |cell, time, bins| cells[time * side..][bins].fill(cell));
        cells
    }

    /// Visits the cell, time and bins of each run. A cell is convex, so it has at most one run at
    /// each time.
    #[inline(always)]
    pub(super) fn for_each_run(
        &self,
        side: usize,
        mut visit: impl FnMut(usize, usize, Range<usize>),
    ) {
        let mut by_bin: Vec<usize> = (0..self.sites.len()).collect();
        by_bin.sort_by(|&a, &b| self.sites[a][1].total_cmp(&self.sites[b][1]));
        // At one time, the squared distance to a site is a parabola in the bin. The runs are the
        // pieces of their lower envelope, which meets the sites in the order of their bins.
        let mut envelope: Vec<Piece> = Vec::with_capacity(by_bin.len());
        for time in 0..side {
            envelope.clear();
            for &cell in &by_bin {
                let [site_time, bin] = self.sites[cell];
                let height = (time as f64 - site_time).powi(2) + bin * bin;
                let mut start = f64::NEG_INFINITY;
                while let Some(last) = envelope.last() {
                    start = (height - last.height) / (2.0 * (bin - last.bin));
                    // Coincident sites give NaN, and then the earlier one keeps the cell.
                    if start <= last.start {
                        envelope.pop();
                    } else {
                        break;
                    }
                }
                if start < side as f64 {
                    envelope.push(Piece { cell, bin, height, start });
                }
            }
            let mut end = side;
            for piece in envelope.iter().rev() {
                let start = ((piece.start + 1.0) as usize).min(end);
                if start < end {
                    visit(piece.cell, time, start..end);
                }
                end = start;
            }
        }
    }
}

struct Piece {
    cell: usize,
    bin: f64,
    height: f64,
    /// The piece holds the bins above this.
    start: f64,
}

#[cfg(test)]
mod tests {
    use sigdet_core::Random;

    use super::*;

    #[test]
    fn every_point_goes_to_a_nearest_site() {
        let mut random = Random::new(2, 0);
        for trial in 0..400 {
            let side = 1 + random.below(20);
            // Whole numbers make ties and coincident sites.
            let mut coordinate = || {
                let value = random.uniform() * (side + 2) as f64 - 1.0;
                if trial % 2 == 0 { value.round() } else { value }
            };
            let partition = Partition {
                sites: (0..=trial % 17).map(|_| [coordinate(), coordinate()]).collect(),
            };
            for (point, cell) in partition.cells(side).into_iter().enumerate() {
                let distance = |[time, bin]: [f64; 2]| {
                    ((point / side) as f64 - time).hypot((point % side) as f64 - bin)
                };
                let nearest =
                    partition.sites.iter().map(|&site| distance(site)).fold(f64::MAX, f64::min);
                assert!(distance(partition.sites[cell]) < nearest + 1e-9, "{partition:?}");
            }
        }
    }
}
