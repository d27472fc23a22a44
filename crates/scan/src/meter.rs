use std::ops::Range;

use sigdet_core::Field;
use sigdet_tfr::{FrameScratch, FrameTransform};

/// Measures the greatest power in each row of a picture, frame by frame.
pub struct Meter {
    transform: FrameTransform<f64>,
    /// The bins of each row. A row that holds zero frequency has some at each end of the spectrum.
    rows: Vec<[Range<usize>; 2]>,
}

impl Meter {
    /// The rows share a band evenly, in cycles a sample. `size` is that of the Fourier transform.
    pub fn new(field: Field, window: &[f64], size: usize, band: [f64; 2], rows: usize) -> Self {
        let transform = FrameTransform::new(field, window, size);
        // An offset would leak into the lowest rows.
        let transform = if field == Field::Real { transform.without_mean() } else { transform };
        let edge = |row: usize| band[0] + (band[1] - band[0]) * row as f64 / rows as f64;
        let bins_of = |row: usize| {
            let [first, end] = [row, row + 1].map(|row| (edge(row) * size as f64).round() as isize);
            let within = |turn: isize| {
                let place = |bin: isize| (bin + turn).clamp(0, transform.bins() as isize) as usize;
                place(first)..place(end.max(first + 1))
            };
            [within(0), within(size as isize)]
        };
        Self { rows: (0..rows).map(bins_of).collect(), transform }
    }

    /// Raises each row's power to that of a frame. Missing samples leave them as they are.
    pub fn raise(&self, frame: &[f64], powers: &mut [f64], scratch: &mut FrameScratch<f64>) {
        let spectrum = self.transform.spectrum(frame, scratch);
        for (greatest, ranges) in powers.iter_mut().zip(&self.rows) {
            for bin in ranges.iter().flat_map(|range| &spectrum[range.clone()]) {
                let power = bin.norm_sqr();
                if power > *greatest && power.is_finite() {
                    *greatest = power;
                }
            }
        }
    }
}
