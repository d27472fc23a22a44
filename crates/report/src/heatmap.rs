//! A grid of values shown as colours.

use std::ops::Range;

use plotters::style::{RGBColor, WHITE};

use crate::axis::{Scale, extent};
use crate::frame::{Frame, Ruler};
use crate::geometry::Rect;
use crate::raster::{DENSITY, Raster};
use crate::scene::{INK, Pen, Scene};
use crate::size::Size;
use crate::{Axis, Error, Result};

/// The palette holds the shades `0..=TOP_SHADE`, of which the middle one is a diverging scale's
/// zero, then the colours of a missing value and of a cell's border.
const TOP_SHADE: u8 = 126;
const MISSING: u8 = TOP_SHADE + 1;
const BORDER: u8 = TOP_SHADE + 2;

const BAR_GAP: f64 = 12.0;
const BAR_WIDTH: f64 = 12.0;
const FIRST_RAIL: f64 = 5.0;
const RAIL_SPACING: f64 = 15.0;
const BRACKET_DEPTH: f64 = 9.0;

/// A grid of values shown as colours, with a colour bar.
#[derive(Clone, Debug)]
pub struct Heatmap {
    values: Vec<f64>,
    columns: usize,
    x: Axis,
    y: Axis,
    colours: Axis,
    diverging: bool,
    cells: Option<Vec<usize>>,
    markers: Vec<(f64, f64)>,
    marks: Vec<Mark>,
    pub(crate) size: Size,
}

/// A stretch of the x axis.
#[derive(Clone, Debug)]
struct Mark {
    ends: [f64; 2],
    heights: Option<[f64; 2]>,
    rail: usize,
}

impl Heatmap {
    /// Takes `values` column after column, each from the bottom up.
    ///
    /// The ranges of the axes give the outer edges. Without one, an axis counts columns or rows.
    pub fn new(values: Vec<f64>, columns: usize, x: Axis, y: Axis) -> Self {
        Self {
            values,
            columns,
            x,
            y,
            colours: Axis::linear(""),
            diverging: false,
            cells: None,
            markers: Vec::new(),
            marks: Vec::new(),
            size: Size::Normal,
        }
    }

    /// Colours from blue through white at zero to red, in place of viridis.
    pub fn diverging(self) -> Self {
        Self { diverging: true, ..self }
    }

    /// Labels the colour bar.
    pub fn scale_label(mut self, text: impl Into<String>) -> Self {
        self.colours.label = text.into();
        self
    }

    /// Fixes the ends of the colour bar, as [`Axis::range`] does. Values beyond them saturate.
    pub fn scale_range(self, low: f64, high: f64) -> Self {
        Self { colours: self.colours.range(low, high), ..self }
    }

    /// Draws a border wherever neighbours differ in `cells`, which has a number for each value.
    pub fn outline(self, cells: Vec<usize>) -> Self {
        Self { cells: Some(cells), ..self }
    }

    /// Marks points, given in the units of the axes.
    pub fn markers(mut self, points: Vec<(f64, f64)>) -> Self {
        self.markers.extend(points);
        self
    }

    /// Marks a stretch of the x axis, unless an end is NaN.
    pub fn span(self, start: f64, end: f64) -> Self {
        self.mark([start, end], None, 0)
    }

    /// The same with a bracket on one of several rails, counted from the top, and with a box where
    /// it has limits on the y axis.
    pub fn mark(mut self, ends: [f64; 2], heights: Option<[f64; 2]>, rail: usize) -> Self {
        let is_placed = !ends.iter().any(|end| end.is_nan());
        self.marks.extend(is_placed.then_some(Mark { ends, heights, rail }));
        self
    }

    /// Makes it a thumbnail for a gallery, without the colour bar.
    pub fn small(self) -> Self {
        Self { size: Size::Small, ..self }
    }

    /// Draws it as an SVG document, with the grid as an embedded PNG.
    pub fn to_svg(&self) -> Result<String> {
        self.scene()?.to_svg()
    }

    /// Draws it as a PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        self.scene()?.to_png()
    }

    pub(crate) fn scene(&self) -> Result<Scene> {
        self.check()?;
        let counts = |count: usize| [0.0, 1.0, count as f64];
        let (x, y) = (self.x.fit(counts(self.columns), 0.0), self.y.fit(counts(self.rows()), 0.0));
        let colours = self.colour_scale();

        let mut scene = Scene::new(self.size.pixels());
        let bar = (self.size != Size::Small).then(|| Ruler::new(&scene, colours));
        let reserved = bar.as_ref().map_or(0.0, |bar| BAR_GAP + BAR_WIDTH + bar.width());
        let frame = Frame::new(&scene, x, y, reserved);
        scene.images.push((frame.area, self.image(frame.area, colours)));
        frame.draw_axes(&mut scene);
        self.draw_marks(&mut scene, &frame);
        if let Some(bar) = bar {
            let left = frame.area.right + BAR_GAP;
            let area = Rect { left, right: left + BAR_WIDTH, ..frame.area };
            let ramp = self.raster(area, |_, [row, rows]| shade(row as f64 / (rows - 1) as f64));
            scene.images.push((area, ramp));
            bar.draw(&mut scene, area, false);
        }
        Ok(scene)
    }

    fn check(&self) -> Result<()> {
        let values = self.values.len();
        if values == 0 || !values.is_multiple_of(self.columns) {
            return Err(Error::Ragged { values, columns: self.columns });
        }
        match self.cells.as_ref().map(Vec::len) {
            Some(cells) if cells != values => Err(Error::CellCount { cells, values }),
            _ => Ok(()),
        }
    }

    fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    fn colour_scale(&self) -> Scale<'_> {
        let [least, most] = extent(self.values.iter().copied()).unwrap_or_default();
        let reach = most.max(-least);
        self.colours.fit(if self.diverging { [-reach, reach] } else { [least, most] }, 0.0)
    }

    /// Each pixel shows the strongest value under it, because a mean would fade thin ridges.
    fn image(&self, area: Rect, colours: Scale<'_>) -> Raster {
        let rows = self.rows();
        let strength = |value: f64| if self.diverging { value.abs() } else { value };
        self.raster(area, |x, y| {
            if self.is_border(x, y) {
                return BORDER;
            }
            under(x, self.columns)
                .flat_map(|column| &self.values[column * rows..][under(y, rows)])
                .filter(|value| !value.is_nan())
                .max_by(|&&a, &&b| strength(a).total_cmp(&strength(b)))
                .map_or(MISSING, |&value| shade(colours.fraction(value)))
        })
    }

    /// Whether a pixel touches another cell.
    fn is_border(&self, [x, width]: Pixel, [y, height]: Pixel) -> bool {
        let Some(cells) = &self.cells else { return false };
        let cell = |x: usize, y: usize| {
            let column = under([x.min(width - 1), width], self.columns).start;
            cells[column * self.rows() + under([y.min(height - 1), height], self.rows()).start]
        };
        let neighbours =
            [(x.saturating_sub(1), y), (x + 1, y), (x, y.saturating_sub(1)), (x, y + 1)];
        neighbours.into_iter().any(|(other_x, other_y)| cell(other_x, other_y) != cell(x, y))
    }

    /// Fills an area, asking for the palette index of each pixel, counted rightward and upward.
    fn raster(&self, area: Rect, index: impl Fn(Pixel, Pixel) -> u8) -> Raster {
        let [width, height] = [area.width(), area.height()].map(|side| side as usize * DENSITY);
        let places = (0..height).rev().flat_map(|y| (0..width).map(move |x| (x, y)));
        let pixels = places.map(|(x, y)| index([x, width], [y, height])).collect();
        let shades = (0..=TOP_SHADE).map(|shade| f64::from(shade) / f64::from(TOP_SHADE));
        let colour = |fraction: f64| match self.diverging {
            true => colorous::RED_BLUE.eval_continuous(1.0 - fraction).as_array(),
            false => colorous::VIRIDIS.eval_continuous(fraction).as_array(),
        };
        let RGBColor(r, g, b) = if self.diverging { INK } else { WHITE };
        Raster {
            width,
            pixels,
            palette: shades.map(colour).chain([[0xb0; 3], [r, g, b]]).collect(),
        }
    }

    /// Marks are white with a dark rim, which shows on every colour of both scales.
    fn draw_marks(&self, scene: &mut Scene, frame: &Frame<'_>) {
        // A bracket along the top leaves the event itself in plain view.
        let bracket = |mark: &Mark| {
            let [start, end] = mark.ends.map(|x| frame.area.at(frame.x.fraction(x), 0.0)[0]);
            let rail = frame.area.top + FIRST_RAIL + RAIL_SPACING * mark.rail as f64;
            let tip = rail + BRACKET_DEPTH;
            vec![[start, tip], [start, rail], [end, rail], [end, tip]]
        };
        let outline = |&Mark { ends: [start, end], heights, .. }: &Mark| {
            let [low, high] = heights?;
            let corners = [(start, low), (start, high), (end, high), (end, low), (start, low)];
            Some(corners.iter().map(|corner| frame.place(corner)).collect())
        };
        for (colour, rim) in [(INK, 2.0), (WHITE, 0.0)] {
            let (boxes, brackets) =
                (self.marks.iter().filter_map(outline), self.marks.iter().map(bracket));
            frame.stroke(scene, boxes.collect(), Pen::solid(colour, 0.75 + rim / 2.0));
            frame.stroke(scene, brackets.collect(), Pen::solid(colour, 1.5 + rim));
            frame.dots(scene, &self.markers, Pen::solid(colour, 4.5 + rim));
        }
    }
}

/// A pixel's place along one side of an image, and the number of pixels on that side.
type Pixel = [usize; 2];

/// Which of `count` values lie under a pixel: at least one, and each value under some pixel.
fn under([pixel, pixels]: Pixel, count: usize) -> Range<usize> {
    let start = pixel * count / pixels;
    start..((pixel + 1) * count / pixels).max(start + 1)
}

fn shade(fraction: f64) -> u8 {
    (fraction.clamp(0.0, 1.0) * f64::from(TOP_SHADE)).round() as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    fn map(values: Vec<f64>, columns: usize) -> Heatmap {
        Heatmap::new(values, columns, Axis::linear(""), Axis::linear(""))
    }

    /// The palette indices of a picture `width` by 2 pixels, from the top down.
    fn pixels(map: Heatmap, width: usize) -> Vec<u8> {
        let area = Rect { left: 0.0, top: 0.0, right: (width / DENSITY) as f64, bottom: 1.0 };
        map.image(area, map.colour_scale()).pixels
    }

    #[test]
    fn columns_run_rightward_and_rows_upward() {
        let map = map(vec![0.0, 1.0, f64::NAN, 2.0], 2);
        assert_eq!(pixels(map, 4), [63, 63, 126, 126, 0, 0, MISSING, MISSING]);
    }

    #[test]
    fn a_lone_peak_of_either_sign_survives_reduction() {
        let mut values = vec![0.0; 1001 * 1001];
        (values[0], values[1001 * 1001 - 1]) = (-3.0, 1.0);
        assert_eq!(pixels(map(values, 1001).diverging(), 2), [63, 84, 0, 63]);
    }

    #[test]
    fn borders_lie_only_between_different_cells() {
        let map = map(vec![0.0; 3], 3).outline(vec![7, 7, 2]);
        assert_eq!(pixels(map, 6)[..6], [63, 63, 63, BORDER, BORDER, 63]);
    }

    #[test]
    fn mismatched_sizes_are_refused() {
        for (values, columns) in [(0, 0), (0, 2), (4, 0), (5, 2)] {
            let refusal = Err(Error::Ragged { values, columns });
            assert_eq!(map(vec![0.0; values], columns).to_svg(), refusal);
        }
        let refusal = Err(Error::CellCount { cells: 1, values: 4 });
        assert_eq!(map(vec![0.0; 4], 2).outline(vec![0]).to_svg(), refusal);
    }
}
