//! The paths of most energy through a time-frequency image.

use sigdet_vector::scalar;

use crate::error::{Error, count_signals, require_nonzero};

/// How to follow ridges.
///
/// A ridge has a bin at each time. It minimises the sum of `-ln(value / largest + ε)`, where the
/// largest is that of the same time, plus `penalty` times the square of each jump in bins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ridges {
    /// How many to find, one after another.
    pub count: usize,
    /// The cost of a jump of one bin. More makes a ridge smoother.
    pub penalty: f64,
    /// The bins on each side of a ridge that count as empty for later ones.
    pub clearance: usize,
}

impl Default for Ridges {
    fn default() -> Self {
        Self { count: 1, penalty: 0.1, clearance: 4 }
    }
}

impl Ridges {
    /// The bin of each ridge at each time, in an image of powers that is stored time after time.
    /// Values below zero count as zero. Its time grows as the size of the image.
    ///
    /// # Errors
    /// If the image is empty, ragged or not finite, if the penalty is not positive and finite, or
    /// if there would be more ridges than bins.
    pub fn find(&self, image: &[f64], bins: usize) -> Result<Vec<Vec<usize>>, Error> {
        require_nonzero(&[("the number of bins", bins), ("the number of values", image.len())])?;
        count_signals(image, bins).map_err(|_| Error::Image { values: image.len(), bins })?;
        if !(self.penalty.is_normal() && self.penalty > 0.0) {
            return Err(Error::Penalty(self.penalty));
        } else if self.count > bins {
            return Err(Error::TooManyRidges { count: self.count, bins });
        }
        let mut ridges = Vec::new();
        let mut origins = vec![0; image.len()];
        for _ in 0..self.count {
            ridges.push(self.best_path(image, bins, &ridges, &mut origins));
        }
        Ok(ridges)
    }

    /// Viterbi's algorithm. `origins` gets the bin from which each cell is best reached.
    fn best_path(
        &self,
        image: &[f64],
        bins: usize,
        taken: &[Vec<usize>],
        origins: &mut [u32],
    ) -> Vec<usize> {
        let (mut totals, mut costs) = (vec![0.0; bins], vec![0.0; bins]);
        let mut envelope = Vec::with_capacity(bins);
        let rows = image.chunks_exact(bins).zip(origins.chunks_exact_mut(bins));
        for (time, (row, origins)) in rows.enumerate() {
            let gain =
                1.0 / row.iter().fold(f64::MIN_POSITIVE, |largest, &value| value.max(largest));
            scalar::map(
                row,
                &mut costs,
                #[inline(always)]
                |value| -scalar::ln(value.max(0.0) * gain + f64::EPSILON),
            );
            for ridge in taken {
                let last = ridge[time].saturating_add(self.clearance).min(bins - 1);
                costs[ridge[time].saturating_sub(self.clearance)..=last].fill(-f64::EPSILON.ln());
            }
            self.jump(&mut totals, origins, &mut envelope);
            // Only differences count, and they keep their precision near zero.
            let least = totals.iter().copied().fold(f64::INFINITY, f64::min);
            totals.iter_mut().zip(&costs).for_each(|(total, cost)| *total += cost - least);
        }
        let mut bin = (0..bins).min_by(|&a, &b| totals[a].total_cmp(&totals[b])).unwrap_or(0);
        let step_back = |origins: &[u32]| {
            let origin = origins[bin] as usize;
            std::mem::replace(&mut bin, origin)
        };
        let mut path: Vec<usize> = origins.chunks_exact(bins).rev().map(step_back).collect();
        path.reverse();
        path
    }

    /// Replaces each total by the least with a jump to it. These are the lower envelope of one
    /// parabola for each bin (Felzenszwalb and Huttenlocher, 2012, algorithm 1).
    fn jump(&self, totals: &mut [f64], origins: &mut [u32], envelope: &mut Vec<Parabola>) {
        envelope.clear();
        for (bin, &height) in totals.iter().enumerate() {
            let mut own = Parabola { bin: bin as f64, height, lowest_from: f64::NEG_INFINITY };
            while let Some(last) = envelope.last() {
                let slope = (height - last.height) / (self.penalty * (own.bin - last.bin));
                own.lowest_from = (slope + own.bin + last.bin) / 2.0;
                if own.lowest_from > last.lowest_from {
                    break;
                }
                envelope.pop();
            }
            envelope.push(own);
        }
        let mut lowest = 0;
        for (bin, (total, origin)) in totals.iter_mut().zip(origins).enumerate() {
            while envelope.get(lowest + 1).is_some_and(|next| next.lowest_from < bin as f64) {
                lowest += 1;
            }
            let from = &envelope[lowest];
            *total = from.height + self.penalty * (bin as f64 - from.bin).powi(2);
            *origin = from.bin as u32;
        }
    }
}

/// The cost of reaching any bin from one.
struct Parabola {
    bin: f64,
    height: f64,
    /// The place from which no earlier parabola is lower.
    lowest_from: f64,
}
