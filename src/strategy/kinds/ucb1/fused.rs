//! UCB1's fused round. The arm pulled last is held in registers, and the others are scanned only when its
//! index is not above a ceiling over theirs.

use super::{Ucb1, width};
use crate::strategy::fused::{
    Floats, FusedRule, Integers, LaneMask, Packed, PackedArm, TopTwo, TrialVector, select,
};
use fearless_simd::prelude::*;
use std::cell::Cell;
use std::hint::black_box;

pub struct Ucb1Vector<T: Packed, S: Simd> {
    simd: S,
    arms: Vec<ScoredArm<T, S>>,
    pulled: Integers<T, S>,
    /// The arm pulled last. Its entry in `arms` is out of date until the next scan.
    held: ScoredArm<T, S>,
    /// No other arm's index is above this plus the radius.
    ceiling: Floats<T, S>,
}

#[derive(Clone, Copy)]
struct ScoredArm<T: Packed, S: Simd> {
    packed: PackedArm<T, S>,
    mean: Floats<T, S>,
    width: Floats<T, S>,
}

/// The best arm of a scan so far.
struct Choice<T: Packed, S: Simd> {
    number: Integers<T, S>,
    packed: PackedArm<T, S>,
}

impl<P> FusedRule for Ucb1<P> {
    type Vector<T: Packed, S: Simd> = Ucb1Vector<T, S>;

    #[inline(always)]
    fn play_round<T: Packed, S: Simd>(
        &mut self,
        round: u64,
        vectors: &mut [Ucb1Vector<T, S>],
        reward_bits: &[u32],
    ) {
        let (radius, tie_bits) = (self.radius.at(self.set, (round - 1) as i64 as f64), self.scan.ties.draw());
        for (place, vector) in vectors.iter_mut().enumerate() {
            let first_lane = place * Floats::<T, S>::LEN;
            vector.pull(radius, &tie_bits[first_lane..], &reward_bits[first_lane..]);
        }
    }
}

impl<T: Packed, S: Simd> TrialVector<T, S> for Ucb1Vector<T, S> {
    #[inline(always)]
    fn new(simd: S, packed: Vec<PackedArm<T, S>>) -> Self {
        let mut arms = Vec::with_capacity(packed.len());
        for arm in packed {
            arms.push(ScoredArm::new(simd, arm));
        }
        Self {
            simd,
            pulled: T::integer(simd, 0),
            held: arms[0],
            ceiling: T::float(simd, f64::INFINITY),
            arms,
        }
    }

    #[inline(always)]
    fn pulled(&self) -> Integers<T, S> {
        self.pulled
    }

    #[inline(always)]
    fn tally(&self, arm: usize) -> Integers<T, S> {
        let is_held = self.pulled.simd_eq(T::integer(self.simd, arm as u32));
        select(is_held, self.held.packed.tally, self.arms[arm].packed.tally)
    }
}

impl<T: Packed, S: Simd> Ucb1Vector<T, S> {
    #[inline(always)]
    fn pull(&mut self, radius: f64, tie_bits: &[u32], reward_bits: &[u32]) {
        let (simd, radius) = (self.simd, T::float(self.simd, radius));
        // No width is above 1, so no other arm's index rises faster than the radius does.
        if self.held.index(radius).simd_le(self.ceiling + radius).any_true() {
            self.scan(radius, tie_bits);
        }
        let tally = self.held.packed.tally_after_pull(simd, T::integers(simd, reward_bits));
        self.held = ScoredArm::new(simd, PackedArm { threshold: self.held.packed.threshold, tally });
    }

    /// Writes the held arm back, and holds the one with the largest index.
    #[inline(always)]
    fn scan(&mut self, radius: Floats<T, S>, tie_bits: &[u32]) {
        let (simd, last, held) = (self.simd, self.pulled, self.held);
        let (mut top, mut number) = (TopTwo::<T, S>::new(simd), T::integer(simd, 0));
        let mut choice = Choice::<T, S> { number, packed: PackedArm { threshold: number, tally: number } };
        // Shown that an arm goes back where it came from, the compiler would use masked stores, which are slow on AMD.
        let arms = Cell::from_mut(&mut self.arms[..]).as_slice_of_cells();
        for (old, new) in arms.iter().zip(black_box(arms)) {
            let (mut arm, was_held) = (old.get(), last.simd_eq(number));
            arm.packed.tally = select(was_held, held.packed.tally, arm.packed.tally);
            arm.mean = select(was_held, held.mean, arm.mean);
            arm.width = select(was_held, held.width, arm.width);
            new.set(arm);
            choice.switch(top.add(arm.index(radius)), number, &arm);
            number += T::integer(simd, 1);
        }
        top.break_ties(
            &self.arms,
            tie_bits,
            #[inline(always)]
            |arm| arm.index(radius),
            #[inline(always)]
            |lanes, number, arm| choice.switch(lanes, number, arm),
        );
        Choice { number: self.pulled, packed: self.held.packed } = choice;
        // Eight units in the last place of the largest index cover the rounding here and in the indices.
        let rounding = (radius + T::float(simd, 1.0)) * T::float(simd, 8.0 / T::WHOLE.into());
        self.ceiling = top.second - radius + rounding;
    }
}

impl<T: Packed, S: Simd> ScoredArm<T, S> {
    #[inline(always)]
    fn new(simd: S, packed: PackedArm<T, S>) -> Self {
        let (n, _) = T::unpack(simd, packed.tally);
        let width = Floats::<T, S>::from_fn(simd, |lane| width(n[lane].into()).into());
        Self { packed, mean: T::mean(simd, packed.tally), width }
    }

    #[inline(always)]
    fn index(&self, radius: Floats<T, S>) -> Floats<T, S> {
        self.width.mul_add_precise(radius, self.mean)
    }
}

impl<T: Packed, S: Simd> Choice<T, S> {
    #[inline(always)]
    fn switch(&mut self, lanes: LaneMask<T, S>, number: Integers<T, S>, arm: &ScoredArm<T, S>) {
        self.number = select(lanes, number, self.number);
        self.packed.threshold = select(lanes, arm.packed.threshold, self.packed.threshold);
        self.packed.tally = select(lanes, arm.packed.tally, self.packed.tally);
    }
}
