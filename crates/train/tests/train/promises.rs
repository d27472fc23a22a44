use rayon::prelude::*;
use sigdet_train::{Rule, calibrate};

use super::*;

const SHAPE: Shape = Shape { length: 8, field: sigdet_core::Field::Real };

fn noise(law: &str, count: usize, random: &mut Random) -> Vec<f64> {
    let mut values = random.normals(count * SHAPE.length);
    match law {
        "heavy-tailed" => {
            values.iter_mut().for_each(|value| *value /= (random.chi_square(3) / 3.0).sqrt())
        }
        "coloured" => (1..values.len())
            .filter(|place| place % SHAPE.length > 0)
            .for_each(|place| values[place] += 0.9 * values[place - 1]),
        _ => {}
    }
    values
}

#[test]
fn a_promised_rate_is_exceeded_no_more_often_than_its_confidence_allows() {
    for (stream, law) in (0..).zip(["gaussian", "heavy-tailed", "coloured"]) {
        let test = Windows::new(noise(law, 10_000, &mut Random::new(1, stream)), SHAPE).unwrap();
        let options = Options { rule: Rule::PerWindow(probability(0.05)), ..Options::default() };
        let exceeds = |&draw: &u64| {
            let mut values = noise(law, 170, &mut Random::new(2 + stream, draw));
            values[140 * SHAPE.length..]
                .iter_mut()
                .zip(waveform(SHAPE, 0.5).values().iter().cycle())
                .for_each(|(value, signal)| *value += signal);
            let examples = Examples::new(
                Windows::new(values, SHAPE).unwrap(),
                (0..170).map(|window| window >= 140).collect::<Vec<_>>(),
            )
            .unwrap();
            share_detected(&model(&examples, &options), &test) > 0.05
        };
        let exceeded = (0..200).into_par_iter().filter(exceeds).count();
        assert!(exceeded <= 18, "{law}: {exceeded}");
    }
}

#[test]
fn declared_gaussian_noise_gets_the_rate_itself_from_every_method() {
    let (rate, trials) = (0.1, 400_000);
    for shape in [SHAPE, Shape::complex(4)] {
        let test = Windows::new(Random::new(3, 0).normals(trials * 8), shape).unwrap();
        for method in methods() {
            let sigma = Some((shape.field.values_per_sample() as f64).sqrt());
            let options = Options {
                rule: Rule::PerWindow(probability(rate)),
                sigma,
                ..options(method, shape, 1.0)
            };
            let found = share_detected(&model(&easy_examples(100, shape, 1.0, 4), &options), &test);
            assert!(
                (found - rate).abs() < 0.02 * rate + 3.0 * (rate / trials as f64).sqrt(),
                "{method} on {shape}: {found}"
            );
        }
    }
}

#[test]
fn too_little_noise_is_refused_with_what_is_needed_and_what_is_supported() {
    let examples = easy_examples(200, SHAPE, 1.0, 5);
    let rate = probability(0.01);
    let message = train(
        &examples,
        None,
        &Options { rule: Rule::PerWindow(rate), ..Options::default() },
        &Unmonitored,
    )
    .unwrap_err()
    .to_string();
    assert!(
        message.contains("needs 299 noise windows")
            && message.contains("309 in all")
            && message.contains("rate of 0.0328"),
        "{message}"
    );
    let supported = Options { rule: Rule::PerWindow(probability(0.0328)), ..Options::default() };
    let trained = model(&examples, &supported);

    let new_noise = easy_examples(2000, SHAPE, 3.0, 6).class(false);
    assert!(
        calibrate(&trained, &new_noise.slice(0..298), None, rate, Probability::USUAL_CONFIDENCE)
            .is_err()
    );
    // The check value: the 996th of 1,000 scores.
    assert_eq!(
        share_detected(
            &calibrate(&trained, &new_noise, None, rate, Probability::USUAL_CONFIDENCE)
                .unwrap()
                .model,
            &new_noise
        ),
        0.004
    );
}
