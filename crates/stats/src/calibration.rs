use crate::logistic;
use sigdet_vector::scalar::{self, ln};

/// Bounds a standardised score, so that its square and all log odds are finite.
const LARGEST: f64 = 1e100;

/// An increasing function that straightens the log odds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// For scores that are already like log odds.
    Identity,
    /// For energies, measured from the least score. It is odd, so it rises below that too.
    SquareRoot,
    /// For heavy tails: linear near the median, and logarithmic far from it.
    Asinh,
}

impl Link {
    #[inline(always)]
    fn apply(self, x: f64) -> f64 {
        match self {
            Self::Identity => x,
            Self::SquareRoot => x.abs().sqrt().copysign(x),
            Self::Asinh if x.is_nan() => x,
            Self::Asinh => ln(x.abs() + (x * x + 1.0).sqrt()).copysign(x),
        }
    }

    fn invert(self, y: f64) -> f64 {
        match self {
            Self::Identity => y,
            Self::SquareRoot => y * y.abs(),
            Self::Asinh => y.sinh(),
        }
    }
}

/// The log odds of signal as `slope * link((score - centre) / scale) + intercept`, at the class
/// proportions of the examples that it was fitted to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibration {
    /// The function applied to the standardised score.
    pub link: Link,
    /// The score that standardises to zero.
    pub centre: f64,
    /// The unit of the standardised score; positive.
    pub scale: f64,
    /// Never negative, and zero if higher scores are no sign of signal.
    pub slope: f64,
    /// The log odds at the centre.
    pub intercept: f64,
}

impl Calibration {
    /// Fits a logistic regression with Platt's smoothed targets on each link, and keeps the best.
    ///
    /// The log odds do not change when the scores are shifted or multiplied, and the parameters
    /// are always finite. Scores and labels are paired as by `zip`, leaving out scores that are
    /// not finite; [`HeldOut::new`](crate::HeldOut::new) is the call that checks them.
    pub fn fit(scores: &[f64], labels: &[bool]) -> Self {
        /// In nats an example: rounding must not decide between links that fit alike.
        const WORTHWHILE: f64 = 1e-9;

        // Half the range of floats, so that differences are finite too.
        let usable = scores.iter().zip(labels).filter(|(score, _)| score.abs() < f64::MAX / 2.0);
        let (scores, labels): (Vec<f64>, Vec<bool>) = usable.unzip();
        let mut best =
            Self { link: Link::Identity, centre: 0.0, scale: 1.0, slope: 0.0, intercept: 0.0 };
        let Some(centre) = median(scores.clone()) else { return best };
        let distances = scores.iter().map(|score| (score - centre).abs());
        let spread = median(distances.filter(|&distance| distance > 0.0).collect()).unwrap_or(1.0);
        let least = scores.iter().copied().fold(centre, f64::min);
        let range = scores.iter().map(|score| score - least).fold(spread, f64::max);

        let mut least_loss = f64::INFINITY;
        for (link, centre, scale) in [
            (Link::Identity, centre, range),
            (Link::SquareRoot, least, range),
            (Link::Asinh, centre, spread),
        ] {
            let unfitted = Self { link, centre, scale, ..best };
            let line = logistic::fit(&unfitted.features(&scores), &labels);
            if line.loss < least_loss - WORTHWHILE * scores.len() as f64 {
                best = Self { slope: line.slope, intercept: line.intercept, ..unfitted };
                least_loss = line.loss;
            }
        }
        best
    }

    /// The natural logarithm of the odds that a window with this score is signal.
    pub fn log_odds(&self, score: f64) -> f64 {
        self.slope * self.feature(score) + self.intercept
    }

    /// The probability that a window with this score is signal.
    pub fn probability(&self, score: f64) -> f64 {
        logistic::probability_and_loss(self.log_odds(score)).0
    }

    /// The mean log-loss in nats.
    pub(crate) fn log_loss(&self, scores: &[f64], labels: &[bool]) -> f64 {
        let mut against = self.features(scores);
        for (x, &label) in against.iter_mut().zip(labels) {
            *x = (self.slope * *x + self.intercept) * if label { -1.0 } else { 1.0 };
        }
        let mut losses = vec![0.0; scores.len()];
        scalar::map(
            &against,
            &mut losses,
            #[inline(always)]
            |x| logistic::probability_and_loss(x).1,
        );
        losses.iter().sum::<f64>() / scores.len() as f64
    }

    /// The threshold above which signal is the likelier class.
    pub(crate) fn even_odds(&self) -> f64 {
        /// Log odds up to this are even but for rounding.
        const EVEN: f64 = 1e-12;

        if self.slope > 0.0 {
            self.score_of(-self.intercept / self.slope)
        } else if self.intercept > EVEN {
            f64::NEG_INFINITY
        } else {
            f64::INFINITY
        }
    }

    /// A threshold that parts two scores, halfway between them on the link's scale.
    pub(crate) fn midway(&self, below: f64, above: f64) -> f64 {
        let middle = self.score_of(self.feature(below).midpoint(self.feature(above)));
        let parts = below.is_finite() && above.is_finite() && (below..above).contains(&middle);
        if parts { middle } else { below }
    }

    #[inline(always)]
    fn feature(&self, score: f64) -> f64 {
        self.link.apply(((score - self.centre) / self.scale).clamp(-LARGEST, LARGEST))
    }

    fn features(&self, scores: &[f64]) -> Vec<f64> {
        let (this, mut features) = (*self, vec![0.0; scores.len()]);
        scalar::map(
            scores,
            &mut features,
            #[inline(always)]
            move |score| this.feature(score),
        );
        features
    }

    fn score_of(&self, feature: f64) -> f64 {
        self.centre + self.scale * self.link.invert(feature)
    }
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}
