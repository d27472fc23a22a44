//! The `.ts` files of the UCR and UEA archives, as aeon and sktime describe them: tags that begin
//! with `@`, and then a window on each line, with colons between its channels and before its label.

use sigdet_core::Field;

use super::draft::Draft;
use super::labels::Categories;
use crate::error::{Fault, Result, counted, fault, quoted, refuse};
use crate::limits;
use crate::matrix::{Matrix, UNUSABLE, is_usable};
use crate::table::Decimal;

/// Each line that is neither blank nor a comment, with its number.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let all = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    all.filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', '%']))
}

pub(super) fn begins(bytes: &[u8]) -> bool {
    const LONGEST_HEADER: usize = 1 << 16;
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_HEADER)]);
    let mut tags = lines(&head).map(|(_, line)| line).take_while(|line| line.starts_with('@'));
    tags.any(|tag| tag.eq_ignore_ascii_case("@data"))
}

pub(super) fn read(bytes: &[u8]) -> Result<Draft> {
    let text = String::from_utf8_lossy(bytes);
    let (mut lines, mut has_labels) = (lines(&text), false);
    for (_, line) in lines.by_ref().take_while(|(_, line)| !line.eq_ignore_ascii_case("@data")) {
        let line = line.to_lowercase();
        match line.split_whitespace().take(2).collect::<Vec<_>>()[..] {
            ["@relation", _] => refuse!("this is an ARFF file; take the archive's .ts, or CSV"),
            ["@timestamps", "true"] => refuse!("its samples have times; save them evenly spaced"),
            ["@targetlabel", "true"] => refuse!("its windows have numbers to predict, not classes"),
            ["@classlabel", "true"] => has_labels = true,
            _ => {}
        }
    }

    let mut values = Vec::new();
    let mut labels = Vec::new();
    let mut size = None;
    for (number, mut line) in lines {
        let at_line = |fault: Fault| fault.at(format_args!("line {number}"));
        if has_labels {
            let parts = line.rsplit_once(':').filter(|(_, label)| !label.contains(','));
            let (samples, label) = parts.ok_or_else(|| at_line(fault!("the label is missing")))?;
            labels.push(label.trim());
            line = samples;
        }
        let channels: Vec<Vec<f64>> =
            line.split(':').map(numbers).collect::<Result<_>>().map_err(at_line)?;
        let [count, length] = *size.get_or_insert([channels.len(), channels[0].len()]);
        if channels.len() != count || channels.iter().any(|channel| channel.len() != length) {
            return Err(at_line(fault!(
                "every window needs {} of {}, as the first has; cut or pad them to one length",
                counted(count, "channel"),
                counted(length, "sample")
            )));
        }
        limits::check(values.len() + count * length, limits::VALUES, "values")?;
        values.extend((0..length).flat_map(|sample| channels.iter().map(move |own| own[sample])));
    }
    let Some([channels, length]) = size else { refuse!("there are no windows after @data") };
    let columns = channels * length;
    Ok(Draft {
        samples: Matrix { rows: values.len() / columns, columns, field: Field::Real, values },
        channels,
        labels: has_labels.then(|| Categories::new(labels)),
        groups: None,
        notes: Vec::new(),
    })
}

fn numbers(channel: &str) -> Result<Vec<f64>> {
    let number = |cell: &str| {
        let value = Decimal::Point.real(cell.trim()).filter(|&value| is_usable(value));
        value.ok_or_else(|| fault!("{} is no number, or is {UNUSABLE}", quoted(cell)))
    };
    channel.split(',').map(number).collect()
}
