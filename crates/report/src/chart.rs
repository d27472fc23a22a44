//! Lines, markers, bands, histograms and rules on two axes.

use std::collections::BTreeSet;

use plotters::style::RGBColor;

use crate::frame::Frame;
use crate::geometry::Path;
use crate::histogram::Bins;
use crate::legend::{self, Swatch};
use crate::scene::{INK, Pen, Scene};
use crate::size::Size;
use crate::{Axis, Result};

/// Petroff's ten colours, which stay distinct under the common kinds of colour blindness.
const PALETTE: [u32; 10] = [
    0x3f90da, 0xe76300, 0x832db6, 0x94a4a2, 0xbd1f01, 0xffa90e, 0xa96b59, 0x92dadd, 0x717581,
    0xb9ac70,
];

/// Rules share a colour, so the named ones are told apart by their dashes.
const RULE_DASHES: [[f64; 2]; 3] = [[5.0, 4.5], [0.5, 3.5], [14.0, 5.0]];

/// Series on two axes. Each has a name for the legend, where an empty name gives no entry.
///
/// Lines, markers and histograms take the next of ten colours, which then repeat.
#[derive(Clone, Debug)]
pub struct Chart {
    x: Axis,
    y: Axis,
    series: Vec<(String, Series)>,
    pub(crate) size: Size,
}

#[derive(Clone, Debug)]
enum Series {
    Line(Vec<(f64, f64)>),
    Dashed(Vec<(f64, f64)>),
    Points(Vec<(f64, f64)>),
    Rug(Vec<f64>),
    Band(Vec<(f64, f64, f64)>),
    Histogram(Vec<f64>),
    Bars(Vec<(f64, f64)>),
    Vertical(f64),
    Horizontal(f64),
}

impl Chart {
    /// An empty chart.
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, series: Vec::new(), size: Size::Normal }
    }

    /// Adds a line through `(x, y)` points, in the order given.
    pub fn line(self, name: impl Into<String>, points: Vec<(f64, f64)>) -> Self {
        self.with(name, Series::Line(points))
    }

    /// Adds a dashed line.
    pub fn dashed(self, name: impl Into<String>, points: Vec<(f64, f64)>) -> Self {
        self.with(name, Series::Dashed(points))
    }

    /// Adds a marker at each point.
    pub fn points(self, name: impl Into<String>, points: Vec<(f64, f64)>) -> Self {
        self.with(name, Series::Points(points))
    }

    /// Adds a tick on the bottom edge at each `x`, for things that have no `y`.
    pub fn rug(self, name: impl Into<String>, places: Vec<f64>) -> Self {
        self.with(name, Series::Rug(places))
    }

    /// Adds a translucent band of `(x, low, high)`, in the colour of the series before it.
    pub fn band(self, name: impl Into<String>, bounds: Vec<(f64, f64, f64)>) -> Self {
        self.with(name, Series::Band(bounds))
    }

    /// Adds the share of `values` in each bin. All the histograms of a chart have the same bins.
    pub fn histogram(self, name: impl Into<String>, values: &[f64]) -> Self {
        self.with(name, Series::Histogram(values.to_vec()))
    }

    /// Adds a bar for each `(left, right, height)`, given from left to right.
    pub fn bars(self, name: impl Into<String>, bars: &[(f64, f64, f64)]) -> Self {
        let corners = |&(left, right, top): &(f64, f64, f64)| {
            [(left, 0.0), (left, top), (right, top), (right, 0.0)]
        };
        self.with(name, Series::Bars(bars.iter().flat_map(corners).collect()))
    }

    /// Adds a rule at `x`, if that is finite.
    pub fn vertical(self, name: impl Into<String>, x: f64) -> Self {
        if x.is_finite() { self.with(name, Series::Vertical(x)) } else { self }
    }

    /// Adds a rule at `y`, if that is finite.
    pub fn horizontal(self, name: impl Into<String>, y: f64) -> Self {
        if y.is_finite() { self.with(name, Series::Horizontal(y)) } else { self }
    }

    /// Makes it span the page, as suits a timeline.
    pub fn wide(self) -> Self {
        Self { size: Size::Wide, ..self }
    }

    /// Makes it a thumbnail for a gallery.
    pub fn small(self) -> Self {
        Self { size: Size::Small, ..self }
    }

    /// Draws it as an SVG document.
    pub fn to_svg(&self) -> Result<String> {
        self.scene().to_svg()
    }

    /// Draws it as a PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        self.scene().to_png()
    }

    fn with(mut self, name: impl Into<String>, series: Series) -> Self {
        self.series.push((name.into(), series));
        self
    }

    pub(crate) fn scene(&self) -> Scene {
        let all = || self.series.iter().map(|(_, series)| series);
        let x = self.x.fit(all().flat_map(Series::x_values), 0.02);
        let bins = Bins::new(x, &all().filter_map(Series::sample).collect::<Vec<_>>());
        let y = self.y.fit(all().flat_map(|series| series.y_values(&bins)), 0.05);

        let mut scene = Scene::new(self.size.pixels());
        let frame = Frame::new(&scene, x, y, 0.0);
        frame.draw_grid(&mut scene);
        frame.draw_axes(&mut scene);
        let styles = self.styles();
        for (series, &(_, _, pen)) in all().zip(&styles) {
            series.draw_fill(&mut scene, &frame, &bins, pen.colour);
        }
        for (series, &(_, _, pen)) in all().zip(&styles) {
            series.draw_strokes(&mut scene, &frame, &bins, pen);
        }
        let named: Vec<_> = styles.into_iter().filter(|(name, ..)| !name.is_empty()).collect();
        legend::draw(&mut scene, frame.area.left, &named);
        scene
    }

    /// The name, swatch and pen of each series.
    fn styles(&self) -> Vec<(&str, Swatch, Pen)> {
        let (mut coloured, mut named_rules) = (0_usize, 0);
        let mut styles = Vec::new();
        for (name, series) in &self.series {
            use Series::*;
            coloured += usize::from(!matches!(series, Band(_) | Vertical(_) | Horizontal(_)));
            let [_, r, g, b] = PALETTE[coloured.saturating_sub(1) % PALETTE.len()].to_be_bytes();
            let pen = |width| Pen::solid(RGBColor(r, g, b), width);
            let (swatch, pen) = match series {
                Line(_) | Rug(_) => (Swatch::Line, pen(1.75)),
                Dashed(_) => (Swatch::Line, Pen { dash: Some([5.0, 4.5]), ..pen(1.75) }),
                Points(_) => (Swatch::Dot, pen(6.0)),
                Band(_) => (Swatch::Patch, pen(0.25)),
                Histogram(_) | Bars(_) => (Swatch::Patch, pen(1.25)),
                Vertical(_) | Horizontal(_) => {
                    let dash = Some(RULE_DASHES[named_rules % RULE_DASHES.len()]);
                    named_rules += usize::from(!name.is_empty());
                    (Swatch::Line, Pen { dash, ..Pen::solid(INK, 1.25) })
                }
            };
            styles.push((name.as_str(), swatch, pen));
        }
        styles
    }
}

impl Series {
    fn sample(&self) -> Option<&[f64]> {
        if let Self::Histogram(values) = self { Some(values) } else { None }
    }

    fn x_values(&self) -> Vec<f64> {
        match self {
            Self::Line(points)
            | Self::Dashed(points)
            | Self::Points(points)
            | Self::Bars(points) => points.iter().map(|&(x, _)| x).collect(),
            Self::Band(bounds) => bounds.iter().map(|&(x, ..)| x).collect(),
            Self::Rug(values) | Self::Histogram(values) => values.clone(),
            Self::Vertical(x) => vec![*x],
            Self::Horizontal(_) => Vec::new(),
        }
    }

    fn y_values(&self, bins: &Bins<'_>) -> Vec<f64> {
        match self {
            Self::Line(points)
            | Self::Dashed(points)
            | Self::Points(points)
            | Self::Bars(points) => points.iter().map(|&(_, y)| y).collect(),
            Self::Band(bounds) => bounds.iter().flat_map(|&(_, low, high)| [low, high]).collect(),
            Self::Histogram(values) => bins.outline(values).iter().map(|&(_, y)| y).collect(),
            Self::Rug(_) | Self::Vertical(_) => Vec::new(),
            Self::Horizontal(y) => vec![*y],
        }
    }

    fn draw_fill(&self, scene: &mut Scene, frame: &Frame<'_>, bins: &Bins<'_>, colour: RGBColor) {
        match self {
            Self::Band(bounds) => {
                let gap = |&(x, low, high): &(f64, f64, f64)| {
                    !frame.x.admits(x) || low.is_nan() || high.is_nan()
                };
                for run in bounds.split(gap) {
                    let lower = run.iter().map(|&(x, low, _)| frame.place(&(x, low)));
                    let upper = run.iter().map(|&(x, _, high)| frame.place(&(x, high)));
                    frame.wash(scene, lower.chain(upper.rev()).collect(), colour);
                }
            }
            Self::Histogram(values) => frame.wash(scene, bars(frame, bins, values), colour),
            Self::Bars(corners) => {
                frame.wash(scene, corners.iter().map(|it| frame.place(it)).collect(), colour)
            }
            _ => {}
        }
    }

    fn draw_strokes(&self, scene: &mut Scene, frame: &Frame<'_>, bins: &Bins<'_>, pen: Pen) {
        let paths = match self {
            Self::Line(points) | Self::Dashed(points) | Self::Bars(points) => frame.line(points),
            Self::Points(points) => return frame.dots(scene, points, pen),
            Self::Rug(places) => ticks(frame, places),
            Self::Band(_) => return,
            Self::Histogram(values) => vec![bars(frame, bins, values)],
            Self::Vertical(x) => vec![frame.vertical(*x)],
            Self::Horizontal(y) => vec![frame.horizontal(*y)],
        };
        frame.stroke(scene, paths, pen);
    }
}

/// One tick for each pixel that has any.
fn ticks(frame: &Frame<'_>, places: &[f64]) -> Vec<Path> {
    const HEIGHT: f64 = 12.0;
    let pixel = |&x: &f64| frame.vertical(x)[0][0].round() as i64;
    let pixels: BTreeSet<i64> = places.iter().filter(|&&x| frame.x.admits(x)).map(pixel).collect();
    let bottom = frame.area.bottom;
    pixels.into_iter().map(|x| vec![[x as f64, bottom], [x as f64, bottom - HEIGHT]]).collect()
}

fn bars(frame: &Frame<'_>, bins: &Bins<'_>, values: &[f64]) -> Path {
    bins.outline(values).iter().map(|corner| frame.place(corner)).collect()
}
