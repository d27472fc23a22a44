//! Results, on standard output.

use std::io::{Write, stdout};

use clap::Args;
use serde_json::{Map, Value};
use sigdet_pipeline::Model;
use sigdet_workflow::{Error, Facts, model_facts};

use crate::terminal::Terminal;

const LINE_WIDTH: usize = 80;

#[derive(Args)]
pub(crate) struct Printing {
    /// Print one JSON object instead of text
    #[arg(long)]
    pub(crate) json: bool,
}

impl Printing {
    pub(crate) fn print(
        &self,
        terminal: &Terminal,
        mut summary: Map<String, Value>,
        text: &str,
    ) -> Result<(), Error> {
        summary.insert("notes".into(), terminal.notes.summary());
        terminal.settle();
        let output = if self.json { &format!("{}\n", Value::Object(summary)) } else { text };
        Ok(stdout().write_all(output.as_bytes())?)
    }
}

/// Rows in aligned columns.
pub(crate) fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).fold(0, usize::max);
    let line = |row: &[String; N]| {
        let cells: Vec<String> = row
            .iter()
            .enumerate()
            .map(|(column, cell)| format!("{cell:0$}", width(column)))
            .collect();
        format!("{}\n", cells.join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}

pub(crate) fn facts(facts: Facts) -> String {
    table(&facts.into_iter().map(<[String; 2]>::from).collect::<Vec<_>>())
}

pub(crate) fn model(model: &Model) -> String {
    let (mut text, mut column) = (facts(model_facts(model)), LINE_WIDTH);
    for word in model.promise.to_string().split(' ') {
        let fits = column + 1 + word.len() <= LINE_WIDTH;
        text.push(if fits { ' ' } else { '\n' });
        text.push_str(word);
        column = word.len() + if fits { column + 1 } else { 0 };
    }
    text + "\n"
}
