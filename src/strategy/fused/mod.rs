//! Fused rounds: choosing, paying and learning in one pass over vector registers.
//!
//! For the cheapest rules on a few Bernoulli arms, passing arrays from one stage of a round to the next costs
//! more than the stages do. A fused round draws the same random bits as a stepped one and makes the same choice,
//! so it changes no value.

mod kernel;
mod packed;
mod vector;

pub(super) use kernel::kernel;
pub(super) use packed::{Floats, Integers, LaneMask, Packed, select};
pub(super) use vector::{PackedArm, TopTwo, TrialVector};

use super::{FastPath, Plan, TallyGrid};
use crate::environment::BernoulliSampler;
use crate::random::Lanes;
use crate::simd::Row;
use fearless_simd::Simd;
use std::ops::Range;

/// Plays a group's fused rounds. It keeps the tallies itself while it does.
pub trait Kernel {
    /// The last round that it can play.
    fn last_round(&self) -> u64;

    fn fast_paths(&self) -> &'static [FastPath];

    /// Plays on from round `rounds.start` to round `rounds.end`, and sets `arms` to those pulled last.
    fn play(&mut self, rounds: Range<u64>, sampler: &mut BernoulliSampler, arms: &mut Row<u32>);

    /// Each slot's pulls so far.
    fn pulls(&mut self) -> &[f64];

    fn into_tallies(self: Box<Self>) -> TallyGrid;
}

/// What a kernel starts from.
pub struct KernelSetup<'a> {
    pub plan: &'a Plan,
    pub lanes: &'a Lanes,
    /// The rounds played so far.
    pub round: u64,
    pub tallies: &'a TallyGrid,
    /// For a slot, how many of the 2³² uniforms pay.
    pub threshold: &'a dyn Fn(usize) -> u64,
}

/// A rule that has a fused round.
pub(super) trait FusedRule {
    /// What it keeps for the trials of one vector register.
    type Vector<T: Packed, S: Simd>: TrialVector<T, S>;

    /// Plays `round` in each vector. It must be inlined, to be compiled for each instruction set.
    fn play_round<T: Packed, S: Simd>(
        &mut self,
        round: u64,
        vectors: &mut [Self::Vector<T, S>],
        reward_bits: &[u32],
    );
}
