//! Giving a share of the rounds to any arm at random.

use crate::simd::math::{WORD_STEP, below};
use crate::simd::{InstructionSet, vectorized};

/// Which lanes explore in one round, and which arms they pull.
#[derive(Clone, Copy)]
pub struct Exploration<'a> {
    /// The highest word that explores, and a mask that is empty if none does.
    last_exploring: u32,
    any: u32,
    arms: u32,
    whether: &'a [u32],
    which: &'a [u32],
}

impl<'a> Exploration<'a> {
    /// Each lane explores with probability `share`. It takes two rows of words.
    #[inline]
    pub fn new(share: f64, arms: usize, words: &'a [u32]) -> Self {
        let (exploring, (whether, which)) =
            ((share / WORD_STEP + 0.5) as i64, words.split_at(words.len() / 2));
        let any = if exploring > 0 { u32::MAX } else { 0 };
        Self { last_exploring: (exploring - 1) as u32, any, arms: arms as u32, whether, which }
    }

    /// The same for `count` lanes from `start`.
    #[inline(always)]
    pub fn lanes(self, start: usize, count: usize) -> Self {
        Self { whether: &self.whether[start..][..count], which: &self.which[start..][..count], ..self }
    }

    /// The arm that a lane pulls, if it had `chosen` this one.
    #[inline(always)]
    pub fn arm(&self, lane: usize, chosen: u32) -> u32 {
        // Arithmetic, since a select here becomes a masked store, which stalls the next load.
        let explores = u32::from(self.whether[lane] <= self.last_exploring).wrapping_neg() & self.any;
        chosen & !explores | below(self.which[lane], self.arms) & explores
    }

    pub fn overrule(self, set: InstructionSet, arms: &mut [u32]) {
        vectorized!(set, {
            let exploration = self.lanes(0, arms.len());
            (0..arms.len()).for_each(|lane| arms[lane] = exploration.arm(lane, arms[lane]));
        });
    }
}

/// The `chances` of the arms after that.
pub fn explored(share: f64, chances: Vec<f64>) -> Vec<f64> {
    let floor = share / chances.len() as f64;
    chances.into_iter().map(|chance| (1.0 - share) * chance + floor).collect()
}
