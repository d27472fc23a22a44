use clap::Args;
use sigdet_core::{Field, Probability};
use sigdet_pipeline::finite_or_text;
use sigdet_stats::{Integration, Statistic, Target, TextbookDetector};
use sigdet_workflow::Error;

use crate::arguments::{one_of, probability, wrong_call};
use crate::printing::{self, Printing};
use crate::terminal::Terminal;

#[derive(Args)]
#[command(
    after_help = "Give two of --pd, --pfa and --snr. The threshold is for noise of unit power."
)]
pub(crate) struct Power {
    /// The detection rate
    #[arg(long, value_name = "P", value_parser = probability)]
    pd: Option<Probability>,
    /// The false-alarm rate
    #[arg(long, value_name = "P", value_parser = probability)]
    pfa: Option<Probability>,
    /// The signal-to-noise ratio of one sample, in decibels
    #[arg(long, value_name = "DB", allow_negative_numbers = true)]
    snr: Option<f64>,
    /// A filter matched to a known phase or to an unknown one, or the energy
    #[arg(long, default_value = "matched", value_parser = one_of::<Statistic>(Statistic::NAMES))]
    detector: Statistic,
    /// The samples or pulses that are integrated
    #[arg(long, value_name = "N", default_value_t = 1)]
    samples: usize,
    /// The samples are complex
    #[arg(long)]
    complex: bool,
    /// Whether samples are summed before or after squaring [default: noncoherent for energy alone]
    #[arg(long, value_parser = one_of::<Integration>(Integration::NAMES))]
    integration: Option<Integration>,
    /// How the target fluctuates
    #[arg(long, default_value = "steady", value_parser = one_of::<Target>(Target::NAMES))]
    target: Target,
    #[command(flatten)]
    printing: Printing,
}

impl Power {
    pub(crate) fn run(self, terminal: &Terminal) -> Result<(), Error> {
        let field = if self.complex { Field::Complex } else { Field::Real };
        let integration = self.integration.unwrap_or(self.detector.usual_integration());
        let detector =
            TextbookDetector::new(self.detector, field, self.samples, integration, self.target)?;
        let (pd, pfa, snr) = match (self.pd, self.pfa, self.snr) {
            (None, Some(pfa), Some(snr)) => (detector.detection_rate(pfa, snr)?, pfa.get(), snr),
            (Some(pd), None, Some(snr)) => (pd.get(), detector.false_alarm_rate(pd, snr)?, snr),
            (Some(pd), Some(pfa), None) => {
                (pd.get(), pfa.get(), detector.required_snr_db(pd, pfa)?)
            }
            _ => wrong_call("give exactly two of --pd, --pfa and --snr"),
        };
        let threshold =
            Probability::new(pfa).ok().map(|pfa| ("threshold", detector.threshold(pfa)));
        let figures: Vec<(&str, f64)> =
            [("pd", pd), ("pfa", pfa), ("snr_db", snr)].into_iter().chain(threshold).collect();
        let seven_digits = |value: f64| format!("{value:.6e}").parse().unwrap_or(value);
        let text = printing::facts(
            figures
                .iter()
                .map(|&(name, value)| (name.into(), format!("{:?}", seven_digits(value))))
                .collect(),
        );
        self.printing.print(
            terminal,
            figures.into_iter().map(|(name, value)| (name.into(), finite_or_text(value))).collect(),
            &text,
        )
    }
}
