//! Puts a table's marks on one recording: on its time, and on the channels that are read.

use std::collections::HashMap;
use std::path::Path;

use sigdet_core::{Note, Span, note};

use super::labels::is_same_label;
use super::table::{MarkRow, MarkTable, Timing, Verdict};
use crate::clock::Clock;
use crate::error::{Error, Fault, Result, counted, listed, quoted, refuse};
use crate::recording::Description;

/// A mark that ended more than this many samples before the recording resumed lies in a pause.
const PAUSE_SAMPLES: f64 = 4.0;

/// Some channels of a recording.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    /// Its file, unless it is in memory.
    pub file: Option<&'a Path>,
    /// All its channels, and its clock.
    pub description: &'a Description,
    /// The indices of the channels that are read.
    pub channels: &'a [usize],
    /// Their sample rate.
    pub rate: f64,
    /// Their length.
    pub seconds: f64,
}

impl MarkTable {
    /// The rows that are on some channels, in seconds from their start. Remarks that are not among
    /// the `labels` are left out.
    pub fn on(&self, target: &Target<'_>, labels: &[String]) -> Result<Self, Error> {
        let place = || {
            let mut notes = self.notes.clone();
            self.check_name(target, &mut notes)?;
            let mut rows = match self.timing {
                Timing::Dates(origin) => self.dated_rows(origin, target)?,
                _ => self.timed_rows(target, &mut notes)?,
            };
            let is_remark = |row: &mut MarkRow| {
                self.remarks.contains(&&*row.label)
                    && !labels.iter().any(|own| is_same_label(own, &row.label))
            };
            if let count @ 1.. = rows.extract_if(.., is_remark).count() {
                notes.push(note!(
                    "left out {}, such as changes of rhythm",
                    counted(count, "remark")
                ));
            }
            keep_channels(&mut rows, target, &mut notes);
            Ok(Self { notes, ..Self::new(&self.path, rows) })
        };
        place().map_err(|fault: Fault| fault.in_file(&self.path))
    }

    /// [`Self::share`] clears `names_recordings`, so here it means that no name was matched.
    fn check_name(&self, target: &Target<'_>, notes: &mut Vec<Note>) -> Result<()> {
        if !(self.names_recordings && self.is_sure_of_names) {
            return Ok(());
        }
        let files = self.files();
        match files.first() {
            _ if files.len() > 1 => refuse!(
                "the marks are on several recordings ({}), and it is not evident which is meant; \
                 keep the rows of one",
                listed(files)
            ),
            Some(file) if !file.is_empty() && target.file.is_some() => {
                notes.push(note!("the marks name another recording, {}", quoted(file)));
            }
            _ => {}
        }
        Ok(())
    }

    fn timed_rows(&self, target: &Target<'_>, notes: &mut Vec<Note>) -> Result<Vec<MarkRow>> {
        let &Target { rate, seconds, description: &Description { expansion, .. }, .. } = target;
        let late = |end: f64| self.rows.iter().filter(|row| row.span.midpoint() > end).count();
        let is_whole = |row: &MarkRow| row.span.start.fract() == 0.0 && row.span.end.fract() == 0.0;
        let is_slow = expansion != 1.0
            && (self.is_as_played || (late(seconds) > 0 && late(seconds * expansion) == 0));
        let looks_like_samples = || {
            let is_mostly_late = 2 * late(seconds) > self.rows.len();
            let fits_better_as_samples = late(seconds * rate) < late(seconds);
            is_mostly_late && fits_better_as_samples && self.rows.iter().all(is_whole)
        };
        let (per_second, stretch) = match self.timing {
            Timing::Samples => (rate, 1.0),
            _ if is_slow => {
                notes.push(note!("took its times and frequencies as those of the slowed sound"));
                (expansion, expansion)
            }
            Timing::Unstated if looks_like_samples() => {
                refuse!(
                    "as seconds, most of its marks lie past the end of the recording ({seconds:.3} s); \
                 say what they are with --time-unit samples, ms or s"
                )
            }
            _ => (1.0, 1.0),
        };
        let in_seconds = |row: &MarkRow| MarkRow {
            span: Span { start: row.span.start / per_second, end: row.span.end / per_second },
            band: row.band.map(|band| band.map(|edge| edge * stretch)),
            ..row.clone()
        };
        let mut rows: Vec<MarkRow> = self.rows.iter().map(in_seconds).collect();
        if let count @ 1.. = rows.extract_if(.., |row| row.span.end < 0.0).count() {
            notes.push(note!(
                "dropped {} before the start of the recording",
                counted(count, "mark")
            ));
        }
        // A SigMF annotation without a length lasts to the end.
        rows.iter_mut()
            .filter(|row| row.span.end.is_infinite())
            .for_each(|row| row.span.end = seconds.max(row.span.start));
        Ok(rows)
    }

    /// A mark whose midpoint is outside the recording becomes unchecked: it is neither an event nor
    /// background.
    fn dated_rows(&self, origin: Clock, target: &Target<'_>) -> Result<Vec<MarkRow>> {
        let name = target.file.map_or("the recording".into(), |file| file.display().to_string());
        let Some(timeline) = &target.description.timeline else {
            refuse!(
                "its marks are dates, but {name} has no clock; put its start in its name, as 20240501_053000"
            );
        };
        let since = |seconds: f64| timeline.at(seconds).since(origin);
        let (Some(start), Some(end)) = (since(0.0), since(target.seconds)) else {
            let [with, without] =
                if origin.zone.is_some() { ["its dates", &name] } else { [&name, "its dates"] };
            refuse!(
                "a time zone is stated for {with}, but not for {without}; give that with --utc-offset, as 0 or +02:00"
            );
        };
        let later =
            &self.rows[self.rows.partition_point(|row| row.span.start + self.longest < start)..];
        let near =
            later.iter().take_while(|row| row.span.start < end).filter(|row| row.span.end >= start);
        let placed = |row: &MarkRow| {
            let seconds = |time: f64| timeline.seconds_at(origin.after(time));
            let span = Span { start: seconds(row.span.start)?, end: seconds(row.span.end)? };
            let is_in_pause = span.duration() == 0.0
                && since(span.start)? - row.span.end > PAUSE_SAMPLES / target.rate;
            let is_here = (0.0..target.seconds).contains(&span.midpoint());
            let span = Span { start: span.start.max(0.0), end: span.end.min(target.seconds) };
            let verdict = if is_here { row.verdict } else { Some(Verdict::Unchecked) };
            (!is_in_pause && (is_here || span.duration() > 0.0)).then(|| MarkRow {
                span,
                verdict,
                ..row.clone()
            })
        };
        Ok(near.filter_map(placed).collect())
    }
}

fn keep_channels(rows: &mut Vec<MarkRow>, target: &Target<'_>, notes: &mut Vec<Note>) {
    let Target { description, channels: read, .. } = target;
    if let Some(station) = &description.channels[read[0]].station {
        let whole = format!("{station}.");
        let code = station.split('.').nth(1).unwrap_or(station);
        let is_this = |name: &str| {
            name.eq_ignore_ascii_case(code)
                || whole.starts_with(&format!("{name}."))
                || name.starts_with(&whole)
        };
        rows.retain(|row| row.station.is_empty() || is_this(&row.station));
    }
    let among =
        description.stations().into_iter().find(|own| own.contains(&read[0])).unwrap_or_default();
    // A table that has a channel 0 counts from there.
    let first = usize::from(!rows.iter().any(|row| row.channel == "0"));
    let find = |name: &str| match name.parse::<usize>() {
        Ok(number) => Some(among.get(number.wrapping_sub(first)).copied()),
        Err(_) => description.find_channel(name, &among).ok().map(Some),
    };
    // Whether a row is on a channel that is read, if its text says.
    let is_read = |text: &str| {
        let (station, text) =
            text.rsplit_once(':').filter(|_| find(text).is_none()).unwrap_or(("", text));
        let own = description.channels[read[0]].station.as_deref().unwrap_or(station);
        let found: Option<Vec<Option<usize>>> =
            find(text).map(|only| vec![only]).or_else(|| text.split('+').map(find).collect());
        let is_any_read =
            found.map(|found| found.iter().flatten().any(|index| read.contains(index)));
        if station.is_empty() || station == own { is_any_read } else { Some(false) }
    };
    let mut known: HashMap<String, Option<bool>> = HashMap::new();
    rows.iter().for_each(|row| {
        _ = known.entry(row.channel.clone()).or_insert_with(|| is_read(&row.channel))
    });
    // A mono file may have been cut from a recording in which its channel had another number.
    if among.len() == 1 && known.len() == 1 && description.channels.len() == 1 {
        return;
    }
    if let count @ 1.. = rows.extract_if(.., |row| known[&row.channel] == Some(false)).count() {
        notes.push(note!("left out {} on channels that are not read", counted(count, "mark")));
    }
}
