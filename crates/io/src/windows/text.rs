//! Windows in text tables.

use std::collections::HashMap;

use sigdet_core::note;

use super::draft::Draft;
use super::labels::Categories;
use super::options::WindowOptions;
use crate::error::{Result, fault, refuse};
use crate::table::{Gaps, Heading, Table, column_at, is_missing, is_numeric};

/// Names of the label column, the most telling first.
const LABEL_KEYS: &[&str] = &["label", "labels", "class", "target"];

pub(super) fn read(bytes: &[u8], options: &WindowOptions) -> Result<Draft> {
    let given = options.label_column.as_deref();
    let given_name = given.filter(|name| !is_numeric(name) && column_at(name, 1).is_none());
    // "class" and "target" may be labels themselves, so they do not mark a header.
    let names_labels = |cell: &&str| {
        let name = cell.trim_start_matches(['#', '%', ' ']);
        ["label", "labels"].into_iter().chain(given_name).any(|it| name.eq_ignore_ascii_case(it))
    };
    let table = Table::new(bytes, |cells| cells.iter().any(names_labels))?;
    let mut notes = table.notes.clone();

    let label = label_column(&table, given)?;
    let group = table.find(&["group", "groups"])?.filter(|&group| Some(group) != label);
    let texts: Vec<usize> = label.into_iter().chain(group).collect();
    let mut columns = table.data_columns();
    columns.retain(|column| !texts.contains(column));
    let strays = strays(&table, &columns);
    if !strays.is_empty() {
        columns.retain(|column| strays.binary_search(column).is_err());
        notes.push(note!("left out columns that are not samples: {}", table.names(strays.clone())));
    }
    if put_in_order(&table, &mut columns) {
        notes.push(note!("put the samples in the order of their columns' numbers"));
    }
    // pandas numbers columns that have no names.
    let has_names = table.headings.iter().flatten().any(|it| it.name.contains(char::is_alphabetic));
    if label.is_none() && has_names && options.labels_required {
        let likely = if strays.is_empty() { (0..table.width).collect() } else { strays };
        refuse!(
            "no column is named \"label\"; choose the labels among {} with --label-column",
            table.names(likely)
        );
    }

    let loaded = table.load(&table.pair_up(columns)?, &texts, Gaps::Refused)?;
    for (cells, &column) in loaded.texts.iter().zip(&texts).filter(|_| options.labels_required) {
        if let Some(cell) = cells.iter().find(|cell| is_missing(cell)) {
            let fault = fault!("the entry is missing; fill it in, or remove the row");
            return Err(fault.at(table.place(cell, Some(column))));
        }
    }
    let mut categories = loaded.texts.iter().map(Categories::new);
    let labels = label.and_then(|_| categories.next());
    let draft =
        Draft { samples: loaded.numbers, channels: 1, labels, groups: categories.next(), notes };
    if has_names { Ok(draft) } else { draft.split_bare(options) }
}

fn label_column(table: &Table, given: Option<&str>) -> Result<Option<usize>> {
    let Some(given) = given else {
        return match (&table.headings, &table.word_columns(&table.data_columns())[..]) {
            (None, &[words]) => Ok(Some(words)),
            _ => table.find(LABEL_KEYS),
        };
    };
    // A number is a position even where the columns are named by numbers.
    let by_position = column_at(given, table.width);
    if by_position.is_some() {
        return Ok(by_position);
    }
    let column = table.find(&[&Heading::new(given).key])?;
    column.map(Some).ok_or_else(|| table.no_column(given))
}

/// Undoes an order such as `s1, s10, s2`, which sorting by name leaves. Says if there was one.
fn put_in_order(table: &Table, columns: &mut [usize]) -> bool {
    let numbered = |&column: &usize| table.heading(column)?.numbered();
    let names: Vec<(&str, u32)> = columns.iter().map_while(numbered).collect();
    let is_series = names.len() == columns.len() && names.iter().all(|name| name.0 == names[0].0);
    let is_shuffled = is_series && !names.is_sorted();
    if is_shuffled {
        columns.sort_by_key(numbered);
    }
    is_shuffled
}

/// Columns such as `file` or `snr` beside `s0, s1, ...`. They are outside any numbered series, and
/// either hold words or are a third of the columns at most.
fn strays(table: &Table, columns: &[usize]) -> Vec<usize> {
    let stems: Vec<String> =
        columns.iter().filter_map(|&it| Some(table.heading(it)?.stem())).collect();
    let mut sizes: HashMap<&str, usize> = HashMap::new();
    stems.iter().for_each(|stem| *sizes.entry(stem).or_default() += 1);
    let lone = columns.iter().zip(&stems).filter(|(_, stem)| sizes[stem.as_str()] == 1);
    let lone: Vec<usize> = lone.map(|(&column, _)| column).collect();
    let are_outnumbered = 3 * lone.len() <= columns.len();
    if are_outnumbered { lone } else { table.word_columns(&lone) }
}
