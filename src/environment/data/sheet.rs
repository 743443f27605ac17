//! The chosen columns of a file, whatever its format, and their cells as numbers or labels.

use std::fs;
use std::path::Path;

use polars::prelude::{DataType, Float64Chunked, Series, StringChunked};

use super::error::DataError;
use super::fault::Fault;
use super::number::Mark;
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
