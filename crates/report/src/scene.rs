//! A figure as plain shapes, in pixels.

use plotters::style::RGBColor;

use crate::geometry::{Path, Point, Rect, dashes, distance, segments};
use crate::raster::Raster;

/// The colour of text and rules.
pub(crate) const INK: RGBColor = RGBColor(0x24, 0x2b, 0x33);

/// What to paint: the images first, then the shapes in order.
pub(crate) struct Scene {
    pub(crate) width: f64,
    pub(crate) height: f64,
    pub(crate) images: Vec<(Rect, Raster)>,
    pub(crate) shapes: Vec<Shape>,
}

pub(crate) enum Shape {
    /// A line with round ends, so that a lone point is a dot.
    Stroke { path: Path, colour: RGBColor, width: f64 },
    /// A translucent polygon.
    Wash { corners: Path, colour: RGBColor },
    /// A line of printable text, whose middle is level with `at`.
    Text { text: String, at: Point, anchor: Anchor },
}

/// How text lies about its point.
#[derive(Clone, Copy)]
pub(crate) enum Anchor {
    Start,
    Centre,
    End,
    /// Centred, and read from the bottom up.
    Upward,
}

/// How a line is drawn.
#[derive(Clone, Copy)]
pub(crate) struct Pen {
    pub(crate) colour: RGBColor,
    pub(crate) width: f64,
    /// The lengths of a dash and a gap.
    pub(crate) dash: Option<[f64; 2]>,
}

impl Pen {
    pub(crate) const fn solid(colour: RGBColor, width: f64) -> Self {
        Self { colour, width, dash: None }
    }
}

impl Scene {
    pub(crate) fn new([width, height]: [f64; 2]) -> Self {
        Self { width, height, images: Vec::new(), shapes: Vec::new() }
    }

    pub(crate) fn stroke(&mut self, paths: Vec<Path>, Pen { colour, width, dash }: Pen) {
        // A longer line overlaps itself so much that its dashes would merge anyway.
        const LONGEST_DASHED: f64 = 20_000.0;
        let pieces = paths.iter().flat_map(|path| segments(path));
        let length: f64 = pieces.map(|[a, b]| distance(a, b)).sum();
        let paths = match dash {
            Some(dash) if length < LONGEST_DASHED => {
                paths.iter().flat_map(|path| dashes(path, dash)).collect()
            }
            _ => paths,
        };
        self.shapes.extend(paths.into_iter().map(|path| Shape::Stroke { path, colour, width }));
    }

    pub(crate) fn wash(&mut self, corners: Path, colour: RGBColor) {
        if corners.len() > 2 {
            self.shapes.push(Shape::Wash { corners, colour });
        }
    }

    pub(crate) fn text(&mut self, text: String, at: Point, anchor: Anchor) {
        self.shapes.push(Shape::Text { text, at, anchor });
    }
}
