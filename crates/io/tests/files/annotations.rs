use std::path::Path;

use sigdet_core::Mark;
use sigdet_io::*;

use crate::support::*;

const RAVEN: &str = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)";

fn times(marks: &[Mark]) -> Vec<(f64, f64)> {
    marks.iter().map(|mark| (mark.span.start, mark.span.end)).collect()
}

fn read(text: &str, options: &AnnotationOptions) -> Result<Annotations, Error> {
    with_file("marks.txt", text, |path| read_annotations(path, options))
}

#[test]
fn spans_are_read_in_every_usual_form() {
    for text in [
        "start,end\n1.5,2\n3661.25,3662\n",
        "Night 3\n\nSTOP;Onset;\n2;1,5;\n3662;3661,25;\n;;\n",
        ",onset_s,offset_s,note\n0,1.5,2,\"a, \"\"b\"\"\nc\"\n1,3661.25,3662\n",
        "onset\tduration\n1.5\t0.5\n3661.25\t0.75\n",
        "start,end\n0:00:01.5,0:00:02\n1:01:01.25,01:01:02\n",
        "start,end\n0:01.5,0:02\n61:01.25,61:02\n",
        "Start (ms),End (ms)\n1500,2000\n3661250,3662000\n",
        "start,end\nms,ms\n1500,2000\n3661250,3662000\n",
        "\"Begin.Time..s.\" \"End.Time..s.\"\n\"1\" 1.5 2\n\"2\" 3661.25 3662\n",
        "# start end\n1.5 2\n3661.25 3662\n",
        "1.5,2\n3661.25,3662\n",
        "1.5\t2\tstart\n3661.25\t3662\t\n",
        "1,500000\t2,000000\t\"\n3661,250000\t3662,000000\t\"\n",
        "1.5\t2\t3, 4 or 5\n3661.25\t3662\t6 7\n",
        "peaks\tstart\tend\n1,2,3\t1.5\t2\n1,234\t3661.25\t3662\n",
        "note\tstart\tend\n0,5\t1.5\t2\n3,4\t3661.25\t3662\n",
        "start\u{a0};end\n1,5\u{a0};2\n3\u{a0}661,25;3\u{202f}662\n",
        "1.5\u{a0}2\n3661.25\u{a0}3662\n",
        "start_sample,end_sample\n150,200\n366125,366200\n",
        "sample_start,sample_count\n150,50\n366125,75\n",
    ] {
        let events = marks(text).unwrap_or_else(|error| panic!("{error}\n{text}")).marks;
        assert_eq!(times(&events), [(1.5, 2.0), (3661.25, 3662.0)], "{text}");
    }
}

#[test]
fn points_are_read() {
    for text in [
        "time\n1.5\n4\n",
        "1.5\n4\n",
        "1.5,V\n4,V\n",
        ",R\n0,1.5\n1,4\n",
        "onset\tduration\ttrial_type\n1.5\tn/a\tgo\n4\t0\tn/a\n",
        "Sample #,Type\n150,N\n400,V\n",
        "   Time   Sample #  Type  Sub Chan  Num\tAux\n 0:00.090  9  +  0  0  0\t(B x\n 0:01.5  150  N  0 0 0\n[1:00:04 1/1/2000]  400  V  0 0 0\n",
        "1.5\t1.5\tcall\n\\\t200.0\t900.0\n4\t4\tcall\n\\\t-1\t-1\n",
    ] {
        assert_eq!(times(&marks(text).unwrap().marks), [(1.5, 1.5), (4.0, 4.0)], "{text}");
    }
    assert_noted(&marks("start,fin\n1,2\n").unwrap().notes, "as points");
}

#[test]
fn a_raven_selection_in_two_views_is_one_event() {
    let rows = "1\tWaveform 1\t1\t1.5\t2\n1\tSpectrogram 1\t1\t1.5\t2\n\
                2\tWaveform 1\t1\t3\t4\n2\tSpectrogram 1\t1\t3\t4\n";
    assert_eq!(times(&marks(format!("{RAVEN}\n{rows}")).unwrap().marks), [(1.5, 2.0), (3.0, 4.0)]);
}

#[test]
fn marks_are_sorted_merged_and_limited_but_overlaps_stay() {
    let mut read =
        marks("start,end\n5,6\n1,2\n1.5,2.5\n1,2\n2.5,3\n9,10.5\n11,12\n-0.5,1\n").unwrap();
    read.limit_to(10.0);
    assert_eq!(
        times(&read.marks),
        [(0.0, 1.0), (1.0, 2.0), (1.5, 2.5), (2.5, 3.0), (5.0, 6.0), (9.0, 10.0)]
    );
    for words in [
        "sorted",
        "merged 1 mark",
        "dropped 1 mark past the end",
        "short at the end",
        "at the start",
    ] {
        assert_noted(&read.notes, words);
    }
}

#[test]
fn labels_number_the_kinds() {
    let text = "start,end,Species\n1,2,Owl\n3,4,a\n5,6,owl\n7,8,A\n";
    let labels = |labels: &[&str]| AnnotationOptions {
        labels: labels.iter().map(|&label| label.into()).collect(),
        ..Default::default()
    };
    let classes = |read: &Annotations| read.marks.iter().map(|mark| mark.class).collect::<Vec<_>>();
    let all = marks(text).unwrap();
    assert_eq!(classes(&all), [0; 4]);
    assert_noted(&all.notes, "\"A\", \"Owl\", \"a\", \"owl\"; --label");
    let picked = read(text, &labels(&["A", "owl"])).unwrap();
    assert_eq!((classes(&picked), picked.other_labels), (vec![1, 2, 1, 0], vec!["a".into()]));

    assert_refused(read("start,end\n1,2\n", &labels(&["owl"])), "no labels");
    let lenient = AnnotationOptions { takes_unlabelled: true, ..labels(&["owl"]) };
    assert_eq!(classes(&read("start,end\n1,2\n", &lenient).unwrap()), [0]);
}

#[test]
fn frequency_limits_are_read_where_a_mark_has_them() {
    for text in [
        "start,end,low,high\n1,2,200,900\n3,4,,\n",
        "start;end;High (kHz);Low (kHz)\n1;2;0,9;0,2\n3;4;0;0\n",
        "1\t2\tcall\n\\\t200.0\t900.0\n3\t4\tcall\n\\\t-1\t-1\n",
        &format!(
            "{RAVEN}\tLow Freq (Hz)\tHigh Freq (Hz)\n1\tS\t1\t1\t2\t200\t900\n2\tS\t1\t3\t4\t\t\n"
        ),
    ] {
        let bands: Vec<_> = marks(text).unwrap().marks.iter().map(|mark| mark.band).collect();
        assert_eq!(bands, [Some([200.0, 900.0]), None], "{text}");
    }
}

fn table(text: &str) -> MarkTable {
    MarkTable::parse(text, Path::new("marks.csv"), &MarkOptions::default()).unwrap()
}

fn starts(table: &MarkTable) -> Vec<f64> {
    table.rows.iter().map(|row| row.span.start).collect()
}

/// The starts on each recording.
fn shares(text: &str, recordings: &[&str]) -> Option<Vec<Vec<f64>>> {
    let shares = table(text).share(&Names::new(recordings.iter().map(Path::new).enumerate()))?;
    Some((0..recordings.len()).map(|place| shares.get(&place).map_or(Vec::new(), starts)).collect())
}

#[test]
fn a_raven_table_of_several_recordings_needs_their_own_times() {
    let text = format!(
        "{RAVEN}\tBegin Path\tFile Offset (s)\n\
         1\tS\t1\t1\t2\tC:\\n\\a.wav\t1\n2\tS\t1\t63\t64\tC:\\n\\b.wav\t3\n"
    );
    assert_eq!(shares(&text, &["night/b.flac"]).unwrap(), [[3.0]]);
    assert_refused(marks(&text), "several recordings");
    let running = format!("{RAVEN}\tBegin File\n1\tS\t1\t1\t2\ta.wav\n2\tS\t1\t63\t64\tb.wav\n");
    assert_refused(marks(&running), "File Offset");
    let restarting = running + "3\tS\t1\t0.5\t1\tb.wav\n";
    assert_eq!(shares(&restarting, &["a.wav", "b.wav"]).unwrap(), [vec![1.0], vec![63.0, 0.5]]);
}

#[test]
fn a_table_is_shared_out_by_name_unless_that_is_ambiguous() {
    let text = "file,start\nnorth/a.wav,1\nsouth/a.wav,2\nb.wav,3\n";
    let found = shares(text, &["/x/south/a.wav", "quiet.wav", "west/a.wav.bak", "north/a.flac"]);
    assert_eq!(found.unwrap(), [vec![2.0], vec![], vec![], vec![1.0]]);
    for recordings in [&["a.wav"][..], &["x/b.wav", "y/b.wav"], &["c.wav"]] {
        assert_eq!(shares(text, recordings), None, "{recordings:?}");
    }
    assert_eq!(shares("start\n1\n", &["a.wav"]), None);
    let sites = "file,start\nnorth/a.wav,1\nsouth/b.wav,2\n";
    assert_eq!(shares(sites, &["south/a.wav", "south/b.wav"]).unwrap(), [vec![], vec![2.0]]);
    for heading in ["sound.files", "Audio File", "fname", "record", "recording_id", "anything"] {
        let text = format!("{heading},start\nA.WAV,1\nme\u{301}sange.wav,2\n");
        assert_eq!(shares(&text, &["mésange.wav", "a.wav"]).unwrap(), [[2.0], [1.0]], "{heading}");
    }
}

#[test]
fn the_label_is_found_in_the_tables_of_other_programs() {
    for text in [
        format!("{RAVEN}\tSpecies\tdistance\ttype\n1\tS 1\t1\t1\t2\towl\n"),
        format!("{RAVEN}\tPeak Freq Contour (Hz)\tCall\n1\tS 1\t1\t1\t2\t69.4;71.1\towl\n"),
        format!(
            "{RAVEN}\tCommon Name\tSpecies Code\n1\tS 1\t1\t1\t2\towl\tow1\n2\tS 1\t1\t0\t3\tnocall\tnocall\n"
        ),
        "Start (s),End (s),Scientific name,Common name,Confidence\n1,2,Strix aluco,owl,0.9\n"
            .into(),
    ] {
        assert_eq!(
            table(&text).rows.iter().map(|row| &row.label).collect::<Vec<_>>(),
            ["owl"],
            "{text}"
        );
    }
    let options = MarkOptions { label_column: Some("sex".into()), ..Default::default() };
    let parse = |text| MarkTable::parse(text, Path::new("a"), &options);
    assert_eq!(parse("start,species,Sex\n1,owl,f\n").unwrap().rows[0].label, "f");
    assert_refused(parse("start,species\n1,owl\n"), "there is no column \"sex\"");
    assert_noted(
        &table("start,end,a,b\n1,2,owl,f\n").notes,
        "--label-column picks among \"a\", \"b\"",
    );
    let warbler = table("sound.files,selec,start,end,bottom.freq,top.freq\na.wav,1,1,2,2.5,8\n");
    assert_eq!(warbler.rows[0].band, Some([2500.0, 8000.0]));
    assert!(is_same_label("me\u{301}sange", "Mésange"));
}

#[test]
fn only_the_marks_on_the_channels_that_are_read_count() {
    let mut description = Description::plain(2, None);
    description.channels[1].name = Some("V5".into());
    let on = |text: &str, channels| {
        starts(&table(text).on(&Target { channels, ..target(&description) }, &[]).unwrap())
    };
    let text = "start,Channel\n1,1\n2,2\n3,v5\n4,all\n5,n/a\n6,3\n7,1+V5\n";
    assert_eq!(on(text, &[0]), [1.0, 4.0, 5.0, 7.0]);
    assert_eq!(on(text, &[1]), [2.0, 3.0, 4.0, 5.0, 7.0]);
    assert_eq!(on("start,channel\n1,0\n2,1\n", &[1]), [2.0]);
}

#[test]
fn dates_are_put_on_a_recording_only_if_no_zone_is_guessed() {
    let on = |text: &str, start: &str, offset: Option<&str>| {
        let utc_offset = offset.map(|own| own.parse().unwrap());
        let timeline = Some(Clock::parse(start).unwrap().or_in(utc_offset).into());
        let description = Description { timeline, ..Description::plain(1, None) };
        let table = MarkTable::parse(
            text,
            Path::new("a"),
            &MarkOptions { utc_offset, ..Default::default() },
        )?;
        table.on(&target(&description), &[]).map(|own| starts(&own))
    };
    let plain =
        "time,label\n2024-05-01 05:30:01.5,a\n2023-01-01 00:00:00,b\n2024-05-03 00:00:00,c\n";
    for text in [
        plain,
        "2024-05-01T05:30:01.5\n",
        "2024/05/01 05:30:01.5\n",
        "id,Origin\n7,2024-05-01 05:30:01.5\n",
    ] {
        assert_eq!(on(text, "2024-05-01T05:30:00", None).unwrap(), [1.5], "{text}");
    }
    let zoned = "start,duration\n2024-05-01T07:30:02+02:00,1\n";
    assert_eq!(on(zoned, "2024-05-01T05:30:00Z", None).unwrap(), [2.0]);
    assert_eq!(on(zoned, "2024-05-01T00:00:00", Some("-05:30")).unwrap(), [2.0]);
    assert_refused(on(zoned, "2024-05-01T05:30:00", None), "--utc-offset");
    assert_refused(on(plain, "2024-05-01T05:30:00Z", None), "--utc-offset");
}

#[test]
fn a_slowed_recording_takes_the_marks_of_a_sound_editor_as_slowed() {
    let description = Description { expansion: 10.0, ..Description::plain(1, None) };
    let on = |text| table(text).on(&Target { seconds: 5.0, ..target(&description) }, &[]).unwrap();
    assert_eq!(on("1\t2\tbat\n\\\t4000\t5000\n").rows[0].band, Some([40e3, 50e3]));
    assert_eq!(
        [starts(&on("1\t2\tbat\n")), starts(&on("start\n1\n")), starts(&on("start\n20\n"))],
        [[0.1], [1.0], [2.0]]
    );
}

#[test]
fn verdicts_are_read_in_every_usual_form() {
    for [yes, no, empty] in
        [["yes", "no", ""], ["Y", "N", "?"], ["TRUE", "FALSE", "NA"], ["1.0", "0", "nan"]]
    {
        let read = marks(format!("start,end,Verdict\n5,6,{no}\n3,4,{empty}\n1,2,{yes}\n")).unwrap();
        assert_eq!(times(&read.marks), [(1.0, 2.0)]);
        assert_eq!([read.refuted[0].start, read.unchecked[0].start], [5.0, 3.0]);
        assert!(read.notes.is_empty(), "{:?}", read.notes);
    }
    assert_refused(marks("start,end,verdict\n1,2,yes\n3,4,maybe\n"), "line 3, column 3");
}

#[test]
fn verdicts_join_the_first_marks_without_doubling_or_extending_them() {
    let options = AnnotationOptions { labels: vec!["owl".into()], ..Default::default() };
    let mut all = Annotations::default();
    all.add(&table("start,end,label\n1,2,owl\n4,4,owl\n"), &options).unwrap();
    let verdicts = "start,end,label,verdict\n1.1,2.1,owl,yes\n3.8,4.3,owl,yes\n\
                    7,8,owl,yes\n9,10,owl,no\n11,12,frog,no\n";
    all.add(&table(verdicts), &options).unwrap();
    assert_eq!(times(&all.marks), [(1.0, 2.0), (4.0, 4.0), (7.0, 8.0)]);
    assert_eq!(all.refuted.len(), 1);
    let unexamined = |marked| all.unexamined(marked, 20.0).map(|span| span.start);
    assert_eq!(
        [Marked::All, Marked::Start, Marked::Some].map(unexamined),
        [None, Some(4.0), Some(0.0)]
    );
}

#[test]
fn written_marks_read_back_and_stay_text() {
    let mut rows = table("start,end,score,verdict\n1,2.5,-0.25,no\n3,4,,\n").rows;
    (rows[0].label, rows[0].file, rows[1].label) =
        ("=1+\"a\",b".into(), "-x;.wav".into(), "'a".into());
    let mut text = Vec::new();
    write_marks_csv(&mut text, &rows, true).unwrap();
    let text = String::from_utf8(text).unwrap();
    assert!(text.contains("\"'=1+"), "{text}");
    assert_eq!(table(&text).rows, rows);
}

#[test]
fn a_header_alone_is_no_events() {
    for text in ["start,end", "start;end\r\n;\r\n", "# start,end\n", "A quiet night\ntime\n", RAVEN]
    {
        assert_eq!(marks(text).unwrap().marks, [], "{text}");
    }
}

#[test]
fn doubtful_marks_are_refused() {
    for (text, words) in [
        ("", "empty"),
        ("Dear reader\n", "no column gives the times"),
        ("a,b\n1,2\n", "\"start\" and \"end\""),
        ("start,end\n1,2\n5,4\n", "line 3: the mark ends at 4 s"),
        ("start,end\n1,2\n3,\n", "line 3, column 2"),
        ("start,end\n1,nan\n", "not a time"),
        ("start,end\n0:75,2:00\n", "not a time"),
        ("start,end\n1,5,2,5\n", "4 cells"),
        ("start_sample,end (s)\n100,200\n", "convert it to seconds"),
        ("start,end\n100000,100200\n200000,200100\n", "--time-unit samples"),
        ("start\n01/05/2024 05:30:00\n", "evident order"),
        ("start\n2024-05-01 05:30:00\n", "has no clock"),
        ("0,1.5,2\n1,3.5,4\n", "add a header"),
    ] {
        assert_refused(marks(text), words);
    }
}
