//! Telling a person which cell of a sheet is at fault, and why.

use super::MAX_NUMBER;
use super::error::{DataError, quoted};
use super::number::guess;
use super::sheet::{Origin, Sheet, clean};

/// A cell that gives no number, or that gives two.
pub(super) struct Fault {
    pub row: usize,
    pub column: usize,
    pub ambiguous: bool,
}

impl Sheet {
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
