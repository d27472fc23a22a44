//! Folders, clocks, and files that go on from each other.

use super::*;

const RATE: usize = 8000;

impl Desk {
    /// Writes some samples of `test.wav` as another file.
    fn cut(&self, name: &str, samples: std::ops::Range<usize>) {
        let source = sigdet_io::Recording::open(&self.path("test.wav"), &Default::default());
        let mut values = vec![0.0; samples.len()];
        source.unwrap().source(&[0]).unwrap().read(0, samples.start as u64, &mut values).unwrap();
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        sigdet_io::write_wav(fs::File::create(self.path(name)).unwrap(), &values, RATE as u32)
            .unwrap();
    }

    /// The cells of the rows that a scan prints.
    fn scanned(&self, arguments: &str) -> Vec<Vec<String>> {
        let text = self.text(&format!("scan model.json {arguments}"));
        text.lines().skip(1).map(|line| line.split([',', '\t']).map(Into::into).collect()).collect()
    }
}

#[test]
fn files_without_a_gap_give_the_events_of_one_file() {
    let desk = Desk::with_song();
    desk.cut("20240501_235930.wav", 0..60 * RATE);
    // Files of a second, so that many joins cut an event, in a folder for each date.
    for second in 0..60 {
        let name = match second {
            ..30 => format!("card/2024-05-01/A_20240501_2359{}.wav", 30 + second),
            _ => format!("card/2024-05-02/A_20240502_0000{:02}.wav", second - 30),
        };
        desk.cut(&name, second * RATE..(second + 1) * RATE);
    }
    desk.write("card/CONFIG.TXT", "Sample rate (Hz) : 8000\nGain : Medium\n");
    let (whole, parts) = (desk.scanned("20240501_235930.wav"), desk.scanned("card"));
    let score_and_time = |rows: &[Vec<String>]| {
        rows.iter()
            .map(|row| (row[4].parse::<f64>().unwrap() as f32, row[6].clone()))
            .collect::<Vec<_>>()
    };
    assert_eq!(score_and_time(&parts), score_and_time(&whole));
    let seconds = |row: &Vec<String>, column: usize| row[column].parse::<f64>().unwrap();
    assert!(parts.iter().all(|row| (0.0..1.0).contains(&seconds(row, 2))));
    assert!(parts.iter().any(|row| seconds(row, 3) > 1.0));
    assert_eq!(desk.scanned("card/*/*.WAV card/CONFIG.TXT"), parts);

    let summary = desk.json("scan model.json card -o events.csv --report scan.html");
    let after_midnight = whole.iter().filter(|row| row[6].starts_with("2024-05-02T00")).count();
    let (hour, date) = (&summary["by_hour"][0], &summary["by_date"][1]);
    assert_eq!((&hour["hour"], &date["date"]), (&0.into(), &"2024-05-02".into()));
    assert_eq!([&hour["events"], &date["events"]], [after_midnight; 2]);
    assert!((number(hour, "hours") * 3600.0 - 30.0).abs() < 0.2);
    assert!(desk.read("scan.html").contains("By hour of day"));

    let raven = desk.scanned("card --format raven");
    for (row, own) in raven.iter().zip(&whole) {
        assert!(
            (seconds(row, 3) - seconds(own, 2)).abs() < 1e-6
                && PathBuf::from(&row[7]).is_absolute()
        );
    }
}

#[test]
fn files_of_other_recorders_or_after_a_gap_are_scanned_apart() {
    let desk = Desk::with_song();
    let first = &desk.scanned("test.wav")[4];
    let middle = ((first[2].parse::<f64>().unwrap() + first[3].parse::<f64>().unwrap()) / 2.0
        * RATE as f64) as usize;
    let crosses = |[earlier, later]: [&str; 2]| {
        desk.cut(earlier, middle - 2 * RATE..middle);
        desk.cut(later, middle..middle + 2 * RATE);
        desk.scanned(&format!("{later} {earlier}"))
            .iter()
            .any(|row| row[3].parse::<f64>().unwrap() > 2.01)
    };
    assert!(crosses(["a/20240501_053000.wav", "a/20240501_053002.wav"]));
    assert!(!crosses(["a/20240501_053000.wav", "a/20240501_053003.wav"]));
    assert!(!crosses(["a/20240501_053000.wav", "b/20240501_053002.wav"]));
    assert!(!crosses(["a/S1_20240501_053000.wav", "a/S2_20240501_053002.wav"]));
}

#[test]
fn annotations_are_found_beside_recordings_in_a_folder_or_by_their_dates() {
    let desk = Desk::with_song();
    let f1 =
        |arguments: &str| number(&desk.json(&format!("evaluate model.json {arguments}")), "f1");
    let (expected, marks) = (f1("test.wav --events test.csv"), desk.read("test.csv"));
    assert_eq!(f1("test.wav"), expected);

    desk.cut("sound/north/20240501_053000.wav", 0..60 * RATE);
    desk.cut("sound/south/20240501_053000.wav", 0..30 * RATE);
    fs::create_dir_all(desk.path("tables/north")).unwrap();
    desk.write("tables/north/20240501_053000_labels.txt", &marks);
    desk.write("tables/README.txt", "Marked in May.");
    assert_eq!(f1("sound --events tables"), expected);
    desk.refuses("evaluate model.json sound", 2, &["annotations beside them"]);

    desk.write("sound/north/20240501_053000.Table.1.selections.txt", &marks);
    desk.text("scan model.json sound/south -o sound/south/20240501_053000.csv");
    let output = desk.run("evaluate model.json sound --json");
    assert!(
        messages(&output).contains("south/20240501_053000.wav: left it out"),
        "{}",
        messages(&output)
    );
    assert_eq!(f1("sound"), expected);

    let dated = |line: &str| {
        line.split(',')
            .map(|time| format!("2024-05-01 05:30:{:012.9}", time.parse::<f64>().unwrap()))
            .collect::<Vec<_>>()
            .join(",")
    };
    let rows: Vec<String> = marks.lines().skip(1).map(dated).collect();
    desk.write("dates.csv", format!("start,end\n{}\n", rows.join("\n")));
    desk.cut("parts/20240501_053000.wav", 0..30 * RATE);
    desk.cut("parts/20240501_053030.wav", 30 * RATE..60 * RATE);
    assert!((f1("parts --events dates.csv") - expected).abs() < 0.05);
}

#[test]
fn a_column_of_flags_is_the_marks_and_never_a_channel() {
    let desk = Desk::new();
    let mut random = sigdet_core::Random::new(0, 0);
    let row = |row: usize| {
        let is_event = row % 400 >= 360;
        let value = random.normal() + if is_event { 4.0 * (row as f64).sin() } else { 0.0 };
        // A logger that skips a second now and then.
        let second = row + row / 100;
        let time =
            format!("2020-03-09 {:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60);
        format!("{time};{value};{};{}\n", u8::from(is_event), u8::from(row % 400 == 360))
    };
    desk.write(
        "log.csv",
        "datetime;current;anomaly;change\n".to_owned() + &(0..12_100).map(row).collect::<String>(),
    );
    let trained = desk.json("train log.csv --event-column anomaly --method eigen -o model.json");
    assert_eq!(trained["channels"], 1);
    assert!(number(&desk.json("evaluate model.json log.csv --event-column anomaly"), "f1") > 0.9);
    let found = desk.scanned("log.csv");
    assert!(found.last().unwrap()[6].starts_with("2020-03-09T03:2"), "{found:?}");
}

#[test]
fn damage_and_labels_that_match_nothing_are_told() {
    let desk = Desk::with_song();
    let whole = fs::read(desk.path("test.wav")).unwrap();
    desk.write("cut.wav", &whole[..whole.len() / 2]);
    let output = desk.run("scan model.json cut.wav -o events.csv");
    assert!(messages(&output).contains("truncated") && succeeded(output).contains("damage"));
    assert_eq!(desk.json("scan model.json cut.wav -o events.csv")["damaged_files"][0], "cut.wav");

    desk.write("latin.csv", b"start,end,label\n1,2,m\xe9sange\n3,4,merle\n");
    desk.refuses("evaluate model.json test.wav --events latin.csv --label owl", 1, &["\"merle\""]);
    desk.refuses("evaluate model.json test.wav --events latin.csv --label mésange", 1, &["UTF-8"]);
    desk.write("a.m4a", b"\0\0\0\x20ftypM4A ");
    desk.refuses("scan model.json a.m4a", 1, &["M4A"]);
    desk.refuses("scan model.json *.flac", 1, &["no file matches"]);
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf_8_stay_apart() {
    use std::os::unix::ffi::OsStrExt;
    let desk = Desk::with_song();
    fs::create_dir(desk.path("card")).unwrap();
    for name in [b"\xe8.wav", b"\xe9.wav"] {
        fs::copy(desk.path("test.wav"), desk.path("card").join(std::ffi::OsStr::from_bytes(name)))
            .unwrap();
    }
    let names: std::collections::BTreeSet<_> =
        desk.scanned("card").into_iter().map(|row| row[0].clone()).collect();
    assert!(names.iter().eq(["card/\\xe8.wav", "card/\\xe9.wav"]), "{names:?}");
}
