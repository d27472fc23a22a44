//! Recordings in NPY, NPZ and MAT files. Time runs along an array's longer axis.

use std::sync::Arc;

use sigdet_core::{Field, Note, note};

use super::checks::check_channel_count;
use super::contents::Contents;
use super::series::Series;
use super::text::rate_of_times;
use crate::arrays::npy::{self, Numbers, Stored};
use crate::arrays::{Content, TIME_NAMES, Variables};
use crate::clock::{Clock, Zone};
use crate::encoding::Strided;
use crate::error::{Result, quoted, refuse};
use crate::input::Input;

const RATE_NAMES: &[&str] = &[
    "fs",
    "sr",
    "rate",
    "srate",
    "sfreq",
    "samplerate",
    "sample_rate",
    "samplingrate",
    "sampling_rate",
    "sampling_frequency",
];
const INTERVAL_NAMES: &[&str] = &["dt", "xspacing", "sample_interval", "sampling_interval"];
const START_NAMES: &[&str] = &["utcstart", "start_time", "starttime", "start", "datetime"];

pub(super) fn open_npy(input: Arc<Input>) -> Result<Contents> {
    match npy::read_header(&input)? {
        Stored::Numbers(numbers) => laid_out(input, numbers),
        Stored::Words { .. } => refuse!("the array holds text, not numbers"),
        Stored::Unusable(why) => refuse!("{why}"),
    }
}

/// The channels of an array that lies in a file as it would in memory, as far as the file goes.
pub(super) fn laid_out(input: Arc<Input>, numbers: Numbers) -> Result<Contents> {
    let Numbers { encoding, field, rows, columns, column_major, offset } = numbers;
    let samples = rows.max(columns) as u64;
    let channels = rows.min(columns);
    check_channel_count(channels)?;
    let run = field.values_per_sample();
    let size = (run * encoding.size()) as u64;
    let bytes = samples.saturating_mul(size * channels as u64);
    let is_interleaved = (rows >= columns) != column_major;
    if !is_interleaved && channels > 1 {
        // The channels lie one after another, so a cut would lose the last ones whole.
        input.require(offset, bytes)?;
        let channel = |index: u64| {
            let layout = Strided {
                encoding,
                offset: offset + index * samples * size,
                run,
                period: size as usize,
            };
            Series::stored(input.clone(), layout, field, samples)
        };
        return Ok(Contents::of((0..channels as u64).map(channel), None));
    }
    let held = offset..offset.saturating_add(bytes).min(input.len());
    let contents =
        Contents::of(Series::interleaved(&input, held, (encoding, field), channels), None);
    if let lost @ 1.. = samples - contents.channels[0].1.sample_count {
        let loss = note!("it is truncated: the last {lost} of its {samples} samples are lost");
        contents.damage.report(0.0, loss);
    }
    Ok(contents)
}

pub(super) fn open_variables(mut variables: Variables, name: Option<&str>) -> Result<Contents> {
    let mut matrix = variables.take_main(name)?;
    if matrix.rows < matrix.columns {
        matrix = matrix.transposed()?;
    }
    check_channel_count(matrix.columns)?;
    let samples = matrix.rows;
    Ok(describe(Contents::of(Series::columns_of(matrix), None), variables, samples))
}

/// Adds the rate and the start that other variables state. A vector of so many `times` may too.
pub(super) fn describe(mut contents: Contents, mut variables: Variables, times: usize) -> Contents {
    let notes = &mut contents.notes;
    let rate = stated_rate(&mut variables, notes).or_else(|| {
        let own = variables.take_any(TIME_NAMES)?;
        let own = own.numbers().filter(|it| it.field == Field::Real && it.values.len() == times)?;
        rate_of_times(&own.values, None, notes)
    });
    contents.channels.iter_mut().for_each(|(channel, _)| channel.rate = rate);
    let start = variables.take_any(START_NAMES).and_then(|variable| {
        let Content::Words(words) = &variable.content else { return None };
        let zone = variable.is(&["utcstart"]).then_some(Zone::UTC);
        Some(Clock::parse(words.first()?)?.or_in(zone))
    });
    Contents { timeline: start.map(Into::into), ..contents }
}

fn stated_rate(variables: &mut Variables, notes: &mut Vec<Note>) -> Option<f64> {
    let variable = variables.take_any(RATE_NAMES).or_else(|| variables.take_any(INTERVAL_NAMES))?;
    let &[value] = &variable.numbers()?.values[..] else { return None };
    let rate = if variable.is(INTERVAL_NAMES) { value.recip() } else { value };
    (rate.is_normal() && rate > 0.0).then(|| {
        notes.push(note!(
            "took the sample rate, {rate} Hz, from variable {}",
            quoted(&variable.name)
        ));
        rate
    })
}
