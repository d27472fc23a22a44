//! Marks on a recording: CSV files, Raven selection tables and Audacity labels.

mod marks;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use sigdet_core::{Mark, Note, note};

use crate::error::{Error, Result, counted, listed, quoted, refuse};
use crate::format::{self, Format};
use crate::table::Table;
use marks::MarkRow;

/// Which of a file's marks are the events.
#[derive(Clone, Debug, Default)]
pub struct AnnotationOptions {
    /// The kinds of mark to detect (`--label`). Without any, every mark is of one kind.
    pub labels: Vec<String>,
    /// Whether marks without any labels are of the first kind. If not, they are refused.
    pub takes_unlabelled: bool,
    /// The recording that the marks are wanted for. It picks the rows of a table that covers
    /// several files, which is otherwise refused.
    pub recording: Option<PathBuf>,
}

/// The marks on one recording.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    /// The marks in order, without duplicates. They may overlap, and there may be none.
    ///
    /// The classes count through [`AnnotationOptions::labels`], and then through `other_labels`.
    pub marks: Vec<Mark>,
    /// The labels of the kinds that were not asked for.
    pub other_labels: Vec<String>,
    /// What was inferred, merged or left out, to be shown to the user.
    pub notes: Vec<Note>,
}

impl Annotations {
    fn add(&mut self, rows: Vec<MarkRow>, options: &AnnotationOptions) -> Result<()> {
        let classes = number_kinds(rows.iter().map(|row| row.kind).collect(), options, self)?;
        let numbered = |MarkRow { span, band, kind, .. }| Mark { span, class: classes[kind], band };
        self.marks.extend(rows.into_iter().map(numbered));
        self.sort_and_merge();
        Ok(())
    }

    /// Drops the marks whose midpoint lies past the recording's end, and cuts short those that
    /// only run over it. Both are noted.
    pub fn limit_to(&mut self, duration: f64) {
        let dropped = self.marks.extract_if(.., |mark| mark.span.midpoint() > duration).count();
        let late = self.marks.iter_mut().filter(|mark| mark.span.end > duration);
        let cut = late.map(|mark| mark.span.end = duration).count();
        let end = format!("the end of the recording ({duration:.3} s)");
        self.note(dropped, |marks| note!("dropped {marks} past {end}"));
        self.note(cut, |marks| note!("cut {marks} short at {end}"));
    }

    fn note(&mut self, marks: usize, message: impl FnOnce(String) -> Note) {
        if marks > 0 {
            self.notes.push(message(counted(marks, "mark")));
        }
    }

    fn sort_and_merge(&mut self) {
        if !self.marks.is_sorted_by_key(|mark| mark.span.start) {
            self.notes.push(note!("sorted the marks by time"));
        }
        let before = self.marks.len();
        self.marks.sort_by(|a, b| {
            let by_start = a.span.start.total_cmp(&b.span.start);
            by_start.then(a.span.end.total_cmp(&b.span.end)).then(a.class.cmp(&b.class))
        });
        self.marks.dedup_by_key(|mark| (mark.span, mark.class));
        let merged = before - self.marks.len();
        self.note(merged, |marks| note!("merged {marks} with an identical one"));
    }
}

/// Reads a CSV file, a Raven selection table or Audacity labels.
pub fn read_annotations(path: &Path, options: &AnnotationOptions) -> Result<Annotations, Error> {
    read(path, options).map_err(|fault| fault.in_file(path))
}

/// [`read_annotations`] for text that is already at hand. Errors call it by this name.
pub fn parse_annotations(
    text: &str,
    name: &Path,
    options: &AnnotationOptions,
) -> Result<Annotations, Error> {
    parse(text.as_bytes(), options).map_err(|fault| fault.in_file(name))
}

fn read(path: &Path, options: &AnnotationOptions) -> Result<Annotations> {
    let (input, format) = format::open(path)?;
    if format != Format::Text {
        refuse!(
            "annotations must be text (CSV, Raven or Audacity), but this file is {}",
            format.name()
        );
    }
    parse(&input.into_bytes()?, options)
}

fn parse(text: &[u8], options: &AnnotationOptions) -> Result<Annotations> {
    let table = Table::new(text, marks::is_header)?;
    let mut annotations = Annotations { notes: table.notes.clone(), ..Annotations::default() };
    let mut marks = marks::read(&table, &mut annotations.notes)?;
    keep_one_recording(&mut marks, options.recording.as_deref(), &mut annotations.notes)?;

    let early = marks.iter_mut().filter(|mark| mark.span.start < 0.0);
    let early = early.map(|mark| mark.span.start = 0.0).count();
    annotations.note(early, |marks| note!("cut {marks} short at the start of the recording"));

    annotations.add(marks, options)?;
    Ok(annotations)
}

/// Whether two labels name one kind. "A" and "a" are different heartbeats, but "Call" and "call"
/// are one word.
pub fn is_same_label(a: &str, b: &str) -> bool {
    a == b || (a.chars().count() > 1 && a.to_lowercase() == b.to_lowercase())
}

/// The class of each kind in a file.
fn number_kinds<'a>(
    kinds: BTreeSet<&'a str>,
    AnnotationOptions { labels, takes_unlabelled, .. }: &AnnotationOptions,
    Annotations { other_labels, notes, .. }: &mut Annotations,
) -> Result<BTreeMap<&'a str, usize>> {
    let is_unlabelled = kinds.iter().eq(&[""]);
    if labels.is_empty() || (is_unlabelled && *takes_unlabelled) {
        if kinds.len() > 1 {
            notes.push(note!(
                "took every kind of mark as an event: {}; --label picks among them",
                listed(&kinds)
            ));
        }
        return Ok(kinds.into_iter().map(|kind| (kind, 0)).collect());
    }
    if !labels[0].is_empty() && is_unlabelled {
        refuse!("--label {} was given, but the marks have no labels", quoted(&labels[0]));
    }
    let numbered = |kind: &'a str| {
        let text = kind.replace("\"\"", "\"");
        let wanted = labels.iter().position(|label| is_same_label(label, &text));
        let class = wanted.unwrap_or_else(|| {
            other_labels.push(text);
            labels.len() + other_labels.len() - 1
        });
        (kind, class)
    };
    Ok(kinds.into_iter().map(numbered).collect())
}

/// Marks on other recordings would be taken for marks on this one.
fn keep_one_recording(
    marks: &mut Vec<MarkRow>,
    recording: Option<&Path>,
    notes: &mut Vec<Note>,
) -> Result<()> {
    let files: BTreeSet<&str> = marks.iter().map(|mark| mark.file).collect();
    let name = recording.map(Path::to_string_lossy);
    let likeness = |file: &str| name.as_ref().map_or(0, |name| likeness(file, name));
    let best = files.iter().map(|file| likeness(file)).max().unwrap_or(0);
    let closest: Vec<&str> = files.iter().copied().filter(|file| likeness(file) == best).collect();
    match closest[..] {
        [file] if files.len() > 1 => {
            let others = marks.extract_if(.., |mark| mark.file != file).count();
            notes.push(note!("left out {} not on {}", counted(others, "mark"), quoted(file)));
        }
        [file] if best == 0 && !file.is_empty() && name.is_some() => {
            notes.push(note!("the marks name another recording, {}", quoted(file)));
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
