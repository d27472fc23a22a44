//! What every method must do, and what the default one must achieve.

mod accuracy;
mod checking;
mod conformance;
mod evidence;
mod few_marks;
mod model_file;
mod pitfalls;
mod promises;
mod recordings;
mod scene;

use sigdet_core::{Examples, Probability, Random, Shape, Unmonitored, Windows};
use sigdet_pipeline::{Method, Model};
use sigdet_train::{Options, train};

/// Those that learn from windows.
fn methods() -> impl Iterator<Item = Method> {
    Method::NAMES
        .iter()
        .map(|name| name.parse().unwrap())
        .filter(|&method| method != Method::Network)
}

fn with_threshold(mut model: Model, threshold: f64) -> Model {
    model.classes.iter_mut().for_each(|class| class.threshold = threshold);
    model
}

fn probability(value: f64) -> Probability {
    Probability::new(value).unwrap()
}

fn model(examples: &Examples<'_>, options: &Options) -> Model {
    train(examples, None, options, &Unmonitored)
        .unwrap_or_else(|error| panic!("{}: {error}", options.method))
        .model
}

fn detections(model: &Model, windows: &Windows<'_>) -> Vec<bool> {
    model.score(windows).unwrap().iter().map(|&score| score > model.threshold()).collect()
}

fn share_detected(model: &Model, windows: &Windows<'_>) -> f64 {
    detections(model, windows).iter().filter(|&&detected| detected).count() as f64
        / windows.len() as f64
}

fn error_rate(model: &Model, examples: &Examples<'_>) -> f64 {
    sigdet_stats::Confusion::at(
        &model.score(examples.windows()).unwrap(),
        examples.labels(),
        model.threshold(),
    )
    .error_rate()
}

/// A waveform that is strong enough for every method.
fn waveform(shape: Shape, scale: f64) -> Windows<'static> {
    let values: Vec<f64> =
        (0..shape.width()).map(|value| scale * 2.0 * (0.9 * value as f64).sin()).collect();
    Windows::new(values, shape).unwrap()
}

/// White noise, with the waveform in every other window.
fn easy_examples(count: usize, shape: Shape, scale: f64, seed: u64) -> Examples<'static> {
    let signal = waveform(shape, 1.0);
    let noise = Random::new(seed, 0).normals(count * shape.width());
    let with_signal = |(place, noise): (usize, &f64)| {
        scale
            * (noise + (place / shape.width() % 2) as f64 * signal.values()[place % shape.width()])
    };
    let windows =
        Windows::new(noise.iter().enumerate().map(with_signal).collect::<Vec<_>>(), shape).unwrap();
    Examples::new(windows, (0..count).map(|window| window % 2 == 1).collect::<Vec<_>>()).unwrap()
}

/// The options of a method, with the signal if it needs one.
fn options(method: Method, shape: Shape, scale: f64) -> Options {
    let signal =
        matches!(method, Method::Semiparam | Method::SemiparamHard).then(|| waveform(shape, scale));
    Options { method, signal, ..Options::default() }
}
