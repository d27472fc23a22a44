use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use sigdet_core::{Scorer, Shape};
use sigdet_numeric::{Matrix, View};
use sigdet_stats::GaussianQuadratic;

use crate::overlap_save::OverlapSave;
use crate::{Complex64, Error, Filter};

/// Windows that are filtered at once.
const BATCH: usize = 256;

/// A quadratic detector of low rank: a sum of terms in the outputs of a few complex filters.
#[derive(Clone)]
pub struct FilterBank {
    shape: Shape,
    filters: Vec<Filter>,
    offset: f64,
    rows: Matrix,
    sliding: OnceLock<Arc<OverlapSave>>,
}

impl FilterBank {
    /// The score is `offset` plus the term of each filter.
    ///
    /// # Errors
    /// If the window is empty, a number is not finite, or a filter has not one tap a sample.
    pub fn new(shape: Shape, filters: Vec<Filter>, offset: f64) -> Result<Self, Error> {
        let usable = |filter: &Filter| {
            let Filter { taps, centre, squared: [re, im], linear } = filter;
            taps.len() == shape.length
                && taps.iter().chain([centre]).all(|value| value.is_finite())
                && [re, im, linear].iter().all(|value| value.is_finite())
        };
        if !(shape.length > 0 && offset.is_finite() && filters.iter().all(usable)) {
            return Err(Error::BadCoefficients);
        }
        let rows = filters.iter().flat_map(|filter| filter.rows(shape.field)).flatten().collect();
        let rows = Matrix::new(rows, 2 * filters.len(), shape.width());
        Ok(Self { shape, filters, offset, rows, sliding: OnceLock::new() })
    }

    /// The filters. Their number is the detector's rank.
    pub fn filters(&self) -> &[Filter] {
        &self.filters
    }

    /// The constant part of the score.
    pub fn offset(&self) -> f64 {
        self.offset
    }

    /// The exact law of the score when each value of a window is independent and Gaussian, with
    /// mean zero and this deviation.
    ///
    /// # Errors
    /// If the deviation, or a coefficient of the law, is not finite.
    pub fn law_in_white_noise(&self, deviation: f64) -> Result<GaussianQuadratic, Error> {
        let eigen =
            |matrix: &Matrix| sigdet_numeric::Eigen::new(matrix).ok_or(Error::BadCoefficients);
        // Unit rows keep a weak filter from being lost in the rounding of a strong one.
        let mut rows = self.rows.clone();
        let normalise = |row: &mut [f64]| {
            let norm = sigdet_numeric::dot(row, row).sqrt().max(f64::MIN_POSITIVE);
            row.iter_mut().for_each(|weight| *weight /= norm);
            norm * deviation
        };
        let spreads: Vec<f64> = rows.rows_mut().map(normalise).collect();
        // The outputs are `mixingᵀ z`, for independent standard normal `z`.
        let axes = eigen(&rows.view().times(rows.t()))?.without_null_space();
        let mixing = Matrix::from_fn(axes.values.len(), spreads.len(), |axis, output| {
            axes.values[axis].max(0.0).sqrt() * axes.vectors[(axis, output)] * spreads[output]
        });

        let squared: Vec<f64> = self.filters.iter().flat_map(|filter| filter.squared).collect();
        let slope_at_zero = |Filter { centre, squared, linear, .. }: &Filter| {
            [linear - 2.0 * squared[0] * centre.re, -2.0 * squared[1] * centre.im]
        };
        let linear: Vec<f64> = self.filters.iter().flat_map(slope_at_zero).collect();
        let weighted = Matrix::from_fn(axes.values.len(), squared.len(), |axis, output| {
            mixing[(axis, output)] * squared[output]
        });
        let form = eigen(&weighted.view().times(mixing.t()))?;
        let linear = form.vectors.view().times_vector(&mixing.view().times_vector(&linear));
        let constant = self.filters.iter().map(|filter| filter.term(Complex64::ZERO)).sum::<f64>();
        Ok(GaussianQuadratic::new(form.values, linear, constant + self.offset)?)
    }

    fn sliding(&self) -> &OverlapSave {
        self.sliding.get_or_init(|| OverlapSave::new(self.shape, &self.filters, self.offset).into())
    }
}

impl std::fmt::Debug for FilterBank {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "FilterBank({} filters on {})", self.filters.len(), self.shape)
    }
}

impl Scorer for FilterBank {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn score_into(&self, values: &[f64], scores: &mut [f64]) {
        let width = self.shape.width();
        let batches = scores.par_chunks_mut(BATCH).zip(values.par_chunks(BATCH * width));
        batches.for_each(|(scores, values)| {
            let outputs = View::of_rows(values, width).times(self.rows.t());
            for (window, score) in scores.iter_mut().enumerate() {
                let outputs: &[Complex64] = bytemuck::cast_slice(outputs.row(window));
                let terms = self.filters.iter().zip(outputs).map(|(filter, &y)| filter.term(y));
                *score = self.offset + terms.sum::<f64>();
            }
        });
    }

    fn slide(&self, values: &[f64], hop: usize, scores: &mut [f64]) {
        self.sliding().slide(values, hop, scores);
    }

    fn grain(&self, hop: usize) -> usize {
        self.sliding().windows_per_block(hop)
    }
}
