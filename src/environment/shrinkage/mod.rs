//! A log is a sample, so its arms' means differ by chance too. Empirical Bayes takes that part out.

mod segments;

use super::Input;
use super::data::Log;
use crate::probability::LogitBeta;
use crate::random::{Stream, open_uniform};
use itertools::izip;
use rand_distr::Distribution;
use rand_distr::weighted::WeightedAliasIndex;
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;

/// Each arm draws a reward from its own rows or else from the pool, which is a mixture of all arms' rows.
#[derive(Debug, Serialize, Deserialize)]
pub struct Shrinkage {
    /// Each arm's chance of drawing from its own rows.
    own_shares: Vec<f64>,
    /// Each arm's share of the pool.
    pool: Vec<f64>,
    pub means: Vec<f64>,
    /// Of the F test that all arms have one mean.
    pub p_value: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub segments: Option<segments::SegmentFacts>,
    #[serde(skip)]
    pub(super) variances: Vec<f64>,
    #[serde(skip)]
    donors: OnceLock<WeightedAliasIndex<f64>>,
}

impl Shrinkage {
    /// `sizes` has each arm's effective number of rows. With one arm, or no variance within arms, nothing shrinks.
    pub fn fit(log: &Input<Log>, sizes: &[f64]) -> Option<Self> {
        let (observed, rows) = (&log.means[..], sizes.iter().sum::<f64>());
        let (between_freedom, within_freedom) = (sizes.len() as f64 - 1.0, rows - sizes.len() as f64);
        let within = dot(sizes, &log.variances) / within_freedom;
        if !(between_freedom > 0.0 && within_freedom > 0.0 && within > 0.0) {
            return None;
        }
        let (q, between) = heterogeneity(observed, sizes, within);

        let precisions = Vec::from_iter(sizes.iter().map(|size| 1.0 / (between + within / size)));
        let total: f64 = precisions.iter().sum();
        // A variance within arms that is too small to divide by counts as none.
        if !total.is_normal() {
            return None;
        }
        let own_shares = Vec::from_iter(precisions.iter().map(|precision| between * precision));
        let pool_mean = dot(&precisions, observed) / total;
        let distances = squared_distances(observed, pool_mean);
        let pool_variance = (dot(&precisions, &log.variances) + dot(&precisions, &distances)) / total;
        let variance = |(own, variance, distance): (&f64, &f64, &f64)| {
            own * variance + (1.0 - own) * (pool_variance + own * distance)
        };
        Some(Self {
            means: izip!(&own_shares, observed)
                .map(|(own, mean)| pool_mean + own * (mean - pool_mean))
                .collect(),
            variances: izip!(&own_shares, &*log.variances, &distances).map(variance).collect(),
            pool: precisions.iter().map(|precision| precision / total).collect(),
            own_shares,
            donors: OnceLock::new(),
            segments: None,
            p_value: f_test(q, between_freedom, within_freedom),
        })
    }

    /// Whether the log shows that its arms differ, at the 5% level.
    pub fn tells_arms_apart(&self) -> bool {
        self.p_value <= 0.05
    }

    /// The reward of a pull of `arm`. `of_rows` draws one from any arm's own rows, whose means are `observed`.
    pub(super) fn draw(
        &self,
        arm: usize,
        observed: &[f64],
        stream: &mut Stream,
        of_rows: impl Fn(usize, &mut Stream) -> f64,
    ) -> f64 {
        if open_uniform(stream) < self.own_shares[arm] {
            return of_rows(arm, stream);
        }
        let donors = self
            .donors
            .get_or_init(|| WeightedAliasIndex::new(self.pool.clone()).expect("the shares add up to 1"));
        loop {
            let reward = of_rows(donors.sample(stream), stream);
            if self.segments.is_none_or(|facts| (reward > facts.split) == (self.means[arm] > observed[arm])) {
                return reward;
            }
        }
    }
}

/// Cochran's Q, and from it DerSimonian and Laird's estimate of the variance between the true means. The variance of
/// each observed mean is `within` over its size.
fn heterogeneity(observed: &[f64], sizes: &[f64], within: f64) -> (f64, f64) {
    let rows: f64 = sizes.iter().sum();
    let q = dot(sizes, &squared_distances(observed, dot(sizes, observed) / rows)) / within;
    (q, (within * (q - (sizes.len() as f64 - 1.0)) / (rows - dot(sizes, sizes) / rows)).max(0.0))
}

fn dot(these: &[f64], those: &[f64]) -> f64 {
    izip!(these, those).map(|(this, that)| this * that).sum()
}

fn squared_distances(values: &[f64], centre: f64) -> Vec<f64> {
    values.iter().map(|value| (value - centre) * (value - centre)).collect()
}

/// The chance of a Q this large among equal means. Q over `within_freedom` is the odds of a Beta draw.
fn f_test(q: f64, between_freedom: f64, within_freedom: f64) -> f64 {
    // More degrees of freedom change no digit that is shown, and would only slow the tail's series.
    let within_freedom = within_freedom.min(1e9);
    let log_odds = libm::log(q / within_freedom).clamp(-200.0, 200.0);
    LogitBeta::new(between_freedom / 2.0, within_freedom / 2.0).mass_above(log_odds)
}

#[cfg(test)]
mod tests {
    use super::*;
    use statrs::distribution::{ContinuousCDF, FisherSnedecor};

    #[test]
    fn the_test_agrees_with_the_library_f_distribution() {
        for (q, between, within) in itertools::iproduct!([0.0, 0.4, 7.0, 90.0], [1.0, 3.0, 70.0], [2.0, 2e4])
        {
            let exact = FisherSnedecor::new(between, within).unwrap().sf(q / between);
            assert!((f_test(q, between, within) - exact).abs() < 1e-9, "{q} {between} {within}");
        }
    }
}
