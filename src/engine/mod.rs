//! Plays trials. It knows no strategy by name, and nothing of threads or files.
//!
//! `round` is the one round of every problem, and a `Group` plays it with a trial in each vector lane. A
//! `ScalarTrial` takes one trial through spans of many rounds at once. `leaps` moves trials between the two,
//! and `batches` draws batches whole. `segments` has what those need more where visitors come from segments.

mod batches;
mod blocks;
mod endings;
mod footprint;
mod group;
mod leaps;
mod learner;
mod mirrored;
mod observed;
mod observer;
mod pending;
mod regret;
mod replay;
mod round;
mod scalar;
mod segments;
mod stopped;
mod trial;

pub use observer::{Observer, Outcome, Snapshot};
pub use replay::Step;

use crate::environment::{Environment, FeatureLayout, MeanError};
use crate::error::{Error, Result};
use crate::random::Lanes;
use crate::simd::InstructionSet;
use crate::spec::{Cell, Study};
use crate::strategy::{Agent, FastPath, LaneError, Pace, Plan, Problem, Rule, Schedule, Strategy, Tally};
use group::Group;
use mirrored::Unmirrored;

/// Rises with any change that moves a seeded value.
pub const VERSION: u32 = 3;

/// One cell, ready to play.
pub struct Simulation<'a> {
    cell: &'a Cell,
    environment: &'a Environment,
    strategy: &'a Strategy,
    arms: usize,
    seed: u64,
    problem: Problem,
    plan: Plan,
    last_look: Option<u64>,
    pub set: InstructionSet,
    /// The most bytes that a group may take.
    memory: u64,
}

impl<'a> Simulation<'a> {
    pub fn new(study: &'a Study, cell: &'a Cell, set: InstructionSet) -> Self {
        let (environment, strategy, problem) = (&*cell.environment, &cell.strategy, cell.problem());
        let plan = study.plan(strategy, &problem);
        Self {
            cell,
            environment,
            strategy,
            arms: environment.arm_count(),
            seed: study.seed,
            last_look: strategy.stops().then(|| Schedule::of(strategy, &problem).last_look()).flatten(),
            problem,
            plan,
            set,
            memory: u64::MAX,
        }
    }

    /// Whether trials may take many rounds at once, by leaps or in whole batches.
    pub fn skips_rounds(&self) -> bool {
        !matches!(self.plan.pace, Pace::Steps)
    }

    /// Whether trials may leap, so that cost can grow far more slowly than the horizon does.
    pub fn leaps(&self) -> bool {
        matches!(self.plan.pace, Pace::Leaps(_))
    }

    /// The consecutive trials that are played whenever one of them is.
    pub fn block(&self) -> u64 {
        self.strategy.block(&self.problem).unwrap_or(1)
    }

    /// Plays these trials on this thread. Each one's values depend only on the seed, its number and the cell.
    pub fn play(&self, trials: &[u64], observer: &mut dyn Observer) -> Result<()> {
        if self.strategy.lacks_code() {
            let name = &self.cell.strategy_label.full;
            return Err(Error::Input(format!(
                "`{name}` is a program's own strategy: only that program can run it"
            )));
        }
        if self.problem.mirror.turns() {
            self.play_mirrored(trials, &mut Unmirrored::new(self.environment, observer))
        } else {
            self.play_mirrored(trials, observer)
        }
    }

    fn play_mirrored(&self, trials: &[u64], observer: &mut dyn Observer) -> Result<()> {
        if let size @ 2.. = self.block() {
            return blocks::play(self, size, trials, observer);
        }
        let mut groups = trials.chunks(self.width());
        if self.plan.takes(FastPath::UnevenLanes) {
            observer.took(FastPath::UnevenLanes);
        }
        match self.plan.pace {
            // A trial that ends before its first chance to leap is simply stepped.
            Pace::Leaps(leap) if self.environment.horizon > leaps::first_checkpoint(self, leap) => {
                leaps::play(self, leap, trials, observer)
            }
            Pace::WholeBatches(build) if self.problem.segments > 1 => {
                groups.try_for_each(|trials| segments::play_batches(self, build, trials, observer))
            }
            Pace::Steps if self.strategy.is_per_segment() => segments::play_copies(self, groups, observer),
            Pace::WholeBatches(build) => {
                groups.try_for_each(|trials| batches::play(self, build, trials, observer))
            }
            Pace::Steps | Pace::Leaps(_) => groups.try_for_each(|trials| {
                let mut group = Group::new(self, trials, None);
                group.play_to(self.environment.horizon, observer)?;
                group.finish(observer)
            }),
        }
    }

    /// About what a round costs, in units of what one arm adds to it.
    pub fn round_cost(&self) -> u64 {
        let FeatureLayout { dimension, is_per_arm, is_fixed, .. } = self.problem.features;
        let each = match self.strategy.reads_features() {
            true if is_fixed => dimension + dimension * dimension / self.arms,
            true => dimension * dimension,
            false if is_per_arm && !is_fixed => dimension,
            false => 1,
        };
        (self.arms * each.div_ceil(4)) as u64
    }

    /// The same strategy, problem and plan in another environment.
    fn within_environment(&self, environment: &'a Environment) -> Self {
        Self {
            environment,
            arms: environment.arm_count(),
            problem: self.problem.clone(),
            plan: self.plan.clone(),
            ..*self
        }
    }

    fn lanes(&self, trials: &[u64]) -> Lanes {
        Lanes::new(self.set, self.arms, self.seed, trials)
    }

    /// Whether a group that is stepped leaves the rest of a stopped trial to [`stopped`].
    fn skips_after_stopping(&self) -> bool {
        self.plan.takes(FastPath::StoppedTrials) && !self.environment.moves()
    }

    /// The number of rounds in the warm-up, where rewards are learnt at once.
    fn warm_up_rounds(&self) -> u64 {
        self.strategy.warm_up() * self.arms as u64
    }

    /// The tallies that a lane's pick goes by, where those are not of all its rewards.
    fn known_at_the_end<R: Rule + ?Sized>(&self, agent: &Agent<R>, lane: usize) -> Vec<Tally> {
        let loses_rewards = self.environment.random_delay.is_some_and(|delay| delay.max.is_some());
        let known = if agent.forgets() || loses_rewards { agent.remembered(lane) } else { Vec::new() };
        if loses_rewards || known.iter().any(|tally| tally.n > 0.0) { known } else { Vec::new() }
    }

    fn mean_failure(&self, MeanError { lane, message }: MeanError, trials: &[u64]) -> Error {
        let (environment, trial) = (&self.cell.environment_label.full, trials[lane.min(trials.len() - 1)]);
        Error::Input(format!("in `{environment}`, trial {trial}, {message}"))
    }

    fn failure(&self, LaneError { lane, reason }: LaneError, trials: &[u64], round: u64) -> Error {
        let (strategy, environment) = (&self.cell.strategy_label.full, &self.cell.environment_label.full);
        let trials = match lane {
            Some(lane) => format!("trial {}", trials[lane]),
            None => format!("trials {} to {}", trials[0], trials[trials.len() - 1]),
        };
        let place = format!("`{strategy}` on `{environment}` failed in {trials}, round {round}");
        if self.strategy.is_custom() {
            Error::Strategy { place, source: reason }
        } else {
            Error::Failed(format!("{place}: {reason}"))
        }
    }
}
