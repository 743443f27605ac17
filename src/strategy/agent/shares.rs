//! Giving some arms a fixed share of the rounds.

use super::Setup;
use crate::random::{Purpose, RandomBits};
use crate::simd::math::uniform;
use crate::simd::{InstructionSet, vectorized};
use itertools::izip;

pub(super) struct FixedShares {
    set: InstructionSet,
    /// Each arm with its share, in order: as the spec gives them, and for the arms that are left.
    given: Vec<(u32, f64)>,
    left: Vec<(u32, f64)>,
    /// Whether no arm is left for the rule. The shares are then scaled up to 1.
    take_all: bool,
    bits: RandomBits,
}

impl FixedShares {
    pub fn new(&Setup { strategy, lanes, .. }: &Setup) -> Option<Self> {
        let given = Some(strategy.fixed_shares()).filter(|shares| !shares.is_empty())?;
        let bits = RandomBits::new(lanes, Purpose::Shares, 1);
        Some(Self { set: lanes.set, given, left: Vec::new(), take_all: false, bits })
    }

    /// Takes the arms that can be pulled, and returns those among which the rule divides the rest.
    pub fn set_left(&mut self, arms: &[u32]) -> Vec<u32> {
        let is_free = |arm: &u32| self.given.binary_search_by_key(arm, |entry| entry.0).is_err();
        let free = Vec::from_iter(arms.iter().copied().filter(is_free));
        self.left = self.given.iter().copied().filter(|(arm, _)| arms.binary_search(arm).is_ok()).collect();
        self.take_all = free.is_empty();
        if self.take_all {
            let (total, even) = (self.total(), 1.0 / self.left.len() as f64);
            self.left
                .iter_mut()
                .for_each(|(_, share)| *share = if total > 0.0 { *share / total } else { even });
        }
        free
    }

    fn total(&self) -> f64 {
        self.left.iter().map(|(_, share)| share).sum()
    }

    pub fn overrule(&mut self, arms: &mut [u32]) {
        let (mut end, bits) = (if self.take_all { 1.0 } else { self.total() }, self.bits.draw());
        vectorized!(self.set, {
            for &(fixed, share) in &self.left {
                izip!(&mut *arms, bits)
                    .for_each(|(arm, &bits)| *arm = if uniform(bits) < end { fixed } else { *arm });
                end -= share;
            }
        });
    }

    /// The same, on the probabilities of all the arms.
    pub fn mix(&self, chances: &mut [f64]) {
        let rest = (1.0 - self.total()).max(0.0);
        chances.iter_mut().for_each(|chance| *chance *= rest);
        self.left.iter().for_each(|&(arm, share)| chances[arm as usize] = share);
    }
}
