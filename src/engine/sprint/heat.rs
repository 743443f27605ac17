//! One vector of trials, and what both kinds of round do with it.

use super::packed::{Floats, Integers, Mask, Packed, select};
use crate::environment::Coins;
use crate::simd::math::below;
use crate::strategy::width;
use fearless_simd::prelude::*;

/// The best arm seldom changes, so the arms are searched only when some lane's leader is not above
/// a ceiling over the rest.
pub struct Heat<T: Packed, S: Simd> {
    pub simd: S,
    /// The first of its lanes.
    pub start: usize,
    pub arms: Vec<Arm<T, S>>,
    /// Each lane's last pull. Its tally is in `held`, and reaches `arms` by the next search.
    pub pulled: Integers<T, S>,
    pub held: Arm<T, S>,
    /// The best mean, for rounds that explore. In other rounds, the held arm leads.
    pub leader: Integers<T, S>,
    pub lead: Floats<T, S>,
    /// Over the other arms' means, or over their bounds less the reach.
    pub ceiling: Floats<T, S>,
}

#[derive(Clone, Copy)]
pub struct Arm<T: Packed, S: Simd> {
    /// `u32::MAX` stands for all of them.
    pub paying_words: Integers<T, S>,
    pub tally: Integers<T, S>,
    pub mean: Floats<T, S>,
    pub width: Floats<T, S>,
}

/// The two highest scores so far.
pub struct TopTwo<T: Packed, S: Simd> {
    pub first: Floats<T, S>,
    pub second: Floats<T, S>,
}

impl<T: Packed, S: Simd> Arm<T, S> {
    #[inline(always)]
    pub fn new(simd: S, paying_words: Integers<T, S>, tally: Integers<T, S>) -> Self {
        let (n, _) = T::unpack(simd, tally);
        let width = Floats::<T, S>::from_fn(simd, |lane| width(n[lane].into()).into());
        Self { paying_words, tally, mean: T::mean(simd, tally), width }
    }

    /// The tally after one more pull, with these words.
    #[inline(always)]
    pub fn flipped(&self, simd: S, words: Integers<T, S>) -> Integers<T, S> {
        // No place reaches `u32::MAX`, so with that count every word pays.
        let place = (words ^ T::integer(simd, Coins::SIGN)).min(T::integer(simd, u32::MAX - 1));
        let (success, pull) = (T::integer(simd, 1), T::integer(simd, 1) << T::HALF);
        self.tally + select(place.simd_lt(self.paying_words), pull + success, pull)
    }
}

impl<T: Packed, S: Simd> TopTwo<T, S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { first: T::float(simd, f64::NEG_INFINITY), second: T::float(simd, f64::NEG_INFINITY) }
    }

    /// Gives the lanes in which this score is the highest yet.
    #[inline(always)]
    pub fn enter(&mut self, score: Floats<T, S>) -> Mask<T, S> {
        let is_higher = score.simd_gt(self.first);
        (self.first, self.second) = (self.first.max(score), self.second.max(self.first.min(score)));
        is_higher
    }
}

impl<T: Packed, S: Simd> Heat<T, S> {
    #[inline(always)]
    pub fn new(simd: S, start: usize, arms: Vec<Arm<T, S>>) -> Self {
        let (first, held, ceiling) = (T::integer(simd, 0), arms[0], T::float(simd, f64::INFINITY));
        Self { simd, start, arms, pulled: first, held, leader: first, lead: held.mean, ceiling }
    }

    /// This vector's part of a row of words.
    #[inline(always)]
    pub fn words(&self, row: &[u32]) -> Integers<T, S> {
        T::integers(self.simd, &row[self.start..])
    }

    /// Calls `choose` for each arm, with the lanes whose word picks it among those tied at the top.
    #[inline(always)]
    pub fn break_ties(
        &self,
        top: &TopTwo<T, S>,
        words: &[u32],
        score: impl Fn(&Arm<T, S>) -> Floats<T, S>,
        mut choose: impl FnMut(Mask<T, S>, Integers<T, S>, &Arm<T, S>),
    ) {
        if !top.first.simd_eq(top.second).any_true() {
            return;
        }
        let (zero, one) = (T::integer(self.simd, 0), T::integer(self.simd, 1));
        let mut tied = zero;
        for arm in &self.arms {
            tied = select(score(arm).simd_eq(top.first), tied + one, tied);
        }
        let words = &words[self.start..][..Floats::<T, S>::LEN];
        let wanted = |lane| below(words[lane], T::word(tied[lane])).into();
        let (mut to_pass, mut number) = (Integers::<T, S>::from_fn(self.simd, wanted), zero);
        for arm in &self.arms {
            let is_tied = score(arm).simd_eq(top.first);
            choose(is_tied & to_pass.simd_eq(zero), number, arm);
            (to_pass, number) = (select(is_tied, to_pass - one, to_pass), number + one);
        }
    }
}
