//! Paints a scene as SVG or PNG.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Html, html};
use plotters::prelude::{BitMapBackend, Color, DrawingBackend, FontTransform, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::geometry::Point;
use crate::raster::{self, DENSITY};
use crate::scene::{Anchor, INK, Scene, Shape};
use crate::{Error, Result, text};

/// plotters takes whole coordinates, so it is given this many units to the pixel.
const ZOOM: usize = 4;

/// Units to one pixel of an image, each way.
const BLOCK: usize = ZOOM / DENSITY;

/// What a plotters backend needs in order to draw the same picture as the other.
#[derive(Clone, Copy)]
struct Quirks {
    /// The most segments of a line that it joins without spikes or holes.
    most_segments: usize,
    /// How far above its place it sets text, in pixels.
    text_rise: f64,
}

const VECTOR: Quirks = Quirks { most_segments: usize::MAX, text_rise: 0.0 };
const BITMAP: Quirks = Quirks { most_segments: 1, text_rise: 0.22 * text::EM };

impl Scene {
    pub(crate) fn to_svg(&self) -> Result<String> {
        let (width, height) = (units(self.width), units(self.height));
        let mut shapes = String::new();
        self.paint(SVGBackend::with_string(&mut shapes, (width, height)), VECTOR)?;
        let svg = html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(self.width) height=(self.height)
                viewBox={ "0 0 " (width) " " (height) }
                stroke-linecap="round" stroke-linejoin="round" {
                rect width="100%" height="100%" fill="#fff" {}
                @for (area, image) in &self.images {
                    image x=(units(area.left)) y=(units(area.top))
                        width=(units(area.width())) height=(units(area.height()))
                        href={ "data:image/png;base64," (BASE64_STANDARD.encode(image.to_png()?)) }
                        {}
                }
                (Html::from_already_escaped(shapes))
            }
        };
        Ok(svg.into_string())
    }

    pub(crate) fn to_png(&self) -> Result<Vec<u8>> {
        let size = (units(self.width), units(self.height));
        let width = size.0 as usize;
        let mut canvas = vec![[u8::MAX; 3]; width * size.1 as usize];
        for (area, image) in &self.images {
            let rows = image.pixels.chunks(image.width).flat_map(|row| [row; BLOCK]);
            for (line, row) in canvas.chunks_mut(width).skip(units(area.top) as usize).zip(rows) {
                for (block, &index) in line[units(area.left) as usize..].chunks_mut(BLOCK).zip(row)
                {
                    block.fill(image.palette[usize::from(index)]);
                }
            }
        }
        self.paint(BitMapBackend::with_buffer(canvas.as_flattened_mut(), size), BITMAP)?;
        raster::encode(antialias(&canvas, width).as_flattened(), width / BLOCK, None)
    }

    fn paint(&self, mut backend: impl DrawingBackend, quirks: Quirks) -> Result<()> {
        for shape in &self.shapes {
            paint_shape(&mut backend, shape, quirks)?;
        }
        backend.present().map_err(Error::drawing)
    }
}

fn paint_shape(backend: &mut impl DrawingBackend, shape: &Shape, quirks: Quirks) -> Result<()> {
    let Quirks { most_segments, text_rise } = quirks;
    let place = |&[x, y]: &Point| (units(x) as i32, units(y) as i32);
    match shape {
        Shape::Stroke { path, colour, width } => {
            let mut points: Vec<_> = path.iter().map(place).collect();
            points.dedup();
            let radius = units(*width) / 2;
            let style = colour.stroke_width(units(*width));
            (0..points.len()).step_by(most_segments).try_for_each(|start| {
                let piece = points[start..].iter().copied().take(most_segments.saturating_add(1));
                // A dot is a lone point, and rounds the joint where a line comes in pieces.
                if points.len() == 1 || points.len() > most_segments {
                    backend.draw_circle(points[start], radius, colour, true)?;
                }
                if piece.len() > 1 { backend.draw_path(piece, &style) } else { Ok(()) }
            })
        }
        Shape::Wash { corners, colour } => {
            backend.fill_polygon(corners.iter().map(place), &colour.mix(0.25))
        }
        Shape::Text { text, at: [x, y], anchor } => {
            let at = match anchor {
                Anchor::Upward => [x + text_rise, *y],
                _ => [*x, y + text_rise],
            };
            let (side, turn) = match anchor {
                Anchor::Start => (HPos::Left, FontTransform::None),
                Anchor::Centre => (HPos::Center, FontTransform::None),
                Anchor::End => (HPos::Right, FontTransform::None),
                Anchor::Upward => (HPos::Center, FontTransform::Rotate270),
            };
            let style = text::font(ZOOM as f64).transform(turn).color(&INK);
            backend.draw_text(text, &style.pos(Pos::new(side, VPos::Center)), place(&at))
        }
    }
    .map_err(Error::drawing)
}

fn units(pixels: f64) -> u32 {
    (pixels * ZOOM as f64).round() as u32
}

/// Averages each block of units into one pixel.
fn antialias(canvas: &[[u8; 3]], width: usize) -> Vec<[u8; 3]> {
    let mean = |rows: &[[u8; 3]], left: usize, channel: usize| {
        let block = rows.chunks(width).flat_map(|row| &row[left..][..BLOCK]);
        (block.map(|colour| usize::from(colour[channel])).sum::<usize>() / (BLOCK * BLOCK)) as u8
    };
    let lefts = (0..width).step_by(BLOCK);
    let line = |rows| lefts.clone().map(move |left| [0, 1, 2].map(|at| mean(rows, left, at)));
    canvas.chunks(width * BLOCK).flat_map(line).collect()
}
