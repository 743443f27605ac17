//! The upper confidence bound of the Bernoulli divergence.

mod levels;
mod unbounded;

use super::prelude::*;
use crate::environment::Model;
use crate::simd::math::{exp_m1_f32, ln, ln_1p_f32};
use crate::simd::{Linear, MAX_WIDTH};
pub use levels::Level;
use levels::Levels;

const RULE: &str = "the largest q with n kl(mean, q) ≤ ln t + {c} ln ln max(t, e)";
const C: Parameter =
    Parameter::number("c", Bounds::real(0.0, 1e6), Number(0.0), "The weight of the ln ln t term.")
        .keeping(FastPath::ALL);

pub static KIND: Kind = Kind {
    rule: RULE,
    source: "Garivier and Cappé (2011), The KL-UCB algorithm for bounded stochastic bandits and beyond",
    parameters: &[FAMILY, C],
    families: &[
        (Model::Gaussian, &unbounded::GAUSSIAN),
        (Model::Poisson, &unbounded::POISSON_OR_EXPONENTIAL),
        (Model::Exponential, &unbounded::POISSON_OR_EXPONENTIAL),
    ],
    unit_rewards: true,
    fast_paths: Offer::UNEVEN_LANES,
    ..Kind::with_probabilities("kl-ucb", build)
};

/// Arms are ranked by -ln(1 - q), which tells bounds apart however near 1 they are.
struct KlUcb {
    set: InstructionSet,
    levels: Levels,
    values: Grid<f64>,
    slopes: Grid<f64>,
    scan: Scan,
}

/// A rule whose scores rank the arms as their upper confidence bounds do.
pub trait UpperBounds: Probabilities {
    fn scores(&self) -> Linear<'_, f64>;
}

fn build(setup: &Setup) -> Box<dyn Probabilities> {
    upper_bounds(setup, Level::Regret { c: setup.strategy.value(C.name) })
}

pub fn upper_bounds(setup @ &Setup { strategy, lanes, .. }: &Setup, level: Level) -> Box<dyn UpperBounds> {
    let levels = Levels::new(lanes.set, level);
    if strategy.model() != Model::Bernoulli {
        return unbounded::build(setup, levels);
    }
    let scan = Scan::new(setup, Purpose::Ties);
    Box::new(KlUcb { set: lanes.set, levels, values: lanes.grid(0.0), slopes: lanes.grid(0.0), scan })
}

/// With more room than this, a bound is 1 to any precision, and an `f32` would overflow.
const MOST_ROOM: f64 = 1e24;

/// The equation kl(p, q) = `room`, for y = ln((1 - p) / (1 - q)). It is convex in y.
#[derive(Clone, Copy)]
struct Bound {
    p: f32,
    rest: f32,
    room: f32,
}

impl Bound {
    #[inline(always)]
    fn new(ArmStats { n, mean, .. }: ArmStats, level: f64) -> Self {
        let room = (level / n) as f32;
        Self {
            p: max(mean as f32, 1e-20),
            rest: max((1.0 - mean) as f32, 1e-12),
            room: min(max(room, 1e-30), MOST_ROOM as f32),
        }
    }

    #[inline(always)]
    fn first_guess(self) -> f32 {
        let Self { p, rest, room } = self;
        let room = room / rest;
        (2.0 * p * room).sqrt() + room * (2.0 - p) * (1.0 / 3.0)
    }

    /// A step of Newton's method, and how fast y moves with the room.
    #[inline(always)]
    fn improve(self, y: f32) -> (f32, f32) {
        let Self { p, rest, room } = self;
        let rise = -rest * exp_m1_f32(-y);
        let pace = (p + rise) / rise;
        (y - (rest * y - p * ln_1p_f32(rise / p) - room) * pace, pace)
    }
}

impl Rule for KlUcb {
    fn refresh(&mut self, changed: &ChangedArms) {
        let levels = &self.levels.solved;
        let [ys, paces] = vectorized!(self.set, {
            let ([mut ys, mut paces], mut bounds) = ([[0.0; MAX_WIDTH]; 2], [[0.0; MAX_WIDTH]; 3]);
            let lanes = changed.lanes();
            for lane in lanes.clone() {
                let bound = Bound::new(changed.stats(lane), levels[lane]);
                (bounds[0][lane], bounds[1][lane], bounds[2][lane]) = (bound.p, bound.rest, bound.room);
                ys[lane] = bound.first_guess();
            }
            for _ in 0..3 {
                for lane in lanes.clone() {
                    let bound = Bound { p: bounds[0][lane], rest: bounds[1][lane], room: bounds[2][lane] };
                    (ys[lane], paces[lane]) = bound.improve(ys[lane]);
                }
            }
            [ys, paces]
        });
        changed.update(
            [&mut self.values, &mut self.slopes],
            #[inline(always)]
            |ArmStats { n, mean, .. }, lane| {
                let level = levels[lane];
                let (y, slope) = if level > 0.0 {
                    (f64::from(ys[lane]), f64::from(paces[lane]) / max(n, level / MOST_ROOM))
                } else {
                    (0.0, 0.0)
                };
                if n > 0.0 && mean < 1.0 { [y - ln(1.0 - mean), slope] } else { [f64::INFINITY, 0.0] }
            },
        );
    }

    fn expires(&mut self, state: &RoundState) -> bool {
        self.levels.move_for(state)
    }

    fn choose(&mut self, _: &RoundState, arms: &mut [u32]) {
        let scores = Linear { values: &self.values, slopes: &self.slopes, distance: self.levels.offset() };
        self.scan.pick(scores, arms);
    }
}

impl UpperBounds for KlUcb {
    fn scores(&self) -> Linear<'_, f64> {
        Linear { values: &self.values, slopes: &self.slopes, distance: self.levels.offset() }
    }
}

impl Probabilities for KlUcb {
    fn probabilities(&self, _: &RoundState, lane: usize) -> Vec<f64> {
        self.scan.probabilities(self.scores(), lane)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::probability::kl;

    #[test]
    fn the_bound_is_the_root_that_bisection_finds() {
        let means = [0.0, 1e-8, 1e-4, 0.01, 0.1, 0.3, 0.5, 0.8, 0.99, 0.9999];
        for (mean, n, level) in
            itertools::iproduct!(means, [1.0, 2.0, 7.0, 50.0, 1e3, 1e5, 1e8], [0.7, 5.0, 25.0])
        {
            let bound = Bound::new(ArmStats { n, sum: n * mean, mean, variance: 0.0, payments: 0.0 }, level);
            let y = (0..3).fold(bound.first_guess(), |y, _| bound.improve(y).0);
            let ours = mean - (1.0 - mean) * f64::from(-y).exp_m1();
            let halve = |(low, high): (f64, f64), _| {
                let q = low.midpoint(high);
                if n * kl(mean, q) > level { (low, q) } else { (q, high) }
            };
            let exact = (0..100).fold((mean, 1.0), halve).0;
            // A few steps of an `f32`, on the scale of the distance to the nearer end.
            let allowed = 1e-6 * (exact - mean + mean.min(1.0 - mean));
            assert!((ours - exact).abs() <= allowed, "mean {mean}, n {n}, level {level}: {ours} for {exact}");
        }
    }
}
