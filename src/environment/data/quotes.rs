//! Quotes in CSV text. The `csv` crate accepts any, so a stray one would silently swallow rows or join digits.

use itertools::Itertools;

/// Whether a record's text has a quote with no partner, or a quoted cell that goes on after its closing quote.
pub(super) fn has_stray_quote(record: &str, separator: u8) -> bool {
    let separator = char::from(separator);
    let mut pieces = record.trim_end_matches(['\r', '\n']).split('"');
    let mut is_quoted = pieces.next().is_some_and(|first| first.is_empty() || first.ends_with(separator));
    let mut pairs = pieces.tuples();
    // Nothing after a pair of quotes means that the record ends, or that the second quote is doubled.
    for (_inside, after) in pairs.by_ref().filter(|(_, after): &(&str, &str)| !after.is_empty()) {
        let rest_of_cell = after.split(separator).next().unwrap_or_default();
        if is_quoted && !rest_of_cell.trim().is_empty() {
            return true;
        }
        is_quoted = after.ends_with(separator);
    }
    pairs.into_buffer().len() > 0
}

/// Splits `text` before the first line break, at or after byte `from`, that is outside quotes.
pub(super) fn split_between_records(text: &str, from: usize) -> (&str, &str) {
    let (head, tail) = text.as_bytes().split_at(from.min(text.len()));
    let mut is_inside = count(head, b'"') % 2 == 1;
    let end = tail.iter().position(|&byte| {
        is_inside ^= byte == b'"';
        byte == b'\n' && !is_inside
    });
    text.split_at(end.map_or(text.len(), |end| head.len() + end))
}

pub(super) fn count(bytes: &[u8], wanted: u8) -> usize {
    // Sums that fit in a byte are vectorised.
    bytes
        .chunks(128)
        .map(|bytes| usize::from(bytes.iter().map(|&byte| u8::from(byte == wanted)).sum::<u8>()))
        .sum()
}
