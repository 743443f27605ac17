//! Indexed minimum empirical divergence.

mod unbounded;

use super::prelude::*;
use crate::environment::Model;
use crate::simd::math::ln;
use crate::simd::{MAX_WIDTH, lane_max};

const RULE: &str =
    "the smallest n kl(mean, best mean) + ln n, where scores within 1e-6 × max(1, |score|) tie";

pub static KIND: Kind = Kind {
    rule: RULE,
    source: "Honda and Takemura (2015), Non-asymptotic analysis of a new bandit algorithm for semi-bounded rewards. \
        This is their index on rewards of 0 or 1. On rewards in between, theirs uses each arm's whole empirical \
        distribution and explores less, so this one is then labelled `imed(kl=bernoulli)`",
    fractional_variant: Some("kl=bernoulli"),
    parameters: &[FAMILY],
    unit_rewards: true,
    fast_paths: Offer::UNEVEN_LANES,
    families: &[
        (Model::Gaussian, &unbounded::GAUSSIAN),
        (Model::Poisson, &unbounded::POISSON_OR_EXPONENTIAL),
        (Model::Exponential, &unbounded::POISSON_OR_EXPONENTIAL),
    ],
    ..Kind::with_probabilities("imed", build)
};

/// Unlike arms can tie exactly, as ln 4 does with 2 ln 2, and rounding must not part them.
const TIE: f64 = 1e-6;

/// The score is the index negated: `own` + successes × ln(best) + failures × ln(1 - best).
struct Imed {
    set: InstructionSet,
    width: usize,
    means: Grid<f64>,
    own: Grid<f64>,
    successes: Grid<f64>,
    failures: Grid<f64>,
}

fn build(setup @ &Setup { lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    let [means, own, successes, failures] = [(); 4].map(|()| lanes.grid(0.0));
    Highest::rule(setup, Imed { set: lanes.set, width: lanes.width, means, own, successes, failures })
}

/// A logarithm that is finite at 0, so that 0 times it is 0.
#[inline(always)]
fn finite_ln(x: f64) -> f64 {
    max(ln(x), -1e200)
}

impl Index for Imed {
    fn refresh(&mut self, changed: &ChangedArms) {
        let grids = [&mut *self.means, &mut self.own, &mut self.successes, &mut self.failures];
        changed.update(
            grids,
            #[inline(always)]
            |ArmStats { n, sum, mean, .. }, _| {
                let failures = n - sum;
                [
                    mean,
                    -(sum * finite_ln(mean) + failures * finite_ln(1.0 - mean) + finite_ln(n)),
                    sum,
                    failures,
                ]
            },
        );
    }

    fn score(&mut self, _: &RoundState, scores: &mut [f64]) {
        let (width, [mut tops, mut of_success, mut of_failure]) = (self.width, [[0.0; MAX_WIDTH]; 3]);
        lane_max(self.set, &self.means, &mut tops[..width]);
        vectorized!(self.set, {
            for (&best, of_success, of_failure) in izip!(&tops[..width], &mut of_success, &mut of_failure) {
                (*of_success, *of_failure) = (finite_ln(best), finite_ln(1.0 - best));
            }
            for (arm, scores) in scores.chunks_exact_mut(width).enumerate() {
                let counts = izip!(
                    &self.own[arm * width..],
                    &self.successes[arm * width..],
                    &self.failures[arm * width..]
                );
                for (score, (own, successes, failures), up, down) in
                    izip!(scores, counts, &of_success, &of_failure)
                {
                    *score = successes.mul_add(*up, failures.mul_add(*down, *own));
                }
            }
        });
        level_ties(self.set, width, scores);
    }
}

/// Makes the scores that are within [`TIE`] of each lane's highest equal.
fn level_ties(set: InstructionSet, width: usize, scores: &mut [f64]) {
    let mut tops = [0.0; MAX_WIDTH];
    lane_max(set, scores, &mut tops[..width]);
    vectorized!(set, {
        tops.iter_mut().for_each(|top| *top -= TIE * max(top.abs(), 1.0));
        for scores in scores.chunks_exact_mut(width) {
            izip!(scores, &tops).for_each(|(score, level)| *score = min(*score, *level));
        }
    });
}
