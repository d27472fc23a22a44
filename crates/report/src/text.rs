//! Numbers as text, and text made fit to show.

use std::sync::Once;

use plotters::style::{FontDesc, FontStyle, register_font};

/// The size of all text in figures, in pixels to the em.
pub(crate) const EM: f64 = 12.5;

/// Formats a value to four significant digits, without trailing zeros. Whole digits are never
/// rounded away. Below 0.001 and from a million on, it gives three digits and an exponent.
///
/// ```
/// # use sigdet_report::number;
/// assert_eq!([0.012_345_6, 86_401.2, -1.234e-21].map(number), ["0.01235", "86401", "-1.23e-21"]);
/// ```
pub fn number(value: f64) -> String {
    let size = value.abs();
    if size == 0.0 {
        "0".into()
    } else if !size.is_finite() {
        value.to_string().replace("inf", "∞")
    } else if (0.000_999_5..999_999.5).contains(&size) {
        let decimals = (3.0 - size.log10().floor()).max(0.0) as usize;
        let text = format!("{value:.decimals$}");
        if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
    } else {
        format!("{value:.2e}").replace("0e", "e").replace(".0e", "e")
    }
}

/// Replaces the characters that XML forbids even when escaped.
pub(crate) fn printable(text: &str) -> String {
    let replace = |character: char| match character {
        '\t' | '\n' | '\r' => ' ',
        '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(replace).collect()
}

/// The font of figures, at `zoom` units to the pixel.
pub(crate) fn font(zoom: f64) -> FontDesc<'static> {
    // plotters copies the name into the SVG. No face listed is wider than the one measured.
    const FAMILY: &str = "Helvetica, Arial, DejaVu Sans, sans-serif";
    const PLOTTERS_SIZE_PER_EM: f64 = 1.24;
    static REGISTER: Once = Once::new();
    REGISTER.call_once(|| {
        let registered = register_font(FAMILY, FontStyle::Normal, dejavu::sans::regular());
        assert!(registered.is_ok(), "the bundled font is valid");
    });
    FontDesc::new(FAMILY.into(), EM * PLOTTERS_SIZE_PER_EM * zoom, FontStyle::Normal)
}

/// The room that a line of text needs, in pixels.
pub(crate) fn width(text: &str) -> f64 {
    text.chars().map(advance).sum()
}

/// Makes text printable, and cuts it short with an ellipsis if it is wider than `room`.
pub(crate) fn fitted(text: &str, room: f64) -> String {
    let text = printable(text);
    if width(&text) <= room {
        return text;
    }
    let mut used = advance('…');
    let fits = |&character: &char| {
        used += advance(character);
        used <= room
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

fn advance(character: char) -> f64 {
    // The bundled font lacks the East Asian scripts, which a browser sets one em wide.
    const EAST_ASIAN: char = '\u{2e80}';
    // plotters measures in whole units.
    const ZOOM: f64 = 16.0;
    match font(ZOOM).box_size(character.encode_utf8(&mut [0; 4])) {
        Ok((width, _)) if character < EAST_ASIAN => f64::from(width) / ZOOM,
        _ => EM,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short_at_every_scale() {
        for (value, text) in [
            (-0.0, "0"),
            (0.1 + 0.2, "0.3"),
            (0.001, "0.001"),
            (0.000_999_99, "0.001"),
            (1e-4, "1e-4"),
            (9.999_96, "10"),
            (100.0, "100"),
            (1200.0, "1200"),
            (999_999.7, "1e6"),
            (-2.5e10, "-2.5e10"),
            (f64::MAX, "1.8e308"),
            (f64::NEG_INFINITY, "-∞"),
            (f64::NAN, "NaN"),
        ] {
            assert_eq!(number(value), text);
        }
    }

    #[test]
    fn only_text_that_is_too_wide_is_cut() {
        assert_eq!(fitted("short", 100.0), "short");
        let cut = fitted(&"鯨の歌".repeat(50), 100.0);
        assert_eq!(cut, "鯨の歌鯨の歌…");
    }
}
