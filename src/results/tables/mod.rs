//! The tables: their columns, their Parquet files and the hashes of their values.

mod digest;
mod reader;
mod totals;
mod trials;
mod writer;

pub use digest::Digest;
pub use reader::Reader;
pub use totals::Totals;
pub use trials::{rows_from_frames, trial_frames};
pub use writer::{RUN_KEY, write_tables};

use crate::error::Result;
use crate::spec::{Cell, Study};
use polars::prelude::{
    Column, DataFrame, DataType, Float64Chunked, Int64Chunked, IntoColumn, NewChunkedArray, Scalar,
};

/// Tables are built, written and read this many rows at a time, which bounds memory.
const CHUNK: usize = 1 << 16;

/// A table of results. Each lists the cells in the study's order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Table {
    /// A row for each recorded round of a cell.
    Curves,
    /// A row for each arm at each recorded round.
    Pulls,
    /// A row for each trial.
    Trials,
    /// A row for each arm, at the horizon.
    Arms,
    /// A row for each cell.
    Summary,
    /// A row for each arm of each trial, where the spec has `detail = true`.
    Detail,
}

/// Takes the next rows of a table.
pub type Sink<'a> = &'a mut dyn FnMut(Table, DataFrame) -> Result<()>;

impl Table {
    /// Every table.
    pub const ALL: [Self; 6] =
        [Self::Curves, Self::Pulls, Self::Trials, Self::Arms, Self::Summary, Self::Detail];

    /// The table's name, which is the stem of its file's.
    pub fn name(self) -> &'static str {
        match self {
            Self::Curves => "curves",
            Self::Pulls => "pulls",
            Self::Trials => "trials",
            Self::Arms => "arms",
            Self::Summary => "summary",
            Self::Detail => "detail",
        }
    }

    pub(crate) fn file(self) -> String {
        format!("{}.parquet", self.name())
    }

    /// The tables that a study has.
    pub(crate) fn of(study: &Study) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|&table| study.detail || table != Self::Detail)
    }

    /// The key of the spec that most decides the table's size.
    pub(crate) fn size_key(self) -> &'static str {
        match self {
            Self::Curves | Self::Pulls => "record",
            Self::Trials => "trials",
            Self::Arms => "arms",
            Self::Summary => "variables",
            Self::Detail => "detail",
        }
    }

    /// About how many values a cell has, with each piece of text counted as two.
    pub(crate) fn values(self, study: &Study, cell: &Cell) -> u64 {
        let columns = match self {
            Self::Curves => 13,
            Self::Summary => 30,
            Self::Pulls | Self::Trials | Self::Arms | Self::Detail => 7,
        };
        (self.height(study, cell) * (4 + study.swept.len() + columns)) as u64
    }

    /// How many rows a cell has.
    pub(crate) fn height(self, study: &Study, cell: &Cell) -> usize {
        let rounds = || study.record.rounds(cell.environment.horizon).len();
        let arms = cell.environment.arm_count();
        match self {
            Self::Curves => rounds(),
            Self::Pulls => rounds() * arms,
            Self::Trials => study.trials as usize,
            Self::Arms => arms,
            Self::Summary => 1,
            Self::Detail => study.trials as usize * arms,
        }
    }
}

/// Puts a cell's labels and swept values before `columns`.
fn labelled(study: &Study, cell: &Cell, columns: Vec<Column>) -> Result<DataFrame> {
    let height = columns[0].len();
    let repeat = |name: &str, value| Column::new_scalar(name.into(), value, height);
    let text = |label: &str| Scalar::from(polars::prelude::PlSmallStr::from(label));
    let labels = [
        repeat("environment", text(&cell.environment_label.full)),
        repeat("strategy", text(&cell.strategy_label.full)),
    ];
    let swept = study.swept.iter().zip(&cell.swept);
    let swept = swept.map(|(name, &value)| repeat(name, Scalar::new(DataType::Float64, value.into())));
    Ok(DataFrame::new(height, labels.into_iter().chain(swept).chain(columns).collect())?)
}

fn floats<T: Into<Option<f64>>>(name: &str, values: impl IntoIterator<Item = T>) -> Column {
    Float64Chunked::from_iter_options(name.into(), values.into_iter().map(Into::into)).into_column()
}

/// Integers are signed, since R has no others and differences of unsigned ones wrap around.
fn integers<T: Into<Option<u64>>>(name: &str, values: impl IntoIterator<Item = T>) -> Column {
    let signed = values.into_iter().map(|value| value.into().map(u64::cast_signed));
    Int64Chunked::from_iter_options(name.into(), signed).into_column()
}
