//! The minimax optimal strategy, for a known horizon.

use super::prelude::*;
use crate::simd::math::ln;

pub static KIND: Kind = Kind {
    rule: "the largest mean + sqrt({c} max(0, ln(T / (K n))) / n)",
    source: "Audibert and Bubeck (2009), Minimax policies for adversarial and stochastic bandits",
    parameters: &[Parameter::number(
        "c",
        Bounds { least: 0.0, ..Bounds::SCALED },
        Scaled(1.0, 2),
        "How much to explore.",
    )
    .keeping(FastPath::ALL)],
    fast_paths: Offer::UNEVEN_LANES,
    ..Kind::with_probabilities("moss", build)
};

struct Moss {
    c: f64,
    even_share: f64,
    scores: Grid<f64>,
}

fn build(setup @ &Setup { strategy, problem, lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    let even_share = problem.horizon as f64 / problem.arms as f64;
    Highest::rule(setup, Moss { c: strategy.value("c"), even_share, scores: lanes.grid(0.0) })
}

impl Index for Moss {
    fn refresh(&mut self, changed: &ChangedArms) {
        changed.update(
            [&mut self.scores],
            #[inline(always)]
            |ArmStats { n, mean, .. }, _| {
                let log = ln(self.even_share / n);
                [if n > 0.0 { mean + (self.c * max(log, 0.0) / n).sqrt() } else { f64::INFINITY }]
            },
        );
    }

    fn score(&mut self, _: &RoundState, scores: &mut [f64]) {
        scores.copy_from_slice(&self.scores);
    }
}
