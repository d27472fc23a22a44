//! The parts that every page has.

use sigdet_pipeline::Model;
use sigdet_report::Page;

use crate::model_facts;

/// A page that starts with the job's notes.
pub(super) fn noted(title: &str, notes: &[String]) -> Page {
    notes.iter().fold(Page::new(title), Page::note)
}

pub(super) fn with_model(page: Page, model: &Model) -> Page {
    page.heading("Model").facts(model_facts(model)).paragraph(model.promise.to_string())
}
