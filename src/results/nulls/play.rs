//! Playing trials for their decisions alone.

use super::NullStudy;
use crate::engine::{Observer, Outcome, Simulation, Snapshot};
use crate::error::{Error, Result};
use crate::results::runner::{Listener, Workers};
use crate::simd::MAX_WIDTH;
use crate::spec::Study;
use crate::strategy::{LookScore, Verdict};
use itertools::Itertools;
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// The number of the first trial of the first null, which is far above any of a study's own.
const FIRST_TRIAL: u64 = 1_000_000_000_000;

pub struct NullTrial {
    pub has_winner: bool,
    /// Until the threshold is calibrated, these stand in for the verdict.
    pub scores: Vec<LookScore>,
}

struct Decisions<'a> {
    trials: Vec<NullTrial>,
    progress: &'a mut dyn FnMut(u64) -> Result<()>,
}

impl Observer for Decisions<'_> {
    fn next_round(&self, _: u64) -> u64 {
        u64::MAX
    }

    fn wants_only_decisions(&self) -> bool {
        true
    }

    fn see(&mut self, _: &Snapshot) -> Result<()> {
        Ok(())
    }

    fn end(&mut self, outcome: &Outcome) {
        self.trials.push(NullTrial {
            has_winner: outcome.verdict == Some(Verdict::Winner),
            scores: outcome.scores.into(),
        });
    }

    fn progress(&mut self, rounds: u64) -> Result<()> {
        (self.progress)(rounds)
    }
}

impl NullStudy {
    /// Plays some of one null's trials on this thread.
    pub fn play_some(
        &self,
        study: &Study,
        workers: &Workers,
        null: usize,
        trials: impl Iterator<Item = u64>,
        progress: &mut dyn FnMut(u64) -> Result<()>,
    ) -> Result<Vec<NullTrial>> {
        let simulation =
            Simulation::new(study, &self.cells[null], workers.set).within(workers.budget.group_bytes);
        let numbers = trials.map(|trial| (1 + null as u64) * FIRST_TRIAL + trial).collect_vec();
        let mut observer = Decisions { trials: Vec::new(), progress };
        simulation.play(&numbers, &mut observer).map(|()| observer.trials)
    }

    /// Each null's trials. They are played on every thread, while the caller's own reports progress.
    pub(super) fn play(
        &self,
        study: &Study,
        workers: &Workers,
        listener: &Listener,
    ) -> Result<Vec<Vec<NullTrial>>> {
        let (rounds, abandoned) = (&AtomicU64::new(0), &AtomicBool::new(false));
        let all_rounds = (self.cells.len() as u64 * self.trials) as f64 * self.cells[0].horizon() as f64;
        let play = |null: usize| {
            let together = MAX_WIDTH
                .next_multiple_of(Simulation::new(study, &self.cells[null], workers.set).block() as usize);
            let starts = (0..self.trials).step_by(together).collect_vec();
            let groups = starts.into_par_iter().with_max_len(1).map(|start| {
                self.play_some(study, workers, null, (start..self.trials).take(together), &mut |more| {
                    rounds.fetch_add(more, Relaxed);
                    if abandoned.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
                })
            });
            Ok(groups.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
        };
        workers.pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope
                .spawn(move |_| drop(sender.send((0..self.cells.len()).into_par_iter().map(play).collect())));
            loop {
                let reported = listener.progress(rounds.load(Relaxed) as f64 / all_rounds);
                reported.inspect_err(|_| abandoned.store(true, Relaxed))?;
                match receiver.recv_timeout(Duration::from_millis(100)) {
                    Ok(played) => return played,
                    Err(RecvTimeoutError::Timeout) => {}
                    // The scope passes the panic on.
                    Err(RecvTimeoutError::Disconnected) => return Err(Error::Cancelled),
                }
            }
        })
    }
}
