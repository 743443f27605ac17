//! A log is a sample, so its arms' means differ by chance too. Empirical Bayes takes that part out.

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
        // DerSimonian and Laird's estimate of the variance between the true means, from Cochran's Q.
        let overall = dot(sizes, observed) / rows;
        let q = dot(sizes, &squared_distances(observed, overall)) / within;
        let between = (within * (q - between_freedom) / (rows - dot(sizes, sizes) / rows)).max(0.0);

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
            p_value: f_test(q, between_freedom, within_freedom),
        })
    }

    /// Whether the log shows that its arms differ, at the 5% level.
    pub fn tells_arms_apart(&self) -> bool {
        self.p_value <= 0.05
    }

    /// The arm whose rows give the reward for a pull of `arm`.
    pub(super) fn donor(&self, arm: usize, stream: &mut Stream) -> usize {
        if open_uniform(stream) < self.own_shares[arm] {
            return arm;
        }
        let donors = || WeightedAliasIndex::new(self.pool.clone()).expect("the shares add up to 1");
        self.donors.get_or_init(donors).sample(stream)
    }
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
