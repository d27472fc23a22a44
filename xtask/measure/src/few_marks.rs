//! What a few marks give, and a few rounds of verdicts, on tasks of annotated recordings.
//!
//! Training gets all of a task's training recordings, and marks of the kinds to find alone. A
//! person is played by the true marks, which answer through the same loop as `sigdet review`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use draws::Mean;
use sigdet_core::{Random, Span, Unmonitored};
use sigdet_io::{MarkRow, MarkTable, Marked, is_same_label};
use sigdet_pipeline::Model;
use sigdet_train::Options;
use sigdet_workflow::review::{Edit, Item, Purpose, Review};
use sigdet_workflow::{Marks, Reading, Recordings, Signal, TrainingJob};

use crate::programs::Programs;
use crate::tasks::{Task, scores_of};

const FIRST_MARKS: usize = 5;
const RANDOM_MARKS: usize = 10;
const ROUNDS: usize = 3;
const VERDICTS: usize = 20;
/// As the tasks are scored.
const POINT_WIDTH: f64 = 0.1;
/// The label of every mark, where all are of one kind.
const ANY: &str = "event";
const COLUMNS: [&str; 5] = [
    "first five",
    "ten at random",
    "five, and informative verdicts",
    "five, and random verdicts",
    "every mark",
];

pub(crate) fn run(tasks: &[&PathBuf], seeds: u64, programs: &Programs) -> Result<()> {
    println!("| task | {} |\n{}|", COLUMNS.join(" | "), "| --- ".repeat(COLUMNS.len() + 1));
    let mut means = vec![[0.0; COLUMNS.len()]; seeds as usize];
    for folder in tasks {
        let trial = |seed| Trial::new(folder, seed, programs)?.run();
        let f1s: Vec<_> = (0..seeds).map(trial).collect::<Result<_>>()?;
        let cell = |column: usize| {
            let each = f1s.iter().map(|own| own[column]);
            format!(
                "{:.2} ({:.2})",
                each.clone().sum::<f64>() / seeds as f64,
                each.fold(1.0, f64::min)
            )
        };
        let cells: Vec<String> = (0..COLUMNS.len()).map(cell).collect();
        println!(
            "| {} | {} |",
            folder.file_name().unwrap_or_default().display(),
            cells.join(" | ")
        );
        for (means, own) in means.iter_mut().zip(&f1s) {
            means.iter_mut().zip(own).for_each(|(mean, f1)| *mean += f1 / tasks.len() as f64);
        }
    }
    let cells: Vec<String> =
        (0..COLUMNS.len()).map(|column| Mean::of(&means, |own| own[column]).to_string()).collect();
    println!("| **all** ({}) | {} |", tasks.len(), cells.join(" | "));
    let [behind, ahead] = [[4, 2], [2, 3]].map(|[a, b]| Mean::of(&means, |own| own[a] - own[b]));
    println!(
        "\nInformative verdicts are {behind} behind every mark, and {ahead} ahead of random ones."
    );
    Ok(())
}

/// A refusal leaves the model before it, as it would on the page.
fn train(review: &Review) {
    review.train(&Unmonitored).unwrap_or_else(|refusal| eprintln!("{refusal}"));
}

/// One task with one seed.
struct Trial<'a> {
    folder: &'a Path,
    task: Task,
    /// Every mark of a kind to find, in order, with the place of its recording.
    truth: Vec<(usize, MarkRow)>,
    seed: u64,
    programs: &'a Programs,
}

impl<'a> Trial<'a> {
    fn new(folder: &'a Path, seed: u64, programs: &'a Programs) -> Result<Self> {
        let (task, mut truth) = (Task::open(folder)?, Vec::new());
        for (place, recording) in task.train.iter().enumerate() {
            let mut rows =
                MarkTable::read(&recording.with_extension("csv"), &Default::default())?.rows;
            match &task.labels[..] {
                [] => rows.iter_mut().for_each(|row| row.label = ANY.into()),
                labels => {
                    rows.retain(|row| labels.iter().any(|own| is_same_label(own, &row.label)))
                }
            }
            rows.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
            truth.extend(rows.into_iter().map(|row| (place, row)));
        }
        Ok(Self { folder, task, truth, seed, programs })
    }

    /// The F1 of each of the columns.
    fn run(&self) -> Result<[f64; COLUMNS.len()]> {
        let mut shuffled = self.truth.clone();
        Random::new(self.seed, 0).shuffle(&mut shuffled);
        let [first, drawn] = [(&self.truth, FIRST_MARKS), (&shuffled, RANDOM_MARKS)]
            .map(|(marks, count)| self.recordings(marks, count));
        let scattered = self.job(Marked::Some).on_recordings(&drawn, &Unmonitored);
        let scattered = scattered.inspect_err(|refusal| eprintln!("{refusal}")).ok();
        let scattered = self.f1(scattered.map(|own| own.training.model).as_ref())?;

        let folders = [tempfile::tempdir()?, tempfile::tempdir()?];
        let open = |folder: &Path| {
            Review::open(
                folder,
                &first,
                self.job(Marked::Start),
                (Some(Marked::Start), None),
                &Unmonitored,
            )
        };
        let [informative, random] = [open(folders[0].path())?, open(folders[1].path())?];
        train(&informative);
        let few = Review::saved_model(folders[0].path())?;
        few.clone().map_or(Ok(()), |model| random.scan(model, &Unmonitored))?;
        self.check(&informative, Purpose::Teach)?;
        self.check(&random, Purpose::Measure)?;
        let checked = |arm: usize| self.f1(Review::saved_model(folders[arm].path())?.as_ref());
        let every = crate::tasks::ours(self.folder, self.seed, self.programs)?.1.f1[0];
        Ok([self.f1(few.as_ref())?, scattered, checked(0)?, checked(1)?, every])
    }

    fn recordings(&self, marks: &[(usize, MarkRow)], count: usize) -> Recordings<'static> {
        let annotated = |(place, path): (usize, &PathBuf)| {
            let rows = marks
                .iter()
                .take(count)
                .filter(|(own, _)| *own == place)
                .map(|(_, row)| row.clone());
            (
                Signal::file(path),
                Marks::Tables(vec![MarkTable::new("marks", rows.collect()).into()]),
            )
        };
        Recordings(self.task.train.iter().enumerate().map(annotated).collect())
    }

    fn job(&self, marked: Marked) -> TrainingJob {
        let labels =
            if self.task.labels.is_empty() { vec![ANY.into()] } else { self.task.labels.clone() };
        let reading = Reading { labels, iq: self.task.iq, marked, ..Reading::default() };
        TrainingJob {
            reading,
            options: Options { seed: self.seed, ..Options::default() },
            ..TrainingJob::default()
        }
    }

    /// The rounds of verdicts. Detections come in the order of that purpose, and all are taught.
    fn check(&self, review: &Review, order: Purpose) -> Result<()> {
        for _ in 0..ROUNDS {
            for item in std::iter::from_fn(|| review.next(order)).take(VERDICTS) {
                let is_event = Some(self.is_right(&item, review));
                let Item { recording, span, score, label, .. } = item;
                review.edit(Edit::Verdict {
                    id: None,
                    purpose: Purpose::Teach,
                    recording,
                    span,
                    score,
                    label,
                    is_event,
                })?;
            }
            train(review);
        }
        Ok(())
    }

    /// As the scoring has it: its midpoint lies in a true mark, which no better item has claimed.
    fn is_right(&self, item: &Item, review: &Review) -> bool {
        let lies_in = |own: &Item, mark: Span| {
            own.label == item.label && mark.holds(own.span[0].midpoint(own.span[1]))
        };
        let is_better = |other: &Item| match other.state {
            "listed" => other.score > item.score,
            state => ["mark", "yes"].contains(&state),
        };
        let is_claimed = |mark: Span| {
            review
                .items(item.recording, mark)
                .iter()
                .any(|other| is_better(other) && lies_in(other, mark))
        };
        let own = self.truth.iter().filter(|(place, mark)| {
            *place == item.recording && is_same_label(&mark.label, &item.label)
        });
        own.map(|(_, mark)| mark.span.extent(POINT_WIDTH))
            .any(|mark| lies_in(item, mark) && !is_claimed(mark))
    }

    /// On the test recordings. A refusal finds nothing.
    fn f1(&self, model: Option<&Model>) -> Result<f64> {
        let (Some(model), folder) = (model, tempfile::tempdir()?) else { return Ok(0.0) };
        let path = folder.path().join("model.json");
        std::fs::write(&path, model.to_json())?;
        Ok(scores_of(&path, self.folder, self.programs)?.0[0])
    }
}
