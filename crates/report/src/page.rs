//! One self-contained HTML page.

use maud::{DOCTYPE, Html, html};

use crate::text::printable;
use crate::{Figure, Result};

/// Has the browser enforce that the page runs nothing and fetches nothing.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

/// A page of text, tables and figures, in the order added. All text is shown as written.
#[derive(Clone, Debug)]
pub struct Page {
    title: String,
    blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
enum Block {
    Markup(Html),
    /// Consecutive figures of one size.
    Grid(Vec<Captioned>),
}

#[derive(Clone, Debug)]
struct Captioned {
    title: String,
    caption: String,
    figure: Figure,
}

impl Page {
    /// A page with only its title.
    pub fn new(title: impl AsRef<str>) -> Self {
        Self { title: clean(title), blocks: Vec::new() }
    }

    /// Starts a section.
    pub fn heading(self, text: impl AsRef<str>) -> Self {
        self.with(html! { h2 { (clean(text)) } })
    }

    /// Adds a paragraph.
    pub fn paragraph(self, text: impl AsRef<str>) -> Self {
        self.with(html! { p { (clean(text)) } })
    }

    /// Adds a highlighted warning.
    pub fn note(self, text: impl AsRef<str>) -> Self {
        self.with(html! { p.note role="note" { (clean(text)) } })
    }

    /// Adds names with their values.
    pub fn facts(self, facts: Vec<(String, String)>) -> Self {
        self.with(html! {
            dl { @for (name, value) in facts {
                div { dt { (clean(name)) } dd { (clean(value)) } }
            } }
        })
    }

    /// Adds a table. A column whose cells all begin with a number is set flush right.
    pub fn table(
        self,
        header: impl IntoIterator<Item: AsRef<str>>,
        rows: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>,
    ) -> Self {
        let rows: Vec<Vec<String>> =
            rows.into_iter().map(|row| row.into_iter().map(clean).collect()).collect();
        let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
        let numeric: Vec<bool> = (0..columns)
            .map(|column| rows.iter().filter_map(|row| row.get(column)).all(|cell| is_amount(cell)))
            .collect();
        self.with(html! {
            div.scroll { table {
                thead { tr { @for (column, name) in header.into_iter().enumerate() {
                    th.number[numeric.get(column) == Some(&true)] { (clean(name)) }
                } } }
                tbody { @for row in &rows { tr { @for (cell, &flush) in row.iter().zip(&numeric) {
                    td.number[flush] { (cell) }
                } } } }
            } }
        })
    }

    /// Adds a chart or a heat map. Consecutive figures of one size flow in a grid.
    pub fn figure(
        mut self,
        title: impl AsRef<str>,
        caption: impl AsRef<str>,
        figure: impl Into<Figure>,
    ) -> Self {
        let new = Captioned { title: clean(title), caption: clean(caption), figure: figure.into() };
        match self.blocks.last_mut() {
            Some(Block::Grid(grid)) if grid[0].figure.size() == new.figure.size() => grid.push(new),
            _ => self.blocks.push(Block::Grid(vec![new])),
        }
        self
    }

    /// Draws the figures and gives the whole document, which has no scripts or outside resources.
    pub fn to_html(&self) -> Result<String> {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { (self.title) }
                    style { (Html::from_already_escaped_const(include_str!("page.css"))) }
                }
                body { main {
                    h1 { (self.title) }
                    @for block in &self.blocks { (block.markup()?) }
                } }
            }
        };
        Ok(page.into_string())
    }

    fn with(mut self, markup: Html) -> Self {
        self.blocks.push(Block::Markup(markup));
        self
    }
}

impl Block {
    fn markup(&self) -> Result<Html> {
        Ok(match self {
            Self::Markup(markup) => markup.clone(),
            Self::Grid(grid) => html! {
                div.grid.(grid[0].figure.size().class()) {
                    @for Captioned { title, caption, figure } in grid {
                        figure {
                            h3 { (title) }
                            div.scroll role="img" aria-label=(title) {
                                (Html::from_already_escaped(figure.scene()?.to_svg()?))
                            }
                            figcaption { (caption) }
                        }
                    }
                }
            },
        })
    }
}

fn clean(text: impl AsRef<str>) -> String {
    printable(text.as_ref())
}

/// Whether a cell is blank or begins with a number, as `0.93 ± 0.01` and `12%` do.
fn is_amount(cell: &str) -> bool {
    let word = cell.split([' ', '%']).next().unwrap_or_default();
    word.parse::<f64>().is_ok() || !cell.contains(char::is_alphanumeric)
}
