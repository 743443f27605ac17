//! What a finished folder keeps so that it can be extended: each cell's totals, and then its [`Contents`].
//! The trials' rows are in its tables already.

use super::blocks::blocks;
use super::saved::{Saved, SavedWriter};
use super::{CellHash, ReadRows, Work};
use crate::error::{At, Error, Result};
use crate::results::tables::{Columns, Reader, Table, rows_from_tables};
use crate::results::totals::{Rows, Totals};
use crate::simd::InstructionSet;
use crate::spec::Study;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub const EXTEND_FILE: &str = "extend.bin";

#[derive(Serialize, Deserialize)]
struct Contents {
    trials: u64,
    detail: bool,
    keys: Vec<Option<CellHash>>,
    /// Prefix sums of the cells' arm counts, from 0 to the total over all cells.
    arm_starts: Vec<usize>,
    /// Ties the totals to the very files that hold their rows.
    tables_hash: [u8; 32],
}

fn hash_tables(folder: &Path, detail: bool) -> Result<[u8; 32]> {
    let mut hasher = blake3::Hasher::new();
    for table in [Table::Trials].into_iter().chain(detail.then_some(Table::Detail)) {
        let path = folder.join(table.file());
        hasher.update_reader(File::open(&path).at(&path)?).at(&path)?;
    }
    Ok(hasher.finalize().into())
}

pub struct ExtendWriter {
    folder: PathBuf,
    frames: SavedWriter,
}

impl ExtendWriter {
    pub fn create(folder: &Path) -> Result<Self> {
        Ok(Self { folder: folder.into(), frames: SavedWriter::create(&folder.join(EXTEND_FILE))? })
    }

    pub fn add(&mut self, totals: &Totals) -> Result<()> {
        self.frames.append(totals).map(drop)
    }

    /// Comes after the folder's tables are written.
    pub fn finish(mut self, study: &Study) -> Result<()> {
        let mut arm_starts = vec![0];
        for (index, cell) in study.cells.iter().enumerate() {
            arm_starts.push(arm_starts[index] + cell.environment.arm_count());
        }
        self.frames.append(&Contents {
            trials: study.trials,
            detail: study.detail,
            keys: study.cells.iter().map(|cell| CellHash::of(study, cell)).collect(),
            arm_starts,
            tables_hash: hash_tables(&self.folder, study.detail)?,
        })?;
        self.frames.sync()
    }
}

/// The rows of a finished run.
pub struct Finished {
    index: Contents,
    trials: Reader,
    detail: Option<Reader>,
}

impl Finished {
    /// The run and its totals, unless something is missing or damaged.
    fn open(folder: &Path) -> Option<(Self, Vec<Saved>)> {
        let (mut totals, _) = Saved::list(&folder.join(EXTEND_FILE)).ok()?;
        let index: Contents = totals.pop()?.read().ok()?;
        if totals.len() != index.keys.len() || hash_tables(folder, index.detail).ok()? != index.tables_hash {
            return None;
        }
        let open = |table: Table| Reader::open(folder.join(table.file()));
        let detail = index.detail.then(|| open(Table::Detail)).transpose().ok()?;
        Some((Self { trials: open(Table::Trials).ok()?, detail, index }, totals))
    }

    pub fn rows(&self, cell: usize, trials: Range<u64>) -> Result<Rows> {
        // For each trial, `trials` has one row for each cell, and `detail` has one for each arm of each cell.
        let rows = |of_earlier_cells: usize, of_this_cell: usize| {
            let row =
                |trial: u64| of_earlier_cells * self.index.trials as usize + trial as usize * of_this_cell;
            row(trials.start)..row(trials.end)
        };
        let (first_arm, end) = (self.index.arm_starts[cell], self.index.arm_starts[cell + 1]);
        let read = |table: &Reader, rows| Columns::from_frame(&table.rows(rows)?);
        let detail = self.detail.as_ref().map(|table| read(table, rows(first_arm, end - first_arm)));
        rows_from_tables(read(&self.trials, rows(cell, 1))?, detail.transpose()?).ok_or_else(|| {
            Error::Failed("the saved trials do not have the columns that they were written with".into())
        })
    }
}

impl Work<'_> {
    /// Reuses the trials of each cell that the finished run in `folder` shares with this study. Returns
    /// whether any of that run's saved work is damaged.
    pub fn extend(&mut self, folder: &Path, set: InstructionSet) -> bool {
        let Some((finished, totals)) = Finished::open(folder) else {
            return folder.join(EXTEND_FILE).exists();
        };
        let (finished, mut damaged) = (Arc::new(finished), false);
        let Contents { trials, ref keys, .. } = finished.index;
        // Totals cannot be split, so a finished run with more trials than this study cannot be reused.
        if trials > self.study.trials {
            return false;
        }
        let earlier: HashMap<_, _> =
            keys.iter().enumerate().filter_map(|(index, key)| Some(((*key)?, index))).collect();
        for (done, cell) in self.cells.iter_mut().zip(&self.study.cells) {
            let Some(&index) = done.key.and_then(|key| earlier.get(&key)) else { continue };
            if totals[index].is_sound() {
                let ranges = blocks(self.study, cell, set).map(|block| block.start..block.end.min(trials));
                let ranges = ranges.take_while(|range| !range.is_empty());
                let places = ranges.map(|range| {
                    let (finished, trials) = (finished.clone(), range.clone());
                    (range, Box::new(move || finished.rows(index, trials)) as ReadRows)
                });
                done.add_saved(totals[index].clone(), places);
            } else {
                damaged = true;
            }
        }
        damaged
    }
}
