//! Bins that several samples share.

use crate::axis::{Scale, extent};

/// Equal bins along an axis, over the stretch where it shows any of the samples.
pub(crate) struct Bins<'a> {
    scale: Scale<'a>,
    /// The first edge and the width of all the bins, as fractions of the axis.
    start: f64,
    width: f64,
    count: usize,
}

impl<'a> Bins<'a> {
    pub(crate) fn new(scale: Scale<'a>, samples: &[&[f64]]) -> Self {
        /// The least width of a bin, as a fraction of the axis.
        const NARROWEST: f64 = 0.01;
        const FEWEST_BINS: f64 = 10.0;
        const MOST_BINS: f64 = 60.0;
        let values = samples.iter().copied().flatten().filter(|&&value| scale.admits(value));
        let places = values.map(|&value| scale.fraction(value).clamp(0.0, 1.0));
        let [start, end] = extent(places).unwrap_or([0.0, 1.0]);
        let width = (end - start).max(NARROWEST);
        // Rice's rule on the smallest sample. Several samples spread wider, so they get more bins.
        let fewest = samples.iter().map(|sample| sample.len()).filter(|&size| size > 0).min();
        let rice = 2.0 * (fewest.unwrap_or(0) as f64).cbrt() * (samples.len() as f64).sqrt();
        let count = rice.clamp(FEWEST_BINS, MOST_BINS).min(width / NARROWEST) as usize;
        Self { scale, start: start.min(1.0 - width), width, count }
    }

    /// The outline of the bars, from zero to zero. Each is as high as its share of the sample.
    pub(crate) fn outline(&self, sample: &[f64]) -> Vec<(f64, f64)> {
        let mut counts = vec![0usize; self.count];
        for place in sample.iter().map(|&value| self.scale.fraction(value)) {
            if (0.0..=1.0).contains(&place) {
                let bin = ((place - self.start) / self.width * self.count as f64) as usize;
                counts[bin.min(self.count - 1)] += 1;
            }
        }
        let total = sample.iter().filter(|value| !value.is_nan()).count().max(1);
        let share = |bin: usize| counts.get(bin).map_or(0.0, |&count| count as f64 / total as f64);
        let step = |edge: usize| {
            let x = self.scale.value(self.start + self.width * edge as f64 / self.count as f64);
            [(x, edge.checked_sub(1).map_or(0.0, share)), (x, share(edge))]
        };
        (0..=self.count).flat_map(step).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Axis;

    #[test]
    fn samples_share_edges_and_keep_their_own_totals() {
        let axis = Axis::linear("").range(0.0, 10.0);
        let (low, high) = ([0.0, 0.5, 1.5, f64::NAN, 0.1], [10.0, 99.0]);
        let bins = Bins::new(axis.fit([], 0.0), &[&low, &high]);
        let (low, high) = (bins.outline(&low), bins.outline(&high));
        assert!(low.iter().zip(&high).all(|(a, b)| a.0 == b.0));
        assert_eq!(low[..5], [(0.0, 0.0), (0.0, 0.75), (1.0, 0.75), (1.0, 0.25), (2.0, 0.25)]);
        assert_eq!(high[19..], [(9.0, 0.5), (10.0, 0.5), (10.0, 0.0)]);
    }
}
