//! A strategy at play in a group of trials: its kind's [`Rule`], with the shared keys applied around it.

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

mod batches;
mod decisions;
mod explore;
mod index;
mod present;
mod restarting;
pub(super) mod reweighted;
mod rule;
mod shares;
mod statistics;
mod warm_up;
mod weights;

pub use batches::Allocation;
pub(super) use explore::{Exploration, with_exploration};
pub(super) use index::{Highest, Index, Linearization, Radius, ln_t};
pub(super) use rule::{Commitment, Feedback, Pick, RoundState, Setup, repeat_last_trial};
pub use rule::{LaneError, Probabilities, Rule};
pub(super) use statistics::{ArmStats, ChangedArms, Statistics};
pub use statistics::{BatchTotals, Counter, LateReward, Tally, TallyGrid};
pub(super) use weights::Weights;

use super::fused::{Kernel, KernelSetup};
use super::kind::{Build, Builder, Reads};
use super::restart::Restarts;
use super::{FastPath, Looks, Plan, Problem, Strategy};
use crate::environment::{Features, Rewards};
use crate::random::Lanes;
use crate::simd::{Mask, Row, first_lanes};
use explore::Mixing;
use present::RuleInPlay;
use shares::FixedShares;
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
    restarts: Option<Restarts>,
    shares: Option<FixedShares>,
    looks: Option<Looks<'a>>,
    reads: Reads,
    /// Whether the rule can be left once its trials stop. They may start again, or share it with other groups.
    can_rest: bool,
    /// The arms that can be pulled.
    present: Vec<u32>,
    /// Those of them that the rule chooses among: they are not dropped, and have no fixed share.
    free: Vec<u32>,
    /// Whether the rule has yet to commit to an arm, and otherwise the round after which it did.
    awaits_commitment: bool,
    committed_after: u64,
    /// The lanes with a new decision.
    decided: Mask,
}

impl<'a> Agent<'a> {
    /// An agent that is asked for one round at a time.
    pub fn stepping(strategy: &'a Strategy, problem: &'a Problem, plan: &'a Plan, lanes: &Lanes) -> Self {
        let build: Build<dyn Rule> = |setup| match setup.strategy.builder() {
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
        let (playing, all) = (RuleInPlay::new(setup, build), Vec::from_iter(0..lanes.arms as u32));
        let mut agent = Self {
            strategy,
            problem,
            plan,
            lanes: lanes.clone(),
            awaits_commitment: playing.rule.commitment().is_some(),
            playing,
            statistics: Statistics::new(setup),
            warm_up: WarmUp::new(setup),
            mixing: Mixing::new(setup),
            restarts: Restarts::new(setup),
            shares: FixedShares::new(setup),
            looks: Looks::new(setup, strategy, problem),
            reads: strategy.record().reads,
            can_rest: !problem.has_turnover && strategy.block(problem).is_none_or(|block| block == 1),
            present: all.clone(),
            free: all,
            committed_after: 0,
            decided: 0,
        };
        agent.update_arms(0);
        agent
    }

    /// From `round` on, only these arms can be pulled.
    pub fn set_present(&mut self, round: u64, present: &[u32]) {
        if present == self.present {
            return;
        }
        self.present = present.into();
        if let Some(looks) = &mut self.looks {
            self.decided |= looks.set_present(present);
            self.statistics.running = looks.running;
        }
        self.update_arms(round);
    }

    /// Tells the rule which arms are its own from `round` on.
    fn update_arms(&mut self, round: u64) {
        let left = self.looks.as_ref().map_or(&self.present, |looks| &looks.arms_left);
        let free = self.shares.as_mut().map_or_else(|| left.clone(), |shares| shares.set_left(left));
        if std::mem::replace(&mut self.free, free) != self.free && !self.free.is_empty() {
            self.playing.set_present(setup!(self), round, &self.free);
            if let Some(warm_up) = &mut self.warm_up {
                warm_up.set_present(setup!(self), round, &self.free);
            }
        }
        // A trial may have started again.
        self.playing.is_stale |= self.looks.is_some();
    }

    /// Chooses each lane's arm. `pulled` has the pulls so far, unless they are those of [`Self::counter`].
    pub fn choose(
        &mut self,
        round: u64,
        pulled: Option<&mut Counter>,
        features: Option<&Features>,
        arms: &mut [u32],
    ) -> Result<(), LaneError> {
        self.foretell_changes(round);
        let is_in_turn = self.warm_up.as_mut().is_some_and(|warm_up| warm_up.takes_turns(round, arms));
        let is_settled = is_in_turn || self.has_stopped() || self.free.is_empty();
        let mut overruled = if is_settled { Mask::MAX } else { self.ask_rule(round, pulled, features, arms) };
        if let Some(shares) = &mut self.shares {
            shares.overrule(arms);
        }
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
    fn ask_rule(
        &mut self,
        round: u64,
        pulled: Option<&mut Counter>,
        features: Option<&Features>,
        arms: &mut [u32],
    ) -> Mask {
        self.playing.raise_precision(setup!(self));
        self.playing.choose(round, &mut self.statistics, pulled.as_deref(), features, arms);
        self.note_commitment(round - 1);
        if let Some(mixing) = self.mixing.as_mut().filter(|_| !self.awaits_commitment) {
            mixing.overrule(round, &self.free, arms);
        }
        if let Some(restarts) = &mut self.restarts {
            restarts.explore(round, &self.free, arms);
        }
        self.warm_up.as_mut().map_or(0, |warm_up| warm_up.overrule(&mut self.statistics, pulled, arms))
    }

    /// Each slot's probability of being pulled now, for a rule that needs it back with the reward.
    pub fn propensities(&self) -> Option<&[f64]> {
        self.playing.rule.propensities()
    }

    /// Learns one reward in each lane.
    pub fn learn(
        &mut self,
        slots: &Row<u32>,
        rewards: &Row<f64>,
        propensities: &[f64],
        features: Option<&Features>,
    ) {
        self.statistics.add(slots, rewards, |changed| self.playing.refresh(changed));
        self.tell_rule(slots, &**rewards, propensities, features);
        self.detect_changes(slots, rewards);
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
            self.tell_rule(slots, &rewards.map(|reward| reward.max(0.0)), propensities, None);
        }
    }

    fn tell_rule(
        &mut self,
        slots: &Row<u32>,
        rewards: &[f64],
        propensities: &[f64],
        features: Option<&Features>,
    ) {
        let (slots, rewards) = (&slots[..self.lanes.width], &rewards[..self.lanes.width]);
        let learnt = if self.restarts.is_some() { self.statistics.t as u64 } else { self.statistics.learnt };
        self.playing.rule.learn(&Feedback { slots, rewards, propensities, features, learnt });
    }

    /// Whether it must be given rewards as successes and failures, and so not as they were paid.
    pub fn needs_successes(&self) -> bool {
        self.reads == Reads::Successes && self.problem.rewards != Rewards::Binary
    }

    /// The tallies of every reward that it has learnt.
    pub fn counter(&mut self) -> &mut Counter {
        &mut self.statistics.counter
    }

    pub fn forgets(&self) -> bool {
        self.statistics.forgets()
    }

    /// What a lane has learnt of each arm, and still remembers.
    pub fn remembered(&self, lane: usize) -> Vec<Tally> {
        (0..self.lanes.arms).map(|arm| self.statistics.evidence(arm * self.lanes.width + lane)).collect()
    }

    /// Those of every rule built so far.
    pub fn fast_paths(&self) -> &[FastPath] {
        &self.playing.fast_paths
    }
}
