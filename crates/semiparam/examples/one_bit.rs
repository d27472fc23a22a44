//! The published test around an inner detector of one's own, with the PAC band of its ROC.

use sigdet_semiparam::{
    Error, HardTest, Probability, Random, Rate, Scorer, Shape, Subspace, Unmonitored, Windows,
};

/// Fires when the unmodelled part is loud.
struct Loud;

impl Scorer for Loud {
    fn shape(&self) -> Shape {
        Shape::real(2)
    }

    fn score_into(&self, values: &[f64], scores: &mut [f64]) {
        for (score, part) in scores.iter_mut().zip(values.chunks(2)) {
            *score = part[0].hypot(part[1]) - 2.0;
        }
    }
}

fn main() -> Result<(), Error> {
    let subspace = Subspace::new(&Windows::real(vec![0.0, 0.0, 2.0], 3)?, None, 1.0)?;
    let mut random = Random::new(0, 0);
    let draw = |_| [2.0 * random.normal(), 2.0 * random.normal(), 2.0 + random.normal()];
    let signal_windows = Windows::real((0..500).flat_map(draw).collect::<Vec<_>>(), 3)?;
    let beta = Rate::of_scores(Loud.score(&subspace.unmodelled(&signal_windows)?)?);

    let performance = *HardTest::new(subspace, Loud, beta, 0, &Unmonitored)?.performance();
    for rate in [0.001, 0.01, 0.1] {
        let rate = Probability::new(rate)?;
        let detected = performance.detection_rate(performance.exact_threshold(rate)?);
        let band = performance.detection_band(rate, Probability::USUAL_CONFIDENCE);
        println!("Pfa {rate}: Pd {detected:.3}, between {:.3} and {:.3}", band.low, band.high);
    }
    Ok(())
}
