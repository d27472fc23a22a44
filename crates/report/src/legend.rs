//! The key to a chart, set in rows below it so that it covers nothing.

use crate::frame::LINE;
use crate::geometry::Rect;
use crate::scene::{Anchor, Pen, Scene};
use crate::text;

const SWATCH_WIDTH: f64 = 24.0;
/// From the start of a swatch to its name.
const INDENT: f64 = SWATCH_WIDTH + 7.0;
const SPACING: f64 = 12.0;

/// The sample of a series shown beside its name.
#[derive(Clone, Copy)]
pub(crate) enum Swatch {
    Line,
    Dot,
    Patch,
}

/// Lengthens the scene by the rows that the entries need, in columns that start at `left`.
pub(crate) fn draw(scene: &mut Scene, left: f64, entries: &[(&str, Swatch, Pen)]) {
    let room = scene.width - left;
    let names: Vec<_> = entries.iter().map(|entry| text::fitted(entry.0, room - INDENT)).collect();
    let widths: Vec<f64> = names.iter().map(|name| INDENT + text::width(name) + SPACING).collect();
    let column_widths = |count: usize| -> Vec<f64> {
        let widest = |first| widths[first..].iter().copied().step_by(count).fold(0.0, f64::max);
        (0..count).map(widest).collect()
    };
    let fits = |columns: &Vec<f64>| columns.len() == 1 || columns.iter().sum::<f64>() <= room;
    let most = entries.len().min((room / INDENT) as usize);
    let Some(columns) = (1..=most).rev().map(column_widths).find(fits) else { return };

    for (index, (name, &(_, swatch, pen))) in names.into_iter().zip(entries).enumerate() {
        let x = left + columns[..index % columns.len()].iter().sum::<f64>();
        let y = scene.height + 4.0 + LINE * ((index / columns.len()) as f64 + 0.5);
        let patch = Rect { left: x, top: y - 5.0, right: x + SWATCH_WIDTH, bottom: y + 5.0 };
        match swatch {
            Swatch::Line => scene.stroke(vec![vec![patch.at(0.0, 0.5), patch.at(1.0, 0.5)]], pen),
            Swatch::Dot => scene.stroke(vec![vec![patch.at(0.5, 0.5)]], pen),
            Swatch::Patch => {
                scene.wash(patch.border(), pen.colour);
                scene.stroke(vec![patch.border()], pen);
            }
        }
        scene.text(name, [x + INDENT, y], Anchor::Start);
    }
    scene.height += 6.0 + LINE * entries.len().div_ceil(columns.len()) as f64;
}
