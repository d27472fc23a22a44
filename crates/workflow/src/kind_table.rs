//! How often each class of a table was taken for each, in words and as JSON.

use serde_json::{Value, json};
use sigdet_pipeline::Model;
use sigdet_report::Page;
use sigdet_train::KindCounts;

use crate::Facts;

/// The counts of the classes that occur or are decided on, with their labels.
pub(crate) struct KindTable {
    labels: Vec<String>,
    counts: Vec<Vec<usize>>,
}

impl KindTable {
    pub(crate) fn new(model: &Model, KindCounts(all): &KindCounts) -> Self {
        let tables = &model.labels_of_tables;
        let first = usize::from(!tables.have_noise() && all[0].iter().all(|&count| count == 0));
        let noise = tables.noise.clone().unwrap_or("other".into());
        Self {
            labels: [noise].into_iter().chain(tables.positive.clone()).skip(first).collect(),
            counts: all[first..].iter().map(|row| row[first..].into()).collect(),
        }
    }

    pub(crate) fn facts(&self) -> Facts {
        let fact = |(class, label): (usize, &String)| {
            let right = self.counts[class][class];
            let all = self.counts[class].iter().sum::<usize>();
            let others = self.counts.iter().map(|row| row[class]).sum::<usize>() - right;
            (
                format!("label {label}"),
                format!("{right} of {all} right; others taken for it: {others}"),
            )
        };
        self.labels.iter().enumerate().map(fact).collect()
    }

    pub(crate) fn entry(&self) -> (String, Value) {
        ("confusion".into(), json!({"labels": self.labels, "counts": self.counts}))
    }

    pub(crate) fn add_to(&self, page: Page) -> Page {
        let header = ["label".into()].into_iter().chain(self.labels.clone());
        let row = |(label, counts): (&String, &Vec<usize>)| -> Vec<String> {
            [label.clone()].into_iter().chain(counts.iter().map(usize::to_string)).collect()
        };
        page.heading("Kinds")
            .paragraph(
                "Each row is the windows of one label, and each column what they were taken for.",
            )
            .table(header, self.labels.iter().zip(&self.counts).map(row))
    }
}
