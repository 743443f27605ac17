//! The tables: their columns, their Parquet files and the hashes of their values.

mod aggregates;
mod columns;
mod digest;
#[cfg(feature = "polars")]
mod parquet;
mod trials;

pub use aggregates::Aggregates;
pub use columns::{Column, Columns, NO_INTEGER, Values};
pub use digest::Digest;
#[cfg(feature = "polars")]
pub use parquet::{RUN_KEY, Reader, write_tables};
pub use trials::{rows_from_tables, trial_tables};

use super::measures;
use crate::error::Result;
use crate::spec::{Cell, Study};
use std::borrow::Cow;
use std::iter::repeat_n;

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
pub type Sink<'a> = &'a mut dyn FnMut(Table, Columns) -> Result<()>;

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
            Self::Summary => 22 + measures::all().map(|measure| measure.summary.len()).sum::<usize>(),
            Self::Trials => 1 + measures::with_columns().count(),
            Self::Pulls | Self::Arms | Self::Detail => 7,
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
fn labelled(study: &Study, cell: &Cell, mut columns: Vec<Column>) -> Columns {
    let height = columns[0].values.len();
    for column in &mut columns {
        if let Cow::Owned(name) = study.result_column(&column.name) {
            column.name = name.into();
        }
    }
    let labels = [
        Column::repeated_text("environment", Some(&cell.environment_label.full), height),
        Column::repeated_text("strategy", Some(&cell.strategy_label.full), height),
    ];
    let swept =
        study.swept.iter().enumerate().map(|(place, name)| match study.swept_over_words.contains(&place) {
            true => Column::repeated_text(name, cell.swept_words.get(&place).map(String::as_str), height),
            false => Column::floats(name, repeat_n(cell.swept[place], height)),
        });
    Columns(labels.into_iter().chain(swept).chain(columns).collect())
}
