//! KL-UCB for Gaussian, Poisson and exponential rewards.

use super::{C, Levels, UpperBounds};
use crate::environment::{Mirror, Model};
use crate::probability::positive_bound;
use crate::simd::Linear;
use crate::strategy::kinds::prelude::*;

pub static POISSON_OR_EXPONENTIAL: Kind = Kind {
    rule: super::RULE,
    parameters: &[FAMILY, C],
    fast_paths: Offer::UNEVEN_LANES,
    ..Kind::with_probabilities("kl-ucb", super::build)
};

pub static GAUSSIAN: Kind = Kind { parameters: &[FAMILY, C, SD], ..POISSON_OR_EXPONENTIAL };

struct KlUcb {
    model: Model,
    mirror: Mirror,
    sd: f64,
    levels: Levels,
    values: Grid<f64>,
    slopes: Grid<f64>,
    scan: Scan,
}

pub fn build(
    setup @ &Setup { strategy, problem, lanes, .. }: &Setup,
    levels: Levels,
) -> Box<dyn UpperBounds> {
    Box::new(KlUcb {
        model: strategy.model(),
        mirror: problem.mirror,
        sd: strategy.number(SD.name).unwrap_or(0.0),
        levels,
        values: lanes.grid(0.0),
        slopes: lanes.grid(0.0),
        scan: Scan::new(setup, Purpose::Ties),
    })
}

impl UpperBounds for KlUcb {
    fn scores(&self) -> Linear<'_, f64> {
        Linear { values: &self.values, slopes: &self.slopes, distance: self.levels.offset() }
    }
}

impl Rule for KlUcb {
    fn refresh(&mut self, changed: &ChangedArms) {
        let (model, mirror, sd, levels) = (self.model, self.mirror, self.sd, &self.levels.solved);
        let finish = |level: f64, n: f64, mean: f64, bound: f64, slope: f64| match () {
            () if n <= 0.0 => [f64::INFINITY, 0.0],
            () if level <= 0.0 => [mean, 0.0],
            () => [bound, if slope.is_finite() { slope } else { 0.0 }],
        };
        let grids = [&mut *self.values, &mut *self.slopes];
        if model == Model::Gaussian {
            return changed.update(
                grids,
                #[inline(always)]
                |ArmStats { n, mean, .. }, lane| {
                    let level = levels[lane];
                    let radius = sd * (2.0 * level / n).sqrt();
                    finish(level, n, mean, mean + radius, 0.5 * radius / level)
                },
            );
        }
        changed.update(
            grids,
            #[inline(always)]
            |ArmStats { n, mean, .. }, lane| {
                let level = levels[lane];
                let (q, pace) =
                    positive_bound(model == Model::Poisson, mirror.of(mean), level / n, mirror.sign);
                finish(level, n, mean, mirror.of(q), mirror.sign * pace / n)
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

impl Probabilities for KlUcb {
    fn probabilities(&self, _: &RoundState, lane: usize) -> Vec<f64> {
        self.scan.probabilities(self.scores(), lane)
    }
}
