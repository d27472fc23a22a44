use proptest::prelude::*;
use sigdet_core::Shape;
use sigdet_io::*;

use crate::support::*;

const CLEAN: &str = "label,s0,s1,s2\n0,0.5,-1.25,3\n1,2.5,0.001,-4\n0,7,8.75,9\n1,-0.5,1.5,2\n";
const BARE: &str = "0,0.5,-1.25,3\n1,2.5,0.001,-4\n0,7,8.75,9\n1,-0.5,1.5,2\n";
const UNLABELLED: &str = "0.5,-1.25,3\n2.5,0.001,-4\n7,8.75,9\n-0.5,1.5,2\n";
const VALUES: [f64; 12] = [0.5, -1.25, 3.0, 2.5, 0.001, -4.0, 7.0, 8.75, 9.0, -0.5, 1.5, 2.0];
const LABELS: [bool; 4] = [false, true, false, true];

fn read(text: impl AsRef<[u8]>, options: &WindowOptions) -> Result<WindowTable, Error> {
    with_file("table.csv", text, |path| read_windows(path, options))
}

#[track_caller]
fn assert_clean_with(text: impl AsRef<[u8]>, options: &WindowOptions) -> WindowTable {
    let shown = String::from_utf8_lossy(text.as_ref()).into_owned();
    let table = read(text, options).unwrap_or_else(|error| panic!("{error}\n{shown}"));
    assert_eq!(table.windows.values(), VALUES, "{shown}");
    assert_eq!(table.windows.shape(), Shape::real(3), "{shown}");
    assert_eq!(table.labels().as_deref(), Some(&LABELS[..]), "{shown}");
    table
}

#[track_caller]
fn assert_clean(text: impl AsRef<[u8]>) -> WindowTable {
    assert_clean_with(text, &labelled())
}

/// Rewrites each line, given its number from zero.
fn edit(text: &str, change: impl Fn(usize, &str) -> String) -> String {
    text.lines().enumerate().map(|(number, line)| change(number, line) + "\n").collect()
}

fn relabel(names: [&str; 2]) -> String {
    edit(
        CLEAN,
        |n, line| if n == 0 { line.into() } else { format!("{}{}", names[1 - n % 2], &line[1..]) },
    )
}

#[test]
fn a_clean_table_needs_no_notes() {
    let table = assert_clean(CLEAN);
    assert_eq!((table.groups, table.notes), (None, vec![]));
}

#[test]
fn separators_and_decimal_marks_make_no_difference() {
    for text in [CLEAN, BARE] {
        for separator in [";", "\t", "|", " ", "   ", ", ", " ; ", "\",\""] {
            let quote = if separator.contains('"') { "\"" } else { "" };
            let saved =
                edit(text, |_, line| format!("{quote}{}{quote}", line.replace(',', separator)));
            assert_clean(&saved);
            if separator != ", " {
                assert_clean(saved.replace('.', ","));
            }
        }
    }
}

#[test]
fn encodings_and_line_ends_make_no_difference() {
    let marked = format!("\u{feff}{CLEAN}");
    assert_clean(&marked);
    assert_clean(marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_clean(marked.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    for end in ["\r\n", "\r", "\r\r\n", "\n\n", "\n  \n", ",\n", "\n,,,\n", "\n# a comment\n"] {
        assert_clean(CLEAN.replace('\n', end));
    }
    assert_clean(CLEAN.trim_end());
    assert_clean(CLEAN.replace('-', "\u{2212}"));
}

#[test]
fn titles_and_units_are_not_data() {
    for title in ["Trial 7\n\n", "Trial,,,\n,,,\n", "sep=,\n", "Rate,360\nBy,Ann\n", "# note\n"] {
        assert_clean(format!("{title}{CLEAN}"));
    }
    assert_noted(&assert_clean(format!("Trial 7\n{BARE}")).notes, "skipped 1 line");
    assert_clean(format!("Class,Samples,,\nlabel,s0,s1,s2\n-,mV,mV,mV\n{BARE}"));
}

#[test]
fn an_index_row_names_and_a_commented_header_are_not_samples() {
    let indexed = |header: &str, name: fn(usize) -> String| {
        format!("{header}{}", edit(BARE, |n, line| format!("{},{line}", name(n))))
    };
    for header in
        [",label,s0,s1,s2\n", ",label,0,1,2\n", "Unnamed: 0,label,a,b,c\n", ",0,1,2,3\n", ""]
    {
        assert_clean(indexed(header, |n| n.to_string()));
    }
    for header in
        ["\"\",\"label\",\"V1\",\"V2\",\"V3\"\n", "label,V1,V2,V3\n", "X,label,X0,X1,X2\n"]
    {
        assert_clean(indexed(header, |n| format!("\"{}\"", n + 1)));
    }
    assert_clean(indexed("label,V1,V2,V3\n", |n| format!("trial{n}")));
    assert_clean(format!("0,1,2,3\n{BARE}"));
    for prefix in ["# ", "#", "% "] {
        assert_clean(format!("{prefix}{CLEAN}"));
    }
    assert_clean(format!("# {}", CLEAN.replace(',', " ")));
}

#[test]
fn columns_may_come_in_any_order_among_others() {
    let reversed = edit(CLEAN, |_, line| line.rsplit(',').collect::<Vec<_>>().join(","));
    assert_noted(&assert_clean(reversed.replace("label", " LABEL ")).notes, "order");
    let extra = |n| if n == 0 { "snr,Group" } else { ["3,\"a,\nb\"", "4,c"][n % 2] };
    let table = assert_clean(edit(CLEAN, |n, line| format!("{line},{}", extra(n))));
    assert_eq!(table.groups.unwrap(), [0, 1, 0, 1]);
    assert_noted(&table.notes, "\"snr\"");
}

#[test]
fn evident_labels_are_read_and_others_are_never_guessed() {
    for names in [["-1", "+1"], ["0.0", "1e0"], ["FALSE", "True"], ["Noise", "signal"]] {
        assert_clean(relabel(names));
    }
    let positive = |name: &str| WindowOptions { positive: vec![name.into()], ..labelled() };
    for names in [["1", "2"], ["2", "1"], ["wind", "call"], ["clutter", "target"]] {
        assert_refused(read(relabel(names), &labelled()), "--positive");
        assert_clean_with(relabel(names), &positive(names[1]));
        assert_clean_with(relabel(names).split_once('\n').unwrap().1, &positive(names[1]));
        assert_refused(read(relabel(names), &positive("owl")), "not among the labels");
        assert_eq!(read(relabel(names), &WindowOptions::default()).unwrap().labels(), None);
    }
    let three = CLEAN.replace("0,7", "2,7");
    assert_noted(&assert_clean_with(three, &positive("1")).notes, "\"0\", \"2\" as noise");
}

#[test]
fn a_label_column_that_is_not_evident_must_be_named() {
    let column = |name: &str| WindowOptions { label_column: Some(name.into()), ..labelled() };
    let renamed = CLEAN.replace("label", "is_call");
    assert_refused(read(&renamed, &labelled()), "\"is_call\" with --label-column");
    assert_clean_with(&renamed, &column("Is_Call"));
    assert_refused(read(&renamed, &column("kind")), "no column \"kind\"");
    let last = edit(BARE, |_, line| format!("{},{}", &line[2..], &line[..1]));
    assert_refused(read(&last, &labelled()), "--label-column last");
    assert_clean_with(&last, &column("last"));
    assert_clean_with(&last, &column("4"));
    assert_refused(read(BARE, &column("0")), "no column \"0\"");
    assert_refused(read("0,0.5,1\n1,2.5,0\n", &labelled()), "could both be");
    assert_refused(read(UNLABELLED, &labelled()), "no labels");
}

#[test]
fn the_expected_length_tells_whether_there_are_labels() {
    let length = |length| WindowOptions { expected_size: Some([length, 1]), ..Default::default() };
    assert_clean_with(BARE, &length(3));
    assert_eq!(read(BARE, &length(4)).unwrap().labels(), None);
    assert_eq!(read(UNLABELLED, &length(3)).unwrap().windows.values(), VALUES);
}

#[test]
fn complex_samples_are_read_from_cells_and_from_pairs_of_columns() {
    for text in [
        "label,a,b\n1,(1.5-2j),3j\n",
        " (1.0e+00+0.0e+00j)  (1.5e+00+-2.0e+00j)  (0.0e+00+3.0e+00j)\n",
        "label,a,b\n1,1.5 - 2i,0+3i\n",
        "label;a;b\n1;1,5-2i;0+3i\n",
        "label,i0,q0,i1,q1\n1,1.5,-2,0,3\n",
        "re_1,re_2,im_1,im_2,label\n1.5,0,-2,3,1\n",
        "label,s0.imag,s0.real,s1.imag,s1.real\n1,-2,1.5,3,0\n",
    ] {
        let table = read(text, &labelled()).unwrap();
        assert_eq!(table.windows.shape(), Shape::complex(2), "{text}");
        assert_eq!(table.windows.values(), [1.5, -2.0, 0.0, 3.0], "{text}");
    }
    assert_refused(read("label,i0,q0,i1,q2\n1,1,2,3,4\n", &labelled()), "do not pair up");
}

#[test]
fn a_fault_names_the_file_and_the_place() {
    for (from, to, words) in [
        ("8.75", "oops", "table.csv: line 4, column 3 (\"s1\"): \"oops\" is not a number"),
        ("8.75", "NaN", "line 4, column 3"),
        ("8.75", "1e200", "too large"),
        ("8.75", "", "missing"),
        ("8.75", "(8.75)", "not a number"),
        ("8.75", "\"1,008.75\"", "thousands"),
        ("8.75", "8,75", "line 4: the row has 5 cells, but the header has 4"),
        (",8.75", "", "line 4: the row has 3 cells"),
        ("0,7", "#N/A,7", "line 4, column 1"),
    ] {
        assert_refused(read(CLEAN.replace(from, to).replace('\n', "\r\n"), &labelled()), words);
    }
    assert_refused(read(BARE.replacen("0.5", "oops", 1), &labelled()), "line 1, column 2");
    assert_refused(read("label\ta\n0\t1,234\n1\t987\n", &labelled()), "decimals or thousands");
    assert_refused(read("", &labelled()), "empty");
    assert_refused(read("label,s0\n", &labelled()), "no rows");
    assert_refused(read("label,s0,label\n0,1,0\n", &labelled()), "both named");
}

#[test]
fn a_table_of_many_blocks_keeps_its_rows_and_its_line_numbers() {
    let row =
        |n: usize| format!("{},\"g\n{}\",{n}.5,-{n}\r\n{}", n % 2, n / 100, ["", "\r\n"][n % 2]);
    let text = "label,group,s0,s1\r\n".to_owned() + &(0..20_000).map(row).collect::<String>();
    let table = read(&text, &labelled()).unwrap();
    assert!(table.windows.rows().eq((0..20_000).map(|n| [f64::from(n) + 0.5, -f64::from(n)])));
    assert!(table.groups.unwrap().into_iter().eq((0..20_000).map(|n| n / 100)));
    assert_refused(read(text + "1,g,x,0\n", &labelled()), "line 50002, column 3");
}

#[test]
fn windows_may_be_as_long_as_the_limit() {
    let row = |length| format!("1{}\n", ",0.5".repeat(length));
    assert!(read(row(limits::WINDOW_LENGTH), &labelled()).is_ok());
    assert_refused(read(row(limits::WINDOW_LENGTH + 1), &labelled()), "limit of 65536");
}

#[test]
fn a_matrix_keeps_every_column_that_no_header_disowns() {
    let size = |text| matrix("m.csv", text).map(|it| (it.rows, it.columns, it.values)).unwrap();
    assert_eq!(size("0,1,2,3"), (1, 4, vec![0.0, 1.0, 2.0, 3.0]));
    assert_eq!(size("0\n1\n2\n"), (3, 1, vec![0.0, 1.0, 2.0]));
    assert_eq!(size("1,2,3\n4,5,6\n").0, 2);
    assert_eq!(size("0 1\n1 1\n2 1\n3 1\n").1, 2);
    assert_eq!(size("time,x,note\n0,5,a\n0.1,6,b\n"), (2, 1, vec![5.0, 6.0]));
    assert_eq!(size(",0\n0,5.5\n1,6.5\n"), (2, 1, vec![5.5, 6.5]));
    assert_eq!(size("0,05\n-1,5\n"), (2, 1, vec![0.05, -1.5]));
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn decimals_are_rounded_as_the_standard_library_rounds_them(
        numbers in prop::collection::vec((any::<i64>(), 0..19u32, 0..11usize), 200)
    ) {
        let spell = |&(digits, dropped, decimals): &(i64, u32, usize)| {
            let value = (digits / 10i64.pow(dropped)) as f64 / 10f64.powi(decimals as i32);
            format!("{value:.decimals$}")
        };
        let cells: Vec<String> = numbers.iter().map(spell).collect();
        let values = matrix("m.csv", cells.join(",")).unwrap().values;
        let expected = cells.iter().map(|cell| cell.parse::<f64>().unwrap().to_bits());
        prop_assert!(values.into_iter().map(f64::to_bits).eq(expected));
    }
}
