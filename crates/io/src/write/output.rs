//! Files that appear whole or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::{NamedTempFile, TempPath};

use crate::error::{Error, Fault, Result, fault, refuse};

/// An output that takes its place when committed. Dropping it leaves any earlier file untouched.
///
/// A device, a pipe or the program's own standard output cannot be replaced, and is written as it
/// goes. Writes are buffered, and their errors name the file.
#[derive(Debug)]
pub struct OutputFile {
    path: PathBuf,
    file: BufWriter<File>,
    /// The temporary file, and the place that it is to take.
    staged: Option<(TempPath, PathBuf)>,
}

/// Refuses, before any long work, an output that [`OutputFile::create`] would refuse after it.
pub fn check_output(path: &Path, inputs: &[&Path]) -> Result<(), Error> {
    stage(path, inputs).map(drop).map_err(|fault| fault.in_file(path))
}

impl OutputFile {
    /// Refuses a path that is a folder, that cannot be written, or that is one of `inputs` under
    /// any name.
    pub fn create(path: &Path, inputs: &[&Path]) -> Result<Self, Error> {
        let open = || match stage(path, inputs)? {
            Some((temporary, target)) => {
                let (file, temporary) = temporary.into_parts();
                Ok((file, Some((temporary, target))))
            }
            None => Ok((File::options().append(true).open(path)?, None)),
        };
        let (file, staged) = open().map_err(|fault: Fault| fault.in_file(path))?;
        Ok(Self { path: path.to_owned(), file: BufWriter::with_capacity(1 << 16, file), staged })
    }

    /// Puts the file in its place.
    pub fn commit(self) -> Result<(), Error> {
        let Self { path, file, staged } = self;
        let finish = || -> io::Result<()> {
            let file = file.into_inner()?;
            let Some((temporary, target)) = staged else { return Ok(()) };
            // An earlier file gives way only to one that has reached the disk.
            if target.exists() {
                file.sync_data()?;
            }
            drop(file);
            Ok(temporary.persist(target)?)
        };
        finish().map_err(|error| Fault::from(error).in_file(&path))
    }

    /// Keeps the kind, by which callers tell a closed pipe.
    fn named(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), Fault::from(error).in_file(&self.path))
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| self.named(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush().map_err(|error| self.named(error))
    }
}

/// A temporary file and the place for it, or `None` for an output that is written directly.
fn stage(path: &Path, inputs: &[&Path]) -> Result<Option<(NamedTempFile, PathBuf)>> {
    let earlier = fs::metadata(path).ok();
    if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
        refuse!("this is a folder; name a file to write");
    }
    if let Some(earlier) = &earlier {
        if !earlier.is_file() {
            return Ok(None);
        }
        let output = Handle::from_path(path)?;
        let is_output = |other: io::Result<Handle>| other.is_ok_and(|other| other == output);
        // Opening a pipe to compare it would wait for its writer.
        if let Some(input) =
            inputs.iter().find(|it| it.is_file() && is_output(Handle::from_path(it)))
        {
            refuse!(
                "the output would overwrite the input {}; choose another name",
                input.display()
            );
        }
        if is_output(Handle::stdout()) || is_output(Handle::stderr()) {
            return Ok(None);
        }
        if earlier.permissions().readonly() {
            refuse!("the file is read-only; choose another name");
        }
    }
    let target = follow_links(path)?;
    let folder = target.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        refuse!("there is no folder {}; create it first", folder.display());
    }
    let temporary = temporary_in(folder, earlier).map_err(|error| {
        fault!("a file cannot be created in {}: {}", folder.display(), error.kind())
    })?;
    Ok(Some((temporary, target)))
}

/// A link stays a link, and what it points to is written, whether or not that exists yet.
fn follow_links(path: &Path) -> Result<PathBuf> {
    /// As many as Linux follows.
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        match fs::read_link(&path) {
            Ok(target) => path = path.parent().unwrap_or(Path::new("")).join(target),
            Err(_) => return Ok(path),
        }
    }
    refuse!("the links form a loop")
}

/// Has the permissions of the file that it replaces, or else those of any new file.
fn temporary_in(folder: &Path, earlier: Option<Metadata>) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    let temporary =
        builder.prefix(".sigdet-").suffix(".tmp").make_in(folder, |path| File::create_new(path))?;
    if let Some(earlier) = earlier {
        // Some file systems have no permissions to set.
        temporary.as_file().set_permissions(earlier.permissions()).ok();
    }
    Ok(temporary)
}
