//! SigMF 1.2: metadata in JSON beside a file of samples, or both in a tar archive.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use sigdet_core::{Field, note};

use super::checks::{check_channel_count, check_rate};
use super::contents::Contents;
use super::series::{Piece, Series};
use crate::clock::{Clock, Timeline, Zone};
use crate::encoding::{ByteOrder, Encoding, Scalar};
use crate::error::{Result, fault, quoted, refuse};
use crate::input::{Input, too_large};
use crate::limits;
use crate::text::ending;

#[derive(Deserialize)]
pub(crate) struct Metadata {
    pub(crate) global: Global,
    #[serde(default)]
    pub(crate) captures: Vec<Capture>,
    #[serde(default)]
    pub(crate) annotations: Vec<Annotation>,
}

#[derive(Deserialize)]
pub(crate) struct Global {
    #[serde(rename = "core:datatype")]
    datatype: String,
    #[serde(rename = "core:sample_rate")]
    pub(crate) rate: Option<f64>,
    #[serde(rename = "core:num_channels")]
    channels: Option<usize>,
    /// The number of the first sample, from which all others count.
    #[serde(rename = "core:offset", default)]
    offset: u64,
    #[serde(rename = "core:dataset")]
    dataset: Option<String>,
    #[serde(rename = "core:trailing_bytes", default)]
    trailing_bytes: u64,
    #[serde(rename = "core:metadata_only", default)]
    is_metadata_only: bool,
}

#[derive(Default, Deserialize)]
pub(crate) struct Capture {
    #[serde(rename = "core:sample_start", default)]
    pub(crate) start: u64,
    #[serde(rename = "core:datetime")]
    datetime: Option<String>,
    #[serde(rename = "core:frequency")]
    frequency: Option<f64>,
    #[serde(rename = "core:header_bytes", default)]
    header_bytes: u32,
}

#[derive(Deserialize)]
pub(crate) struct Annotation {
    #[serde(rename = "core:sample_start")]
    pub(crate) start: u64,
    #[serde(rename = "core:sample_count")]
    pub(crate) count: Option<u64>,
    #[serde(rename = "core:label")]
    pub(crate) label: Option<String>,
    #[serde(rename = "core:description")]
    pub(crate) description: Option<String>,
    #[serde(rename = "core:comment")]
    pub(crate) comment: Option<String>,
    #[serde(rename = "core:freq_lower_edge")]
    pub(crate) low: Option<f64>,
    #[serde(rename = "core:freq_upper_edge")]
    pub(crate) high: Option<f64>,
    #[serde(rename = "sigdet:score")]
    pub(crate) score: Option<f64>,
}

/// Reads the JSON of a recording that is named by any of its files.
pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = match &*ending(path) {
        "sigmf" => {
            let bytes = member(path, "sigmf-meta")?;
            if bytes.end - bytes.start > limits::FILE_BYTES {
                return Err(too_large());
            }
            Input::open(path)?.head(bytes.start, bytes.end - bytes.start)?
        }
        "sigmf-data" => {
            let beside = path.with_extension("sigmf-meta");
            Input::open(&beside).map_err(|fault| fault.at(beside.display()))?.into_bytes()?
        }
        _ => Input::open(path)?.into_bytes()?,
    };
    let (text, ..) = encoding_rs::UTF_8.decode(&text);
    serde_json::from_str(&text).map_err(|error| fault!("the SigMF metadata are corrupt: {error}"))
}

/// Whether some metadata say that they have no samples, or are a scan's and have none.
pub(crate) fn lacks_samples(path: &Path) -> bool {
    let lacks = |own: Metadata| {
        let is_scan = own.annotations.iter().any(|annotation| annotation.score.is_some());
        own.global.is_metadata_only || (is_scan && own.data(path).is_err())
    };
    read_json(path).is_ok_and(lacks)
}

/// The bytes of an archive's one member with this ending.
fn member(path: &Path, wanted: &str) -> Result<Range<u64>> {
    let mut archive = tar::Archive::new(std::fs::File::open(path)?);
    let mut found = Vec::new();
    // What comes before a damaged header is still there.
    for entry in archive.entries_with_seek()?.map_while(std::io::Result::ok) {
        let is_hidden = |name: &Path| {
            name.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"._"))
        };
        if entry.path().is_ok_and(|name| ending(&name) == wanted && !is_hidden(&name)) {
            found.push(
                entry.raw_file_position()..entry.raw_file_position().saturating_add(entry.size()),
            );
        }
    }
    match &found[..] {
        [only] => Ok(only.clone()),
        [] => refuse!("the archive holds no .{wanted} file; it is truncated or corrupt"),
        _ => {
            refuse!("the archive holds {} recordings; unpack it, and give the folder", found.len())
        }
    }
}

impl Metadata {
    /// The number that the metadata give to the file's first sample. Many writers count from zero
    /// whatever the offset.
    pub(crate) fn origin(&self) -> u64 {
        let first = self.captures.iter().map(|capture| capture.start).min();
        if first.is_none_or(|first| first >= self.global.offset) { self.global.offset } else { 0 }
    }

    /// The frequency to which the radio was tuned at a sample, or zero.
    pub(crate) fn frequency_at(&self, sample: u64) -> f64 {
        let earlier = self.captures.partition_point(|capture| capture.start <= sample);
        self.captures.get(earlier.saturating_sub(1)).and_then(|own| own.frequency).unwrap_or(0.0)
    }

    pub(crate) fn stored(&self) -> Result<(Encoding, Field)> {
        let name = &self.global.datatype;
        let (kind, order) = name.split_once('_').unwrap_or((name, "le"));
        let (field, scalar) = kind.split_at_checked(1).unwrap_or_default();
        let scalars = [
            ("i8", Scalar::I8),
            ("u8", Scalar::U8),
            ("i16", Scalar::I16),
            ("u16", Scalar::U16),
            ("i32", Scalar::I32),
            ("u32", Scalar::U32),
            ("f32", Scalar::F32),
            ("f64", Scalar::F64),
        ];
        let scalar = scalars.iter().find(|(known, _)| *known == scalar);
        let (Some(&(_, scalar)), "r" | "c", "le" | "be") = (scalar, field, order) else {
            refuse!("{} is not one of SigMF's types of sample", quoted(name));
        };
        let order = if order == "be" { ByteOrder::Big } else { ByteOrder::Little };
        Ok((
            Encoding::audio(scalar, order),
            if field == "c" { Field::Complex } else { Field::Real },
        ))
    }

    /// The file of the samples, and their bytes in it.
    fn data(&self, path: &Path) -> Result<(Input, Range<u64>)> {
        if ending(path) == "sigmf" {
            return Ok((Input::open(path)?, member(path, "sigmf-data")?));
        }
        let file = match self.global.dataset.as_ref().and_then(|name| Path::new(name).file_name()) {
            Some(name) => path.with_file_name(name),
            None => path.with_extension("sigmf-data"),
        };
        if !file.is_file() {
            refuse!("its samples should be in {}, but there is no such file", file.display());
        }
        let input = Input::open(&file)?;
        let end = input.len().saturating_sub(self.global.trailing_bytes);
        Ok((input, 0..end))
    }

    fn timeline(&self, rate: f64) -> Option<Timeline> {
        let origin = self.origin();
        let readings = self.captures.iter().filter_map(|capture| {
            let clock = Clock::parse(capture.datetime.as_ref()?)?.or_in(Some(Zone::UTC));
            Some((capture.start.saturating_sub(origin) as f64 / rate, clock))
        });
        Timeline::new(readings, 0.5 / rate)
    }
}

/// Captures lie end to end, as their annotations count them, and each has its own clock.
pub(super) fn open(path: &Path, given_rate: Option<f64>) -> Result<Contents> {
    let mut metadata: Metadata = read_json(path)?;
    metadata.captures.sort_by_key(|capture| capture.start);
    let stored @ (encoding, field) = metadata.stored()?;
    let channels = metadata.global.channels.unwrap_or(1);
    check_channel_count(channels)?;
    let rate = metadata.global.rate.map(check_rate).transpose()?;
    let (input, bytes) = metadata.data(path)?;
    let end = bytes.end.min(input.len());
    let input = Arc::new(input);
    let frame = (channels * field.values_per_sample() * encoding.size()) as u64;

    // Only a capture with a header of its own breaks the run of samples.
    let origin = metadata.origin();
    let headed = metadata.captures.iter().filter(|capture| capture.header_bytes > 0);
    let breaks = headed.map(|capture| (capture.start - origin, capture.header_bytes.into()));
    let breaks: Vec<(u64, u64)> = [(0, 0)].into_iter().chain(breaks).collect();
    limits::check(breaks.len().saturating_mul(channels), limits::ROWS, "captures and channels")?;
    let mut pieces: Vec<Vec<Piece>> = (0..channels).map(|_| Vec::new()).collect();
    let mut offset = bytes.start;
    for (index, &(at, header)) in breaks.iter().enumerate() {
        let start = end.min(offset + header);
        let length = breaks.get(index + 1).map_or(u64::MAX, |next| next.0 - at);
        offset = end.min(start.saturating_add(length.saturating_mul(frame)));
        let series = Series::interleaved(&input, start..offset, stored, channels)
            .filter(|own| own.sample_count > 0);
        pieces.iter_mut().zip(series).for_each(|(own, series)| own.push(Piece::whole(at, series)));
    }
    let count = pieces[0].last().map_or(0, Piece::end);
    let mut contents =
        Contents::of(pieces.into_iter().map(|own| Series::pieced(own, field, count)), rate);
    contents.timeline = rate.or(given_rate).and_then(|rate| metadata.timeline(rate));
    contents.device = metadata.frequency_at(origin).to_string();

    let promised = metadata
        .annotations
        .iter()
        .map(|own| own.start)
        .chain(metadata.captures.iter().map(|own| own.start));
    let is_short = promised.max().is_some_and(|last| last.saturating_sub(origin) > count);
    let is_ragged = breaks.len() == 1 && !end.saturating_sub(bytes.start).is_multiple_of(frame);
    if is_short || is_ragged || end < bytes.end {
        let loss = note!("it is truncated: read {count} samples, and what followed is lost");
        contents.damage.report(0.0, loss);
    }
    Ok(contents)
}
