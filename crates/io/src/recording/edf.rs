//! EDF (Kemp et al., 1992), EDF+ (Kemp and Olivan, 2003) and their 24-bit form, BDF.

use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use sigdet_core::{Field, note};

use super::checks::{check_channel_count, sample_at};
use super::contents::Contents;
use super::description::Channel;
use super::series::{Piece, Series};
use crate::clock::Clock;
use crate::encoding::{ByteOrder, Encoding, Scalar, Strided};
use crate::error::{Result, fault, quoted, refuse};
use crate::input::Input;
use crate::limits;
use crate::text::utf8_or_latin1;

/// The size of the fixed header, and of each signal's share of the rest.
const BLOCK: usize = 256;

/// The seconds that a record may last. Others would give an impossible sample rate.
const DURATIONS: Range<f64> = 1e-9..1e9;

/// The fields of a header, which should be padded ASCII.
struct Header(Vec<u8>);

impl Header {
    fn text(&self, offset: usize, width: usize) -> String {
        utf8_or_latin1(&self.0[offset..offset + width]).trim_matches([' ', '\0']).to_owned()
    }

    fn number<T: FromStr>(&self, offset: usize, width: usize, what: &str) -> Result<T> {
        let text = self.text(offset, width);
        text.replace(',', ".").parse().map_err(|_| {
            fault!("byte {offset}: {} is not a {what}; the EDF header is corrupt", quoted(&text))
        })
    }

    /// The start, to the second, unless it was withheld.
    fn start(&self) -> Option<Clock> {
        let (recording, date) = (self.text(88, 80), self.text(168, 8));
        let (day_and_month, year) = date.rsplit_once('.')?;
        let stated = recording.strip_prefix("Startdate ").and_then(|rest| rest.split(' ').next());
        // EDF+ gives the whole year after "Startdate". Two digits stand for 1985 to 2084.
        let year = match (stated.and_then(|it| it.rsplit_once('-')), year.parse::<u16>()) {
            _ if stated == Some("X") && date == "01.01.85" => return None,
            (Some((_, year)), _) => year.parse().ok()?,
            (None, Ok(year @ 85..100)) => 1900 + year,
            (None, year) => year.ok().filter(|&year| year < 85)? + 2000,
        };
        let text = format!("{day_and_month}.{year} {}", self.text(176, 8));
        Clock::of_numbers(&text, Clock::DAY_FIRST, None)
    }
}

struct Signal {
    name: String,
    unit: String,
    /// `None` if its ranges are empty.
    calibrated: Option<Encoding>,
    /// Samples in each record.
    run: usize,
    /// Where they are in the first.
    offset: u64,
}

/// Where everything in a file is.
pub(crate) struct Layout {
    header: Header,
    stored: Encoding,
    signals: Vec<Signal>,
    annotations: Vec<Signal>,
    /// The bytes in a record.
    period: u64,
    /// The whole records that are there.
    pub(crate) records: u64,
}

impl Layout {
    pub(crate) fn read(input: &Input) -> Result<Self> {
        let count = Header(input.bytes_at(0, BLOCK)?).number(252, 4, "number of signals")?;
        check_channel_count(count)?;
        let header = Header(input.bytes_at(0, BLOCK * (count + 1))?);
        let start = header.0.len() as u64;
        if header.number::<u64>(184, 8, "header size")? != start {
            refuse!(
                "byte 184: the header's size does not fit {count} signals; the EDF header is corrupt"
            );
        }
        let is_bdf = header.0[0] == 0xff;
        let scalar = if is_bdf { Scalar::I24 } else { Scalar::I16 };
        let stored = Encoding::plain(scalar, ByteOrder::Little);
        let (signals, period) = signals(&header, count, stored)?;
        let holds_annotations =
            |own: &Signal| matches!(&*own.name, "EDF Annotations" | "BDF Annotations");
        let (annotations, signals) =
            signals.into_iter().filter(|own| own.run > 0).partition(holds_annotations);
        let records = (input.len() - start).checked_div(period).unwrap_or(0);
        Ok(Self { header, stored, signals, annotations, period, records })
    }

    pub(crate) fn has_signals(&self) -> bool {
        !self.signals.is_empty()
    }

    /// The bytes of each of a record's signals of annotations.
    pub(crate) fn annotation_bytes(&self, record: u64) -> impl Iterator<Item = Range<u64>> {
        self.annotations.iter().map(move |signal| {
            let start = signal.offset + record * self.period;
            start..start + (signal.run * self.stored.size()) as u64
        })
    }

    /// The seconds from the header's time to a record's start, with which its annotations open.
    pub(crate) fn onset(&self, input: &Input, record: u64) -> Option<f64> {
        /// More bytes than the digits of any onset.
        const LONGEST_ONSET: u64 = 40;
        let bytes = self.annotation_bytes(record).next()?;
        let bytes = input.head(bytes.start, (bytes.end - bytes.start).min(LONGEST_ONSET)).ok()?;
        let (onset, _) = fast_float2::parse_partial::<f64, _>(&bytes).ok()?;
        (onset.abs() < limits::SECONDS).then_some(onset)
    }

    /// The records that follow each other without a pause, and the seconds at which they start.
    fn stretches(&self, input: &Input, duration: f64) -> Result<Vec<(f64, Range<u64>)>> {
        let is_discontinuous = self.header.text(192, 5).ends_with("+D");
        if !is_discontinuous {
            return Ok(vec![(0.0, 0..self.records)]);
        }
        let fastest = self.signals.iter().map(|signal| signal.run).max().unwrap_or(1);
        let half_sample = 0.5 * duration / fastest as f64;
        let mut stretches = Vec::<(f64, Range<u64>)>::new();
        let origin = self.onset(input, 0);
        for record in 0..self.records {
            let Some(onset) = self.onset(input, record).zip(origin).map(|(own, first)| own - first)
            else {
                refuse!("record {} has no time; the EDF+D file is corrupt", record + 1);
            };
            let end =
                stretches.last().map(|(start, own)| start + (record - own.start) as f64 * duration);
            match (stretches.last_mut(), end.map(|end| onset - end)) {
                (_, Some(pause)) if pause < -duration / 2.0 => {
                    refuse!(
                        "record {}: the time goes back to {onset} s; the EDF+D file is corrupt",
                        record + 1
                    )
                }
                (Some((_, records)), Some(pause)) if pause.abs() <= half_sample => records.end += 1,
                _ => stretches.push((onset, record..record + 1)),
            }
        }
        Ok(stretches)
    }
}

pub(super) fn open(input: Arc<Input>) -> Result<Contents> {
    let layout = Layout::read(&input)?;
    let Layout { header, records, .. } = &layout;
    if !layout.has_signals() {
        refuse!("the EDF file holds no signals, or only annotations");
    }
    let duration: f64 = header.number(244, 8, "record duration")?;
    if !DURATIONS.contains(&duration) {
        refuse!("byte 244: a record cannot last {duration} s; the EDF header is corrupt");
    }
    let start = header.start().map(|start| start.after(layout.onset(&input, 0).unwrap_or(0.0)));
    let mut contents = Contents { timeline: start.map(Into::into), ..Contents::default() };
    // The patient field tells recordings apart, since anonymised files may share a start time.
    contents.device = header.text(8, 80);

    // A recorder writes -1 or 0 until it closes the file.
    let stated = header.number::<i64>(236, 8, "number of records")?;
    let ends_within_record = !(input.len() - header.0.len() as u64).is_multiple_of(layout.period);
    if stated > *records as i64 || (ends_within_record && stated != *records as i64) {
        contents.damage.cut_short(*records as f64 * duration, Some(stated as f64 * duration));
    } else if stated != -1 && stated != *records as i64 {
        contents
            .notes
            .push(note!("read all its {records} records, where the EDF header gives {stated}"));
    }

    let stretches = layout.stretches(&input, duration)?;
    for &Signal { ref name, ref unit, calibrated, run, offset } in &layout.signals {
        if calibrated.is_none() {
            contents
                .notes
                .push(note!("channel {} has no calibration, and is read as stored", quoted(name)));
        }
        let encoding = calibrated.unwrap_or(layout.stored);
        let period = layout.period as usize;
        let rate = run as f64 / duration;
        let count = records * run as u64;
        let stored = Series::stored(
            input.clone(),
            Strided { encoding, offset, run, period },
            Field::Real,
            count,
        );
        let piece = |(start, records): &(f64, Range<u64>)| {
            let samples = records.start * run as u64..records.end * run as u64;
            Ok(Piece { samples, ..Piece::whole(sample_at(*start, rate, count)?, stored.clone()) })
        };
        let pieces: Vec<Piece> = stretches.iter().map(piece).collect::<Result<_>>()?;
        let end = pieces.last().map_or(0, Piece::end);
        let [name, unit] = [name, unit].map(|text| Some(text.clone()).filter(|it| !it.is_empty()));
        let channel = Channel { name, unit, rate: Some(rate), station: None };
        contents.channels.push((channel, Series::pieced(pieces, Field::Real, end)));
    }
    Ok(contents)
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
        let name = header.text(place(0, 16), 16);
        let unit = header.text(place(96, 8), 8);
        signals.push(Signal { name, unit, calibrated, run, offset });
        offset += (run * stored.size()) as u64;
    }
    Ok((signals, offset - start))
}
