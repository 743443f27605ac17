//! An upper confidence bound that uses each arm's variance.

use super::prelude::*;
use super::ucb1::mean_and_width;
use crate::strategy::agent::Radius;
use std::f32::consts::SQRT_2;

pub static KIND: Kind = Kind {
    rule: "the largest mean + sqrt(ln t / n × min(1/4, variance + sqrt(2 ln t / n)))",
    source: "Auer, Cesa-Bianchi and Fischer (2002), Finite-time analysis of the multiarmed bandit problem",
    unit_rewards: true,
    reads: Reads::MeansAndVariances,
    ..Kind::with_probabilities("ucb-tuned", build)
};

struct Tuned {
    set: InstructionSet,
    radius: Radius,
    means: Grid<f64>,
    widths: Grid<f32>,
    variances: Grid<f32>,
}

fn build(setup @ &Setup { lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    Highest::rule(
        setup,
        Tuned {
            set: lanes.set,
            radius: Radius::new(1.0),
            means: lanes.grid(0.0),
            widths: lanes.grid(0.0),
            variances: lanes.grid(0.0),
        },
    )
}

impl Index for Tuned {
    fn refresh(&mut self, changed: &ChangedArms) {
        changed.update(
            [&mut self.means],
            #[inline(always)]
            |stats, _| [mean_and_width(stats).0],
        );
        changed.update(
            [&mut self.widths, &mut self.variances],
            #[inline(always)]
            |stats, _| [mean_and_width(stats).1, stats.variance as f32],
        );
    }

    fn score(&mut self, state: &RoundState, scores: &mut [f64]) {
        let radius = self.radius.at(self.set, state.t) as f32;
        let variance_radius = radius * SQRT_2;
        vectorized!(self.set, {
            for (score, mean, width, variance) in
                izip!(&mut *scores, &*self.means, &*self.widths, &*self.variances)
            {
                *score = mean
                    + f64::from(
                        radius * width * min(variance_radius.mul_add(*width, *variance), 0.25).sqrt(),
                    );
            }
        });
    }
}
