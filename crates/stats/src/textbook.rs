//! Thresholds, detection rates and required SNR of the classical detectors.

use sigdet_core::named;

use crate::chi_square::{chi_square, fluctuating_chi_square};
use crate::tails::Tails;
use crate::{Error, Field, GaussianQuadratic, Probability, check, inverse_q, q};

named! {
    /// What a textbook detector computes from samples `x` and a reference `s` of unit power.
    Statistic {
        /// The matched filter `Re sum(conj(s) x)`, for a signal known with its phase.
        Matched = "matched",
        /// The quadrature matched filter `|sum(conj(s) x)|^2`, for a signal of unknown phase. Real
        /// samples meet two orthogonal references, and the two squares are added.
        Quadrature = "quadrature",
        /// The energy `sum(|x|^2)`, or square-law detector, for an unknown signal.
        Energy = "energy",
    }
}

named! {
    /// How samples or pulses are combined.
    Integration {
        /// Added in phase, before any squaring.
        Coherent = "coherent",
        /// Squared one by one, and then added.
        Noncoherent = "noncoherent",
    }
}

named! {
    /// How the signal's power fluctuates about its mean.
    Target {
        /// Not at all (Swerling 0 or 5).
        Steady = "steady",
        /// Exponentially, with one draw for all pulses.
        Swerling1 = "swerling1",
        /// Exponentially, with a draw for each pulse.
        Swerling2 = "swerling2",
        /// As a chi-square with four degrees of freedom, with one draw for all pulses.
        Swerling3 = "swerling3",
        /// As a chi-square with four degrees of freedom, with a draw for each pulse.
        Swerling4 = "swerling4",
    }
}

impl Statistic {
    /// The integration that it implies, where none is stated.
    pub fn usual_integration(self) -> Integration {
        if self == Self::Energy { Integration::Noncoherent } else { Integration::Coherent }
    }
}

/// A classical detector in white Gaussian noise of known power.
///
/// **SNR** is in decibels and before integration: the mean signal power of one sample over the
/// noise power of one sample, counting both parts if it is complex. For the quadrature filter
/// with noncoherent integration each "sample" is a pulse, filtered on its own, and the SNR is
/// the pulse's energy over the noise power of one sample.
///
/// **Thresholds** apply to the [`Statistic`] when the noise has unit power per sample. For
/// another power, multiply by it; for the matched filter, by its square root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextbookDetector {
    statistic: Statistic,
    field: Field,
    samples: usize,
    integration: Integration,
    target: Target,
}

impl TextbookDetector {
    /// Describes a detector. With one sample, either integration will do.
    ///
    /// # Errors
    /// If `samples` is not from 1 to 1e12, or no detector has this combination.
    pub fn new(
        statistic: Statistic,
        field: Field,
        samples: usize,
        integration: Integration,
        target: Target,
    ) -> Result<Self, Error> {
        use {Integration::*, Statistic::*, Target::*};
        let count = samples as f64;
        check::range("the number of samples", count, (1.0..=1e12).contains(&count), "1 to 1e12")?;
        let reason = match (statistic, integration, target, samples) {
            (Matched, _, Swerling1 | Swerling2 | Swerling3 | Swerling4, _) => {
                "a Swerling target has a random phase, and the matched filter needs a known one; \
                 use the quadrature filter or the energy"
            }
            (Matched, Noncoherent, _, 2..) => {
                "the matched filter integrates coherently; use the quadrature filter or the energy"
            }
            (Energy, Coherent, _, 2..) => {
                "the energy detector integrates noncoherently; use the matched or quadrature filter"
            }
            (_, Coherent, Swerling2 | Swerling4, 2..) => {
                "Swerling 2 and 4 targets change from pulse to pulse, so they cannot be integrated \
                 coherently"
            }
            _ => return Ok(Self { statistic, field, samples, integration, target }),
        };
        Err(Error::ImpossibleDetector(reason))
    }

    /// The threshold that gives this false-alarm rate.
    pub fn threshold(&self, false_alarm_rate: Probability) -> f64 {
        let summed = if self.integration == Integration::Coherent { self.samples } else { 1 };
        let variance = summed as f64 / self.field.values_per_sample() as f64;
        let unit = if self.statistic == Statistic::Matched { variance.sqrt() } else { variance };
        unit * self.law(0.0).locate(false_alarm_rate)
    }

    /// The detection rate (Pd) at this false-alarm rate and SNR.
    ///
    /// # Errors
    /// If the SNR is NaN, or above 300 dB.
    pub fn detection_rate(&self, false_alarm_rate: Probability, snr_db: f64) -> Result<f64, Error> {
        let threshold = self.law(0.0).locate(false_alarm_rate);
        Ok(self.law(checked_snr(snr_db)?).tails(threshold).upper)
    }

    /// The false-alarm rate (Pfa) at which this SNR gives this detection rate.
    ///
    /// # Errors
    /// If the SNR is NaN, or above 300 dB.
    pub fn false_alarm_rate(&self, detection_rate: Probability, snr_db: f64) -> Result<f64, Error> {
        let threshold = self.law(checked_snr(snr_db)?).locate(detection_rate);
        Ok(self.law(0.0).tails(threshold).upper)
    }

    /// The SNR in decibels that gives these rates.
    ///
    /// # Errors
    /// If the detection rate is not above the false-alarm rate.
    pub fn required_snr_db(
        &self,
        detection_rate: Probability,
        false_alarm_rate: Probability,
    ) -> Result<f64, Error> {
        if detection_rate <= false_alarm_rate {
            return Err(Error::BelowChance { detection_rate, false_alarm_rate });
        }
        let threshold = self.law(0.0).locate(false_alarm_rate);
        // Misses fall as the SNR rises, as an upper tail does.
        let misses = |snr: f64| self.law(snr.clamp(0.0, 1e30)).tails(threshold).swapped();
        let wanted = Tails::from_upper(detection_rate.get()).swapped();
        let snr = wanted.locate(misses, 10.0 / (self.samples as f64).sqrt());
        Ok(10.0 * snr.max(f64::MIN_POSITIVE).log10())
    }

    /// The law of the statistic at an SNR given as a ratio, scaled so that each real component
    /// of the noise has unit variance.
    fn law(&self, snr: f64) -> Law {
        let samples = self.samples as f64;
        let values = samples * self.field.values_per_sample() as f64;
        let noncentrality = values * snr;
        let degrees = match (self.statistic, self.integration) {
            (Statistic::Matched, _) => return Law::Normal { mean: noncentrality.sqrt() },
            (Statistic::Quadrature, Integration::Coherent) => 2.0,
            (Statistic::Quadrature, Integration::Noncoherent) => 2.0 * samples,
            (Statistic::Energy, _) => values,
        };
        // The shape of the gamma law of the total signal energy.
        let shape = match self.target {
            _ if snr == 0.0 => None,
            Target::Steady => None,
            Target::Swerling1 => Some(1.0),
            Target::Swerling2 => Some(samples),
            Target::Swerling3 => Some(2.0),
            Target::Swerling4 => Some(2.0 * samples),
        };
        Law::Quadratic(match shape {
            Some(shape) => fluctuating_chi_square(degrees, noncentrality, shape),
            None => chi_square(degrees, noncentrality),
        })
    }
}

fn checked_snr(snr_db: f64) -> Result<f64, Error> {
    check::range("the SNR", snr_db, snr_db <= 300.0, "at most 300 dB")?;
    Ok(10_f64.powf(snr_db / 10.0))
}

enum Law {
    Normal { mean: f64 },
    Quadratic(GaussianQuadratic),
}

impl Law {
    fn tails(&self, x: f64) -> Tails {
        match self {
            Self::Normal { mean } => Tails { lower: q(mean - x), upper: q(x - mean) },
            Self::Quadratic(law) => law.tails(x),
        }
    }

    /// The value that is exceeded at this rate.
    fn locate(&self, rate: Probability) -> f64 {
        match self {
            Self::Normal { mean } => mean + inverse_q(rate.get()),
            Self::Quadratic(law) => law.threshold(rate),
        }
    }
}
