//! A whole round in one pass over the arms, a vector of trials at a time.

use super::Sprint;
use super::packed::{Floats, Integers, Packed, select};
use crate::environment::{Coins, World};
use crate::random::Lanes;
use crate::simd::Row;
use crate::simd::math::below;
use crate::strategy::{Aim, Cue, Player, Sheet, width};
use fearless_simd::prelude::*;
use itertools::{iproduct, izip};

/// Stepping touches only the arm that was pulled, so it is quicker with more arms than this for each
/// lane of a vector.
const MOST_ARMS_PER_LANE: usize = 2;

pub struct Board<T: Packed, S: Simd> {
    simd: S,
    lanes: usize,
    /// For each vector of trials, each of its arms.
    arms: Vec<Arm<T, S>>,
    /// For each vector, the arms last pulled. The next pass stores what they learnt.
    pulls: Vec<Pull<T, S>>,
    sheet: Sheet,
}

#[derive(Clone, Copy)]
struct Arm<T: Packed, S: Simd> {
    paying_words: Integers<T, S>,
    learnt: Learnt<T, S>,
}

#[derive(Clone, Copy)]
struct Pull<T: Packed, S: Simd> {
    arm: Integers<T, S>,
    learnt: Learnt<T, S>,
}

#[derive(Clone, Copy)]
struct Learnt<T: Packed, S: Simd> {
    tally: Integers<T, S>,
    mean: Floats<T, S>,
    /// Kept only for [`Aim::Bound`].
    width: Floats<T, S>,
}

/// The arm that each lane will pull.
#[derive(Clone, Copy)]
struct Choice<T: Packed, S: Simd> {
    arm: Integers<T, S>,
    paying_words: Integers<T, S>,
    tally: Integers<T, S>,
}

impl<T: Packed, S: Simd> Learnt<T, S> {
    #[inline(always)]
    fn new(simd: S, tally: Integers<T, S>) -> Self {
        let (n, sum) = T::unpack(simd, tally);
        let width = Floats::<T, S>::from_fn(simd, |lane| width(n[lane].into()).into());
        Self { tally, mean: sum / n, width }
    }

    #[inline(always)]
    fn score(&self, simd: S, aim: Aim, start: usize, arm: Integers<T, S>) -> Floats<T, S> {
        match aim {
            Aim::Bound { reach } => self.width.mul_add_precise(T::float(simd, reach), self.mean),
            Aim::Mean { picks } => {
                let is_picked = T::integers(simd, &picks[start..]).simd_eq(arm);
                select(is_picked, T::float(simd, f64::INFINITY), self.mean)
            }
        }
    }
}

impl<T: Packed, S: Simd> Choice<T, S> {
    #[inline(always)]
    fn switch(&mut self, mask: <Floats<T, S> as SimdBase<S>>::Mask, number: Integers<T, S>, arm: &Arm<T, S>) {
        self.arm = select(mask, number, self.arm);
        self.paying_words = select(mask, arm.paying_words, self.paying_words);
        self.tally = select(mask, arm.learnt.tally, self.tally);
    }
}

impl<T: Packed, S: Simd> Board<T, S> {
    const LEN: usize = Floats::<T, S>::LEN;

    /// None with too many arms, or where a count of paying words does not fit in a lane.
    #[inline(always)]
    pub fn boxed(simd: S, lanes: &Lanes, tallies: &Sheet, world: &mut World) -> Option<Box<dyn Sprint>> {
        if lanes.arms > MOST_ARMS_PER_LANE * Self::LEN {
            return None;
        }
        let (zero, mut arms) = (T::integer(simd, 0), Vec::with_capacity(tallies.n.len() / Self::LEN));
        for (start, arm) in iproduct!((0..lanes.width).step_by(Self::LEN), 0..lanes.arms) {
            let (mut tally, mut paying_words) = (zero, zero);
            for (lane, slot) in (arm * lanes.width + start..).take(Self::LEN).enumerate() {
                let (n, sum, mean) = (tallies.n[slot] as u32, tallies.sum[slot] as u32, world.means[slot]);
                tally[lane] = T::Bits::from(n) << T::HALF as usize | T::Bits::from(sum);
                paying_words[lane] = world.coins().paying_words(start + lane, mean).try_into().ok()?;
            }
            arms.push(Arm::<T, S> { paying_words, learnt: Learnt::new(simd, tally) });
        }
        let pulls = arms.iter().step_by(lanes.arms).map(|first| Pull { arm: zero, learnt: first.learnt });
        let (pulls, sheet) = (pulls.collect(), Sheet::new(lanes));
        Some(Box::new(Self { simd, lanes: lanes.width, arms, pulls, sheet }))
    }

    #[inline(always)]
    fn round(&mut self, aim: Aim, tie_words: &[u32], words: &[u32]) {
        let (simd, count) = (self.simd, self.arms.len() / self.pulls.len());
        let (zero, one) = (T::integer(simd, 0), T::integer(simd, 1));
        let has_widths = matches!(aim, Aim::Bound { .. });
        for (vector, (arms, pull)) in izip!(self.arms.chunks_exact_mut(count), &mut self.pulls).enumerate() {
            let (start, last) = (vector * Self::LEN, *pull);
            let mut choice = Choice::<T, S> { arm: zero, paying_words: zero, tally: zero };
            let ([mut top, mut second], mut number) = ([T::float(simd, f64::NEG_INFINITY); 2], zero);
            for arm in &mut *arms {
                let (was_pulled, learnt) = (last.arm.simd_eq(number), &mut arm.learnt);
                learnt.tally = select(was_pulled, last.learnt.tally, learnt.tally);
                learnt.mean = select(was_pulled, last.learnt.mean, learnt.mean);
                if has_widths {
                    learnt.width = select(was_pulled, last.learnt.width, learnt.width);
                }
                let score = learnt.score(simd, aim, start, number);
                choice.switch(score.simd_gt(top), number, arm);
                (top, second, number) = (top.max(score), second.max(top.min(score)), number + one);
            }
            if top.simd_eq(second).any_true() {
                let (mut tied, mut number) = (zero, zero);
                for arm in &*arms {
                    tied = select(arm.learnt.score(simd, aim, start, number).simd_eq(top), tied + one, tied);
                    number += one;
                }
                let tie_words = &tie_words[start..][..Self::LEN];
                let place = |lane| below(tie_words[lane], Into::<u64>::into(tied[lane]) as u32).into();
                let (mut place, mut number) = (Integers::<T, S>::from_fn(simd, place), zero);
                for arm in &*arms {
                    let is_tied = arm.learnt.score(simd, aim, start, number).simd_eq(top);
                    choice.switch(is_tied & place.simd_eq(zero), number, arm);
                    (place, number) = (select(is_tied, place - one, place), number + one);
                }
            }
            let luck = T::integers(simd, &words[start..]) ^ T::integer(simd, Coins::SIGN);
            let tally = choice.tally + (one << T::HALF);
            let learnt =
                Learnt::<T, S>::new(simd, select(luck.simd_lt(choice.paying_words), tally + one, tally));
            (pull.arm, pull.learnt.tally, pull.learnt.mean) = (choice.arm, learnt.tally, learnt.mean);
            if has_widths {
                pull.learnt.width = learnt.width;
            }
        }
    }
}

impl<T: Packed, S: Simd> Sprint for Board<T, S> {
    fn run(&mut self, rounds: u64, player: &mut Player, world: &mut World) {
        let coins = world.coins();
        self.simd.vectorize(
            #[inline(always)]
            || {
                for _ in 0..rounds {
                    let (Cue { aim, tie_words }, words) = (player.cue(), coins.words.draw());
                    // Each aim gets a pass of its own, with no test inside it.
                    match aim {
                        Aim::Bound { reach } => self.round(Aim::Bound { reach }, tie_words, words),
                        Aim::Mean { picks } => self.round(Aim::Mean { picks }, tie_words, words),
                    }
                }
            },
        );
    }

    fn read(&mut self, pulled: &mut Row<u32>) -> &Sheet {
        let (simd, count) = (self.simd, self.arms.len() / self.pulls.len());
        simd.vectorize(
            #[inline(always)]
            || {
                let (ns, sums) = (&mut *self.sheet.n, &mut *self.sheet.sum);
                for (vector, (arms, pull)) in izip!(self.arms.chunks_exact(count), &self.pulls).enumerate() {
                    let start = vector * Self::LEN;
                    for (number, arm) in arms.iter().enumerate() {
                        let was_pulled = pull.arm.simd_eq(T::integer(simd, number as u32));
                        let (n, sum) =
                            T::unpack(simd, select(was_pulled, pull.learnt.tally, arm.learnt.tally));
                        let slot = number * self.lanes + start;
                        izip!(&mut ns[slot..][..Self::LEN], n.as_slice()).for_each(|(to, &n)| *to = n.into());
                        izip!(&mut sums[slot..][..Self::LEN], sum.as_slice())
                            .for_each(|(to, &sum)| *to = sum.into());
                    }
                    for (to, &arm) in izip!(&mut pulled[start..][..Self::LEN], pull.arm.as_slice()) {
                        *to = Into::<u64>::into(arm) as u32;
                    }
                }
            },
        );
        &self.sheet
    }
}
