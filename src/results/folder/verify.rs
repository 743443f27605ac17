//! Running a folder's study again, and comparing the values.

use super::Folder;
use crate::error::{At, Error, Result};
use crate::results::budget::Destination;
use crate::results::nulls::Wanted;
use crate::results::runner::{Listener, Runner, Workers};
use crate::results::tables::{Columns, Table, Values, trial_tables};
use crate::results::totals::Rows;
use crate::results::work::{Journal, Shard, Work};
use crate::results::{Replay, Run};
use crate::spec::Study;
use itertools::Itertools;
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
    /// Runs a folder's study again and compares every value. Returns how many trials were played; a difference is
    /// an error. Cells with a strategy of your own are skipped, unless [`Runner::policies_of`] gave it.
    pub fn verify(&self, folder: impl AsRef<Path>) -> Result<u64> {
        self.verify_trials(folder.as_ref(), None)
    }

    /// As [`Runner::verify`], but plays only so many `trials` of each cell, and checks the rest by their hashes.
    pub fn verify_sample(&self, folder: impl AsRef<Path>, trials: u64) -> Result<u64> {
        if trials == 0 {
            return Err(Error::Input("a sample must have at least 1 trial".into()));
        }
        self.verify_trials(folder.as_ref(), Some(trials))
    }

    fn verify_trials(&self, path: &Path, sample: Option<u64>) -> Result<u64> {
        let listener = &self.listener;
        let folder = Folder::open_edited(path)?;
        if folder.other_engine().is_some() {
            folder.check_hashes()?;
            listener.note("The tables match the manifest's hashes.");
        }
        let mut study = folder.runnable_study()?;
        self.supply_policies(&mut study)?;
        let custom = study.cells.iter().filter(|cell| cell.strategy.lacks_code());
        for label in custom.map(|cell| &cell.strategy_label.full).unique() {
            listener.note(&format!("Skipped `{label}`: only a program that has this policy can run it."));
        }
        let numbers = study.cells.iter().positions(|cell| !cell.strategy.lacks_code()).collect_vec();
        study.cells.retain(|cell| !cell.strategy.lacks_code());

        let workers = self.workers(&study, Destination::Folder)?;
        let wanted = if sample.is_some() { Wanted::Thresholds } else { Wanted::ThresholdsAndRates };
        let (study, listener) = &workers.with_nulls(&study, wanted, listener)?;
        let mut check = Check { folder: &folder, study, numbers, workers: &workers, moved: BTreeSet::new() };
        let trials = sample.map_or(study.trials, |sample| sample.min(study.trials));
        match sample {
            Some(_) => check.sample(trials, listener)?,
            None => check.everything(listener)?,
        }
        folder.check_hashes()?;
        check.refuse_moved_cells()?;
        Ok(trials * study.cells.len() as u64)
    }
}

impl Runner {
    /// One trial of a finished run, to play again round by round. Cells count from 0, in the order of the summary.
    ///
    /// A folder's cell is refused if its values have moved: in a later engine, or with another version of a policy.
    pub fn replay(&self, run: &dyn Run, cell: usize, trial: u64) -> Result<Replay> {
        let mut study = run.folder().map_or_else(|| Ok(run.study().clone()), Folder::runnable_study)?;
        self.supply_policies(&mut study)?;
        // The summary has the threshold, which saves calibrating it again.
        if let Some(calibrated) =
            study.cells.get_mut(cell).filter(|cell| cell.strategy.false_positives().is_some())
        {
            let name = &*run.study().result_column("stop_threshold");
            let threshold = run.read_column(Table::Summary, cell, name)?.column(name)?.f64()?.get(0);
            threshold.into_iter().for_each(|threshold| calibrated.strategy.calibrate(threshold));
        }
        let replay = Replay::new(study, cell, trial)?;
        if let Some(folder) = run
            .folder()
            .filter(|folder| folder.other_engine().is_some() || replay.cell().strategy.is_custom())
        {
            folder.refuse_if_moved(replay.study(), cell, trial)?;
        }
        Ok(replay)
    }
}

impl Folder {
    /// As [`Runner::replay`].
    pub fn replay(&self, cell: usize, trial: u64) -> Result<Replay> {
        Runner::new().replay(self, cell, trial)
    }

    /// `study` has that one cell alone.
    fn refuse_if_moved(&self, study: &Study, cell: usize, trial: u64) -> Result<()> {
        let workers = &Runner::new().threads(1).workers(study, Destination::Folder)?;
        let first = trial - trial % WITNESSES;
        let trials = Vec::from_iter(first..study.trials.min(first + WITNESSES));
        let (_, rows) = workers.record(study, &study.cells[0], &trials, &mut |_| Ok(()))?;
        let mut check = Check { folder: self, study, numbers: vec![cell], workers, moved: BTreeSet::new() };
        check.compare_trials(0, &trials, &rows)?;
        check.refuse_moved_cells()
    }
}

struct Check<'a> {
    folder: &'a Folder,
    study: &'a Study,
    /// The number in the folder of each of the study's cells.
    numbers: Vec<usize>,
    workers: &'a Workers,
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
        let cells = if all == 1 { "this cell".into() } else { format!("{moved} of the {all} cells checked") };
        Err(Error::Failed(format!("{origin}. Values have moved in {cells}:{named}{more}{rest}")))
    }

    fn everything(&mut self, listener: &Listener) -> Result<()> {
        // The journal only bounds memory here, and the folder may be read-only.
        let scratch = tempfile::tempdir().at(&std::env::temp_dir())?;
        let mut journal = Journal::new(scratch.path(), Duration::MAX);
        let mut work = Work::new(self.study);
        work.simulate(self.workers, Shard::WHOLE, Some(&mut journal), listener)?;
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
    fn sample(&mut self, count: u64, listener: &Listener) -> Result<()> {
        let (study, threads) = (self.study, self.workers.pool.current_num_threads());
        let spread = |index| (u128::from(index) * u128::from(study.trials) / u128::from(count)) as u64;
        let trials = (0..count).map(spread).collect_vec();
        let groups = (0..study.cells.len()).cartesian_product(trials.chunks(SAMPLE_GROUP)).collect_vec();
        for (turn, batch) in groups.chunks(threads).enumerate() {
            let play =
                |&(cell, trials)| self.workers.record(study, &study.cells[cell], trials, &mut |_| Ok(()));
            let played: Vec<_> =
                self.workers.pool.install(|| batch.par_iter().map(play).collect::<Result<_>>())?;
            for (&(cell, trials), (_, rows)) in batch.iter().zip(played) {
                self.compare_trials(cell, trials, &rows)?;
            }
            listener.progress((turn * threads + batch.len()) as f64 / groups.len() as f64)?;
        }
        Ok(())
    }

    /// These trials are not neighbours in the tables, so each is compared alone.
    fn compare_trials(&mut self, cell: usize, trials: &[u64], rows: &Rows) -> Result<()> {
        let (study, mut seen) = (self.study, Table::ALL.map(|_| 0));
        trial_tables(study, &study.cells[cell], trials.iter().copied(), rows, &mut |table, fresh| {
            let each = table.height(study, &study.cells[cell]) / study.trials as usize;
            for start in (0..fresh.height()).step_by(each) {
                let trial = trials[seen[table as usize]];
                seen[table as usize] += 1;
                self.compare(table, cell, trial as usize * each, &fresh.slice(start..start + each))?;
            }
            Ok(())
        })
    }

    /// Compares `fresh` with the cell's stored rows from `first` on.
    fn compare(&mut self, table: Table, cell: usize, first: usize, fresh: &Columns) -> Result<()> {
        let stored = self.folder.read_within(table, self.numbers[cell], first..first + fresh.height())?;
        let path = self.folder.path().join(table.file());
        // A later release may have more columns.
        let comparable = stored.0.iter().filter(|column| self.folder.has_column(&column.name));
        let Some(pairs) =
            comparable.map(|column| Some((column, fresh.get(&column.name)?))).collect::<Option<Vec<_>>>()
        else {
            return Err(Error::Failed(format!(
                "{} has a column that this release does not write",
                path.display()
            )));
        };
        let differences = pairs
            .iter()
            .filter_map(|(stored, fresh)| Some((first_difference(&stored.values, fresh)?, stored, fresh)));
        let Some((row, stored, values)) = differences.min_by_key(|difference| difference.0) else {
            return Ok(());
        };
        if self.folder.other_engine().is_some() {
            self.moved.insert(cell);
            return Ok(());
        }

        let cell = &self.study.cells[cell];
        let place = ["trial", "round", "arm"]
            .into_iter()
            .filter_map(|name| Some(format!(", {name} {}", fresh.get(name)?.show(row))));
        Err(Error::Failed(format!(
            "{} differs at environment `{}`, strategy `{}`{}: `{}` is {}, but running again gives {}",
            path.display(),
            cell.environment_label.full,
            cell.strategy_label.full,
            place.format(""),
            stored.name,
            stored.values.show(row),
            values.show(row),
        )))
    }
}

fn first_difference(stored: &Values, fresh: &Values) -> Option<usize> {
    let differs_by = |rows| stored.slice(0..rows) != fresh.slice(0..rows);
    (stored != fresh).then(|| Vec::from_iter(1..=fresh.len()).partition_point(|&rows| !differs_by(rows)))
}
