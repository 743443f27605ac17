//! Finding the separator and the header from a CSV file's first lines.

use std::collections::HashSet;

use itertools::Itertools;

use super::error::{DataError, listed};
use super::header::fold;
use super::number::guess;
use super::sheet::clean;

const SAMPLE_ROWS: usize = 200;
const SAMPLE_BYTES: usize = 1 << 23;

pub(super) struct Layout {
    pub separator: u8,
    pub names: Vec<String>,
    pub has_header: bool,
    /// The byte of the line break above the data: polars would take a leading `x^` for zlib's mark.
    pub start: usize,
}

/// A record of the file, and the byte at which it begins.
pub(super) struct Row {
    pub start: usize,
    pub cells: Vec<String>,
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = &String> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    /// The number of cells, without trailing empty ones.
    fn reach(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    fn has_number(&self) -> bool {
        self.filled().any(|cell| guess(cell).is_some())
    }

    fn is_numbers(&self) -> bool {
        self.filled().all(|cell| guess(cell).is_some())
    }

    fn is_binary(&self) -> bool {
        self.filled().all(|cell| matches!(guess(cell), Some(0.0 | 1.0)))
    }

    /// Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..., as default column names are.
    fn counts_up(&self) -> bool {
        (0..2).any(|from| self.filled().zip(from..).all(|(cell, number)| *cell == number.to_string()))
    }

    fn names_all(&self, wanted: &[&str]) -> bool {
        let names: HashSet<String> = self.cells.iter().map(|cell| fold(cell)).collect();
        wanted.iter().all(|name| names.contains(&fold(name)))
    }
}

pub(super) fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    reader.into_records().map_while(Result::ok).map(move |record| {
        // A record's position includes the empty lines above it.
        let above = record.position().map_or(0, |position| position.byte() as usize);
        let start = text.len() - text[above..].trim_start_matches(['\r', '\n']).len();
        Row { start, cells: record.iter().map(|cell| clean(cell).to_owned()).collect() }
    })
}

pub(super) fn line_at(text: &str, byte: usize) -> usize {
    1 + text.as_bytes()[..byte].iter().filter(|&&byte| byte == b'\n').count()
}

impl Layout {
    pub fn find(text: &str, wanted: Option<&[&str]>) -> Result<Self, DataError> {
        let separator = separator(text);
        let rows = sample(text, separator);
        let (first, has_header) = first_row(&rows, wanted).ok_or_else(DataError::no_rows)?;
        let (top, data) = (&rows[first], &rows[first + usize::from(has_header)..]);
        let start = data.first().ok_or_else(DataError::no_rows)?.start.saturating_sub(1);
        let refuse = |row: &Row, problem: String, fix: &str| {
            Err(DataError::new(problem, fix).on_line(line_at(text, row.start)))
        };

        let header = if has_header { Some(top) } else { rows[..first].last() };
        let reach = commonest(data.iter().map(Row::reach)).0;
        if let Some(header) = header.filter(|header| !has_header || header.cells.len() < reach) {
            let names = listed(&header.cells[..header.reach()]);
            let problem = format!("the header ({names}) is short of the {reach} columns below it");
            return refuse(header, problem, "name every column, and quote values that hold the separator");
        }
        if !has_header && may_be_names(top, &data[1..]) {
            let problem = format!("{} could be the arms' names or their first rewards", listed(&top.cells));
            return refuse(top, problem, "list names in `columns`, or put a header above rewards");
        }

        let name = |column: usize| match has_header {
            true => top.cells.get(column).cloned().unwrap_or_default(),
            false if data.iter().all(|row| row.reach() <= column) => String::new(),
            false => format!("column {}", column + 1),
        };
        let width = top.cells.len().max(commonest(data.iter().map(|row| row.cells.len())).0);
        Ok(Self { separator, names: (0..width).map(name).collect(), has_header, start })
    }
}

/// The first rows that hold anything, without Excel's `sep=` line.
fn sample(text: &str, separator: u8) -> Vec<Row> {
    let head = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let holds_data = |row: &Row| row.reach() > 0 && !row.cells[0].starts_with("sep=");
    rows(head, separator).filter(holds_data).take(SAMPLE_ROWS).collect()
}

/// The separator that splits the most rows alike. Commas lose ties, since they may be decimal marks,
/// and spaces are a last resort, since names hold them.
fn separator(text: &str) -> u8 {
    let agreement = |separator: u8| {
        let (width, rows) = commonest(sample(text, separator).iter().map(|row| row.cells.len()));
        (width > 1).then_some((rows, separator))
    };
    let best = b",|;\t".iter().copied().filter_map(agreement).max_by_key(|&(rows, _)| rows);
    best.or_else(|| agreement(b' ')).map_or(b',', |(_, separator)| separator)
}

/// The first row below any titles, and whether it is a header.
fn first_row(rows: &[Row], wanted: Option<&[&str]>) -> Option<(usize, bool)> {
    // Nothing that could be a row of rewards is ever passed over.
    let last = rows.iter().position(Row::is_numbers).unwrap_or(rows.len().checked_sub(1)?);
    if let Some(header) = wanted.and_then(|names| rows[..=last].iter().position(|row| row.names_all(names))) {
        return Some((header, true));
    }
    let reach = commonest(rows.iter().map(Row::reach)).0;
    let width = commonest(rows.iter().map(|row| row.cells.len())).0;
    let is_title = |at: usize| {
        let (row, next) = (&rows[at], &rows[at + 1]);
        let is_short = row.reach() < reach && (row.reach() == 1 || row.cells.len() < width);
        is_short || (row.reach() != reach && !next.has_number())
    };
    let first = (0..last).find(|&at| !is_title(at)).unwrap_or(last);
    let row = &rows[first];
    // pandas names its columns `,0,1,2` by default.
    let has_default_names = row.cells[0].is_empty() && row.counts_up();
    Some((first, !row.has_number() || has_default_names))
}

/// Whether a first row of numbers stands out from the rest as a header would.
fn may_be_names(top: &Row, rest: &[Row]) -> bool {
    let over_binary = rest.iter().all(Row::is_binary);
    match top.is_binary() {
        true => top.reach() > 1 && top.counts_up() && !over_binary,
        false => top.is_numbers() && (top.counts_up() || (over_binary && !rest.is_empty())),
    }
}

/// The most frequent value (the largest of those tied, as gaps shorten rows), and its frequency.
fn commonest(values: impl Iterator<Item = usize>) -> (usize, usize) {
    values.counts().into_iter().max_by_key(|&(value, count)| (count, value)).unwrap_or_default()
}
