//! Recordings with their marks, each from a file or from memory.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use sigdet_core::{Mark, Samples, Span, note};
use sigdet_io::{AnnotationOptions, Annotations, MarkTable, Marked, number_label};
use sigdet_pipeline::Model;
use sigdet_train::Annotated;

use crate::channels::Opened;
use crate::error::About;
use crate::notes::pass_on;
use crate::threshold::class_of;
use crate::{Channels, Error, Listener, Reading};

/// Where a recording's samples are.
#[derive(Clone, Debug)]
pub enum Signal<'a> {
    /// In a file.
    File(PathBuf),
    /// In memory, with their own rate if they came with one.
    Samples(Samples<'a>, Option<f64>),
}

/// What is known of a recording's events.
#[derive(Clone, Debug)]
pub enum Marks {
    /// It has none, as it is background alone.
    None,
    /// What some tables say, of which there may be none.
    Tables(Vec<MarkTable>),
}

/// Recordings with their marks.
#[derive(Clone, Debug, Default)]
pub struct Recordings<'a>(pub Vec<(Signal<'a>, Marks)>);

/// An open recording, whose marks are numbered alike with those of the others.
pub(crate) struct OpenRecording<'a> {
    pub(crate) path: &'a Path,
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

impl Signal<'_> {
    pub(crate) fn file(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Samples(..) => None,
        }
    }

    /// The file, or what messages call samples in memory.
    pub(crate) fn path(&self) -> &Path {
        self.file().unwrap_or(Path::new("samples"))
    }

    /// Opens each set of channels that a model reads together.
    pub fn open(
        &self,
        reading: &Reading,
        model: Option<&Model>,
        listener: &dyn Listener,
    ) -> Result<Vec<Channels<'_>>, Error> {
        let opened = match self {
            Self::File(path) => Opened::File(reading.open(path, model, listener)?),
            Self::Samples(samples, _) if samples.values.is_empty() => {
                return Err("the recording has no samples").about(self.path());
            }
            Self::Samples(samples, rate) => Opened::Samples(samples, *rate),
        };
        reading.channel_sets(&opened, self.path(), model, listener)
    }

    /// Opens the first such set.
    pub(crate) fn open_first(
        &self,
        reading: &Reading,
        model: Option<&Model>,
        listener: &dyn Listener,
    ) -> Result<Channels<'_>, Error> {
        let mut sets = self.open(reading, model, listener)?;
        if let count @ 2.. = sets.len() {
            let note = note!("using the first of its {count} channels; --channel picks another");
            listener.note(Some(self.path()), note);
        }
        Ok(sets.swap_remove(0))
    }
}

impl Marks {
    /// Those in one file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Ok(Self::Tables(vec![MarkTable::read(path)?]))
    }

    pub(crate) fn tables(&self) -> &[MarkTable] {
        match self {
            Self::None => &[],
            Self::Tables(tables) => tables,
        }
    }

    fn annotations(
        &self,
        signal: &Signal<'_>,
        seconds: f64,
        options: &AnnotationOptions,
        listener: &dyn Listener,
    ) -> Result<Annotations, Error> {
        let mut tables = self.tables().to_vec();
        // Where a mark was both drawn and detected, the drawn one counts.
        tables.sort_by_key(|table| table.rows.iter().any(|row| row.verdict.is_some()));
        let mut annotations = Annotations::default();
        for table in tables {
            let table = table.on(signal.file())?;
            annotations.add(&table, options)?;
            annotations.limit_to(seconds);
            pass_on(&std::mem::take(&mut annotations.notes), &table.path, listener);
        }
        Ok(annotations)
    }
}

impl Recordings<'_> {
    /// Every file that is read.
    pub fn paths(&self) -> Vec<&Path> {
        let tables = self.0.iter().flat_map(|(_, marks)| marks.tables());
        let tables: BTreeSet<&Path> = tables.map(|table| table.path.as_path()).collect();
        self.0.iter().filter_map(|(signal, _)| signal.file()).chain(tables).collect()
    }

    /// The files, unless some input has marks or is in memory. They may then be tables of windows.
    pub fn unmarked_files(&self) -> Option<Vec<&Path>> {
        let files = self.0.iter().map(|input| match input {
            (Signal::File(path), Marks::None) => Some(path.as_path()),
            _ => None,
        });
        files.collect()
    }

    /// Opens them all. The marks' classes count through the labels that were asked for, or else
    /// through the model's, and then through all others.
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
        for (signal, marks) in &self.0 {
            let channels = signal.open_first(reading, model, listener)?;
            let annotations = marks.annotations(signal, channels.seconds(), &options, listener)?;
            let marked = if matches!(marks, Marks::None) { Marked::All } else { reading.marked };
            let unexamined = annotations.unexamined(marked, channels.seconds());
            let Annotations { mut marks, refuted, unchecked, other_labels, .. } = annotations;
            let others: Vec<usize> =
                other_labels.iter().map(|label| number_label(&mut labels, label)).collect();
            for mark in marks.iter_mut().filter(|_| !others.is_empty()) {
                mark.class = mark
                    .class
                    .checked_sub(options.labels.len())
                    .map_or(mark.class, |other| others[other]);
            }
            opened.push(OpenRecording {
                path: signal.path(),
                channels,
                marks,
                refuted,
                unchecked,
                unexamined,
            });
        }
        note_labels(&opened, labels.split_at(options.labels.len()), listener);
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

fn note_labels(
    opened: &[OpenRecording<'_>],
    (wanted, others): (&[String], &[String]),
    listener: &dyn Listener,
) {
    if others.is_empty() {
        return;
    }
    let is_marked =
        |class: usize| opened.iter().flat_map(|own| &own.marks).any(|mark| mark.class == class);
    let others = sigdet_io::listed(others);
    listener.note(
        None,
        match (0..wanted.len()).find(|&class| !is_marked(class)) {
            Some(class) => {
                note!("no mark is labelled {:?}; the other labels are {others}", wanted[class])
            }
            None => note!("took the marks labelled {others} as background"),
        },
    );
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
