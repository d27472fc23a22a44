//! Stretches of time, and what people and detectors say of them.

/// A stretch of a recording, in seconds from its start. A point has `start == end`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// Where it begins.
    pub start: f64,
    /// Where it ends.
    pub end: f64,
}

impl Span {
    /// The span of this duration about a time.
    pub fn around(midpoint: f64, duration: f64) -> Self {
        Self { start: midpoint - duration / 2.0, end: midpoint + duration / 2.0 }
    }

    /// Its length in seconds.
    pub fn duration(self) -> f64 {
        self.end - self.start
    }

    /// The time halfway through it.
    pub fn midpoint(self) -> f64 {
        self.start.midpoint(self.end)
    }

    /// The span with a margin added on each side.
    pub fn widened(self, margin: f64) -> Self {
        Self { start: self.start - margin, end: self.end + margin }
    }

    /// The time that a mark stands for: its own, or for a point this width about it.
    pub fn extent(self, point_width: f64) -> Self {
        if self.duration() > 0.0 { self } else { self.widened(point_width / 2.0) }
    }

    /// Whether a time is in it, ends included.
    pub fn holds(self, time: f64) -> bool {
        (self.start..=self.end).contains(&time)
    }

    /// Whether two spans are of one event: either holds the other's midpoint.
    pub fn coincides(self, other: Self) -> bool {
        self.holds(other.midpoint()) || other.holds(self.midpoint())
    }

    /// The time that it shares with another, or minus the time between the two.
    pub fn shared(self, other: Self) -> f64 {
        self.end.min(other.end) - self.start.max(other.start)
    }
}

/// Something that was marked in a recording.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mark {
    /// When it occurs.
    pub span: Span,
    /// The number of its kind.
    pub class: usize,
    /// Its lowest and highest frequency in hertz, if they were marked.
    pub band: Option<[f64; 2]>,
}

impl From<Span> for Mark {
    /// A mark of the first kind, without frequencies.
    fn from(span: Span) -> Self {
        Self { span, class: 0, band: None }
    }
}

/// Something that a detector found in a recording.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    /// When it occurs.
    pub span: Span,
    /// The number of its kind.
    pub class: usize,
    /// Its score.
    pub score: f64,
}
