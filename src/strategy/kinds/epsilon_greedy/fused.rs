//! ε-greedy's fused round. The arms are scanned only when the leader's mean is not above a ceiling over the others.

use super::Draws;
use crate::strategy::agent::Exploration;
use crate::strategy::fused::{Floats, FusedRule, Integers, Packed, PackedArm, TopTwo, TrialVector, select};
use fearless_simd::prelude::*;

pub struct GreedyVector<T: Packed, S: Simd> {
    simd: S,
    /// Each arm, with its mean at the last scan.
    arms: Vec<(PackedArm<T, S>, Floats<T, S>)>,
    pulled: Integers<T, S>,
    leader: Integers<T, S>,
    leader_mean: Floats<T, S>,
    /// No other arm's mean is above this.
    ceiling: Floats<T, S>,
}

impl FusedRule for Draws {
    type Vector<T: Packed, S: Simd> = GreedyVector<T, S>;

    #[inline(always)]
    fn play_round<T: Packed, S: Simd>(
        &mut self,
        round: u64,
        vectors: &mut [GreedyVector<T, S>],
        reward_bits: &[u32],
    ) {
        let ((exploration, tie_bits), len) =
            (self.next(round, (round - 1) as i64 as f64), Floats::<T, S>::LEN);
        for (place, vector) in vectors.iter_mut().enumerate() {
            let first_lane = place * len;
            if vector.leader_mean.simd_le(vector.ceiling).any_true() {
                vector.scan(&tie_bits[first_lane..]);
            }
            vector.pull(exploration.lanes(first_lane, len), &reward_bits[first_lane..]);
        }
    }
}

impl<T: Packed, S: Simd> TrialVector<T, S> for GreedyVector<T, S> {
    #[inline(always)]
    fn new(simd: S, packed: Vec<PackedArm<T, S>>) -> Self {
        let (first, zero) = (T::integer(simd, 0), T::float(simd, 0.0));
        let arms = packed.into_iter().map(|arm| (arm, zero)).collect();
        Self {
            simd,
            arms,
            pulled: first,
            leader: first,
            leader_mean: zero,
            ceiling: T::float(simd, f64::INFINITY),
        }
    }

    #[inline(always)]
    fn pulled(&self) -> Integers<T, S> {
        self.pulled
    }

    #[inline(always)]
    fn tally(&self, arm: usize) -> Integers<T, S> {
        self.arms[arm].0.tally
    }
}

impl<T: Packed, S: Simd> GreedyVector<T, S> {
    #[inline(always)]
    fn pull(&mut self, exploration: Exploration, reward_bits: &[u32]) {
        let (simd, leader, bits) = (self.simd, self.leader, T::integers(self.simd, reward_bits));
        let pulled = Integers::<T, S>::from_fn(
            simd,
            #[inline(always)]
            |lane| exploration.arm(lane, T::to_u32(leader[lane])).into(),
        );
        let (mut number, mut tally) = (T::integer(simd, 0), T::integer(simd, 0));
        for (arm, _) in &mut self.arms {
            let (is_pulled, after) = (pulled.simd_eq(number), arm.tally_after_pull(simd, bits));
            (arm.tally, tally) = (select(is_pulled, after, arm.tally), select(is_pulled, after, tally));
            number += T::integer(simd, 1);
        }
        let (is_leader, mean) = (pulled.simd_eq(leader), T::mean(simd, tally));
        self.leader_mean = select(is_leader, mean, self.leader_mean);
        self.ceiling = select(is_leader, self.ceiling, self.ceiling.max(mean));
        self.pulled = pulled;
    }

    #[inline(always)]
    fn scan(&mut self, tie_bits: &[u32]) {
        let (simd, mut top) = (self.simd, TopTwo::<T, S>::new(self.simd));
        let (mut number, mut leader) = (T::integer(simd, 0), T::integer(simd, 0));
        for (arm, mean) in &mut self.arms {
            *mean = T::mean(simd, arm.tally);
            leader = select(top.add(*mean), number, leader);
            number += T::integer(simd, 1);
        }
        top.break_ties(
            &self.arms,
            tie_bits,
            |arm| arm.1,
            #[inline(always)]
            |lanes, number, _| leader = select(lanes, number, leader),
        );
        (self.leader, self.leader_mean, self.ceiling) = (leader, top.first, top.second);
    }
}
