//! Columns that a program holds in memory.

use super::cells::{Cells, TextCells};
use super::dataset::{Dataset, RowChunk, check_size};
use super::error::{DataError, quoted};
use super::header::{Selection, normalized};
use super::source::check_bytes;

/// Named columns of one length, for a `table` or `log` environment. They are read as a file's would be.
///
/// ```
/// use regret::{Data, Section, Spec};
///
/// let visits = Data::new().text("variant", ["a", "a", "b", "b"]).numbers("bought", [0.0, 1.0, 1.0, 1.0]);
/// let log = Section::kind("log").data(visits).set("arm", "variant").set("reward", "bought");
/// let study = Spec::new().trials(100).horizon(500).environment(log).strategy("thompson").resolve()?;
/// assert_eq!(study.cells()[0].arms(), 2);
/// # Ok::<(), regret::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Data(Vec<(String, ColumnValues)>);

#[derive(Debug, Clone)]
enum ColumnValues {
    Numbers(Vec<f64>),
    Text(Vec<String>),
}

impl Data {
    /// No columns yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a column of numbers. NaN stands for an empty cell.
    pub fn numbers(mut self, name: &str, values: impl IntoIterator<Item = f64>) -> Self {
        self.0.push((name.to_owned(), ColumnValues::Numbers(values.into_iter().collect())));
        self
    }

    /// Adds a column of text.
    pub fn text(mut self, name: &str, cells: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.0.push((name.to_owned(), ColumnValues::Text(cells.into_iter().map(Into::into).collect())));
        self
    }
}

pub(super) fn read(Data(columns): &Data, selection: Selection) -> Result<Dataset, DataError> {
    let names = Vec::from_iter(columns.iter().map(|(name, _)| normalized(name)));
    let chosen = selection.find(&names)?;
    let length = |column: usize| match &columns[column].1 {
        ColumnValues::Numbers(values) => values.len(),
        ColumnValues::Text(cells) => cells.len(),
    };
    let height = chosen.first().map_or(0, |&first| length(first));
    check_size(height, chosen.len())?;
    let copy = |&column: &usize| match &columns[column].1 {
        _ if length(column) != height => {
            let problem =
                format!("column {} has {} rows, not {height}", quoted(&names[column]), length(column));
            Err(DataError::new(problem, "give every column the same length"))
        }
        ColumnValues::Numbers(values) => Ok(Cells::numbers(values.clone())),
        ColumnValues::Text(cells) => {
            check_bytes(cells.iter().map(|cell| cell.len() as u64).sum())?;
            Ok(Cells::Text(TextCells::deduplicated(cells.iter().map(String::as_str))))
        }
    };
    let chunk = RowChunk::numbered(chosen.iter().map(copy).collect::<Result<_, _>>()?, 0, height);
    Ok(Dataset::new(chosen.iter().map(|&column| names[column].clone()).collect(), vec![chunk]))
}
