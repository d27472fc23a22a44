//! The front end against closed forms, and scans against each other.

use std::f64::consts::TAU;

use sigdet_core::{Event, Field, Random, Samples, Scorer, Shape, Source, Span, Unmonitored};
use sigdet_scan::{
    Adaptation, Band, Equalising, FrontEnd, GapRules, Scanner, Sliding, Stream, Watch,
    informative_band, leaks,
};

struct Power(Shape);

impl Scorer for Power {
    fn shape(&self) -> Shape {
        self.0
    }

    fn score_into(&self, values: &[f64], scores: &mut [f64]) {
        for (score, window) in scores.iter_mut().zip(values.chunks(self.0.width())) {
            *score = window.iter().map(|value| value * value).sum::<f64>() / self.0.length as f64;
        }
    }
}

fn real(values: &[f64]) -> Samples<'_> {
    Samples::real(values)
}

fn front_end(band: Band) -> FrontEnd {
    FrontEnd {
        band: Some(band),
        gaps: GapRules::ALL,
        removes_baseline: true,
        ..FrontEnd::plain(Field::Real, 1, None, 40)
    }
}

fn processed(front_end: FrontEnd, values: &[f64], rate: f64) -> Vec<f64> {
    let prepared = front_end.prepare(Field::Real, rate).unwrap();
    let source = real(values);
    let output = prepared.process(&source).unwrap();
    sigdet_scan::read_windows(&output, 0..output.sample_count() as i64).unwrap()
}

struct Scanning {
    front_end: FrontEnd,
    hop: usize,
    spacing: usize,
}

impl Scanning {
    fn scanner<'a>(&self, scorer: &'a Power, threshold: f64, rate: f64) -> Scanner<'a> {
        let overhangs = self.front_end.equalising.is_some();
        let sliding = Sliding { hop: self.hop, spacing: self.spacing, overhangs };
        let prepared = self.front_end.prepare(Field::Real, rate).unwrap();
        Scanner::of_windows(vec![Watch { scorer, threshold, duration: None }], sliding, prepared)
            .unwrap()
    }
}

fn scan(
    settings: &Scanning,
    threshold: f64,
    values: &[f64],
    rate: f64,
) -> (Vec<Event>, sigdet_scan::Coverage) {
    settings
        .scanner(&Power(settings.front_end.shape()), threshold, rate)
        .scan(&real(values), 0..u64::MAX, &Unmonitored)
        .unwrap()
}

/// Unit noise at 1000 Hz, with a loud 200 Hz burst of 40 samples at each start.
fn bursts(length: usize, starts: &[usize]) -> Vec<f64> {
    let mut values = Random::new(1, 0).normals(length);
    for (start, offset) in
        starts.iter().flat_map(|start| (0..40).map(move |offset| (start, offset)))
    {
        values[start + offset] += 6.0 * (TAU * 0.2 * offset as f64 + 1.0).sin();
    }
    values
}

const WHITENING: Equalising =
    Equalising { adaptation: Adaptation::Colour, band: [-0.5, 0.5], windows: 1, is_centred: false };
const PLAIN: Band = Band { rate: 1000.0, centre: 0.0 };

#[test]
fn a_tone_comes_through_at_its_amplitude_and_phase_and_others_do_not() {
    for (rate, band) in [
        (4000.0, PLAIN),
        (4410.0, PLAIN),
        (900.0, PLAIN),
        (8000.0, Band { rate: 100.0, centre: 300.0 }),
        (7777.0, Band { rate: 100.0, centre: 300.0 }),
    ] {
        let outside = if rate > 2000.0 { 1.0 } else { 0.0 };
        let signal = |t: f64| {
            (TAU * 320.0 * t).cos() + outside * (TAU * 900.0 * t).cos() + 1e3 * band.centre
        };
        let values: Vec<f64> = (0..3 * rate as usize).map(|n| signal(n as f64 / rate)).collect();
        let settings = FrontEnd { removes_baseline: false, ..front_end(band) };
        let parts = settings.output_field().values_per_sample();
        for (n, sample) in
            (50..).zip(processed(settings, &values, rate).chunks(parts).skip(50).take(200))
        {
            let (sine, cosine) = (TAU * 320.0 * f64::from(n) / band.rate).sin_cos();
            assert!(
                sample
                    .iter()
                    .zip([cosine, sine])
                    .all(|(found, part)| (found - part / parts as f64).abs() < 3e-3),
                "{rate} {band:?}"
            );
        }
    }
}

#[test]
fn events_at_the_ends_and_between_blocks_are_found_once() {
    let starts = [0, 32_750, 65_520, 99_960];
    let settings = Scanning { front_end: front_end(PLAIN), hop: 1, spacing: 40 };
    for rate in [1000.0, 999.99992] {
        let events = scan(&settings, 8.0, &bursts(100_000, &starts), rate).0;
        assert_eq!(events.len(), starts.len());
        assert!(
            events
                .iter()
                .zip(starts)
                .all(|(event, start)| (event.span.start * rate - start as f64).abs() < 2.5)
        );
    }
}

#[test]
fn any_cutting_of_the_recording_gives_identical_events() {
    let mut values = bursts(90_000, &[500, 40_000]);
    values[20_000..21_000].fill(0.0);
    (values[30_003], values[70_000]) = (f64::NAN, 500.0);
    let mut random = Random::new(2, 0);
    for (band, cfar_span, equalising, hop) in [
        (PLAIN, None, None, 1),
        (PLAIN, Some(2000), None, 7),
        (PLAIN, None, Some(WHITENING), 3),
        (Band { rate: 333.0, centre: 0.0 }, None, None, 2),
        (Band { rate: 100.0, centre: 200.0 }, Some(500), Some(WHITENING), 1),
    ] {
        let settings = Scanning {
            front_end: FrontEnd {
                cfar_span,
                equalising,
                ceiling: equalising.map(|_| 1.3),
                ..front_end(band)
            },
            hop,
            spacing: 30,
        };
        let (whole, coverage) = scan(&settings, f64::MIN, &values, 1000.0);
        let power = Power(settings.front_end.shape());
        let scanner = || settings.scanner(&power, f64::MIN, 1000.0);

        let mut stream = Stream::new(scanner());
        let mut streamed = Vec::new();
        let mut rest = &values[..];
        while let Some(piece) = rest
            .split_off(..(1 + random.below(3000)).min(rest.len()))
            .filter(|piece| !piece.is_empty())
        {
            stream.push(piece);
            streamed.extend(stream.settle().unwrap());
        }
        let (last, streamed_coverage) = stream.finish().unwrap();
        assert_eq!([streamed, last].concat(), whole);
        assert_eq!(streamed_coverage.skipped, coverage.skipped);

        let scanner = scanner();
        let part =
            |start: usize| scanner.steps_in(Span { start: start as f64, end: start as f64 + 7.0 });
        let parts = (0..99)
            .step_by(7)
            .flat_map(|start| scanner.scan(&real(&values), part(start), &Unmonitored).unwrap().0);
        assert_eq!(parts.collect::<Vec<_>>(), whole);
    }
}

#[test]
fn faults_give_no_events_and_leave_the_rest_alone() {
    let starts = [1000, 5200, 9000, 15_000];
    let clean: Vec<f64> = bursts(20_000, &starts).iter().map(|value| value + 300.0).collect();
    let mut faulty = clean.clone();
    faulty[3000..5000].fill(0.0);
    faulty[7000..7100].fill(300.0);
    (faulty[11_000], faulty[13_000], faulty[19_999]) = (1e4, f64::NAN, f64::INFINITY);
    let settings = Scanning { front_end: front_end(PLAIN), hop: 1, spacing: 40 };
    let expected = scan(&settings, 8.0, &clean, 1000.0).0;
    let (found, coverage) = scan(&settings, 8.0, &faulty, 1000.0);
    let windows =
        |events: &[Event]| events.iter().map(|event| event.span.start).collect::<Vec<_>>();
    assert_eq!((windows(&found), expected.len()), (windows(&expected), 4));
    assert!(
        coverage.skipped.len() == 5 && (2.1..2.5).contains(&coverage.skipped_seconds()),
        "{coverage:?}"
    );
}

#[test]
fn a_short_dropout_from_an_offset_gives_no_event_wherever_it_falls() {
    let settings = Scanning { front_end: front_end(PLAIN), hop: 1, spacing: 40 };
    for (start, length) in (3000..3016).flat_map(|start| (1..40).map(move |length| (start, length)))
    {
        let mut values: Vec<f64> = bursts(6000, &[]).iter().map(|value| value + 300.0).collect();
        values[start..start + length].fill(0.0);
        assert_eq!(scan(&settings, 8.0, &values, 1000.0).0, [], "{length} from {start}");
    }
}

#[test]
fn the_rules_spare_events_that_look_like_faults() {
    let mut click = Random::new(3, 0).normals(200);
    assert_eq!(GapRules::ALL.sparing(&[&click], Field::Real, 100.0), GapRules::ALL);
    click[100] = 90.0;
    assert_eq!(
        GapRules::ALL.sparing(&[&click], Field::Real, 100.0),
        GapRules { spikes: false, ..GapRules::ALL }
    );
    click[..90].fill(0.0);
    assert_eq!(GapRules::ALL.sparing(&[&click], Field::Real, 100.0).dropout, None);
}

#[test]
fn cfar_finds_events_in_a_background_that_drifts() {
    let starts = [5000, 25_000, 45_000];
    let values: Vec<f64> = (0..)
        .zip(bursts(50_000, &starts))
        .map(|(n, value)| value * (f64::from(n) / 8000.0).exp())
        .collect();
    let settings = Scanning {
        front_end: FrontEnd { cfar_span: Some(2000), ..front_end(PLAIN) },
        hop: 1,
        spacing: 40,
    };
    assert_eq!(scan(&settings, 8.0, &values, 1000.0).0.len(), 3);
}

#[test]
fn the_band_is_where_the_events_are() {
    let noise = Random::new(4, 0).normals(120 * 1024);
    let tones: Vec<f64> = (0..)
        .zip(&noise[..40 * 1024])
        .map(|(n, value)| value + (TAU * 0.31 * f64::from(n)).sin())
        .collect();
    let (events, background): (Vec<_>, Vec<_>) =
        (tones.chunks(1024).collect(), noise.chunks(1024).skip(40).collect());
    let [low, high] = informative_band(&events, &background, Field::Real).unwrap();
    assert!((0.28..0.31).contains(&low) && (0.31..0.34).contains(&high), "{low} {high}");
    assert_eq!(informative_band(&background[..40], &background[40..], Field::Real), None);

    let band = Band::holding([low, high], Field::Real, 1.0, 0.0).unwrap();
    let [from, to] = band.edges(Field::Real);
    assert!(from < low && high < to && band.rate < 0.1);
    assert_eq!(
        Band::fitting([100.0, 510.0], Field::Real, 2000.0, 0.0).unwrap().edges(Field::Real),
        [0.0, 600.0]
    );
    let [from, to] =
        Band::fitting([600.0, 800.0], Field::Real, 2000.0, 0.0).unwrap().edges(Field::Real);
    assert!((500.0..600.0).contains(&from) && (800.0..900.0).contains(&to));
}

/// Noise in which each sample is mostly the one before.
fn red_noise(count: usize, pole: f64) -> Vec<f64> {
    let mut last = 0.0;
    let follow = |white: f64| {
        last = pole * last + white;
        last
    };
    Random::new(5, 0).normals(count).into_iter().map(follow).collect()
}

#[test]
fn the_equaliser_makes_noise_of_any_colour_and_level_white_with_unit_power() {
    let whitening =
        FrontEnd { equalising: Some(WHITENING), ..FrontEnd::plain(Field::Real, 1, None, 100) };
    let mut values = red_noise(200_000, 0.9);
    values[100_000..].iter_mut().for_each(|value| *value = 1e3 * *value + 1e5);
    let white = processed(whitening, &values, 1.0);
    for half in [&white[..95_000], &white[105_000..]] {
        let at_lag = |lag: usize| {
            sigdet_numeric::dot(&half[lag..], &half[..half.len() - lag]) / half.len() as f64
        };
        assert!(
            (at_lag(0) - 1.0).abs() < 0.1 && at_lag(1).abs() < 0.05,
            "{} {}",
            at_lag(0),
            at_lag(1)
        );
    }
}

#[test]
fn the_equaliser_passes_its_band_without_delay_and_nothing_else() {
    let equalising = Some(Equalising {
        adaptation: Adaptation::None,
        band: [0.1, 0.3],
        windows: 1,
        is_centred: false,
    });
    let tone = |frequency: f64, sample: usize| (TAU * frequency * sample as f64).sin();
    let values: Vec<f64> =
        (0..9000).map(|n| tone(0.2, n) + 10.0 * (tone(0.06, n) + tone(0.34, n))).collect();
    let passed = processed(
        FrontEnd { equalising, ..FrontEnd::plain(Field::Real, 1, None, 100) },
        &values,
        1.0,
    );
    assert!((200..8800).all(|n| (passed[n] - tone(0.2, n)).abs() < 0.03));
}

#[test]
fn only_a_far_louder_part_of_the_spectrum_leaks() {
    let noise = red_noise(24 * 2048, 0.9);
    assert!(!leaks(&noise.chunks(2048).collect::<Vec<_>>(), Field::Real, 128));
    let rumbling: Vec<f64> =
        (0..).zip(noise).map(|(n, value)| value + 1e6 * (0.03 * f64::from(n)).sin()).collect();
    assert!(leaks(&rumbling.chunks(2048).collect::<Vec<_>>(), Field::Real, 128));
}
