//! Thresholds by hand, verdicts, and clips.

use super::*;

fn rows(text: &str) -> Vec<Vec<&str>> {
    text.lines().skip(1).map(|line| line.split(',').collect()).collect()
}

#[test]
fn a_threshold_from_the_curve_gives_its_figures_in_every_command() {
    let desk = Desk::with_song();
    let evaluate =
        |options: &str| desk.json(&format!("evaluate {options} test.wav --events test.csv"));
    let curve = evaluate("model.json")["kinds"][0]["curve"].clone();
    for point in [&curve[2], &curve[40]] {
        let threshold = number(point, "threshold");
        desk.text(&format!("calibrate model.json --threshold {threshold} -o set.json"));
        let [given, saved] =
            [&format!("model.json --threshold {threshold}"), "set.json"].map(evaluate);
        assert_eq!(given, saved);
        assert_eq!(
            [&given["precision"], &given["recall"]],
            [&point["precision"], &point["recall"]]
        );
        let events = desk.text(&format!("scan model.json test.wav --threshold={threshold}"));
        assert_eq!(
            rows(&events).len() as f64,
            number(&given, "hits") + number(&given, "false_alarms")
        );
    }
    assert!(desk.text("show set.json").contains("set by hand"));
    desk.refuses("scan model.json test.wav --threshold nan", 2, &["expected a number"]);
    desk.refuses("scan model.json test.wav --threshold owl=1", 1, &["no kind \"owl\""]);
    desk.refuses("calibrate model.json --threshold 1 --pfa 0.1 -o x.json", 2, &["no rate"]);
}

#[test]
fn a_checked_scan_goes_back_into_evaluate_train_and_clips() {
    let desk = Desk::with_song();
    let scanned = desk.text("scan model.json train.wav test.wav");
    let count = rows(&scanned).len();
    let verdict = |line: usize| match line {
        0 => "verdict",
        1 => "no",
        2 | 3 => "",
        _ => "yes",
    };
    let lines =
        scanned.lines().enumerate().map(|(line, text)| format!("{text},{}\n", verdict(line)));
    desk.write("checked.csv", lines.collect::<String>());

    let alone = desk.json("evaluate model.json test.wav train.wav --events checked.csv");
    let counts = ["hits", "false_alarms", "unchecked", "misses"].map(|key| number(&alone, key));
    assert_eq!(counts, [count as f64 - 3.0, 1.0, 2.0, 0.0]);
    let some = desk.json("evaluate model.json train.wav test.wav --events train.csv --marked some");
    assert!(some["precision"].is_null() && some["f1"].is_null() && number(&some, "recall") > 0.8);
    desk.refuses("evaluate model.json train.wav test.wav --events train.csv", 2, &["one for each"]);

    let marks = rows(&desk.read("train.csv")).len() + rows(&desk.read("test.csv")).len();
    let beside =
        desk.json("evaluate model.json train.wav test.wav --events train.csv checked.csv test.csv");
    let events = (number(&beside, "hits") + number(&beside, "misses")) as usize;
    assert!((marks..marks + 3).contains(&events), "{events} {marks}");
    desk.text("train train.wav test.wav --events checked.csv -o again.json --method eigen");

    assert_eq!(number(&desk.json("clips checked.csv -o clips"), "clips"), count as f64);
    assert_eq!(fs::read_dir(desk.path("clips/background")).unwrap().count(), 1);
    desk.refuses("clips checked.csv -o clips", 1, &["exists already"]);
    desk.refuses("train clips/event -o x.json", 1, &["lack background"]);
    desk.text("train clips --noise noise.wav -o clips.json --method eigen --report clips.html");
    assert!(desk.read("clips.html").contains("Marked examples"));
    assert!(number(&desk.json("evaluate clips.json test.wav --events test.csv"), "recall") > 0.7);
}

#[test]
fn a_clip_has_its_samples_and_stays_in_its_folder() {
    let desk = Desk::new();
    let ramp: String = (0..100).map(|sample| format!("{},{}\n", sample % 7, -sample)).collect();
    desk.write("two.csv", ramp);
    desk.write("marks.csv", "start,end,label\n1,2,../../up\n1,2,../../UP\n50,60,late\n");
    let files = desk.json("clips marks.csv two.csv --rate 10 --margin 0.1 -o out")["files"].clone();
    assert_eq!(
        files,
        serde_json::json!(["out/______up/two_1.000.wav", "out/______UP/two_1.000_2.wav"])
    );
    let clip =
        sigdet_io::Recording::open(&desk.path(files[0].as_str().unwrap()), &Default::default())
            .unwrap();
    let (source, mut values) = (clip.source(&[0, 1]).unwrap(), [0.0; 12]);
    source.read(1, 0, &mut values).unwrap();
    assert_eq!((source.sample_count(), values[0], values[11]), (12, -9.0, -20.0));
}
