//! Scans, whole or as tasks for a cluster.

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use sigdet_core::{Event, Note, Span, Unmonitored, note};
use sigdet_pipeline::Model;
use sigdet_workflow::{
    ChannelScan, Listener, Member, Reading, Signal, Stretch, plan_scan, scan_files, scan_signal,
};

use crate::array::{Values, shaped};
use crate::error::Result;
use crate::job::{Job, Threads, run};
use crate::options::reading;

/// The file that a note is about, its kind and its text.
pub(crate) type SentNote = (Option<PathBuf>, String, String);
/// A file, a channel, a row of start, end, score and class for each event, and their clock times.
pub(crate) type Events<'py> = (OsString, String, Values<'py>, Vec<String>);
/// The place, the files, the start and the end of each member, and the range of its own.
pub(crate) type SentStretch = (Vec<(usize, Vec<PathBuf>, f64, f64)>, usize, usize);

/// Scans files as an archive, or else each array by itself.
pub(crate) fn scan(
    model: &Model,
    signals: &[Signal<'_>],
    reading: &Reading,
    skip_failures: bool,
    job: &Job,
) -> Result<Vec<ChannelScan>> {
    if signals.iter().all(|signal| !signal.files().is_empty()) {
        let outcome = scan_files(model, signals, reading, None, job)?;
        match outcome.failures.first() {
            Some(failure) if !skip_failures => return Err(failure.into()),
            _ => outcome.failures.iter().for_each(|failure| job.note(None, note!("{failure}"))),
        }
        return Ok(outcome.scans);
    }
    let mut all = Vec::new();
    for (place, signal) in signals.iter().enumerate() {
        let mut scans = scan_signal(model, signal, reading, None, job, job)?;
        if signals.len() > 1 && signal.files().is_empty() {
            scans.iter_mut().for_each(|scan| scan.files = vec![format!("samples[{place}]").into()]);
        }
        all.extend(scans);
    }
    Ok(all)
}

pub(crate) fn plan(model: &Model, signals: &[Signal<'_>], reading: &Reading) -> Vec<SentStretch> {
    let member = |Member { place, files, span }| (place, files, span.start, span.end);
    let sent =
        |Stretch { members, own }| (members.into_iter().map(member).collect(), own.start, own.end);
    plan_scan(model, signals, reading).into_iter().map(sent).collect()
}

pub(crate) fn received((members, first, end): SentStretch) -> Result<Stretch> {
    let member = |(place, files, start, end)| Member { place, files, span: Span { start, end } };
    let members: Vec<Member> = members.into_iter().map(member).collect();
    if !(first < end && end <= members.len()) || members.iter().any(|own| own.files.is_empty()) {
        return Err("this is no stretch of a plan".into());
    }
    Ok(Stretch { members, own: first..end })
}

/// The seconds that a stretch lasts.
#[pyfunction]
pub(crate) fn duration(
    py: Python<'_>,
    stretch: SentStretch,
    #[pyo3(from_py_with = reading)] keywords: Reading,
) -> PyResult<f64> {
    run(py, Threads::Caller, |_| {
        let stretch = received(stretch)?;
        let own = stretch.own();
        let reading = Reading { channels: Vec::new(), ..keywords };
        Ok(match &stretch.members[..] {
            [only] => {
                Signal::Files(only.files.clone()).open(&reading, None, &Unmonitored)?[0].seconds()
            }
            _ => own[own.len() - 1].span.end - own[0].span.start,
        })
    })
}

/// Warns of the notes that workers sent, each kind once.
#[pyfunction]
pub(crate) fn warn_of(py: Python<'_>, notes: Vec<SentNote>) -> PyResult<()> {
    run(py, Threads::Caller, |job| {
        notes
            .into_iter()
            .for_each(|(file, kind, text)| job.note(file.as_deref(), Note { kind, text }));
        Ok(())
    })
}

/// Takes a job's notes, since a worker's warnings would not reach the user.
pub(crate) fn notes_to_send(job: &Job) -> Vec<SentNote> {
    job.notes.take().into_iter().map(|(file, Note { kind, text })| (file, kind, text)).collect()
}

pub(crate) fn events(py: Python<'_>, scan: ChannelScan) -> PyResult<Events<'_>> {
    let row = |event: &Event| [event.span.start, event.span.end, event.score, event.class as f64];
    let rows = shaped(py, scan.events.iter().flat_map(row).collect(), &[scan.events.len(), 4])?;
    let times = scan
        .timeline
        .iter()
        .flat_map(|own| scan.events.iter().map(|event| own.at(event.span.start).to_string()));
    Ok((scan.path().into(), scan.channel.clone(), rows, times.collect()))
}
