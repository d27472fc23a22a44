#![doc = include_str!("../README.md")]

// A chart or heat map lays itself out as a `scene` of plain shapes, which `render` paints. Ticks
// and clipping are done here and not by plotters, whose own can loop or overflow on extreme ranges.
mod axis;
mod chart;
mod error;
mod figure;
mod frame;
mod geometry;
mod heatmap;
mod histogram;
mod legend;
mod page;
mod raster;
mod render;
mod scene;
mod size;
mod text;
mod thin;
mod ticks;

pub use axis::Axis;
pub use chart::Chart;
pub use error::{Error, Result};
pub use figure::Figure;
pub use heatmap::Heatmap;
pub use page::Page;
pub use text::number;
