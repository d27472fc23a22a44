use std::fmt;

use sigdet_core::Probability;
use sigdet_stats::{
    alarms_allowed, noise_windows_needed, order_statistic_rank, poisson_upper_bound,
    supported_false_alarm_rate,
};

/// The share of an hourly rate that is aimed at. Following a background is not exact: a gentle
/// slope in its spectrum raised the rate of simulated filters by up to 3%.
const AIM: f64 = 0.96;

/// What false alarms are counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Windows of noise.
    Window,
    /// Hours of background.
    Hour,
}

/// What is to be promised. An exposure is an amount of noise, in its unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Terms {
    /// What the rate is counted in.
    pub unit: Unit,
    /// The most false alarms in one unit.
    pub rate: f64,
    /// The least share of training sets for which that holds.
    pub confidence: Probability,
}

impl Terms {
    pub(crate) fn per_window(rate: Probability, confidence: Probability) -> Self {
        Self { unit: Unit::Window, rate: rate.get(), confidence }
    }

    /// The most alarms that this exposure may show, if they come in bouts of some size. Each bout
    /// is one observation. `None` if even no alarm would not prove the rate.
    pub(super) fn allowed(self, exposure: f64, bout_size: f64) -> Option<usize> {
        let independent = exposure / bout_size;
        let bouts = match self.unit {
            Unit::Window => {
                let count = independent as usize;
                let rate = Probability::new(self.rate).ok()?;
                count - order_statistic_rank(count, rate, self.confidence)?
            }
            Unit::Hour => {
                let within =
                    |share: f64| alarms_allowed(share * self.rate * independent, self.confidence);
                // Whether the rate can be proved does not depend on the aim.
                within(1.0)?;
                within(AIM).unwrap_or(0) as usize
            }
        };
        Some((bouts as f64 * bout_size) as usize)
    }

    /// The least exposure that can prove the rate.
    pub(crate) fn needed(self) -> f64 {
        match (self.unit, Probability::new(self.rate)) {
            (Unit::Window, Ok(rate)) => noise_windows_needed(rate, self.confidence) as f64,
            _ => poisson_upper_bound(0, self.confidence) / self.rate,
        }
    }

    /// The least rate that an exposure can prove, to three digits.
    pub(crate) fn supported(self, exposure: f64) -> f64 {
        rounded_up(match self.unit {
            Unit::Window => supported_false_alarm_rate(exposure as usize, self.confidence),
            Unit::Hour => poisson_upper_bound(0, self.confidence) / exposure,
        })
    }
}

impl fmt::Display for Terms {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { unit, rate, confidence } = self;
        match unit {
            Unit::Window => write!(formatter, "a false-alarm rate of {rate}"),
            Unit::Hour => write!(formatter, "a promise of {rate} false alarms an hour"),
        }?;
        write!(formatter, " at confidence {confidence}")
    }
}

/// Three significant digits that are not below the value.
pub(super) fn rounded_up(value: f64) -> f64 {
    let unit = 10_f64.powf(value.log10().floor() - 2.0);
    format!("{:.2e}", (value / unit).ceil() * unit).parse().unwrap_or(value)
}
