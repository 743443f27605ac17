//! Numbers, names and tables as text.

mod escape;
mod number;
mod table;

pub use escape::{latex, markdown, printable, shortened, slug, spreadsheet};
pub use number::{
    Formatted, count, counted, in_columns, number, percent, plus_minus, rate, signed, significant, tick,
    told_apart,
};
pub use table::TextTable;

use unicode_width::UnicodeWidthStr;

/// The columns that a terminal is taken to have.
const TERMINAL_WIDTH: usize = 110;

/// A paragraph for a terminal, each of whose lines starts with `indent`.
pub fn wrapped(text: &str, indent: &str) -> String {
    let mut lines = Vec::<String>::new();
    for word in printable(text).split(' ') {
        match lines.last_mut() {
            Some(line) if line.width() + 1 + word.width() <= TERMINAL_WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("{indent}{word}")),
        }
    }
    lines.join("\n") + "\n"
}

/// The text with a capital first letter.
pub fn capitalized(text: &str) -> String {
    text[..1].to_uppercase() + &text[1..]
}
