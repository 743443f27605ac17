//! A quick bracket around a Beta quantile, from the normal's by Cornish and Fisher's expansion.

use crate::simd::math::ln;
use std::f64::consts::{SQRT_2, TAU};

/// The standard normal's mass above `z`.
pub fn normal_tail(z: f64) -> f64 {
    0.5 * libm::erfc(z / SQRT_2)
}

/// The point of the standard normal with this mass above it. It is infinite for a mass too small to hold.
pub fn normal_critical_value(tail: f64) -> f64 {
    match tail {
        ..1e-280 => f64::INFINITY,
        ..=0.5 => NormalQuantile::new(-libm::log(tail)).z,
        _ => -normal_critical_value(1.0 - tail),
    }
}

/// The point of the standard normal with mass exp(-level) above it.
#[derive(Debug, Clone, Copy, Default)]
pub struct NormalQuantile {
    pub z: f64,
    /// How fast it moves with the level.
    pub pace: f64,
}

impl NormalQuantile {
    pub fn new(level: f64) -> Self {
        // The log of the tail is concave, so Newton's method closes in from above.
        let step = |Self { z, .. }, _| {
            let tail = normal_tail(z);
            let pace = tail * TAU.sqrt() * libm::exp(0.5 * z * z);
            Self { z: z + pace * (libm::log(tail) + level), pace }
        };
        (0..6).fold(Self { z: (2.0 * level).sqrt(), pace: 0.0 }, step)
    }

    /// For the same quantile of Beta(a, b), as a logit: an estimate, its pace, and a bound on the error.
    /// The bound also covers following that pace for a 2000th of the level.
    #[inline(always)]
    pub fn bracket(self, a: f64, b: f64) -> [f64; 3] {
        let (z, square) = (self.z, self.z * self.z);
        let (u, v) = (1.0 / a, 1.0 / b);
        let (spread, variance) = (u + v, u + v + 0.5 * (u * u + v * v));
        let (sd, precision) = (variance.sqrt(), 1.0 / variance);
        // The third and fourth cumulants over the variance.
        let (third, fourth) = ((v * v - u * u) * precision, 2.0 * (u * u * u + v * v * v) * precision);
        let bend =
            fourth * (square - 3.0) * (1.0 / 24.0) - third * third * (2.0 * square - 5.0) * (1.0 / 36.0);
        let value = ln(a * v)
            + 0.5 * (v - u)
            + third * (square - 1.0) * (1.0 / 6.0)
            + z * sd * (1.0 + bend * precision);
        let pace = self.pace * (sd + third * z * (1.0 / 3.0));
        let error = spread * spread * (0.2 + square * (0.27 + 0.009 * square))
            + sd * (1e-6 + 2e-4 * spread * (1.0 + square * square).sqrt() * (1.0 + z));
        if spread * (2.0 + square) < 3.0 { [value, pace, error] } else { [0.0, 0.0, f64::INFINITY] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::probability::LogitBeta;

    #[test]
    fn the_bracket_holds_with_half_its_width_to_spare() {
        let shapes = || (0..45).map(|step| 0.7 * 1.45f64.powi(step));
        let levels = (0..16).map(|step| 0.69 * 1.28f64.powi(step));
        for (a, b, level, side) in itertools::iproduct!(shapes(), shapes(), levels, [-1.0, 1.0]) {
            let ([value, pace, error], offset) =
                (NormalQuantile::new(level).bracket(a, b), side * level / 2000.0);
            let (exact, _) = LogitBeta::new(a, b).upper_quantile(level + offset);
            let miss = (value + offset * pace - exact).abs();
            assert!(miss <= 0.5 * error, "Beta({a}, {b}) at {level}: off by {miss}, with a bound of {error}");
        }
    }
}
