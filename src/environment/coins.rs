//! Rewards of 0 or 1, from a random word each.

use crate::random::{Key, Lanes, Purpose, Words};
use crate::simd::math::WORD_STEP;
use crate::simd::{Grid, InstructionSet, Row, vectorized};
use itertools::izip;
use rand::Rng;

pub struct Coins {
    pub words: Words,
    /// A word alone would round every chance the same way. So each trial's uniforms are at a random
    /// place within their steps, and a rate of 1e-10 is right on average too.
    shifts: Grid<f64>,
}

impl Coins {
    /// Flipping this bit of a word gives its place among all words, from the luckiest.
    pub const SIGN: u32 = 1 << 31;

    pub(super) fn new(lanes: &Lanes) -> Self {
        // Twenty bits are what a double holds below a word's own.
        let shift = |key: Key| f64::from(key.stream().next_u32() >> 12) * f64::EPSILON;
        let mut shifts = lanes.row(0.0);
        shifts.set_lane(0, 1, lanes.keys(Purpose::Dither).map(shift));
        Self { words: Words::new(lanes, Purpose::Rewards, 1), shifts }
    }

    #[inline]
    pub(super) fn flip(&mut self, set: InstructionSet, means: &Row<f64>, rewards: &mut Row<f64>) {
        let words = self.words.draw();
        vectorized!(set, {
            for (reward, &word, &shift, &mean) in izip!(&mut **rewards, words, &*self.shifts, &**means) {
                *reward = f64::from(pays(word, shift, mean));
            }
        });
    }

    /// How many of a lane's words pay at this mean: those with the lowest places.
    #[inline(always)]
    pub fn paying_words(&self, lane: usize, mean: f64) -> u64 {
        let whole = (mean / WORD_STEP) as i64;
        whole as u64 + u64::from(whole as f64 * WORD_STEP + self.shifts[lane] < mean)
    }
}

#[inline(always)]
fn pays(word: u32, shift: f64, mean: f64) -> bool {
    // Signed words convert in one instruction.
    f64::from(word.cast_signed()).mul_add(WORD_STEP, 0.5 + shift) < mean
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_count_of_paying_words_is_where_they_stop_paying() {
        let coins = Coins::new(&Lanes::new(InstructionSet::available()[0], 1, 0, &Vec::from_iter(0..64)));
        for lane in 0..64 {
            for mean in [0.0, 1e-10, coins.shifts[lane], 0.3, 0.5, 1.0 - 1e-10, 1.0] {
                let count = coins.paying_words(lane, mean);
                for place in [count.wrapping_sub(1), count].into_iter().flat_map(u32::try_from) {
                    assert_eq!(pays(place ^ Coins::SIGN, coins.shifts[lane], mean), u64::from(place) < count);
                }
            }
        }
    }
}
