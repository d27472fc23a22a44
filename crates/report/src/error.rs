/// Why a figure or a page cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{values} values do not fill {columns} equal columns of a heat map")]
    Ragged { values: usize, columns: usize },
    #[error("there are {cells} cell numbers for the {values} values of a heat map")]
    CellCount { cells: usize, values: usize },
    #[error("the figure could not be drawn: {0}")]
    Drawing(String),
}

impl Error {
    pub(crate) fn drawing(cause: impl std::error::Error) -> Self {
        Self::Drawing(cause.to_string())
    }
}

/// A figure or a page, or why it cannot be made.
pub type Result<T, E = Error> = std::result::Result<T, E>;
