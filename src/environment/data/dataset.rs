//! The chosen columns of a user's data, whatever their format.

use std::borrow::Cow;

use super::bad_cell::BadCell;
use super::cells::{Cells, retain};
use super::error::DataError;
use super::number::{DecimalMark, is_missing};
use super::{MAX_CELLS, MAX_NUMBER};
use crate::memory;

pub(super) struct Dataset {
    pub names: Vec<String>,
    pub chunks: Vec<RowChunk>,
    /// The decimal mark that is usual in this kind of file.
    pub mark: DecimalMark,
    pub has_header: bool,
}

/// Rows that were decoded together: a span of a CSV file's lines, or a Parquet row group.
pub(super) struct RowChunk {
    pub columns: Vec<Cells>,
    /// Where a person finds each row: its number, and what that counts, such as `line` or `a.parquet, row`.
    pub positions: Vec<u32>,
    pub unit: String,
}

impl RowChunk {
    /// Rows that follow `above` others in their file.
    pub fn numbered(columns: Vec<Cells>, above: usize, height: usize) -> Self {
        let positions = (above + 1..=above + height).map(|row| row as u32).collect();
        Self { columns, positions, unit: "row".into() }
    }
}

impl Dataset {
    pub fn new(names: Vec<String>, chunks: Vec<RowChunk>) -> Self {
        Self { names, chunks, mark: DecimalMark::Point, has_header: true }
    }

    pub fn height(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.positions.len()).sum()
    }

    /// Adds a column, given the number of rows above each chunk and in it, and gives its index.
    pub fn add_column(&mut self, name: &str, cells: impl Fn(usize, usize) -> Cells) -> usize {
        let mut above = 0;
        for chunk in &mut self.chunks {
            chunk.columns.push(cells(above, chunk.positions.len()));
            above += chunk.positions.len();
        }
        self.names.push(name.into());
        self.names.len() - 1
    }

    /// Drops the rows for which `keep` is false.
    pub fn retain(&mut self, mut keep: &[bool]) {
        for chunk in &mut self.chunks {
            let keep = keep.split_off(..chunk.positions.len()).expect("each row has a flag");
            chunk.columns.iter_mut().for_each(|cells| cells.retain(keep));
            retain(&mut chunk.positions, keep);
        }
    }

    /// A column's cells as text.
    pub fn text(&self, column: usize) -> impl Iterator<Item = Cow<'_, str>> {
        let chunks = self.chunks.iter().map(move |chunk| &chunk.columns[column]);
        chunks.flat_map(|cells| (0..cells.len()).map(|row| cells.text(row)))
    }

    /// The chunk that holds a row, and the row's index in it.
    pub fn locate(&self, mut row: usize) -> (&RowChunk, usize) {
        for chunk in &self.chunks {
            match row.checked_sub(chunk.positions.len()) {
                Some(rest) => row = rest,
                None => return (chunk, row),
            }
        }
        panic!("the row is past the last")
    }

    pub fn cell(&self, row: usize, column: usize) -> Cow<'_, str> {
        let (chunk, row) = self.locate(row);
        chunk.columns[column].text(row)
    }

    /// A column's cells as finite numbers, with `default` for those that are missing.
    pub fn parse(&self, column: usize, default: Option<f64>) -> Result<Vec<f64>, BadCell> {
        let bad = |row, is_ambiguous| BadCell { row, column, is_ambiguous };
        // One mark holds for a whole column, so that a 0,5 anywhere in it settles what 1,250 is.
        let otherwise = || self.parse_with(self.mark.other(), column, default);
        match self.parse_with(self.mark, column, default) {
            Ok((_, Some(grouped))) if otherwise().is_ok() => Err(bad(grouped, true)),
            Ok((values, _)) => Ok(values),
            Err(row) => otherwise().map(|(values, _)| values).map_err(|other| bad(row.max(other), false)),
        }
    }

    /// The numbers, with the first row that has a thousands separator. Or else the first row with no number.
    fn parse_with(
        &self,
        mark: DecimalMark,
        column: usize,
        default: Option<f64>,
    ) -> Result<(Vec<f64>, Option<usize>), usize> {
        let (mut numbers, mut grouped) = (Vec::with_capacity(self.height()), None);
        for cells in self.chunks.iter().map(|chunk| &chunk.columns[column]) {
            for row in 0..cells.len() {
                let value = match cells {
                    Cells::Numbers { values, .. } => Some(values[row]),
                    Cells::Text(cells) => {
                        let cell = cells.get(row);
                        // A group of thousands takes five bytes.
                        if cell.len() >= 5 && cell.as_bytes().contains(&(mark.other().symbol() as u8)) {
                            grouped.get_or_insert(numbers.len());
                        }
                        mark.parse(cell)
                    }
                };
                let value = value.filter(|value| value.abs() <= MAX_NUMBER);
                let value = value.or_else(|| default.filter(|_| is_missing(&cells.text(row))));
                // Adding zero turns -0 into 0, so that equal rewards have equal bits.
                numbers.push(value.ok_or(numbers.len())? + 0.0);
            }
        }
        Ok((numbers, grouped))
    }
}

/// Every format calls this before it decodes any cell.
pub(super) fn check_size(rows: usize, columns: usize) -> Result<(), DataError> {
    if rows.saturating_mul(columns.max(1)) > MAX_CELLS {
        let problem = format!("{rows} rows of {columns} columns are past the limit of {MAX_CELLS} cells");
        return Err(DataError::new(problem, "keep fewer rows or columns"));
    }
    // A cell is held as text and as a number. A log's row is then sorted by arm and by reward.
    check_memory(rows as u64 * (24 * columns as u64 + 80))
}

pub(super) fn check_memory(bytes: u64) -> Result<(), DataError> {
    memory::check(bytes)
        .map_err(|shortfall| DataError::new(format!("reading it {shortfall}"), "keep fewer rows or columns"))
}
