//! The samples whose distribution is wanted.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use sigdet_core::{Field, Samples, Source};
use sigdet_io::{MarkRow, MatrixOptions, Verdict, is_same_label};
use sigdet_report::number;

use super::settings::DistributionJob;
use crate::channels::Opened;
use crate::error::About;
use crate::{Channels, Error, Events, Lacking, Listener, Recordings, Signal};

/// Stands for a rate that is not known, and is no real one.
const UNKNOWN_RATE: f64 = f64::MIN_POSITIVE;

/// Signals of one length, one after another.
pub(super) struct Signals {
    source: Box<dyn Source>,
    length: usize,
    /// The samples of each that are wanted.
    pub(super) wanted: Range<usize>,
    /// Samples a second, if that is known.
    pub(super) rate: Option<f64>,
    /// Whether the result has an axis for the signals.
    pub(super) is_batch: bool,
    /// The marks to draw, from each table.
    pub(super) marks: Vec<Vec<MarkRow>>,
}

impl Signals {
    pub(super) fn open(
        job: &DistributionJob,
        path: &Path,
        listener: &dyn Listener,
    ) -> Result<Self, Error> {
        let is_npy = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("npy"));
        let is_recording =
            !job.reading.channels.is_empty() || job.reading.iq || !job.events.is_empty();
        let whole = match is_npy && !is_recording {
            true => Self::of_rows(path, job.reading.rate)?,
            false => Self::of_recording(job, path, listener)?,
        };
        let sample = |time: f64| (time * whole.unit_rate()).round() as usize;
        let end = job.end.map_or(whole.length, sample).min(whole.length);
        let wanted = job.start.map_or(0, sample)..end;
        if wanted.is_empty() {
            let (duration, unit) = (whole.length as f64 / whole.unit_rate(), whole.time_unit());
            let lasts = format!("it lasts {} {unit}", number(duration));
            return Err(format!("no sample lies between --start and --end; {lasts}")).about(path);
        }
        Ok(Self { wanted, ..whole })
    }

    fn of_rows(path: &Path, rate: Option<f64>) -> Result<Self, Error> {
        if let Some(rate) = rate.filter(|rate| !(rate.is_normal() && *rate > 0.0)) {
            return Err(sigdet_scan::Error::Rate(rate).into());
        }
        let matrix = sigdet_io::read_matrix(path, &MatrixOptions::default())?;
        let is_batch = matrix.columns > 1 && sigdet_io::npy_dimensions(path)? > 1;
        let length = if is_batch { matrix.columns } else { matrix.rows * matrix.columns };
        let samples =
            Samples { values: Cow::Owned(matrix.values), field: matrix.field, channels: 1 };
        let source = Box::new(samples);
        Ok(Self { source, length, wanted: 0..length, rate, is_batch, marks: Vec::new() })
    }

    fn of_recording(
        job: &DistributionJob,
        path: &Path,
        listener: &dyn Listener,
    ) -> Result<Self, Error> {
        let signal = Signal::find_one(path, &job.reading, listener)?;
        let opened = Opened::File(job.reading.open(signal.files(), None, listener)?);
        let channel = job.reading.one_channel(&opened, signal.path(), UNKNOWN_RATE, listener)?;
        let rate = Some(channel.rate).filter(|&rate| rate != UNKNOWN_RATE);
        if rate.is_none() && !job.events.is_empty() {
            return Err("it has no sample rate to place the events by; give --rate").about(path);
        }
        let marks_of = |table| marks(job, table, &signal, &channel, listener);
        let marks = job.events.chunks(1).map(marks_of).collect::<Result<_, _>>()?;
        let length = channel.source.sample_count() as usize;
        Ok(Self { source: channel.source, length, wanted: 0..length, rate, is_batch: false, marks })
    }

    pub(super) fn count(&self) -> usize {
        self.source.sample_count() as usize / self.length
    }

    pub(super) fn field(&self) -> Field {
        self.source.field()
    }

    /// The samples in the unit of time that the user gives: a second, or else a sample.
    pub(super) fn unit_rate(&self) -> f64 {
        self.rate.unwrap_or(1.0)
    }

    fn time_unit(&self) -> &'static str {
        if self.rate.is_some() { "s" } else { "samples" }
    }

    /// The wanted samples of every signal.
    pub(super) fn read_wanted(&self) -> Result<Vec<f64>, Error> {
        let width = self.wanted.len() * self.field().values_per_sample();
        let mut values = vec![0.0; self.count() * width];
        for (signal, own) in values.chunks_exact_mut(width).enumerate() {
            self.source.read(0, (signal * self.length + self.wanted.start) as u64, own)?;
        }
        Ok(values)
    }

    /// Samples of the first signal, counted from the first that is wanted. Those in a gap or past
    /// an end of the signal are zero.
    pub(super) fn read_padded(&self, first: i64, count: usize) -> Result<Vec<f64>, Error> {
        let (parts, first) = (self.field().values_per_sample(), first + self.wanted.start as i64);
        let mut values = vec![0.0; count * parts];
        let held = first.max(0)..(first + count as i64).min(self.length as i64);
        if !held.is_empty() {
            let [start, end] = [held.start, held.end].map(|own| (own - first) as usize * parts);
            self.source.read(0, held.start as u64, &mut values[start..end])?;
        }
        values.iter_mut().for_each(|value| *value = if value.is_finite() { *value } else { 0.0 });
        Ok(values)
    }

    /// The samples in the window that the job asks for.
    pub(super) fn window(&self, job: &DistributionJob) -> Result<Option<usize>, Error> {
        let Some(window) = job.window else { return Ok(None) };
        let samples = (window * self.unit_rate()).round();
        if samples < 2.0 || samples > self.length as f64 {
            let [least, most] = [2, self.length].map(|own| number(own as f64 / self.unit_rate()));
            let unit = self.time_unit();
            return Err(Error::Refused(format!("--window must be from {least} to {most} {unit}")));
        }
        Ok(Some(samples as usize))
    }

    /// The part of the frequencies from `lowest` to `highest` that the job asks for. All are in
    /// cycles a sample.
    pub(super) fn band(
        &self,
        job: &DistributionJob,
        [lowest, highest]: [f64; 2],
    ) -> Result<[f64; 2], Error> {
        let Some([low, high]) = job.band else { return Ok([lowest, highest]) };
        let rate = self.unit_rate();
        let band = [(low / rate).max(lowest), (high / rate).min(highest)];
        if low < high && band[0] < band[1] {
            return Ok(band);
        }
        let [lowest, highest] = [lowest, highest].map(|edge| number(edge * rate));
        Err(Error::Refused(format!("--band must rise, and lie within {lowest} to {highest}")))
    }
}

/// The marks of the wanted kinds that a table puts on a channel.
fn marks(
    job: &DistributionJob,
    table: &[std::path::PathBuf],
    signal: &Signal<'static>,
    channel: &Channels<'_>,
    listener: &dyn Listener,
) -> Result<Vec<MarkRow>, Error> {
    let (reading, labels) = (&job.reading, &job.reading.labels);
    let events = Events::read(table, reading)?;
    let paired =
        Recordings::annotated(vec![signal.clone()], events, Lacking::Kept, reading, listener)?;
    let is_shown = |row: &MarkRow| {
        let is_wanted =
            labels.is_empty() || labels.iter().any(|own| is_same_label(own, &row.label));
        is_wanted && row.verdict != Some(Verdict::No)
    };
    let mut rows = Vec::new();
    for (_, marks) in &paired.0 {
        let tables = marks.on(signal, channel, labels, listener)?;
        rows.extend(tables.into_iter().flat_map(|table| table.rows).filter(is_shown));
    }
    Ok(rows)
}
