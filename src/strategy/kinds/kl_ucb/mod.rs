//! The upper confidence bound of the Bernoulli divergence.

mod levels;
mod unbounded;

use super::prelude::*;
use crate::environment::Model;
use crate::probability::BernoulliBound as Bound;
use crate::simd::math::ln;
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

impl Rule for KlUcb {
    fn refresh(&mut self, changed: &ChangedArms) {
        let levels = &self.levels.solved;
        let [ys, paces] = vectorized!(self.set, {
            let ([mut ys, mut paces], mut bounds) = ([[0.0; MAX_WIDTH]; 2], [[0.0; MAX_WIDTH]; 3]);
            let lanes = changed.lanes();
            for lane in lanes.clone() {
                let bound = Bound::new(changed.mean[lane], levels[lane] / changed.n[lane]);
                (bounds[0][lane], bounds[1][lane], bounds[2][lane]) = (bound.p, bound.rest, bound.room);
                ys[lane] = bound.first_guess();
            }
            for _ in 0..Bound::STEPS {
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
                    (f64::from(ys[lane]), f64::from(paces[lane]) / max(n, level / Bound::MOST_ROOM))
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
