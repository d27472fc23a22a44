use sigdet_io::*;

use crate::build::*;
use crate::support::*;

fn pcm(samples: &[i16]) -> Vec<u8> {
    bytes(samples, i16::to_le_bytes)
}

fn mono() -> Vec<u8> {
    wav_format(1, 1, 16, false)
}

fn every(step: usize, first: usize, values: &[f64]) -> Vec<f64> {
    values.iter().skip(first).step_by(step).copied().collect()
}

#[test]
fn copies_of_a_wav_at_any_depth_give_the_same_samples() {
    let samples = noise(40 * 33);
    let expected = scaled(&samples);
    for (tag, bits, data) in [
        (1, 16, pcm(&samples)),
        (1, 24, bytes(&samples, |it| [0, it as u8, (it >> 8) as u8])),
        (1, 32, bytes(&samples, |it| (i32::from(it) << 16).to_le_bytes())),
        (3, 32, bytes(&expected, |it| (it as f32).to_le_bytes())),
        (3, 64, doubles(&expected)),
    ] {
        for (channels, extensible) in [(1, false), (2, false), (3, true), (40, true)] {
            let played =
                play("a.wav", wav(wav_format(tag, channels, bits, extensible), &data)).unwrap();
            let channels = usize::from(channels);
            assert_eq!(
                played.channels,
                vec![Channel { rate: Some(8000.0), ..Channel::default() }; channels]
            );
            assert!(
                played
                    .values
                    .into_iter()
                    .eq((0..channels).map(|it| every(channels, it, &expected)))
            );
        }
    }
}

#[test]
fn bytes_are_decoded_as_unsigned_or_by_g711() {
    for (tag, data, expected) in [
        (1, [0, 128, 255, 129], [-32768, 0, 32512, 256]),
        (6, [0xd5, 0x55, 0xaa, 0x2a], [8, -8, 32256, -32256]),
        (7, [0xff, 0xfe, 0x80, 0x00], [0, 8, 32124, -32124]),
    ] {
        let played = play("a.wav", wav(wav_format(tag, 1, 8, false), &data)).unwrap();
        assert_eq!(played.values, [scaled(&expected)]);
    }
}

#[test]
fn odd_chunks_and_streamed_headers_are_read() {
    let data = pcm(&noise(10));
    let whole = || chunk("data", 20, &data);
    let streamed =
        |size| chunk("RIFF", size, &[&b"WAVE"[..], &mono(), &chunk("data", size, &data)].concat());
    for file in [
        riff(&[chunk("JUNK", 3, b"abc\0"), mono(), whole(), chunk("LIST", 4, b"INFO")]),
        riff(&[mono(), chunk("note", 3, b"abc"), whole()]),
        riff(&[mono(), chunk("note", 3, b"abcX"), whole()]),
        riff(&[whole(), mono()]),
        riff(&[mono(), chunk("data", u32::MAX, &data)]),
        riff(&[mono(), chunk("data", 0, &data)]),
        streamed(0),
        streamed(0x7fff_f000),
        streamed(u32::MAX),
    ] {
        let played = play("a.wav", file).unwrap();
        assert_eq!((played.values, played.notes), (vec![scaled(&noise(10))], vec![]));
    }
    let stale = play("a.wav", riff(&[mono(), chunk("data", 4, &[1; 20])])).unwrap();
    assert_noted(&stale.notes, "16 bytes past the end");
    assert_eq!(stale.values[0].len(), 10);
}

#[test]
fn bad_wav_is_refused() {
    assert_refused(play("a.wav", riff(&[mono()])), "no data chunk");
    assert_refused(play("a.wav", wav(mono(), &[])), "no samples");
    assert_refused(
        play("a.wav", riff(&[mono(), chunk("data", 0, &[]), chunk("LIST", 4, b"INFO")])),
        "no samples",
    );
    assert_refused(play("a.wav", wav(wav_format(0x11, 1, 8, false), &[0; 8])), "compressed");
    assert_refused(play("a.wav", wav(wav_format(1, 0, 16, false), &[0; 8])), "no channels");
    assert_refused(play("a.wav", wav(wav_format(1, 5000, 8, false), &[0; 5000])), "limit of 4096");
}

/// The files are sparse, so they take no room.
#[cfg(unix)]
#[test]
fn files_over_four_gigabytes_are_read_to_the_end() {
    use std::os::unix::fs::FileExt;
    const SIZE: u64 = 5 << 30;
    let sizes = chunk(
        "ds64",
        28,
        &[bytes(&[SIZE + 72, SIZE, SIZE / 2], u64::to_le_bytes), vec![0; 4]].concat(),
    );
    let rf64 =
        [chunk("RF64", u32::MAX, b"WAVE"), sizes, mono(), chunk("data", u32::MAX, &[])].concat();
    let wrapped =
        [chunk("RIFF", SIZE as u32 + 36, b"WAVE"), mono(), chunk("data", SIZE as u32, &[])]
            .concat();
    for header in [rf64, wrapped, npy("<i2", false, &format!("{},", SIZE / 2), &[])] {
        with_file("long", &header, |path| {
            let file = std::fs::File::options().write(true).open(path).unwrap();
            file.write_all_at(&pcm(&[1]), header.len() as u64 + SIZE - 2).unwrap();
            let source =
                Recording::open(path, &RecordingOptions::default()).unwrap().source(&[0]).unwrap();
            assert_eq!(source.sample_count(), SIZE / 2);
            let mut end = [1.0; 2];
            source.read(0, SIZE / 2 - 2, &mut end).unwrap();
            assert!(end[0] == 0.0 && end[1] > 0.0);
            assert_refused(
                read_matrix(path, &MatrixOptions::default()),
                if header[0] == b'R' { "WAV" } else { "limit" },
            );
        });
    }
}

type Scale = fn(i16) -> f64;

/// The same two channels in each format, and the scale on which each stores them.
fn stereo_files(left: &[i16], right: &[i16]) -> [(&'static str, Vec<u8>, Scale); 6] {
    let (audio, plain): (Scale, Scale) = (|it| f64::from(it) / 32768.0, f64::from);
    let frames: Vec<i16> = left.iter().zip(right).flat_map(|(&l, &r)| [l, r]).collect();
    let records = left.chunks(100).zip(right.chunks(100)).flat_map(|(l, r)| pcm(&[l, r].concat()));
    let records: Vec<u8> = records.collect();
    let (count, apart) = (left.len(), pcm(&[left, right].concat()));
    [
        ("a.wav", wav(wav_format(1, 2, 16, false), &pcm(&frames)), audio),
        ("a.flac", flac(&[left, right], true), audio),
        ("a.npy", npy("<i2", false, &format!("{count}, 2"), &pcm(&frames)), plain),
        ("a.npy", npy("<i2", false, &format!("2, {count}"), &apart), plain),
        ("a.mat", mat5(&[mat_array(10, "x", [count as u32, 2], &[element(3, &apart)])]), plain),
        ("a.edf", edf("", count as i32 / 100, &[("I", 100), ("Q", 100)], &records), |it| {
            f64::from(it) / 4.0 + 25.0
        }),
    ]
}

#[test]
fn any_block_may_be_read_from_any_thread_alone_or_as_iq() {
    const COUNT: usize = 150_000;
    let mut samples = noise(2 * COUNT);
    // Silence makes the bit rate of FLAC uneven.
    samples[10_000..120_000].fill(0);
    samples[COUNT..COUNT + 100_000].fill(0);
    let (left, right) = samples.split_at(COUNT);
    for (name, file, scale) in stereo_files(left, right) {
        let open = |iq| {
            let options = RecordingOptions { iq, ..Default::default() };
            move |path: &std::path::Path| Recording::open(path, &options).unwrap()
        };
        with_file(name, file, |path| {
            let (second, both) =
                (open(false)(path).source(&[1]).unwrap(), open(true)(path).source(&[0]).unwrap());
            let check = |start: usize, length: usize| {
                let mut values = vec![f64::NAN; 2 * length];
                both.read(0, start as u64, &mut values).unwrap();
                let pairs = (start..start + length).flat_map(|n| [scale(left[n]), scale(right[n])]);
                assert!(values.iter().copied().eq(pairs), "{name} from {start}");
                let expected = every(2, 1, &values);
                second.read(0, start as u64, &mut values[..length]).unwrap();
                assert!(values[..length] == expected, "{name} from {start}");
            };
            std::thread::scope(|scope| {
                scope
                    .spawn(|| [(0, COUNT), (COUNT - 1, 1), (COUNT, 0)].map(|(at, n)| check(at, n)));
                scope.spawn(|| (0..40).rev().for_each(|n| check(n * 3701, 1 + n * 53)));
            });
            assert_refused(second.read(0, COUNT as u64, &mut [0.0]), name);
        });
    }
}

#[test]
fn flac_gives_its_sound_frames_and_reports_the_rest() {
    let samples = noise(5000);
    for states_length in [true, false] {
        let file = flac(&[&samples], states_length);
        let tags = [&b"ID3\x03\0\0\0\0\0\x04abcd"[..], &file, b"TAG", &[b' '; 125]].concat();
        for whole in [&file, &tags] {
            let played = play("a.flac", whole).unwrap();
            assert_eq!((played.values, played.is_damaged), (vec![scaled(&samples)], false));
        }
        let cut = play("a.flac", &file[..file.len() - 1]).unwrap();
        assert_eq!((cut.values, cut.is_damaged), (vec![scaled(&samples[..4992])], true));

        let mut struck = file.clone();
        struck[1000] ^= 1;
        let played = play("a.flac", struck).unwrap();
        let is_right = |(index, (value, sample)): (usize, (&f64, f64))| {
            if (384..576).contains(&index) { value.is_nan() } else { *value == sample }
        };
        assert!(played.values[0].iter().zip(scaled(&samples)).enumerate().all(is_right));
        assert_noted(&played.notes, "the first at 0.048 s");
    }
}

#[test]
fn a_wav_that_is_cut_short_gives_its_start() {
    let played = play("a.wav", riff(&[mono(), chunk("data", 64, &pcm(&noise(10)))])).unwrap();
    assert_eq!(played.values, [scaled(&noise(10))]);
    assert_noted(&played.notes, "read 0.00125 s, and the last 0.00275 s are lost");
}

#[test]
fn integers_of_five_bytes_and_big_endian_subformats_are_read() {
    let wide = bytes(&noise(4), |it| [0, 0, 0, it as u8, (it >> 8) as u8]);
    assert_eq!(
        play("a.wav", wav(wav_format(1, 1, 40, false), &wide)).unwrap().values,
        [scaled(&noise(4))]
    );
    let shorts = [0xfffe, 1, 0, 8000, 0, 16_000, 2, 16, 22, 16, 0, 4, 0, 1, 0, 0, 0, 0, 0, 0];
    let (format, data) = (bytes(&shorts, u16::to_be_bytes), bytes(&noise(4), i16::to_be_bytes));
    let file =
        [&b"RIFX\0\0\0\x44WAVEfmt \0\0\0\x28"[..], &format, b"data\0\0\0\x08", &data].concat();
    assert_eq!(play("a.wav", file).unwrap().values, [scaled(&noise(4))]);
}

fn edf_plus(kind: &str, records: i32, onsets: [&str; 2]) -> Vec<u8> {
    let timing = |onset| format!("{:\0<8}", format!("{onset}\x14\x14")).into_bytes();
    let data = [
        pcm(&[-100, 0]),
        timing(onsets[0]),
        pcm(&[4]),
        pcm(&[100, 20]),
        timing(onsets[1]),
        pcm(&[8]),
    ];
    edf(kind, records, &[("EEG Fp1", 2), ("EDF Annotations", 4), ("MLII", 1)], &data.concat())
}

#[test]
fn edf_channels_have_their_own_names_rates_and_units() {
    for (kind, records) in [("EDF+C", 2), ("EDF+C", -1), ("EDF+D", 2)] {
        let played = play("a.edf", edf_plus(kind, records, ["+0", "+0.5"])).unwrap();
        let channel = |name: &str, rate| Channel {
            name: Some(name.into()),
            rate: Some(rate),
            unit: Some("uV".into()),
            station: None,
        };
        assert_eq!(played.channels, [channel("EEG Fp1", 4.0), channel("MLII", 2.0)]);
        assert_eq!(played.values, [vec![0.0, 25.0, 50.0, 30.0], vec![26.0, 27.0]]);
    }
    let paused = play("a.edf", edf_plus("EDF+D", 2, ["+0.25", "+1.25"])).unwrap();
    assert_eq!(format!("{:?}", paused.values[1]), "[26.0, NaN, 27.0]");
    assert_eq!(paused.start.unwrap(), "2020-01-01T00:00:00.250000");
    for (stated, is_damaged) in [(3, true), (0, false), (1, false)] {
        let played = play("a.edf", edf_plus("EDF+C", stated, ["+0", "+0.5"])).unwrap();
        assert_eq!((&played.values[1][..], played.is_damaged), (&[26.0, 27.0][..], is_damaged));
    }
    let mut accented = edf("", 1, &[("EEG ?", 1)], &[0; 2]);
    accented[260] = 0xe9;
    assert_eq!(play("a.edf", accented).unwrap().channels[0].name.as_deref(), Some("EEG é"));

    let mut bdf = edf("24BIT", 1, &[("A1", 2)], &[0x9c, 0xff, 0xff, 100, 0, 0]);
    bdf[..8].copy_from_slice(b"\xffBIOSEMI");
    assert_eq!(play("a.bdf", bdf).unwrap().values, [[0.0, 50.0]]);
}

#[test]
fn channels_are_found_by_number_or_name() {
    with_file("a.edf", edf_plus("EDF+C", 2, ["+0", "+0.5"]), |path| {
        let recording = Recording::open(path, &RecordingOptions::default()).unwrap();
        let find = |wanted| recording.description().find_channel(wanted, &[0, 1]);
        let found = ["1", "2", "MLII", "eeg fp1"].map(|it| find(it).unwrap());
        assert_eq!(found, [0, 1, 1, 0]);
        for wanted in ["0", "3", "V5"] {
            assert_refused(find(wanted), "2 channels (\"EEG Fp1\", \"MLII\")");
        }
        assert_refused(
            play_path(path, &RecordingOptions { iq: true, ..Default::default() }),
            "one sample rate",
        );
    });
}

#[test]
fn arrays_keep_their_gaps_and_may_state_a_rate() {
    let complex =
        play("a.npy", npy("<c16", false, "2,", &doubles(&[1.0, 2.0, f64::NAN, 4.0]))).unwrap();
    assert_eq!(format!("{:?}", complex.values), "[[1.0, 2.0, NaN, 4.0]]");
    assert_eq!(complex.channels, [Channel::default()]);
    let samples = || mat_doubles("val", [1, 3], &[5.0, 6.0, 7.0]);
    for timing in
        [mat_doubles("Fs", [1, 1], &[250.0]), mat_doubles("t", [3, 1], &[0.0, 0.004, 0.008])]
    {
        let played = play("a.mat", mat5(&[timing, samples()])).unwrap();
        assert_eq!(
            (played.channels[0].rate, played.values),
            (Some(250.0), vec![vec![5.0, 6.0, 7.0]])
        );
    }
    assert_refused(
        play("a.mat", mat5(&[samples(), mat_doubles("b", [1, 2], &[0.0; 2])])),
        "--variable",
    );
}

#[test]
fn a_time_column_is_no_channel_and_may_give_the_rate() {
    type Row = fn(usize) -> String;
    let cases: [(&str, Row, Option<f64>); 8] = [
        ("time,ecg\n", |n| format!("{:.3},", n as f64 / 360.0), Some(360.0)),
        ("", |n| format!("{} ", n as f64 / 8.0), Some(8.0)),
        ("Time [ms];ecg\n", |n| format!("{};", 4 * n), Some(250.0)),
        (
            "'Elapsed time','ecg'\n'hh:mm:ss.mmm','mV'\n",
            |n| format!("'0:{:06.3}',", n as f64 / 100.0),
            Some(100.0),
        ),
        (",ecg\n", |n| format!("2020-01-01 00:00:{:06.3},", n as f64 / 100.0), Some(100.0)),
        (",ecg\n", |n| format!("{n},"), None),
        ("time,ecg\n", |n| format!("{},", 4 * n), None),
        ("time,ecg\n", |n| format!("{},", (n + n / 200) as f64 / 8.0), None),
    ];
    let expected: Vec<f64> = noise(400).into_iter().map(f64::from).collect();
    for (header, time, rate) in cases {
        let rows = expected.iter().enumerate().map(|(n, sample)| format!("{}{sample}\n", time(n)));
        let played = play("a.csv", header.to_owned() + &rows.collect::<String>()).unwrap();
        assert_eq!(played.channels[0].rate, rate, "{header}{}", time(1));
        assert!(played.values == [&expected[..]], "{header}{}", time(1));
    }
}

#[test]
fn missing_samples_in_text_keep_their_place() {
    let values = |text| format!("{:?}", play("a.csv", text).unwrap().values);
    assert_eq!(values("a,b\n1,\n,\nNA,4\n,\n,\n"), "[[1.0, NaN, NaN], [NaN, NaN, 4.0]]");
    assert_eq!(values("ECG lead\n1.5\n\"\"\nnan\n2\n"), "[[1.5, NaN, NaN, 2.0]]");
    assert_eq!(values("0.5,-1.5,2\n"), "[[0.5, -1.5, 2.0]]");
    assert_eq!(values("ecg\n1,5\n2,25\n"), "[[1.5, 2.25]]");
    assert_noted(&play("a.csv", "1\n\n2\n").unwrap().notes, "1 line without a sample");
}
