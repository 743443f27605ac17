//! The posterior of an arm's mean, in the families that are neither Bernoulli nor Gaussian.
//!
//! Statistics are mirrored, and these posteriors are not: they are about the user's own numbers.

use super::agent::ArmStats;
use crate::environment::Mirror;
use crate::probability::LogGamma;
use crate::simd::math::max;

/// The mean is `scale` × Gamma(`shape`) for Poisson rewards, and `scale` / Gamma(`shape`) for exponential ones.
#[derive(Clone, Copy)]
pub struct GammaPosterior {
    pub shape: f64,
    pub scale: f64,
}

impl GammaPosterior {
    /// For an arm that has been tried.
    #[inline(always)]
    pub fn new(is_poisson: bool, ArmStats { n, mean, .. }: ArmStats, mirror: Mirror) -> Self {
        // As a discounted count falls to 0 the posterior moves up without end, so a cost would never be tried again.
        let n = if mirror.turns() { max(n, 1.0) } else { n };
        let sum = max(n * mirror.of(mean), 1e-300);
        if is_poisson { Self { shape: 0.5 + sum, scale: 1.0 / n } } else { Self { shape: n, scale: sum } }
    }

    /// The distribution of the mean's logarithm, negated where lower is better.
    pub fn logarithm(self, is_poisson: bool, mirror: Mirror) -> LogGamma {
        let (shape, mode, side) = self.log_parts(is_poisson, mirror);
        LogGamma::new(shape, mode, side)
    }

    /// The shape, mode and side of that distribution.
    pub fn log_parts(self, is_poisson: bool, Mirror { sign, .. }: Mirror) -> (f64, f64, f64) {
        let (typical, power) =
            if is_poisson { (self.scale * self.shape, 1.0) } else { (self.scale / self.shape, -1.0) };
        (self.shape, sign * libm::log(typical), sign * power)
    }
}

/// A ratio of two totals over the arms present, from which each arm's prior borrows.
#[derive(Clone, Copy, Default)]
pub struct Pool {
    pub total: f64,
    pub count: f64,
}

impl Pool {
    /// An arm's part in the mean of the rewards that are not 0.
    #[inline(always)]
    pub fn of_amounts(ArmStats { n, sum, payments, .. }: ArmStats, mirror: Mirror) -> Self {
        Self { total: max(mirror.of_sum(n, sum), 0.0), count: payments }
    }

    /// An arm's part in the pooled variance.
    #[inline(always)]
    pub fn of_variances(ArmStats { n, variance, .. }: ArmStats) -> Self {
        if n > 1.0 { Self { total: n * variance, count: n - 1.0 } } else { Self::default() }
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self { total: self.total + other.total, count: self.count + other.count }
    }

    #[inline(always)]
    pub fn ratio_or(self, empty: f64) -> f64 {
        if self.count > 0.0 && self.total > 0.0 { self.total / self.count } else { empty }
    }
}

/// The shapes of the Beta posterior of the chance of paying. The amount is (pooled amount + sum) / Gamma(first shape).
#[inline(always)]
pub fn payment_shapes(ArmStats { n, payments, .. }: ArmStats) -> (f64, f64) {
    (1.0 + payments, 1.0 + max(n - payments, 0.0))
}

/// The pooled variance counts for this many rewards of each arm.
const PRIOR_FREEDOM: f64 = 2.0;

/// The degrees of freedom of Student's t posterior.
#[inline(always)]
pub fn student_freedom(n: f64) -> f64 {
    PRIOR_FREEDOM + max(n - 1.0, 0.0)
}

/// The posterior is the mean plus this times sinh(x / 2), where x is the logit of a Beta draw whose shapes are both
/// half the degrees of freedom. `squares` is n times the arm's variance.
#[inline(always)]
pub fn student_scale(n: f64, squares: f64, pooled_variance: f64) -> f64 {
    ((PRIOR_FREEDOM * pooled_variance + squares) / n).sqrt()
}
