//! The trials of one vector register, and the steps that fused rounds share.

use super::packed::{Floats, Integers, LaneMask, Packed, select};
use crate::environment::BernoulliSampler;
use crate::simd::math::below;
use fearless_simd::prelude::*;

/// What a rule keeps for the trials of one vector register.
pub trait TrialVector<T: Packed, S: Simd> {
    fn new(simd: S, arms: Vec<PackedArm<T, S>>) -> Self;

    /// The arm that each lane pulled last.
    fn pulled(&self) -> Integers<T, S>;

    fn tally(&self, arm: usize) -> Integers<T, S>;
}

/// One arm in each lane.
#[derive(Clone, Copy)]
pub struct PackedArm<T: Packed, S: Simd> {
    /// How many of the 2³² uniforms pay, with `u32::MAX` for all of them.
    pub threshold: Integers<T, S>,
    /// The pulls and the successes, as [`Packed::pack`] joins them.
    pub tally: Integers<T, S>,
}

impl<T: Packed, S: Simd> PackedArm<T, S> {
    /// The tally after one more pull, whose reward these random bits decide.
    #[inline(always)]
    pub fn tally_after_pull(&self, simd: S, bits: Integers<T, S>) -> Integers<T, S> {
        // Kept below `u32::MAX`, so that with that threshold every uniform pays.
        let rank = (bits ^ T::integer(simd, BernoulliSampler::SIGN)).min(T::integer(simd, u32::MAX - 1));
        let (success, pull) = (T::integer(simd, 1), T::integer(simd, 1) << T::HALF);
        self.tally + select(rank.simd_lt(self.threshold), pull + success, pull)
    }
}

/// The two highest scores of a scan so far.
pub struct TopTwo<T: Packed, S: Simd> {
    simd: S,
    pub first: Floats<T, S>,
    pub second: Floats<T, S>,
}

impl<T: Packed, S: Simd> TopTwo<T, S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { simd, first: T::float(simd, f64::NEG_INFINITY), second: T::float(simd, f64::NEG_INFINITY) }
    }

    /// Returns the lanes in which this score is the highest yet.
    #[inline(always)]
    pub fn add(&mut self, score: Floats<T, S>) -> LaneMask<T, S> {
        let is_higher = score.simd_gt(self.first);
        (self.first, self.second) = (self.first.max(score), self.second.max(self.first.min(score)));
        is_higher
    }

    /// After a scan of `arms`, lets each lane's random bits choose among the arms tied at the top. `choose` gets
    /// the lanes that choose an arm, the arm's number and the arm.
    #[inline(always)]
    pub fn break_ties<A>(
        &self,
        arms: &[A],
        tie_bits: &[u32],
        score: impl Fn(&A) -> Floats<T, S>,
        mut choose: impl FnMut(LaneMask<T, S>, Integers<T, S>, &A),
    ) {
        if !self.first.simd_eq(self.second).any_true() {
            return;
        }
        let (zero, one) = (T::integer(self.simd, 0), T::integer(self.simd, 1));
        let mut tied = zero;
        for arm in arms {
            tied = select(score(arm).simd_eq(self.first), tied + one, tied);
        }
        let tie_bits = &tie_bits[..Floats::<T, S>::LEN];
        let chosen_rank = |lane| below(tie_bits[lane], T::to_u32(tied[lane])).into();
        let (mut to_skip, mut number) = (Integers::<T, S>::from_fn(self.simd, chosen_rank), zero);
        for arm in arms {
            let is_tied = score(arm).simd_eq(self.first);
            choose(is_tied & to_skip.simd_eq(zero), number, arm);
            (to_skip, number) = (select(is_tied, to_skip - one, to_skip), number + one);
        }
    }
}
