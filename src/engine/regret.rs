//! Each lane's regret and expected reward so far.

use crate::environment::World;
use crate::random::Lanes;
use crate::simd::{Grid, InstructionSet, Score, VECTOR, vectorized};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use itertools::izip;
use std::ops::{Add, Mul, Sub};

/// Where means move, these are summed round by round. Otherwise they are worked out from the pulls when they
/// are needed, so that no rounding builds up.
pub struct RegretRows {
    set: InstructionSet,
    means_move: bool,
    pub regret: Grid<f64>,
    pub expected: Grid<f64>,
    optimal_pulls: Grid<f64>,
}

/// What one trial's choices came to.
#[derive(Clone, Copy)]
pub struct Regret {
    pub regret: f64,
    pub optimal_pulls: u64,
}

/// Adds `n` pulls at `mean` to a regret and an expected reward.
#[inline(always)]
pub fn add_pulls<V>((regret, expected): (V, V), n: V, mean: V, best: V) -> (V, V)
where
    V: Copy + Add<Output = V> + Sub<Output = V> + Mul<Output = V>,
{
    (regret + n * (best - mean), expected + n * mean)
}

impl RegretRows {
    pub fn new(lanes: &Lanes, means_move: bool) -> Self {
        let [regret, expected, optimal_pulls] = [(); 3].map(|()| lanes.row(0.0));
        Self { set: lanes.set, means_move, regret, expected, optimal_pulls }
    }

    #[inline]
    pub fn add_round(&mut self, world: &World, rewards: &[f64]) {
        if !self.means_move {
            return;
        }
        vectorized!(self.set, {
            for (optimal, &mean, &best) in izip!(&mut *self.optimal_pulls, &*world.pulled_means, world.best())
            {
                *optimal += f64::from(mean == best);
            }
            let sums = izip!(&mut *self.regret, &mut *self.expected);
            if let Some(best_total) = world.best_column.as_ref().map(|column| column.total) {
                for ((regret, collected), reward) in izip!(sums, rewards) {
                    *collected += reward;
                    *regret = best_total - *collected;
                }
            } else {
                for ((regret, expected), &mean, &best) in izip!(sums, &*world.pulled_means, world.best()) {
                    (*regret, *expected) = add_pulls((*regret, *expected), 1.0, mean, best);
                }
            }
        });
    }

    /// Brings `regret` and `expected` up to date, given each slot's pulls so far.
    pub fn update(&mut self, pulls: &[f64], world: &World) {
        if self.means_move {
            return;
        }
        vectorized!(self.set, |simd| {
            let (width, means, fixed_means) =
                (world.means.best.len(), &**world.means.grid(), world.fixed_means.as_deref());
            for start in (0..width).step_by(VECTOR) {
                let (best, zero) = (halves(simd, &world.means.best[start..]), f64x8::splat(simd, 0.0));
                let mut sums = [(zero, zero); 2];
                for (arm, slot) in (start..pulls.len()).step_by(width).enumerate() {
                    let mean = match fixed_means {
                        Some(fixed_means) => [f64x8::splat(simd, fixed_means[arm]); 2],
                        None => halves(simd, &means[slot..]),
                    };
                    let n = halves(simd, &pulls[slot..]);
                    sums = [
                        add_pulls(sums[0], n[0], mean[0], best[0]),
                        add_pulls(sums[1], n[1], mean[1], best[1]),
                    ];
                }
                for ((regret, expected), start) in izip!(sums, [start, start + 8]) {
                    regret.store_slice(&mut self.regret[start..][..8]);
                    expected.store_slice(&mut self.expected[start..][..8]);
                }
            }
        });
    }

    /// A lane's totals, where they were summed round by round.
    pub fn summed(&self, lane: usize) -> Option<Regret> {
        self.means_move
            .then(|| Regret { regret: self.regret[lane], optimal_pulls: self.optimal_pulls[lane] as u64 })
    }
}

#[inline(always)]
fn halves<S: Simd>(simd: S, lanes: &[f64]) -> [f64x8<S>; 2] {
    <f64 as Score>::load(simd, &lanes[..VECTOR])
}
