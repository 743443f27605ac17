//! A round that pulls the best mean, unless it explores.

use super::heat::{Heat, TopTwo};
use super::packed::{Integers, Packed, select};
use crate::strategy::Exploration;
use fearless_simd::prelude::*;

impl<T: Packed, S: Simd> Heat<T, S> {
    #[inline(always)]
    pub fn pull_best_mean(&mut self, exploration: Exploration, tie_words: &[u32], coin_words: &[u32]) {
        if self.lead.simd_le(self.ceiling).any_true() {
            self.search_means(tie_words);
        }
        let (simd, leader, words) = (self.simd, self.leader, self.words(coin_words));
        let exploration = exploration.lanes(self.start, Integers::<T, S>::LEN);
        let pulled = Integers::<T, S>::from_fn(
            simd,
            #[inline(always)]
            |lane| exploration.arm(lane, T::word(leader[lane])).into(),
        );
        let (mut number, mut tally) = (T::integer(simd, 0), T::integer(simd, 0));
        for arm in &mut self.arms {
            let (is_pulled, flipped) = (pulled.simd_eq(number), arm.flipped(simd, words));
            (arm.tally, tally) = (select(is_pulled, flipped, arm.tally), select(is_pulled, flipped, tally));
            number += T::integer(simd, 1);
        }
        let (led, mean) = (pulled.simd_eq(leader), T::mean(simd, tally));
        self.lead = select(led, mean, self.lead);
        self.ceiling = select(led, self.ceiling, self.ceiling.max(mean));
        (self.pulled, self.held.tally) = (pulled, tally);
    }

    #[inline(always)]
    fn search_means(&mut self, tie_words: &[u32]) {
        let (simd, mut top) = (self.simd, TopTwo::<T, S>::new(self.simd));
        let (mut number, mut leader) = (T::integer(simd, 0), T::integer(simd, 0));
        for arm in &mut self.arms {
            arm.mean = T::mean(simd, arm.tally);
            leader = select(top.enter(arm.mean), number, leader);
            number += T::integer(simd, 1);
        }
        self.break_ties(
            &top,
            tie_words,
            |arm| arm.mean,
            #[inline(always)]
            |lanes, number, _| leader = select(lanes, number, leader),
        );
        (self.leader, self.lead, self.ceiling) = (leader, top.first, top.second);
    }
}
