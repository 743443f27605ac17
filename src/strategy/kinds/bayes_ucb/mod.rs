//! The upper quantile of each arm's Beta posterior.

mod unbounded;

use super::prelude::*;
use super::thompson::{PRIOR_ALPHA, PRIOR_BETA, posterior};
use crate::environment::Model;
use crate::probability::{LogitBeta, NormalQuantile};
use crate::simd::{MAX_WIDTH, Mask, lanes_in};
use crate::strategy::agent::Linearization;
use std::collections::HashMap;

pub static KIND: Kind = Kind {
    rule: "the largest quantile of order 1 − 1 / (t + 1) of Beta({prior_alpha} + successes, {prior_beta} + failures)",
    source: "Kaufmann, Cappé and Garivier (2012), On Bayesian upper confidence bounds for bandit problems",
    parameters: &[FAMILY, PRIOR_ALPHA, PRIOR_BETA],
    families: &[
        (Model::Gaussian, &unbounded::GAUSSIAN),
        (Model::Poisson, &unbounded::POISSON_OR_EXPONENTIAL),
        (Model::Exponential, &unbounded::POISSON_OR_EXPONENTIAL),
        (Model::Revenue, &unbounded::REVENUE),
        (Model::Student, &unbounded::STUDENT),
    ],
    warm_up: 0.0,
    unit_rewards: true,
    reads: Reads::Successes,
    ..Kind::with_probabilities("bayes-ucb", build)
};

const MOST_SOLVED: usize = 1 << 14;

/// Each quantile's logit is first only bracketed. It is solved for when another arm's bracket
/// overlaps it at the top.
struct BayesUcb {
    set: InstructionSet,
    width: usize,
    prior: [f64; 2],
    linearization: Linearization,
    normal: NormalQuantile,
    values: Grid<f64>,
    slopes: Grid<f64>,
    errors: Grid<f64>,
    /// The quantiles solved for at this linearization, by the bits of their shapes. Many lanes share small counts.
    solved: HashMap<[u64; 2], (f64, f64)>,
}

fn build(setup @ &Setup { lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    let index = BayesUcb {
        set: lanes.set,
        width: lanes.width,
        prior: setup.priors()[0],
        linearization: Linearization::default(),
        normal: NormalQuantile::default(),
        values: lanes.grid(0.0),
        slopes: lanes.grid(0.0),
        errors: lanes.grid(0.0),
        solved: HashMap::new(),
    };
    Highest::rule(setup, index)
}

impl BayesUcb {
    /// Sets each lane's floor, which its highest quantile is sure to reach, and gives the lanes in
    /// which more than one may.
    #[inline(always)]
    fn contested(&self, scores: &[f64], floors: &mut [f64]) -> Mask {
        let rows = || izip!(scores.chunks_exact(self.width), self.errors.chunks_exact(self.width));
        for (scores, errors) in rows() {
            for (floor, score, error) in izip!(&mut *floors, scores, errors) {
                *floor = max(*floor, score - error);
            }
        }
        let mut contenders = [0u64; MAX_WIDTH];
        for (scores, errors) in rows() {
            for (count, floor, score, error) in izip!(&mut contenders, &*floors, scores, errors) {
                *count += u64::from(score + error >= *floor);
            }
        }
        contenders.iter().rev().fold(0, |lanes, &count| lanes << 1 | Mask::from(count > 1))
    }

    fn solve(&mut self, slot: usize, stats: ArmStats) {
        let (a, b) = posterior(stats, self.prior[0], self.prior[1]);
        let solved = self.solved.entry([a, b].map(f64::to_bits));
        let solve = || LogitBeta::new(a, b).upper_quantile(self.linearization.level);
        ((self.values[slot], self.slopes[slot]), self.errors[slot]) = (*solved.or_insert_with(solve), 0.0);
    }
}

impl Index for BayesUcb {
    fn refresh(&mut self, changed: &ChangedArms) {
        let ([a, b], normal) = (self.prior, self.normal);
        changed.update(
            [&mut self.values, &mut self.slopes, &mut self.errors],
            #[inline(always)]
            |stats, _| {
                let (a, b) = posterior(stats, a, b);
                normal.bracket(a, b)
            },
        );
    }

    fn expires(&mut self, &RoundState { t, .. }: &RoundState) -> bool {
        let moves = self.linearization.moves_for(libm::log1p(t));
        if moves {
            self.normal = NormalQuantile::new(self.linearization.level);
        }
        if moves || self.solved.len() > MOST_SOLVED {
            self.solved.clear();
        }
        moves
    }

    fn score(&mut self, state: &RoundState, scores: &mut [f64]) {
        if state.t == 0.0 {
            return scores.fill(0.0);
        }
        let (width, offset, mut floors) =
            (self.width, self.linearization.offset, [f64::NEG_INFINITY; MAX_WIDTH]);
        let contested = vectorized!(self.set, {
            for (score, &value, &slope) in izip!(&mut *scores, &*self.values, &*self.slopes) {
                *score = offset.mul_add(slope, value);
            }
            self.contested(scores, &mut floors)
        });
        for lane in lanes_in(contested) {
            for slot in (lane..scores.len()).step_by(width) {
                if self.errors[slot] > 0.0 && scores[slot] + self.errors[slot] >= floors[lane] {
                    self.solve(slot, state.stats(slot));
                    scores[slot] = offset.mul_add(self.slopes[slot], self.values[slot]);
                }
            }
        }
    }
}
