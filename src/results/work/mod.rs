//! Which trials are done, where they are kept, and doing the rest.

mod blocks;
mod extend;
mod frame;
mod journal;
mod key;
mod simulate;

pub use blocks::{Shard, block_size, effort};
pub use extend::{EXTEND_FILE, ExtendWriter};
pub use journal::{Journal, MOST_HELD_BYTES};
pub use key::Key;

use super::tables::{Sink, Totals, trial_frames};
use super::tally::{Layout, Rows, Tally};
use crate::error::Result;
use crate::spec::Study;
use extend::Finished;
use frame::Frame;
use polars::prelude::Float64Chunked;
use std::collections::BTreeMap;
use std::mem::take;
use std::ops::Range;
use std::sync::Arc;

/// The trials of a study that are done so far.
pub struct Work<'a> {
    study: &'a Study,
    cells: Vec<Done>,
    /// The memory held by trials that are not saved yet.
    held_bytes: usize,
}

/// One cell's finished trials. Each is in just one tally and one set of rows.
#[derive(Default)]
struct Done {
    key: Option<Key>,
    held: Tally,
    held_rows: Vec<(Range<u64>, Rows)>,
    saved: Vec<Frame>,
    /// By the first trial.
    saved_rows: BTreeMap<u64, (Range<u64>, Place)>,
}

/// Where some rows are.
enum Place {
    Memory(Rows),
    Journal(Frame),
    /// In a finished folder's tables, under this cell.
    Tables(Arc<Finished>, usize),
}

impl<'a> Work<'a> {
    pub fn new(study: &'a Study) -> Self {
        let done = |cell| Done { key: Key::of(study, cell), ..Done::default() };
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

    /// Gives `sink` a finished cell's rows of every table, and returns its tally.
    pub fn merge(&mut self, index: usize, sink: Sink) -> Result<Tally> {
        let (study, cell) = (self.study, &self.study.cells[index]);
        let layout = Layout::new(study, cell);
        let Done { held: mut tally, held_rows, saved, saved_rows: mut places, .. } =
            take(&mut self.cells[index]);
        for frame in saved {
            tally.merge(frame.read()?);
        }
        assert_eq!(tally.trials, study.trials, "each trial is counted once");
        places.extend(
            held_rows.into_iter().map(|(trials, rows)| (trials.start, (trials, Place::Memory(rows)))),
        );

        let (mut regrets, mut stop_rounds) = (Vec::with_capacity(study.trials as usize), Vec::new());
        for (trials, place) in places.into_values() {
            let rows = match place {
                Place::Memory(rows) => rows,
                Place::Journal(frame) => frame.read()?,
                Place::Tables(finished, cell) => finished.rows(cell, trials.clone())?,
            };
            regrets.extend(rows.trials.iter().map(|row| row.regret));
            stop_rounds.extend(rows.trials.iter().filter_map(|row| Some(row.stop_round? as f64)));
            trial_frames(study, cell, trials, &rows, sink)?;
        }
        let [regrets, stop_rounds] =
            [regrets, stop_rounds].map(|values| Float64Chunked::from_vec("".into(), values));
        Totals { study, cell, layout, tally: &tally, regrets, stop_rounds }.frames(sink)?;
        Ok(tally)
    }
}

impl Done {
    /// The stretches of `trials` that are not saved.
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

    fn add_saved(&mut self, tally: Frame, rows: impl IntoIterator<Item = (Range<u64>, Place)>) {
        self.saved.push(tally);
        self.saved_rows.extend(rows.into_iter().map(|entry| (entry.0.start, entry)));
    }
}
