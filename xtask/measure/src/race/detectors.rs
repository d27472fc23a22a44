//! The default detectors: on tables against MiniRocket, and on recordings against PyTorch.

use std::fs::{self, File};

use anyhow::{Result, ensure};
use sigdet_core::Random;
use sigdet_simulate::{Problem, Signal, Song};
use sigdet_workflow::load_model;

use super::heat::{MIXED, Race, SINGLE, Times, fastest};
use crate::programs::{arguments, number};

/// One thread each, as the peer fits on one.
pub(super) fn on_tables(race: &Race<'_>) -> Result<()> {
    let mut draw = race.size_drawer(3);
    let drawn = (draw(50..=500), draw(30..=500));
    let sizes = vec![drawn, (150, 64), (420, 16), (300, 256), (150, 2048), (1500, 128)];
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    for (per_class, length) in race.sizes(1, sizes) {
        let [train, test] = write_tables(race, per_class, length)?;
        let heat = race.heat(3, MIXED);
        let peers =
            heat.peer("detector_peer.py", arguments![race.folder, "--only", "minirocket_ridge"])?;
        let python = heat.through_python(arguments!["train", race.folder])?;

        let (options, monitor) = (Default::default(), &sigdet_core::Unmonitored);
        let (fit, training) = heat
            .time(|| one_thread.install(|| sigdet_train::train(&train, None, &options, monitor)));
        let model = training?.model;
        let (score, scores) = heat.time(|| one_thread.install(|| model.score(test.windows())));
        let (ours, theirs) =
            (sigdet_stats::auc(&scores?, test.labels())?, number(&peers[0], "auc")?);
        ensure!(ours > theirs - 0.05, "our AUC is {ours}, against {theirs}");

        let size = format!("{} x {length} ({})", 2 * per_class, model.method);
        for (work, key, rust, target) in
            [("train", "fit_s", fit, 2.0), ("score", "score_s", score, 10.0)]
        {
            let times =
                Times { peer: fastest(&peers, key)?, rust, python: Some(number(&python, key)?) };
            heat.print(&format!("{work} {size}"), target, times);
        }
    }
    Ok(())
}

/// A fading tone in coloured noise, to train on and to test.
fn write_tables(
    race: &Race<'_>,
    per_class: usize,
    length: usize,
) -> Result<[sigdet_core::Examples<'static>; 2]> {
    let gain = 4.0 / (length as f64).sqrt();
    let wave =
        |phase: f64| (0..length).map(|time| gain * (0.9 * time as f64 + phase).sin()).collect();
    let signal = Signal::Fading(vec![wave(0.0), wave(1.57)]);
    let problem = Problem { length, deviation: 1.0, correlation: 0.5, signal };
    let tables = [0, 1].map(|stream| problem.examples(per_class, &mut Random::new(0, stream)));
    for (name, examples) in ["train.csv", "test.csv"].iter().zip(&tables) {
        let file = File::create(race.folder.join(name))?;
        sigdet_io::write_windows_csv(file, examples.windows(), examples.labels())?;
    }
    Ok(tables)
}

/// Our times are those of whole commands. The peer's leave out starting Python and PyTorch.
pub(super) fn on_recordings(race: &Race<'_>) -> Result<()> {
    let task = race.folder.join("task");
    let scanned_minutes = if race.is_quick { 10.0 } else { 60.0 };
    for (stream, name, minutes) in [(0, "train", 3.0), (1, "test", scanned_minutes)] {
        let (song, folder) = (
            Song::draw(60.0 * minutes, true, &mut Random::new(race.seed, stream)),
            task.join(name),
        );
        fs::create_dir_all(&folder)?;
        sigdet_io::write_wav(File::create(folder.join("song.wav"))?, &song.samples, Song::RATE)?;
        let rows = song
            .events
            .iter()
            .map(|span| [span.start.to_string(), span.end.to_string(), "call".into()]);
        sigdet_io::write_table_csv(
            File::create(folder.join("song.csv"))?,
            &["start", "end", "label"],
            rows,
        )?;
    }
    fs::write(task.join("task.json"), r#"{"classes": null}"#)?;
    let [train, marks, test, model, events] =
        ["train/song.wav", "train/song.csv", "test/song.wav", "model.json", "events.csv"]
            .map(|name| task.join(name));

    let (heat, programs) = (race.heat(2, SINGLE), race.programs);
    let peer = &heat.peer("network_peer.py", arguments![task, "--networks", "3"])?[0];
    for method in race.sizes(1, vec!["auto", "network"]) {
        let given = arguments!["train", train, "--events", marks, "-o", model, "--method", method];
        let (fit, trained) = heat.time(|| programs.sigdet(given));
        trained?;
        let (scan, scanned) =
            heat.time(|| programs.sigdet(arguments!["scan", model, test, "-o", events]));
        scanned?;
        let ours = number(&programs.script("peers/tasks.py", arguments![task, events])?[0], "f1")?;
        let theirs = number(peer, "f1")?;
        ensure!(ours > theirs - 0.05, "our F1 is {ours}, against {theirs}");

        let python = heat.through_python(arguments!["recordings", task, method])?;
        let chosen = format!(
            "`{method}` ({}), F1 {ours:.2} against {theirs:.2}",
            load_model(&model)?.method
        );
        let scanning = format!("scan {scanned_minutes} minutes");
        for (work, key, rust) in
            [("train on 3 minutes", "fit_seconds", fit), (&scanning, "scan_seconds", scan)]
        {
            let times = Times {
                peer: ("three PyTorch networks", number(peer, key)?),
                rust,
                python: Some(number(&python, key)?),
            };
            heat.print(&format!("{work}, {chosen}"), 2.0, times);
        }
    }
    Ok(())
}
