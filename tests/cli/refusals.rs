use super::*;

#[test]
fn bad_tables_are_named_with_the_place_and_leave_no_file() {
    let desk = Desk::with_windows();
    let lines: Vec<String> = desk.read("train.csv").lines().map(String::from).collect();
    let with_line_5 = |line: String| [&lines[..4], &[line], &lines[5..]].concat().join("\n");
    let shortened = lines[4].rsplit_once(',').unwrap().0;
    for (contents, words) in [
        (with_line_5(shortened.into()), &["bad.csv", "line 5"][..]),
        (with_line_5(format!("{shortened},NaN")), &["bad.csv", "line 5", "s15"]),
        (
            lines
                .iter()
                .filter(|line| !line.starts_with("1,"))
                .cloned()
                .collect::<Vec<_>>()
                .join("\n"),
            &["bad.csv", "one class"],
        ),
        (lines[..5].join("\n"), &["bad.csv", "too few examples"]),
        (String::new(), &["bad.csv", "empty"]),
    ] {
        desk.write("bad.csv", contents);
        desk.refuses("train bad.csv -o new.json --report new.html", 1, words);
    }
    desk.write("short.csv", "label,s0,s1\n0,1,2\n1,3,4\n");
    desk.refuses(
        "evaluate model.json short.csv --report new.html",
        1,
        &["short.csv", "2 real samples", "16"],
    );
    desk.refuses("score train.csv test.csv", 1, &["train.csv", "not a whole sigdet model"]);
    desk.refuses("show missing.json", 1, &["missing.json"]);
}

#[test]
fn settings_out_of_range_are_wrong_calls() {
    let desk = Desk::with_windows();
    for option in [
        "--pfa 0",
        "--pfa 1",
        "--pfa nan",
        "--confidence 2",
        "--sigma=-1",
        "--gamma inf",
        "--threads 0",
        "--method best",
    ] {
        desk.refuses(
            &format!("train train.csv -o new.json {option}"),
            2,
            &[option.split([' ', '=']).next().unwrap()],
        );
    }
    desk.refuses("train train.csv test.csv -o new.json", 2, &["one table"]);
    desk.write("a.csv", "start,end\n");
    desk.refuses("train a.wav b.wav --events a.csv -o new.json", 2, &["--noise"]);
}

#[test]
fn an_output_never_replaces_an_input_or_another_output() {
    let desk = Desk::with_windows();
    let before = (desk.read("train.csv"), desk.read("model.json"));
    desk.refuses("train train.csv -o ./train.csv", 1, &["overwrite the input"]);
    desk.refuses("train train.csv -o new --report ./new", 1, &["two outputs"]);
    desk.refuses("evaluate model.json test.csv --report model.json", 1, &["overwrite the input"]);
    desk.refuses(
        "calibrate model.json noise.csv --pfa 0.1 -o model.json",
        1,
        &["overwrite the input"],
    );
    desk.refuses("scan model.json train.csv -o train.csv", 1, &["overwrite the input"]);
    desk.refuses("tfr train.csv -o train.csv", 1, &["overwrite the input"]);
    assert_eq!((desk.read("train.csv"), desk.read("model.json")), before);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_a_closed_pipe_and_an_interrupt_leave_earlier_outputs_whole() {
    let desk = Desk::with_windows();
    let (before, names) = (desk.read("model.json"), desk.names());
    desk.refuses(
        "train train.csv -o model.json --method energy --report /dev/full",
        1,
        &["/dev/full"],
    );
    let limited = desk.shell(
        "trap '' XFSZ; ulimit -f 1; exec sigdet train train.csv -o model.json --method pooled",
    );
    assert!(limited.status.code() == Some(1) && messages(&limited).contains("model.json"));
    assert_eq!(messages(&desk.shell("sigdet score model.json test.csv | true")), "");
    assert!(
        !desk
            .shell(
                "timeout -s INT 0.2 sigdet train test.csv -o model.json --method wigner \
                 --selection cross-validation"
            )
            .status
            .success()
    );
    assert_eq!((desk.read("model.json"), desk.names()), (before, names));
}

#[cfg(target_os = "linux")]
#[test]
fn input_past_a_limit_is_refused_within_a_memory_cap() {
    let desk = Desk::new();
    desk.text("simulate recording -o . --seconds 60");
    let header = "{'descr': '<f8', 'fortran_order': False, 'shape': (100000000, 1000), }\n";
    desk.write(
        "claims.npy",
        [
            b"\x93NUMPY\x01\x00",
            &(header.len() as u16).to_le_bytes()[..],
            header.as_bytes(),
            &[0; 64],
        ]
        .concat(),
    );
    let row = ",1".repeat(70_000);
    desk.write("wide.csv", format!("0{row}\n1{row}\n").repeat(6));
    let capped =
        |arguments: &str| desk.shell(&format!("ulimit -d 200000; sigdet --threads 2 {arguments}"));
    for (arguments, cause) in [
        ("tfr train.wav -o all.npy", "time step"),
        ("tfr train.wav --bins 2000 -o all.npy", "memory"),
        ("train claims.npy -o m.json", "claims.npy"),
        ("train wide.csv -o m.json", "65536"),
        ("train train.wav --events train.csv --window 1e6 -o m.json", "--window"),
    ] {
        let output = capped(arguments);
        assert!(
            output.status.code() == Some(1) && messages(&output).replace(',', "").contains(cause),
            "{arguments}: {}",
            messages(&output)
        );
    }
    succeeded(capped("tfr train.wav --end 20 --kind spwvd -o minute.png"));
}
