use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use super::*;

/// The bytes before the samples in the WAV files that sigdet writes.
const HEADER: usize = 58;

pub(crate) fn samples(desk: &Desk, name: &str) -> Vec<f32> {
    fs::read(desk.path(name)).unwrap()[HEADER..]
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| f32::from_le_bytes(bytes))
        .collect()
}

fn pcm_wav(samples: &[f32], bytes: usize, data_size: usize) -> Vec<u8> {
    let (short, long) =
        (|value: usize| (value as u16).to_le_bytes(), |value: usize| (value as u32).to_le_bytes());
    let format = [
        &long(16)[..],
        &short(1),
        &short(1),
        &long(8000),
        &long(8000 * bytes),
        &short(bytes),
        &short(8 * bytes),
    ]
    .concat();
    let data: Vec<u8> = samples
        .iter()
        .flat_map(|sample| {
            ((sample * 2_f32.powi(31)) as i32).to_le_bytes().into_iter().skip(4 - bytes)
        })
        .collect();
    [b"RIFF", &long(36 + data_size)[..], b"WAVEfmt ", &format, b"data", &long(data_size), &data]
        .concat()
}

/// Each event's line without its file, or without its score too.
pub(crate) fn columns(events: &str, count: usize) -> Vec<String> {
    events
        .lines()
        .skip(1)
        .map(|line| line.split(',').skip(1).take(count).collect::<Vec<_>>().join(","))
        .collect()
}

#[test]
fn a_recording_is_learned_scanned_and_evaluated() {
    let desk = Desk::with_song();
    let results = desk.json("evaluate model.json test.wav --events test.csv --report test.html");
    assert!(
        number(&results, "recall") > 0.9
            && number(&results, "precision") > 0.9
            && number(&results, "false_alarms_per_hour") < 130.0
    );

    desk.text("scan model.json test.wav -o events.csv --report events.html");
    assert!(
        desk.read("events.csv").starts_with("file,channel,start,end,score,label,time\ntest.wav,1,")
    );
    assert!(
        ["Timeline", "Strongest events", "Most doubtful events"]
            .iter()
            .all(|title| desk.read("events.html").contains(title))
    );
    assert_eq!(desk.text("scan model.json test.wav --threads 1"), desk.read("events.csv"));
    for format in ["csv", "raven", "audacity"] {
        desk.text(&format!("scan model.json test.wav --format {format} -o own.txt"));
        assert_eq!(
            number(&desk.json("evaluate model.json test.wav --events own.txt"), "f1"),
            1.0,
            "{format}"
        );
    }
}

#[test]
fn every_copy_of_a_recording_gives_the_same_events() {
    let desk = Desk::with_song();
    let (samples, expected) = (samples(&desk, "test.wav"), desk.text("scan model.json test.wav"));
    for bytes in [2, 3] {
        desk.write("copy.wav", pcm_wav(&samples, bytes, bytes * samples.len()));
        assert_eq!(columns(&desk.text("scan model.json copy.wav"), 3), columns(&expected, 3));
    }
    let values: Vec<f64> = samples.iter().map(|&sample| sample.into()).collect();
    sigdet_io::write_npy(
        fs::File::create(desk.path("copy.npy")).unwrap(),
        &values,
        &[values.len()],
    )
    .unwrap();
    assert_eq!(
        columns(&desk.text("scan model.json copy.npy --rate 8000"), 4),
        columns(&expected, 4)
    );
    desk.refuses("scan model.json copy.npy -o events.csv", 1, &["copy.npy", "--rate"]);
}

#[test]
fn standard_input_gives_each_event_before_it_ends() {
    let desk = Desk::with_song();
    let expected = desk.text("scan model.json test.wav");
    let mut child = desk
        .command("scan model.json - --raw f32 --rate 8000")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut lines) = (
        child.stdin.take().unwrap(),
        BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap),
    );
    let bytes = fs::read(desk.path("test.wav")).unwrap();
    let (early, late) = bytes[HEADER..].split_at(1_000_001);
    input.write_all(early).unwrap();
    let first: Vec<String> = lines.by_ref().take(2).collect();
    input.write_all(late).unwrap();
    drop(input);
    assert_eq!(
        columns(&first.into_iter().chain(lines).collect::<Vec<_>>().join("\n"), 4),
        columns(&expected, 4)
    );
    assert!(child.wait().unwrap().success());
}

#[test]
fn faults_are_skipped_and_reported() {
    let desk = Desk::with_song();
    let mut values: Vec<f64> = samples(&desk, "noise.wav").into_iter().map(f64::from).collect();
    values[80_000..96_000].fill(0.0);
    (values[200_000], values[300_000]) = (f64::NAN, 30.0);
    sigdet_io::write_wav(fs::File::create(desk.path("faulty.wav")).unwrap(), &values, 8000)
        .unwrap();
    let output = desk.run("scan model.json faulty.wav");
    assert!(
        messages(&output).contains("skipped 2.") && messages(&output).contains("3 in all"),
        "{}",
        messages(&output)
    );
    assert_eq!(columns(&succeeded(output), 3), columns(&desk.text("scan model.json noise.wav"), 3));
}

#[test]
fn one_bad_file_is_named_and_the_rest_are_scanned() {
    let desk = Desk::with_song();
    desk.write("cut.wav", &fs::read(desk.path("test.wav")).unwrap()[..30]);
    fs::copy(desk.path("test.wav"), desk.path("=1+1.wav")).unwrap();
    let output = desk.run("scan model.json train.wav cut.wav =1+1.wav -o events.csv");
    assert!(output.status.code() == Some(1) && messages(&output).contains("error: cut.wav"));
    assert_eq!(desk.read("events.csv"), desk.text("scan model.json train.wav =1+1.wav"));
    assert!(desk.read("events.csv").contains("\n'=1+1.wav,"));
}

#[cfg(unix)]
#[test]
fn an_interrupted_scan_resumes_without_losing_or_repeating_an_event() {
    let desk = Desk::with_song();
    // The scan waits at a pipe that nobody writes to.
    succeeded(desk.shell("mkfifo last.wav"));
    let command = "scan model.json train.wav test.wav last.wav -o events.csv --threads 1";
    let mut child = desk.command(command).spawn().unwrap();
    let journal = || fs::read_to_string(desk.path("events.csv.sigdet-resume")).unwrap_or_default();
    while journal().matches("}\n").count() < 2 && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(!desk.path("events.csv").exists());

    // One line is cut short, and the pipe becomes a recording.
    desk.write("events.csv.sigdet-resume", &journal()[..journal().len() - 20]);
    succeeded(desk.shell("rm last.wav; cp test.wav last.wav"));
    assert!(messages(&desk.run(command)).contains("finished 1 of these 3"));
    assert_eq!(desk.read("events.csv"), desk.text("scan model.json train.wav test.wav last.wav"));
    assert_eq!(journal(), "");
}

#[cfg(target_os = "linux")]
#[test]
fn a_long_recording_needs_no_more_memory_than_a_short_one() {
    let desk = Desk::with_windows();
    // Ten hours at 8 kHz, which take 2.3 GB as numbers and nothing on disk.
    let size = 10 * 3600 * 8000 * 2;
    desk.write("long.wav", pcm_wav(&[], 2, size));
    fs::File::options()
        .append(true)
        .open(desk.path("long.wav"))
        .unwrap()
        .set_len(44 + size as u64)
        .unwrap();
    for input in ["long.wav", "- --raw s16 --rate 8000"] {
        let output = desk.shell(&format!(
            "ulimit -d 60000; tail -c +45 long.wav | sigdet scan model.json {input} --threads 2"
        ));
        assert!(
            output.status.success() && messages(&output).contains("skipped 36000 s"),
            "{}",
            messages(&output)
        );
    }
}

#[test]
fn a_label_picks_its_marks_and_a_promise_needs_enough_background() {
    let desk = Desk::with_song();
    let marks: String = desk
        .read("train.csv")
        .lines()
        .skip(1)
        .map(|line| format!("{}\tcall\n", line.replace(',', "\t")))
        .collect();
    desk.write("labels.txt", format!("{marks}0.1\t0.2\tcough\n500\t501\tcall\n"));
    let output =
        desk.run("train train.wav --events labels.txt --label call -o picked.json --method pooled");
    assert!(
        messages(&output).contains("dropped 1 mark")
            && desk.read("picked.json").replace("\"call\"", "\"\"") == desk.read("model.json")
    );

    desk.refuses(
        "train train.wav --events train.csv --false-alarms-per-hour 1 -o new.json",
        1,
        &["train.wav", "hours of background"],
    );
    desk.text("calibrate model.json noise.wav --false-alarms-per-hour 200 -o held.json");
    assert!(desk.text("show held.json").contains("at most 200 false alarms"));
}
