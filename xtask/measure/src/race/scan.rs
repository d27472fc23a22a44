//! Scanning a file with a bank of filters, as `eigen` does, against SciPy.

use std::fs::File;
use std::path::Path;

use anyhow::{Result, ensure};
use sigdet_core::{Random, Scorer, Shape};
use sigdet_io::MarkTable;
use sigdet_pipeline::{Class, Detector, Engine, Input, Method, Model, Promise};
use sigdet_scan::{FrontEnd, GapRules, Sliding};
use sigdet_srm::{Complex64, Filter, FilterBank};

use super::heat::{Race, SINGLE, Times, check_agreement, fastest};
use crate::programs::{arguments, number};

const RATE: u32 = 8000;
/// The share of events that the two sides must have in common. Ours takes out the baseline first,
/// which moves a few peaks across the threshold.
const LEAST_SHARED: f64 = 0.9;

/// Filters behind the search for gaps and the baseline, with a threshold that noise seldom passes.
fn filter_model(filters: &[f64], taps: usize, samples: &[f64]) -> Result<Model> {
    let filter = |values: &[f64]| Filter {
        taps: bytemuck::cast_slice(values).to_vec(),
        centre: Complex64::ZERO,
        squared: [1.0; 2],
        linear: 0.0,
    };
    let bank =
        FilterBank::new(Shape::real(taps), filters.chunks(2 * taps).map(filter).collect(), 0.0)?;
    let mut scores = vec![0.0; 100_000];
    bank.slide(&samples[..scores.len() + taps - 1], 1, &mut scores);
    scores.sort_by(f64::total_cmp);
    let plain = FrontEnd::plain(bank.shape().field, 1, Some(RATE.into()), taps);
    let sliding = Sliding { hop: 1, spacing: taps, overhangs: false };
    Ok(Model {
        background: None,
        fingerprint: Default::default(),
        method: Method::Eigen,
        input: Input::default(),
        front_end: FrontEnd { gaps: GapRules::ALL, removes_baseline: true, ..plain },
        engine: Engine::Windows { sliding, detectors: vec![Detector::Filters(bank)] },
        classes: vec![Class::unnamed(scores[99_990])],
        labels_of_tables: Default::default(),
        odds: None,
        promise: Promise::LeastError,
        level: Some(1.0),
    })
}

pub(super) fn run(race: &Race<'_>) -> Result<()> {
    let (heat, minutes) = (race.heat(3, SINGLE), if race.is_quick { 10 } else { 60 });
    let samples = Random::new(0, 0).normals(60 * minutes * RATE as usize);
    let [recording, path, events] =
        ["noise.wav", "model.json", "events.csv"].map(|name| race.folder.join(name));
    sigdet_io::write_wav(File::create(&recording)?, &samples, RATE)?;
    for (rank, taps) in [(1, 64), (4, 256)] {
        let filters = Random::new(0, 1).normals(2 * rank * taps);
        let model = filter_model(&filters, taps, &samples)?;
        std::fs::write(&path, model.to_json())?;
        let filters = race.save("filters.npy", &filters, &[rank, 2 * taps])?;
        let peers = heat
            .peer("scan_peer.py", arguments![recording, filters, model.threshold().to_string()])?;
        let (rust, result) =
            heat.time(|| race.programs.sigdet(arguments!["scan", path, recording, "-o", events]));
        let python = heat.through_python(arguments!["scan", path, recording])?;
        check_agreement("Python", number(&result?, "events")?, &python, "events", 0.0)?;
        let mut shared = 1.0;
        for peer in &peers {
            let theirs: Vec<u64> = serde_json::from_value(peer["starts"].clone())?;
            shared = shared_events(&events, &theirs)?.min(shared);
        }
        ensure!(shared >= LEAST_SHARED, "only {shared} of the events are the peer's too");
        let work = format!(
            "scan {minutes} minutes, {rank} x {taps} taps, {:.0}% same events",
            100.0 * shared
        );
        let times = Times {
            peer: fastest(&peers, "seconds")?,
            rust,
            python: Some(number(&python, "seconds")?),
        };
        heat.print(&work, 3.0, times);
    }
    Ok(())
}

/// The events that start at the same sample on both sides, as a share of the longer list.
fn shared_events(ours: &Path, theirs: &[u64]) -> Result<f64> {
    let ours = MarkTable::read(ours, &Default::default())?.rows;
    let starts = ours.iter().map(|row| (row.span.start * f64::from(RATE)).round() as u64);
    let shared = starts.filter(|start| theirs.binary_search(start).is_ok()).count();
    Ok(shared as f64 / ours.len().max(theirs.len()).max(1) as f64)
}
