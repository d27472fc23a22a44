//! Stretches that hold no usable signal: missing samples, dropouts and spikes.

use std::ops::Range;

use sigdet_core::Field;
use sigdet_vector::{Simd, Vector, with_simd};

/// The samples that are judged together, counted from the start of the recording.
pub(crate) const CELL: usize = 16;
/// How many times rougher than the cells around it a spike's cell is.
const SPIKE_CONTRAST: f64 = 16.0;
/// The most steps that a spike's roughness lies in. It has about two, and a real transient many.
const SPIKE_STEPS: f64 = 3.0;
/// Roughness beyond this comes from samples whose squares would overflow.
const TOO_ROUGH: f64 = 1e190;
/// Real faults strike a few events too, so a rule may take one in this many for a gap.
const EVENTS_PER_FAULT: usize = 30;

/// What counts as a gap, besides a sample that is not finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GapRules {
    /// A constant stretch of at least this share of a window is a dropout.
    pub dropout: Option<f64>,
    /// Whether a lone spike or step is a fault.
    pub spikes: bool,
    /// Whether to spare what only looks like a spike: a step out of digital silence, and anything
    /// in a recording with a lower rate than the model's.
    pub is_cautious: bool,
}

impl GapRules {
    /// Every rule.
    pub const ALL: Self = Self { dropout: Some(0.125), spikes: true, is_cautious: false };

    /// No rule.
    pub const NONE: Self = Self { dropout: None, spikes: false, is_cautious: false };

    /// Those of the rules that spare these events, each given with its surroundings. Clicks look
    /// like spikes, and the silence between gated sounds like dropouts.
    pub fn sparing(self, events: &[&[f64]], field: Field, window_samples: f64) -> Self {
        let is_rare = |rules: Self| {
            let is_struck =
                |values: &&&[f64]| !rules.find(values, field, window_samples).is_empty();
            let tolerated = (1 + events.len() / EVENTS_PER_FAULT).min(events.len() / 2);
            events.iter().filter(is_struck).count() <= tolerated
        };
        Self {
            dropout: self.dropout.filter(|_| is_rare(Self { spikes: false, ..self })),
            spikes: self.spikes && is_rare(Self { dropout: None, ..self }),
            ..self
        }
    }

    fn dropout_cells(self, window_samples: f64) -> Option<usize> {
        self.dropout.map(|share| ((share * window_samples) as usize / CELL).max(1))
    }

    /// The samples on each side that decide whether one is in a gap.
    pub(crate) fn context(self, window_samples: f64) -> usize {
        (self.dropout_cells(window_samples).unwrap_or(0) + 5) * CELL
    }

    /// The gaps, in order of their starts, among samples that begin at the start of a cell.
    pub(crate) fn find(
        self,
        values: &[f64],
        field: Field,
        window_samples: f64,
    ) -> Vec<Range<usize>> {
        let parts = field.values_per_sample();
        let samples = values.len() / parts;
        let roughness = with_simd!(|simd| roughness(simd, values, parts));
        let cells = |range: Range<usize>| range.start * CELL..(range.end * CELL + 1).min(samples);
        let is_spike = |cell: usize| {
            let near = |offset| roughness.get(cell.wrapping_add_signed(offset)).unwrap_or(&0.0);
            let steepest = || {
                let (now, next) =
                    (&values[cell * CELL * parts..], &values[(cell * CELL + 1) * parts..]);
                now.iter()
                    .zip(next)
                    .take(CELL * parts)
                    .map(|(a, b)| (a - b).powi(2))
                    .fold(0.0, f64::max)
            };
            // On each side, one of two cells is clear of a short dropout's other edge.
            let around = near(-2).min(*near(-3)).max(near(2).min(*near(3)));
            roughness.len() > 6
                && *near(0) > SPIKE_CONTRAST * around
                && (around > f64::MIN_POSITIVE || !self.is_cautious)
                && steepest() * SPIKE_STEPS * parts as f64 > near(-1) + near(0) + near(1)
        };

        let (mut gaps, mut flat_cells) = (Vec::new(), 0);
        let shortest_dropout = self.dropout_cells(window_samples).unwrap_or(usize::MAX);
        for (cell, &rough) in roughness.iter().enumerate() {
            flat_cells = if rough == 0.0 { flat_cells + 1 } else { 0 };
            if flat_cells >= shortest_dropout {
                // A dropout begins and ends somewhere in the cells beside the flat ones.
                gaps.push(cells(cell.saturating_sub(shortest_dropout)..cell + 2));
            } else if rough.is_nan() || rough > TOO_ROUGH || (self.spikes && is_spike(cell)) {
                gaps.push(cells(cell..cell + 1));
            }
        }
        gaps
    }
}

/// The sum of the squared steps from each sample of a cell to the next.
#[inline(always)]
fn roughness<S: Simd>(simd: S, values: &[f64], parts: usize) -> Vec<f64> {
    let (width, lanes) = (CELL * parts, Vector::<S, f64>::LANES);
    let next = values.get(parts..).unwrap_or_default();
    let mut roughness = vec![0.0; next.len().div_ceil(width)];
    for ((rough, cell), next) in
        roughness.iter_mut().zip(values.chunks_exact(width)).zip(next.chunks_exact(width))
    {
        let mut sum = Vector::of(simd, 0.0);
        for (now, next) in cell.chunks_exact(lanes).zip(next.chunks_exact(lanes)) {
            let step = Vector::load(simd, next) - Vector::load(simd, now);
            sum = step.mul_add(step, sum);
        }
        *rough = sum.sum();
    }
    let whole = next.len() / width;
    if let Some(last) = roughness.get_mut(whole) {
        let sum: f64 = values[whole * width..]
            .iter()
            .zip(&next[whole * width..])
            .map(|(a, b)| (a - b).powi(2))
            .sum();
        // A few equal samples at the very end are not a dropout.
        *last = sum + f64::MIN_POSITIVE;
    }
    roughness
}
