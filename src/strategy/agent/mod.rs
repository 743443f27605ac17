//! A strategy at play in a group of trials: its kind's [`Rule`], with the shared keys applied around it.

mod explore;
mod index;
mod rule;
mod statistics;
mod warm_up;
mod weights;

pub(super) use explore::{Exploration, with_exploration};
pub(super) use index::{Highest, Index, Linearization, Radius, ln_t};
pub(super) use rule::{Commitment, Feedback, RoundState, Rule, Setup};
pub use rule::{LaneError, Probabilities};
pub(super) use statistics::{ArmStats, ChangedArms, Statistics};
pub use statistics::{Counter, Tally, TallyGrid};
pub(super) use weights::Weights;

use super::fused::{Kernel, KernelSetup};
use super::kind::{Build, Builder, Reads};
use super::stopping::Looks;
use super::{Decision, FastPath, Plan, Problem, Strategy};
use crate::environment::Rewards;
use crate::random::{Lanes, Purpose, RandomBits};
use crate::simd::math::uniform;
use crate::simd::{Mask, Row, first_lanes, vectorized};
use itertools::izip;
use warm_up::WarmUp;

/// How one trial chooses for as long as it learns nothing.
pub enum Allocation {
    /// Each round on its own, with these probabilities.
    Random(Vec<f64>),
    /// The least pulled of these arms, with ties `shuffled` or in order.
    RoundRobin { arms: Vec<usize>, shuffled: bool },
}

pub struct Agent<'a, R: ?Sized = dyn Rule> {
    strategy: &'a Strategy,
    problem: Problem,
    plan: &'a Plan,
    lanes: Lanes,
    build: Build<R>,
    rule: Box<R>,
    /// Whether the rule has missed changes to the statistics. It is told of none until it first has to choose.
    is_stale: bool,
    statistics: Statistics,
    warm_up: Option<WarmUp>,
    /// The share of the rounds that go to a random arm, for `min_share`.
    mixing: Option<(f64, RandomBits)>,
    /// Turns rewards between 0 and 1 into successes and failures, for a rule that counts those.
    binarizing: Option<(RandomBits, Row<f64>)>,
    looks: Option<Looks>,
    /// Those of every rule built so far.
    pub fast_paths: Vec<FastPath>,
}

impl<'a> Agent<'a> {
    /// An agent that is asked for one round at a time.
    pub fn stepping(strategy: &'a Strategy, problem: Problem, plan: &'a Plan, lanes: &Lanes) -> Self {
        let build: Build<dyn Rule> = |setup| match setup.strategy.record().builder {
            Builder::Plain(build) => build(setup),
            Builder::WithProbabilities(build) => build(setup),
        };
        Self::new(strategy, problem, plan, lanes, build)
    }

    /// A kernel that plays on after `round`, where the plan and the rule have one. `threshold` says how many of
    /// the 2³² uniforms pay in a slot. The kernel's rewards are not learnt until [`Self::catch_up`].
    pub fn kernel(&mut self, round: u64, threshold: &dyn Fn(usize) -> u64) -> Option<Box<dyn Kernel + '_>> {
        self.raise_precision();
        let (lanes, tallies) = (&self.lanes, self.statistics.counter.all());
        self.rule.fuse(&KernelSetup { plan: self.plan, lanes, round, tallies, threshold })
    }

    /// Takes over trials that have these tallies after `round`.
    pub fn catch_up(&mut self, round: u64, tallies: &TallyGrid) {
        (self.statistics.counter, self.statistics.learnt) = (Counter::new(&self.lanes), 0);
        self.statistics.add_batch(round, tallies);
        self.is_stale = true;
    }
}

impl<'a, R: Rule + ?Sized> Agent<'a, R> {
    pub fn new(
        strategy: &'a Strategy,
        problem: Problem,
        plan: &'a Plan,
        lanes: &Lanes,
        build: Build<R>,
    ) -> Self {
        let setup = &Setup { strategy, problem: &problem, plan, lanes, t: 0.0 };
        let mixing =
            |share: f64| ((share * lanes.arms as f64).min(1.0), RandomBits::new(lanes, Purpose::Mixing, 2));
        let binarizes = strategy.record().reads == Reads::Successes && problem.rewards != Rewards::Binary;
        let rule = build(setup);
        Self {
            strategy,
            problem,
            plan,
            lanes: lanes.clone(),
            build,
            fast_paths: rule.fast_paths().into(),
            rule,
            is_stale: true,
            statistics: Statistics::new(setup),
            warm_up: WarmUp::new(setup),
            mixing: strategy.min_share().map(mixing),
            binarizing: binarizes.then(|| (RandomBits::new(lanes, Purpose::Binarizing, 1), Row::of(0.0))),
            looks: Looks::new(setup),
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
        let has_stopped = self.looks.as_ref().is_some_and(|looks| looks.running == 0);
        let mut overruled =
            if is_in_turn || has_stopped { Mask::MAX } else { self.ask_rule(round, pulled, arms) };
        if let Some(looks) = &self.looks {
            overruled |= looks.overrule(arms);
        }
        self.check(round, overruled | !first_lanes(self.lanes.used))
    }

    /// Fails if the rule has, but for the choices of the `overruled` lanes.
    pub fn check(&mut self, round: u64, overruled: Mask) -> Result<(), LaneError> {
        let state = RoundState { round, t: self.statistics.t, statistics: &self.statistics };
        self.rule.error(&state, overruled).map_or(Ok(()), Err)
    }

    /// Returns the lanes in which the warm-up overruled the rule.
    fn ask_rule(&mut self, round: u64, pulled: Option<&mut Counter>, arms: &mut [u32]) -> Mask {
        self.raise_precision();
        let was_stale = std::mem::take(&mut self.is_stale);
        if self.rule.expires(self.statistics.t) || was_stale {
            self.statistics.each_arm(|changed| self.rule.refresh(changed));
        }
        self.rule.choose(&RoundState { round, t: self.statistics.t, statistics: &self.statistics }, arms);
        if let Some((share, bits)) = self.mixing.as_mut().filter(|_| !has_yet_to_commit(&*self.rule)) {
            Exploration::new(*share, round, self.lanes.arms, bits.draw()).overrule(self.lanes.set, arms);
        }
        let warm_up = self.warm_up.as_mut().filter(|warm_up| !warm_up.is_over(&self.statistics));
        warm_up.map_or(0, |warm_up| warm_up.overrule(&mut self.statistics, pulled, arms))
    }

    /// Builds the rule again once it is not precise enough.
    #[inline]
    fn raise_precision(&mut self) {
        if self.statistics.t > self.rule.valid_until() {
            let (strategy, problem, lanes) = (self.strategy, &self.problem, &self.lanes.branch(0));
            self.rule =
                (self.build)(&Setup { strategy, problem, plan: self.plan, lanes, t: self.statistics.t });
            self.fast_paths.extend(self.rule.fast_paths());
            self.is_stale = true;
        }
    }

    /// Each slot's probability of being pulled now, for a rule that needs it back with the reward.
    pub fn propensities(&self) -> Option<&[f64]> {
        self.rule.propensities()
    }

    /// Learns one reward in each lane.
    pub fn learn(&mut self, slots: &Row<u32>, rewards: &Row<f64>, propensities: &[f64]) {
        let successes = self.binarizing.as_mut().map(|(bits, successes)| {
            let bits = bits.draw();
            vectorized!(
                self.lanes.set,
                for (success, &bits, &reward) in izip!(&mut **successes, bits, &**rewards) {
                    *success = f64::from(uniform(bits) < reward);
                }
            );
            &*successes
        });
        let (rewards, width) = (successes.unwrap_or(rewards), self.lanes.width);
        self.statistics.add(slots, rewards, |changed| {
            if !self.is_stale {
                self.rule.refresh(changed);
            }
        });
        let (slots, rewards) = (&slots[..width], &rewards[..width]);
        self.rule.learn(&Feedback { slots, rewards, propensities, learnt: self.statistics.learnt });
    }

    /// Stops the trials that should stop after `round`.
    pub fn look(&mut self, round: u64) {
        if let Some(looks) = &mut self.looks {
            looks.look(round, &self.statistics);
        }
    }

    /// Whether it learns rewards as successes and failures, and so not as they were paid.
    pub fn binarizes(&self) -> bool {
        self.binarizing.is_some()
    }

    /// The tallies of every reward that it has learnt.
    pub fn tallies(&mut self) -> &TallyGrid {
        self.statistics.counter.all()
    }

    /// What a lane still remembers of each arm. Empty unless the strategy forgets.
    pub fn remembered(&self, lane: usize) -> Vec<Tally> {
        let arms = if self.statistics.forgets() { self.lanes.arms } else { 0 };
        (0..arms).map(|arm| self.statistics.evidence(arm * self.lanes.width + lane)).collect()
    }

    pub fn decision(&self, lane: usize) -> Option<Decision> {
        let committed = self.rule.commitment().and_then(|commitment| Some(commitment.decisions?[lane]));
        self.looks.as_ref().and_then(|looks| looks.decisions[lane]).or(committed)
    }
}

/// What drawing batches whole needs.
impl Agent<'_, dyn Probabilities> {
    /// The distribution of a lane's last choice.
    pub fn allocation(&self, round: u64, lane: usize) -> Allocation {
        let Lanes { arms, width, .. } = self.lanes;
        if let Some(Decision { arm, stop_round: Some(_), .. }) = self.decision(lane) {
            return Allocation::RoundRobin { arms: vec![arm], shuffled: false };
        }
        if let Some(warm_up) = self.warm_up.as_ref().filter(|warm_up| !warm_up.is_over(&self.statistics)) {
            let has_too_few =
                |arm: &usize| warm_up.has_too_few(self.statistics.counter.get(arm * width + lane));
            let arms = (0..arms).filter(has_too_few).collect();
            return Allocation::RoundRobin { arms, shuffled: self.strategy.breaks_ties_at_random() };
        }
        if has_yet_to_commit(&*self.rule) {
            return Allocation::RoundRobin { arms: Vec::from_iter(0..arms), shuffled: false };
        }
        let state = RoundState { round, t: self.statistics.t, statistics: &self.statistics };
        let share = self.mixing.as_ref().map_or(0.0, |(share, _)| *share);
        Allocation::Random(with_exploration(share, self.rule.probabilities(&state, lane)))
    }

    /// Learns the rewards of so many `rounds` in each lane at once.
    pub fn learn_batch(&mut self, rounds: u64, tallies: &TallyGrid, propensities: &[f64]) {
        self.statistics.add_batch(rounds, tallies);
        self.statistics.each_arm(|changed| self.rule.refresh(changed));
        let (slots, learnt) = (&Vec::from_iter(0..tallies.sum.len() as u32), self.statistics.learnt);
        self.rule.learn(&Feedback { slots, rewards: &tallies.sum, propensities, learnt });
    }

    /// The next round after `round` at which a batch must be cut: a look, or the last round before a commitment.
    pub fn next_cut(&self, round: u64) -> Option<u64> {
        let look = self.looks.as_ref().and_then(|looks| looks.next_look(round, &self.statistics));
        let commitment = self.rule.commitment().map(|commitment| commitment.after_rewards);
        look.into_iter().chain(commitment.filter(|&last| last > round)).min()
    }
}

fn has_yet_to_commit(rule: &(impl Rule + ?Sized)) -> bool {
    rule.commitment().is_some_and(|commitment| commitment.decisions.is_none())
}
