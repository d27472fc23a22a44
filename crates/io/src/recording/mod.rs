//! Recordings: channels of samples that are read piece by piece.

mod arrays;
pub(crate) mod audio;
pub(crate) mod blocks;
mod description;
pub(crate) mod edf;
mod hdf5;
mod joining;
mod losses;
mod raw;
pub(crate) mod seismic;
mod series;
pub(crate) mod sigmf;
mod text;
pub(crate) mod wfdb;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sigdet_core::{Field, Note, Source, note};

use crate::arrays::Variables;
use crate::clock::{Timeline, Zone, clock_in_name};
use crate::error::{Error, Result, fault, refuse};
use crate::format::{self, Format};
use crate::input::Input;
use crate::limits;
pub use description::{Channel, Description};
pub use joining::{Outline, runs};
use losses::Damage;
pub use losses::Losses;
pub use raw::{RawFormat, RawStream};
use series::Series;

/// What settles an ambiguous recording. Each is the command line's option of the same name.
#[derive(Clone, Debug, Default)]
pub struct RecordingOptions {
    /// Whether real channels are pairs of I and Q, each to be read as a complex channel.
    pub iq: bool,
    /// The array of samples, in a file that has several.
    pub variable: Option<String>,
    /// The sample rate of a file that states none.
    pub rate: Option<f64>,
    /// The type of the samples in a file without a header, and the number of its channels.
    pub raw: Option<(RawFormat, usize)>,
    /// How many times slower than life the file plays, whatever its metadata say.
    pub time_expansion: Option<f64>,
    /// The zone of a clock that states none.
    pub utc_offset: Option<Zone>,
}

/// An open recording, with at least one channel, each of at least one sample.
pub struct Recording {
    path: PathBuf,
    description: Arc<Description>,
    series: Vec<Series>,
    notes: Vec<Note>,
    losses: Losses,
    device: String,
}

/// What a format's reader finds.
#[derive(Default)]
pub(crate) struct Contents {
    channels: Vec<(Channel, Series)>,
    notes: Vec<Note>,
    damage: Damage,
    timeline: Option<Timeline>,
    expansion: Option<f64>,
    /// Whatever tells its recorder from others, such as a serial number.
    device: String,
}

impl Contents {
    /// Channels without names.
    fn of(series: impl IntoIterator<Item = Series>, rate: Option<f64>) -> Self {
        let channel = Channel { rate, ..Channel::default() };
        let channels = series.into_iter().map(|series| (channel.clone(), series));
        Self { channels: channels.collect(), ..Self::default() }
    }
}

impl Recording {
    /// Opens a file. Of a damaged one, it gives what is sound.
    pub fn open(path: &Path, options: &RecordingOptions) -> Result<Self, Error> {
        let contents = read(path, options).map_err(|fault| fault.in_file(path))?;
        Ok(Self::of(path, contents))
    }

    /// Opens one file, or the files that each hold a component of one seismic station.
    pub fn open_all(files: &[PathBuf], options: &RecordingOptions) -> Result<Self, Error> {
        if let [only] = files {
            return Self::open(only, options);
        }
        let (mut traces, mut notes, mut losses) = (Vec::new(), Vec::new(), Losses::default());
        for file in files {
            let part = Self::open(file, options)?;
            traces.extend(part.traces().map_err(|fault| fault.in_file(file))?);
            notes.extend(part.notes);
            losses.0.extend(part.losses.0);
        }
        let aligned = seismic::align(traces).map_err(|fault| fault.in_file(&files[0]))?;
        Ok(Self { notes, losses, ..Self::of(&files[0], aligned) })
    }

    fn of(path: &Path, contents: Contents) -> Self {
        let Contents { channels, notes, damage, timeline, expansion, device } = contents;
        let (channels, series) = channels.into_iter().unzip();
        let description = Description { channels, timeline, expansion: expansion.unwrap_or(1.0) };
        let losses = Losses(vec![(path.into(), damage)]);
        Self { path: path.into(), description: description.into(), series, notes, losses, device }
    }

    /// Its channels, in the file's order, and its clock.
    pub fn description(&self) -> &Arc<Description> {
        &self.description
    }

    /// What was inferred or left out, to be shown to the user.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// What damage has cost. This grows as the samples are read.
    pub fn losses(&self) -> &Losses {
        &self.losses
    }

    /// Whether two channels have one rate, length and field, and so can be read together.
    pub fn are_alike(&self, a: usize, b: usize) -> bool {
        let form = |index: usize| {
            let Series { sample_count, field, .. } = self.series[index];
            (self.description.channels[index].rate, sample_count, field)
        };
        form(a) == form(b)
    }

    /// The samples of some channels, which stay readable after the recording is dropped.
    ///
    /// # Panics
    ///
    /// If there are no `indices`, or one is not that of a [channel](Description::channels).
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
        Ok(Box::new(series::FileSource { path: self.path.clone(), channels }))
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Recording");
        fields.field("path", &self.path).field("description", &self.description);
        fields.finish_non_exhaustive()
    }
}

fn read(path: &Path, options: &RecordingOptions) -> Result<Contents> {
    let mut contents = match options.raw {
        Some(raw) => read_raw(path, raw, options),
        None => read_format(&wfdb::header_of(path).unwrap_or_else(|| path.into()), options),
    }?;
    if contents.channels.is_empty() || contents.channels.iter().any(|(_, it)| it.sample_count == 0)
    {
        refuse!("the recording has no samples");
    }
    if options.iq && contents.channels[0].1.field == Field::Real {
        contents.channels = pair_up(&contents.channels)?;
    }
    contents.expansion = options.time_expansion.or(contents.expansion);
    if let Some(times) = contents.expansion.filter(|&times| times != 1.0) {
        if !(1e-3..=1e3).contains(&times) {
            refuse!("a time expansion of {times} is not between 0.001 and 1000");
        }
        contents.channels.iter_mut().flat_map(|(it, _)| &mut it.rate).for_each(|it| *it *= times);
        let note = note!("it plays {times} times slower than life, whose times and rate are used");
        contents.notes.push(note);
    }
    let named = || Some(clock_in_name(&path.file_name()?.to_string_lossy())?.0.into());
    contents.timeline = contents.timeline.or_else(named).map(|it| it.or_in(options.utc_offset));
    Ok(contents)
}

/// A folder of raw files may hold a few with headers.
fn read_raw(path: &Path, raw: (RawFormat, usize), options: &RecordingOptions) -> Result<Contents> {
    let input = Input::open(path)?;
    match Format::from_magic(&input.head(0, 256)?) {
        Some(format) => {
            refuse!("this is a {} file, not raw samples; leave --raw out", format.name())
        }
        None => raw::open(Arc::new(input), path, raw, options.rate),
    }
}

fn read_format(path: &Path, options: &RecordingOptions) -> Result<Contents> {
    let ((input, format), variable) = (format::open(path)?, options.variable.as_deref());
    match format {
        Format::Wav => audio::wav::open(Arc::new(input)),
        Format::Aiff => audio::aiff::open(Arc::new(input)),
        Format::Flac => audio::flac::open(Arc::new(input)),
        Format::Mp3 => audio::mp3::open(Arc::new(input)),
        Format::Ogg => audio::ogg::open(Arc::new(input)),
        Format::Edf => edf::open(Arc::new(input)),
        Format::MiniSeed => seismic::miniseed::open(Arc::new(input)),
        Format::Sac => seismic::sac::open(Arc::new(input)),
        Format::Wfdb => wfdb::open(input, path),
        Format::Sigmf => sigmf::open(path, options.rate),
        Format::Raw(raw) => raw::open(Arc::new(input), path, (raw, 1), options.rate),
        Format::Hdf5 => hdf5::open(Arc::new(input), variable),
        Format::Npy => arrays::open_npy(Arc::new(input)),
        Format::Npz | Format::Mat4 | Format::Mat5 => {
            arrays::open_variables(Variables::read(input, format)?, variable)
        }
        Format::Text => text::open(&input.into_bytes()?, options.rate),
        Format::Unknown => refuse!("{}", format::UNKNOWN),
    }
}

fn check_channel_count(count: usize) -> Result<()> {
    if count == 0 {
        refuse!("the recording has no channels");
    }
    limits::check(count, limits::CHANNELS, "channels")
}

/// Rates beyond these come from corrupt headers, and would make times overflow.
fn check_rate(rate: f64) -> Result<f64> {
    if !(1e-9..1e13).contains(&rate) {
        refuse!("a sample rate of {rate} Hz is impossible; the header is corrupt");
    }
    Ok(rate)
}

/// The samples before a time, in a recording with so many that are not missing.
fn sample_at(seconds: f64, rate: f64, present: u64) -> Result<u64> {
    let sample = (seconds * rate).round() as u64;
    if sample.saturating_sub(present) > limits::MISSING_SAMPLES {
        refuse!(
            "its gaps hold more than the limit of {} samples; split it there",
            limits::MISSING_SAMPLES
        );
    }
    Ok(sample)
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
        Ok((Channel { name, ..i.clone() }, Series::paired(real, imaginary)))
    };
    pairs.iter().map(pair).collect()
}
