//! What a kind of strategy implements: a rule that chooses for every lane of a group at once.

use super::{ChangedArms, Statistics};
use crate::random::Lanes;
use crate::simd::Mask;
use crate::strategy::fused::{Kernel, KernelSetup};
use crate::strategy::{Decision, FastPath, Plan, PolicyError, Problem, Strategy};

/// What a rule is built from.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub strategy: &'a Strategy,
    pub problem: &'a Problem,
    pub plan: &'a Plan,
    pub lanes: &'a Lanes,
    /// The t from which the rule plays. See [`Rule::valid_until`].
    pub t: f64,
}

/// What a rule knows when it chooses.
pub struct RoundState<'a> {
    pub round: u64,
    /// The sum of n over all arms, which is the same in every lane.
    pub t: f64,
    pub statistics: &'a Statistics,
}

/// A reward for each lane. For a batch drawn whole, it is the sum of the rewards of each slot.
pub struct Feedback<'a> {
    pub slots: &'a [u32],
    pub rewards: &'a [f64],
    /// What [`Rule::propensities`] had for each slot when it was pulled.
    pub propensities: &'a [f64],
    /// The number of rewards learnt so far, these included.
    pub learnt: u64,
}

/// Why a rule could not go on.
pub struct LaneError {
    /// `None` where the rule failed for the whole group.
    pub lane: Option<usize>,
    pub reason: PolicyError,
}

/// For a rule that pulls the arms in turn, and then commits to one.
pub struct Commitment<'a> {
    /// The number of rewards that it waits for.
    pub after_rewards: u64,
    /// Each lane's arm, once it has committed.
    pub decisions: Option<&'a [Decision]>,
}

/// Only `choose` is required.
pub trait Rule {
    fn choose(&mut self, state: &RoundState, arms: &mut [u32]);

    /// Updates what the rule keeps for the arms whose statistics have changed.
    fn refresh(&mut self, _changed: &ChangedArms) {}

    /// Learns from the rewards themselves, after `refresh`.
    fn learn(&mut self, _feedback: &Feedback) {}

    /// Whether every arm must be refreshed before the rule chooses at this `t`.
    fn expires(&mut self, _t: f64) -> bool {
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
