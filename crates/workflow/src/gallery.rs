//! Small pictures of events: spectrograms of sound and radio, and waveforms of slower traces.

use std::path::Path;

use sigdet_core::Span;
use sigdet_numeric::extremes;
use sigdet_pipeline::{Model, is_sound};
use sigdet_report::{Axis, Chart, Figure, Heatmap, Page, number};
use sigdet_scan::View;
use sigdet_train::{Example, Training};

use crate::picture::{against_floors, floors};
use crate::{Channels, Error};

/// The pictures under one heading.
pub(crate) const PICTURES: usize = 8;
/// The rows, and the columns, of a spectrogram.
const SIDE: usize = 96;
/// A picture spans this many times its event's length, and at least so many samples.
const CONTEXT: f64 = 3.0;
const LEAST_SAMPLES: f64 = 64.0;
const MOST_WAVEFORMS: usize = 6;

/// Some events, drawn.
#[derive(Clone, Debug)]
pub(crate) struct Gallery {
    heading: &'static str,
    remark: &'static str,
    pictures: Vec<Picture>,
}

#[derive(Clone, Debug)]
pub(crate) struct Picture {
    title: String,
    caption: String,
    figure: Figure,
}

impl Gallery {
    pub(crate) fn new(heading: &'static str, pictures: Vec<Picture>) -> Self {
        Self { heading, remark: "", pictures }
    }

    pub(crate) fn add_to(&self, page: Page) -> Page {
        if self.pictures.is_empty() {
            return page;
        }
        let page = page.heading(self.heading);
        let page = if self.remark.is_empty() { page } else { page.paragraph(self.remark) };
        let add =
            |page: Page, own: &Picture| page.figure(&own.title, &own.caption, own.figure.clone());
        self.pictures.iter().fold(page, add)
    }

    /// The marks that a model was trained on, and what it doubts. `recording` gives each by its
    /// place.
    pub(crate) fn of_training<'a>(
        Training { model, examples, .. }: &Training,
        recording: impl Fn(usize) -> (&'a Path, &'a Channels<'a>),
    ) -> Result<Vec<Self>, Error> {
        let margin =
            |own: &Example| own.score.unwrap_or(f64::MIN) - model.classes[own.class].threshold;
        let mut examples: Vec<&Example> = examples.iter().collect();
        examples.sort_by(|a, b| margin(b).total_cmp(&margin(a)));
        let (marks, unmarked): (Vec<&Example>, Vec<&Example>) =
            examples.iter().partition(|own| own.is_marked);
        let (found, doubted) = marks.split_at(marks.partition_point(|own| margin(own) > 0.0));
        let usual =
            sigdet_numeric::evenly(found.len(), PICTURES).map(|place| found[place]).collect();
        let draw = |&&Example { recording: place, span, class, score, .. }: &&Example| {
            let (path, channels) = recording(place);
            let score = score.map_or("no peak".into(), |score| format!("score {}", number(score)));
            Picture::draw(model, path, channels, (span, class), &score)
        };
        let gallery = |(heading, remark, examples): (_, _, Vec<&Example>)| {
            let pictures =
                examples.iter().take(PICTURES).map(draw).collect::<Result<_, Error>>()?;
            Ok(Self { heading, remark, pictures })
        };
        let doubt =
            "A detector that was not trained on them missed them. They may be wrong, or rare.";
        let lookalike =
            "They were taught as background. Mark any that are events, and train again.";
        [
            ("Marked examples", "From the clearest down, with their held-out scores.", usual),
            ("Marks that the model doubts", doubt, doubted.iter().rev().copied().collect()),
            ("Unmarked places that it takes for events", lookalike, unmarked),
        ]
        .into_iter()
        .map(gallery)
        .collect()
    }
}

impl Picture {
    /// An event of some kind and its surroundings. The title is its label and a remark.
    pub(crate) fn draw(
        model: &Model,
        path: &Path,
        channels: &Channels<'_>,
        (span, class): (Span, usize),
        remark: &str,
    ) -> Result<Self, Error> {
        let Channels { source, rate, label, .. } = channels;
        let usual = model.front_end.window as f64 / model.rate().unwrap_or(*rate);
        let seconds = (CONTEXT * span.duration().max(usual)).max(LEAST_SAMPLES / rate);
        let shown = Span::around(span.midpoint(), seconds);
        let shown = Span { start: shown.start.max(0.0), end: shown.end.min(channels.seconds()) };
        let view = View {
            source: &**source,
            stretch: [shown.start * rate, shown.end * rate],
            columns: SIDE,
        };
        let time = Axis::linear("time (s)").range(shown.start, shown.end);
        let figure = if is_sound(*rate) {
            spectrogram(view, model.frequencies_at(*rate), *rate, time)?
                .span(span.start, span.end)
                .small()
                .into()
        } else {
            let chart = waveforms(View { columns: 2 * SIDE, ..view }, *rate, time)?;
            chart.vertical("", span.start).vertical("", span.end).small().into()
        };
        Ok(Self {
            title: format!("{}, {remark}", model.classes[class].label)
                .trim_start_matches([',', ' '])
                .into(),
            caption: format!("{}, channel {label}, at {:.3} s", path.display(), span.start),
            figure,
        })
    }
}

fn spectrogram(view: View<'_>, hertz: [f64; 2], rate: f64, time: Axis) -> Result<Heatmap, Error> {
    let band = hertz.map(|edge| edge / rate);
    let powers = view.spectrogram(band, SIDE, view.fitting_window(band, SIDE))?;
    let shades = against_floors(&powers, &floors(&powers, SIDE));
    let frequency = Axis::linear("frequency (Hz)").range(hertz[0], hertz[1]);
    Ok(Heatmap::new(shades, view.columns, time, frequency).scale_range(0.0, 1.0))
}

/// Each channel fills a lane of its own, the first at the top.
fn waveforms(view: View<'_>, rate: f64, time: Axis) -> Result<Chart, Error> {
    let channels = view.source.channel_count().min(MOST_WAVEFORMS);
    let mut chart = Chart::new(time, Axis::unticked("").range(0.0, channels as f64));
    let [start, end] = view.stretch.map(|sample| sample / rate);
    for channel in 0..channels {
        let outline = view.outline(channel)?;
        let [lowest, highest] = extremes(outline.as_flattened());
        let height = |value: f64| {
            let share = (value - lowest) / (highest - lowest).max(f64::MIN_POSITIVE);
            (channels - 1 - channel) as f64 + 0.05 + 0.9 * share
        };
        let points = outline.iter().enumerate().flat_map(|(column, pair)| {
            let time = start + (end - start) * (column as f64 + 0.5) / view.columns as f64;
            pair.map(|value| (time, height(value)))
        });
        chart = chart.line("", points.collect());
    }
    Ok(chart)
}
