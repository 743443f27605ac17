//! IMED for Gaussian, Poisson and exponential rewards.

use super::{finite_ln, level_ties};
use crate::environment::{Mirror, Model};
use crate::simd::{MAX_WIDTH, lane_max};
use crate::strategy::kinds::prelude::*;

pub static POISSON_OR_EXPONENTIAL: Kind = Kind {
    rule: super::RULE,
    parameters: &[FAMILY],
    fast_paths: Offer::UNEVEN_LANES,
    ..Kind::with_probabilities("imed", build)
};

pub static GAUSSIAN: Kind = Kind { parameters: &[FAMILY, SD], ..POISSON_OR_EXPONENTIAL };

struct Imed {
    set: InstructionSet,
    width: usize,
    model: Model,
    mirror: Mirror,
    /// 1 / (2 sd²), for Gaussian rewards.
    precision: f64,
    means: Grid<f64>,
    counts: Grid<f64>,
    ln_means: Grid<f64>,
    ln_counts: Grid<f64>,
}

fn build(setup @ &Setup { strategy, problem, lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    let [means, counts, ln_means, ln_counts] = [(); 4].map(|()| lanes.grid(0.0));
    let (model, precision) = (strategy.model(), strategy.number(SD.name).map_or(0.0, |sd| 0.5 / (sd * sd)));
    let Problem { mirror, .. } = *problem;
    Highest::rule(
        setup,
        Imed {
            set: lanes.set,
            width: lanes.width,
            model,
            mirror,
            precision,
            means,
            counts,
            ln_means,
            ln_counts,
        },
    )
}

impl Imed {
    /// A mean in the user's numbers, kept above 0 so that it has a logarithm and an inverse.
    #[inline(always)]
    fn positive(mirror: Mirror, mean: f64) -> f64 {
        max(mirror.of(mean), 1e-100)
    }

    /// `kl` gets an arm's mean and its logarithm, and the same for the best arm.
    #[inline(always)]
    fn score_with(&self, scores: &mut [f64], best: &[f64], kl: impl Fn([f64; 2], [f64; 2]) -> f64) {
        let mut ln_best = [0.0; MAX_WIDTH];
        izip!(&mut ln_best, best)
            .for_each(|(log, &best)| *log = finite_ln(Self::positive(self.mirror, best)));
        for (first, scores) in izip!((0..).step_by(self.width), scores.chunks_exact_mut(self.width)) {
            let arm = izip!(
                &self.means[first..],
                &self.ln_means[first..],
                &self.counts[first..],
                &self.ln_counts[first..]
            );
            for (score, (&mean, &ln_mean, n, ln_n), &best, &ln_best) in izip!(scores, arm, best, &ln_best) {
                *score = -(n * kl([mean, ln_mean], [best, ln_best]) + ln_n);
            }
        }
    }
}

impl Index for Imed {
    fn refresh(&mut self, changed: &ChangedArms) {
        let mirror = self.mirror;
        changed.update(
            [&mut *self.means, &mut self.counts, &mut self.ln_means, &mut self.ln_counts],
            #[inline(always)]
            |ArmStats { n, mean, .. }, _| [mean, n, finite_ln(Self::positive(mirror, mean)), finite_ln(n)],
        );
    }

    fn score(&mut self, _: &RoundState, scores: &mut [f64]) {
        let (mut best, mirror, precision) = ([0.0; MAX_WIDTH], self.mirror, self.precision);
        lane_max(self.set, &self.means, &mut best[..self.width]);
        let (best, user) = (&best[..self.width], |mean| Self::positive(mirror, mean));
        vectorized!(
            self.set,
            match self.model {
                Model::Poisson => self.score_with(
                    scores,
                    best,
                    #[inline(always)]
                    |[p, ln_p], [q, ln_q]| user(q) - user(p) + user(p) * (ln_p - ln_q)
                ),
                Model::Exponential => self.score_with(
                    scores,
                    best,
                    #[inline(always)]
                    |[p, ln_p], [q, ln_q]| user(p) / user(q) - 1.0 - (ln_p - ln_q)
                ),
                _ => self.score_with(
                    scores,
                    best,
                    #[inline(always)]
                    |[p, _], [q, _]| precision * (q - p) * (q - p)
                ),
            }
        );
        level_ties(self.set, self.width, scores);
    }
}
