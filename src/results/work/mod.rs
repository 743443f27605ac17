//! Which trials are done, where they are kept, and doing the rest.

mod blocks;
mod cell_hash;
#[cfg(feature = "polars")]
mod extend;
mod journal;
mod saved;
mod simulate;

pub use blocks::{Shard, block_size, effort};
pub use cell_hash::CellHash;
#[cfg(feature = "polars")]
pub use extend::{EXTEND_FILE, ExtendWriter};
pub use journal::{Journal, MOST_HELD_BYTES};

use super::measures::{self, Kept};
use super::tables::{Aggregates, Sink, trial_tables};
use super::totals::{Rows, Totals, TotalsLayout};
use crate::error::Result;
use crate::spec::Study;
use saved::Saved;
use std::collections::BTreeMap;
use std::mem::take;
use std::ops::Range;

/// The trials of a study that are done so far.
pub struct Work<'a> {
    study: &'a Study,
    cells: Vec<CellWork>,
    /// The memory held by trials that are not saved yet.
    held_bytes: usize,
}

/// One cell's finished trials. Each is counted once, in `held` or in one of `saved`.
#[derive(Default)]
struct CellWork {
    key: Option<CellHash>,
    held: Totals,
    held_rows: Vec<(Range<u64>, Rows)>,
    saved: Vec<Saved>,
    /// The key is the first trial of each range.
    saved_rows: BTreeMap<u64, (Range<u64>, ReadRows)>,
}

/// Fetches some trials' rows from where they are: memory, a journal or a finished folder's tables.
type ReadRows = Box<dyn FnOnce() -> Result<Rows> + Send + Sync>;

impl<'a> Work<'a> {
    pub fn new(study: &'a Study) -> Self {
        let done = |cell| CellWork { key: CellHash::of(study, cell), ..CellWork::default() };
        Self { study, cells: study.cells.iter().map(done).collect(), held_bytes: 0 }
    }

    /// How many trials were found saved.
    pub fn saved_trials(&self) -> u64 {
        self.cells
            .iter()
            .flat_map(|done| done.saved_rows.values())
            .map(|(trials, _)| trials.end - trials.start)
            .sum()
    }

    /// Gives `sink` a finished cell's rows of every table, and returns its totals.
    pub fn merge(&mut self, index: usize, sink: Sink) -> Result<Totals> {
        let (study, cell) = (self.study, &self.study.cells[index]);
        let layout = TotalsLayout::new(study, cell);
        let CellWork { held: mut totals, held_rows, saved, saved_rows: mut places, .. } =
            take(&mut self.cells[index]);
        for saved in saved {
            totals.merge(saved.read()?);
        }
        assert_eq!(totals.trials, study.trials, "each trial is counted once");
        for (trials, rows) in held_rows {
            places.insert(trials.start, (trials, Box::new(|| Ok(rows))));
        }

        let mut values = vec![Vec::new(); measures::all().count()];
        for (trials, read) in places.into_values() {
            let rows = read()?;
            let with_columns =
                measures::all().zip(&mut values).filter(|(measure, _)| measure.column.is_some());
            for ((measure, values), column) in with_columns.zip(&rows.measures) {
                if let Kept::Values = measure.kept {
                    values.extend(column.iter().filter(|value| !value.is_nan()));
                }
            }
            trial_tables(study, cell, trials, &rows, sink)?;
        }
        Aggregates { study, cell, layout, totals: &totals }.tables(values, sink)?;
        Ok(totals)
    }
}

impl CellWork {
    /// The ranges of `trials` that are not saved.
    fn missing(&self, trials: Range<u64>) -> Vec<Range<u64>> {
        let (mut gaps, mut end) = (Vec::new(), trials.end);
        let before_end = self.saved_rows.range(..trials.end).rev().map(|(_, (saved, _))| saved);
        for saved in before_end.take_while(|saved| saved.end > trials.start) {
            gaps.push(saved.end..end);
            end = saved.start;
        }
        gaps.push(trials.start..end);
        gaps.into_iter().rev().filter(|gap| !gap.is_empty()).collect()
    }

    fn add_saved(&mut self, totals: Saved, rows: impl IntoIterator<Item = (Range<u64>, ReadRows)>) {
        self.saved.push(totals);
        self.saved_rows.extend(rows.into_iter().map(|entry| (entry.0.start, entry)));
    }
}
