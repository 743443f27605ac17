//! Playing the missing trials on every thread, while the caller's thread gathers and saves them.

use super::blocks::{Task, effort};
use super::{Journal, Shard, Work};
use crate::error::{Error, Result};
use crate::results::runner::{Listener, Workers};
use crate::results::totals::{Rows, Totals};
use crate::spec::Study;
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

/// How often to report progress, and to check whether a save is due.
const TICK: Duration = Duration::from_millis(100);
/// The value of the progress counter when all the work is done.
const ALL_PROGRESS: f64 = (1u64 << 60) as f64;

type Played = Result<(Task, Totals, Rows)>;

/// What the playing threads share.
struct Shared<'a> {
    study: &'a Study,
    workers: &'a Workers,
    total_effort: f64,
    progress: AtomicU64,
    abandoned: AtomicBool,
}

impl Work<'_> {
    /// Plays what `shard` is missing, and returns how many trials that was.
    pub fn simulate(
        &mut self,
        workers: &Workers,
        shard: Shard,
        journal: Option<&mut Journal>,
        listener: &Listener,
    ) -> Result<u64> {
        let (study, set, threads) = (self.study, workers.set, workers.pool.current_num_threads());
        let tasks = self.tasks(shard, threads, set);
        let count = |task: &Task| task.trials.end - task.trials.start;
        let trials = tasks.iter().map(count).sum();
        let efforts: Vec<_> = study.cells.iter().map(|cell| effort(study, cell, set) as f64).collect();
        let total_effort = tasks.iter().map(|task| count(task) as f64 * efforts[task.cell]).sum();
        let shared = &Shared { study, workers, total_effort, progress: 0.into(), abandoned: false.into() };

        workers.pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel(threads);
            // The bridge hands tasks out in order, so few cells are under way at once.
            scope.spawn(move |_| {
                tasks.into_iter().par_bridge().try_for_each(|task| sender.send(shared.play(task)).ok());
            });
            let gathered = self.gather(receiver, shared, journal, listener);
            shared.abandoned.store(true, Relaxed);
            gathered.map(|()| trials)
        })
    }

    fn gather(
        &mut self,
        receiver: Receiver<Played>,
        shared: &Shared,
        mut journal: Option<&mut Journal>,
        listener: &Listener,
    ) -> Result<()> {
        loop {
            let played = match receiver.recv_timeout(TICK) {
                Ok(played) => played.map(|played| self.hold(played)),
                Err(RecvTimeoutError::Timeout) => Ok(()),
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            };
            let carry_on =
                played.and_then(|()| listener.progress(shared.progress.load(Relaxed) as f64 / ALL_PROGRESS));
            // A run that ends early first saves the trials that it has finished.
            let is_due = |journal: &&mut Journal| carry_on.is_err() || journal.is_due(self.held_bytes);
            if let Some(journal) = journal.as_deref_mut().filter(is_due) {
                self.save(journal)?;
            }
            carry_on?;
        }
    }

    fn hold(&mut self, (task, totals, rows): (Task, Totals, Rows)) {
        let done = &mut self.cells[task.cell];
        self.held_bytes -= done.held.bytes();
        done.held.merge(totals);
        self.held_bytes += done.held.bytes() + rows.bytes();
        done.held_rows.push((task.trials, rows));
    }
}

impl Shared<'_> {
    fn play(&self, task: Task) -> Played {
        let cell = &self.study.cells[task.cell];
        let trial_share = effort(self.study, cell, self.workers.set) as f64 / self.total_effort;
        let per_round = ALL_PROGRESS * trial_share / cell.environment.horizon as f64;
        let trials = Vec::from_iter(task.trials.clone());
        let (totals, rows) = self.workers.record(self.study, cell, &trials, &mut |rounds| {
            self.progress.fetch_add((rounds as f64 * per_round) as u64, Relaxed);
            if self.abandoned.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
        })?;
        Ok((task, totals, rows))
    }
}
