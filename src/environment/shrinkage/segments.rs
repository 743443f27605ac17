//! Shrinking a log that has segments.
//!
//! A pair's mean is an overall mean, plus its segment's effect, its arm's effect and their interaction. Each of the
//! three is shrunk by how much of its spread is chance. Only the interaction makes personalising pay, so it must not
//! be kept merely because segments differ in their level.

use super::{Shrinkage, dot, f_test, heterogeneity};
use crate::environment::Input;
use crate::environment::data::Log;
use itertools::{iproduct, izip};
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;

/// A segment's variance is its own rows', mixed with that of all rows as if those were so many.
const POOLED_ROWS: f64 = 100.0;
const FITTING_PASSES: usize = 200;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct SegmentFacts {
    /// Of the test that the arms differ by the same amounts in every segment.
    pub interaction_p_value: f64,
    /// A pair whose mean must rise takes some rewards from the pool's above this, and any other from the rest.
    pub(super) split: f64,
}

/// The observed means, segment by segment.
struct Pairs<'a> {
    means: &'a [f64],
    /// The numbers of segments and of arms.
    counts: [usize; 2],
}

impl Pairs<'_> {
    /// Each pair's segment and arm.
    fn places(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        iproduct!(0..self.counts[0], 0..self.counts[1]).map(<[usize; 2]>::from)
    }

    /// The sums of a value for each pair, by segment or by arm.
    fn totals(&self, factor: usize, values: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut totals = vec![0.0; self.counts[factor]];
        izip!(self.places(), values).for_each(|(place, value)| totals[place[factor]] += value);
        totals
    }

    /// Fits the effects of segments and of arms, which have these prior variances. Gives them, and what is left of each mean.
    fn fit(&self, weights: &[f64], variances: [f64; 2]) -> ([Vec<f64>; 2], Vec<f64>) {
        let (mut effects, mut residuals) = (self.counts.map(|count| vec![0.0; count]), self.means.to_vec());
        let totals = [0, 1].map(|factor| self.totals(factor, weights.iter().copied()));
        for (_, factor) in iproduct!(0..FITTING_PASSES, 0..2) {
            let overall = dot(weights, &residuals) / totals[0].iter().sum::<f64>();
            let sums = self
                .totals(factor, izip!(weights, &residuals).map(|(weight, left)| weight * (left - overall)));
            let step = |(effect, sum, total): (&mut f64, f64, &f64)| {
                let fitted = (sum + total * *effect) / (total + 1.0 / variances[factor]);
                fitted - std::mem::replace(effect, fitted)
            };
            let steps = Vec::from_iter(izip!(&mut effects[factor], sums, &totals[factor]).map(step));
            izip!(self.places(), &mut residuals)
                .for_each(|(place, left)| *left -= overall + steps[place[factor]]);
        }
        (effects, residuals)
    }

    /// Cochran's Q for what such a fit leaves.
    fn misfit(&self, weights: &[f64], variances: [f64; 2]) -> f64 {
        izip!(weights, self.fit(weights, variances).1).map(|(weight, left)| weight * left * left).sum()
    }

    /// The shrunk means, given the variance of each observed one and that of the interactions.
    fn shrunk(&self, noises: &[f64], interaction: f64) -> Vec<f64> {
        let weights = Vec::from_iter(noises.iter().map(|noise| 1.0 / (interaction + noise)));
        let (effects, _) = self.fit(&weights, [f64::INFINITY; 2]);
        let between = |factor: usize| {
            heterogeneity(&effects[factor], &self.totals(factor, weights.iter().copied()), 1.0).1
        };
        let (_, residuals) = self.fit(&weights, [0, 1].map(between));
        izip!(self.means, residuals, noises, &weights)
            .map(|(mean, left, noise, weight)| mean - noise * weight * left)
            .collect()
    }
}

/// The mean and the variance of the pool's rewards that are at most `split`, and of those above it.
fn sides(log: &Log, pool: &[f64], split: f64) -> [[f64; 2]; 2] {
    let mut sums = [[0.0; 3]; 2];
    for (paid, share) in izip!(&log.rewards, pool) {
        let weight = share / paid.iter().map(|&(_, pulls)| pulls as f64).sum::<f64>();
        for &(reward, pulls) in paid {
            let (excess, mass) = (reward - split, weight * pulls as f64);
            izip!(&mut sums[usize::from(reward > split)], [1.0, excess, excess * excess])
                .for_each(|(sum, term)| *sum += mass * term);
        }
    }
    sums.map(|[mass, sum, squares]| [split + sum / mass, squares / mass - (sum / mass).powi(2)])
}

impl Shrinkage {
    /// As [`Self::fit`], for a log of the pairs of several segments and arms.
    pub fn fit_segments(log: &Input<Log>, sizes: &[f64], segments: usize) -> Option<Self> {
        let (arms, rows) = (sizes.len() / segments, sizes.iter().sum::<f64>());
        let (pairs, freedom) =
            (Pairs { means: &log.means, counts: [segments, arms] }, rows - sizes.len() as f64);
        let pooled = dot(sizes, &log.variances) / freedom;
        let noises = izip!(sizes.chunks_exact(arms), log.variances.chunks_exact(arms)).flat_map(
            |(sizes, variances)| {
                let own_freedom = sizes.iter().sum::<f64>() - arms as f64;
                let variance = (dot(sizes, variances) + POOLED_ROWS * pooled) / (own_freedom + POOLED_ROWS);
                sizes.iter().map(move |size| variance / size)
            },
        );
        let noises = Vec::from_iter(noises);
        let weights = Vec::from_iter(noises.iter().map(|noise| 1.0 / noise));
        let total: f64 = weights.iter().sum();
        if !(arms > 1 && freedom > 0.0 && (total * total).is_normal()) {
            return None;
        }

        let (q, interactions) =
            (pairs.misfit(&weights, [f64::INFINITY; 2]), ((segments - 1) * (arms - 1)) as f64);
        let totals = [0, 1].map(|factor| pairs.totals(factor, weights.iter().copied()));
        // How much Q rises with the interactions' variance. It is exact where every segment splits its rows alike.
        let slope = izip!(pairs.places(), &weights).map(|([segment, arm], weight)| {
            weight * (1.0 - weight / totals[0][segment]) * (1.0 - totals[1][arm] / total)
        });
        let targets = pairs.shrunk(&noises, ((q - interactions) / slope.sum::<f64>()).max(0.0));
        let interaction_p_value = f_test(q, interactions, freedom);
        let of_arms =
            f_test((pairs.misfit(&weights, [f64::INFINITY, 0.0]) - q).max(0.0), arms as f64 - 1.0, freedom);

        let pool = Vec::from_iter(sizes.iter().map(|size| size / rows));
        let split = dot(&pool, &log.means);
        let sides = sides(&log.content, &pool, split);
        let mix = |(&observed, variance, target): (&f64, &f64, f64)| {
            let [side, side_variance] = sides[usize::from(target > observed)];
            // No mixture reaches a mean that is further out than its side's.
            let is_reachable = (side - observed) * (target - observed) > 0.0;
            let other = if is_reachable { ((target - observed) / (side - observed)).min(1.0) } else { 0.0 };
            let (own, step) = (1.0 - other, other * (side - observed));
            (own, observed + step, own * variance + other * side_variance + own * step * (side - observed))
        };
        let (own_shares, means, variances) =
            itertools::multiunzip(izip!(&*log.means, &*log.variances, targets).map(mix));
        Some(Self {
            own_shares,
            pool,
            means,
            variances,
            // The arms differ if either test says so, by Bonferroni's rule.
            p_value: (2.0 * of_arms.min(interaction_p_value)).min(1.0),
            segments: Some(SegmentFacts { interaction_p_value, split }),
            donors: OnceLock::new(),
        })
    }
}
