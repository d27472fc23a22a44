//! No file, however damaged, makes a reader panic.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use sigdet_io::*;

use crate::build::*;
use crate::support::*;

const TOKENS: &[&[u8]] = &[
    b"\"",
    b",",
    b";",
    b"\t",
    b"\n",
    b"\r",
    b" ",
    b"# ",
    b"(",
    b"j",
    b":",
    b"-",
    b"0",
    b"nan",
    b"1e308",
    b"label",
    b"time",
    b"\xc3\xa9",
    b"\0\0\0\0",
    b"\xff\xff\xff\xff",
    b"\x01",
    b"\x0e",
    b"99999999",
];

fn binary_files() -> Vec<(&'static str, Vec<u8>)> {
    let values = [0.0, 1.5, 2.5, 1.0, 4.5, 5.5];
    let array = npy("<f8", false, "2, 3", &doubles(&values));
    let variable = mat_doubles("x", [2, 3], &values);
    vec![
        ("a.npz", npz(&[("x", array.clone()), ("y", npy("|S1", false, "2,", b"01"))])),
        ("a.npy", array),
        ("a.mat", mat4("x", [2, 3], &values)),
        ("a.mat", mat5(&[compressed(&variable)])),
        ("a.mat", mat5(&[variable])),
        ("a.wav", wav(wav_format(3, 2, 64, true), &doubles(&values))),
        ("a.flac", flac(&[&noise(250)], true)),
        ("a.edf", edf("EDF+D", 1, &[("a", 2), ("EDF Annotations", 2)], b"abcd+0\x14\x14")),
    ]
}

fn all_files() -> Vec<(&'static str, Vec<u8>)> {
    let texts = [
        "Title\n,label,group,i0,q0\n0,1,\"a\",1.5,2\n1,0,b,3,4e2\n",
        "# time a\n0.0 (1+2j)\n0.5 (3-4j)\n",
        "start;end;label\r\ns;s;\r\n0:01,5;2;call\r\n",
        "1\t0.5\t2\n0\t1.5\t3\n",
    ];
    binary_files().into_iter().chain(texts.map(|text| ("a.txt", text.into()))).collect()
}

/// Whether any reader accepts the file.
fn read_every_way(name: &str, file: &[u8]) -> bool {
    let scoring = WindowOptions { expected_size: Some([2, 1]), ..Default::default() };
    let by_position = WindowOptions { label_column: Some("1".into()), ..Default::default() };
    with_file(name, file, |path| {
        let windows = [labelled(), scoring, by_position].map(|it| read_windows(path, &it).is_ok());
        let played = [false, true]
            .map(|iq| play_path(path, &RecordingOptions { iq, ..Default::default() }).is_ok());
        let matrix = read_matrix(path, &MatrixOptions::default()).is_ok();
        let marks = read_annotations(path, &AnnotationOptions::default()).is_ok();
        windows.contains(&true) || played.contains(&true) || matrix || marks
    })
}

#[test]
fn a_binary_file_cut_anywhere_is_refused_or_its_loss_is_reported() {
    for (name, file) in binary_files() {
        assert!(read_every_way(name, &file), "{name}");
        for length in 0..file.len() {
            let is_silent = play(name, &file[..length]).is_ok_and(|played| !played.is_damaged);
            assert!(
                !is_silent && matrix(name, &file[..length]).is_err(),
                "{name} cut to {length} bytes"
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn mutated_files_never_panic(
        (name, mut file) in select(all_files()),
        edits in prop::collection::vec((any::<Index>(), select(TOKENS), 0..3), 1..5),
    ) {
        for (place, token, edit) in edits {
            let start = place.index(file.len() + 1);
            let covered = start..file.len().min(start + token.len());
            match edit {
                0 => file.splice(covered, token.to_vec()),
                1 => file.splice(start..start, token.to_vec()),
                _ => file.splice(covered, Vec::new()),
            };
        }
        read_every_way(name, &file);
    }
}
