//! Playing the missing trials on every thread, while the caller's thread gathers and saves them.

use super::blocks::{Piece, effort};
use super::{Journal, Shard, Work};
use crate::error::{Error, Result};
use crate::results::runner::{Event, Listener, Machine};
use crate::results::tally::{Rows, Tally};
use crate::spec::Study;
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

/// How often progress is told, and the time to save is looked at.
const TICK: Duration = Duration::from_millis(100);
/// Progress is counted in parts of this whole.
const WHOLE: f64 = (1u64 << 60) as f64;

type Played = Result<(Piece, Tally, Rows)>;

/// What the playing threads share.
struct Players<'a> {
    study: &'a Study,
    machine: &'a Machine,
    total_effort: f64,
    progress: AtomicU64,
    abandoned: AtomicBool,
}

impl Work<'_> {
    /// Plays what `shard` is missing, and returns how many trials that was.
    pub fn simulate(
        &mut self,
        machine: &Machine,
        shard: Shard,
        journal: Option<&mut Journal>,
        listener: Listener,
    ) -> Result<u64> {
        let (study, set, threads) = (self.study, machine.set, machine.pool.current_num_threads());
        let pieces = self.pieces(shard, threads, set);
        let count = |piece: &Piece| piece.trials.end - piece.trials.start;
        let trials = pieces.iter().map(count).sum();
        let efforts: Vec<_> = study.cells.iter().map(|cell| effort(study, cell, set) as f64).collect();
        let total_effort = pieces.iter().map(|piece| count(piece) as f64 * efforts[piece.cell]).sum();
        let players = &Players { study, machine, total_effort, progress: 0.into(), abandoned: false.into() };

        machine.pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel(threads);
            // The bridge hands pieces out in order, so few cells are under way at once.
            scope.spawn(move |_| {
                pieces.into_iter().par_bridge().try_for_each(|piece| sender.send(players.play(piece)).ok());
            });
            let gathered = self.gather(receiver, players, journal, listener);
            players.abandoned.store(true, Relaxed);
            gathered.map(|()| trials)
        })
    }

    fn gather(
        &mut self,
        receiver: Receiver<Played>,
        players: &Players,
        mut journal: Option<&mut Journal>,
        listener: Listener,
    ) -> Result<()> {
        loop {
            match receiver.recv_timeout(TICK) {
                Ok(played) => self.hold(played?),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            listener(Event::Progress(players.progress.load(Relaxed) as f64 / WHOLE));
            if let Some(journal) = journal.as_deref_mut().filter(|journal| journal.is_due(self.held_bytes)) {
                self.save(journal)?;
            }
        }
    }

    fn hold(&mut self, (piece, tally, rows): (Piece, Tally, Rows)) {
        let done = &mut self.cells[piece.cell];
        self.held_bytes -= done.held.bytes();
        done.held.merge(tally);
        self.held_bytes += done.held.bytes() + rows.bytes();
        done.held_rows.push((piece.trials, rows));
    }
}

impl Players<'_> {
    fn play(&self, piece: Piece) -> Played {
        let cell = &self.study.cells[piece.cell];
        let trial_share = effort(self.study, cell, self.machine.set) as f64 / self.total_effort;
        let per_round = WHOLE * trial_share / cell.environment.horizon as f64;
        let trials = Vec::from_iter(piece.trials.clone());
        let (tally, rows) = self.machine.record(self.study, cell, &trials, &mut |rounds| {
            self.progress.fetch_add((rounds as f64 * per_round) as u64, Relaxed);
            if self.abandoned.load(Relaxed) {
                Err(Error::Failed("the run was abandoned".into()))
            } else {
                Ok(())
            }
        })?;
        Ok((piece, tally, rows))
    }
}
