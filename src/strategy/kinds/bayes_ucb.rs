//! The upper quantile of each arm's Beta posterior.

use super::prelude::*;
use super::thompson::{PRIOR_ALPHA, PRIOR_BETA, posterior};
use crate::probability::{LogitBeta, NormalQuantile};
use crate::simd::{MAX_WIDTH, Mask, lanes_in};
use crate::strategy::play::Anchor;

pub static KIND: Kind = Kind {
    rule: "the largest quantile of order 1 − 1 / (t + 1) of Beta({prior_alpha} + successes, {prior_beta} + failures)",
    source: "Kaufmann, Cappé and Garivier (2012), On Bayesian upper confidence bounds for bandit problems",
    parameters: &[PRIOR_ALPHA, PRIOR_BETA],
    warm_up: 0.0,
    unit_rewards: true,
    reads: Reads::Successes,
    ..Kind::new("bayes-ucb", build)
};

/// Each quantile's logit is first only bracketed. It is solved for when another arm's bracket
/// overlaps it at the top.
struct BayesUcb {
    set: InstructionSet,
    width: usize,
    prior: [f64; 2],
    anchor: Anchor,
    normal: NormalQuantile,
    values: Grid<f64>,
    slopes: Grid<f64>,
    errors: Grid<f64>,
}

fn build(setup @ &Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Rule> {
    let index = BayesUcb {
        set: lanes.set,
        width: lanes.width,
        prior: strategy.priors(1)[0],
        anchor: Anchor::default(),
        normal: NormalQuantile::default(),
        values: lanes.grid(0.0),
        slopes: lanes.grid(0.0),
        errors: lanes.grid(0.0),
    };
    Highest::rule(setup, index)
}

impl Index for BayesUcb {
    fn refresh(&mut self, changed: &Changed) {
        let ([a, b], normal) = (self.prior, self.normal);
        changed.update(
            [&mut self.values, &mut self.slopes, &mut self.errors],
            #[inline(always)]
            |stat, _| {
                let (a, b) = posterior(stat, a, b);
                normal.bracket(a, b)
            },
        );
    }

    fn expires(&mut self, t: f64) -> bool {
        let moves = self.anchor.moves_for(libm::log1p(t));
        if moves {
            self.normal = NormalQuantile::new(self.anchor.level);
        }
        moves
    }

    fn score(&mut self, turn: &Turn, scores: &mut [f64]) {
        if turn.t == 0.0 {
            return scores.fill(0.0);
        }
        let (width, offset, mut floors) = (self.width, self.anchor.offset, [f64::NEG_INFINITY; MAX_WIDTH]);
        let contested = vectorized!(self.set, {
            for (score, &value, &slope) in izip!(&mut *scores, &*self.values, &*self.slopes) {
                *score = offset.mul_add(slope, value);
            }
            let rows = || izip!(scores.chunks_exact(width), self.errors.chunks_exact(width));
            for (scores, errors) in rows() {
                izip!(&mut floors, scores, errors)
                    .for_each(|(floor, score, error)| *floor = max(*floor, score - error));
            }
            let mut contenders = [0u64; MAX_WIDTH];
            for (scores, errors) in rows() {
                for (count, floor, score, error) in izip!(&mut contenders, &floors, scores, errors) {
                    *count += u64::from(score + error >= *floor);
                }
            }
            contenders
                .iter()
                .enumerate()
                .fold(0, |lanes, (lane, &count)| lanes | Mask::from(count > 1) << lane)
        });
        for lane in lanes_in(contested) {
            let mut solved = ((0.0, 0.0), (0.0, 0.0));
            for slot in (lane..scores.len()).step_by(width) {
                if self.errors[slot] > 0.0 && scores[slot] + self.errors[slot] >= floors[lane] {
                    let (a, b) = posterior(turn.memory.stat(slot), self.prior[0], self.prior[1]);
                    if solved.0 != (a, b) {
                        solved = ((a, b), LogitBeta::new(a, b).upper_quantile(self.anchor.level));
                    }
                    ((self.values[slot], self.slopes[slot]), self.errors[slot]) = (solved.1, 0.0);
                    scores[slot] = offset.mul_add(self.slopes[slot], self.values[slot]);
                }
            }
        }
    }
}
