//! Running a folder's study again, and comparing the values.

use super::budget::Destination;
use super::folder::Folder;
use super::runner::{Event, Listener, Machine, Runner};
use super::tables::{Table, trial_frames};
use super::tally::Rows;
use super::work::{Journal, Shard, Work};
use crate::error::{At, Error, Result};
use crate::spec::Study;
use itertools::Itertools;
use polars::prelude::{Column, DataFrame};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

/// How many sampled trials a thread plays at once.
const SAMPLE_GROUP: usize = 64;
/// How many trials must agree before a cell from an earlier engine is replayed.
const WITNESSES: u64 = 16;
const MOST_CELLS_NAMED: usize = 50;

impl Runner {
    /// Checks every value in a folder, or with `sample` so many trials of each cell and the hashes of
    /// the rest. Returns how many trials were played; a difference is an error.
    pub(crate) fn verify(&self, path: &Path, sample: Option<u64>, listener: Listener) -> Result<u64> {
        let folder = Folder::open_edited(path)?;
        if folder.other_engine().is_some() {
            folder.check_hashes()?;
            listener(Event::Note("The tables match the manifest's hashes.".into()));
        }
        let mut study = folder.runnable_study()?;
        let custom = study.cells.iter().filter(|cell| cell.strategy.is_custom());
        for label in custom.map(|cell| &cell.strategy_label.full).unique() {
            listener(Event::Note(format!(
                "Skipped `{label}`: only its own program can run a strategy in Rust."
            )));
        }
        let numbers = study.cells.iter().positions(|cell| !cell.strategy.is_custom()).collect_vec();
        study.cells.retain(|cell| !cell.strategy.is_custom());

        let machine = self.machine(&study, Destination::Folder)?;
        let mut check =
            Check { folder: &folder, study: &study, numbers, machine: &machine, moved: BTreeSet::new() };
        let trials = sample.map_or(study.trials, |sample| sample.min(study.trials));
        match sample {
            Some(_) => check.sample(trials, listener)?,
            None => check.everything(listener)?,
        }
        folder.check_hashes()?;
        check.refuse_moved_cells()?;
        Ok(trials * study.cells.len() as u64)
    }

    /// Refuses a trial of `study`, which is the folder's, if this engine would play it differently.
    pub(crate) fn check_replayable(
        &self,
        folder: &Folder,
        study: &Study,
        cell: usize,
        trial: u64,
    ) -> Result<()> {
        if folder.other_engine().is_none() {
            return Ok(());
        }
        let study = &Study { cells: vec![study.cells[cell].clone()], ..study.clone() };
        let machine = &self.machine(study, Destination::Folder)?;
        let first = trial - trial % WITNESSES;
        let trials = Vec::from_iter(first..study.trials.min(first + WITNESSES));
        let (_, rows) = machine.record(study, &study.cells[0], &trials, &mut |_| Ok(()))?;
        let mut check = Check { folder, study, numbers: vec![cell], machine, moved: BTreeSet::new() };
        check.compare_trials(0, &trials, &rows)?;
        check.refuse_moved_cells()
    }
}

struct Check<'a> {
    folder: &'a Folder,
    study: &'a Study,
    /// The number in the folder of each of the study's cells.
    numbers: Vec<usize>,
    machine: &'a Machine,
    /// The cells that differ, in a folder from an earlier engine. In any other, a difference is an error.
    moved: BTreeSet<usize>,
}

impl Check<'_> {
    fn refuse_moved_cells(&self) -> Result<()> {
        let Some(origin) = self.folder.other_engine().filter(|_| !self.moved.is_empty()) else {
            return Ok(());
        };
        let name = |&cell: &usize| {
            let cell = &self.study.cells[cell];
            format!(
                "\n  environment `{}`, strategy `{}`",
                cell.environment_label.full, cell.strategy_label.full
            )
        };
        let named = self.moved.iter().take(MOST_CELLS_NAMED).map(name).join("");
        let more = if self.moved.len() > MOST_CELLS_NAMED { "\n  ..." } else { "" };
        let (moved, all) = (self.moved.len(), self.study.cells.len());
        let rest = if moved < all {
            format!("\nThe other {} ran again to the same values.", all - moved)
        } else {
            String::new()
        };
        Err(Error::Failed(format!(
            "{origin}. Values have moved in {moved} of the {all} cells checked:{named}{more}{rest}"
        )))
    }

    fn everything(&mut self, listener: Listener) -> Result<()> {
        // The journal only bounds memory here, and the folder may be read-only.
        let scratch = tempfile::tempdir().at(&std::env::temp_dir())?;
        let mut journal = Journal::new(scratch.path(), Duration::MAX);
        let mut work = Work::new(self.study);
        work.simulate(self.machine, Shard::WHOLE, Some(&mut journal), listener)?;
        for cell in 0..self.study.cells.len() {
            let mut seen = Table::ALL.map(|_| 0);
            work.merge(cell, &mut |table, rows| {
                let first = seen[table as usize];
                seen[table as usize] += rows.height();
                self.compare(table, cell, first, &rows)
            })?;
        }
        Ok(())
    }

    /// The trials are spread evenly over each cell.
    fn sample(&mut self, count: u64, listener: Listener) -> Result<()> {
        let (study, threads) = (self.study, self.machine.pool.current_num_threads());
        let spread = |index| (u128::from(index) * u128::from(study.trials) / u128::from(count)) as u64;
        let trials = (0..count).map(spread).collect_vec();
        let groups = (0..study.cells.len()).cartesian_product(trials.chunks(SAMPLE_GROUP)).collect_vec();
        for (turn, batch) in groups.chunks(threads).enumerate() {
            let play =
                |&(cell, trials)| self.machine.record(study, &study.cells[cell], trials, &mut |_| Ok(()));
            let played: Vec<_> =
                self.machine.pool.install(|| batch.par_iter().map(play).collect::<Result<_>>())?;
            for (&(cell, trials), (_, rows)) in batch.iter().zip(played) {
                self.compare_trials(cell, trials, &rows)?;
            }
            listener(Event::Progress((turn * threads + batch.len()) as f64 / groups.len() as f64));
        }
        Ok(())
    }

    /// These trials are not neighbours in the tables, so each is compared alone.
    fn compare_trials(&mut self, cell: usize, trials: &[u64], rows: &Rows) -> Result<()> {
        let (study, mut seen) = (self.study, Table::ALL.map(|_| 0));
        trial_frames(study, &study.cells[cell], trials.iter().copied(), rows, &mut |table, fresh| {
            let each = table.height(study, &study.cells[cell]) / study.trials as usize;
            for start in (0..fresh.height()).step_by(each) {
                let trial = trials[seen[table as usize]];
                seen[table as usize] += 1;
                self.compare(table, cell, trial as usize * each, &fresh.slice(start as i64, each))?;
            }
            Ok(())
        })
    }

    /// Compares `fresh` with the cell's stored rows from `first` on.
    fn compare(&mut self, table: Table, cell: usize, first: usize, fresh: &DataFrame) -> Result<()> {
        let stored = self.folder.read_within(table, self.numbers[cell], first..first + fresh.height())?;
        let path = self.folder.path().join(table.file());
        let comparable = |frame: &DataFrame| {
            let names = frame.get_column_names().into_iter().filter(|name| self.folder.has_column(name));
            frame.select(names.cloned().collect_vec())
        };
        let (stored, fresh) = (comparable(&stored)?, comparable(fresh)?);
        if stored.schema() != fresh.schema() {
            return Err(Error::Failed(format!(
                "{} does not have the columns that it was written with",
                path.display()
            )));
        }
        let pairs = stored.columns().iter().zip(fresh.columns());
        let differences =
            pairs.filter_map(|(stored, fresh)| Some((first_difference(stored, fresh)?, stored, fresh)));
        let Some((row, stored, column)) = differences.min_by_key(|difference| difference.0) else {
            return Ok(());
        };
        if self.folder.other_engine().is_some() {
            self.moved.insert(cell);
            return Ok(());
        }

        let cell = &self.study.cells[cell];
        let place = ["trial", "round", "arm"]
            .into_iter()
            .filter_map(|name| Some(format!(", {name} {}", value(fresh.column(name).ok()?, row))));
        Err(Error::Failed(format!(
            "{} differs at environment `{}`, strategy `{}`{}: `{}` is {}, but running again gives {}",
            path.display(),
            cell.environment_label.full,
            cell.strategy_label.full,
            place.format(""),
            column.name(),
            value(stored, row),
            value(column, row),
        )))
    }
}

fn first_difference(stored: &Column, fresh: &Column) -> Option<usize> {
    if stored.equals_missing(fresh) {
        return None;
    }
    (0..fresh.len()).find(|&row| stored.get(row).ok() != fresh.get(row).ok())
}

/// A value with all of its digits.
fn value(column: &Column, row: usize) -> String {
    match column.f64().ok().and_then(|floats| floats.get(row)) {
        Some(float) => format!("{float:?}"),
        None => column.get(row).map(|value| value.to_string()).unwrap_or_default(),
    }
}
