//! Marks on a recording: CSV files, Raven selection tables and Audacity labels.

mod marks;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use sigdet_core::Span;

use crate::error::{Error, Result, counted, listed, quoted, refuse};
use crate::format::{self, Format};
use crate::table::Table;
use marks::Mark;

/// Which of a file's marks are the events.
#[derive(Clone, Debug, Default)]
pub struct AnnotationOptions {
    /// The kind of mark to take (`--label`). Without it, every mark is an event.
    pub label: Option<String>,
    /// The recording that the marks are wanted for. It picks the rows of a table that covers
    /// several files, which is otherwise refused.
    pub recording: Option<PathBuf>,
}

/// The marks on one recording. Each list is sorted and has no duplicates; marks may overlap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    /// The marks to detect. There may be none.
    pub events: Vec<Span>,
    /// Marks of other kinds, when [`AnnotationOptions::label`] picks one.
    pub others: Vec<Span>,
    /// What was inferred, merged or left out, to be shown to the user.
    pub notes: Vec<String>,
}

impl Annotations {
    /// Drops the marks whose midpoint lies past the recording's end, and cuts short those that
    /// only run over it. Both are noted.
    pub fn limit_to(&mut self, duration: f64) {
        let (mut dropped, mut cut) = (0, 0);
        for spans in [&mut self.events, &mut self.others] {
            dropped += spans.extract_if(.., |span| span.midpoint() > duration).count();
            for span in spans.iter_mut().filter(|span| span.end > duration) {
                span.end = duration;
                cut += 1;
            }
        }
        let end = format!("the end of the recording ({duration:.3} s)");
        self.note(dropped, |marks| format!("dropped {marks} past {end}"));
        self.note(cut, |marks| format!("cut {marks} short at {end}"));
    }

    fn note(&mut self, marks: usize, message: impl FnOnce(String) -> String) {
        if marks > 0 {
            self.notes.push(message(counted(marks, "mark")));
        }
    }

    fn sort_and_merge(&mut self) {
        let order = |a: &Span, b: &Span| a.start.total_cmp(&b.start).then(a.end.total_cmp(&b.end));
        if !self.events.is_sorted_by(|a, b| a.start <= b.start) {
            self.notes.push("sorted the marks by time".to_owned());
        }
        let mut merged = 0;
        for spans in [&mut self.events, &mut self.others] {
            let before = spans.len();
            spans.sort_by(order);
            spans.dedup();
            merged += before - spans.len();
        }
        self.note(merged, |marks| format!("merged {marks} with an identical one"));
    }
}

/// Reads a CSV file, a Raven selection table or Audacity labels.
pub fn read_annotations(path: &Path, options: &AnnotationOptions) -> Result<Annotations, Error> {
    read(path, options).map_err(|fault| fault.in_file(path))
}

fn read(path: &Path, options: &AnnotationOptions) -> Result<Annotations> {
    let (input, format) = format::open(path)?;
    if format != Format::Text {
        refuse!(
            "annotations must be text (CSV, Raven or Audacity), but this file is {}",
            format.name()
        );
    }
    let bytes = input.into_bytes()?;
    let table = Table::new(&bytes, marks::is_header)?;
    let mut annotations = Annotations { notes: table.notes.clone(), ..Annotations::default() };
    let mut marks = marks::read(&table, &mut annotations.notes)?;
    keep_one_recording(&mut marks, options.recording.as_deref(), &mut annotations.notes)?;

    let early = marks.iter_mut().filter(|mark| mark.span.start < 0.0);
    let early = early.map(|mark| mark.span.start = 0.0).count();
    annotations.note(early, |marks| format!("cut {marks} short at the start of the recording"));

    let wanted = wanted_kinds(&marks, options.label.as_deref(), &mut annotations.notes)?;
    for Mark { span, kind, .. } in marks {
        if wanted.contains(kind) { &mut annotations.events } else { &mut annotations.others }
            .push(span);
    }
    annotations.sort_and_merge();
    Ok(annotations)
}

fn wanted_kinds<'a>(
    marks: &[Mark<'a>],
    label: Option<&str>,
    notes: &mut Vec<String>,
) -> Result<BTreeSet<&'a str>> {
    let kinds: BTreeSet<&str> = marks.iter().map(|mark| mark.kind).collect();
    let Some(label) = label else {
        if kinds.len() > 1 {
            notes.push(format!(
                "took every kind of mark as an event: {}; --label picks one",
                listed(&kinds)
            ));
        }
        return Ok(kinds);
    };
    if !label.is_empty() && kinds.iter().eq(&[""]) {
        refuse!("--label {} was given, but the marks have no labels", quoted(label));
    }
    let is_wanted = |kind: &&str| match label.chars().count() {
        // "A" and "a" are different heartbeats, but "Call" and "call" are one word.
        1 => *kind == label,
        _ => kind.replace("\"\"", "\"").to_lowercase() == label.to_lowercase(),
    };
    let (wanted, others): (BTreeSet<&str>, BTreeSet<&str>) = kinds.into_iter().partition(is_wanted);
    if wanted.is_empty() && !others.is_empty() {
        notes.push(format!(
            "no mark is labelled {}; the labels are {}",
            quoted(label),
            listed(others)
        ));
    } else if !others.is_empty() {
        notes.push(format!("took the marks labelled {} as background", listed(others)));
    }
    Ok(wanted)
}

/// Marks on other recordings would be taken for marks on this one.
fn keep_one_recording(
    marks: &mut Vec<Mark>,
    recording: Option<&Path>,
    notes: &mut Vec<String>,
) -> Result<()> {
    let files: BTreeSet<&str> = marks.iter().map(|mark| mark.file).collect();
    let name = recording.map(Path::to_string_lossy);
    let likeness = |file: &str| name.as_ref().map_or(0, |name| likeness(file, name));
    let best = files.iter().map(|file| likeness(file)).max().unwrap_or(0);
    let closest: Vec<&str> = files.iter().copied().filter(|file| likeness(file) == best).collect();
    match closest[..] {
        [file] if files.len() > 1 => {
            let others = marks.extract_if(.., |mark| mark.file != file).count();
            notes.push(format!("left out {} not on {}", counted(others, "mark"), quoted(file)));
        }
        [file] if best == 0 && !file.is_empty() && name.is_some() => {
            notes.push(format!("the marks name another recording, {}", quoted(file)));
        }
        [] | [_] => {}
        _ => refuse!(
            "the marks are on several recordings ({}), and it is not evident which is meant; keep \
             the rows of one",
            listed(files)
        ),
    }
    Ok(())
}

/// How many parts two paths share at their ends, on any system. Extensions are ignored.
fn likeness(a: &str, b: &str) -> usize {
    fn parts(path: &str) -> impl Iterator<Item = &str> {
        // A spreadsheet's guard against formulas is no part of the name.
        let mut parts = path.trim_start_matches('\'').rsplit(['/', '\\']);
        let name = parts.next().map(|name| name.rsplit_once('.').map_or(name, |(stem, _)| stem));
        name.into_iter().chain(parts)
    }
    parts(a).zip(parts(b)).take_while(|(a, b)| a == b).count()
}
