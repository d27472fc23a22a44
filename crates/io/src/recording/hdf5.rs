//! Recordings in HDF5 and MAT 7.3 files. Time runs along an array's longer axis.

use std::ops::Range;
use std::sync::Arc;

use super::arrays::{describe, laid_out};
use super::blocks::{Blocked, Planes};
use super::checks::check_channel_count;
use super::contents::Contents;
use super::losses::Damage;
use crate::arrays::hdf5::{Array, File};
use crate::arrays::npy::Numbers;
use crate::arrays::{Content, TIME_NAMES, Variable, Variables, has_name};
use crate::error::{Result, fault, listed, quoted, refuse};
use crate::input::Input;
use crate::limits;
use crate::matrix::Matrix;

/// An array that is this many times larger than every other is the samples. The rest describe it.
const DOMINANCE: u64 = 100;
/// The values in a block, unless the file's chunks hold more.
const BLOCK_VALUES: u64 = 1 << 18;
/// Enough times to tell their step.
const TIMES: u64 = 1 << 16;
/// No filter packs tighter than this, so a larger array must be mostly its fill value.
const BEST_COMPRESSION: u64 = 2048;

pub(super) fn open(input: Arc<Input>, name: Option<&str>) -> Result<Contents> {
    let mut file = File::open(input.clone())?;
    let array = file.arrays.remove(choose(&file.arrays, name)?);
    let place = format!("variable {}", quoted(&array.name));
    let (rows, columns) = array.size().map_err(|why| fault!("{place}: {why}"))?;
    let Some((encoding, field)) = array.stored() else {
        refuse!("{place}: the array holds no numbers")
    };
    check_channel_count(rows.min(columns))?;

    let samples = rows.max(columns) as u64;
    let mut known: Vec<Variable> = array.attributes().collect();
    known.extend(file.arrays.iter().filter_map(|other| small_or_times(other, samples)));
    let size = array.count().saturating_mul((encoding.size() * field.values_per_sample()) as u64);
    // Missing samples of eight bytes each are allowed for, up to their limit.
    let most_packed = input.len() + 8 * limits::MISSING_SAMPLES / BEST_COMPRESSION;
    let contents = match file.offset_of(&array) {
        Some(offset) => laid_out(
            input,
            Numbers { encoding, field, rows, columns, column_major: false, offset },
        )?,
        None if size / BEST_COMPRESSION > most_packed => {
            refuse!("{place}: {} samples are more than the file can hold", array.count())
        }
        None => in_chunks(array, rows >= columns),
    };
    Ok(describe(contents, Variables(known), samples.min(TIMES) as usize))
}

fn choose(arrays: &[Array], name: Option<&str>) -> Result<usize> {
    let is_array = |&place: &usize| arrays[place].stored().is_some() && arrays[place].count() > 1;
    let mut places: Vec<usize> = (0..arrays.len()).filter(is_array).collect();
    let names = listed(places.iter().map(|&place| &arrays[place].name));
    if let Some(name) = name {
        let place = arrays.iter().position(|own| own.name == name.trim_start_matches('/'));
        return place
            .ok_or_else(|| fault!("there is no variable {}; the file has {names}", quoted(name)));
    }
    places.retain(|&place| !has_name(&arrays[place].name, TIME_NAMES));
    places.sort_by_key(|&place| std::cmp::Reverse(arrays[place].count()));
    match places[..] {
        [] => refuse!("the file holds no array of numbers"),
        [first, second, ..] if arrays[first].count() / DOMINANCE < arrays[second].count() => {
            refuse!(
                "it is not evident which variable holds the samples; choose among {names} with --variable"
            )
        }
        [first, ..] => Ok(first),
    }
}

/// A dataset that may state the rate or the start: one value, or the first of the samples' times.
fn small_or_times(array: &Array, samples: u64) -> Option<Variable> {
    let content = match array.stored() {
        None if array.count() == 1 => Content::Words(array.dataset.read_strings().ok()?),
        Some((_, field))
            if array.count() == 1
                || (array.count() == samples && has_name(&array.name, TIME_NAMES)) =>
        {
            let count = array.count().min(TIMES);
            let values = array.read(longest_axis(array), 0..count).ok()?;
            Content::Numbers(Matrix { values, rows: 1, columns: count as usize, field })
        }
        _ => return None,
    };
    Some(Variable { name: array.name.clone(), content })
}

/// The first, if two are as long.
fn longest_axis(array: &Array) -> usize {
    let shape = array.dataset.shape();
    (0..shape.len()).rev().max_by_key(|&axis| shape[axis]).unwrap_or(0)
}

fn in_chunks(array: Array, is_interleaved: bool) -> Contents {
    let axis = longest_axis(&array);
    let damage = Damage::default();
    let sample_count = array.dataset.shape().get(axis).map_or(1, |&length| length);
    let channels = (array.count() / sample_count) as usize;
    let field = array.stored().map_or(sigdet_core::Field::Real, |(_, field)| field);
    let chunk =
        array.dataset.chunks().and_then(|own| own.get(axis).copied()).map_or(1, u64::from).max(1);
    let block = (BLOCK_VALUES / channels as u64 / chunk).max(1) * chunk;

    let parts = field.values_per_sample();
    let own_damage = damage.clone();
    let decode = move |samples: Range<u64>| -> Result<Planes> {
        let length = (samples.end - samples.start) as usize;
        let values = match array.read(axis, samples.clone()) {
            Ok(values) if values.len() == length * channels * parts => values,
            Err(fault) if samples.start == 0 => return Err(fault),
            _ => {
                let loss = sigdet_core::note!(
                    "it is damaged: some samples are lost, the first at number {}",
                    samples.start
                );
                own_damage.report(samples.start as f64, loss);
                return Ok(vec![vec![f64::NAN; length * parts]; channels]);
            }
        };
        if channels == 1 {
            return Ok(vec![values]);
        }
        let values = match is_interleaved {
            true => Matrix { values, rows: length, columns: channels, field }.transposed()?.values,
            false => values,
        };
        Ok(values.chunks(length * parts).map(Vec::from).collect())
    };
    let series = Blocked { channels, field, sample_count, block }.series(decode);
    Contents { damage, ..Contents::of(series, None) }
}
