use std::fs;
use std::io::{self, Write};

use proptest::prelude::*;
use sigdet_core::{Shape, Span, Windows};
use sigdet_io::*;

use crate::support::*;

fn written(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    bytes
}

fn events(format: EventFormat, file: &str, spans: &[Span]) -> String {
    let mut writer = EventWriter::new(Vec::new(), format).unwrap();
    for &span in spans {
        writer
            .write(&Event {
                file,
                channel: "2",
                span,
                score: -0.5,
                label: "",
                band: (0.0, 4e3),
                time: None,
                expansion: 1.0,
                elapsed: 0.0,
            })
            .unwrap();
    }
    String::from_utf8(writer.finish().unwrap()).unwrap()
}

fn values() -> impl Strategy<Value = Vec<f64>> {
    let value = prop_oneof![-1e3..1e3, -1e-30..1e-30, -1e30..1e30, (-3..3).prop_map(f64::from)];
    (1..6usize).prop_flat_map(move |rows| prop::collection::vec(value.clone(), 6 * rows))
}

fn read_back(text: impl AsRef<[u8]>) -> Vec<Span> {
    marks(text).unwrap().marks.iter().map(|mark| mark.span).collect()
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn numbers_read_back_exactly(values in values(), complex: bool) {
        let shape = if complex { Shape::complex(3) } else { Shape::real(2) };
        let windows = Windows::new(&values[..], shape).unwrap();
        let labels: Vec<bool> = windows.rows().map(|row| row[0] > 0.0).collect();
        let file = written(|out| write_windows_csv(out, &windows, &labels));
        let table = with_file("a.csv", file, |path| read_windows(path, &labelled())).unwrap();
        prop_assert_eq!((table.labels(), table.windows), (Some(labels), windows));

        for columns in [1, 2, 6] {
            let rows = values.len() / columns;
            let csv = written(|out| write_matrix_csv(out, &values, columns));
            let npy = written(|out| write_npy(out, &values, &[rows, columns]));
            let (csv, npy) = (matrix("a.csv", csv).unwrap(), matrix("a.npy", npy).unwrap());
            prop_assert_eq!((csv.rows, &csv.values), (rows, &values));
            prop_assert_eq!(csv, npy);
        }
        let played = play("a.wav", written(|out| write_wav(out, &values, 360))).unwrap();
        prop_assert_eq!(played.channels[0].rate, Some(360.0));
        let rounded = values.iter().map(|&value| f64::from(value as f32));
        prop_assert!(played.values[0].iter().copied().eq(rounded));
    }

    #[test]
    fn events_read_back_whatever_the_file_is_called(
        starts in prop::collection::btree_set(0..100_000u32, 1..5),
        letters in prop::collection::vec(prop::sample::select(&b"a1 ,;\t\n\"'#=-\\/."[..]), 1..8),
    ) {
        let span = |n| Span { start: f64::from(n) / 64.0, end: f64::from(n + 32) / 64.0 };
        let spans: Vec<Span> = starts.into_iter().map(span).collect();
        let file = String::from_utf8(letters).unwrap() + ".wav";
        for format in [EventFormat::Csv, EventFormat::Raven, EventFormat::Audacity] {
            prop_assert_eq!(&read_back(events(format, &file, &spans)), &spans);
        }
        let plain = written(|out| write_annotations_csv(out, &spans));
        prop_assert_eq!(read_back(plain), spans);
    }
}

#[test]
fn formulas_stay_text_and_numbers_stay_numbers() {
    let text = events(EventFormat::Csv, "=SUM(1,2).wav", &[Span { start: 0.1 + 0.2, end: 1.0 }]);
    assert_eq!(
        text,
        "file,channel,start,end,score,label,time\n\"'=SUM(1,2).wav\",2,0.3,1,-0.5,,\n"
    );
    let table =
        written(|out| write_table_csv(out, &["@a", "b"], [["-1.5", "-1+A1"], ["\"", " =1"]]));
    assert_eq!(table, b"'@a,b\n-1.5,'-1+A1\n\"\"\"\",' =1\n");
}

#[test]
fn npy_data_are_aligned_and_a_wrong_shape_is_refused() {
    assert_eq!(written(|out| write_npy(out, &[0.0; 8], &[2, 2, 2])).len() % 64, 0);
    assert_refused(write_npy(io::sink(), &[0.0; 8], &[3, 3]), "shape");
}

#[test]
fn an_output_appears_whole_or_not_at_all() {
    with_file("out.csv", "earlier", |path| {
        for commit in [false, true] {
            let mut output = OutputFile::create(path, &[]).unwrap();
            output.write_all(b"later").and_then(|()| output.flush()).unwrap();
            assert_eq!(fs::read(path).unwrap(), b"earlier");
            if commit {
                output.commit().unwrap();
            }
        }
        check_output(path, &[]).unwrap();
        assert_eq!(fs::read(path).unwrap(), b"later");
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    });
}

#[test]
fn an_input_or_a_folder_is_no_output() {
    with_file("in.csv", "data", |input| {
        let folder = input.parent().unwrap();
        fs::hard_link(input, folder.join("hard")).unwrap();
        for name in ["in.csv", "./in.csv", "hard"] {
            assert_refused(check_output(&folder.join(name), &[input]), "would overwrite the input");
        }
        assert_refused(OutputFile::create(folder, &[]), "this is a folder");
        assert_refused(check_output(&folder.join("absent/out.csv"), &[]), "there is no folder");
    });
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    with_file("target", "earlier", |target| {
        let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode();
        let (link, fresh) = (target.with_file_name("link"), target.with_file_name("fresh"));
        OutputFile::create(&fresh, &[]).unwrap().commit().unwrap();
        assert_eq!(mode(&fresh), mode(target));

        symlink("target", &link).unwrap();
        assert_refused(check_output(&link, &[target]), "would overwrite");
        fs::set_permissions(target, fs::Permissions::from_mode(0o600)).unwrap();
        OutputFile::create(&link, &[]).unwrap().commit().unwrap();
        assert!(link.is_symlink() && fs::read(target).unwrap().is_empty());
        assert_eq!(mode(target) & 0o777, 0o600);
    });
}

#[cfg(target_os = "linux")]
#[test]
fn a_pipe_is_written_directly_and_its_closing_is_told_apart() {
    use std::io::Read;
    use std::os::fd::AsRawFd;
    let (mut reader, writer) = io::pipe().unwrap();
    let path = format!("/dev/fd/{}", writer.as_raw_fd());
    let mut output = OutputFile::create(path.as_ref(), &[]).unwrap();
    write_matrix_csv(&mut output, &[1.5], 1).unwrap();
    let mut line = [0; 4];
    reader.read_exact(&mut line).unwrap();
    assert_eq!(&line, b"1.5\n");
    drop(reader);
    let error = write_matrix_csv(&mut output, &[1.5], 1).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::BrokenPipe);
    assert!(error.to_string().starts_with(&path));
}
