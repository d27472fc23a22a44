//! The plot area of a figure: its place, its axes, and the way from data to pixels.

use plotters::style::RGBColor;

use crate::axis::Scale;
use crate::geometry::{Path, Point, Rect};
use crate::scene::{Anchor, Pen, Scene};
use crate::text::{self, EM};
use crate::thin;
use crate::ticks::Ticks;

const BORDER: Pen = Pen::solid(RGBColor(0x8a, 0x93, 0x9d), 1.0);
const GRID: Pen = Pen::solid(RGBColor(0xe8, 0xeb, 0xee), 1.0);
/// The length of a tick. All lengths here are in pixels.
const TICK: f64 = 4.0;
/// From the plot area to a tick's label.
const GAP: f64 = 7.0;
/// The height of a line of text.
pub(crate) const LINE: f64 = 18.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = GAP + 2.0 * LINE;
/// The least margin on the right.
const RIGHT: f64 = 14.0;
/// The distances between ticks to aim for. Labels are wider than they are tall.
const SPACING_UP: f64 = 50.0;
const SPACING_ACROSS: f64 = 75.0;

/// A vertical axis, on either side of an area.
pub(crate) struct Ruler(Ticks);

impl Ruler {
    /// The ruler for a plot area in this scene.
    pub(crate) fn new(scene: &Scene, scale: Scale<'_>) -> Self {
        Self(Ticks::new(scale, (scene.height - TOP - BOTTOM) / SPACING_UP))
    }

    /// The room that it needs, in whole pixels.
    pub(crate) fn width(&self) -> f64 {
        let widest = self.0.marks.iter().map(|(_, label)| text::width(label)).fold(EM, f64::max);
        (GAP + widest + if self.0.title.is_empty() { 2.0 } else { LINE + 2.0 }).ceil()
    }

    pub(crate) fn draw(&self, scene: &mut Scene, area: Rect, on_left: bool) {
        let (edge, outward, anchor) =
            if on_left { (area.left, -1.0, Anchor::End) } else { (area.right, 1.0, Anchor::Start) };
        let point = |offset: f64, fraction| [edge + outward * offset, area.at(0.0, fraction)[1]];
        scene.stroke(vec![area.border()], BORDER);
        for (place, label) in &self.0.marks {
            scene.stroke(vec![vec![point(0.0, *place), point(TICK, *place)]], BORDER);
            scene.text(label.clone(), point(GAP, *place), anchor);
        }
        let title = text::fitted(&self.0.title, area.height() + 2.0 * TOP);
        scene.text(title, point(self.width() - LINE / 2.0, 0.5), Anchor::Upward);
    }
}

/// A plot area with its two axes.
pub(crate) struct Frame<'a> {
    pub(crate) area: Rect,
    pub(crate) x: Scale<'a>,
    pub(crate) y: Scale<'a>,
    across: Ticks,
    up: Ruler,
}

impl<'a> Frame<'a> {
    /// Fills the scene, but for `reserved` pixels on the right.
    pub(crate) fn new(scene: &Scene, x: Scale<'a>, y: Scale<'a>, reserved: f64) -> Self {
        let up = Ruler::new(scene, y);
        let right = scene.width - reserved.max(RIGHT);
        let area = Rect { left: up.width(), top: TOP, right, bottom: scene.height - BOTTOM };
        let mut across = Ticks::new(x, area.width() / SPACING_ACROSS);
        let crowded = |[a, b]: &[(f64, String); 2]| {
            let apart = (a.0 - b.0).abs() * area.width();
            let needed = text::width(&a.1).midpoint(text::width(&b.1)) + TICK;
            apart < needed
        };
        while across.marks.array_windows().any(crowded) {
            across.marks = across.marks.into_iter().step_by(2).collect();
        }
        Self { area, x, y, across, up }
    }

    pub(crate) fn draw_grid(&self, scene: &mut Scene) {
        let at = |x, y| self.area.at(x, y);
        let upright = self.across.marks.iter().map(|&(x, _)| vec![at(x, 0.0), at(x, 1.0)]);
        let level = self.up.0.marks.iter().map(|&(y, _)| vec![at(0.0, y), at(1.0, y)]);
        scene.stroke(upright.chain(level).collect(), GRID);
    }

    pub(crate) fn draw_axes(&self, scene: &mut Scene) {
        self.up.draw(scene, self.area, true);
        for (place, label) in &self.across.marks {
            let [x, y] = self.area.at(*place, 0.0);
            scene.stroke(vec![vec![[x, y], [x, y + TICK]]], BORDER);
            let centre = x.min(scene.width - text::width(label) / 2.0);
            scene.text(label.clone(), [centre, y + GAP + EM / 2.0], Anchor::Centre);
        }
        let title = text::fitted(&self.across.title, self.area.width());
        let at = [self.area.at(0.5, 0.0)[0], self.area.bottom + BOTTOM - LINE / 2.0];
        scene.text(title, at, Anchor::Centre);
    }

    /// The pixel of a data point, which may be far outside the area.
    pub(crate) fn place(&self, &(x, y): &(f64, f64)) -> Point {
        self.area.at(self.x.fraction(x), self.y.fraction(y))
    }

    /// The line across the area at `x`.
    pub(crate) fn vertical(&self, x: f64) -> Path {
        [0.0, 1.0].map(|y| self.area.at(self.x.fraction(x), y)).into()
    }

    /// The line across the area at `y`.
    pub(crate) fn horizontal(&self, y: f64) -> Path {
        [0.0, 1.0].map(|x| self.area.at(x, self.y.fraction(y))).into()
    }

    /// Joins data points, with a gap at each that has no place on the axes.
    pub(crate) fn line(&self, points: &[(f64, f64)]) -> Vec<Path> {
        let runs = points.split(|point| !self.admits(point)).filter(|run| !run.is_empty());
        runs.map(|run| run.iter().map(|point| self.place(point)).collect()).collect()
    }

    /// Draws what is visible of paths in pixels.
    pub(crate) fn stroke(&self, scene: &mut Scene, paths: Vec<Path>, pen: Pen) {
        let visible = self.area.clip_paths(paths);
        let thinned = visible.iter().map(|path| thin::by_column(path)).collect();
        scene.stroke(thin::by_coverage(thinned, self.area, pen.width), pen);
    }

    /// Draws a dot at each visible data point.
    pub(crate) fn dots(&self, scene: &mut Scene, points: &[(f64, f64)], pen: Pen) {
        let places = points.iter().map(|point| self.place(point));
        let dots = places.filter(|&place| self.area.contains(place)).map(|place| vec![place]);
        scene.stroke(thin::by_coverage(dots.collect(), self.area, pen.width), pen);
    }

    /// Tints what is visible of a polygon in pixels.
    pub(crate) fn wash(&self, scene: &mut Scene, corners: Path, colour: RGBColor) {
        scene.wash(thin::by_column(&self.area.clip_polygon(corners)), colour);
    }

    fn admits(&self, &(x, y): &(f64, f64)) -> bool {
        self.x.admits(x) && self.y.admits(y)
    }
}
