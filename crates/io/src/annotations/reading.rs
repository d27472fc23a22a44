//! Hands a file of marks to the reader of its format.

use std::path::Path;

use super::table::{MarkOptions, MarkTable};
use super::{edf, rows, sigmf, textgrid, wfdb};
use crate::error::{Error, Result, refuse};
use crate::format::Format;
use crate::identify;
use crate::limits;

impl MarkTable {
    /// Reads a file of marks, or those within an EDF+ or SigMF recording.
    pub fn read(path: &Path, options: &MarkOptions) -> Result<Self, Error> {
        let read = || match identify::open(path)? {
            (input, Format::Text) => Self::of_text(&input.into_bytes()?, options),
            (input, Format::Edf) => edf::read(&input),
            (_, Format::Sigmf) => sigmf::read(path),
            (input, Format::Unknown) => wfdb::read(&input.into_bytes()?, path),
            (_, other) => refuse!("this is a {} file, which holds no annotations", other.name()),
        };
        Self::finish(read(), path)
    }

    /// Reads text that is already at hand. Errors call it by this name.
    pub fn parse(text: &str, name: &Path, options: &MarkOptions) -> Result<Self, Error> {
        Self::finish(Self::of_text(text.as_bytes(), options), name)
    }

    fn of_text(bytes: &[u8], options: &MarkOptions) -> Result<Self> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        if textgrid::begins(&text) {
            textgrid::read(&text, options.label_column.as_deref())
        } else if wfdb::begins_listing(&text) {
            wfdb::read_listing(&text)
        } else {
            rows::read(text.as_bytes(), options)
        }
    }

    fn finish(read: Result<Self>, path: &Path) -> Result<Self, Error> {
        let checked =
            read.and_then(|own| limits::check(own.rows.len(), limits::ROWS, "marks").map(|()| own));
        let mut table = checked.map_err(|fault| fault.in_file(path))?;
        if table.has_dates() {
            table.rows.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
        }
        let longest = table.rows.iter().map(|row| row.span.duration()).fold(0.0, f64::max);
        Ok(Self { path: path.into(), longest, ..table })
    }
}
