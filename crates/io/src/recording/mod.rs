//! Recordings: channels of samples that are read piece by piece.

mod arrays;
mod edf;
mod flac;
mod raw;
mod sources;
mod text;
mod wav;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sigdet_core::{Field, Note, Source};

use crate::arrays::Variables;
use crate::error::{Error, Result, counted, fault, listed, quoted, refuse};
use crate::format::{self, Format};
use crate::limits;
use crate::table::Heading;
pub use raw::{RawFormat, RawStream};
use sources::Series;

/// What settles an ambiguous recording.
#[derive(Clone, Debug, Default)]
pub struct RecordingOptions {
    /// Whether real channels are pairs of I and Q (`--iq`), each to be read as a complex channel.
    pub iq: bool,
    /// The array of samples, in a MAT or NPZ file that has several (`--variable`).
    pub variable: Option<String>,
}

/// What a file says about one of its channels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Channel {
    /// Its name, such as `MLII`.
    pub name: Option<String>,
    /// Samples a second: finite and positive.
    pub rate: Option<f64>,
}

/// An open WAV, FLAC, NPY, NPZ, EDF, BDF, MAT or text recording, with at least one channel, each
/// of at least one sample.
pub struct Recording {
    path: PathBuf,
    channels: Vec<Channel>,
    series: Vec<Series>,
    notes: Vec<Note>,
}

/// What a format's reader finds.
#[derive(Default)]
struct Contents {
    channels: Vec<(Channel, Series)>,
    notes: Vec<Note>,
}

impl Recording {
    /// Opens the file, and checks that it holds all the data that its header claims.
    pub fn open(path: &Path, options: &RecordingOptions) -> Result<Self, Error> {
        let Contents { channels, notes } =
            read(path, options).map_err(|fault| fault.in_file(path))?;
        let (channels, series) = channels.into_iter().unzip();
        Ok(Self { path: path.to_owned(), channels, series, notes })
    }

    /// The channels, in the file's order.
    pub fn channels(&self) -> &[Channel] {
        &self.channels
    }

    /// What was inferred or left out, to be shown to the user.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The index of the channel that a user means by a number, counted from 1, or by a name.
    pub fn find_channel(&self, wanted: &str) -> Result<usize, Error> {
        find_channel(&self.channels, wanted.trim()).map_err(|fault| fault.in_file(&self.path))
    }

    /// Whether two channels have one rate, length and field, and so can be read together.
    pub fn are_alike(&self, a: usize, b: usize) -> bool {
        let form = |index: usize| {
            (self.channels[index].rate, self.series[index].sample_count, self.series[index].field)
        };
        form(a) == form(b)
    }

    /// The samples of some channels, which stay readable after the recording is dropped.
    ///
    /// # Panics
    ///
    /// If there are no `indices`, or one is not that of a [channel](Self::channels).
    pub fn source(&self, indices: &[usize]) -> Result<Box<dyn Source>, Error> {
        let first = indices[0];
        if let Some(other) = indices.iter().find(|&&other| !self.are_alike(first, other)) {
            let fault = fault!(
                "channels {} and {} differ in rate or length, so they cannot be read together",
                first + 1,
                other + 1
            );
            return Err(fault.in_file(&self.path));
        }
        let channels = indices.iter().map(|&index| self.series[index].clone()).collect();
        Ok(Box::new(sources::FileSource { path: self.path.clone(), channels }))
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Recording");
        fields.field("path", &self.path).field("channels", &self.channels).finish_non_exhaustive()
    }
}

fn read(path: &Path, options: &RecordingOptions) -> Result<Contents> {
    let (input, format) = format::open(path)?;
    let mut contents = match format {
        Format::Wav => wav::open(Arc::new(input))?,
        Format::Flac => flac::open(Arc::new(input))?,
        Format::Edf => edf::open(Arc::new(input))?,
        Format::Npy => arrays::open_npy(Arc::new(input))?,
        Format::Text => text::open(&input.into_bytes()?)?,
        Format::Npz | Format::Mat4 | Format::Mat5 => {
            arrays::open_variables(Variables::read(input, format)?, options.variable.as_deref())?
        }
    };
    if contents.channels.is_empty() || contents.channels.iter().any(|(_, it)| it.sample_count == 0)
    {
        refuse!("the recording has no samples");
    }
    if options.iq && contents.channels[0].1.field == Field::Real {
        contents.channels = pair_up(&contents.channels)?;
    }
    Ok(contents)
}

fn check_channel_count(count: usize) -> Result<()> {
    if count == 0 {
        refuse!("the recording has no channels");
    }
    limits::check(count, limits::CHANNELS, "channels")
}

fn pair_up(channels: &[(Channel, Series)]) -> Result<Vec<(Channel, Series)>> {
    let (pairs, []) = channels.as_chunks() else {
        refuse!("--iq needs channels in pairs, but the recording has {}", channels.len());
    };
    let pair = |[(i, real), (q, imaginary)]: &[(Channel, Series); 2]| {
        if i.rate != q.rate || real.sample_count != imaginary.sample_count {
            refuse!("--iq needs the channels of a pair to have one sample rate");
        }
        let name = i.name.as_ref().zip(q.name.as_ref()).map(|(i, q)| format!("{i}/{q}"));
        Ok((Channel { name, rate: i.rate }, Series::paired(real, imaginary)))
    };
    pairs.iter().map(pair).collect()
}

fn find_channel(channels: &[Channel], wanted: &str) -> Result<usize> {
    if let Some(number) = wanted.parse().ok().filter(|it| (1..=channels.len()).contains(it)) {
        return Ok(number - 1);
    }
    let key = Heading::new(wanted).key;
    let tests: [&dyn Fn(&str) -> bool; 2] =
        [&|name| name == wanted, &|name| !key.is_empty() && Heading::new(name).key == key];
    for test in tests {
        let mut found =
            (0..channels.len()).filter(|&it| channels[it].name.as_deref().is_some_and(test));
        match (found.next(), found.next()) {
            (None, _) => {}
            (Some(index), None) => return Ok(index),
            (Some(first), Some(second)) => refuse!(
                "channels {} and {} are both named {}; give --channel a number",
                first + 1,
                second + 1,
                quoted(wanted)
            ),
        }
    }
    let names: Vec<&String> = channels.iter().flat_map(|channel| &channel.name).collect();
    let names = if names.is_empty() { String::new() } else { format!(" ({})", listed(names)) };
    Err(fault!(
        "there is no channel {}; the recording has {}{names}, which --channel counts from 1",
        quoted(wanted),
        counted(channels.len(), "channel")
    ))
}
