//! Tables of several channels, and of several kinds of signal.

use sigdet_core::Random;

use super::*;

/// A `.ts` file of two channels. The first label is noise, and each other has its own tone, which
/// is in the second channel.
fn archive(labels: &[&str], each: usize, seed: u64) -> String {
    let mut random = Random::new(seed, 0);
    let mut text = "# Simulated.\n@problemName Tones\n@classLabel true\n@data\n".to_owned();
    for window in 0..labels.len() * each {
        let (class, phase) = (window % labels.len(), 7.0 * random.uniform());
        for size in [0.0, if class == 0 { 0.0 } else { 1.5 }] {
            let sample = |time: usize| {
                let tone = size * (0.7 * (class * time) as f64 + phase).sin();
                format!("{:.3}", tone + random.normal())
            };
            text += &((0..40).map(sample).collect::<Vec<_>>().join(",") + ":");
        }
        text += &format!("{}\n", labels[class]);
    }
    text
}

#[test]
fn several_kinds_beside_noise_share_one_promise() {
    let (desk, labels) = (Desk::new(), ["wind", "=owl", "Frog"]);
    desk.write("train.ts", archive(&labels, 150, 0));
    desk.write("test.ts", archive(&labels, 500, 1));
    for method in ["auto", "pooled", "eigen"] {
        let options = format!("--positive frog --positive =owl --pfa 0.05 --method {method}");
        let trained = desk.json(&format!("train train.ts -o model.json {options} --report r.html"));
        assert_eq!(trained["positive"], serde_json::json!(["Frog", "=owl"]));
        assert_eq!(trained["channels"], 2);

        let results = desk.json("evaluate model.json test.ts --report r.html");
        assert!(number(&results, "accuracy") > 0.93 && number(&results, "pfa") < 0.05, "{results}");
        assert_eq!(results["confusion"]["labels"], serde_json::json!(["wind", "Frog", "=owl"]));
        let scores = desk.text("score model.json test.ts");
        assert!(scores.starts_with("score,detected,label,probability\n"));
        let counts = results["confusion"]["counts"].as_array().unwrap();
        let taken_for_owls: u64 = counts.iter().map(|row| row[2].as_u64().unwrap()).sum();
        assert_eq!(scores.matches(",1,'=owl,").count() as u64, taken_for_owls);
    }
    desk.write("others.ts", archive(&["a", "b"], 5, 2));
    desk.refuses("evaluate model.json others.ts", 1, &["others.ts", "the model's kinds are"]);
    desk.write("flat.csv", vec!["1"; 80].join(",") + "\n");
    desk.refuses("score model.json flat.csv", 1, &["flat.csv"]);
}

#[test]
fn without_a_label_for_noise_each_window_is_given_a_kind() {
    let desk = Desk::new();
    desk.write("train.ts", archive(&["1", "2", "3"], 30, 0));
    desk.write("test.ts", archive(&["1", "2", "3"], 100, 1));
    let trained = desk.json("train train.ts -o model.json --report r.html");
    let accuracy = number(&desk.json("evaluate model.json test.ts"), "accuracy");
    assert!(accuracy > 0.9 && (number(&trained["held_out"], "accuracy") - accuracy).abs() < 0.1);
    assert!(!desk.text("score model.json test.ts").contains(",0,"));
    desk.refuses("train train.ts -o x.json --pfa 0.1", 1, &["need noise", "--positive"]);
    desk.refuses("calibrate model.json test.ts -o x.json --pfa 0.1", 1, &["taught no noise"]);
}

#[test]
fn a_model_remembers_which_label_is_the_signal() {
    let desk = Desk::new();
    desk.write("train.ts", archive(&["1", "2"], 30, 0));
    desk.refuses("train train.ts -o model.json", 1, &["--positive"]);
    desk.write("slip.ts", desk.read("train.ts").replacen(":2\n", ":22\n", 1));
    desk.refuses("train slip.ts -o model.json", 1, &["only window 2 is labelled \"22\""]);
    desk.text("train train.ts -o model.json --positive 2");
    for labels in [["1", "2"], ["0", "1"]] {
        desk.write("test.ts", archive(&labels, 50, 1));
        assert!(number(&desk.json("evaluate model.json test.ts"), "auc") > 0.95);
    }
    // Alone, a 1 would mean signal.
    desk.write("noise.ts", archive(&["1"], 50, 1));
    assert_eq!(desk.json("evaluate model.json noise.ts")["noise_windows"], 50);
}

#[test]
fn a_bad_line_of_an_archive_is_named() {
    let desk = Desk::new();
    for (line, cause) in [
        ("1,2:3,4:a", "2 channels of 40 samples"),
        ("1,?:3,4:a", "\"?\" is no number"),
        ("1,2:3,4", "label is missing"),
    ] {
        desk.write("bad.ts", archive(&["0", "1"], 5, 0) + line);
        desk.refuses("train bad.ts -o x.json", 1, &["bad.ts", "line 15", cause]);
    }
}
