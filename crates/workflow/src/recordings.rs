//! Recordings with their marks, each from a file or from memory.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sigdet_core::{Mark, Span, note};
use sigdet_io::{
    AnnotationOptions, Annotations, MarkOptions, MarkTable, Marked, listed, number_label,
};
use sigdet_pipeline::Model;
use sigdet_train::Annotated;

use crate::notes::pass_on;
use crate::threshold::class_of;
use crate::{Channels, Error, Listener, Reading, Signal};

/// What is known of a recording's events.
#[derive(Clone, Debug)]
pub enum Marks {
    /// It has none, as it is background alone.
    None,
    /// What some tables say, of which there may be none.
    Tables(Vec<Arc<MarkTable>>),
}

/// Recordings with their marks.
#[derive(Clone, Debug, Default)]
pub struct Recordings<'a>(pub Vec<(Signal<'a>, Marks)>);

/// An open recording, whose marks are numbered alike with those of the others.
pub(crate) struct OpenRecording<'a> {
    pub(crate) signal: &'a Signal<'a>,
    pub(crate) channels: Channels<'a>,
    pub(crate) marks: Vec<Mark>,
    refuted: Vec<Span>,
    unchecked: Vec<Span>,
    unexamined: Option<Span>,
}

impl OpenRecording<'_> {
    pub(crate) fn annotated(&self) -> Annotated<'_> {
        let Self { channels, marks, refuted, unchecked, unexamined, .. } = self;
        let (source, rate) = (&*channels.source, channels.rate);
        Annotated { source, rate, marks, refuted, unchecked, unexamined: unexamined.as_slice() }
    }
}

impl Marks {
    /// Those in one file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Ok(Self::Tables(vec![MarkTable::read(path, &MarkOptions::default())?.into()]))
    }

    pub(crate) fn tables(&self) -> &[Arc<MarkTable>] {
        match self {
            Self::None => &[],
            Self::Tables(tables) => tables,
        }
    }

    /// Their tables as they are on some channels of a recording, with the `labels` to be found.
    pub fn on(
        &self,
        signal: &Signal<'_>,
        channels: &Channels<'_>,
        labels: &[String],
        listener: &dyn Listener,
    ) -> Result<Vec<MarkTable>, Error> {
        let target = channels.target(signal.first_file());
        let place = |table: &Arc<MarkTable>| {
            let mut table = table.on(&target, labels)?;
            pass_on(&std::mem::take(&mut table.notes), &table.path, listener);
            Ok(table)
        };
        self.tables().iter().map(place).collect()
    }

    fn annotations(
        &self,
        signal: &Signal<'_>,
        channels: &Channels<'_>,
        options: &AnnotationOptions,
        listener: &dyn Listener,
    ) -> Result<Annotations, Error> {
        let mut tables = self.on(signal, channels, &options.labels, listener)?;
        // Where a mark was both drawn and detected, the drawn one counts.
        tables.sort_by_key(|table| table.rows.iter().any(|row| row.verdict.is_some()));
        let mut annotations = Annotations::default();
        for table in tables {
            annotations.add(&table, options)?;
            annotations.limit_to(channels.seconds());
            pass_on(&std::mem::take(&mut annotations.notes), &table.path, listener);
        }
        Ok(annotations)
    }
}

impl Recordings<'_> {
    /// Every file that is read.
    pub fn paths(&self) -> Vec<PathBuf> {
        let tables = self.0.iter().flat_map(|(_, marks)| marks.tables());
        let tables: BTreeSet<&Path> = tables.map(|table| table.path.as_path()).collect();
        let files = self.0.iter().flat_map(|(signal, _)| signal.files());
        let with_data =
            |file: &PathBuf| [vec![file.clone()], sigdet_io::files_behind(file)].concat();
        files.flat_map(with_data).chain(tables.into_iter().map(Into::into)).collect()
    }

    /// The files, unless some input has marks or is in memory. They may then be tables of windows.
    pub fn unmarked_files(&self) -> Option<Vec<&Path>> {
        let files = self.0.iter().map(|input| match input {
            (signal, Marks::None) => signal.first_file(),
            _ => None,
        });
        files.collect()
    }

    /// Opens them all. Classes are numbered first by the labels that were asked for, or else by
    /// the model's, and then by the other labels as they occur.
    pub(crate) fn open(
        &self,
        reading: &Reading,
        model: Option<&Model>,
        listener: &dyn Listener,
    ) -> Result<Vec<OpenRecording<'_>>, Error> {
        let remembered = model.filter(|_| reading.labels.is_empty()).map(Model::labels);
        let options = AnnotationOptions {
            takes_unlabelled: remembered.as_ref().is_some_and(|labels| labels.len() == 1),
            labels: remembered.unwrap_or_else(|| reading.labels.clone()),
        };
        let (mut labels, mut opened) = (options.labels.clone(), Vec::new());
        let mut each = Vec::new();
        for (signal, marks) in &self.0 {
            let stations = signal.open_stations(reading, model, listener)?;
            each.extend(stations.into_iter().map(|channels| (signal, marks, channels)));
        }
        for (signal, marks, channels) in each {
            let annotations = marks.annotations(signal, &channels, &options, listener)?;
            let marked = if matches!(marks, Marks::None) { Marked::All } else { reading.marked };
            let unexamined = annotations.unexamined(marked, channels.seconds());
            let Annotations { mut marks, refuted, unchecked, other_labels, .. } = annotations;
            let others: Vec<usize> =
                other_labels.iter().map(|label| number_label(&mut labels, label)).collect();
            for mark in marks.iter_mut().filter(|_| !others.is_empty()) {
                if let Some(other) = mark.class.checked_sub(options.labels.len()) {
                    mark.class = others[other];
                }
            }
            opened.push(OpenRecording { signal, channels, marks, refuted, unchecked, unexamined });
        }
        let is_dated = |(_, marks): &(_, Marks)| {
            marks.tables().iter().any(|own| own.has_dates() && !own.rows.is_empty())
        };
        if self.0.iter().any(is_dated) && opened.iter().all(|own| own.marks.is_empty()) {
            listener
                .note(None, note!("none of the dates falls within a recording; check both clocks"));
        }
        check_labels(
            &opened,
            labels.split_at(options.labels.len()),
            !reading.labels.is_empty(),
            listener,
        )?;
        Ok(opened)
    }

    /// The recordings' names, for a message about them all.
    pub(crate) fn name(&self) -> PathBuf {
        match &self.0[..] {
            [] => PathBuf::new(),
            [(only, _)] => only.path().into(),
            [(first, _), rest @ ..] => {
                format!("{} and {} more", first.path().display(), rest.len()).into()
            }
        }
    }
}

/// Refuses a label that `is_asked_for` and that no mark has, where marks have others.
fn check_labels(
    opened: &[OpenRecording<'_>],
    (wanted, others): (&[String], &[String]),
    is_asked_for: bool,
    listener: &dyn Listener,
) -> Result<(), Error> {
    let marked: BTreeSet<usize> =
        opened.iter().flat_map(|own| &own.marks).map(|mark| mark.class).collect();
    let Some(absent) = (0..wanted.len()).find(|class| !marked.contains(class)) else {
        if !others.is_empty() {
            listener.note(None, note!("took the marks labelled {} as background", listed(others)));
        }
        return Ok(());
    };
    let all_labels = wanted.iter().chain(others).enumerate();
    let present = all_labels.filter(|(class, _)| marked.contains(class));
    let present = listed(present.map(|(_, label)| label));
    let finding = note!("no mark is labelled {:?}; the labels are {present}", wanted[absent]);
    let is_garbled = !wanted[absent].is_ascii()
        && others.iter().any(|own| own.contains(char::REPLACEMENT_CHARACTER));
    if is_garbled {
        return Err(Error::Refused(format!(
            "{}, whose accents are lost; save the table as UTF-8",
            finding.text
        )));
    } else if is_asked_for && !marked.is_empty() {
        return Err(Error::Refused(finding.text));
    } else if !others.is_empty() {
        listener.note(None, finding);
    }
    Ok(())
}

/// Renumbers marks that were opened for a model by its kinds, drops those of others, and returns
/// the kinds that were asked for.
pub(crate) fn number_by_model(
    opened: &mut [OpenRecording<'_>],
    reading: &Reading,
    model: &Model,
) -> Result<Vec<usize>, Error> {
    let number = |label: &String| match model.classes.len() {
        1 => Ok(0),
        _ => class_of(model, label),
    };
    let mut classes: Vec<usize> = match &reading.labels[..] {
        [] => (0..model.classes.len()).collect(),
        labels => labels.iter().map(number).collect::<Result<_, _>>()?,
    };
    for OpenRecording { marks, refuted, .. } in opened {
        refuted
            .extend(marks.extract_if(.., |mark| mark.class >= classes.len()).map(|mark| mark.span));
        marks.iter_mut().for_each(|mark| mark.class = classes[mark.class]);
    }
    classes.sort_unstable();
    classes.dedup();
    Ok(classes)
}
