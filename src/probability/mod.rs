//! Densities, tails and integrals that stay accurate at counts of 1e12.

mod best;
mod beta_grid;
mod boundaries;
mod density;
mod gittins;
mod kl_bounds;
mod log_gamma;
mod logit_beta;
mod moments;
mod quadrature;
mod quantile;
mod revenue;
mod walk;

pub use best::{
    chance_unbeaten, chance_within, chances_and_overlaps, chances_of_being_best, expected_excess,
};
pub use beta_grid::BetaGrid;
pub use boundaries::spending_boundaries;
pub use density::{Beta, Gaussian};
pub use gittins::gittins_index;
pub use kl_bounds::{BernoulliBound, positive_bound};
pub use log_gamma::{LogGamma, exp_excess};
pub use logit_beta::{LogitBeta, logistic};
pub use moments::Moments;
pub use quantile::{NormalQuantile, normal_critical_value, normal_tail};
pub use revenue::LogRevenue;
pub use walk::Walk;

use std::f64::consts::TAU;

/// The Bernoulli divergence of `q` from `p`.
pub fn kl(p: f64, q: f64) -> f64 {
    if (0.0..=1.0).contains(&p) && (0.0..=1.0).contains(&q) {
        deviance(p, q, p - q) + deviance(1.0 - p, 1.0 - q, q - p)
    } else {
        f64::NAN
    }
}

/// The divergence between Poisson distributions with these means.
pub fn poisson_kl(p: f64, q: f64) -> f64 {
    if p >= 0.0 && q >= 0.0 { deviance(p, q, p - q) } else { f64::NAN }
}

/// The divergence between exponential distributions with these means.
pub fn exponential_kl(p: f64, q: f64) -> f64 {
    if p == q && q >= 0.0 { 0.0 } else { poisson_kl(q, p) / q }
}

/// x ln(x / mean) - excess. The excess x - mean is passed in, since subtracting would lose it.
fn deviance(x: f64, mean: f64, excess: f64) -> f64 {
    let v = excess / (x + mean);
    if x == 0.0 {
        mean
    } else if v.abs() < 0.1 {
        let series = (1..=8).rev().fold(0.0, |sum, term| (sum + 1.0 / f64::from(2 * term + 1)) * v * v);
        v * (excess + 2.0 * x * series)
    } else {
        x * libm::log(x / mean) - excess
    }
}

/// How far ln(x!) exceeds Stirling's formula for it.
fn stirling_error(x: f64) -> f64 {
    if x < 16.0 {
        return libm::lgamma(x + 1.0) - x * libm::log(x) + x - 0.5 * libm::log(TAU * x);
    }
    let (inverse, series) = (1.0 / x, [1.0 / 1188.0, 1.0 / 1680.0, 1.0 / 1260.0, 1.0 / 360.0, 1.0 / 12.0]);
    inverse * series.iter().fold(0.0, |sum, term| term - sum * inverse * inverse)
}

/// The logarithm of the Poisson probability of `count`, which exceeds `mean` by `excess`.
pub fn ln_poisson(count: f64, mean: f64, excess: f64) -> f64 {
    if count == 0.0 {
        return -mean;
    }
    -deviance(count, mean, excess) - stirling_error(count) - 0.5 * libm::log(TAU * count)
}
