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
    fast_paths: Offer::UNEVEN_LANES,
    ..Kind::with_probabilities("ucb-tuned", build)
};

struct Tuned {
    set: InstructionSet,
    lanes: usize,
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
            lanes: lanes.width,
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
        let radii = self.radius.by_lane(self.set, state);
        vectorized!(self.set, {
            for (scores, start) in izip!(scores.chunks_exact_mut(self.lanes), (0..).step_by(self.lanes)) {
                let arm = izip!(&self.means[start..], &self.widths[start..], &self.variances[start..]);
                for (score, radius, (mean, width, variance)) in izip!(scores, &*radii, arm) {
                    let bound = min((radius * SQRT_2).mul_add(*width, *variance), 0.25);
                    *score = mean + f64::from(radius * width * bound.sqrt());
                }
            }
        });
    }
}
