//! The arms that tie for the best mean in one trial. All the arms are searched only when no tied arm is left.

use crate::simd::math::{below, max};
use crate::simd::{InstructionSet, lanes_in, vectorized};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

#[derive(Clone)]
pub struct TiedLeaders {
    means: Vec<f64>,
    /// The arms whose mean is `best`, in order. If this is empty, every mean is below `best`.
    tied: Vec<u32>,
    /// The last winner's position in `tied`. That arm is the likeliest to be removed next.
    last: usize,
    best: f64,
    /// No other arm is above this.
    rest: f64,
}

impl TiedLeaders {
    /// Every arm's mean must then be set.
    pub fn new(arms: usize) -> Self {
        let means = vec![f64::NEG_INFINITY; arms.next_multiple_of(8)];
        Self { means, tied: Vec::new(), last: 0, best: f64::INFINITY, rest: f64::INFINITY }
    }

    /// Sets a mean when all of them are changing.
    #[inline]
    pub fn reset(&mut self, arm: u32, mean: f64) {
        (self.means[arm as usize], self.best, self.rest) = (mean, f64::INFINITY, f64::INFINITY);
        self.tied.clear();
    }

    #[inline]
    pub fn set(&mut self, arm: u32, mean: f64) {
        let before = std::mem::replace(&mut self.means[arm as usize], mean);
        if before == mean {
            return;
        }
        if before == self.best {
            self.tied.remove(self.place(arm));
        }
        let highest = if self.tied.is_empty() { self.rest } else { self.best };
        if mean > highest {
            (self.best, self.rest) = (mean, highest);
            self.tied.clear();
            self.tied.push(arm);
        } else if mean == self.best {
            self.tied.insert(self.place(arm), arm);
        } else {
            self.rest = max(self.rest, mean);
        }
    }

    /// Returns the best arm, its mean, and an upper bound on the other arms' means. `bits` breaks a tie.
    #[inline]
    pub fn winner(&mut self, set: InstructionSet, bits: u32) -> (u32, f64, f64) {
        if self.tied.is_empty() {
            self.search(set);
        }
        self.last = below(bits, self.tied.len() as u32) as usize;
        (self.tied[self.last], self.best, if self.tied.len() > 1 { self.best } else { self.rest })
    }

    fn place(&self, arm: u32) -> usize {
        if self.tied.get(self.last) == Some(&arm) {
            self.last
        } else {
            self.tied.partition_point(|&other| other < arm)
        }
    }

    fn search(&mut self, set: InstructionSet) {
        vectorized!(set, |simd| {
            let (means, lowest) = (self.means.as_chunks().0, f64x8::splat(simd, f64::NEG_INFINITY));
            let (mut best, mut rest) = (lowest, lowest);
            for means in means {
                best = best.max(f64x8::load_array_ref(simd, means));
            }
            self.best = best.reduce_max();
            for (first, means) in (0..).step_by(64).zip(means.chunks(8)) {
                let mut tied = 0;
                for means in means.iter().rev() {
                    let means = f64x8::load_array_ref(simd, means);
                    let is_best = means.simd_eq(self.best);
                    (rest, tied) =
                        (rest.max(is_best.select(lowest, means)), tied << 8 | is_best.to_bitmask());
                }
                self.tied.extend(lanes_in(tied.into()).map(|place| first + place as u32));
            }
            self.rest = rest.reduce_max();
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::StreamKey;
    use itertools::Itertools;
    use rand::RngExt;

    #[test]
    fn agrees_with_a_search() {
        for set in InstructionSet::available() {
            let (mut stream, mut means, mut tied) =
                (StreamKey::of_trial(0, 0).stream(), [0.0; 137], TiedLeaders::new(137));
            (0..137).for_each(|arm| tied.set(arm, 0.0));
            let mut winner = 0;
            for round in 0..5000 {
                for arm in [winner, stream.random_range(0..137)].into_iter().skip(round % 2) {
                    means[arm as usize] = f64::from(stream.random_range(0..20));
                    tied.set(arm, means[arm as usize]);
                }
                let sorted = means.iter().copied().sorted_by(|a, b| b.total_cmp(a)).collect_vec();
                let (leaders, bits) =
                    (means.iter().positions(|&mean| mean == sorted[0]).collect_vec(), stream.random());
                let (arm, best, ceiling) = tied.winner(set, bits);
                assert_eq!(
                    (arm as usize, best),
                    (leaders[below(bits, leaders.len() as u32) as usize], sorted[0])
                );
                assert!(ceiling >= sorted[1] && (ceiling == best) == (leaders.len() > 1));
                winner = arm;
            }
        }
    }
}
