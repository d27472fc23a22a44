//! The times that recorders put in the names of their files.

use std::ops::Range;

use super::reading::Clock;
use super::zone::Zone;

/// The digits of each part of a time, and what may come before it.
const PARTS: [(usize, &str); 6] =
    [(4, ""), (2, "-_."), (2, "-_."), (2, "-_. T$"), (2, "-_.:h"), (2, "-_.:m")];

/// Other numbers in a name are more likely counters or serial numbers.
const YEARS: Range<u16> = 1970..2100;

/// The first time in a name, as `20240501_053000` or `2024-05-01T05-30-00Z`, and where it stands.
pub(crate) fn clock_in_name(name: &str) -> Option<(Clock, Range<usize>)> {
    let is_digit = |place: usize| name.as_bytes().get(place).is_some_and(u8::is_ascii_digit);
    let mut numbers = (0..name.len()).filter(|&at| is_digit(at) && !is_digit(at.wrapping_sub(1)));
    numbers.find_map(|start| {
        let (parts, rest) = parts(&name[start..])?;
        let end = name.len() - rest.len();
        let is_plausible = YEARS.contains(&parts[0]) && !is_digit(end);
        let zone = zone(rest, name[start..end].contains('T'));
        Some((Clock::new(parts, zone).filter(|_| is_plausible)?, start..end))
    })
}

fn parts(mut text: &str) -> Option<([u16; 6], &str)> {
    let mut parts = [0; 6];
    for (part, (width, separators)) in parts.iter_mut().zip(PARTS) {
        let bare = text.strip_prefix(|letter| separators.contains(letter)).unwrap_or(text);
        let (digits, rest) = bare.split_at_checked(width)?;
        *part = digits.parse().ok().filter(|_| !digits.starts_with('+'))?;
        text = rest;
    }
    Some((parts, text))
}

/// After a time that is not ISO 8601, `-0100` is more likely a counter than a zone.
fn zone(after: &str, is_iso: bool) -> Option<Zone> {
    let ends_at = |place: usize| !after[place..].starts_with(char::is_alphanumeric);
    let named = ["Z", "_UTC", "UTC"].iter().find(|name| after.starts_with(**name));
    let rest = &after[named.map_or(0, |name| name.len())..];
    let length = rest.bytes().skip(1).take_while(u8::is_ascii_digit).count() + 1;
    match named {
        Some(&"Z") => ends_at(1).then_some(Zone::UTC),
        Some(_) if rest.starts_with(['+', '-']) && length > 1 => rest[..length].parse().ok(),
        Some(name) => ends_at(name.len()).then_some(Zone::UTC),
        None if is_iso && rest.starts_with(['+', '-']) && length == 5 => rest[..5].parse().ok(),
        None => None,
    }
}
