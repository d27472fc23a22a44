//! The analysis of the one-bit test. Equation numbers are those of Amehraye and Fillatre.

use sigdet_core::Probability;
use sigdet_stats::{Interval, hoeffding_margin, invert_decreasing, q};

use crate::Error;
use crate::precision::RATE_PRECISION;

/// A shift past this already decides every comparison, and keeps `ρ = 0` finite.
const LARGEST_SHIFT: f64 = 80.0;

/// How often the inner detector fired in some trials.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Rate {
    pub hits: u64,
    pub trials: u64,
}

impl Rate {
    /// Counts the scores above zero.
    pub fn of_scores(scores: impl IntoIterator<Item = f64>) -> Self {
        let count = |rate: Self, score: f64| Self {
            hits: rate.hits + u64::from(score > 0.0),
            trials: rate.trials + 1,
        };
        scores.into_iter().fold(Self { hits: 0, trials: 0 }, count)
    }

    /// The share of hits.
    pub fn get(self) -> f64 {
        self.hits as f64 / self.trials as f64
    }

    /// Half a count on each side keeps the odds finite at 0 and 1.
    fn smoothed_log_odds(self) -> f64 {
        ((self.hits as f64 + 0.5) / ((self.trials - self.hits) as f64 + 0.5)).ln()
    }

    /// Eqs. 16 and 17, by Hoeffding's inequality.
    fn bounds(self, confidence: Probability) -> [f64; 2] {
        let margin = hoeffding_margin(self.trials as usize, confidence);
        [(self.get() - margin).max(0.0), (self.get() + margin).min(1.0)]
    }
}

/// What the one-bit test achieves, given how its inner detector does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Performance {
    rho: f64,
    alpha: Rate,
    beta: Rate,
    shift: f64,
}

impl Performance {
    /// Takes `ρ`, and the inner detector's false-alarm rate `α` and detection rate `β`.
    ///
    /// Both must come from data that the inner detector was not trained on.
    ///
    /// # Errors
    /// If `ρ` is negative or not finite, or a rate has no trials, or more hits than trials.
    pub fn new(rho: f64, alpha: Rate, beta: Rate) -> Result<Self, Error> {
        if !(rho >= 0.0 && rho.is_finite()) {
            return Err(Error::SignalToNoise(rho));
        }
        if let Some(Rate { hits, trials }) =
            [alpha, beta].into_iter().find(|rate| rate.trials < rate.hits.max(1))
        {
            return Err(Error::BadRate { hits, trials });
        }
        // An estimate strictly between 0 and 1 is used as it is, as in eq. 11.
        let log_odds = |rate: Rate| {
            let plain = (rate.get() / (1.0 - rate.get())).ln();
            if plain.is_finite() { plain } else { rate.smoothed_log_odds() }
        };
        let gamma = log_odds(beta) - log_odds(alpha);
        let shift = (gamma / rho.max(f64::MIN_POSITIVE)).clamp(-LARGEST_SHIFT, LARGEST_SHIFT);
        Ok(Self { rho, alpha, beta, shift })
    }

    /// What the same test achieves if the inner detector's rates are really these.
    ///
    /// # Errors
    /// If a rate has no trials, or more hits than trials.
    pub fn with_inner_rates(self, alpha: Rate, beta: Rate) -> Result<Self, Error> {
        Ok(Self { shift: self.shift, ..Self::new(self.rho, alpha, beta)? })
    }

    /// The inner detector's `α` and `β`.
    pub fn inner_rates(&self) -> [Rate; 2] {
        [self.alpha, self.beta]
    }

    /// `γ / ρ` of eq. 12: what the inner detector's firing adds to the score.
    pub fn shift(&self) -> f64 {
        self.shift
    }

    /// Eq. 12, from the matched filter's output and the inner detector's score.
    pub fn statistic(&self, matched: f64, inner_score: f64) -> f64 {
        matched + self.shift * f64::from(inner_score > 0.0)
    }

    /// Eq. 13.
    pub fn false_alarm_rate(&self, threshold: f64) -> f64 {
        self.tail(threshold, self.alpha.get())
    }

    /// Eq. 14.
    pub fn detection_rate(&self, threshold: f64) -> f64 {
        self.tail(threshold - self.rho, self.beta.get())
    }

    /// The threshold at which eq. 13 gives this rate.
    pub fn threshold(&self, false_alarm_rate: Probability) -> f64 {
        self.threshold_if(self.alpha.get(), false_alarm_rate)
    }

    /// [`Self::threshold`], if `α` is known well enough to hold the rate to within 2%.
    ///
    /// # Errors
    /// If `α` comes from too few trials for so low a rate.
    pub fn exact_threshold(&self, false_alarm_rate: Probability) -> Result<f64, Error> {
        let threshold = self.threshold(false_alarm_rate);
        let Rate { hits, trials } = self.alpha;
        let alpha_error = ((hits.min(trials - hits) + 1) as f64).sqrt() / trials as f64;
        let error = alpha_error * (self.tail(threshold, 1.0) - self.tail(threshold, 0.0)).abs();
        if error > RATE_PRECISION * false_alarm_rate.get() {
            Err(Error::RateTooLow(false_alarm_rate))
        } else {
            Ok(threshold)
        }
    }

    /// Eq. 18 as a band around the ROC: the true detection rate at a true false-alarm rate.
    ///
    /// With this confidence, the band holds at every false-alarm rate at once.
    pub fn detection_band(
        &self,
        false_alarm_rate: Probability,
        confidence: Probability,
    ) -> Interval {
        let each = Probability::new(confidence.get().midpoint(1.0)).unwrap_or(confidence);
        let mut band = Interval { low: 1.0, high: 0.0 };
        // Both rates are monotone in α and β, so the corners of their box bound them.
        for alpha in self.alpha.bounds(each) {
            let threshold = self.threshold_if(alpha, false_alarm_rate);
            for rate in self.beta.bounds(each).map(|beta| self.tail(threshold - self.rho, beta)) {
                band = Interval { low: band.low.min(rate), high: band.high.max(rate) };
            }
        }
        band
    }

    fn threshold_if(&self, alpha: f64, false_alarm_rate: Probability) -> f64 {
        invert_decreasing(|threshold| self.tail(threshold, alpha), false_alarm_rate.get(), 0.0)
    }

    /// The chance that a standard normal, plus the shift with chance `fires`, exceeds `level`.
    fn tail(&self, level: f64, fires: f64) -> f64 {
        q(level) * (1.0 - fires) + q(level - self.shift) * fires
    }
}
