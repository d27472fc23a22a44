use sigdet_core::Field;
use sigdet_io::*;

use crate::build::*;
use crate::support::*;

/// Two windows of three samples.
const BY_ROW: [f64; 6] = [1.5, 2.5, 3.5, 4.5, 5.5, 6.5];
const BY_COLUMN: [f64; 6] = [1.5, 4.5, 2.5, 5.5, 3.5, 6.5];

fn read(name: &str, file: &[u8], options: &WindowOptions) -> Result<WindowTable, Error> {
    with_file(name, file, |path| read_windows(path, options))
}

#[track_caller]
fn assert_windows(name: &str, file: &[u8], options: &WindowOptions) -> WindowTable {
    let table = read(name, file, options).unwrap();
    assert_eq!(table.windows.values(), BY_ROW);
    assert_eq!(table.labels().as_deref(), Some(&[false, true][..]));
    table
}

#[test]
fn npy_of_every_type_and_byte_order_is_read() {
    for (dtype, stored, value) in [
        ("b1", vec![1], 1.0),
        ("i1", vec![0xfe], -2.0),
        ("u1", vec![0xfe], 254.0),
        ("i2", (-300i16).to_le_bytes().into(), -300.0),
        ("u2", 60_000u16.to_le_bytes().into(), 60_000.0),
        ("i4", (-70_000i32).to_le_bytes().into(), -70_000.0),
        ("u4", 4_000_000_000u32.to_le_bytes().into(), 4e9),
        ("i8", (-5_000_000_000i64).to_le_bytes().into(), -5e9),
        ("u8", 10_000_000_000_000_000_000u64.to_le_bytes().into(), 1e19),
        ("f2", vec![0x00, 0xbe], -1.5),
        ("f2", vec![0x01, 0x00], 2f64.powi(-24)),
        ("f4", 0.25f32.to_le_bytes().into(), 0.25),
        ("f8", 0.1f64.to_le_bytes().into(), 0.1),
    ] {
        let swapped: Vec<u8> = stored.iter().rev().copied().collect();
        for (order, stored) in [('<', stored), ('>', swapped)] {
            let file = npy(&format!("{order}{dtype}"), false, "2,", &stored.repeat(2));
            assert_eq!(matrix("a.npy", file).unwrap().values, [value; 2], "{order}{dtype}");
        }
    }
}

#[test]
fn npy_of_either_order_real_or_complex_is_read() {
    assert_eq!(
        matrix("a.npy", npy("<f8", true, "2, 3", &doubles(&BY_COLUMN))).unwrap().values,
        BY_ROW
    );
    assert_eq!(
        matrix("a.npy", npy("<f8", false, "2L, 1L, 3L", &doubles(&BY_ROW))).unwrap().columns,
        3
    );
    let parts = doubles(&[1.0, -1.0, 3.0, -3.0, 2.0, -2.0, 4.0, -4.0]);
    let complex = matrix("a.npy", npy("<c16", true, "2, 2", &parts)).unwrap();
    assert_eq!(complex.field, Field::Complex);
    assert_eq!(complex.values, [1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 4.0, -4.0]);
    let labels_first = doubles(&[0.0, 1.5, 2.5, 3.5, 1.0, 4.5, 5.5, 6.5]);
    assert_windows("a.npy", &npy("<f8", false, "2, 4", &labels_first), &labelled());
}

#[test]
fn bad_npy_is_refused_before_allocating() {
    for (dtype, shape, words) in [
        ("<f8", "3, 3", "truncated"),
        ("<f8", "4000000000, 4000000000", "truncated"),
        ("<f8", "0, 18446744073709551615", "empty"),
        ("<f8", "-1,", "corrupt"),
        ("<f8", "2, 2, 2", "3 dimensions"),
        ("|O", "2,", "pickled"),
        ("<U1", "2,", "text"),
    ] {
        assert_refused(matrix("a.npy", npy(dtype, false, shape, &[0; 64])), words);
    }
    let gap = npy("<f8", false, "2, 2", &doubles(&[0.0, 0.0, f64::NAN, 0.0]));
    assert_refused(matrix("a.npy", gap), "row 2, column 1");
}

#[test]
fn npz_names_its_labels_and_groups() {
    let windows = || npy("<f8", false, "2, 3", &doubles(&BY_ROW));
    let flags = || npy("|b1", false, "2,", &[0, 1]);
    let words = npy("<U3", false, "2,", &bytes(b"no\0yes", |it| u32::from(it).to_le_bytes()));
    let file =
        npz(&[("X", windows()), ("Labels", words), ("groups", npy("|S1", false, "2,", b"ba"))]);
    assert_eq!(assert_windows("a.npz", &file, &labelled()).groups.unwrap(), [0, 1]);

    let file = npz(&[("train", windows()), ("test", windows()), ("truth", flags())]);
    assert_refused(read("a.npz", &file, &labelled()), "--variable");
    let options = WindowOptions { variable: Some("test".into()), ..labelled() };
    assert_refused(read("a.npz", &file, &options), "--label-column");
    assert_windows(
        "a.npz",
        &file,
        &WindowOptions { label_column: Some("truth".into()), ..options },
    );

    let file = npz(&[("X", windows()), ("y", npy("|u1", false, "4,", &[0; 4]))]);
    assert_refused(read("a.npz", &file, &labelled()), "4 entries for 2 windows");
    assert_refused(read("a.npz", &file[..file.len() - 9], &labelled()), "truncated");
}

#[test]
fn mat_of_each_version_is_read() {
    let version_4 = [mat4("X", [2, 3], &BY_COLUMN), mat4("y", [2, 1], &[0.0, 1.0])].concat();
    assert_windows("a.mat", &version_4, &labelled());
    // MATLAB stores doubles that are small integers as bytes.
    let labels = mat_array(6, "y", [1, 2], &[element(2, &[0, 1])]);
    let variables = [mat_doubles("X", [2, 3], &BY_COLUMN), labels.clone()];
    for file in [version_4, mat5(&variables), mat5(&variables.map(|it| compressed(&it)))] {
        assert_windows("a.mat", &file, &labelled());
        assert_refused(read("a.mat", &file[..file.len() - 9], &labelled()), "truncated");
    }
    let in_columns = mat5(&[mat_doubles("X", [3, 2], &BY_ROW), labels]);
    assert_noted(&assert_windows("a.mat", &in_columns, &labelled()).notes, "each column");
    assert_refused(matrix("a.mat", format!("{:124}\0\x02IM", "MATLAB 7.3 MAT-file")), "corrupt");
}

#[test]
fn mat_structs_cells_and_complex_arrays_are_read() {
    let word =
        |it: &[u8]| mat_array(4, "", [1, it.len() as u32], &[element(4, &bytes(it, |b| [b, 0]))]);
    let fields = [
        element(5, &8u32.to_le_bytes()),
        element(1, b"x\0\0\0\0\0\0\0labels\0\0"),
        mat_doubles("", [2, 3], &BY_COLUMN),
        mat_array(1, "", [2, 1], &[word(b"noise"), word(b"signal")]),
    ];
    let file = mat5(&[mat_array(2, "data", [1, 1], &fields)]);
    assert_windows(
        "a.mat",
        &file,
        &WindowOptions { variable: Some("data.x".into()), ..labelled() },
    );

    let parts = [element(9, &doubles(&[1.0, 2.0])), element(1, &[0xff, 3])];
    let complex = matrix("a.mat", mat5(&[mat_array(0x806, "z", [1, 2], &parts)])).unwrap();
    assert_eq!((complex.field, complex.values), (Field::Complex, vec![1.0, -1.0, 2.0, 3.0]));
}

#[test]
fn mat_that_claims_too_much_or_nests_too_deep_is_refused() {
    assert_refused(
        matrix("a.mat", mat5(&[mat_doubles("x", [1 << 30, 1 << 30], &BY_ROW)])),
        "corrupt",
    );
    assert_refused(matrix("a.mat", mat4("x", [1 << 30, 1 << 30], &BY_ROW)), "truncated");
    let nested = (0..2000).fold(Vec::new(), |inner, _| mat_array(1, "c", [1, 1], &[inner]));
    assert_refused(matrix("a.mat", mat5(&[nested])), "not read");
}

#[test]
fn other_formats_are_named_with_a_remedy() {
    assert_refused(matrix("a.xlsx", b"PK\x03\x04"), "truncated or corrupt");
    assert_refused(matrix("a.csv.gz", b"\x1f\x8b\x08\0"), "decompress");
    assert_refused(matrix("a.npy", "1,2,3"), "misnamed");
    assert_refused(matrix("a.bin", [1, 0, 2, 0]), "--raw");
    assert_refused(matrix("a.wav", wav(wav_format(1, 1, 16, false), &[0; 4])), "--events");
    assert_refused(read_matrix(&std::env::temp_dir(), &MatrixOptions::default()), "folder");
}
