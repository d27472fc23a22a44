//! Recordings of several channels, and marks of several kinds.

use sigdet_core::Random;

use super::*;
use crate::scanning::{columns, samples};

const RATE: &str = "--rate 8000";

/// Writes the channels side by side as an NPY file, and as raw samples beside it.
fn write_channels(desk: &Desk, name: &str, channels: &[Vec<f64>]) {
    let count = channels[0].len();
    let values: Vec<f64> =
        (0..count).flat_map(|sample| channels.iter().map(move |own| own[sample])).collect();
    let file = fs::File::create(desk.path(&format!("{name}.npy"))).unwrap();
    sigdet_io::write_npy(file, &values, &[count, channels.len()]).unwrap();
    desk.write(
        &format!("{name}.raw"),
        values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>(),
    );
}

/// A simulated recording, times a gain, with fresh noise.
fn channel(desk: &Desk, name: &str, gain: f64, seed: u64) -> Vec<f64> {
    let mut random = Random::new(seed, 0);
    samples(desk, &format!("{name}.wav"))
        .iter()
        .map(|&value| gain * f64::from(value) + 0.005 * random.normal())
        .collect()
}

fn with_channels(gains: &[f64]) -> Desk {
    let desk = Desk::new();
    desk.text("simulate recording -o . --seconds 60");
    for (name, first_seed) in [("train", 0), ("test", 10)] {
        let each =
            gains.iter().zip(first_seed..).map(|(&gain, seed)| channel(&desk, name, gain, seed));
        write_channels(&desk, name, &each.collect::<Vec<_>>());
    }
    desk
}

fn f1(desk: &Desk, recording: &str) -> f64 {
    number(&desk.json(&format!("evaluate model.json {recording} --events test.csv {RATE}")), "f1")
}

#[test]
fn near_copies_give_a_model_that_scans_stereo_and_mono_with_one_event_for_each_call() {
    let desk = with_channels(&[1.0, 0.7]);
    let trained = desk.json(&format!("train train.npy --events train.csv -o model.json {RATE}"));
    assert!(trained["channels"] == 1 && f1(&desk, "test.npy") > 0.9 && f1(&desk, "test.wav") > 0.9);
    let channels = |options: &str| {
        let mut labels =
            columns(&desk.text(&format!("scan model.json test.npy {RATE} {options}")), 1);
        labels.dedup();
        labels
    };
    assert_eq!(channels(""), ["all"]);
    assert_eq!(channels("--channel all"), ["1", "2"]);
}

#[cfg(unix)]
#[test]
fn all_channels_are_read_together_from_a_file_and_from_a_stream() {
    let desk = with_channels(&[0.0, 0.0, 1.0]);
    let trained = desk.json(&format!("train train.npy --events train.csv -o model.json {RATE}"));
    assert!(trained["channels"] == 3 && f1(&desk, "test.npy") > 0.9);
    let streamed =
        succeeded(desk.shell(&format!(
            "sigdet scan model.json - --raw f64 --raw-channels 3 {RATE} < test.raw"
        )));
    assert_eq!(
        columns(&streamed, 5),
        columns(&desk.text(&format!("scan model.json test.npy {RATE}")), 5)
    );
    desk.refuses("scan model.json test.wav -o events.csv", 1, &["test.wav", "3 channels"]);
}

#[test]
fn scan_and_evaluate_read_the_channel_that_training_read() {
    let desk = with_channels(&[0.0, 1.0]);
    desk.text(&format!(
        "train train.npy --events train.csv --channel 2 --method pooled -o model.json {RATE}"
    ));
    let scan = |options: &str| desk.text(&format!("scan model.json test.npy {RATE} {options}"));
    assert!(f1(&desk, "test.npy") > 0.8 && scan("") == scan("--channel 2"));
}

#[test]
fn one_model_finds_several_kinds_and_remembers_their_labels() {
    let desk = Desk::new();
    for (name, seed) in [("train", 0), ("test", 1)] {
        let (mut values, mut marks) =
            (Random::new(seed, 0).normals(60_000), String::from("start,end,label\n"));
        for (index, start) in (300..59_000).step_by(700).enumerate() {
            let (label, frequency) = [("=low", 0.5), ("high", 2.0), ("other", 1.2)][index % 3];
            (0..100).for_each(|step| values[start + step] += 3.0 * (frequency * step as f64).sin());
            marks += &format!("{},{},{label}\n", start as f64 / 1e3, (start + 100) as f64 / 1e3);
        }
        sigdet_io::write_wav(
            fs::File::create(desk.path(&format!("{name}.wav"))).unwrap(),
            &values,
            1000,
        )
        .unwrap();
        desk.write(&format!("{name}.csv"), marks);
    }
    let trained = desk.json(
        "train train.wav --events train.csv --label =low --label high -o model.json \
         --report train.html",
    );
    assert!(trained["kinds"][0]["label"] == "=low" && trained["kinds"][1]["threshold"].is_number());
    let events = desk.text("scan model.json test.wav --report scan.html");
    assert_eq!([",'=low,\n", ",high,\n"].map(|label| events.matches(label).count()), [28, 28]);

    let results = desk.json(
        "evaluate model.json test.wav train.wav --events test.csv train.csv --report test.html",
    );
    assert!(results["f1"] == 1.0 && results["overlap_f1"] == 1.0 && results["hits"] == 112);
    assert!(number(&results, "onset_error") < 0.01 && number(&results, "offset_error") < 0.01);
    assert!(results["kinds"][1]["hits"] == 56 && results["files"][1]["file"] == "train.wav");
    assert_eq!(
        desk.json("evaluate model.json test.wav --events test.csv --label high")["hits"],
        28
    );
    desk.refuses(
        "evaluate model.json test.wav --events test.csv --label other",
        1,
        &["no kind \"other\""],
    );
    desk.refuses(
        "train train.wav --events train.csv --label hihg -o new.json",
        1,
        &["\"hihg\"", "\"high\""],
    );
}
