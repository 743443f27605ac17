//! Keeps users' names as text, whatever they are written into.

use itertools::Itertools;

/// Spells out the characters that would steer a terminal, reorder a line or break XML.
pub fn printable(text: &str) -> String {
    let steers = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    replaced(text, |c| steers(c).then(|| c.escape_default().to_string()))
}

/// At most `most` characters. The middle goes, since a label's swept values are at its end.
pub fn shortened(text: &str, most: usize) -> String {
    let letters = Vec::from_iter(printable(text).chars());
    if letters.len() <= most {
        return String::from_iter(letters);
    }
    let (head, tail) = (&letters[..(most - 1) / 2], &letters[letters.len() - most / 2..]);
    head.iter().chain(&['…']).chain(tail).collect()
}

/// Part of a file name that is safe on any system.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).join("-");
    words[..words.len().min(40)].trim_end_matches('-').to_ascii_lowercase()
}

/// Keeps a spreadsheet from taking a name for a formula.
pub fn spreadsheet(text: &str) -> String {
    let quote = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    quote.to_owned() + &printable(text)
}

pub fn markdown(text: &str) -> String {
    replaced(&printable(text), |c| r"\`*_[]<>|~&$#".contains(c).then(|| format!("\\{c}")))
}

pub(super) fn replaced(text: &str, replacement: impl Fn(char) -> Option<String>) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match replacement(c) {
            Some(other) => out.push_str(&other),
            None => out.push(c),
        }
    }
    out
}
