//! Each lane's regret and expected reward so far.

use crate::environment::World;
use crate::simd::{Grid, InstructionSet, VECTOR, vectorized};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use itertools::izip;
use std::ops::{Add, Mul, Sub};

pub struct Ledger {
    pub regret: Grid<f64>,
    pub expected: Grid<f64>,
    /// Kept only for means that move.
    pub optimal_pulls: Grid<f64>,
}

/// Adds `n` pulls at `mean` to a regret and an expected reward.
#[inline(always)]
pub fn charge<V>((regret, expected): (V, V), n: V, mean: V, best: V) -> (V, V)
where
    V: Copy + Add<Output = V> + Sub<Output = V> + Mul<Output = V>,
{
    (regret + n * (best - mean), expected + n * mean)
}

impl Ledger {
    pub fn new(width: usize) -> Self {
        let [regret, expected, optimal_pulls] = [(); 3].map(|()| Grid::new(width, 0.0));
        Self { regret, expected, optimal_pulls }
    }

    /// Adds one round, for means that move.
    pub fn enter(&mut self, set: InstructionSet, world: &World, rewards: &[f64]) {
        vectorized!(set, {
            for (optimal, &mean, &best) in izip!(&mut *self.optimal_pulls, &*world.pulled, &*world.best) {
                *optimal += f64::from(mean == best);
            }
            let sums = izip!(&mut *self.regret, &mut *self.expected);
            if let Some(best_total) = world.best_column.as_ref().map(|column| column.total) {
                for ((regret, collected), reward) in izip!(sums, rewards) {
                    *collected += reward;
                    *regret = best_total - *collected;
                }
            } else {
                for ((regret, expected), &mean, &best) in izip!(sums, &*world.pulled, &*world.best) {
                    (*regret, *expected) = charge((*regret, *expected), 1.0, mean, best);
                }
            }
        });
    }

    /// Works the sums out from the pulls, for means that stay put. No rounding builds up over the rounds.
    pub fn settle(&mut self, set: InstructionSet, pulls: &[f64], world: &World) {
        vectorized!(set, |simd| {
            let (width, means, shared) = (world.best.len(), &*world.means, world.shared.as_deref());
            for start in (0..width).step_by(VECTOR) {
                let (best, zero) = (halves(simd, &world.best[start..]), f64x8::splat(simd, 0.0));
                let mut sums = [(zero, zero); 2];
                for (arm, slot) in (start..pulls.len()).step_by(width).enumerate() {
                    let mean = match shared {
                        Some(shared) => [f64x8::splat(simd, shared[arm]); 2],
                        None => halves(simd, &means[slot..]),
                    };
                    let n = halves(simd, &pulls[slot..]);
                    sums = [charge(sums[0], n[0], mean[0], best[0]), charge(sums[1], n[1], mean[1], best[1])];
                }
                for ((regret, expected), start) in izip!(sums, [start, start + 8]) {
                    regret.store_slice(&mut self.regret[start..][..8]);
                    expected.store_slice(&mut self.expected[start..][..8]);
                }
            }
        });
    }
}

#[inline(always)]
fn halves<S: Simd>(simd: S, lanes: &[f64]) -> [f64x8<S>; 2] {
    <f64 as crate::simd::Score>::load(simd, &lanes[..VECTOR])
}
