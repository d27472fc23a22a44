//! Where a recording's samples are.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sigdet_core::{Samples, note};
use sigdet_io::{Description, Found, find_recordings};
use sigdet_pipeline::Model;

use crate::channels::Opened;
use crate::error::About;
use crate::{Channels, Error, Listener, Reading};

/// Where a recording's samples are.
#[derive(Clone, Debug)]
pub enum Signal<'a> {
    /// In one file, or in one for each component of a seismic station.
    Files(Vec<PathBuf>),
    /// In memory.
    Samples(Samples<'a>, Arc<Description>),
}

impl Signal<'static> {
    /// The recording in a file.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::Files(vec![path.into()])
    }

    /// The recordings among files, folders and wildcards.
    pub fn find(
        paths: &[PathBuf],
        reading: &Reading,
        listener: &dyn Listener,
    ) -> Result<Vec<Self>, Error> {
        let Found { recordings, notes } = find_recordings(paths, reading.raw.is_some())?;
        notes.into_iter().for_each(|note| listener.note(None, note));
        Ok(recordings.into_iter().map(Self::Files).collect())
    }

    /// The recording at a path, which must hold just one.
    pub(crate) fn find_one(
        path: &Path,
        reading: &Reading,
        listener: &dyn Listener,
    ) -> Result<Self, Error> {
        let found = <[Self; 1]>::try_from(Self::find(&[path.into()], reading, listener)?);
        found
            .map(|[only]| only)
            .map_err(|all| format!("it holds {} recordings; name one", all.len()))
            .about(path)
    }

    /// Opens the channels that training would read, without borrowing from `self`.
    pub(crate) fn detach(
        &self,
        reading: &Reading,
        listener: &dyn Listener,
    ) -> Result<Channels<'static>, Error> {
        let opened = Opened::File(reading.open(self.files(), None, listener)?);
        let sets = reading.channel_sets(&opened, self.path(), None, listener)?;
        Ok(first(sets, self.path(), listener))
    }
}

impl Signal<'_> {
    /// Its files. Samples in memory have none.
    pub fn files(&self) -> &[PathBuf] {
        match self {
            Self::Files(files) => files,
            Self::Samples(..) => &[],
        }
    }

    pub(crate) fn first_file(&self) -> Option<&Path> {
        self.files().first().map(PathBuf::as_path)
    }

    /// The file that names it, or what messages call samples in memory.
    pub fn path(&self) -> &Path {
        self.first_file().unwrap_or(Path::new("samples"))
    }

    pub(crate) fn opened(
        &self,
        reading: &Reading,
        model: Option<&Model>,
        listener: &dyn Listener,
    ) -> Result<Opened<'_>, Error> {
        match self {
            Self::Files(files) => Ok(Opened::File(reading.open(files, model, listener)?)),
            Self::Samples(samples, _) if samples.values.is_empty() => {
                Err("the recording has no samples").about(self.path())
            }
            Self::Samples(samples, description) => Ok(Opened::Samples(samples, description)),
        }
    }

    /// Opens each set of channels that a model reads together.
    pub fn open(
        &self,
        reading: &Reading,
        model: Option<&Model>,
        listener: &dyn Listener,
    ) -> Result<Vec<Channels<'_>>, Error> {
        reading.channel_sets(&self.opened(reading, model, listener)?, self.path(), model, listener)
    }

    /// Opens the first such set.
    pub fn open_first(
        &self,
        reading: &Reading,
        model: Option<&Model>,
        listener: &dyn Listener,
    ) -> Result<Channels<'_>, Error> {
        Ok(first(self.open(reading, model, listener)?, self.path(), listener))
    }

    /// Opens the first such set of each station.
    pub(crate) fn open_stations(
        &self,
        reading: &Reading,
        model: Option<&Model>,
        listener: &dyn Listener,
    ) -> Result<Vec<Channels<'_>>, Error> {
        let mut sets = self.open(reading, model, listener)?.into_iter().peekable();
        let mut firsts = Vec::new();
        while let Some(own) = sets.next() {
            let others: Vec<_> =
                std::iter::from_fn(|| sets.next_if(|next| next.station() == own.station()))
                    .collect();
            firsts.push(first([own].into_iter().chain(others).collect(), self.path(), listener));
        }
        Ok(firsts)
    }
}

fn first<'a>(mut sets: Vec<Channels<'a>>, path: &Path, listener: &dyn Listener) -> Channels<'a> {
    match (sets.len(), sets[0].station()) {
        (1, _) => {}
        (_, Some(station)) if sets.iter().any(|own| own.station() != Some(station)) => {
            listener.note(Some(path), note!("using only its first station, {station}"))
        }
        (count, _) => listener.note(
            Some(path),
            note!("using the first of its {count} channels; --channel picks another"),
        ),
    }
    sets.swap_remove(0)
}
