use std::fmt::{Debug, Display};
use std::path::Path;

use proptest::test_runner::{Config, RngSeed};
use sigdet_io::*;

/// Writes a file called `name`, and reads it with `read`.
pub(crate) fn with_file<T>(
    name: &str,
    bytes: impl AsRef<[u8]>,
    read: impl FnOnce(&Path) -> T,
) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    read(&path)
}

pub(crate) fn labelled() -> WindowOptions {
    WindowOptions { labels_required: true, ..WindowOptions::default() }
}

pub(crate) fn matrix(name: &str, bytes: impl AsRef<[u8]>) -> Result<Matrix, Error> {
    with_file(name, bytes, |path| read_matrix(path, &MatrixOptions::default()))
}

pub(crate) fn marks(text: impl AsRef<[u8]>) -> Result<Annotations, Error> {
    with_file("marks.txt", text, |path| read_annotations(path, &AnnotationOptions::default()))
}

/// All channels of a recording of a day at 100 Hz.
pub(crate) fn target(description: &Description) -> Target<'_> {
    Target { file: None, description, channels: &[0], rate: 100.0, seconds: 86_400.0 }
}

pub(crate) fn read_annotations(
    path: &Path,
    options: &AnnotationOptions,
) -> Result<Annotations, Error> {
    let (table, mut annotations) =
        (MarkTable::read(path, &MarkOptions::default())?, Annotations::default());
    annotations.add(&table.on(&target(&Description::plain(1, None)), &options.labels)?, options)?;
    Ok(annotations)
}

/// A recording read whole.
#[derive(Debug)]
pub(crate) struct Played {
    pub(crate) channels: Vec<Channel>,
    pub(crate) values: Vec<Vec<f64>>,
    /// With its losses.
    pub(crate) notes: Vec<sigdet_core::Note>,
    pub(crate) is_damaged: bool,
    pub(crate) start: Option<String>,
}

pub(crate) fn play_path(path: &Path, options: &RecordingOptions) -> Result<Played, String> {
    let recording = Recording::open(path, options).map_err(|error| error.to_string())?;
    let read = |index| {
        let source = recording.source(&[index]).unwrap();
        let count = source.sample_count().min(1 << 20) as usize;
        let mut values = vec![0.0; count * source.field().values_per_sample()];
        source.read(0, 0, &mut values).map(|()| values).map_err(|error| error.to_string())
    };
    let Description { channels, timeline, .. } = (**recording.description()).clone();
    let values = (0..channels.len()).map(read).collect::<Result<_, _>>()?;
    let losses: Vec<_> = recording.losses().so_far().into_iter().map(|(_, loss)| loss).collect();
    Ok(Played {
        channels,
        values,
        notes: [recording.notes(), &losses].concat(),
        is_damaged: !losses.is_empty(),
        start: timeline.map(|own| own.at(0.0).to_string()),
    })
}

pub(crate) fn play(name: &str, bytes: impl AsRef<[u8]>) -> Result<Played, String> {
    with_file(name, bytes, |path| play_path(path, &RecordingOptions::default()))
}

#[track_caller]
pub(crate) fn assert_refused<T: Debug>(result: Result<T, impl Display>, words: &str) {
    match result {
        Ok(value) => panic!("expected a refusal with {words:?}, but got {value:?}"),
        Err(error) => assert!(error.to_string().contains(words), "{words:?} is not in: {error}"),
    }
}

#[track_caller]
pub(crate) fn assert_noted(notes: &[sigdet_core::Note], words: &str) {
    assert!(notes.iter().any(|note| note.text.contains(words)), "{words:?} is not in {notes:?}");
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The same irregular 16-bit samples on every run.
pub(crate) fn noise(count: usize) -> Vec<i16> {
    (0..count as u64).map(|n| ((n * n).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as i16).collect()
}

pub(crate) fn scaled(samples: &[i16]) -> Vec<f64> {
    samples.iter().map(|&sample| f64::from(sample) / 32768.0).collect()
}
