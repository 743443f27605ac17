//! Running a study, in memory or into a folder.

use super::budget::{Budget, Destination};
use super::folder::{Folder, Lock, Staging, Workspace};
use super::tables::Table;
use super::tally::{Layout, Rows, Tally, record};
use super::work::{Journal, Shard, Work};
use crate::engine::Simulation;
use crate::error::{Error, Result};
use crate::simd::InstructionSet;
use crate::spec::{Cell, Spec, Study};
use indicatif::HumanCount;
use polars::prelude::DataFrame;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::path::Path;
use std::time::Duration;

const MOST_THREADS: usize = 4096;

/// A study's tables, in memory.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Results {
    /// The spec, resolved.
    pub study: Study,
    /// A row for each recorded round of a cell.
    pub curves: DataFrame,
    /// A row for each arm at each recorded round.
    pub pulls: DataFrame,
    /// A row for each trial.
    pub trials: DataFrame,
    /// A row for each arm, at the horizon.
    pub arms: DataFrame,
    /// A row for each cell.
    pub summary: DataFrame,
    /// A row for each arm of each trial, where the spec asks for it.
    pub detail: Option<DataFrame>,
}

impl Spec {
    /// Runs the study on every core. A [`Runner`] has more choices.
    pub fn run(&self) -> Result<Results> {
        Runner::new().run(self)
    }
}

/// How to run a study. No choice here changes any value in its results.
#[derive(Debug, Clone)]
#[must_use]
pub struct Runner {
    threads: usize,
    set: Option<InstructionSet>,
    overwrite: bool,
    save_every: Duration,
}

/// What a run tells whoever is waiting for it.
pub enum Event {
    /// The share of the simulation that is done.
    Progress(f64),
    Note(String),
}

pub type Listener<'a> = &'a mut dyn FnMut(Event);

/// What trials are played on.
pub struct Machine {
    pub pool: ThreadPool,
    pub set: InstructionSet,
    pub budget: Budget,
}

/// A folder that a run has just filled. No other run can enter it until this is dropped.
pub struct Completed {
    pub folder: Folder,
    pub lock: Lock,
    /// The earlier files that the run took the place of, relative to the folder.
    pub displaced: Vec<String>,
}

impl Machine {
    /// Plays these trials of a cell on this thread.
    pub fn record(
        &self,
        study: &Study,
        cell: &Cell,
        trials: &[u64],
        progress: &mut dyn FnMut(u64) -> Result<()>,
    ) -> Result<(Tally, Rows)> {
        let simulation = Simulation::new(study, cell, self.set).within(self.budget.group_bytes);
        record(&simulation, &Layout::new(study, cell), trials, progress)
    }
}

impl Default for Runner {
    fn default() -> Self {
        Self { threads: 0, set: None, overwrite: false, save_every: Duration::from_secs(5) }
    }
}

impl Runner {
    /// A runner with the defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of threads. The default, 0, is one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// The instruction set. The default is [`InstructionSet::from_env`].
    pub fn instruction_set(self, set: InstructionSet) -> Self {
        Self { set: Some(set), ..self }
    }

    /// Whether a folder's other results are dropped. By default they move to `earlier/` inside it.
    pub fn overwrite(self, overwrite: bool) -> Self {
        Self { overwrite, ..self }
    }

    /// How often a run into a folder saves its finished trials. The default is five seconds.
    pub fn save_every(self, save_every: Duration) -> Self {
        Self { save_every, ..self }
    }

    /// Runs the study in memory.
    pub fn run(&self, spec: &Spec) -> Result<Results> {
        let study = spec.resolve()?;
        let mut work = Work::new(&study);
        work.simulate(&self.machine(&study, Destination::Memory)?, Shard::WHOLE, None, &mut drop)?;
        let mut tables = Table::ALL.map(|_| DataFrame::empty());
        for cell in 0..study.cells.len() {
            work.merge(cell, &mut |table, rows| {
                Ok(tables[table as usize].vstack_mut_owned(rows).map(drop)?)
            })?;
        }
        let [curves, pulls, trials, arms, summary, detail] =
            tables.map(|mut table| table.rechunk_mut().clone());
        Ok(Results { curves, pulls, trials, arms, summary, detail: study.detail.then_some(detail), study })
    }

    /// Runs the study into a results folder, playing only the trials that the folder lacks.
    pub fn run_into(&self, spec: &Spec, folder: impl AsRef<Path>) -> Result<Folder> {
        Ok(self.complete(&spec.resolve()?, folder.as_ref(), &mut drop)?.folder)
    }

    pub(crate) fn complete(&self, study: &Study, folder: &Path, listener: Listener) -> Result<Completed> {
        let machine = self.machine(study, Destination::Folder)?;
        let workspace = Workspace::alone(folder)?;
        let staging = Staging::begin(&workspace, study, self.overwrite)?;

        let mut work = Work::new(study);
        let damaged = work.extend(folder, machine.set);
        let leftovers = work.resume(workspace.path(), true)?;
        if damaged || leftovers.damaged {
            listener(Event::Note("Some saved work is damaged or cut short, and will be run again.".into()));
        }
        if work.saved_trials() > 0 {
            let (saved, all) = (work.saved_trials(), study.trials * study.cells.len() as u64);
            let [saved, all, new] = [saved, all, all - saved].map(HumanCount);
            listener(Event::Note(format!("Reusing {saved} of {all} trials; {new} to run.")));
        }
        let mut journal = Journal::new(workspace.path(), self.save_every);
        work.simulate(&machine, Shard::WHOLE, Some(&mut journal), listener)?;
        if journal.is_due(0) {
            work.save(&mut journal)?;
        }

        let published = staging.publish(work, &machine)?;
        if let Some(earlier) = published.earlier {
            listener(Event::Note(format!("Moved the earlier results to {}.", earlier.display())));
        }
        if journal.clear(leftovers, !self.overwrite)? {
            let place = workspace.path().display();
            listener(Event::Note(format!(
                "Kept another study's unfinished work in {place}; --overwrite drops it."
            )));
        }
        workspace.tidy();
        Ok(Completed { folder: Folder::open(folder)?, lock: workspace.lock, displaced: published.displaced })
    }

    /// Plays and saves what one shard is missing, and returns how many trials that was.
    pub(crate) fn run_shard(
        &self,
        study: &Study,
        folder: &Path,
        shard: Shard,
        listener: Listener,
    ) -> Result<u64> {
        let machine = self.machine(study, Destination::Journal)?;
        let workspace = Workspace::shared(folder)?;
        let mut work = Work::new(study);
        work.extend(folder, machine.set);
        // The merge checks every journal. If each shard did too, the reading would grow as their square.
        work.resume(workspace.path(), false)?;
        let mut journal = Journal::new(workspace.path(), self.save_every);
        let trials = work.simulate(&machine, shard, Some(&mut journal), listener)?;
        work.save(&mut journal)?;
        Ok(trials)
    }

    /// Starts as many of the threads as the study leaves memory for.
    pub(super) fn machine(&self, study: &Study, destination: Destination) -> Result<Machine> {
        if self.threads > MOST_THREADS {
            return Err(Error::Input(format!(
                "{} threads are too many: the most is {MOST_THREADS}",
                self.threads
            )));
        }
        let set = self.set.map_or_else(InstructionSet::from_env, Ok)?;
        let start = |threads| {
            let pool = ThreadPoolBuilder::new().num_threads(threads).build();
            pool.map_err(|error| Error::Failed(format!("cannot start threads: {error}")))
        };
        let pool = start(self.threads)?;
        let budget = Budget::fit(study, destination, pool.current_num_threads(), set)?;
        let pool = if budget.threads < pool.current_num_threads() { start(budget.threads)? } else { pool };
        Ok(Machine { pool, set, budget })
    }
}
