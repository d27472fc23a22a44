//! Marks on a recording: tables of many programs, and the annotations of WFDB, EDF+ and SigMF.

mod columns;
mod edf;
mod flags;
mod labels;
mod placing;
mod reading;
mod rows;
mod sharing;
mod sigmf;
mod table;
mod textgrid;
mod wfdb;

use std::collections::{BTreeMap, BTreeSet};

use sigdet_core::{Mark, Note, Span, named, note};

use crate::error::{Error, Result, counted, listed, quoted, refuse};
pub(crate) use columns::has_starts;
pub use flags::{flagged_events, holds_flags};
pub use labels::{is_same_label, number_label};
pub use placing::Target;
pub use table::{MarkOptions, MarkRow, MarkTable, TimeUnit, Verdict};

named! {
    /// Which of a recording's events were marked (`--marked`).
    #[derive(Default)]
    Marked {
        /// All of them, so unmarked time is background.
        #[default]
        All = "all",
        /// All up to the end of its last mark. What follows is unknown.
        Start = "start",
        /// Some of them, so unmarked time is unknown.
        Some = "some",
    }
}

/// Which of a file's marks are the events.
#[derive(Clone, Debug, Default)]
pub struct AnnotationOptions {
    /// The kinds of mark to detect (`--label`). Without any, every mark is of one kind.
    pub labels: Vec<String>,
    /// Whether marks without any labels are of the first kind. If not, they are refused.
    pub takes_unlabelled: bool,
}

/// What some tables say of one recording.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    /// The marks in order, without duplicates. They may overlap, and there may be none.
    ///
    /// The classes count through [`AnnotationOptions::labels`], and then through `other_labels`.
    pub marks: Vec<Mark>,
    /// The rows whose verdict is no.
    pub refuted: Vec<Span>,
    /// The rows whose verdict is empty.
    pub unchecked: Vec<Span>,
    /// The end of the last mark that is not a verdict.
    pub marked_to: f64,
    /// The labels of the kinds that were not asked for.
    pub other_labels: Vec<String>,
    /// What was inferred, merged or left out, to be shown to the user.
    pub notes: Vec<Note>,
}

impl Annotations {
    /// Takes in a table that is [on this recording](MarkTable::on).
    pub fn add(&mut self, table: &MarkTable, options: &AnnotationOptions) -> Result<(), Error> {
        self.notes.extend_from_slice(&table.notes);
        let kinds = table.rows.iter().map(|row| row.label.as_str()).collect();
        let classes = number_kinds(kinds, options, self).map_err(|it| it.in_file(&table.path))?;
        let early = table.rows.iter().filter(|row| row.span.start < 0.0).count();
        self.note(early, |marks| note!("cut {marks} short at the start of the recording"));

        let mut marks = Vec::new();
        for &MarkRow { span, band, ref label, verdict, .. } in &table.rows {
            let span = Span { start: span.start.max(0.0), ..span };
            let class = classes[label.as_str()];
            // A verdict on another kind says nothing about the kinds that are wanted.
            let is_wanted = class < options.labels.len().max(1);
            match verdict {
                None | Some(Verdict::Yes) => marks.push(Mark { span, class, band }),
                Some(Verdict::No) => self.refuted.extend(is_wanted.then_some(span)),
                Some(Verdict::Unchecked) => self.unchecked.extend(is_wanted.then_some(span)),
            }
            if verdict.is_none() {
                self.marked_to = self.marked_to.max(span.end);
            }
        }
        let are_verdicts = table.rows.iter().any(|row| row.verdict.is_some());
        if !(are_verdicts || marks.is_sorted_by_key(|mark| mark.span.start)) {
            self.notes.push(note!("sorted the marks by time"));
        }
        if are_verdicts {
            self.leave_out_known(&mut marks);
        }
        self.marks.extend(marks);
        self.sort_and_merge();
        Ok(())
    }

    /// A detection of an event that is already marked has nearly the same times, but not quite.
    fn leave_out_known(&self, detections: &mut Vec<Mark>) {
        let longest = self.marks.iter().map(|mark| mark.span.duration()).fold(0.0, f64::max);
        detections.retain(|own| {
            let first =
                self.marks.partition_point(|mark| mark.span.start + longest < own.span.start);
            let mut near =
                self.marks[first..].iter().take_while(|mark| mark.span.start <= own.span.end);
            !near.any(|mark| mark.class == own.class && mark.span.coincides(own.span))
        });
    }

    /// The time in which events may have gone unmarked, in a recording of this duration.
    pub fn unexamined(&self, marked: Marked, duration: f64) -> Option<Span> {
        let start = match marked {
            Marked::All => duration,
            Marked::Start => self.marked_to,
            Marked::Some => 0.0,
        };
        (start < duration).then_some(Span { start, end: duration })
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

/// The class of each kind in a file.
fn number_kinds<'a>(
    kinds: BTreeSet<&'a str>,
    AnnotationOptions { labels, takes_unlabelled }: &AnnotationOptions,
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
        let wanted = labels.iter().position(|label| is_same_label(label, kind));
        (kind, wanted.unwrap_or_else(|| labels.len() + number_label(other_labels, kind)))
    };
    Ok(kinds.into_iter().map(numbered).collect())
}
