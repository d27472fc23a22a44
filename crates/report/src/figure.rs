//! What charts and heat maps have in common.

use crate::scene::Scene;
use crate::{Chart, Heatmap, Result};

/// Anything that a [`Page`](crate::Page) can show as a figure.
#[derive(Clone, Debug)]
pub enum Figure {
    /// Series on two axes.
    Chart(Chart),
    /// A grid of values shown as colours.
    Heatmap(Heatmap),
}

impl Figure {
    pub(crate) fn scene(&self) -> Result<Scene> {
        match self {
            Self::Chart(chart) => Ok(chart.scene()),
            Self::Heatmap(heatmap) => heatmap.scene(),
        }
    }

    pub(crate) fn size(&self) -> Size {
        match self {
            Self::Chart(chart) => chart.size,
            Self::Heatmap(heatmap) => heatmap.size,
        }
    }
}

impl From<Chart> for Figure {
    fn from(chart: Chart) -> Self {
        Self::Chart(chart)
    }
}

impl From<Heatmap> for Figure {
    fn from(heatmap: Heatmap) -> Self {
        Self::Heatmap(heatmap)
    }
}

/// A quarter, a half or the whole of a page's width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Size {
    Small,
    Normal,
    Wide,
}

impl Size {
    /// The width and height in pixels, before any legend.
    pub(crate) fn pixels(self) -> [f64; 2] {
        match self {
            Self::Small => [232.0, 190.0],
            Self::Normal => [488.0, 340.0],
            Self::Wide => [1000.0, 250.0],
        }
    }

    /// The class in the page's style sheet.
    pub(crate) fn class(self) -> &'static str {
        match self {
            Self::Small => "small",
            Self::Normal => "normal",
            Self::Wide => "wide",
        }
    }
}
