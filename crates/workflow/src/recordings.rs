//! Recordings with their marks, each from a file or from memory.

use std::path::{Path, PathBuf};

use sigdet_core::{Mark, Samples, note};
use sigdet_io::{AnnotationOptions, Annotations, is_same_label};
use sigdet_pipeline::Model;
use sigdet_train::Annotated;

use crate::channels::Opened;
use crate::error::About;
use crate::notes::pass_on;
use crate::{Channels, Error, Listener, Reading};

/// Where a recording's samples are.
#[derive(Clone, Debug)]
pub enum Signal<'a> {
    /// In a file.
    File(PathBuf),
    /// In memory, with their own rate if they came with one.
    Samples(Samples<'a>, Option<f64>),
}

/// Where a recording's marks are.
#[derive(Clone, Debug)]
pub enum Marks {
    /// Nowhere, as it is background alone.
    None,
    /// In a file.
    File(PathBuf),
    /// In the text of such a file.
    Text(String),
}

/// Recordings with their marks.
#[derive(Clone, Debug, Default)]
pub struct Recordings<'a>(pub Vec<(Signal<'a>, Marks)>);

/// An open recording, whose marks are numbered alike with those of the others.
pub(crate) struct Marked<'a> {
    pub(crate) path: &'a Path,
    pub(crate) channels: Channels<'a>,
    pub(crate) marks: Vec<Mark>,
}

impl Marked<'_> {
    pub(crate) fn annotated(&self) -> Annotated<'_> {
        Annotated { source: &*self.channels.source, rate: self.channels.rate, marks: &self.marks }
    }
}

impl Signal<'_> {
    /// The file, or what messages call samples in memory.
    pub(crate) fn path(&self) -> &Path {
        match self {
            Self::File(path) => path,
            Self::Samples(..) => Path::new("samples"),
        }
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
}

impl Marks {
    fn read(
        &self,
        signal: &Signal<'_>,
        seconds: f64,
        options: &AnnotationOptions,
        listener: &dyn Listener,
    ) -> Result<Annotations, Error> {
        let recording = matches!(signal, Signal::File(_)).then(|| signal.path().into());
        let options = AnnotationOptions { recording, ..options.clone() };
        let (path, mut annotations) = match self {
            Self::None => return Ok(Annotations::default()),
            Self::File(path) => (path.as_path(), sigdet_io::read_annotations(path, &options)?),
            Self::Text(text) => {
                let name = Path::new("events");
                (name, sigdet_io::parse_annotations(text, name, &options)?)
            }
        };
        annotations.limit_to(seconds);
        pass_on(&annotations.notes, path, listener);
        Ok(annotations)
    }
}

impl Recordings<'_> {
    /// Every file that is read.
    pub fn paths(&self) -> Vec<&Path> {
        let mut paths = Vec::new();
        for (signal, marks) in &self.0 {
            if let Signal::File(path) = signal {
                paths.push(path.as_path());
            }
            if let Marks::File(path) = marks {
                paths.push(path.as_path());
            }
        }
        paths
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
    ) -> Result<Vec<Marked<'_>>, Error> {
        let remembered = model.filter(|_| reading.labels.is_empty()).map(Model::labels);
        let options = AnnotationOptions {
            takes_unlabelled: remembered.as_ref().is_some_and(|labels| labels.len() == 1),
            labels: remembered.unwrap_or_else(|| reading.labels.clone()),
            recording: None,
        };
        let (mut labels, mut opened) = (options.labels.clone(), Vec::new());
        for (signal, marks) in &self.0 {
            let mut sets = signal.open(reading, model, listener)?;
            if sets.len() > 1 {
                let note = note!(
                    "using the first of its {} channels; --channel picks another",
                    sets.len()
                );
                pass_on(&[note], signal.path(), listener);
            }
            let channels = sets.swap_remove(0);
            let Annotations { mut marks, other_labels, .. } =
                marks.read(signal, channels.seconds(), &options, listener)?;
            let others: Vec<usize> =
                other_labels.into_iter().map(|label| number(&mut labels, label)).collect();
            for mark in marks.iter_mut().filter(|_| !others.is_empty()) {
                mark.class = mark
                    .class
                    .checked_sub(options.labels.len())
                    .map_or(mark.class, |other| others[other]);
            }
            opened.push(Marked { path: signal.path(), channels, marks });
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

/// The place of a label, which is added if it is new.
fn number(labels: &mut Vec<String>, label: String) -> usize {
    labels.iter().position(|known| is_same_label(known, &label)).unwrap_or_else(|| {
        labels.push(label);
        labels.len() - 1
    })
}

fn note_labels(
    opened: &[Marked<'_>],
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
    opened: &mut [Marked<'_>],
    reading: &Reading,
    model: &Model,
) -> Result<Vec<usize>, Error> {
    let class_of = |label: &String| match model.classes.len() {
        1 => Ok(0),
        _ => model.classes.iter().position(|class| is_same_label(&class.label, label)).ok_or_else(
            || {
                Error::Refused(format!(
                    "the model has no kind {label:?}; its kinds are {}",
                    sigdet_io::listed(model.labels())
                ))
            },
        ),
    };
    let mut classes: Vec<usize> = match &reading.labels[..] {
        [] => (0..model.classes.len()).collect(),
        labels => labels.iter().map(class_of).collect::<Result<_, _>>()?,
    };
    for Marked { marks, .. } in opened {
        marks.retain(|mark| mark.class < classes.len());
        marks.iter_mut().for_each(|mark| mark.class = classes[mark.class]);
    }
    classes.sort_unstable();
    classes.dedup();
    Ok(classes)
}
