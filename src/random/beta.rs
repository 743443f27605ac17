//! An exact Beta draw from one normal.
//!
//! A draw θ is held as y = sqrt(θ / (1 - θ)), which ranks arms as θ does and is as precise near 1
//! as near 0. From a normal z it is proposed as y₀ (1 + αz) / (1 - βz), and accepted with probability
//! exp(-cost), the ratio of the true density to the proposal's. `docs/sampling.md` derives this.

use super::ziggurat::gamma;
use super::{Stream, exponential};
use crate::simd::math::{ln_1p, min};

/// The constants with which one Beta distribution is proposed.
#[derive(Debug, Clone, Copy)]
pub struct Proposal {
    pub alpha: f32,
    pub beta: f32,
}

/// A shape below 1 is drawn as the next one up, and then scaled.
#[inline(always)]
fn raised(shape: f64) -> f64 {
    if shape < 1.0 { shape + 1.0 } else { shape }
}

impl Proposal {
    #[inline(always)]
    pub fn new(a: f64, b: f64) -> Self {
        let [a, b] = Self::weights(a, b);
        let (a, b) = (a as f32, b as f32);
        let inverse = 1.0 / (a + b);
        let skew = (b - a) * inverse * (1.0 / 3.0);
        let scale = 0.5 / (a * (b * inverse) + 1.0 / 32.0 - skew * skew).sqrt();
        Self { alpha: scale * (0.5 + skew), beta: scale * (0.5 - skew) }
    }

    /// The two numbers whose ratio is the square of the centre.
    #[inline(always)]
    pub fn weights(a: f64, b: f64) -> [f64; 2] {
        [raised(a) - 1.0 / 3.0, raised(b) - 1.0 / 3.0]
    }

    /// The proposal over its centre, and an upper bound on its cost that needs no logarithm.
    #[inline(always)]
    pub(super) fn propose(alpha: f32, beta: f32, z: f32) -> (f32, f32) {
        let (up, down) = (alpha * z, beta * z);
        let (u, v) = (1.0 + up, 1.0 - down);
        let (even, odd) = ((up + down) * (up + down), (up - down) * (up - down));
        let inverse = 1.0 / (u * v);
        let growing = (z * z).mul_add((0.021 * even).mul_add(even, 0.3 * odd), -0.13 * even);
        let bound = growing.mul_add(inverse, 0.168 * even);
        (u * u * inverse, if min(u, v) > 0.1 { bound } else { f32::INFINITY })
    }

    /// Minus the logarithm of the chance that the proposal from `z` is accepted.
    #[inline(always)]
    pub(super) fn cost(a: f64, b: f64, alpha: f32, beta: f32, z: f32) -> f64 {
        let (a, b, z) = (raised(a), raised(b), f64::from(z));
        let share = (a - 1.0 / 3.0) / (a + b - 2.0 / 3.0);
        let (up, down) = (f64::from(alpha) * z, f64::from(beta) * z);
        let mixed = share * up * (2.0 + up) - (1.0 - share) * down * (2.0 - down);
        let cost = (a + b) * ln_1p(mixed) - (2.0 * a - 1.0) * ln_1p(up) - (2.0 * b - 1.0) * ln_1p(-down);
        if up > -1.0 && down < 1.0 { cost - z * z / 2.0 } else { f64::INFINITY }
    }
}

/// The logit of one Beta(a, b) draw.
pub fn logit_of_beta(stream: &mut Stream, a: f64, b: f64) -> f64 {
    let mut loss = |shape: f64| if shape < 1.0 { exponential(stream) / shape } else { 0.0 };
    loss(b) - loss(a) + libm::log(gamma(stream, raised(a)) / gamma(stream, raised(b)))
}
