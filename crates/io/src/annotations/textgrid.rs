//! Praat's TextGrid, in its long and short text forms. By Praat's manual, both are a series of
//! numbers, quoted texts and flags, and every other word is a comment.
//!
//! The crate textgridde-rs misreads signs, exponents and doubled quotes.

use sigdet_core::{Span, note};

use super::labels::is_same_label;
use super::table::{MarkRow, MarkTable};
use crate::error::{Fault, Result, fault, listed, quoted, refuse};
use crate::limits;
use crate::text::within_quotes;

pub(super) fn begins(text: &str) -> bool {
    text.trim_start().starts_with("File type = \"ooTextFile")
}

struct Tokens<'a> {
    whole: &'a str,
    rest: &'a str,
}

enum Token {
    Number(f64),
    Text(String),
}

impl Tokens<'_> {
    fn next(&mut self) -> Option<Token> {
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.starts_with('"') {
                let inside = within_quotes(self.rest)?;
                self.rest = &self.rest[inside.len() + 2..];
                return Some(Token::Text(inside.replace("\"\"", "\"")));
            }
            // A comment that begins with `!` runs to the end of its line.
            let is_end = |letter: char| {
                if self.rest.starts_with('!') { letter == '\n' } else { letter.is_whitespace() }
            };
            let (word, rest) =
                self.rest.split_at(self.rest.find(is_end).unwrap_or(self.rest.len()));
            self.rest = rest;
            match word.parse::<f64>() {
                Ok(number) if number.abs() < limits::SECONDS => return Some(Token::Number(number)),
                _ if word.is_empty() => return None,
                _ => {}
            }
        }
    }

    fn number(&mut self) -> Result<f64> {
        let Some(Token::Number(number)) = self.next() else { return Err(self.lacks("number")) };
        Ok(number)
    }

    fn text(&mut self) -> Result<String> {
        let Some(Token::Text(text)) = self.next() else { return Err(self.lacks("quoted text")) };
        Ok(text)
    }

    fn span(&mut self) -> Result<Span> {
        let span = Span { start: self.number()?, end: self.number()? };
        if span.duration() < 0.0 { Err(self.lacks("later end")) } else { Ok(span) }
    }

    fn lacks(&self, what: &str) -> Fault {
        let line = self.whole[..self.whole.len() - self.rest.len()].matches('\n').count() + 1;
        fault!("line {line}: a {what} should be here; the TextGrid is truncated or corrupt")
    }
}

/// The intervals that have a text, and the points, of the tiers of one name or of all.
pub(super) fn read(text: &str, wanted: Option<&str>) -> Result<MarkTable> {
    let mut tokens = Tokens { whole: text, rest: text };
    let (_file_type, class) = (tokens.text()?, tokens.text()?);
    if class != "TextGrid" {
        refuse!("this is a Praat file of the class {}, not a TextGrid", quoted(&class));
    }
    tokens.span()?;
    let tiers = if tokens.rest.contains("<absent>") && !tokens.rest.contains("<exists>") {
        0.0
    } else {
        tokens.number()?
    };
    let mut table = MarkTable::default();
    let mut names = Vec::new();
    let mut used = Vec::new();
    for _ in 0..tiers as u64 {
        let has_points = tokens.text()? == "TextTier";
        let name = tokens.text()?;
        let is_wanted = wanted.is_none_or(|wanted| is_same_label(wanted, &name));
        let before = table.rows.len();
        tokens.span()?;
        for _ in 0..tokens.number()? as u64 {
            let span =
                if has_points { Span::around(tokens.number()?, 0.0) } else { tokens.span()? };
            let label = tokens.text()?;
            if is_wanted && (has_points || !label.trim().is_empty()) {
                table.rows.push(MarkRow::new(span, label.trim()));
            }
        }
        used.extend((table.rows.len() > before).then(|| name.clone()));
        names.push(name);
    }
    match wanted {
        Some(wanted) if !names.iter().any(|name| is_same_label(wanted, name)) => {
            refuse!("there is no tier {}; the TextGrid has {}", quoted(wanted), listed(names))
        }
        None if used.len() > 1 => {
            table.notes.push(note!(
                "took the marks of the tiers {}; --label-column picks one",
                listed(used)
            ));
        }
        _ => {}
    }
    Ok(MarkTable { is_as_played: true, ..table })
}
