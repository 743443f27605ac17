//! A whole round for one vector of trials, in one pass over their arms.

use super::packed::{Floats, Integers, Mask, Packed, select};
use crate::environment::Coins;
use crate::simd::math::below;
use crate::strategy::{Aim, Cue, width};
use fearless_simd::prelude::*;

#[derive(Clone, Copy)]
pub struct Arm<T: Packed, S: Simd> {
    /// `u32::MAX` stands for all of them.
    pub paying_words: Integers<T, S>,
    pub learnt: Learnt<T, S>,
}

/// Each lane's last pull. The next pass stores what its arm has learnt.
#[derive(Clone, Copy)]
pub struct Pull<T: Packed, S: Simd> {
    pub arm: Integers<T, S>,
    pub learnt: Learnt<T, S>,
}

#[derive(Clone, Copy)]
pub struct Learnt<T: Packed, S: Simd> {
    pub tally: Integers<T, S>,
    mean: Floats<T, S>,
    /// Kept up only for [`Aim::Bound`].
    width: Floats<T, S>,
}

/// The arm that each lane will pull.
struct Choice<T: Packed, S: Simd> {
    arm: Integers<T, S>,
    paying_words: Integers<T, S>,
    tally: Integers<T, S>,
}

/// One round of the lanes from `start` on.
pub struct Round<'a, S> {
    pub simd: S,
    pub start: usize,
    pub cue: Cue<'a>,
    pub coin_words: &'a [u32],
}

impl<T: Packed, S: Simd> Learnt<T, S> {
    #[inline(always)]
    pub fn new(simd: S, tally: Integers<T, S>) -> Self {
        let (n, sum) = T::unpack(simd, tally);
        let width = Floats::<T, S>::from_fn(simd, |lane| width(n[lane].into()).into());
        Self { tally, mean: sum / n, width }
    }

    /// Takes what `other` has in the lanes of `mask`, as far as `aim` reads it.
    #[inline(always)]
    fn adopt(&mut self, mask: Mask<T, S>, other: Self, aim: Aim) {
        self.tally = select(mask, other.tally, self.tally);
        self.mean = select(mask, other.mean, self.mean);
        if let Aim::Bound { .. } = aim {
            self.width = select(mask, other.width, self.width);
        }
    }
}

impl<T: Packed, S: Simd> Choice<T, S> {
    #[inline(always)]
    fn switch(&mut self, mask: Mask<T, S>, number: Integers<T, S>, arm: &Arm<T, S>) {
        self.arm = select(mask, number, self.arm);
        self.paying_words = select(mask, arm.paying_words, self.paying_words);
        self.tally = select(mask, arm.learnt.tally, self.tally);
    }
}

impl<S: Simd> Round<'_, S> {
    #[inline(always)]
    pub fn play<T: Packed>(&self, arms: &mut [Arm<T, S>], pull: &mut Pull<T, S>) {
        let (simd, last) = (self.simd, *pull);
        let (zero, one, lowest) =
            (T::integer(simd, 0), T::integer(simd, 1), T::float(simd, f64::NEG_INFINITY));
        let mut choice = Choice { arm: zero, paying_words: zero, tally: zero };
        let (mut top, mut second, mut number) = (lowest, lowest, zero);
        for arm in &mut *arms {
            arm.learnt.adopt(last.arm.simd_eq(number), last.learnt, self.cue.aim);
            let score = self.score(number, arm);
            choice.switch(score.simd_gt(top), number, arm);
            (top, second, number) = (top.max(score), second.max(top.min(score)), number + one);
        }
        if top.simd_eq(second).any_true() {
            self.break_ties(arms, top, &mut choice);
        }
        let place = T::integers(simd, &self.coin_words[self.start..]) ^ T::integer(simd, Coins::SIGN);
        let pays = place.min(T::integer(simd, u32::MAX - 1)).simd_lt(choice.paying_words);
        let tally = choice.tally + (one << T::HALF);
        let learnt = Learnt::new(simd, select(pays, tally + one, tally));
        pull.arm = choice.arm;
        pull.learnt.adopt(zero.simd_eq(zero), learnt, self.cue.aim);
    }

    #[inline(always)]
    fn score<T: Packed>(&self, number: Integers<T, S>, Arm { learnt, .. }: &Arm<T, S>) -> Floats<T, S> {
        match self.cue.aim {
            Aim::Bound { reach } => learnt.width.mul_add_precise(T::float(self.simd, reach), learnt.mean),
            Aim::Mean { picks } => {
                let is_picked = T::integers(self.simd, &picks[self.start..]).simd_eq(number);
                select(is_picked, T::float(self.simd, f64::INFINITY), learnt.mean)
            }
        }
    }

    #[inline(always)]
    fn break_ties<T: Packed>(&self, arms: &[Arm<T, S>], top: Floats<T, S>, choice: &mut Choice<T, S>) {
        let (zero, one) = (T::integer(self.simd, 0), T::integer(self.simd, 1));
        let (mut tied, mut number) = (zero, zero);
        for arm in arms {
            (tied, number) = (select(self.score(number, arm).simd_eq(top), tied + one, tied), number + one);
        }
        let words = &self.cue.tie_words[self.start..][..Floats::<T, S>::LEN];
        let wanted = |lane| below(words[lane], T::word(tied[lane])).into();
        let (mut to_pass, mut number) = (Integers::<T, S>::from_fn(self.simd, wanted), zero);
        for arm in arms {
            let is_tied = self.score(number, arm).simd_eq(top);
            choice.switch(is_tied & to_pass.simd_eq(zero), number, arm);
            (to_pass, number) = (select(is_tied, to_pass - one, to_pass), number + one);
        }
    }
}
