//! A group's trials, laid out a vector at a time with all its arms together.

use super::Sprint;
use super::heat::{Arm, Heat};
use super::packed::{Floats, Packed, select};
use crate::environment::{Coins, World};
use crate::random::Lanes;
use crate::simd::Row;
use crate::strategy::{Aim, Cue, Player, Sheet};
use fearless_simd::prelude::*;
use itertools::izip;

/// Stepping updates only the arm that was pulled, so it is quicker with more arms than this for each
/// lane of a vector.
const MOST_ARMS_PER_LANE: usize = 2;

pub struct Board<T: Packed, S: Simd> {
    simd: S,
    heats: Vec<Heat<T, S>>,
    sheet: Sheet,
}

/// Fits a count of paying words into 32 bits, with 2³² as `u32::MAX`. A group with that very count steps.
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
        let mut heats = Vec::with_capacity(lanes.width / Self::LEN);
        for start in (0..lanes.width).step_by(Self::LEN) {
            let mut arms = Vec::with_capacity(lanes.arms);
            for first in (start..tallies.n.len()).step_by(lanes.width) {
                let (mut tally, mut paying_words) = (T::integer(simd, 0), T::integer(simd, 0));
                for lane in 0..Self::LEN {
                    let mean = world.means[first + lane];
                    tally[lane] = T::pack(tallies.get(first + lane));
                    paying_words[lane] = fit(world.coins().paying_words(start + lane, mean))?.into();
                }
                arms.push(Arm::<T, S>::new(simd, paying_words, tally));
            }
            heats.push(Heat::new(simd, start, arms));
        }
        Some(Box::new(Self { simd, heats, sheet: Sheet::new(lanes) }))
    }

    #[inline(always)]
    fn play(&mut self, Cue { aim, tie_words }: Cue, coin_words: &[u32]) {
        match aim {
            Aim::Bound { reach } => {
                for heat in &mut self.heats {
                    heat.pull_largest_bound(reach, tie_words, coin_words);
                }
            }
            Aim::Mean(exploration) => {
                for heat in &mut self.heats {
                    heat.pull_best_mean(exploration, tie_words, coin_words);
                }
            }
        }
    }

    /// Brings the sheet's pulls up to date, and its sums if they are wanted.
    fn fill_sheet(&mut self, with_sums: bool) {
        let (simd, lanes) = (self.simd, self.heats.len() * Self::LEN);
        simd.vectorize(
            #[inline(always)]
            || {
                let (counts, sums) = (&mut *self.sheet.n, &mut *self.sheet.sum);
                for heat in &self.heats {
                    for (number, arm) in heat.arms.iter().enumerate() {
                        let is_held = heat.pulled.simd_eq(T::integer(simd, number as u32));
                        let (n, sum) = T::unpack(simd, select(is_held, heat.held.tally, arm.tally));
                        T::store::<S>(n, &mut counts[number * lanes + heat.start..]);
                        if with_sums {
                            T::store::<S>(sum, &mut sums[number * lanes + heat.start..]);
                        }
                    }
                }
            },
        );
    }
}

impl<T: Packed, S: Simd> Sprint for Board<T, S> {
    fn run(&mut self, rounds: u64, player: &mut Player, coins: &mut Coins, arms: &mut Row<u32>) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                for _ in 0..rounds {
                    self.play(player.cue(), coins.words.draw());
                }
                for (arms, heat) in izip!(arms.chunks_exact_mut(Self::LEN), &self.heats) {
                    izip!(arms, heat.pulled.as_slice()).for_each(|(arm, &pulled)| *arm = T::word(pulled));
                }
            },
        );
    }

    fn pulls(&mut self) -> &[f64] {
        self.fill_sheet(false);
        &self.sheet.n
    }

    fn tallies(&mut self) -> &Sheet {
        self.fill_sheet(true);
        &self.sheet
    }
}
