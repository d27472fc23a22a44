//! Brings frames to the scale that the layers take.

use sigdet_numeric::{evenly, quantile};
use sigdet_vector::{Simd, Vector, with_simd};

use crate::frames::{Columns, Frames};

/// Enough frames to tell each feature's usual size.
const EXAMINED_FRAMES: usize = 8192;
/// Powers far below this share of their reference are all alike: quiet.
const QUIET: f64 = 0.3;
/// The relative power of a frame in which nothing happens.
pub(crate) const QUIET_POWER: f32 = 1.3;
/// The quantile of the frames that stands for a quiet one.
const QUIET_FRAMES: f64 = 0.3;

/// For each column of a frame, what was usual in training.
#[derive(Clone, Debug, PartialEq)]
pub struct Scaling {
    /// The power that a quiet frame has, by which powers are divided. It is one for an outline.
    pub references: Vec<f32>,
    /// The mean, once compressed.
    pub means: Vec<f32>,
    /// The reciprocal of the spread, once compressed.
    pub gains: Vec<f32>,
}

impl Scaling {
    pub(crate) fn fit<'a>(columns: Columns, frames: impl Iterator<Item = &'a Frames>) -> Self {
        let rows: Vec<&[f32]> =
            frames.flat_map(|frames| (0..).map_while(|frame| frames.row(frame))).collect();
        let rows: Vec<&[f32]> = evenly(rows.len(), EXAMINED_FRAMES).map(|row| rows[row]).collect();
        let width = columns.width();
        let reference = |column: usize| {
            if column >= columns.powers() || !columns.is_against_loud(column) {
                return 1.0;
            }
            let powers = rows.iter().map(|row| f64::from(row[column]));
            let mut known: Vec<f64> = powers.filter(|power| power.is_finite()).collect();
            quantile(&mut known, QUIET_FRAMES).max(1e-6) as f32
        };
        let mut scaling = Self {
            references: (0..width).map(reference).collect(),
            means: vec![0.0; width],
            gains: vec![1.0; width],
        };

        let mut sums = vec![[0.0; 2]; width];
        let mut compressed = vec![0.0; width];
        for row in &rows {
            scaling.relative(columns, Some(row), &mut compressed);
            scaling.compress(columns, &mut compressed);
            for ([sum, squares], &value) in sums.iter_mut().zip(&compressed) {
                *sum += f64::from(value) / rows.len() as f64;
                *squares += f64::from(value).powi(2) / rows.len() as f64;
            }
        }
        let spreads: Vec<f64> =
            sums.iter().map(|[mean, square]| (square - mean * mean).max(0.0).sqrt()).collect();
        let used = columns.outlines().end;
        let usual = (spreads[..used].iter().sum::<f64>() / used as f64).max(0.1);
        scaling.means = sums.iter().map(|[mean, _]| *mean as f32).collect();
        // A feature that barely varied in training must not be magnified.
        scaling.gains = spreads.iter().map(|spread| (2.0 / (spread + usual)) as f32).collect();
        scaling
    }

    /// Divides a row by the references. What is missing, or all of it, is taken to be quiet.
    pub(crate) fn relative(&self, columns: Columns, row: Option<&[f32]>, relative: &mut [f32]) {
        let (powers, outlines) = relative.split_at_mut(columns.powers());
        let Some(row) = row else {
            powers.fill(QUIET_POWER);
            return outlines.fill(0.0);
        };
        with_simd!(|_simd| {
            for ((to, from), reference) in powers.iter_mut().zip(row).zip(&self.references) {
                *to = if from.is_nan() { QUIET_POWER } else { from / reference };
            }
            for (to, from) in outlines.iter_mut().zip(&row[columns.powers()..]) {
                *to = if from.is_nan() { 0.0 } else { *from };
            }
        });
    }

    /// Takes the logarithm of a relative row's powers and the inverse sinh of its outlines, and
    /// standardises both.
    pub(crate) fn compress(&self, columns: Columns, row: &mut [f32]) {
        with_simd!(|simd| self.compress_with(simd, columns.powers(), row));
    }

    #[inline(always)]
    fn compress_with<S: Simd>(&self, simd: S, powers: usize, row: &mut [f32]) {
        for column in (0..row.len()).step_by(Vector::<S, f32>::LANES) {
            let value = Vector::load(simd, &row[column..]);
            let (zero, one) = (value.constant(0.0), value.constant(1.0));
            let compressed = if column < powers {
                (value + value.constant(QUIET)).ln()
            } else {
                let size = (value.max(zero - value) + value.mul_add(value, one).sqrt()).ln();
                value.if_greater(zero, size, zero - size)
            };
            let centred = compressed - Vector::load(simd, &self.means[column..]);
            (centred * Vector::load(simd, &self.gains[column..])).store(&mut row[column..]);
        }
    }
}
