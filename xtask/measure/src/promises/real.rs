//! The hourly promise on real tasks: set on half of the test files, and counted on the others.

use std::path::PathBuf;

use anyhow::{Context, Result};
use sigdet_train::Rule;
use sigdet_workflow::{
    CalibrationJob, Marks, Notes, Reading, RecordingEvaluation, Recordings, Signal, TrainingJob,
    scan_files,
};

use crate::programs::number;
use crate::tasks::Task;

/// The least rate that is asked for allows this many alarms in the files that set it.
const ALARMS: f64 = 10.0;

pub(crate) fn run(tasks: &[PathBuf]) -> Result<()> {
    println!(
        "| task | files | minutes | asked | promised | false alarms | allowed | recall | files \
         flagged | verdict |\n{}|",
        "| --- ".repeat(10)
    );
    for folder in tasks {
        let task = Task::open(folder)?;
        if task.test.len() < 2 {
            continue;
        }
        let job = TrainingJob {
            reading: Reading { labels: task.labels, iq: task.iq, ..Reading::default() },
            ..TrainingJob::default()
        };
        let model = job.on_recordings(&annotated(&task.train)?, &Notes::default())?.training.model;
        let half =
            |first: usize| task.test.iter().skip(first).step_by(2).cloned().collect::<Vec<_>>();
        let name = folder.file_name().unwrap_or_default().display();
        println!("| {name} | {} |", row(&model, &half(0), &half(1))?);
    }
    Ok(())
}

fn annotated(files: &[PathBuf]) -> Result<Recordings<'static>> {
    let pair = |path: &PathBuf| Ok((Signal::file(path), Marks::read(&path.with_extension("csv"))?));
    Ok(Recordings(files.iter().map(pair).collect::<Result<_>>()?))
}

/// A refused rate is replaced by the one that the refusal names.
fn row(model: &sigdet_pipeline::Model, setting: &[PathBuf], testing: &[PathBuf]) -> Result<String> {
    let setting_recordings = annotated(setting)?;
    let (reading, notes) = (Reading::default(), Notes::default());
    let results = |model, files| -> Result<serde_json::Value> {
        Ok(RecordingEvaluation::run(model, &annotated(files)?, &reading, &notes)?.summary().into())
    };
    let calibrate = |rate: f64| {
        let job = CalibrationJob {
            reading: reading.clone(),
            rule: Rule::PerHour(rate),
            confidence: None,
        };
        job.on_recordings(model, &setting_recordings, &notes)
    };
    let hours = number(&results(model, setting)?, "hours")?;
    let asked = (ALARMS / hours).ceil();
    let start = format!("{} | {:.1} | {asked}", setting.len(), 60.0 * hours);
    let (promised, calibrated) = match calibrate(asked) {
        Ok(calibrated) => (asked, calibrated),
        Err(refusal) => match refusal.to_string().split_once("support a rate of ") {
            Some((_, rest)) => {
                let rate = rest.split(' ').next().context("a rate follows")?.parse()?;
                (rate, calibrate(rate)?)
            }
            None => return Ok(format!("{start} | | | | | | refused")),
        },
    };
    let tested = results(&calibrated, testing)?;
    let (alarms, allowed) =
        (number(&tested, "false_alarms")?, promised * number(&tested, "hours")?);
    let signals: Vec<Signal<'_>> = testing.iter().map(Signal::file).collect();
    let flagged =
        scan_files(&calibrated, &signals, &reading, None, &notes)?.unlike_promised().len();
    let verdict = if alarms > allowed { "**broken**" } else { "kept" };
    let recall = tested["recall"].as_f64().map_or(String::new(), |recall| format!("{recall:.2}"));
    Ok(format!(
        "{start} | {promised} | {alarms} | {allowed:.0} | {recall} | {flagged} of {} | {verdict}",
        testing.len()
    ))
}
