//! Plays trials. It knows no strategy by name, and nothing of threads or files.
//!
//! A `Group` steps through rounds with a trial in each vector lane, in a `sprint` where it can. A `Trail`
//! takes one trial through stretches of many rounds. `leaps` moves trials between the two, and `batches`
//! takes batches whole.

mod batches;
mod feedback;
mod footprint;
mod group;
mod leaps;
mod ledger;
mod replay;
mod sprint;
mod stretch;
mod trail;
mod trial;
mod watch;

pub use replay::Step;
pub use watch::{Outcome, View, Watch};

use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::random::Lanes;
use crate::simd::InstructionSet;
use crate::spec::{Cell, Leap, Study};
use crate::strategy::{Fault, Leaping, Player, Strategy};
use group::Group;

/// Rises with any change that moves a seeded value.
pub const VERSION: u32 = 3;

/// One cell, ready to play.
pub struct Simulation<'a> {
    cell: &'a Cell,
    environment: &'a Environment,
    strategy: &'a Strategy,
    arms: usize,
    seed: u64,
    leap: Leap,
    pub set: InstructionSet,
    pace: Pace,
    /// The most bytes that a group may take.
    memory: u64,
}

/// How a cell's rounds are taken. It never depends on the horizon.
#[derive(Clone, Copy)]
enum Pace {
    Steps,
    Leaps(Leaping),
    Batches,
}

impl<'a> Simulation<'a> {
    pub fn new(study: &'a Study, cell: &'a Cell, set: InstructionSet) -> Self {
        let (environment, strategy, leap) = (&*cell.environment, &cell.strategy, study.leap);
        let arms = environment.arm_count();
        let pace = if leap == Leap::Never || !environment.is_stationary_bernoulli() {
            Pace::Steps
        } else if let Some(leaping) = strategy.leaping().filter(|_| environment.is_immediate()) {
            Pace::Leaps(leaping)
        } else if cell.takes_batches_whole(leap) {
            Pace::Batches
        } else {
            Pace::Steps
        };
        Self { cell, environment, strategy, arms, seed: study.seed, leap, set, pace, memory: u64::MAX }
    }

    /// Whether trials may leap or take batches whole, so that cost is not in proportion to the horizon.
    pub fn may_leap(&self) -> bool {
        !matches!(self.pace, Pace::Steps)
    }

    /// Plays these trials on this thread. Each one's values depend only on the seed, its number and the cell.
    pub fn play(&self, trials: &[u64], watch: &mut dyn Watch) -> Result<()> {
        if self.strategy.is_custom() && self.strategy.factory.is_none() {
            let name = &self.cell.strategy_label.full;
            return Err(Error::Input(format!(
                "`{name}` is a program's own strategy: only that program can run it"
            )));
        }
        let mut groups = trials.chunks(self.width());
        match self.pace {
            // A trial that ends before its first chance to leap is simply stepped.
            Pace::Leaps(leaping) if self.environment.horizon > leaps::first_checkpoint(self, leaping) => {
                leaps::play(self, leaping, trials, watch)
            }
            Pace::Batches => groups.try_for_each(|trials| batches::play(self, trials, watch)),
            Pace::Steps | Pace::Leaps(_) => groups.try_for_each(|trials| {
                let mut group = Group::new(self, trials, None);
                group.step_to(self.environment.horizon, watch)?;
                group.conclude(watch);
                Ok(())
            }),
        }
    }

    /// Whether cost may grow far more slowly than the horizon does.
    pub fn leaps(&self) -> bool {
        matches!(self.pace, Pace::Leaps(_))
    }

    fn lanes(&self, trials: &[u64]) -> Lanes {
        Lanes::new(self.set, self.arms, self.seed, trials)
    }

    fn player(&self, lanes: &Lanes) -> Player<'a> {
        Player::new(self.strategy, self.cell.stage(), lanes)
    }

    fn failure(&self, Fault { lane, reason }: Fault, trials: &[u64], round: u64) -> Error {
        let (strategy, environment) = (&self.cell.strategy_label.full, &self.cell.environment_label.full);
        let trial = trials[lane.min(trials.len() - 1)];
        Error::Failed(format!(
            "`{strategy}` on `{environment}` failed in trial {trial}, round {round}: {reason}"
        ))
    }
}
