//! Hands a file to the reader of its format, and applies the options to what that finds.

use std::path::Path;
use std::sync::Arc;

use sigdet_core::{Field, note};

use super::contents::Contents;
use super::description::Channel;
use super::options::RecordingOptions;
use super::series::Series;
use super::{arrays, audio, edf, hdf5, raw, seismic, sigmf, text, wfdb};
use crate::arrays::Variables;
use crate::clock::clock_in_name;
use crate::error::{Result, refuse};
use crate::format::{self, Format};
use crate::identify;
use crate::input::Input;
use crate::raw_format::RawFormat;

pub(super) fn read(path: &Path, options: &RecordingOptions) -> Result<Contents> {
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

/// Refuses a file that has a header, since a folder of raw files may hold a few.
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
    let (input, format) = identify::open(path)?;
    let variable = options.variable.as_deref();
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
