/// The four outcomes of the rule `score > threshold`. A rate over no windows is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Confusion {
    /// Signal windows that were detected.
    pub detections: usize,
    /// Signal windows that were not.
    pub misses: usize,
    /// Noise windows that were detected.
    pub false_alarms: usize,
    /// Noise windows that were not.
    pub rejections: usize,
}

impl Confusion {
    /// Counts the outcomes of scores and labels, paired as by `zip`. NaN is never detected.
    pub fn at(scores: &[f64], labels: &[bool], threshold: f64) -> Self {
        let mut counts = [[0; 2]; 2];
        for (&score, &label) in scores.iter().zip(labels) {
            counts[usize::from(label)][usize::from(score > threshold)] += 1;
        }
        let [[rejections, false_alarms], [misses, detections]] = counts;
        Self { detections, misses, false_alarms, rejections }
    }

    /// The number of noise windows.
    pub fn noise_count(&self) -> usize {
        self.false_alarms + self.rejections
    }

    /// The number of signal windows.
    pub fn signal_count(&self) -> usize {
        self.detections + self.misses
    }

    /// The number of wrong decisions.
    pub fn errors(&self) -> usize {
        self.false_alarms + self.misses
    }

    /// The share of all decisions that are wrong.
    pub fn error_rate(&self) -> f64 {
        share(self.errors(), self.noise_count() + self.signal_count())
    }

    /// The share of noise that is detected (Pfa).
    pub fn false_alarm_rate(&self) -> f64 {
        share(self.false_alarms, self.noise_count())
    }

    /// The share of signal that is detected (Pd).
    pub fn detection_rate(&self) -> f64 {
        share(self.detections, self.signal_count())
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(&self) -> f64 {
        share(2 * self.detections, 2 * self.detections + self.errors())
    }
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl std::iter::Sum for Confusion {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |total, part| Self {
            detections: total.detections + part.detections,
            misses: total.misses + part.misses,
            false_alarms: total.false_alarms + part.false_alarms,
            rejections: total.rejections + part.rejections,
        })
    }
}
