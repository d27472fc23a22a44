//! What charts and heat maps have in common.

use crate::scene::Scene;
use crate::size::Size;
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
