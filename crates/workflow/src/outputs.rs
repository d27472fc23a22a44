use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sigdet_io::{OutputFile, check_output};

use crate::Error;
use crate::error::About;

/// The files that one job writes. None appears unless all are whole.
#[derive(Debug)]
pub struct Outputs(Vec<OutputFile>);

impl Outputs {
    /// Refuses, before any work, outputs that cannot be written, that are inputs, or that coincide.
    pub fn check(outputs: &[&Path], inputs: &[PathBuf]) -> Result<Self, Error> {
        let inputs: &Vec<&Path> = &inputs.iter().map(PathBuf::as_path).collect();
        let mut places: Vec<PathBuf> = Vec::new();
        for &output in outputs {
            check_output(output, inputs)?;
            let absolute = std::path::absolute(output)?;
            let beside =
                || Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?));
            let place = absolute.canonicalize().ok().or_else(beside).unwrap_or(absolute);
            if places.contains(&place) && (place.is_file() || !place.exists()) {
                return Err("two outputs have this name; choose another for one of them")
                    .about(output);
            }
            places.push(place);
        }
        Ok(Self(Vec::new()))
    }

    /// Writes one of the outputs, under a temporary name.
    pub fn write(
        &mut self,
        path: &Path,
        fill: impl FnOnce(&mut OutputFile) -> io::Result<()>,
    ) -> Result<(), Error> {
        let mut file = OutputFile::create(path, &[])?;
        fill(&mut file)?;
        file.flush()?;
        self.0.push(file);
        Ok(())
    }

    /// [`Self::write`] for contents that are ready.
    pub fn write_bytes(&mut self, path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Error> {
        self.write(path, |file| file.write_all(contents.as_ref()))
    }

    /// Gives every file its name.
    pub fn commit(self) -> Result<(), Error> {
        Ok(self.0.into_iter().try_for_each(OutputFile::commit)?)
    }
}
