//! The promise of false alarms per hour, counted in peaks of a scan.

use sigdet_core::{Monitor, Span, Spans};
use sigdet_pipeline::{Background, Class, Engine, Model, Promise};
use sigdet_scan::{Adaptation, Colour, Coverage, Equalising, Gauge};

use super::Annotated;
use crate::promise::{Alarm, Evidence, Group, Pool};
use crate::{Error, Terms};

/// Scanning this long at a time, the peaks of a month need no more memory than those that are kept.
const PIECE_SECONDS: u64 = 600;
/// The peaks that are kept over all the recordings, and the further ones of each.
const KEPT_PEAKS: f64 = 100_000.0;
const KEPT_OF_EACH: usize = 100;
/// At least this many times the peaks that the rate allows are kept.
const KEPT_MULTIPLE: f64 = 60.0;
/// Near misses number this many times the peaks that the rate allows, and no fewer than this.
const NEAR_MULTIPLE: f64 = 10.0;
const LEAST_NEAR_MISSES: f64 = 100.0;
/// A recording needs to expect this many near misses to have a rate of its own.
const TELLING_NEAR_MISSES: f64 = 10.0;

/// The lowest thresholds that keep the rate in background like the `evidence`. Those of several
/// kinds move together. Training saw the background in `seen`. It also returns the alarms that the
/// evidence has at those thresholds.
pub(super) fn calibrate(
    mut model: Model,
    recordings: &[Annotated<'_>],
    [evidence, seen]: [&[Spans]; 2],
    terms: Terms,
    monitor: &dyn Monitor,
) -> Result<(Model, usize), Error> {
    follow_colour(&mut model, recordings, evidence)?;
    let first = model.classes[0].threshold;
    let above_first = |class: &Class| Some(class.threshold - first).filter(|step| step.is_finite());
    let offsets: Vec<f64> =
        model.classes.iter().map(|class| above_first(class).unwrap_or(0.0)).collect();
    // The highest of any kind, as a promise is of use while one kind can pass its threshold.
    let signal = [0, 1].map(|place| {
        let score = |class: &Class| class.signal_scores.map_or(f64::INFINITY, |own| own[place]);
        let moved = model.classes.iter().zip(&offsets).map(|(class, offset)| score(class) - offset);
        moved.fold(f64::MIN, f64::max)
    });
    model.classes.iter_mut().for_each(|class| class.threshold = f64::NEG_INFINITY);
    model.background = None;

    let hours = Spans::total(evidence) / 3600.0;
    let kept_per_hour = (KEPT_PEAKS / hours).max(KEPT_MULTIPLE * terms.rate);
    let survey = Survey { model: &model, offsets: &offsets, kept_per_hour };
    let mut evidence_groups = Vec::new();
    let mut seen_groups = Vec::new();
    let mut colours = Vec::new();
    let mut done = 0.0;
    let total = recordings.iter().map(Annotated::seconds).sum::<f64>();
    for (file, recording) in recordings.iter().enumerate() {
        let progress = |_: &str, within: u64, _| {
            monitor.report("scanning the background", done as u64 + within, total as u64)
        };
        if evidence[file].seconds() > 0.0 {
            let ([own, seen], coverage) =
                survey.run(recording, [&evidence[file], &seen[file]], &progress)?;
            evidence_groups.extend((own.exposure > 0.0).then_some(own));
            seen_groups.push(seen);
            colours.extend(coverage.colour());
        }
        done += recording.seconds();
    }

    let evidence = Evidence { groups: evidence_groups, seen: seen_groups, signal };
    let threshold = evidence.threshold(terms)?;
    for (class, offset) in model.classes.iter_mut().zip(offsets) {
        // The sum may round down, and the peak that it came from must not pass.
        class.threshold = if offset == 0.0 { threshold } else { (threshold + offset).next_up() };
    }
    let Terms { rate, confidence, .. } = terms;
    let hours = evidence.groups.iter().map(|group| group.exposure).sum();
    let model = Model {
        promise: Promise::PerHour { rate, confidence, hours, files: Some(evidence.groups.len()) },
        background: Some(summary(&evidence.groups, &colours, threshold, terms)),
        ..model
    };
    Ok((model, evidence.groups.iter().map(|group| group.above(threshold).len()).sum()))
}

/// Networks, and filters that whiten, follow the background already, and must only not lag behind
/// it. Any other detector is from now on given recordings at the level and colour of this one.
fn follow_colour(
    model: &mut Model,
    recordings: &[Annotated<'_>],
    background: &[Spans],
) -> Result<(), Error> {
    model.front_end.equalising.iter_mut().for_each(|own| own.is_centred = true);
    let equalising = model.front_end.equalising.unwrap_or(Equalising::NEUTRAL);
    let follows = matches!(equalising.adaptation, Adaptation::Colour | Adaptation::Toward(_));
    if follows || matches!(model.engine, Engine::Network(_)) {
        return Ok(());
    }
    let mut colours = Vec::new();
    for (recording, _) in recordings.iter().zip(background).filter(|(_, own)| own.seconds() > 0.0) {
        let front_end = model.front_end.prepare(recording.source.field(), recording.rate)?;
        colours.extend(Gauge::new(&front_end).sample(&front_end.process(recording.source)?)?);
    }
    if let Some(colour) = Colour::median(&colours) {
        let adaptation = Adaptation::Toward(colour);
        model.front_end.equalising =
            Some(Equalising { adaptation, is_centred: true, ..equalising });
    }
    Ok(())
}

/// The search for every peak in the background.
struct Survey<'a> {
    model: &'a Model,
    /// What each kind's threshold is above the first's.
    offsets: &'a [f64],
    kept_per_hour: f64,
}

impl Survey<'_> {
    /// The highest peaks in each of some sets of times. Progress is in seconds.
    fn run<const N: usize>(
        &self,
        recording: &Annotated<'_>,
        times: [&Spans; N],
        monitor: &dyn Monitor,
    ) -> Result<([Group; N], Coverage), Error> {
        let scanner = self.model.scanner(recording.source.field(), recording.rate)?;
        let scanner = scanner.looking_out(self.model.thresholds());
        let mut found = times.map(|_| Vec::new());
        let mut coverage = Coverage::default();
        for start in (0..recording.seconds().ceil() as u64).step_by(PIECE_SECONDS as usize) {
            let piece = Span { start: start as f64, end: (start + PIECE_SECONDS) as f64 };
            let progress = |stage: &str, _, _| monitor.report(stage, start, 0);
            let (peaks, covered) =
                scanner.scan(recording.source, scanner.steps_in(piece), &progress)?;
            coverage += covered;
            for (found, spans) in found.iter_mut().zip(times) {
                let scored = peaks
                    .iter()
                    .map(|own| (own.span.midpoint(), own.score - self.offsets[own.class]));
                found.extend(scored.filter(|&(time, _)| spans.contains(time)));
                let kept = KEPT_OF_EACH
                    .saturating_add((self.kept_per_hour * spans.seconds() / 3600.0) as usize);
                if found.len() > kept {
                    found.select_nth_unstable_by(kept, |a: &(f64, f64), b| b.1.total_cmp(&a.1));
                    found.truncate(kept);
                }
            }
        }
        let group = |set: usize| {
            let scored = coverage.scored(times[set]);
            let (times, scores): (Vec<f64>, Vec<f64>) = found[set].iter().copied().unzip();
            let alarm = |(seconds, score): (f64, f64)| Alarm { place: seconds / 3600.0, score };
            let alarms = scored.seconds_before(&times).into_iter().zip(scores).map(alarm);
            Group::new(scored.seconds() / 3600.0, alarms.collect())
        };
        Ok((std::array::from_fn(group), coverage))
    }
}

/// What later scans are compared with.
fn summary(groups: &[Group], colours: &[Colour], threshold: f64, terms: Terms) -> Background {
    let pool = Pool::of(groups);
    let depth = (NEAR_MULTIPLE * terms.rate * pool.exposure).max(LEAST_NEAR_MISSES);
    let lowest = pool.passing(depth as usize).min(threshold);
    let usual = pool.above(lowest).len() as f64 / pool.exposure;
    let per_hour = |group: &Group| {
        group.above(lowest).len() as f64 / group.exposure.max(TELLING_NEAR_MISSES / usual)
    };
    let extreme = |pick: fn(f64, f64) -> f64| {
        let extreme = colours.iter().copied().reduce(|a, b| a.with(b, pick));
        extreme.filter(|colour| colour.is_whole())
    };
    Background {
        colours: extreme(f64::min).zip(extreme(f64::max)).map(Into::into),
        margin: threshold - lowest,
        near_misses_per_hour: groups.iter().map(per_hour).fold(usual, f64::max),
    }
}
