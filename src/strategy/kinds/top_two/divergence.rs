//! The Kullback-Leibler divergence between nearby means, in a form that becomes vector code.

use crate::simd::math::{ln_1p, max};
use crate::strategy::Strategy;
use crate::strategy::family::SD;

#[derive(Clone, Copy)]
pub enum Divergence {
    Bernoulli,
    Gaussian { variance: f64 },
}

impl Divergence {
    pub fn of(strategy: &Strategy) -> Self {
        strategy.number(SD.name).map_or(Self::Bernoulli, |sd| Self::Gaussian { variance: sd * sd })
    }

    /// kl(p, p + shift). It keeps its precision however small the shift is beside p.
    #[inline(always)]
    pub fn kl(self, p: f64, shift: f64) -> f64 {
        match self {
            Self::Bernoulli => part(p, shift) + part(1.0 - p, -shift),
            Self::Gaussian { variance } => shift * shift / (2.0 * variance),
        }
    }
}

/// p ln(p / (p + shift)), which is 0 where p is.
#[inline(always)]
fn part(p: f64, shift: f64) -> f64 {
    -p * ln_1p(max(shift / max(p, 1e-200), f64::EPSILON - 1.0))
}
