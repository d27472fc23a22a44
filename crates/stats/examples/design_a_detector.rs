//! Sizes a radar on paper, and then sets a threshold from noise alone and measures the result.

use sigdet_stats::*;

fn main() -> Result<(), Error> {
    let (detection_rate, rare) = (Probability::new(0.9)?, Probability::new(1e-6)?);
    println!("SNR a pulse for Pd 0.9 at Pfa 1e-6, with 10 pulses:");
    for target in [Target::Steady, Target::Swerling1, Target::Swerling2] {
        let radar = TextbookDetector::new(
            Statistic::Energy,
            Field::Complex,
            10,
            Integration::Noncoherent,
            target,
        )?;
        println!("  {target:?}: {:.2} dB", radar.required_snr_db(detection_rate, rare)?);
    }

    let signal: Vec<f64> = (0..32).map(|time| 0.7 * (0.6 * f64::from(time)).sin()).collect();
    let test = GaussianTest::white(&signal, Field::Real, 1.0)?;
    let mut random = Random::new(1, 0);
    let mut simulate = |labels: &[bool]| {
        let clean =
            labels.iter().flat_map(|&label| signal.iter().map(move |s| s * f64::from(label)));
        let values: Vec<f64> = clean.map(|value| value + random.normal()).collect();
        test.score(&Windows::real(values, signal.len())?)
    };

    let (rate, confidence) = (Probability::new(0.01)?, Probability::USUAL_CONFIDENCE);
    let threshold = order_statistic_threshold(&simulate(&[false; 5000])?, rate, confidence)?;
    println!(
        "Threshold for Pfa 0.01: {threshold:.2} from noise, {:.2} in theory",
        test.threshold(rate)
    );

    let labels = [false, true].repeat(5000);
    let scores = simulate(&labels)?;
    let outcome = Confusion::at(&scores, &labels, threshold);
    println!(
        "Pfa {:.4}, Pd {:.3}; the limit at 0.01 is {:.3}",
        outcome.false_alarm_rate(),
        outcome.detection_rate(),
        test.detection_rate(rate)
    );
    let roc = Roc::new(&scores, &labels)?;
    let Interval { low, high } = roc.auc_interval(confidence);
    println!("AUC {:.4} (95%: {low:.4} to {high:.4})", roc.auc());
    Ok(())
}
