//! The logarithm of a gamma variable, whose density is smooth and log-concave for all shapes.

use super::density::{Density, NEGLIGIBLE, map_nodes};
use super::quadrature::{Nodes, upper_quantile};
use super::stirling_error;
use crate::simd::InstructionSet;
use crate::simd::math::exp;
use std::f64::consts::TAU;

/// The distribution of `mode` + `side` × ln(G / `shape`), where G is Gamma(`shape`) and `side` is 1 or -1.
#[derive(Debug, Clone, Copy)]
pub struct LogGamma {
    pub shape: f64,
    pub mode: f64,
    pub side: f64,
    pub(super) ln_peak: f64,
}

/// exp(v) - 1 - v, accurate for small v too.
#[inline(always)]
pub fn exp_excess(v: f64) -> f64 {
    let terms = [1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5];
    let series = v * v * terms.iter().fold(0.0, |sum, term| sum * v + term);
    if v.abs() < 0.03 { series } else { exp(v) - 1.0 - v }
}

impl LogGamma {
    pub fn new(shape: f64, mode: f64, side: f64) -> Self {
        Self { shape, mode, side, ln_peak: 0.5 * libm::log(shape / TAU) - stirling_error(shape) }
    }

    /// The point with mass exp(-`level`) above it, and how fast that point moves with the level.
    pub fn upper_quantile(&self, set: InstructionSet, level: f64) -> (f64, f64) {
        upper_quantile(set, self, level)
    }

    /// How far ln(G / shape) goes towards `end`, 1 or -1, before the mass left is negligible.
    pub(super) fn reach(&self, end: f64) -> f64 {
        // Chernoff's bound on that mass is exp(-shape × exp_excess(v)). Newton's method closes in from outside.
        let (excess, normal) = (NEGLIGIBLE / self.shape, (2.0 * NEGLIGIBLE / self.shape).sqrt());
        let outside = if end > 0.0 { libm::log1p(excess + normal) } else { -excess - normal };
        (0..2).fold(outside, |v, _| v - (libm::expm1(v) - v - excess) / libm::expm1(v))
    }
}

impl Density for LogGamma {
    fn at_nodes(&self, set: InstructionSet, points: Nodes) -> Nodes {
        let Self { shape, mode, side, ln_peak } = *self;
        map_nodes(
            set,
            points,
            #[inline(always)]
            move |x| exp(ln_peak - shape * exp_excess(side * (x - mode))),
        )
    }

    fn top(&self) -> f64 {
        self.mode + self.side * self.reach(self.side)
    }

    fn bottom(&self) -> f64 {
        self.mode + self.side * self.reach(-self.side)
    }

    fn panel(&self, x: f64) -> f64 {
        let width = |x: f64| (5.0 / (self.shape * libm::exp(self.side * (x - self.mode))).sqrt()).min(2.5);
        width(x).min(width(x - width(x)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::probability::chances_of_being_best;
    use statrs::function::{beta::beta_reg, gamma::gamma_lr};

    const SHAPES: [f64; 5] = [0.5, 1.0, 2.5, 40.0, 3000.0];

    #[test]
    fn quantiles_invert_the_library_tail() {
        for (shape, side, level) in itertools::iproduct!(SHAPES, [1.0, -1.0], [0.7, 4.0, 12.0]) {
            let (x, _) =
                LogGamma::new(shape, 0.0, side).upper_quantile(InstructionSet::from_env().unwrap(), level);
            let below = gamma_lr(shape, shape * (side * x).exp());
            assert!(
                ((if side > 0.0 { 1.0 - below } else { below }).ln() + level).abs() < 1e-5,
                "{shape} {side} {level}"
            );
        }
    }

    /// One gamma over the sum of two is a Beta.
    #[test]
    fn two_gammas_agree_with_their_ratio() {
        for (a, b, side, lead) in itertools::iproduct!(SHAPES, SHAPES, [1.0, -1.0], [0.0, 0.03, -1.5]) {
            let ours = chances_of_being_best(
                InstructionSet::from_env().unwrap(),
                &[LogGamma::new(a, side * lead, side), LogGamma::new(b, 0.0, side)],
            )[0];
            let smaller = beta_reg(a, b, a / (a + b * f64::exp(lead)));
            let exact = if side > 0.0 { 1.0 - smaller } else { smaller };
            assert!((ours - exact).abs() < 1e-9, "{a} {b} {side} {lead}: {ours} for {exact}");
        }
    }
}
