//! A group's trials, laid out a vector at a time with all its arms together.

use super::Sprint;
use super::packed::{Floats, Packed, select};
use super::round::{Arm, Learnt, Pull, Round};
use crate::environment::{Coins, World};
use crate::random::Lanes;
use crate::simd::Row;
use crate::strategy::{Aim, Cue, Player, Sheet};
use fearless_simd::prelude::*;
use itertools::{iproduct, izip};

/// Stepping updates only the arm that was pulled, so it is quicker with more arms than this for each
/// lane of a vector.
const MOST_ARMS_PER_LANE: usize = 2;

pub struct Board<T: Packed, S: Simd> {
    simd: S,
    arm_count: usize,
    /// For each vector, each of its arms.
    arms: Vec<Arm<T, S>>,
    pulls: Vec<Pull<T, S>>,
    sheet: Sheet,
}

/// Fits a count of paying words into 32 bits. Only all but one of them cannot be told from all.
fn fit(paying_words: u64) -> Option<u32> {
    u32::try_from(paying_words).map_or(Some(u32::MAX), |count| (count < u32::MAX).then_some(count))
}

impl<T: Packed, S: Simd> Board<T, S> {
    const LEN: usize = Floats::<T, S>::LEN;

    #[inline(always)]
    pub fn boxed(simd: S, lanes: &Lanes, tallies: &Sheet, world: &mut World) -> Option<Box<dyn Sprint>> {
        if lanes.arms > MOST_ARMS_PER_LANE * Self::LEN {
            return None;
        }
        let (zero, mut arms) = (T::integer(simd, 0), Vec::with_capacity(tallies.n.len() / Self::LEN));
        for (start, arm) in iproduct!((0..lanes.width).step_by(Self::LEN), 0..lanes.arms) {
            let (mut tally, mut paying_words) = (zero, zero);
            for (lane, slot) in (arm * lanes.width + start..).take(Self::LEN).enumerate() {
                let mean = world.means[slot];
                tally[lane] = T::pack(tallies.get(slot));
                paying_words[lane] = fit(world.coins().paying_words(start + lane, mean))?.into();
            }
            arms.push(Arm::<T, S> { paying_words, learnt: Learnt::new(simd, tally) });
        }
        let pulls = arms.iter().step_by(lanes.arms).map(|first| Pull { arm: zero, learnt: first.learnt });
        let (pulls, sheet) = (pulls.collect(), Sheet::new(lanes));
        Some(Box::new(Self { simd, arm_count: lanes.arms, arms, pulls, sheet }))
    }

    #[inline(always)]
    fn play(&mut self, cue: Cue, coin_words: &[u32]) {
        for (vector, (arms, pull)) in
            izip!(self.arms.chunks_exact_mut(self.arm_count), &mut self.pulls).enumerate()
        {
            Round { simd: self.simd, start: vector * Self::LEN, cue, coin_words }.play(arms, pull);
        }
    }

    #[inline(always)]
    fn fill_sheet(&mut self) {
        let (simd, width) = (self.simd, self.pulls.len() * Self::LEN);
        let (counts, sums) = (&mut *self.sheet.n, &mut *self.sheet.sum);
        for (vector, (arms, pull)) in izip!(self.arms.chunks_exact(self.arm_count), &self.pulls).enumerate() {
            for (number, arm) in arms.iter().enumerate() {
                let was_pulled = pull.arm.simd_eq(T::integer(simd, number as u32));
                let (n, sum) = T::unpack(simd, select(was_pulled, pull.learnt.tally, arm.learnt.tally));
                let slot = number * width + vector * Self::LEN;
                T::store::<S>(n, &mut counts[slot..]);
                T::store::<S>(sum, &mut sums[slot..]);
            }
        }
    }
}

impl<T: Packed, S: Simd> Sprint for Board<T, S> {
    fn run(&mut self, rounds: u64, player: &mut Player, coins: &mut Coins, arms: &mut Row<u32>) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                for _ in 0..rounds {
                    let (cue, words) = (player.cue(), coins.words.draw());
                    // Each aim gets a pass of its own, with no test inside it.
                    match cue.aim {
                        Aim::Bound { reach } => self.play(Cue { aim: Aim::Bound { reach }, ..cue }, words),
                        Aim::Mean { picks } => self.play(Cue { aim: Aim::Mean { picks }, ..cue }, words),
                    }
                }
                for (arms, pull) in izip!(arms.chunks_exact_mut(Self::LEN), &self.pulls) {
                    izip!(arms, pull.arm.as_slice()).for_each(|(arm, &pulled)| *arm = T::word(pulled));
                }
            },
        );
    }

    fn tallies(&mut self) -> &Sheet {
        self.simd.vectorize(
            #[inline(always)]
            || self.fill_sheet(),
        );
        &self.sheet
    }
}
