//! What a kind of strategy implements: a rule that chooses for every lane of a group at once.

use super::{ArmStats, ChangedArms, Counter, Statistics};
use crate::environment::Features;
use crate::random::Lanes;
use crate::simd::Mask;
use crate::strategy::fused::{Kernel, KernelSetup};
use crate::strategy::{FastPath, Plan, PolicyError, Problem, Strategy};

/// What a rule is built from.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub strategy: &'a Strategy,
    pub problem: &'a Problem,
    pub plan: &'a Plan,
    pub lanes: &'a Lanes,
    /// The t from which the rule plays. See [`Rule::valid_until`].
    pub t: f64,
    /// The problem's arms that `lanes` has, in order, unless it has them all.
    pub present: Option<&'a [u32]>,
}

impl Setup<'_> {
    /// Of a value for each of the problem's arms, those of the arms that the rule plays.
    pub fn of_present<T: Copy>(&self, values: Vec<T>) -> Vec<T> {
        self.present.map_or_else(
            || values.clone(),
            |present| present.iter().map(|&arm| values[arm as usize]).collect(),
        )
    }

    /// Each arm's price, where it pays a known one.
    pub fn prices(&self) -> Vec<Option<f64>> {
        self.of_present(
            (0..self.problem.arms).map(|arm| self.problem.prices.get(arm).copied().flatten()).collect(),
        )
    }

    /// Each arm's Beta prior, mirrored as the rewards are.
    pub fn priors(&self) -> Vec<[f64; 2]> {
        let turn = |[a, b]: [f64; 2]| if self.problem.mirror.turns() { [b, a] } else { [a, b] };
        self.of_present(self.strategy.priors(self.problem.arms)).into_iter().map(turn).collect()
    }
}

/// What a rule knows when it chooses.
pub struct RoundState<'a> {
    pub round: u64,
    /// The sum of n over all arms. It is the same in every lane, unless the plan has uneven lanes.
    pub t: f64,
    /// Each lane's t, where the plan has uneven lanes.
    pub lane_t: Option<&'a [f64]>,
    /// The number of rewards learnt so far, however long ago.
    pub learnt: u64,
    /// The round's context, for a rule that reads it.
    pub features: Option<&'a Features>,
    statistics: &'a Statistics,
    pulled: &'a Counter,
    present: Option<&'a [u32]>,
}

impl<'a> RoundState<'a> {
    pub(super) fn new(round: u64, statistics: &'a Statistics, present: Option<&'a [u32]>) -> Self {
        let lane_t = statistics.lane_t.as_ref().map(|t| &t[..statistics.width()]);
        Self {
            round,
            t: statistics.t,
            lane_t,
            learnt: statistics.learnt,
            features: None,
            statistics,
            pulled: &statistics.counter,
            present,
        }
    }

    /// For where the pulls are not just those that have been learnt.
    pub(super) fn with_pulls(self, pulled: Option<&'a Counter>) -> Self {
        Self { pulled: pulled.unwrap_or(self.pulled), ..self }
    }

    pub(super) fn with_features(self, features: Option<&'a Features>) -> Self {
        Self { features, ..self }
    }

    /// The lanes whose choices are used. A rule that works lane by lane can skip the others.
    pub fn running(&self) -> Mask {
        self.statistics.running
    }

    /// The statistics at one of the rule's slots.
    #[inline(always)]
    pub fn stats(&self, slot: usize) -> ArmStats {
        self.statistics.arm(self.in_problem(slot))
    }

    /// The pulls at one of the rule's slots, with those whose rewards have yet to be learnt.
    #[inline(always)]
    pub fn pulls(&self, slot: usize) -> f64 {
        self.pulled.get(self.in_problem(slot)).n
    }

    #[inline(always)]
    fn in_problem(&self, slot: usize) -> usize {
        let width = self.statistics.width();
        self.present.map_or(slot, |present| present[slot / width] as usize * width + slot % width)
    }

    /// The problem's number for one of the rule's arms.
    pub fn arm_number(&self, arm: usize) -> usize {
        self.present.map_or(arm, |present| present[arm] as usize)
    }
}

/// A reward for each lane. For a batch drawn whole, it is the sum of the rewards of each slot. A correction is the
/// reward of a pull that was learnt as 0.
pub struct Feedback<'a> {
    pub slots: &'a [u32],
    pub rewards: &'a [f64],
    /// What [`Rule::propensities`] had for each slot when it was pulled.
    pub propensities: &'a [f64],
    /// The features of each lane's arm when it was pulled, for a rule that reads them.
    pub features: Option<&'a Features>,
    /// The number of rewards learnt since the start or the last restart, these included.
    pub learnt: u64,
}

impl Feedback<'_> {
    /// Each lane's arm and reward.
    #[inline]
    pub fn pulls(&self) -> impl Iterator<Item = (u32, f64)> {
        let width = self.slots.len() as u32;
        self.slots.iter().zip(self.rewards).map(move |(slot, &reward)| (slot / width, reward))
    }
}

/// For a rule that chooses lane by lane: gives the spare lanes the arm of the last of those that are `used`.
pub fn repeat_last_trial(arms: &mut [u32], used: usize) {
    let last = arms[used - 1];
    arms[used..].fill(last);
}

/// Why a rule could not go on.
pub struct LaneError {
    /// `None` where the rule failed for the whole group.
    pub lane: Option<usize>,
    pub reason: PolicyError,
}

/// For a rule that explores by a schedule of its own, and then commits to one arm.
pub struct Commitment<'a> {
    /// The number of rewards that it waits for.
    pub after_rewards: u64,
    /// Each lane's arm, once it has committed.
    pub picks: Option<&'a [Pick]>,
}

#[derive(Clone, Copy)]
pub struct Pick {
    pub arm: usize,
    /// Its mean reward as known then, or NaN if it had none.
    pub observed: f64,
}

/// Only `choose` is required.
pub trait Rule {
    fn choose(&mut self, state: &RoundState, arms: &mut [u32]);

    /// Updates what the rule keeps for the arms whose statistics have changed.
    fn refresh(&mut self, _changed: &ChangedArms) {}

    /// Learns from the rewards themselves, after `refresh`.
    fn learn(&mut self, _feedback: &Feedback) {}

    /// Comes after each round's learning, but only for a kind that plays in phases.
    fn end_round(&mut self, _state: &RoundState) {}

    /// Takes the arms that can be pulled from now on. Only a rule with a memory of its own is told. Any other is
    /// built again with just those arms.
    fn set_present(&mut self, _present: &[u32]) {}

    /// Whether every arm must be refreshed before the rule chooses.
    fn expires(&mut self, _state: &RoundState) -> bool {
        false
    }

    /// The last t for which the rule is precise enough. It is then built again, for a later t.
    fn valid_until(&self) -> f64 {
        f64::INFINITY
    }

    /// Each slot's probability of being pulled now, for a rule that needs it back with the reward.
    fn propensities(&self) -> Option<&[f64]> {
        None
    }

    fn commitment(&self) -> Option<Commitment<'_>> {
        None
    }

    /// Why the last choice or update was not valid. The choices of the `overruled` lanes do not count.
    fn error(&mut self, _state: &RoundState, _overruled: Mask) -> Option<LaneError> {
        None
    }

    /// A kernel that plays the next rounds just as `choose` would, for a kind that offers fused rounds.
    fn fuse(&mut self, _setup: &KernelSetup) -> Option<Box<dyn Kernel + '_>> {
        None
    }

    /// The fast paths that this rule was built with.
    fn fast_paths(&self) -> &'static [FastPath] {
        &[]
    }
}

/// A rule whose choice depends only on the totals of the rewards, and which can say how likely each choice is.
pub trait Probabilities: Rule {
    /// Each arm's probability of being the lane's last choice.
    fn probabilities(&self, state: &RoundState, lane: usize) -> Vec<f64>;
}
