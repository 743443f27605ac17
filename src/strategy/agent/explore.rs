//! Giving a share of the rounds to any arm at random.

use super::Setup;
use crate::random::{Purpose, RandomBits};
use crate::simd::math::{UNIFORM_STEP, below};
use crate::simd::{InstructionSet, MAX_WIDTH, vectorized};

/// The rounds that go to a random arm, so that each arm present gets its `min_share`.
pub(super) struct Mixing {
    set: InstructionSet,
    min_share: f64,
    bits: RandomBits,
}

impl Mixing {
    pub fn new(&Setup { strategy, lanes, .. }: &Setup) -> Option<Self> {
        let min_share = strategy.min_share().filter(|_| !strategy.clips())?;
        Some(Self { set: lanes.set, min_share, bits: RandomBits::new(lanes, Purpose::Mixing, 2) })
    }

    fn share(&self, present: &[u32]) -> f64 {
        (self.min_share * present.len() as f64).min(1.0)
    }

    pub fn overrule(&mut self, round: u64, present: &[u32], arms: &mut [u32]) {
        Exploration::new(self.share(present), round, present.len(), self.bits.draw())
            .overrule_among(self.set, present, arms);
    }

    /// The same, on the probabilities of all the arms.
    pub fn mix(&self, present: &[u32], chances: &mut [f64]) {
        let mixed =
            with_exploration(self.share(present), present.iter().map(|&arm| chances[arm as usize]).collect());
        present.iter().zip(mixed).for_each(|(&arm, chance)| chances[arm as usize] = chance);
    }
}

/// Which lanes explore in one round, and which arms they pull.
#[derive(Clone, Copy)]
pub struct Exploration<'a> {
    /// The highest draw that explores, and a mask that is all zeros if none does.
    last_exploring: u32,
    any: u32,
    arms: u32,
    whether: &'a [u32],
    which: &'a [u32],
}

impl<'a> Exploration<'a> {
    /// Each lane explores with probability `share`. `bits` has two rows: whether, and which arm.
    #[inline]
    pub fn new(share: f64, round: u64, arms: usize, bits: &'a [u32]) -> Self {
        let (exploring, (whether, which)) = (exploring_draws(share, round), bits.split_at(bits.len() / 2));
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

    /// As `overrule`, where the arms to explore are those that are `present`, in order.
    pub fn overrule_among(self, set: InstructionSet, present: &[u32], arms: &mut [u32]) {
        if present.last().is_some_and(|&last| last + 1 == self.arms) {
            return self.overrule(set, arms);
        }
        let mut places = [u32::MAX; MAX_WIDTH];
        self.overrule(set, &mut places[..arms.len()]);
        arms.iter_mut()
            .zip(places)
            .for_each(|(arm, place)| *arm = *present.get(place as usize).unwrap_or(arm));
    }

    pub fn overrule(self, set: InstructionSet, arms: &mut [u32]) {
        vectorized!(set, {
            let exploration = self.lanes(0, arms.len());
            (0..arms.len()).for_each(|lane| arms[lane] = exploration.arm(lane, arms[lane]));
        });
    }
}

/// How many of the 2³² possible draws explore. It is rounded up in some rounds and down in others, in proportion,
/// so that even a share below 2⁻³² explores as often as it should.
#[inline]
fn exploring_draws(share: f64, round: u64) -> i64 {
    // Multiples of the golden ratio spread evenly over any run of rounds.
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let offset = f64::from((round.wrapping_mul(GOLDEN_RATIO) >> 44) as u32) / f64::from(1 << 20);
    (share / UNIFORM_STEP + offset) as i64
}

/// The arms' probabilities, once a `share` of the rounds goes to a random arm.
pub fn with_exploration(share: f64, probabilities: Vec<f64>) -> Vec<f64> {
    let floor = share / probabilities.len() as f64;
    probabilities.into_iter().map(|chance| (1.0 - share) * chance + floor).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tiny_share_explores_as_often_as_it_should() {
        const ROUNDS: u64 = 100_000;
        for (share, start) in itertools::iproduct!([0.0, 1e-12, 1e-10, 3e-10, 1.0], [1, 999_999_000_000]) {
            // Only the two lowest draws are tried, since the lowest are those that explore.
            let explores = |round, bits| Exploration::new(share, round, 2, &[bits, u32::MAX]).arm(0, 0);
            let count: u32 =
                (start..start + ROUNDS).map(|round| explores(round, 0) + explores(round, 1)).sum();
            let expected = (share / UNIFORM_STEP).min(2.0) * ROUNDS as f64;
            assert!((f64::from(count) - expected).abs() < 5.0, "{share}: {count} for {expected}");
        }
    }
}
