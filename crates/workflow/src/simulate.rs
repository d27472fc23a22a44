use std::path::{Path, PathBuf};

use sigdet_core::Random;
use sigdet_io::{write_annotations_csv, write_matrix_csv, write_wav, write_windows_csv};
use sigdet_simulate::{NAMES, Problem, Song};

use crate::error::About;
use crate::{Error, Outputs};

/// The name of the example that is a recording. The others are problems on windows.
const RECORDING: &str = "recording";

/// Example data to write.
#[derive(Clone, Debug)]
pub struct Simulation {
    /// Which example.
    pub name: String,
    /// The training windows of each class.
    pub per_class: usize,
    /// The length of each recording.
    pub seconds: f64,
    /// The seed.
    pub seed: u64,
}

impl Simulation {
    /// The names of the examples.
    pub fn names() -> impl Iterator<Item = &'static str> {
        [RECORDING].into_iter().chain(NAMES)
    }

    /// Writes the files into a folder, and returns their paths.
    pub fn write(&self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        const TEST_PER_CLASS: usize = 2000;
        let is_count_valid = (1..=1_000_000).contains(&self.per_class);
        let is_length_valid = (1.0..=36_000.0).contains(&self.seconds);
        if !(is_count_valid && is_length_valid) {
            return Err(Error::Refused(
                "--per-class must be from 1 to 1,000,000, and --seconds from 1 to 36,000".into(),
            ));
        }
        std::fs::create_dir_all(folder).about(folder)?;
        let (mut outputs, mut paths) = (Outputs::check(&[], &[])?, Vec::new());
        let mut path = |name: &str| {
            paths.push(folder.join(name));
            folder.join(name)
        };
        let random = |stream| Random::new(self.seed, stream);
        if let Some(problem) = Problem::named(&self.name) {
            for (stream, name, per_class) in
                [(0, "train.csv", self.per_class), (1, "test.csv", TEST_PER_CLASS)]
            {
                let examples = problem.examples(per_class, &mut random(stream));
                outputs.write(&path(name), |file| {
                    write_windows_csv(file, examples.windows(), examples.labels())
                })?;
            }
            let noise = problem.windows(2 * TEST_PER_CLASS, false, &mut random(2));
            outputs.write(&path("noise.csv"), |file| {
                write_windows_csv(file, &noise, &vec![false; noise.len()])
            })?;
            if let Some(signal) = problem.modelled_signal() {
                outputs.write(&path("signal.csv"), |file| {
                    write_matrix_csv(file, &signal, signal.len())
                })?;
            }
        } else {
            for (stream, name) in (0..).zip(["train", "test", "noise"]) {
                let song = Song::draw(self.seconds, name != "noise", &mut random(stream));
                outputs.write(&path(&format!("{name}.wav")), |file| {
                    write_wav(file, &song.samples, Song::RATE)
                })?;
                if name != "noise" {
                    outputs.write(&path(&format!("{name}.csv")), |file| {
                        write_annotations_csv(file, &song.events)
                    })?;
                }
            }
        }
        outputs.commit()?;
        Ok(paths)
    }
}
