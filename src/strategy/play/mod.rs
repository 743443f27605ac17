//! A strategy at play across lanes: a kind's [`Rule`], inside the shared keys that a [`Player`] applies.

mod cue;
mod explore;
mod index;
mod memory;
mod player;
mod rank;
mod stopping;
mod warm_up;
mod weights;

pub use cue::{Aim, Cue, width};
pub use explore::Exploration;
pub(super) use explore::explored;
pub(super) use index::{Anchor, Highest, Index, Reach};
pub(super) use memory::{Changed, Memory, Stat};
pub use memory::{Sheet, Tallies, Tally};
pub use player::{Fault, Plan, Player};
pub use rank::best_of;
pub(super) use rank::{Chooser, Entry, Standings, Ties, Tournaments, always, share_of_best};
pub use stopping::Decision;
pub(super) use weights::Weights;

use super::{Stage, Strategy};
use crate::random::Lanes;
use crate::simd::Mask;

/// What a rule is built from.
#[derive(Clone, Copy)]
pub(super) struct Setup<'a> {
    pub strategy: &'a Strategy,
    pub stage: &'a Stage,
    pub lanes: &'a Lanes,
    /// The t from which the rule plays. See [`Rule::good_until`].
    pub t: f64,
}

/// What a rule knows when it chooses.
pub(super) struct Turn<'a> {
    pub round: u64,
    /// The sum of n over all arms, which is the same in every lane.
    pub t: f64,
    pub memory: &'a Memory,
}

/// ln t, never taken below 0.
pub(super) fn ln_t(t: f64) -> f64 {
    libm::log(t.max(1.0))
}

/// A reward for each lane. From a batch taken whole, the sum of the rewards for each slot.
pub(super) struct Lesson<'a> {
    pub slots: &'a [u32],
    pub rewards: &'a [f64],
    /// What [`Rule::notes`] held at the pull.
    pub notes: &'a [f64],
    /// The rewards learnt so far, these included.
    pub learnt: u64,
}

/// One kind's way of choosing, for every lane at once. Only `choose` is required.
pub(super) trait Rule {
    fn choose(&mut self, turn: &Turn, arms: &mut [u32]);

    /// Updates what the rule keeps for arms whose statistics have changed.
    fn refresh(&mut self, _changed: &Changed) {}

    /// Whether every arm must be refreshed before the rule chooses at this `t`.
    fn expires(&mut self, _t: f64) -> bool {
        false
    }

    /// The last t for which the rule's precision is enough. It is then built again, for a later t.
    fn good_until(&self) -> f64 {
        f64::INFINITY
    }

    /// Learns from the rewards themselves, after `refresh`.
    fn observe(&mut self, _lesson: &Lesson) {}

    /// A value for each slot that must come back with that pull's reward.
    fn notes(&self) -> Option<&[f64]> {
        None
    }

    /// Each arm's chance of being the lane's last choice, for a kind that has a law.
    fn chances(&self, _turn: &Turn, _lane: usize) -> Vec<f64> {
        unreachable!("a kind with no law is stepped through")
    }

    /// Draws what `choose` would, and says how it would choose, for a kind that sprints.
    fn cue(&mut self, _t: f64) -> Cue<'_> {
        unreachable!("a kind with no cue is stepped through")
    }

    /// The number of rewards after which the rule commits. Until then it deals the arms in turn.
    fn test_length(&self) -> Option<u64> {
        None
    }

    /// Each lane's decision, once the rule has committed.
    fn commitment(&self) -> Option<&[Decision]> {
        None
    }

    /// The first lane outside `excused` whose last choice was not valid, and why.
    fn fault(&self, _turn: &Turn, _excused: Mask) -> Option<Fault> {
        None
    }
}
