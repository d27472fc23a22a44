//! Pages about a model: what it is, how it was trained, and how it does on windows.

use sigdet_pipeline::Model;
use sigdet_report::Page;

use super::figures::{self, error_against_cells, reference};
use super::parts::{noted, with_model};
use crate::kind_table::KindTable;
use crate::{Error, Trained, WindowEvaluation, held_out_facts, standings_table};

/// A model alone: what it is and what it promises.
pub fn model(model: &Model) -> Result<String, Error> {
    Ok(with_model(Page::new("sigdet model"), model).to_html()?)
}

/// How a model was chosen, how it did on held-out data, and where it looks.
pub fn training(
    Trained { training, galleries, .. }: &Trained,
    notes: &[String],
) -> Result<String, Error> {
    let model = &training.model;
    let mut page = with_model(noted("sigdet training", notes), model);
    if !training.standings.is_empty() || training.kind_counts.is_some() {
        let what = if training.is_of_events() {
            "Each block of time was scanned by a detector trained on the others."
        } else {
            "Each window was scored by a detector trained on other windows."
        };
        page = page.heading("Validation").paragraph(format!(
            "{what} The same scores chose the model, so test it on new data too."
        ));
        let (header, rows) = standings_table(training);
        if !rows.is_empty() {
            page = page.table(header, rows);
        }
        page = page.facts(held_out_facts(training));
    }
    for (held_out, class) in training.held_out.iter().zip(&model.classes) {
        if training.held_out.len() > 1 {
            page = page.heading(format!("Scores of {}", class.label));
        }
        page = match training.is_of_events() {
            true => figures::with_peaks(page, held_out, class.threshold),
            false => {
                figures::with_scores(page, &held_out.scores, &held_out.labels, class.threshold)
            }
        };
    }
    if let Some(counts) = &training.kind_counts {
        page = KindTable::new(model, counts).add_to(page);
    }
    page = galleries.iter().fold(page, |page, gallery| gallery.add_to(page));
    let Some(signal_windows) = training.signal_windows.as_ref().filter(|_| is_one_series(model))
    else {
        return Ok(page.to_html()?);
    };
    page = page.heading("Where it looks");
    if let Some(search) = &training.wigner {
        if search.risks.len() > 1 {
            page = page.figure(
                "Error against the number of cells",
                "More cells fit the training examples better, and past some point new ones worse.",
                error_against_cells(search),
            );
        }
        let caption = format!(
            "The weight on each point of the distribution, at alpha = {}, with any Voronoi cells.",
            search.alpha
        );
        page = page.figure(
            "Learned reference",
            caption,
            reference(&search.reference, figures::window_axes(model, search.reference.side)),
        );
    }
    Ok(figures::with_sensitivity(page, model, signal_windows)?.to_html()?)
}

/// A model's results on labelled windows.
pub fn window_evaluation(
    model: &Model,
    name: &str,
    evaluation: &WindowEvaluation,
    notes: &[String],
) -> Result<String, Error> {
    let (scored, labels) = (&evaluation.scored, &evaluation.labels);
    let mut page = noted("sigdet evaluation", notes).paragraph(name).facts(evaluation.facts());
    if model.labels_of_tables.have_noise() {
        page = figures::with_scores(page, &scored.scores, labels, model.threshold());
    }
    if let Some(table) = &evaluation.kind_table {
        page = table.add_to(page);
    }
    let signal: Vec<usize> = (0..labels.len()).filter(|&window| labels[window]).collect();
    if !signal.is_empty() && is_one_series(model) {
        page = figures::with_sensitivity(page, model, &scored.windows.select(&signal))?;
    }
    Ok(with_model(page, model).to_html()?)
}

fn is_one_series(model: &Model) -> bool {
    model.front_end.channels == 1 && model.classes.len() == 1
}
