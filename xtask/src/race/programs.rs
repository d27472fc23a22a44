//! Whole commands: scanning a file, and training with the defaults.

use std::fs::File;

use anyhow::{Context, Result};
use sigdet_core::{Random, Scorer, Shape};
use sigdet_pipeline::{Class, Detector, Engine, Input, Method, Model, Promise};
use sigdet_scan::{FrontEnd, GapRules, Sliding};
use sigdet_simulate::{Problem, Signal};
use sigdet_srm::{Complex64, Filter, FilterBank};

use super::{Heat, Race, best_time, fastest};
use crate::programs::{arguments, number};

const RATE: u32 = 8000;

/// Random filters behind the search for gaps and the baseline, with a threshold chosen as the peer
/// chooses its own.
fn filter_model(rank: usize, taps: usize, samples: &[f64]) -> Result<Model> {
    let mut random = Random::new(0, 1);
    let filter = |_| Filter {
        taps: bytemuck::cast_slice(&random.normals(2 * taps)).to_vec(),
        centre: Complex64::ZERO,
        squared: [1.0; 2],
        linear: 0.0,
    };
    let bank = FilterBank::new(Shape::real(taps), (0..rank).map(filter).collect(), 0.0)?;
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

pub(super) fn scan(race: &Race<'_>) -> Result<()> {
    let samples = Random::new(0, 0).normals(3600 * RATE as usize);
    let [recording, model, events] =
        ["hour.wav", "model.json", "events.csv"].map(|name| race.folder.join(name));
    sigdet_io::write_wav(File::create(&recording)?, &samples, RATE)?;
    for (rank, taps) in [(1, 64), (4, 256)] {
        std::fs::write(&model, filter_model(rank, taps, &samples)?.to_json())?;
        let peers = race.programs.script(
            "peers/scan_peer.py",
            arguments![recording, "--rank", rank.to_string(), "--taps", taps.to_string()],
        )?;
        let (rust, result) =
            best_time(|| race.programs.sigdet(arguments!["scan", model, recording, "-o", events]));
        let python = race.through_python(arguments!["scan", model, recording])?;
        super::check_agreement(
            "events through Python",
            number(&result?, "events")?,
            &python,
            "events",
            0.0,
        )?;
        let work = &format!("scan an hour at 8 kHz, {rank} x {taps} taps");
        Heat {
            work,
            target: 3.0,
            peer: fastest(&peers, "seconds")?,
            rust,
            python: Some(number(&python, "seconds")?),
        }
        .print();
    }
    Ok(())
}

/// One thread each, as the peer fits on one.
pub(super) fn train(race: &Race<'_>) -> Result<()> {
    for (per_class, length) in [(150, 64), (420, 16), (300, 256), (150, 2048), (1500, 128)] {
        let wave = |phase: f64| {
            (0..length)
                .map(|time| (0.9 * time as f64 + phase).sin() * 4.0 / (length as f64).sqrt())
                .collect()
        };
        let problem = Problem {
            length,
            deviation: 1.0,
            correlation: 0.5,
            signal: Signal::Fading(vec![wave(0.0), wave(1.57)]),
        };
        for (stream, name) in [(0, "train.csv"), (1, "test.csv")] {
            let examples = problem.examples(per_class, &mut Random::new(0, stream));
            sigdet_io::write_windows_csv(
                File::create(race.folder.join(name))?,
                examples.windows(),
                examples.labels(),
            )?;
        }
        let (table, model) = (race.folder.join("train.csv"), race.folder.join("model.json"));
        let peers = race.programs.script(
            "peers/detector_peer.py",
            arguments![race.folder, "--only", "minirocket_ridge"],
        )?;
        let fit = |_| {
            number(
                &race.programs.sigdet(arguments!["train", table, "-o", model, "--threads", "1"])?,
                "fit_seconds",
            )
        };
        let rust = (0..3)
            .map(fit)
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .reduce(f64::min)
            .context("there were runs")?;
        let python = number(&race.through_python(arguments!["train", table])?, "seconds")?;
        Heat {
            work: &format!("train {} x {length}", 2 * per_class),
            target: 2.0,
            peer: fastest(&peers, "fit_s")?,
            rust,
            python: Some(python),
        }
        .print();
    }
    Ok(())
}
