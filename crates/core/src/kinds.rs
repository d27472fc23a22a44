/// What the labels of a table mean.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Labels {
    /// The label of each kind of signal. It is empty for a pair that says which is the signal, such
    /// as 0 and 1.
    pub positive: Vec<String>,
    /// The commonest of the other labels, if there are positive ones and others.
    pub noise: Option<String>,
}

impl Labels {
    /// The number of kinds of signal.
    pub fn kind_count(&self) -> usize {
        self.positive.len().max(1)
    }

    /// Whether a window may be of no kind. If not, the task is only to tell the kinds apart.
    pub fn have_noise(&self) -> bool {
        self.kind_count() == 1 || self.noise.is_some()
    }
}

/// What each of some windows holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kinds {
    /// The names of the kinds.
    pub labels: Labels,
    /// The number of each window's kind, or nothing for noise.
    pub of_window: Vec<Option<usize>>,
}

impl Kinds {
    /// One kind, in the windows that are flagged.
    pub fn of_flags(flags: &[bool]) -> Self {
        let of_window = flags.iter().map(|&flag| flag.then_some(0)).collect();
        Self { labels: Labels::default(), of_window }
    }

    /// Whether each window holds any signal.
    pub fn flags(&self) -> Vec<bool> {
        self.of_window.iter().map(Option::is_some).collect()
    }

    /// The column of a kind in a table that has noise first: 0 for noise, and `k + 1` for kind `k`.
    pub fn column(kind: Option<usize>) -> usize {
        kind.map_or(0, |kind| kind + 1)
    }

    /// The number of kinds, up to the highest that any of these windows has.
    pub fn count_in(of_window: &[Option<usize>]) -> usize {
        of_window.iter().flatten().max().map_or(0, |last| last + 1)
    }
}
