//! The posterior of an arm's mean revenue: a Beta chance of paying, times an amount.

use super::density::Density;
use super::quadrature::{Nodes, upper_quantile};
use super::{LogGamma, LogitBeta, exp_excess, logistic};
use crate::simd::math::exp;
use crate::simd::{InstructionSet, vectorized};

/// The distribution of `side` × ln(θ × amount), where θ is Beta(a, b) for shapes of at least 1, and `side` is
/// 1 or -1. The amount is `scale` itself if it is known, and otherwise `scale` / Gamma(a).
pub struct LogRevenue {
    set: InstructionSet,
    chance: LogitBeta,
    ln_scale: f64,
    side: f64,
    amount: Option<UnknownAmount>,
}

/// The density is then a mixture of the amount's over the nodes of a trapezoid rule for θ.
struct UnknownAmount {
    gamma: LogGamma,
    /// ln θ - ln a at each node, and the logarithm of the node's weight.
    centres: Vec<f64>,
    ln_weights: Vec<f64>,
}

/// ln θ, from its logit.
fn ln_chance(logit: f64) -> f64 {
    -libm::log1p(libm::exp(-logit.abs())) + logit.min(0.0)
}

impl LogRevenue {
    pub fn new(set: InstructionSet, [a, b]: [f64; 2], scale: f64, is_known: bool, side: f64) -> Self {
        let chance = LogitBeta::new(a, b);
        let amount = (!is_known).then(|| {
            let (gamma, low) = (LogGamma::new(a, 0.0, 1.0), chance.bottom());
            // A trapezoid rule on a smooth density converges very fast once its step is below the spread.
            let step = 0.55 / (3.0 + 1.0 / (chance.scale() * chance.scale())).sqrt();
            let logits = (0..=((chance.top() - low) / step) as usize).map(|node| low + step * node as f64);
            let (ln_a, ln_area) = (libm::log(a), libm::log(step) + gamma.ln_peak);
            let node = |logit| (ln_chance(logit) - ln_a, chance.ln_density(logit).0 + ln_area);
            let (centres, ln_weights) = logits.map(node).unzip();
            UnknownAmount { gamma, centres, ln_weights }
        });
        Self { set, chance, ln_scale: libm::log(scale), side, amount }
    }

    /// The point with mass exp(-`level`) above it, and how fast that point moves with the level.
    pub fn upper_quantile(&self, level: f64) -> (f64, f64) {
        if self.amount.is_some() {
            return upper_quantile(self.set, self, level);
        }
        let chance = if self.side > 0.0 { self.chance } else { self.chance.mirrored() };
        let (logit, pace) = chance.upper_quantile(level);
        let logit = self.side * logit;
        (self.side * (self.ln_scale + ln_chance(logit)), pace * logistic(-logit))
    }

    /// The least and the greatest ln(θ × amount) that are not negligible.
    fn ends(&self) -> [f64; 2] {
        let [low, high] =
            [self.chance.bottom(), self.chance.top()].map(|logit| self.ln_scale + ln_chance(logit));
        let Some(UnknownAmount { gamma, .. }) = &self.amount else { return [low, high] };
        let ln_a = libm::log(gamma.shape);
        [low - ln_a - gamma.reach(1.0), high - ln_a - gamma.reach(-1.0)]
    }
}

impl Density for LogRevenue {
    fn at_nodes(&self, set: InstructionSet, points: Nodes) -> Nodes {
        points.map(|x| self.at(set, x))
    }

    fn at(&self, set: InstructionSet, x: f64) -> f64 {
        let y = self.side * x - self.ln_scale;
        let Some(UnknownAmount { gamma, centres, ln_weights }) = &self.amount else {
            let rest = -libm::expm1(y);
            return if rest > 0.0 {
                libm::exp(self.chance.ln_density(y - libm::log(rest)).0) / rest
            } else {
                0.0
            };
        };
        vectorized!(set, {
            let mut sums = [0.0; 8];
            for (centres, ln_weights) in centres.chunks(8).zip(ln_weights.chunks(8)) {
                for ((sum, centre), ln_weight) in sums.iter_mut().zip(centres).zip(ln_weights) {
                    *sum += exp(ln_weight - gamma.shape * exp_excess(centre - y));
                }
            }
            sums.iter().sum()
        })
    }

    fn top(&self) -> f64 {
        self.side * self.ends()[usize::from(self.side > 0.0)]
    }

    fn bottom(&self) -> f64 {
        self.side * self.ends()[usize::from(self.side < 0.0)]
    }

    fn panel(&self, _: f64) -> f64 {
        let LogitBeta { a, b, .. } = self.chance;
        let variance = b / (a * (a + b)) + if self.amount.is_some() { 1.0 / a } else { 0.0 };
        4.0 * (variance / (1.0 + 3.0 / a)).sqrt()
    }

    fn edge(&self) -> Option<f64> {
        self.amount.is_none().then_some(self.side * self.ln_scale)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::probability::chances_of_being_best;
    use statrs::function::{beta::beta_reg, gamma::gamma_lr};

    /// The chance that θ × amount exceeds exp(`x`), by the midpoint rule over the quantiles of θ's logit.
    fn mass_above([a, b]: [f64; 2], is_known: bool, x: f64) -> f64 {
        if is_known {
            return 1.0 - beta_reg(a, b, x.exp().min(1.0));
        }
        let chance = LogitBeta::new(a, b);
        let (low, step) = (chance.bottom(), (chance.top() - chance.bottom()) / 600.0);
        let term = |logit: f64| {
            chance.at(InstructionSet::available()[0], logit) * step * gamma_lr(a, logistic(logit) / x.exp())
        };
        (0..600).map(|node| term(low + step * (f64::from(node) + 0.5))).sum()
    }

    fn density(shapes: [f64; 2], scale: f64, is_known: bool, side: f64) -> LogRevenue {
        LogRevenue::new(InstructionSet::from_env().unwrap(), shapes, scale, is_known, side)
    }

    const SHAPES: [[f64; 2]; 6] =
        [[1.0, 1.0], [1.0, 900.0], [3.0, 1.0], [7.0, 200.0], [400.0, 2.0], [600.0, 2e4]];

    #[test]
    fn quantiles_invert_the_tail() {
        for (shapes, is_known, side, level) in
            itertools::iproduct!(SHAPES, [true, false], [1.0, -1.0], [0.7, 4.0, 11.0])
        {
            let (x, _) = density(shapes, 1.0, is_known, side).upper_quantile(level);
            let above = mass_above(shapes, is_known, side * x);
            let mass = if side > 0.0 { above } else { 1.0 - above };
            assert!((mass.ln() + level).abs() < 1e-4, "{shapes:?} {is_known} {side} at {level}: {mass}");
        }
    }

    /// The rival is nearly a point, so the chance of beating it is a tail.
    #[test]
    fn chances_of_being_best_agree_with_the_tail() {
        for (shapes @ [a, b], is_known, side) in itertools::iproduct!(SHAPES, [true, false], [1.0, -1.0]) {
            let point = 0.97 * if is_known { a / (a + b) } else { 1.0 / (a + b) };
            let arms = [density(shapes, 1.0, is_known, side), density([1e13, 1e13], 2.0 * point, true, side)];
            let above = mass_above(shapes, is_known, point.ln());
            let (ours, exact) = (
                chances_of_being_best(InstructionSet::from_env().unwrap(), &arms)[0],
                if side > 0.0 { above } else { 1.0 - above },
            );
            assert!((ours - exact).abs() < 1e-8, "{shapes:?} {is_known} {side}: {ours} for {exact}");
        }
    }
}
