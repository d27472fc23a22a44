//! A stretch of a simulated recording, with the events that a freshly trained model finds.

use anyhow::Result;
use sigdet_core::{Field, Mark, Random, Samples, Unmonitored};
use sigdet_report::{Axis, Heatmap};
use sigdet_simulate::Song;
use sigdet_tfr::{Grid, Kernel, Plan};
use sigdet_train::{Annotated, train_on_recordings};

pub(crate) fn draw() -> Result<()> {
    let (rate, seconds) = (f64::from(Song::RATE), 7.5);
    let (train, test) = (
        Song::draw(180.0, true, &mut Random::new(0, 0)),
        Song::draw(seconds, true, &mut Random::new(0, 1)),
    );
    let [train_samples, test_samples] = [&train, &test].map(|song| Samples::real(&song.samples));
    let marks: Vec<Mark> = train.events.iter().map(|&span| span.into()).collect();
    let recording = Annotated::complete(&train_samples, rate, &marks);
    let model = train_on_recordings(&[recording], &[], &Default::default(), &Unmonitored)?.model;
    let events =
        model.scanner(Field::Real, rate)?.scan(&test_samples, 0..u64::MAX, &Unmonitored)?.0;

    let plan = Plan::new(
        Kernel::Spectrogram { window: 201 },
        test.samples.len(),
        Grid { bins: 128, time_step: 80 },
    )?;
    let powers = plan.compute_real(&test.samples)?;
    let peak = powers.iter().copied().fold(0.0, f64::max);
    let decibels = powers.iter().map(|power| 10.0 * (power / peak).log10()).collect();
    let (time, frequency) = (
        Axis::linear("time (s)").range(0.0, seconds),
        Axis::linear("frequency (Hz)").range(0.0, rate / 2.0),
    );
    let picture = Heatmap::new(decibels, plan.shape().0, time, frequency)
        .scale_range(-36.0, -6.0)
        .scale_label("dB");
    let picture = events
        .iter()
        .fold(picture, |picture, event| picture.span(event.span.start, event.span.end));
    Ok(std::fs::write(crate::repository().join("docs/events.png"), picture.to_png()?)?)
}
