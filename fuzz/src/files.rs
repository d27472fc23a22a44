//! Gives a file to every reader. An input is the file's name, a line end, and its bytes.

#![no_main]

use std::sync::LazyLock;

use sigdet_io::*;

/// With the samples that a mutated header of WFDB or SigMF names.
static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.dat", "a.sigmf-data"] {
        std::fs::write(folder.path().join(name), [0x35; 4000]).unwrap();
    }
    folder
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut parts = input.splitn(2, |&byte| byte == b'\n');
    let (Some(Ok(name)), Some(bytes)) = (parts.next().map(str::from_utf8), parts.next()) else {
        return;
    };
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
    let path = FOLDER.path().join(name);
    if !name.chars().all(is_plain) || path.exists() || std::fs::write(&path, bytes).is_err() {
        return;
    }
    if let Ok(recording) = Recording::open(&path, &RecordingOptions::default()) {
        let source = recording.source(&[0]).unwrap();
        let count = source.sample_count().min(4096);
        let mut values = vec![0.0; count as usize * source.field().values_per_sample()];
        for start in [0, source.sample_count() - count] {
            source.read(0, start, &mut values).ok();
        }
    }
    MarkTable::read(&path, &MarkOptions::default()).ok();
    read_windows(&path, &WindowOptions::default()).ok();
    find_recordings(&[path.clone(), path.clone()], false).ok();
    std::fs::remove_file(path).unwrap();
});
