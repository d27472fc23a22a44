//! EDF (Kemp et al., 1992), EDF+ (Kemp and Olivan, 2003) and their 24-bit form, BDF.

use std::str::FromStr;
use std::sync::Arc;

use sigdet_core::{Field, note};

use super::sources::{Series, Storage};
use super::{Channel, Contents, check_channel_count};
use crate::encoding::{ByteOrder, Encoding, Scalar, Strided};
use crate::error::{Result, fault, quoted, refuse};
use crate::input::Input;

/// The size of the fixed header, and of each signal's share of the rest.
const BLOCK: usize = 256;

/// The fields of a header, which are padded ASCII.
struct Header(Vec<u8>);

impl Header {
    fn text(&self, offset: usize, width: usize) -> String {
        let field = String::from_utf8_lossy(&self.0[offset..offset + width]);
        field.trim_matches([' ', '\0']).to_owned()
    }

    fn number<T: FromStr>(&self, offset: usize, width: usize, what: &str) -> Result<T> {
        let text = self.text(offset, width);
        text.replace(',', ".").parse().map_err(|_| {
            fault!("byte {offset}: {} is not a {what}; the EDF header is corrupt", quoted(&text))
        })
    }
}

struct Signal {
    name: String,
    /// `None` if its ranges are empty.
    calibrated: Option<Encoding>,
    /// Samples in each record.
    run: usize,
    /// Where they are in the first.
    offset: u64,
}

impl Signal {
    fn holds_annotations(&self) -> bool {
        matches!(self.name.as_str(), "EDF Annotations" | "BDF Annotations")
    }
}

pub(super) fn open(input: Arc<Input>) -> Result<Contents> {
    let count = Header(input.bytes_at(0, BLOCK)?).number(252, 4, "number of signals")?;
    check_channel_count(count)?;
    let header = Header(input.bytes_at(0, BLOCK * (count + 1))?);
    let start = header.0.len() as u64;
    if header.number::<u64>(184, 8, "header size")? != start {
        refuse!(
            "byte 184: the header's size does not fit {count} signals; the EDF header is corrupt"
        );
    }
    let stored = Encoding::plain(
        if header.0[0] == 0xff { Scalar::I24 } else { Scalar::I16 },
        ByteOrder::Little,
    );
    let (signals, period) = signals(&header, count, stored)?;
    let (timing, signals): (Vec<_>, Vec<_>) =
        signals.into_iter().filter(|signal| signal.run > 0).partition(Signal::holds_annotations);
    if signals.is_empty() {
        refuse!("the EDF file holds no signals, or only annotations");
    }
    let duration: f64 = header.number(244, 8, "record duration")?;
    if !(1e-9..1e9).contains(&duration) {
        refuse!("byte 244: a record cannot last {duration} s; the EDF header is corrupt");
    }

    let mut notes = Vec::new();
    let present = (input.len() - start) / period;
    // A recorder writes -1 until it closes the file.
    let records = match header.text(236, 8).as_str() {
        "-1" => present,
        _ => header.number(236, 8, "number of records")?,
    };
    input.require(start, records.saturating_mul(period))?;
    if present > records {
        notes.push(note!("left out data past the {records} records that the EDF header gives"));
    }
    if header.text(192, 5).ends_with("+D") {
        let fastest = signals.iter().map(|signal| signal.run).max().unwrap_or(1);
        let Some(timing) = timing.first() else {
            refuse!("the EDF+D file does not time its records")
        };
        check_continuous(
            &input,
            timing,
            records,
            period,
            duration,
            0.5 * duration / fastest as f64,
        )?;
    }

    let channel = |Signal { name, calibrated, run, offset }| {
        if calibrated.is_none() {
            notes
                .push(note!("channel {} has no calibration, and is read as stored", quoted(&name)));
        }
        let strided = Strided {
            encoding: calibrated.unwrap_or(stored),
            offset,
            run,
            period: period as usize,
        };
        let storage = Storage::Uncompressed(input.clone(), strided);
        let channel = Channel {
            name: Some(name).filter(|it| !it.is_empty()),
            rate: Some(run as f64 / duration),
        };
        (channel, Series { storage, field: Field::Real, sample_count: records * run as u64 })
    };
    Ok(Contents { channels: signals.into_iter().map(channel).collect(), notes })
}

/// The signals, and the bytes in a record.
fn signals(header: &Header, count: usize, stored: Encoding) -> Result<(Vec<Signal>, u64)> {
    let start = header.0.len() as u64;
    let mut offset = start;
    let mut signals = Vec::new();
    for index in 0..count {
        // Each field is listed for all signals; `before` is the width of the fields ahead of it.
        let place = |before: usize, width: usize| BLOCK + before * count + index * width;
        let limit = |before| header.number::<f64>(place(before, 8), 8, "range limit");
        let (physical_min, physical_max) = (limit(104)?, limit(112)?);
        let (digital_min, digital_max) = (limit(120)?, limit(128)?);
        let gain = (physical_max - physical_min) / (digital_max - digital_min);
        let zero = digital_min - physical_min / gain;
        let calibrated =
            (gain.is_normal() && zero.is_finite()).then_some(Encoding { zero, gain, ..stored });
        let run: usize = header.number(place(216, 8), 8, "number of samples")?;
        signals.push(Signal { name: header.text(place(0, 16), 16), calibrated, run, offset });
        offset += (run * stored.size()) as u64;
    }
    Ok((signals, offset - start))
}

/// An EDF+D file may have gaps, though many have none. A record's annotations open with its time.
fn check_continuous(
    input: &Input,
    timing: &Signal,
    records: u64,
    period: u64,
    duration: f64,
    tolerance: f64,
) -> Result<()> {
    let mut first = None;
    for record in 0..records {
        let bytes = input.bytes_at(timing.offset + record * period, (2 * timing.run).min(40))?;
        let Ok((onset, _)) = fast_float2::parse_partial::<f64, _>(&bytes) else {
            refuse!("record {} has no time; the EDF+D file is corrupt", record + 1);
        };
        let expected = *first.get_or_insert(onset) + record as f64 * duration;
        if (onset - expected).abs() > tolerance {
            refuse!(
                "record {}: the recording jumps from {expected} s to {onset} s; split it into \
                 continuous (EDF+C) files",
                record + 1
            );
        }
    }
    Ok(())
}
