//! The sizes in which figures come.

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
