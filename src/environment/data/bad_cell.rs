//! Telling a person which cell is wrong, and why.

use super::MAX_NUMBER;
use super::dataset::Dataset;
use super::error::{DataError, quoted};
use super::number::guess;

/// A cell that gives no number, or that gives two.
#[derive(Clone, Copy)]
pub(super) struct BadCell {
    pub row: usize,
    pub column: usize,
    pub is_ambiguous: bool,
}

impl Dataset {
    /// A column's cells as finite numbers.
    pub fn numbers(&self, column: usize) -> Result<Vec<f64>, DataError> {
        self.parse(column, None).map_err(|bad| self.explain(bad, "write a plain number, or delete the row"))
    }

    /// `text_fix` is the advice for a cell that holds text.
    pub fn explain(&self, BadCell { row, column, is_ambiguous }: BadCell, text_fix: &str) -> DataError {
        let cell = self.cell(row, column);
        let (problem, fix) = match guess(&cell) {
            _ if is_ambiguous => (
                "could have decimals or thousands",
                "remove thousands separators, or write another number of decimals",
            ),
            _ if cell.is_empty() => ("is empty", "fill it in or delete the row"),
            Some(value) if value.abs() <= MAX_NUMBER => {
                ("has another decimal mark than the cells above", "use points or commas throughout")
            }
            Some(value) if value.is_finite() => ("is past the limit of 1e15", "use a larger unit"),
            Some(_) => ("is not a finite number", "correct it or delete the row"),
            None if row == 0 && !self.has_header => {
                ("is not a number", "correct it or, if this line is a header, name its columns in the spec")
            }
            None => ("is not a number", text_fix),
        };
        self.refuse(row, column, problem, fix)
    }

    pub fn refuse_totals(&self, column: usize) -> DataError {
        let fix = "delete the last row or, if it is data, move it up";
        self.refuse(self.height() - 1, column, "looks like part of a row of totals", fix)
    }

    /// An error that gives a cell's place and value, then the `problem` with it.
    pub fn refuse(&self, row: usize, column: usize, problem: &str, fix: &str) -> DataError {
        let cell = self.cell(row, column);
        let value = if cell.is_empty() { "the cell".to_owned() } else { quoted(&cell) };
        let name = &self.names[column];
        let name = if name.is_empty() { (column + 1).to_string() } else { quoted(name) };
        let (chunk, row) = self.locate(row);
        let place = format!("{} {}, column {name}", chunk.unit, chunk.positions[row]);
        DataError::new(format!("{value} {problem}"), fix).at(place)
    }
}
