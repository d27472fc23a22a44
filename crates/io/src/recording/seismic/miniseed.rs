//! Files of miniSEED records, which may mix channels, have gaps, and come in any order.
//!
//! The crate miniseed-rs panics or loops on damaged records, and ignores time corrections.

use std::collections::HashMap;
use std::sync::Arc;

use sigdet_core::{Field, note};

use super::record::{LONGEST_HEADER, Record};
use super::traces::{Heading, RATE_TOLERANCE, align};
use crate::clock::Clock;
use crate::error::{Result, counted, refuse};
use crate::input::{Input, Window};
use crate::limits;
use crate::recording::checks::sample_at;
use crate::recording::contents::Contents;
use crate::recording::losses::Damage;
use crate::recording::series::{Coded, Series, overlap};

/// A record that is alone in its time or under its name is taken to have a damaged header, if it
/// holds less than this share of the samples.
const STRAY_SHARE: f64 = 0.05;
/// A gap of fewer samples never makes a record a stray.
const SHORTEST_STRAY_GAP: u64 = limits::MISSING_SAMPLES / 16;

/// Where a record is.
#[derive(Clone, Copy)]
struct Entry {
    offset: u64,
    /// First the seconds from the file's first day, and then the number of its first sample.
    at: f64,
    count: u32,
    size: u32,
}

/// The records of one channel.
struct Stream {
    station: String,
    code: String,
    rate: f64,
    entries: Vec<Entry>,
}

impl Stream {
    fn seconds(&self) -> f64 {
        sample_count(&self.entries) as f64 / self.rate
    }
}

pub(crate) fn begins(head: &[u8]) -> bool {
    Record::parse(head).is_some()
}

/// The channel of the first record, if the last and one in the middle are of it too.
pub(crate) fn only_channel(input: &Input) -> Option<Heading> {
    /// Bytes for the first header, with its blockettes.
    const HEAD: u64 = 1024;
    /// The fewest bytes that are searched at each place, since records may differ in size.
    const LEAST_REACH: u64 = 1 << 14;
    let head = input.head(0, HEAD).ok()?;
    let first = Record::parse(&head)?;
    let reach = (3 * first.size as u64).max(LEAST_REACH);
    let mut end = first.start()?;
    for from in [input.len() / 2, input.len().saturating_sub(reach)] {
        let bytes = input.head(from, reach).ok()?;
        for record in (0..bytes.len())
            .filter_map(|at| Record::parse(&bytes[at..]))
            .filter(Record::has_samples)
        {
            if record.source != first.source {
                return None;
            }
            end = record.start()?.after(record.count as f64 / record.rate);
        }
    }
    let (station, code) = first.names();
    let start = first.start()?;
    Some(Heading { station, code, rate: first.rate, start, seconds: end.since(start)? })
}

pub(crate) fn open(input: Arc<Input>) -> Result<Contents> {
    let damage = Damage::default();
    let (origin, mut streams) = index(&input, &damage)?;
    let longest = streams.iter().map(Stream::seconds).fold(0.0, f64::max);
    let is_stray =
        |own: &mut Stream| own.entries.len() == 1 && own.seconds() < STRAY_SHARE * longest;
    let mut strays = streams.extract_if(.., is_stray).count();
    strays += streams.iter_mut().map(drop_mistimed).sum::<usize>();
    if strays > 0 {
        let records = counted(strays, "record");
        damage.report(
            0.0,
            note!("it is damaged: left out {records} far from the rest in time or name"),
        );
    }
    let trace = |Stream { station, code, rate, mut entries }| {
        let start = origin.after(entries[0].at);
        let count = place(&mut entries, rate)?;
        let longest = entries.iter().map(|entry| entry.count).max().unwrap_or(0).into();
        let records =
            Records { input: input.clone(), entries, longest, rate, damage: damage.clone() };
        let heading = Heading { station, code, rate, start, seconds: count as f64 / rate };
        Ok((heading, Series::coded(Arc::new(records), 0, Field::Real, count)))
    };
    let traces = streams.into_iter().map(trace).collect::<Result<_>>()?;
    Ok(Contents { damage, ..align(traces)? })
}

/// The start of the first record's day, and each channel's records in the file's order.
fn index(input: &Input, damage: &Damage) -> Result<(Clock, Vec<Stream>)> {
    let mut streams = Vec::<Stream>::new();
    let mut by_source = HashMap::<Vec<u8>, Vec<usize>>::new();
    let (mut window, mut offset) = (Window::new(input), 0);
    let (mut origin, mut unread_coding) = (None, None);
    // The latest record's day, and the seconds from the origin to its start.
    let (mut day, mut day_start) = ((0, 0), 0.0);
    let (mut lost_bytes, mut first_lost) = (0, 0);
    while offset < input.len() {
        let bytes = window.at(offset, LONGEST_HEADER)?;
        let record = Record::parse(bytes).filter(|own| offset + own.size as u64 <= input.len());
        if record.as_ref().is_some_and(|own| own.has_samples() && own.can_hold_count().is_none()) {
            unread_coding = record.as_ref().map(|own| own.coding);
        }
        let Some(record) =
            record.filter(|own| !own.has_samples() || own.can_hold_count() == Some(true))
        else {
            // Loggers pad with numbered blank records.
            let is_padding = matches!(bytes[0], 0 | b' ' | b'0'..=b'9');
            if lost_bytes == 0 {
                first_lost = offset;
            }
            lost_bytes += u64::from(!is_padding);
            offset += 1;
            continue;
        };
        let entry = Entry { offset, at: 0.0, count: record.count as u32, size: record.size as u32 };
        offset += record.size as u64;
        if !record.has_samples() {
            continue;
        }
        if record.day != day
            && let Some(midnight) = Clock::of_ordinal(record.day.0, record.day.1)
        {
            day = record.day;
            day_start = midnight.since(*origin.get_or_insert(midnight)).unwrap_or_default();
        }
        let has_rate =
            |&index: &usize| (streams[index].rate / record.rate - 1.0).abs() < RATE_TOLERANCE;
        let known = by_source.get(record.source).and_then(|own| own.iter().copied().find(has_rate));
        let index = known.unwrap_or(streams.len());
        if known.is_none() {
            limits::check(index + 1, limits::CHANNELS, "channels")?;
            let (station, code) = record.names();
            streams.push(Stream { station, code, rate: record.rate, entries: Vec::new() });
            by_source.entry(record.source.into()).or_default().push(index);
        }
        streams[index].entries.push(Entry { at: day_start + record.seconds, ..entry });
    }
    if lost_bytes > 0 {
        let loss = note!(
            "it is truncated or damaged: some records are lost, the first at byte {first_lost}"
        );
        damage.report(0.0, loss);
    }
    match (origin, unread_coding) {
        (Some(origin), _) => Ok((origin, streams)),
        (None, Some(coding)) => {
            refuse!("miniSEED's encoding {coding} is not read; convert it to Steim 2")
        }
        (None, None) => {
            refuse!("no miniSEED record with samples was found; the file is corrupt or misnamed")
        }
    }
}

fn sample_count(entries: &[Entry]) -> u64 {
    entries.iter().map(|entry| u64::from(entry.count)).sum()
}

/// Sorts the records by time, and drops the few that lie far from the rest. Returns their number.
fn drop_mistimed(Stream { rate, entries, .. }: &mut Stream) -> usize {
    entries.sort_by(|a, b| a.at.total_cmp(&b.at));
    let (total, before) = (sample_count(entries), entries.len());
    let far = total.max(SHORTEST_STRAY_GAP) as f64 / *rate;
    let clusters = entries.chunk_by(|a, b| b.at - a.at < far);
    let is_stray =
        |own: &[Entry]| own.len() == 1 && (sample_count(own) as f64) < STRAY_SHARE * total as f64;
    if clusters.clone().any(is_stray) && !clusters.clone().all(is_stray) {
        *entries = clusters.filter(|own| !is_stray(own)).flatten().copied().collect();
    }
    before - entries.len()
}

/// Turns times into numbers of samples, and returns how many there are to the end. A record that
/// starts within half a sample of the end of the one before goes on from it.
fn place(entries: &mut [Entry], rate: f64) -> Result<u64> {
    let (start, present) = (entries[0].at, sample_count(entries));
    let (mut next_time, mut next_sample, mut end) = (start, 0, 0);
    for entry in entries.iter_mut() {
        let goes_on = (entry.at - next_time).abs() * rate <= 0.5;
        let sample =
            if goes_on { next_sample } else { sample_at(entry.at - start, rate, present)? };
        next_time = entry.at + f64::from(entry.count) / rate;
        next_sample = sample + u64::from(entry.count);
        entry.at = sample as f64;
        end = end.max(next_sample);
    }
    entries.sort_by(|a, b| a.at.total_cmp(&b.at));
    Ok(end)
}

struct Records {
    input: Arc<Input>,
    entries: Vec<Entry>,
    /// The most samples in one.
    longest: u64,
    rate: f64,
    damage: Damage,
}

impl Coded for Records {
    fn read(&self, _channel: usize, start: u64, values: &mut [f64]) -> Result<()> {
        let wanted = start..start + values.len() as u64;
        let later = &self.entries
            [self.entries.partition_point(|own| own.at as u64 + self.longest <= start)..];
        let mut window = Window::new(&self.input);
        let mut scratch = Vec::new();
        let mut whole = Vec::new();
        let mut filled = 0;
        for &Entry { offset, at, count, size } in
            later.iter().take_while(|own| (own.at as u64) < wanted.end)
        {
            let Some([from, to]) = overlap(at as u64..at as u64 + u64::from(count), wanted.clone())
            else {
                continue;
            };
            let bytes = window.at(offset, size as usize)?;
            // Only a record at an end of the range, or on top of another, is decoded aside.
            let is_direct = from.len() == count as usize && to.start >= filled;
            whole.resize(if is_direct { 0 } else { count as usize }, 0.0);
            let target = if is_direct { &mut values[to.clone()] } else { &mut whole[..] };
            let record = Record::parse(bytes).filter(|own| own.count == target.len());
            if record.and_then(|own| own.decode(bytes, target, &mut scratch)).is_none() {
                self.damage.hole(at / self.rate);
                continue;
            }
            if !is_direct {
                values[to.clone()].copy_from_slice(&whole[from]);
            }
            values[filled.min(to.start)..to.start].fill(f64::NAN);
            filled = filled.max(to.end);
        }
        values[filled..].fill(f64::NAN);
        Ok(())
    }
}
