//! A strategy at play in a group of trials: its kind's [`Rule`], with the shared keys applied around it.

mod batches;
mod explore;
mod index;
mod present;
mod rule;
mod statistics;
mod warm_up;
mod weights;

pub use batches::Allocation;
pub(super) use explore::{Exploration, with_exploration};
pub(super) use index::{Highest, Index, Linearization, Radius, ln_t};
pub(super) use rule::{Commitment, Feedback, RoundState, Setup};
pub use rule::{LaneError, Probabilities, Rule};
pub(super) use statistics::{ArmStats, ChangedArms, Statistics};
pub use statistics::{BatchTotals, Counter, LateReward, Tally, TallyGrid};
pub(super) use weights::Weights;

use super::fused::{Kernel, KernelSetup};
use super::kind::{Build, Builder, Reads};
use super::stopping::Looks;
use super::{Decision, FastPath, Plan, Problem, Strategy};
use crate::environment::Rewards;
use crate::random::Lanes;
use crate::simd::{Mask, Row, first_lanes};
use explore::Mixing;
use present::RuleInPlay;
use warm_up::WarmUp;

pub struct Agent<'a, R: ?Sized = dyn Rule> {
    strategy: &'a Strategy,
    problem: &'a Problem,
    plan: &'a Plan,
    lanes: Lanes,
    playing: RuleInPlay<R>,
    statistics: Statistics,
    warm_up: Option<WarmUp>,
    mixing: Option<Mixing>,
    looks: Option<Looks>,
    /// The arms that can be pulled.
    present: Vec<u32>,
}

/// The setup of the whole problem, from an agent's fields. Unlike a method, it leaves the other fields free.
macro_rules! setup {
    ($agent:ident) => {
        &Setup {
            strategy: $agent.strategy,
            problem: $agent.problem,
            plan: $agent.plan,
            lanes: &$agent.lanes,
            t: $agent.statistics.t,
            present: None,
        }
    };
}

impl<'a> Agent<'a> {
    /// An agent that is asked for one round at a time.
    pub fn stepping(strategy: &'a Strategy, problem: &'a Problem, plan: &'a Plan, lanes: &Lanes) -> Self {
        let build: Build<dyn Rule> = |setup| match setup.strategy.record().builder {
            Builder::Plain(build) => build(setup),
            Builder::WithProbabilities(build) => build(setup),
        };
        Self::new(strategy, problem, plan, lanes, build)
    }

    /// A kernel that plays on after `round`, where the plan and the rule have one. `threshold` says how many of
    /// the 2³² uniforms pay in a slot. The kernel's rewards are not learnt until [`Self::catch_up`].
    pub fn kernel(&mut self, round: u64, threshold: &dyn Fn(usize) -> u64) -> Option<Box<dyn Kernel + '_>> {
        self.playing.raise_precision(setup!(self));
        let (lanes, tallies) = (&self.lanes, self.statistics.counter.all());
        self.playing.rule.fuse(&KernelSetup { plan: self.plan, lanes, round, tallies, threshold })
    }

    /// Takes over trials that have these tallies after `round`.
    pub fn catch_up(&mut self, round: u64, tallies: &TallyGrid) {
        self.statistics.counter = Counter::new(&self.lanes);
        self.statistics.add_batch(tallies, &[]);
        self.statistics.set_learnt(round);
        self.playing.is_stale = true;
    }
}

impl<'a, R: Rule + ?Sized> Agent<'a, R> {
    pub fn new(
        strategy: &'a Strategy,
        problem: &'a Problem,
        plan: &'a Plan,
        lanes: &Lanes,
        build: Build<R>,
    ) -> Self {
        let setup = &Setup { strategy, problem, plan, lanes, t: 0.0, present: None };
        Self {
            strategy,
            problem,
            plan,
            lanes: lanes.clone(),
            playing: RuleInPlay::new(setup, build),
            statistics: Statistics::new(setup),
            warm_up: WarmUp::new(setup),
            mixing: Mixing::new(setup),
            looks: Looks::new(setup),
            present: (0..lanes.arms as u32).collect(),
        }
    }

    /// From `round` on, only these arms can be pulled.
    pub fn set_present(&mut self, round: u64, present: &[u32]) {
        if present == self.present {
            return;
        }
        self.present = present.into();
        self.playing.set_present(setup!(self), round, present);
        if let Some(warm_up) = &mut self.warm_up {
            warm_up.set_present(setup!(self), round, present);
        }
        if let Some(looks) = &mut self.looks {
            looks.set_present(setup!(self), present);
        }
    }

    /// Chooses each lane's arm. `pulled` has the pulls so far, unless they are those of [`Self::tallies`].
    pub fn choose(
        &mut self,
        round: u64,
        pulled: Option<&mut Counter>,
        arms: &mut [u32],
    ) -> Result<(), LaneError> {
        let is_in_turn = self.warm_up.as_mut().is_some_and(|warm_up| warm_up.takes_turns(round, arms));
        let has_stopped = self.looks.as_ref().is_some_and(Looks::have_all_ended);
        let mut overruled =
            if is_in_turn || has_stopped { Mask::MAX } else { self.ask_rule(round, pulled, arms) };
        if let Some(looks) = &self.looks {
            overruled |= looks.overrule(arms);
        }
        self.check(round, overruled | !first_lanes(self.lanes.used))
    }

    /// Fails if the rule has, but for the choices of the `overruled` lanes.
    pub fn check(&mut self, round: u64, overruled: Mask) -> Result<(), LaneError> {
        self.playing.error(round, &self.statistics, overruled).map_or(Ok(()), Err)
    }

    /// Returns the lanes in which the warm-up overruled the rule.
    fn ask_rule(&mut self, round: u64, pulled: Option<&mut Counter>, arms: &mut [u32]) -> Mask {
        self.playing.raise_precision(setup!(self));
        self.playing.choose(round, &mut self.statistics, arms);
        let has_yet_to_commit = self.has_yet_to_commit();
        if let Some(mixing) = self.mixing.as_mut().filter(|_| !has_yet_to_commit) {
            mixing.overrule(round, &self.present, arms);
        }
        let warm_up = self.warm_up.as_mut().filter(|warm_up| !warm_up.is_over(&self.statistics));
        warm_up.map_or(0, |warm_up| warm_up.overrule(&mut self.statistics, pulled, arms))
    }

    fn has_yet_to_commit(&self) -> bool {
        self.playing.rule.commitment().is_some_and(|commitment| commitment.decisions.is_none())
    }

    /// Each slot's probability of being pulled now, for a rule that needs it back with the reward.
    pub fn propensities(&self) -> Option<&[f64]> {
        self.playing.rule.propensities()
    }

    /// Learns one reward in each lane.
    pub fn learn(&mut self, slots: &Row<u32>, rewards: &Row<f64>, propensities: &[f64]) {
        self.statistics.add(slots, rewards, |changed| self.playing.refresh(changed));
        self.tell_rule(slots, &**rewards, propensities);
    }

    /// Learns a reward in each lane where it is not NaN. The plan must have uneven lanes.
    pub fn learn_some(&mut self, slots: &Row<u32>, rewards: &Row<f64>) {
        self.playing.refresh(self.statistics.add_some(slots, rewards));
    }

    /// Learns any number of rewards in each lane, and then scores every arm again. The plan must have uneven lanes.
    pub fn learn_each(&mut self, rewards: &[LateReward]) {
        self.statistics.add_each(rewards, self.lanes.used);
        self.playing.is_stale |= !rewards.is_empty();
    }

    /// With uneven lanes, the round stands in for the number of rewards learnt.
    pub fn set_round(&mut self, round: u64) {
        self.statistics.set_learnt(round);
    }

    /// Puts each reward that is not NaN in the place of the 0 that was learnt for the pull in its round.
    pub fn correct(&mut self, slots: &Row<u32>, rewards: &Row<f64>, rounds: &Row<u64>, propensities: &[f64]) {
        self.statistics.correct(slots, rewards, rounds, |changed| self.playing.refresh(changed));
        if self.propensities().is_some() {
            self.tell_rule(slots, &rewards.map(|reward| reward.max(0.0)), propensities);
        }
    }

    fn tell_rule(&mut self, slots: &Row<u32>, rewards: &[f64], propensities: &[f64]) {
        let (slots, rewards) = (&slots[..self.lanes.width], &rewards[..self.lanes.width]);
        self.playing.rule.learn(&Feedback { slots, rewards, propensities, learnt: self.statistics.learnt });
    }

    /// Stops the trials that should stop after `round`.
    pub fn look(&mut self, round: u64) {
        if let Some(looks) = &mut self.looks {
            looks.look(round, &self.statistics);
        }
    }

    /// Whether it must be given rewards as successes and failures, and so not as they were paid.
    pub fn needs_successes(&self) -> bool {
        self.strategy.record().reads == Reads::Successes && self.problem.rewards != Rewards::Binary
    }

    /// The tallies of every reward that it has learnt.
    pub fn tallies(&mut self) -> &TallyGrid {
        self.statistics.counter.all()
    }

    pub fn forgets(&self) -> bool {
        self.statistics.forgets()
    }

    /// What a lane has learnt of each arm, and still remembers.
    pub fn remembered(&self, lane: usize) -> Vec<Tally> {
        (0..self.lanes.arms).map(|arm| self.statistics.evidence(arm * self.lanes.width + lane)).collect()
    }

    pub fn decision(&self, lane: usize) -> Option<Decision> {
        let committed =
            self.playing.rule.commitment().and_then(|commitment| Some(commitment.decisions?[lane]));
        self.looks.as_ref().and_then(|looks| looks.decisions[lane]).or(committed)
    }

    /// Those of every rule built so far.
    pub fn fast_paths(&self) -> &[FastPath] {
        &self.playing.fast_paths
    }
}
