/// A noise window, or a peak of the background, that some threshold would let through.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Alarm {
    /// The exposure that comes before it.
    pub(crate) place: f64,
    pub(crate) score: f64,
}

/// The noise of one source: a group of a table's rows, or a recording.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    /// Its windows, or its hours.
    pub(crate) exposure: f64,
    /// The highest first. Those of a long recording stop far below any threshold.
    pub(crate) alarms: Vec<Alarm>,
}

/// Groups laid end to end, as if they were one.
pub(crate) type Pool = Group;

impl Group {
    pub(crate) fn new(exposure: f64, mut alarms: Vec<Alarm>) -> Self {
        alarms.sort_by(|a, b| b.score.total_cmp(&a.score));
        Self { exposure, alarms }
    }

    /// Windows in the order of their table.
    pub(crate) fn of_windows(scores: impl IntoIterator<Item = f64>) -> Self {
        let alarm = |(row, score)| Alarm { place: row as f64, score };
        let alarms: Vec<Alarm> = scores.into_iter().enumerate().map(alarm).collect();
        Self::new(alarms.len() as f64, alarms)
    }

    pub(crate) fn of(groups: &[Self]) -> Pool {
        let (mut exposure, mut alarms) = (0.0, Vec::new());
        for group in groups {
            alarms.extend(
                group.alarms.iter().map(|own| Alarm { place: exposure + own.place, ..*own }),
            );
            exposure += group.exposure;
        }
        Self::new(exposure, alarms)
    }

    /// The lowest of its scores that, as a threshold, lets at most this many through.
    pub(crate) fn passing(&self, count: usize) -> f64 {
        self.alarms.get(count).or(self.alarms.last()).map_or(f64::INFINITY, |alarm| alarm.score)
    }

    /// The alarms above a threshold.
    pub(crate) fn above(&self, threshold: f64) -> &[Alarm] {
        &self.alarms[..self.alarms.partition_point(|alarm| alarm.score > threshold)]
    }
}
