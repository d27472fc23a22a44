//! Opening a review, editing it, and training.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use sigdet_core::{Span, note};
use sigdet_io::{MarkRow, Marked, Verdict, number_label};
use sigdet_pipeline::Model;
use sigdet_train::{LEAST_EVENTS, Scored};

use super::folder::{self, Folder};
use super::found::{Found, Scanned, labels_of};
use super::ledger::{Book, Entry, Ledger};
use super::reviewed::Reviewed;
use super::state::State;
use super::{Edit, Item};
use crate::error::About;
use crate::{
    Error, Listener, Marks, Reading, Recordings, Signal, Threshold, TrainingJob, with_thresholds,
};

/// The most letters in a label.
const LONGEST_LABEL: usize = 100;

/// The loop on some recordings.
pub struct Review {
    pub(super) recordings: Vec<Reviewed>,
    job: TrainingJob,
    pub(super) folder: Folder,
    state: Mutex<State>,
}

impl Review {
    /// Opens a folder, or starts one. Tables that it has not had before are copied into it.
    ///
    /// `marked` replaces what the folder remembers. The model's channels are those that are read.
    pub fn open(
        folder: &Path,
        recordings: &Recordings<'static>,
        mut job: TrainingJob,
        (marked, model): (Option<Marked>, Option<&Model>),
        listener: &dyn Listener,
    ) -> Result<Self, Error> {
        if let Some(model) = model.filter(|_| job.reading.channels.is_empty()) {
            job.reading.channels.clone_from(&model.input.channels);
        }
        job.reading.iq |= model.is_some_and(|model| model.input.iq);
        let open = |(signal, marks): &(Signal<'static>, Marks)| {
            let path =
                signal.first_file().ok_or(Error::Refused("only files can be reviewed".into()))?;
            let channels = signal.detach(&job.reading, listener)?;
            let name = sigdet_io::path_text(&path.canonicalize().about(path)?);
            Ok(Reviewed {
                signal: signal.clone(),
                name,
                channels,
                is_noise: matches!(marks, Marks::None),
            })
        };
        let reviewed: Vec<Reviewed> =
            recordings.0.iter().map(open).collect::<Result<_, Error>>()?;
        let (folder, mut settings) = Folder::open(folder)?;
        let mut ledger = Ledger::read(&folder, &reviewed, listener)?;
        let labels = Some(job.reading.labels.clone()).filter(|labels| !labels.is_empty());
        let labels = labels.or(model.map(Model::labels).filter(|labels| !labels.is_empty()));
        settings.wanted = labels.clone().unwrap_or(settings.wanted);

        let is_new = ledger.is_empty();
        let imported = ledger.import(recordings, &reviewed, &folder, &mut settings, listener)?;
        if labels.is_none() {
            imported.iter().for_each(|label| _ = number_label(&mut settings.wanted, label));
        }
        // A table of verdicts may leave out events that nobody checked.
        let is_covered =
            |(_, marks): &(_, Marks)| matches!(marks, Marks::None) || !marks.tables().is_empty();
        let are_marks = !imported.is_empty()
            && ledger.count(Book::Verdicts) == 0
            && recordings.0.iter().all(is_covered);
        let usual = (is_new && are_marks).then_some(Marked::All);
        settings.marked = marked.or(usual).map_or(settings.marked, |marked| marked.to_string());
        Book::ALL.iter().try_for_each(|&book| ledger.save(book, &folder))?;
        folder.save_settings(&settings)?;
        let state = Mutex::new(State { ledger, settings, found: None });
        Ok(Self { recordings: reviewed, job, folder, state })
    }

    /// The model that an earlier review left in a folder, if any.
    pub fn saved_model(folder: &Path) -> Result<Option<Model>, Error> {
        let path = folder.join(folder::MODEL);
        path.exists().then(|| crate::load_model(&path)).transpose()
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn recording(&self, place: usize) -> Result<&Reviewed, Error> {
        self.recordings
            .get(place)
            .ok_or_else(|| Error::Refused(format!("there is no recording {place}")))
    }

    /// Makes a change, and saves it before it returns. It gives the row that was changed, if any.
    pub fn edit(&self, edit: Edit) -> Result<Option<Item>, Error> {
        let mut guard = self.state();
        let State { ledger, settings, found } = &mut *guard;
        let changed = match edit {
            Edit::Mark { id, recording, span, band, label } => {
                let row = MarkRow {
                    band: band.filter(|[low, high]| low < high),
                    ..self.row(recording, span, &label)?
                };
                if !ledger.has_label(&row.label) {
                    number_label(&mut settings.wanted, &row.label);
                }
                Some(ledger.put(id, Some(Entry::new(Book::Marks, recording, row)), &self.folder)?)
            }
            Edit::Verdict { id, purpose, recording, span, score, label, is_event } => {
                let verdict = is_event
                    .map_or(Verdict::Unchecked, |yes| if yes { Verdict::Yes } else { Verdict::No });
                let row =
                    MarkRow { score, verdict: Some(verdict), ..self.row(recording, span, &label)? };
                // A verdict stays in its book, or correcting it would take it out of the sample.
                let book = id.and_then(|id| ledger.verdict_book(id)).unwrap_or(Book::of(purpose));
                Some(ledger.put(id, Some(Entry::new(book, recording, row)), &self.folder)?)
            }
            Edit::Remove { id } => Some(ledger.put(Some(id), None, &self.folder)?),
            Edit::Undo => ledger.undo(&self.folder)?,
            Edit::Threshold { class, value } => {
                let found = found.as_mut().ok_or(Error::Refused("there is no model yet".into()))?;
                let label = found.model.classes.get(class).map(|class| class.label.clone());
                let label = Some(label.ok_or(Error::Refused(format!("there is no kind {class}")))?);
                let unheard = &sigdet_core::Unmonitored;
                let model =
                    with_thresholds(found.model.clone(), &[Threshold { label, value }], unheard)?;
                self.folder.save_model(&model)?;
                found.model = model;
                None
            }
            Edit::Marked { marked } => {
                settings.marked = marked.parse::<Marked>().map_err(Error::Refused)?.to_string();
                None
            }
            Edit::Wanted { label, is_wanted } => {
                settings.wanted.retain(|own| *own != label);
                settings.wanted.extend(is_wanted.then_some(label));
                None
            }
        };
        self.folder.save_settings(settings)?;
        self.save_list(&mut guard)?;
        Ok(changed.and_then(|(id, entry)| Item::of_entry(id, &entry)))
    }

    fn row(&self, recording: usize, [start, end]: [f64; 2], label: &str) -> Result<MarkRow, Error> {
        let Reviewed { name, channels, signal, .. } = self.recording(recording)?;
        let label = label.trim();
        let span = Span { start: start.max(0.0), end: end.min(channels.seconds()) };
        let is_one_line = !label.contains(char::is_control);
        let is_label = is_one_line && (1..=LONGEST_LABEL).contains(&label.chars().count());
        if !(start <= end && span.start <= span.end) {
            return Err(format!("{start} to {end} s is not a time in it")).about(signal.path());
        } else if !is_label {
            return Err(Error::Refused(format!(
                "a label is one line of 1 to {LONGEST_LABEL} letters"
            )));
        }
        Ok(MarkRow { file: name.clone(), ..MarkRow::new(span, label) })
    }

    /// Trains on the marks and the verdicts so far, saves the model, and scans with it.
    pub fn train(&self, listener: &dyn Listener) -> Result<(), Error> {
        let state = self.state();
        let mut labels = state.settings.wanted.clone();
        let marked = state.settings.marked();
        let is_short = |label: &mut String| state.ledger.examples_of(label) < LEAST_EVENTS;
        let short: Vec<String> = labels.extract_if(.., is_short).collect();
        if labels.is_empty() {
            return Err(Error::Refused(format!(
                "mark at least {LEAST_EVENTS} events of a kind that is to be found"
            )));
        }
        for label in short.iter().filter(|label| state.ledger.examples_of(label) > 0) {
            listener
                .note(None, note!("left out {label:?}, which has fewer than {LEAST_EVENTS} marks"));
        }
        let recordings = state.ledger.for_training(&self.recordings);
        let taught = state.ledger.taught();
        drop(state);

        let reading = Reading { labels, marked, ..self.job.reading.clone() };
        let training = TrainingJob { reading, ..self.job.clone() }
            .on_recordings(&recordings, listener)?
            .training;
        self.adopt(training.model, &training.held_out, taught, true, listener)
    }

    /// Scans with a model that was trained elsewhere, or earlier.
    pub fn scan(&self, model: Model, listener: &dyn Listener) -> Result<(), Error> {
        // It may have been taught any of the verdicts so far.
        let taught = self.state().ledger.taught();
        self.adopt(model, &[], taught, false, listener)
    }

    fn adopt(
        &self,
        model: Model,
        held_out: &[Scored],
        taught: u64,
        is_new: bool,
        listener: &dyn Listener,
    ) -> Result<(), Error> {
        let Self { recordings, job, .. } = self;
        let scanned = Scanned::new(model, taught, recordings, &job.reading, listener)?;
        // The lock is held only for the answers, so that editing goes on during the slow steps.
        let state = self.state();
        let labels = labels_of(&scanned.model, &state.settings);
        let answers = scanned.answers(&labels, &state.ledger, &state.settings, recordings);
        drop(state);
        let found = Found::new(scanned, labels, answers, held_out, recordings, job.options.seed)?;
        self.folder.save_model(&found.model)?;
        let mut state = self.state();
        state.found = Some(found);
        self.save_list(&mut state)?;
        if is_new {
            let round = state.round();
            state.settings.rounds.extend(round);
        }
        self.folder.save_settings(&state.settings)
    }

    /// Brings what is known of each detection up to date, and writes the list of events.
    fn save_list(&self, State { ledger, settings, found }: &mut State) -> Result<(), Error> {
        let Some(found) = found else { return Ok(()) };
        found.answer(ledger, settings, &self.recordings);
        self.folder.save_rows(folder::EVENTS, &found.list(ledger, settings, &self.recordings), true)
    }
}
