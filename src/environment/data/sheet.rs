//! The chosen columns of a file, whatever its format, and their cells as numbers or labels.

use std::fs;
use std::path::Path;

use polars::prelude::{DataType, Float64Chunked, Series, StringChunked};

use super::error::{DataError, quoted};
use super::number::{Mark, guess};
use super::{MAX_ARMS, MAX_BYTES, MAX_CELLS, MAX_NUMBER, delimited, parquet};

pub(super) struct Sheet {
    pub names: Vec<String>,
    pub columns: Vec<Cells>,
    /// Where in the columns each row is: empty rows are passed over.
    pub rows: Vec<usize>,
    /// The decimal mark that is usual in this kind of file.
    pub mark: Mark,
    pub origin: Origin,
}

pub(super) enum Cells {
    Text(StringChunked),
    /// As labels, the stored values serve: long ids are not exact as floats.
    Numbers {
        values: Float64Chunked,
        stored: Series,
    },
}

/// What it takes to tell a person where a row is.
pub(super) enum Origin {
    Csv { first_line: usize, has_header: bool, all: Vec<StringChunked> },
    Parquet,
}

/// A cell that gives no number, or that gives two.
pub(super) struct Fault {
    row: usize,
    column: usize,
    ambiguous: bool,
}

impl Sheet {
    /// Reads the `wanted` columns, in that order, or else all of them.
    pub fn read(path: &Path, wanted: Option<&[&str]>) -> Result<Self, DataError> {
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(DataError::new("this is not a file", "give the path of one CSV or Parquet file"));
        }
        if metadata.len() > MAX_BYTES {
            let problem = format!("the file has {} bytes, and the limit is 1 GiB", metadata.len());
            return Err(DataError::new(problem, "keep fewer rows or columns, or save it as Parquet"));
        }
        let bytes = fs::read(path)?;
        let read = if parquet::is_parquet(&bytes) { parquet::read } else { delimited::read };
        let sheet = read(&bytes, wanted)?;
        if sheet.rows.is_empty() { Err(DataError::no_rows()) } else { Ok(sheet) }
    }

    /// A column's cells as text.
    pub fn text(&self, column: usize) -> Result<StringChunked, DataError> {
        match &self.columns[column] {
            Cells::Text(cells) => Ok(cells.clone()),
            Cells::Numbers { stored, .. } => (stored.cast(&DataType::String))
                .and_then(|text| text.str().cloned())
                .map_err(|error| DataError::new(error, "store the column as text")),
        }
    }

    /// Each row's cell, cleaned.
    pub fn strings<'a>(&'a self, cells: &'a StringChunked) -> impl Iterator<Item = &'a str> {
        let mut rows = self.rows.iter().peekable();
        let kept = cells.iter().enumerate().filter(move |(row, _)| rows.next_if_eq(&row).is_some());
        kept.map(|(_, cell)| cell.map_or("", clean))
    }

    /// A column's cells as finite numbers.
    pub fn numbers(&self, column: usize) -> Result<Vec<f64>, DataError> {
        self.parse(column).map_err(|fault| self.explain(fault))
    }

    /// As `numbers`, but leaves the message for later: finding a line takes a pass over the file.
    pub fn parse(&self, column: usize) -> Result<Vec<f64>, Fault> {
        let fault = |row, ambiguous| Fault { row, column, ambiguous };
        let cells = match &self.columns[column] {
            Cells::Text(cells) => cells,
            Cells::Numbers { values, .. } => {
                return self.finite(values.iter()).map_err(|row| fault(row, false));
            }
        };
        // One mark holds for a whole column, so that a 0,5 anywhere in it settles what 1,250 is.
        let (usual, other) = (self.mark, self.mark.other());
        let mut grouped = None;
        let values = self.finite(self.strings(cells).enumerate().map(|(row, cell)| {
            // A group of thousands takes five bytes.
            if cell.len() >= 5 && grouped.is_none() && cell.as_bytes().contains(&(other.symbol() as u8)) {
                grouped = Some(row);
            }
            usual.parse(cell)
        }));
        let otherwise = || self.finite(self.strings(cells).map(|cell| other.parse(cell)));
        match (values, grouped) {
            (Ok(_), Some(row)) if otherwise().is_ok() => Err(fault(row, true)),
            (Ok(values), _) => Ok(values),
            (Err(row), _) => otherwise().map_err(|other_row| fault(row.max(other_row), false)),
        }
    }

    /// The values, or the row of the first that is not a number within the limit.
    fn finite(&self, values: impl Iterator<Item = Option<f64>>) -> Result<Vec<f64>, usize> {
        let mut numbers = Vec::with_capacity(self.rows.len());
        for value in values {
            // Adding zero turns -0 into 0, so that equal rewards have equal bits.
            numbers.push(value.filter(|value| value.abs() <= MAX_NUMBER).ok_or(numbers.len())? + 0.0);
        }
        Ok(numbers)
    }

    pub fn explain(&self, Fault { row, column, ambiguous }: Fault) -> DataError {
        let cell = self.cell(row, column);
        let (problem, fix) = match (guess(&cell), &self.origin) {
            _ if ambiguous => (
                "could have decimals or thousands",
                "remove thousands separators, or write another number of decimals",
            ),
            _ if cell.is_empty() => ("is empty", "fill it in or delete the row"),
            (Some(value), _) if value.abs() <= MAX_NUMBER => {
                ("has another decimal mark than the cells above", "use points or commas throughout")
            }
            (Some(value), _) if value.is_finite() => ("is past the limit of 1e15", "use a larger unit"),
            (Some(_), _) => ("is not a finite number", "correct it or delete the row"),
            (None, Origin::Csv { has_header: false, .. }) if row == 0 => {
                ("is not a number", "correct it or, if this line is a header, name its columns in the spec")
            }
            (None, _) if row == 0 => (
                "is not a number",
                "correct it, or keep one header row, or list the arms in a table's `columns`",
            ),
            (None, _) => ("is not a number", "write a plain number, TRUE or FALSE, or delete the row"),
        };
        self.refuse(row, column, problem, fix)
    }

    pub fn refuse_totals(&self, column: usize) -> DataError {
        let fix = "delete the last row or, if it is data, move it up";
        self.refuse(self.rows.len() - 1, column, "looks like part of a row of totals", fix)
    }

    /// An error that gives a cell's place and value, then the `problem` with it.
    pub fn refuse(&self, row: usize, column: usize, problem: &str, fix: &str) -> DataError {
        let cell = self.cell(row, column);
        let value = if cell.is_empty() { "the cell".to_owned() } else { quoted(&cell) };
        let name = &self.names[column];
        let name = if name.is_empty() { (column + 1).to_string() } else { quoted(name) };
        DataError::new(format!("{value} {problem}"), fix).at(format!("{}, column {name}", self.place(row)))
    }

    fn cell(&self, row: usize, column: usize) -> String {
        let cells = self.text(column).ok();
        cells.and_then(|cells| Some(clean(cells.get(self.rows[row])?).to_owned())).unwrap_or_default()
    }

    fn place(&self, row: usize) -> String {
        let above = self.rows[row];
        match &self.origin {
            Origin::Parquet => format!("row {}", above + 1),
            Origin::Csv { first_line, all, .. } => {
                let cells = all.iter().flat_map(|column| column.iter().take(above).flatten());
                let quoted_breaks: usize = cells.map(|cell| cell.matches('\n').count()).sum();
                format!("line {}", first_line + above + quoted_breaks)
            }
        }
    }
}

/// A cell without its padding, or the quotes that padding hid from the CSV parser.
#[inline]
pub(super) fn clean(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(cell, str::trim)
}

pub(super) fn check_size(rows: usize, columns: usize) -> Result<(), DataError> {
    // Room for an index column, and for the empty one that a trailing separator makes.
    if columns > MAX_ARMS + 2 {
        return Err(too_many_arms());
    }
    if rows.saturating_mul(columns) > MAX_CELLS {
        let problem = format!("{rows} rows of {columns} columns are past the limit of {MAX_CELLS} cells");
        return Err(DataError::new(problem, "keep fewer rows or columns"));
    }
    Ok(())
}

pub(super) fn too_many_arms() -> DataError {
    DataError::new(
        format!("the file has more than the limit of {MAX_ARMS} arms"),
        "check that a table's arms are its columns, and that a log's `arm` is not an id of each row",
    )
}
