//! Numbers, names and tables as text.

mod escape;
mod latex;
mod number;
mod table;

pub use escape::{markdown, printable, shortened, slug, spreadsheet};
pub use latex::latex;
pub use number::{
    Formatted, count, counted, in_a_row, in_columns, number, percent, plus_minus, rate, signed, significant,
    tick, told_apart,
};
pub use table::{TextTable, to_one_width};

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

/// Flat records as CSV, under their fields' names.
pub fn csv(records: impl IntoIterator<Item = impl serde::Serialize>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    records.into_iter().for_each(|record| writer.serialize(record).expect("a record is flat"));
    String::from_utf8_lossy(&writer.into_inner().expect("it is written to memory")).into_owned()
}
