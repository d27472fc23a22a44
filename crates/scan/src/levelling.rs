//! Takes out what drifts slowly: the baseline and, for CFAR, the noise level.

use sigdet_numeric::{dot, median};
use sigdet_vector::with_simd;

/// The cells on each side whose median is the local value. A median ignores events among them.
const NEIGHBOURS: usize = 4;

/// A slowly varying quantity, measured in cells and interpolated between their centres.
#[derive(Clone, Copy)]
pub(crate) enum Levelling {
    Baseline { cell: usize },
    NoiseLevel { cell: usize },
}

impl Levelling {
    /// The noise level over about `span` samples.
    pub(crate) fn noise_level(span: usize) -> Self {
        Self::NoiseLevel { cell: span.div_ceil(2 * NEIGHBOURS + 1) }
    }

    /// The samples in a cell. Cells are counted from the start of the recording.
    pub(crate) fn cell(self) -> usize {
        match self {
            Self::Baseline { cell } | Self::NoiseLevel { cell } => cell,
        }
    }

    /// The samples on each side of a cell that its result depends on.
    pub(crate) fn context(self) -> usize {
        (NEIGHBOURS + 1) * self.cell()
    }

    /// Levels values that begin at the start of a cell. Those in gaps are NaN, and stay so.
    pub(crate) fn apply(self, values: &mut [f64], parts: usize) {
        let width = self.cell() * parts;
        let measured: Vec<[f64; 2]> = with_simd!(|_simd| self.measure_cells(values, parts));
        let local = |cell: usize| {
            let near = &measured
                [cell.saturating_sub(NEIGHBOURS)..(cell + NEIGHBOURS + 1).min(measured.len())];
            let of_part = |part: usize| {
                median(
                    near.iter().map(|both| both[part]).filter(|value| value.is_finite()).collect(),
                )
            };
            let first = of_part(0).unwrap_or(f64::NAN);
            [first, if parts == 2 { of_part(1).unwrap_or(f64::NAN) } else { first }]
        };
        let local: Vec<[f64; 2]> = (0..measured.len()).map(local).collect();
        // At a cell's edge, the value is halfway to that of its neighbour.
        let edge = |cell: usize, other: usize| match local.get(other) {
            Some(other) if other[0].is_finite() => {
                [0, 1].map(|part| local[cell][part].midpoint(other[part]))
            }
            _ => local[cell],
        };
        for (cell, values) in values.chunks_mut(width).enumerate() {
            let (start, end) = (edge(cell, cell.wrapping_sub(1)), edge(cell, cell + 1));
            let slope = [0, 1].map(|part| (end[part] - start[part]) / width as f64);
            with_simd!(|_simd| self.correct(values, start, slope));
        }
    }

    #[inline(always)]
    fn measure_cells(self, values: &[f64], parts: usize) -> Vec<[f64; 2]> {
        let mut measured = Vec::with_capacity(values.len() / self.cell() + 1);
        for cell in values.chunks(self.cell() * parts) {
            let mut measure = self.measure(cell, parts);
            if measure[0].is_nan() {
                measure = self.measure(
                    &cell.iter().copied().filter(|value| !value.is_nan()).collect::<Vec<_>>(),
                    parts,
                );
            }
            measured.push(measure);
        }
        measured
    }

    /// The mean of each part, or the gain that brings the samples to unit power.
    #[inline(always)]
    fn measure(self, cell: &[f64], parts: usize) -> [f64; 2] {
        let samples = (cell.len() / parts) as f64;
        if let Self::NoiseLevel { .. } = self {
            return [(samples / dot(cell, cell)).sqrt(); 2];
        }
        let (blocks, rest) = cell.as_chunks::<8>();
        let mut sums = [0.0; 8];
        sums[..rest.len()].copy_from_slice(rest);
        for block in blocks {
            for lane in 0..8 {
                sums[lane] += block[lane];
            }
        }
        let [even, odd] = [0, 1].map(|part| sums[part..].iter().step_by(2).sum::<f64>() / samples);
        if parts == 2 { [even, odd] } else { [even + odd; 2] }
    }

    #[inline(always)]
    fn correct(self, values: &mut [f64], start: [f64; 2], slope: [f64; 2]) {
        for (place, value) in (0_i32..).zip(values) {
            let (start, slope) =
                if place % 2 == 0 { (start[0], slope[0]) } else { (start[1], slope[1]) };
            let local = start + slope * f64::from(place);
            *value = if let Self::Baseline { .. } = self { *value - local } else { *value * local };
        }
    }
}
