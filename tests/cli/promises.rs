//! What is printed is about the model that was saved, and is said once.

use sigdet_core::Random;

use super::scanning::samples;
use super::*;

fn write_wav(desk: &Desk, name: &str, values: &[f64]) {
    sigdet_io::write_wav(fs::File::create(desk.path(name)).unwrap(), values, 8000).unwrap();
}

#[test]
fn calibrating_on_what_was_trained_on_is_refused() {
    let desk = Desk::with_windows();
    desk.refuses(
        "calibrate model.json train.csv --pfa 0.05 -o new.json",
        1,
        &["train.csv", "training saw"],
    );
    let both = desk.json("calibrate model.json noise.csv train.csv --pfa 0.05 -o new.json");
    let alone = desk.json("calibrate model.json noise.csv --pfa 0.05 -o new.json");
    assert_eq!(both["threshold"], alone["threshold"]);

    let command =
        "calibrate model.json train.wav --events train.csv --false-alarms-per-hour 900 -o new.json";
    Desk::with_song().refuses(command, 1, &["train.wav", "training saw"]);
}

#[test]
fn labels_that_nothing_can_learn_are_refused_with_causes() {
    let (desk, mut random) = (Desk::new(), Random::new(1, 0));
    let row = |row: usize| format!("{},{},{}\n", row % 2, random.normal(), random.normal());
    desk.write("random.csv", format!("label,s0,s1\n{}", (0..400).map(row).collect::<String>()));
    for options in ["", "--pfa 0.05"] {
        let command = format!("train random.csv -o model.json --report page.html {options}");
        desk.refuses(&command, 1, &["random.csv", "no better than chance", "--label-column"]);
    }
}

#[test]
fn training_prints_the_errors_of_the_saved_threshold() {
    let desk = Desk::new();
    desk.text("simulate srm -o . --per-class 1000");
    let trained = desk.json("train train.csv -o model.json --method eigen --pfa 0.01");
    let tested = desk.json("evaluate model.json test.csv");
    let missed = number(&trained["candidates"][0], "misses") / 1000.0;
    assert!(
        missed > 0.25 && (1.0 - missed - number(&tested, "pd")).abs() < 0.06,
        "{missed} {tested}"
    );
    assert!((number(&trained["held_out"], "pd") + missed - 1.0).abs() < 1e-9);
    assert!(
        number(&trained["held_out"], "pfa") < 0.02 && trained["held_out"]["pd_interval"].is_array()
    );
}

#[test]
fn an_unlike_background_is_named_in_the_output_the_json_and_the_report() {
    let desk = Desk::with_song();
    desk.text("calibrate model.json noise.wav --false-alarms-per-hour 600 -o held.json");
    let loud: Vec<f64> =
        samples(&desk, "test.wav").into_iter().map(|own| 30.0 * f64::from(own)).collect();
    write_wav(&desk, "loud.wav", &loud);
    let command = "scan held.json test.wav loud.wav -o events.csv --report events.html";
    let output = desk.run(command);
    assert!(
        messages(&output).contains("loud.wav: its background is unlike"),
        "{}",
        messages(&output)
    );
    assert!(succeeded(output).contains("in 1 of the files"));
    assert!(desk.read("events.html").contains("30 dB louder"));
    assert_eq!(desk.json(command)["unlike_background"], serde_json::json!(["loud.wav"]));
}

#[cfg(unix)]
#[test]
fn more_files_than_may_be_open_work_and_each_kind_of_note_comes_once() {
    let (desk, mut random) = (Desk::new(), Random::new(1, 0));
    for file in 0..300 {
        let mut values = random.normals(4000);
        (0..80).for_each(|sample| values[2000 + sample] += 4.0 * (sample as f64).sin());
        write_wav(&desk, &format!("{file}.wav"), &values);
        desk.write(&format!("{file}.csv"), "start,end\n0.25,0.26\n0.25,0.26\n9,9.1\n");
    }
    let output = desk.shell(
        "ulimit -n 200
         sigdet train *.wav --events *.csv --method eigen -o model.json --report page.html
         sigdet evaluate model.json *.wav --events *.csv --json > results.json",
    );
    let notes = messages(&output);
    succeeded(output);
    assert!(notes.lines().count() == 4 && notes.contains("and 296 more"), "{notes}");
    assert_eq!(desk.read("page.html").matches("with an identical one").count(), 1);
    let results: Value = serde_json::from_str(&desk.read("results.json")).unwrap();
    assert!(number(&results, "f1") > 0.99 && results["notes"].as_array().unwrap().len() == 600);
}

/// A scan that waits at a pipe among its inputs, once it has finished `a.wav` and `b.wav`. A
/// second thread could take up the pipe in the middle of another file, and never finish that.
#[cfg(unix)]
const WAITING_SCAN: &str = "
    cp test.wav a.wav; cp train.wav b.wav; mkfifo pipe
    sigdet scan model.json a.wav b.wav pipe -o events.csv --threads 1 & scan=$!
    for try in $(seq 6000); do
        [ \"$(grep -c scans events.csv.sigdet-resume)\" = 2 ] && break || sleep 0.05
    done 2> /dev/null
";

#[cfg(unix)]
#[test]
fn a_resume_outlasts_an_absent_drive_and_scans_again_what_has_changed() {
    let desk = Desk::with_song();
    let script = format!(
        "{WAITING_SCAN}
        sigdet scan model.json test.wav -o events.csv 2> second.txt || true
        kill -9 $scan; wait $scan || true
        touch -r b.wav then; cat noise.wav > b.wav; touch -r then b.wav
        sigdet scan model.json gone/a.wav gone/b.wav -o events.csv 2> /dev/null || true
        sigdet scan model.json test.wav gone/b.wav -o events.csv 2> /dev/null || true
        sigdet scan model.json a.wav b.wav -o events.csv"
    );
    let output = desk.shell(&script);
    assert!(messages(&output).contains("finished 1 of these 2 files"), "{}", messages(&output));
    assert!(desk.read("second.txt").contains("another scan is writing this"));
    assert_eq!(desk.read("events.csv"), desk.text("scan model.json a.wav b.wav"));
    assert!(!desk.path("events.csv.sigdet-resume").exists());
}
