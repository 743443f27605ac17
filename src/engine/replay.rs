//! One trial, round by round.

use super::{Observer, Simulation, Snapshot};
use crate::error::{Error, Result};
use std::ops::RangeInclusive;

/// One round of one trial.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// Counted from 1.
    pub round: u64,
    /// The arm pulled, counted from 0.
    pub arm: u32,
    /// What that pull paid.
    pub reward: f64,
    /// The regret of all the rounds so far.
    pub regret: f64,
    /// The round's segment, or its row of labelled data, counted from 0.
    pub context: Option<u32>,
}

impl Simulation<'_> {
    /// Calls `each` for these rounds of a trial, and plays no further.
    pub fn replay(
        &self,
        trial: u64,
        rounds: RangeInclusive<u64>,
        each: &mut dyn FnMut(Step) -> Result<()>,
    ) -> Result<()> {
        let mut replay = StepObserver { rounds, each, is_done: false };
        self.play(&[trial], &mut replay).or_else(|error| if replay.is_done { Ok(()) } else { Err(error) })
    }
}

struct StepObserver<'a> {
    rounds: RangeInclusive<u64>,
    each: &'a mut dyn FnMut(Step) -> Result<()>,
    is_done: bool,
}

impl Observer for StepObserver<'_> {
    fn next_round(&self, round: u64) -> u64 {
        (round + 1).max(*self.rounds.start())
    }

    fn wants_rewards(&self) -> bool {
        true
    }

    fn see(&mut self, snapshot: &Snapshot) -> Result<()> {
        if self.rounds.contains(&snapshot.round) {
            (self.each)(Step {
                round: snapshot.round,
                arm: snapshot.arm[0],
                reward: snapshot.reward[0],
                regret: snapshot.regret[0],
                context: snapshot.context.first().copied(),
            })?;
        }
        // Only an error ends a simulation early.
        self.is_done = snapshot.round >= *self.rounds.end();
        if self.is_done { Err(Error::Cancelled) } else { Ok(()) }
    }
}
