//! Axes as asked for, and the scales that they become once the data is known.

/// The largest exponent on a log axis, which keeps its values finite.
const MOST_DECADES: f64 = 307.0;
/// Ends that differ by less than this share of their size leave too few floats for ticks.
const NARROWEST: f64 = 1e-13;
/// An end nearer to zero counts as this large, which keeps the steps of ticks from underflowing.
const TINIEST: f64 = 1e-280;

/// The label, spacing and range of one direction of a figure.
#[derive(Clone, Debug)]
pub struct Axis {
    pub(crate) label: String,
    pub(crate) log: bool,
    /// The values to mark, with their labels, unless round ones are to be chosen.
    pub(crate) ticks: Option<Vec<(f64, String)>>,
    range: [f64; 2],
}

impl Axis {
    /// An evenly spaced axis that fits the data.
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), log: false, ticks: None, range: [f64::NAN; 2] }
    }

    /// A logarithmic axis that fits the positive data.
    pub fn log(label: impl Into<String>) -> Self {
        Self { log: true, ..Self::linear(label) }
    }

    /// An evenly spaced axis whose values mean nothing to the reader.
    pub fn unticked(label: impl Into<String>) -> Self {
        Self::ticked(label, Vec::new())
    }

    /// An evenly spaced axis that marks these values, with these labels.
    pub fn ticked(label: impl Into<String>, ticks: Vec<(f64, String)>) -> Self {
        Self { ticks: Some(ticks), ..Self::linear(label) }
    }

    /// Fixes the ends. One that the axis cannot show, such as an infinity, still fits the data.
    /// Equal ends are moved apart, and `low > high` reverses the axis.
    pub fn range(self, low: f64, high: f64) -> Self {
        Self { range: [low, high], ..self }
    }

    /// Settles the range. A fitted end leaves `margin`, a share of the range, unless it is zero.
    pub(crate) fn fit(&self, values: impl IntoIterator<Item = f64>, margin: f64) -> Scale<'_> {
        let [low, high] = self.range.map(|end| Some(self.warp(end)).filter(|end| end.is_finite()));
        let shown = values.into_iter().map(|value| self.warp(value)).chain(low).chain(high);
        let [least, most] = extent(shown).unwrap_or([0.0, 1.0]);
        let margin = margin * most - margin * least;
        let pad = |end: f64, by: f64| if end == 0.0 { end } else { end + by };
        let limit = if self.log { MOST_DECADES } else { f64::MAX / 4.0 };
        let ends = [low.unwrap_or(pad(least, -margin)), high.unwrap_or(pad(most, margin))];
        let [low, high] = ends.map(|end| end.clamp(-limit, limit));

        let size = low.abs().max(if self.log { 1.0 } else { TINIEST });
        if (high - low).abs() > NARROWEST * size {
            return Scale { axis: self, low, high };
        }
        let reach = if self.log || low.abs() < size { 1.0 } else { 0.1 * size };
        Scale { axis: self, low: low - reach, high: low + reach }
    }

    /// A value in the units in which the axis is even.
    fn warp(&self, value: f64) -> f64 {
        match self.log {
            true if value <= 0.0 => f64::NEG_INFINITY,
            true => value.log10(),
            false => value,
        }
    }
}

/// The least and greatest of the finite values.
pub(crate) fn extent(values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    let finite = values.filter(|value| value.is_finite());
    finite.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// An axis with distinct ends a finite distance apart. On a log axis they are logarithms.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale<'a> {
    pub(crate) axis: &'a Axis,
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl Scale<'_> {
    /// Whether a value has a place on this kind of axis, within the range or beyond it.
    pub(crate) fn admits(self, value: f64) -> bool {
        self.axis.warp(value).is_finite()
    }

    /// Where a value lies: 0 at the low end, 1 at the high end. Finite unless the value is NaN.
    pub(crate) fn fraction(self, value: f64) -> f64 {
        /// Far outside any figure, yet still finite in pixels.
        const FAR: f64 = 1e100;
        ((self.axis.warp(value) - self.low) / (self.high - self.low)).clamp(-FAR, FAR)
    }

    /// The inverse of [`Scale::fraction`].
    pub(crate) fn value(self, fraction: f64) -> f64 {
        let warped = self.low + fraction * (self.high - self.low);
        if self.axis.log { 10f64.powf(warped) } else { warped }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(axis: Axis, values: &[f64]) -> [f64; 2] {
        let scale = axis.fit(values.iter().copied(), 0.0);
        [scale.value(0.0), scale.value(1.0)]
    }

    #[test]
    fn a_fit_ignores_what_cannot_be_shown() {
        let values = [f64::NAN, -1.0, 0.0, 10.0, 1000.0, f64::INFINITY];
        assert_eq!(ends(Axis::linear(""), &values), [-1.0, 1000.0]);
        assert_eq!(ends(Axis::log(""), &values), [10.0, 1000.0]);
        assert_eq!(ends(Axis::log("").range(0.0, 100.0), &values), [10.0, 100.0]);
    }

    #[test]
    fn a_degenerate_range_is_widened() {
        assert_eq!(ends(Axis::linear(""), &[]), [0.0, 1.0]);
        assert_eq!(ends(Axis::linear(""), &[0.0]), [-1.0, 1.0]);
        assert_eq!(ends(Axis::linear("").range(50.0, 50.0), &[3.0]), [45.0, 55.0]);
        assert_eq!(ends(Axis::log(""), &[100.0]), [10.0, 1000.0]);
    }
}
