//! A round that pulls the largest mean + reach × width.

use super::heat::{Arm, Heat, TopTwo};
use super::packed::{Floats, Integers, Mask, Packed, select};
use fearless_simd::prelude::*;

/// What a pull needs of the best arm so far.
struct Choice<T: Packed, S: Simd> {
    number: Integers<T, S>,
    paying_words: Integers<T, S>,
    tally: Integers<T, S>,
}

impl<T: Packed, S: Simd> Choice<T, S> {
    #[inline(always)]
    fn switch(&mut self, lanes: Mask<T, S>, number: Integers<T, S>, arm: &Arm<T, S>) {
        self.number = select(lanes, number, self.number);
        self.paying_words = select(lanes, arm.paying_words, self.paying_words);
        self.tally = select(lanes, arm.tally, self.tally);
    }
}

impl<T: Packed, S: Simd> Heat<T, S> {
    #[inline(always)]
    pub fn pull_largest_bound(&mut self, reach: f64, tie_words: &[u32], coin_words: &[u32]) {
        let (simd, reach) = (self.simd, T::float(self.simd, reach));
        // No width is above 1, so no other arm's bound rises faster than the reach does.
        if bound(&self.held, reach).simd_le(self.ceiling + reach).any_true() {
            self.search_bounds(reach, tie_words);
        }
        self.held = Arm::new(simd, self.held.paying_words, self.held.flipped(simd, self.words(coin_words)));
    }

    /// Puts the held arm back, and takes up the one with the largest bound.
    #[inline(always)]
    fn search_bounds(&mut self, reach: Floats<T, S>, tie_words: &[u32]) {
        let (simd, last, held) = (self.simd, self.pulled, self.held);
        let (mut top, mut number) = (TopTwo::<T, S>::new(simd), T::integer(simd, 0));
        let mut choice = Choice::<T, S> { number, paying_words: number, tally: number };
        for arm in &mut self.arms {
            let was_held = last.simd_eq(number);
            arm.tally = select(was_held, held.tally, arm.tally);
            arm.mean = select(was_held, held.mean, arm.mean);
            arm.width = select(was_held, held.width, arm.width);
            choice.switch(top.enter(bound(arm, reach)), number, arm);
            number += T::integer(simd, 1);
        }
        self.break_ties(
            &top,
            tie_words,
            #[inline(always)]
            |arm| bound(arm, reach),
            #[inline(always)]
            |lanes, number, arm| choice.switch(lanes, number, arm),
        );
        Choice { number: self.pulled, paying_words: self.held.paying_words, tally: self.held.tally } = choice;
        // Eight of the steps at the largest bound cover the rounding here and in the bounds.
        let rounding = (reach + T::float(simd, 1.0)) * T::float(simd, 8.0 / T::WHOLE.into());
        self.ceiling = top.second - reach + rounding;
    }
}

#[inline(always)]
fn bound<T: Packed, S: Simd>(arm: &Arm<T, S>, reach: Floats<T, S>) -> Floats<T, S> {
    arm.width.mul_add_precise(reach, arm.mean)
}
