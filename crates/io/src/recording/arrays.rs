//! Recordings in NPY, NPZ and MAT files. Time runs along an array's longer axis.

use std::sync::Arc;

use sigdet_core::{Field, Note, note};

use super::sources::{Series, Storage};
use super::text::rate_of_times;
use super::{Channel, Contents, check_channel_count};
use crate::arrays::npy::{self, Numbers, Stored};
use crate::arrays::{TIME_NAMES, Variables};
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
];

pub(super) fn open_npy(input: Arc<Input>) -> Result<Contents> {
    let Numbers { encoding, field, rows, columns, column_major, offset } =
        match npy::read_header(&input)? {
            Stored::Numbers(numbers) => numbers,
            Stored::Words { .. } => refuse!("the array holds text, not numbers"),
            Stored::Unusable(why) => refuse!("{why}"),
        };
    let (samples, channels) = (rows.max(columns), rows.min(columns));
    check_channel_count(channels)?;
    let run = field.values_per_sample();
    let size = run * encoding.size();
    let interleaved = (rows >= columns) != column_major;
    let (spacing, period) =
        if interleaved { (size, channels * size) } else { (samples * size, size) };
    let channel = |index: usize| {
        let strided = Strided { encoding, offset: offset + (index * spacing) as u64, run, period };
        let storage = Storage::Uncompressed(input.clone(), strided);
        (Channel::default(), Series { storage, field, sample_count: samples as u64 })
    };
    Ok(Contents { channels: (0..channels).map(channel).collect(), notes: Vec::new() })
}

pub(super) fn open_variables(mut variables: Variables, name: Option<&str>) -> Result<Contents> {
    let mut matrix = variables.take_main(name)?;
    if matrix.rows < matrix.columns {
        matrix = matrix.transposed()?;
    }
    check_channel_count(matrix.columns)?;
    let mut notes = Vec::new();
    let rate = stated_rate(&mut variables, &mut notes).or_else(|| {
        let times = variables.take_any(TIME_NAMES)?;
        let times = times
            .numbers()
            .filter(|it| it.field == Field::Real && it.values.len() == matrix.rows)?;
        rate_of_times(&times.values, None, &mut notes)
    });
    let channels = Series::columns_of(matrix).map(|series| (Channel { name: None, rate }, series));
    Ok(Contents { channels: channels.collect(), notes })
}

fn stated_rate(variables: &mut Variables, notes: &mut Vec<Note>) -> Option<f64> {
    let variable = variables.take_any(RATE_NAMES)?;
    let &[rate] = &variable.numbers()?.values[..] else { return None };
    (rate.is_finite() && rate > 0.0).then(|| {
        notes.push(note!(
            "took the sample rate, {rate} Hz, from variable {}",
            quoted(&variable.name)
        ));
        rate
    })
}
