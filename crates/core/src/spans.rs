use crate::Span;

/// A set of times: spans in order that do not overlap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spans(pub Vec<Span>);

impl Spans {
    /// All of a recording of this duration.
    pub fn whole(seconds: f64) -> Self {
        Self(vec![Span { start: 0.0, end: seconds }])
    }

    /// Keeps what some spans cover, which may overlap and come in any order.
    pub fn within(&self, cover: impl IntoIterator<Item = Span>) -> Self {
        self.without(self.without(cover).0)
    }

    /// Those of its spans that share some time with another.
    pub fn meeting(&self, span: Span) -> &[Span] {
        let later = &self.0[self.0.partition_point(|own| own.end <= span.start)..];
        &later[..later.partition_point(|own| own.start < span.end)]
    }

    /// Takes out the holes, which may overlap and come in any order.
    pub fn without(&self, holes: impl IntoIterator<Item = Span>) -> Self {
        let mut holes: Vec<Span> = holes.into_iter().collect();
        holes.sort_by(|a, b| a.start.total_cmp(&b.start));
        let mut holes = holes.into_iter().peekable();
        let mut covered_to = f64::NEG_INFINITY;
        let mut left = Vec::new();
        for span in &self.0 {
            while let Some(hole) = holes.next_if(|hole| hole.start < span.end) {
                left.push(Span { start: span.start.max(covered_to), end: hole.start });
                covered_to = covered_to.max(hole.end);
            }
            left.push(Span { start: span.start.max(covered_to), end: span.end });
        }
        left.retain(|span| span.duration() > 0.0);
        Self(left)
    }

    /// [`Self::without`] for the sets of several recordings.
    pub fn each_without(sets: &[Self], holes: &[Self]) -> Vec<Self> {
        sets.iter().zip(holes).map(|(set, holes)| set.without(holes.0.iter().copied())).collect()
    }

    /// Whether a time is in the set.
    pub fn contains(&self, time: f64) -> bool {
        self.0
            .get(self.0.partition_point(|span| span.end <= time))
            .is_some_and(|span| span.start <= time)
    }

    /// The time in the set.
    pub fn seconds(&self) -> f64 {
        self.0.iter().map(|span| span.duration()).sum()
    }

    /// The seconds in the sets of several recordings.
    pub fn total(sets: &[Self]) -> f64 {
        sets.iter().map(Self::seconds).sum()
    }

    /// For each time, the seconds of the set that come before it.
    pub fn seconds_before(&self, times: &[f64]) -> Vec<f64> {
        let mut earlier = vec![0.0];
        self.0.iter().for_each(|span| earlier.push(earlier[earlier.len() - 1] + span.duration()));
        let before = |&time: &f64| {
            let ended = self.0.partition_point(|span| span.end <= time);
            earlier[ended] + self.0.get(ended).map_or(0.0, |span| (time - span.start).max(0.0))
        };
        times.iter().map(before).collect()
    }

    /// Times `step` seconds apart within the set, starting `first` seconds into it.
    pub fn every(&self, step: f64, first: f64) -> Vec<f64> {
        let (mut times, mut ahead) = (Vec::new(), first);
        for span in &self.0 {
            while ahead < span.duration() {
                times.push(span.start + ahead);
                ahead += step;
            }
            ahead -= span.duration();
        }
        times
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holes_may_overlap_each_other_and_several_spans() {
        let spans = |ends: &[(f64, f64)]| {
            Spans(ends.iter().map(|&(start, end)| Span { start, end }).collect())
        };
        let left = spans(&[(0.0, 4.0), (6.0, 10.0)])
            .without(spans(&[(3.0, 7.0), (-1.0, 1.0), (3.5, 3.6), (8.0, 9.0)]).0);
        assert_eq!(left, spans(&[(1.0, 3.0), (7.0, 8.0), (9.0, 10.0)]));
        assert_eq!(left.every(1.25, 0.0), [1.0, 2.25, 7.5, 9.75]);
        assert_eq!(left.seconds_before(&[0.0, 2.0, 5.0, 9.5, 11.0]), [0.0, 1.0, 2.0, 3.5, 4.0]);
        assert_eq!(left.within(spans(&[(7.5, 20.0), (2.0, 2.5)]).0).seconds(), 2.0);
        assert!(left.contains(7.5) && !left.contains(8.5));
    }
}
