use super::*;

#[test]
fn training_evaluating_and_scoring_agree() {
    let desk = Desk::with_windows();
    let trained = desk.json("train train.csv -o model.json --method eigen");
    let shown = desk.json("show model.json");
    assert!(number(&trained, "fit_seconds") > 0.0 && trained["threshold"] == shown["threshold"]);
    assert_eq!((&shown["method"], number(&shown, "taps")), (&"eigen".into(), 16.0));
    assert!((1.0..=3.0).contains(&number(&shown, "rank")));

    let results = desk.json("evaluate model.json test.csv");
    assert!(
        number(&results, "error") < 0.11
            && number(&results, "auc") > 0.95
            && number(&results, "score_seconds") > 0.0
    );
    let scores = desk.text("score model.json test.csv");
    assert!(scores.starts_with("score,detected\n"));
    // The classes alternate, noise first.
    let rate = |first: usize| {
        scores.lines().skip(first).step_by(2).filter(|line| line.ends_with(",1")).count() as f64
            / 2000.0
    };
    assert_eq!([rate(1), rate(2)], [number(&results, "pfa"), number(&results, "pd")]);

    let unlabelled: Vec<String> =
        desk.read("test.csv").lines().map(|line| line.split_once(',').unwrap().1.into()).collect();
    desk.write("bare.csv", unlabelled.join("\n"));
    assert_eq!(desk.text("score model.json bare.csv"), scores);
}

#[test]
fn the_wigner_report_has_its_figures_and_keeps_names_as_text() {
    let desk = Desk::with_windows();
    desk.text("train train.csv -o model.json --method wigner --report train.html");
    let page = desk.read("train.html");
    for title in [
        "ROC",
        "Scores",
        "Error against the number of cells",
        "Learned reference",
        "No false-alarm rate is promised",
    ] {
        assert!(page.contains(title), "{title}");
    }
    if cfg!(unix) {
        desk.write("<script>.csv", desk.read("test.csv"));
        desk.text("evaluate model.json <script>.csv --report test.html");
        assert!(
            desk.read("test.html").contains("&lt;script&gt;.csv")
                && !desk.read("test.html").contains("<script")
        );
    }
}

#[test]
fn a_promise_is_made_renewed_and_shown() {
    let desk = Desk::with_windows();
    desk.refuses(
        "train train.csv -o new.json --pfa 0.01",
        1,
        &["train.csv", "299", "support a rate of 0.0212"],
    );
    desk.text("calibrate model.json noise.csv --pfa 0.01 -o held.json");
    assert!(desk.text("show held.json").contains("at most 0.01"));
    assert!(number(&desk.json("evaluate held.json noise.csv"), "pfa") < 0.01);
    assert_eq!(number(&desk.json("calibrate held.json test.csv -o again.json"), "pfa"), 0.01);
}

#[test]
fn known_signals_and_subspaces_are_read_as_rows_or_columns() {
    let desk = Desk::new();
    desk.text("simulate semiparam -o . --per-class 100");
    desk.write("column.csv", "0\n0\n5\n");
    desk.write("subspace.csv", "0\n0\n2\n");
    let threshold = |known| {
        number(
            &desk.json(&format!(
                "train train.csv -o m.json --method semiparam-hard --sigma 3 --pfa 0.01 {known}"
            )),
            "threshold",
        )
    };
    assert_eq!(
        threshold("--signal signal.csv"),
        threshold("--signal column.csv --subspace subspace.csv")
    );
    assert_eq!(
        number(&desk.json("train train.csv -o m.json --method svm --gamma 0.1 --c 1"), "threshold"),
        0.0
    );
    desk.write("short.csv", "0,5\n");
    desk.refuses("train train.csv -o n.json --signal short.csv", 1, &["--signal has 2", "3 real"]);
    desk.refuses("train train.csv -o n.json --method semiparam", 1, &["needs --signal"]);
}

#[test]
fn a_detector_that_would_never_detect_is_not_saved() {
    let desk = Desk::new();
    let rows: String = (0..40).map(|row| format!("{},{}\n", u8::from(row < 5), row + 1)).collect();
    desk.write("quiet.csv", format!("label,s0\n{rows}"));
    desk.refuses("train quiet.csv -o model.json --method energy", 1, &["chance", "--method"]);
}

#[test]
fn data_in_another_unit_is_noticed() {
    let desk = Desk::with_windows();
    desk.write("micro.csv", format!("{}\n", ["1e6"; 16].join(",")));
    assert!(
        messages(&desk.run("score model.json micro.csv")).contains("far from the training level")
    );
    assert_eq!(messages(&desk.run("score model.json test.csv")), "");
}

#[test]
fn power_gives_the_published_check_values() {
    let desk = Desk::new();
    assert!(
        (number(&desk.json("power --detector energy --complex --pd 0.9 --pfa 1e-6"), "snr_db")
            - 13.18349)
            .abs()
            < 1e-5
    );
    assert!((number(&desk.json("power --complex --snr 8 --pfa 0.01"), "pd") - 0.8899).abs() < 1e-4);
    assert!((number(&desk.json("power --complex --snr 8 --pd 0.8899"), "pfa") - 0.01).abs() < 1e-5);
    desk.refuses("power --pd 0.9", 2, &["exactly two"]);
}
