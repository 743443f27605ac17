//! Finding the separator and the header from a CSV file's first lines.

use std::collections::HashSet;

use itertools::Itertools;

use super::cells::clean;
use super::error::{DataError, listed};
use super::header::{Selection, fold, normalized};
use super::number::{guess, yes_or_no};
use super::quotes::count;

const SAMPLE_ROWS: usize = 200;
const SAMPLE_BYTES: usize = 1 << 23;

pub(super) struct Dialect {
    pub separator: u8,
    pub names: Vec<String>,
    pub has_header: bool,
    /// The byte of the line break above the data: the parser would drop a byte order mark that came first.
    pub start: usize,
}

/// One of the first records of the file, and the byte at which it begins.
struct SampleRow {
    start: usize,
    cells: Vec<String>,
}

impl SampleRow {
    fn filled(&self) -> impl Iterator<Item = &String> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    /// The number of cells, without trailing empty ones.
    fn reach(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    fn has_number(&self) -> bool {
        self.filled().any(|cell| is_number(cell))
    }

    fn is_numbers(&self) -> bool {
        self.filled().all(|cell| is_number(cell))
    }

    fn is_yes_or_no(&self) -> bool {
        self.filled().all(|cell| yes_or_no(cell).is_some())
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

/// `Yes` and `No` do not count, since they may name columns.
fn is_number(cell: &str) -> bool {
    guess(cell).is_some() && yes_or_no(cell).is_none()
}

pub(super) fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = SampleRow> {
    reader(text, separator).into_records().map_while(Result::ok).map(move |record| {
        // A record's position includes the empty lines above it.
        let above = record.position().map_or(0, |position| position.byte() as usize);
        let start = text.len() - text[above..].trim_start_matches(['\r', '\n']).len();
        SampleRow { start, cells: record.iter().map(|cell| clean(cell).to_owned()).collect() }
    })
}

pub(super) fn line_at(text: &str, byte: usize) -> usize {
    1 + count(&text.as_bytes()[..byte], b'\n')
}

impl Dialect {
    pub fn find(text: &str, selection: Selection) -> Result<Self, DataError> {
        let separator = separator(text);
        let rows = sample(text, separator);
        let (first, has_header) = first_row(&rows, selection).ok_or_else(DataError::no_rows)?;
        let (top, data) = (&rows[first], &rows[first + usize::from(has_header)..]);
        let start = data.first().ok_or_else(DataError::no_rows)?.start.saturating_sub(1);
        let refuse = |row: &SampleRow, problem: String, fix: &str| {
            Err(DataError::new(problem, fix).on_line(line_at(text, row.start)))
        };

        let header = if has_header { Some(top) } else { rows[..first].last() };
        let reach = commonest(data.iter().map(SampleRow::reach)).0;
        if let Some(header) = header.filter(|header| !has_header || header.cells.len() < reach) {
            let names = listed(&header.cells[..header.reach()]);
            let problem = format!("the header ({names}) is short of the {reach} columns below it");
            return refuse(header, problem, "name every column, and quote values that hold the separator");
        }
        if !has_header && may_be_names(top, &data[1..]) {
            let problem = format!("{} could be a header or the first rewards", listed(&top.cells));
            let fix = match selection.is_all() {
                true => "list names in `columns`, or put a header above rewards",
                false => "use these names in the spec, or put a header above rewards",
            };
            return refuse(top, problem, fix);
        }

        let name = |column: usize| match has_header {
            true => top.cells.get(column).map(|name| normalized(name)).unwrap_or_default(),
            false if data.iter().all(|row| row.reach() <= column) => String::new(),
            false => format!("column {}", column + 1),
        };
        let width = top.cells.len().max(commonest(data.iter().map(|row| row.cells.len())).0);
        Ok(Self { separator, names: (0..width).map(name).collect(), has_header, start })
    }
}

/// The first rows that hold anything, without Excel's `sep=` line.
fn sample(text: &str, separator: u8) -> Vec<SampleRow> {
    let head = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let holds_data = |row: &SampleRow| row.reach() > 0 && !row.cells[0].starts_with("sep=");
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
fn first_row(rows: &[SampleRow], selection: Selection) -> Option<(usize, bool)> {
    // Nothing that could be a row of rewards is ever passed over.
    let last = rows
        .iter()
        .position(|row| row.is_numbers() || row.is_yes_or_no())
        .unwrap_or(rows.len().checked_sub(1)?);
    let is_named = |row: &SampleRow| !selection.is_all() && row.names_all(selection.names);
    if let Some(header) = rows[..=last].iter().position(is_named) {
        return Some((header, true));
    }
    let reach = commonest(rows.iter().map(SampleRow::reach)).0;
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
    let is_data = row.has_number() || rows[first..].iter().take(2).all(SampleRow::is_yes_or_no);
    Some((first, !is_data || has_default_names))
}

/// Whether a first row of numbers stands out from the rest as a header would.
fn may_be_names(top: &SampleRow, rest: &[SampleRow]) -> bool {
    let over_binary = rest.iter().all(SampleRow::is_binary);
    match top.is_binary() {
        true => top.reach() > 1 && top.counts_up() && !over_binary,
        false => top.is_numbers() && (top.counts_up() || (over_binary && !rest.is_empty())),
    }
}

/// The most frequent value (the largest of those tied, as gaps shorten rows), and its frequency.
fn commonest(values: impl Iterator<Item = usize>) -> (usize, usize) {
    values.counts().into_iter().max_by_key(|&(value, count)| (count, value)).unwrap_or_default()
}
