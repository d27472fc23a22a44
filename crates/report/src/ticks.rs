//! Round values along a scale, with short labels.

use crate::axis::Scale;
use crate::number;

/// The share of an axis by which rounding may put a tick past its end.
const SLACK: f64 = 1e-6;
/// Labels of six digits or more count from an origin instead.
const LONG_LABEL: i64 = 100_000;

/// The labels of one axis.
pub(crate) struct Ticks {
    /// The axis label, followed by any origin that the tick labels count from.
    pub(crate) title: String,
    /// Each tick's fraction of the way along the axis, and its label.
    pub(crate) marks: Vec<(f64, String)>,
}

impl Ticks {
    /// Chooses ticks that part the scale into about `intervals`.
    pub(crate) fn new(scale: Scale<'_>, intervals: f64) -> Self {
        let intervals = intervals.max(3.0);
        let (origin, marks) = if let Some(ticks) = &scale.axis.ticks {
            (None, ticks.clone())
        } else if scale.axis.log && (scale.high - scale.low).abs() >= 1.0 {
            (None, logarithmic(scale, intervals))
        } else {
            even(scale, intervals)
        };
        let label = &scale.axis.label;
        let marks = marks.into_iter().map(|(value, text)| (scale.fraction(value), text));
        Self {
            title: origin.map_or(label.clone(), |origin| format!("{label} from {origin}")),
            marks: marks.filter(|(place, _)| (-SLACK..1.0 + SLACK).contains(place)).collect(),
        }
    }
}

/// Powers of ten, with the twos and fives if there is room.
fn logarithmic(scale: Scale<'_>, intervals: f64) -> Vec<(f64, String)> {
    let low = scale.low.min(scale.high);
    let high = scale.low.max(scale.high);
    let decades = high - low;
    let roomy = decades < 2.0 || 3.0 * decades <= intervals;
    let digits: &[i64] = if roomy { &[1, 2, 5] } else { &[1] };
    let stride = (decades / intervals).round().max(1.0) as i32;
    (low.floor() as i32..=high.ceil() as i32)
        .filter(|exponent| exponent % stride == 0)
        .flat_map(|exponent| digits.iter().map(move |&digit| decimal(digit, exponent)))
        .map(|value| (value, number(value)))
        .collect()
}

/// The multiples of a round step. Labels that would be long count from an origin, given first.
fn even(scale: Scale<'_>, intervals: f64) -> (Option<String>, Vec<(f64, String)>) {
    let ends = [scale.value(0.0), scale.value(1.0)];
    let low = ends[0].min(ends[1]);
    let high = ends[0].max(ends[1]);
    let ideal = (high - low) / intervals;
    let decade = ideal.log10().floor() as i32;
    let (digit, exponent) = match ideal / decimal(1, decade) {
        ..1.5 => (1, decade),
        ..3.5 => (2, decade),
        ..7.0 => (5, decade),
        _ => (1, decade + 1),
    };
    let step = decimal(digit, exponent);
    let first = (low / step).floor() as i64;
    let last = (high / step).ceil() as i64;
    let value = |count: i64| decimal(count * digit, exponent);

    let origin = if first.abs() * digit < LONG_LABEL { 0 } else { first - first.rem_euclid(10) };
    let largest = value(first - origin).abs().max(value(last - origin).abs());
    let label = |value: f64| match value {
        0.0 => "0".into(),
        _ if (1e-3..1e6).contains(&largest) => format!("{value:.*}", (-exponent).max(0) as usize),
        _ => format!("{value:e}"),
    };
    let marks = (first..=last).map(|count| (value(count), label(value(count - origin))));
    let exact = |value: f64| match value.abs() {
        1e-3..1e12 => value.to_string(),
        _ => format!("{value:e}"),
    };
    ((origin != 0).then(|| exact(value(origin))), marks.collect())
}

/// The float nearest to `digits` × 10^`exponent`. Unlike a product, it prints as those digits.
fn decimal(digits: i64, exponent: i32) -> f64 {
    format!("{digits}e{exponent}").parse().expect("a float literal")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Axis;

    fn labels(axis: Axis) -> String {
        let ticks = Ticks::new(axis.fit([], 0.0), 4.0);
        let labels: Vec<String> = ticks.marks.into_iter().map(|(_, label)| label).collect();
        format!("{}: {}", ticks.title, labels.join(" "))
    }

    #[test]
    fn even_labels_are_short_and_distinct() {
        let linear = |low, high| labels(Axis::linear("t").range(low, high));
        assert_eq!(linear(0.0, 0.3), "t: 0 0.1 0.2 0.3");
        assert_eq!(linear(-1e-21, 1e-21), "t: -1e-21 -5e-22 0 5e-22 1e-21");
        assert_eq!(linear(0.0, 2e9), "t: 0 5e8 1e9 1.5e9 2e9");
        assert_eq!(linear(1_126_259_462.0, 1_126_259_465.0), "t from 1126259460: 2 3 4 5");
    }

    #[test]
    fn log_labels_suit_the_number_of_decades() {
        let log = |low, high| labels(Axis::log("p").range(low, high));
        assert_eq!(log(1e-4, 1.0), "p: 1e-4 0.001 0.01 0.1 1");
        assert_eq!(log(1e-20, 1.0), "p: 1e-20 1e-15 1e-10 1e-5 1");
        assert_eq!(log(2.0, 60.0), "p: 2 5 10 20 50");
        assert_eq!(log(30.0, 70.0), "p: 30 40 50 60 70");
    }
}
