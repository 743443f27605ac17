//! KL-UCB for Gaussian, Poisson and exponential rewards.

use super::{C, Levels, UpperBounds};
use crate::environment::{Mirror, Model};
use crate::probability::exp_excess;
use crate::simd::Linear;
use crate::simd::math::{exp, ln_1p};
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

/// The x on this `side` of 1 with x - 1 - ln x = `room`. Both divergences come to this equation.
#[inline(always)]
fn ratio(room: f64, side: f64) -> f64 {
    let (room, normal) = (max(room, 1e-300), (2.0 * max(room, 1e-300)).sqrt());
    let mut log = if side > 0.0 {
        ln_1p(normal + room * (0.667 + 0.333 * room / (room + 9.0)))
    } else {
        -normal - room * (0.333 + 0.667 * room / (room + 4.0))
    };
    for _ in 0..3 {
        let excess = exp_excess(log);
        log -= (excess - room) / (if log < -1.0 { exp(log) - 1.0 } else { excess + log });
    }
    exp(max(log, -600.0))
}

/// The bound for a mean `p` with this much `room`, on this `side` of it, and how fast it moves with the room.
#[inline(always)]
fn bound(is_poisson: bool, p: f64, room: f64, side: f64) -> (f64, f64) {
    let p = max(p, 1e-100);
    if is_poisson {
        let x = ratio(room / p, side);
        (p * x, x / (x - 1.0))
    } else {
        let x = ratio(room, -side);
        (p / x, p / x / (1.0 - x))
    }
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
                let (q, pace) = bound(model == Model::Poisson, mirror.of(mean), level / n, mirror.sign);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::probability::{exponential_kl, poisson_kl};

    #[test]
    fn each_bound_uses_up_its_room_and_moves_at_its_pace() {
        let rooms = (0..60).map(|step| 1e-11 * 1.6f64.powi(step));
        for (is_poisson, p, room, side) in
            itertools::iproduct!([true, false], [1e-3, 1.0, 50.0, 1e6], rooms, [1.0, -1.0])
        {
            let ((q, pace), kl) =
                (bound(is_poisson, p, room, side), if is_poisson { poisson_kl } else { exponential_kl });
            if q > 1e-200 {
                assert!(
                    (q - p) * side > 0.0 && (kl(p, q) / room - 1.0).abs() < 1e-6,
                    "{is_poisson} {p} {room} {side}: {q}"
                );
                let further = bound(is_poisson, p, room * (1.0 + 1e-5), side).0;
                assert!(
                    ((further - q) / (1e-5 * room * pace) - 1.0).abs() < 0.01,
                    "{is_poisson} {p} {room} {side}"
                );
            }
        }
    }
}
