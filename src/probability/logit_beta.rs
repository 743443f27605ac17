//! The Beta distribution on the logit scale, where its density is smooth and log-concave for all shapes.

use super::stirling_error;
use std::f64::consts::TAU;

pub fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-x))
}

/// The distribution of ln(θ / (1 - θ)), where θ is Beta(a, b).
#[derive(Debug, Clone, Copy)]
pub struct LogitBeta {
    pub a: f64,
    pub b: f64,
    pub mode: f64,
    pub(super) ln_peak: f64,
}

impl LogitBeta {
    pub fn new(a: f64, b: f64) -> Self {
        let bound = Self::upper_bound(a, b);
        let correction = stirling_error(a + b) - stirling_error(a) - stirling_error(b);
        Self { ln_peak: bound.ln_peak + correction, ..bound }
    }

    /// With Stirling's formula for its scale, which can only raise the density. Its envelopes then
    /// fall as a + b grows and as the mode moves away, so one of them bounds a whole range of shapes.
    pub fn upper_bound(a: f64, b: f64) -> Self {
        Self { a, b, mode: libm::log(a / b), ln_peak: 0.5 * libm::log(a / (a + b) * b / TAU) }
    }

    /// The distribution of minus the logit.
    pub fn mirrored(&self) -> Self {
        Self { a: self.b, b: self.a, mode: -self.mode, ..*self }
    }

    /// The sd of the normal with the same curvature at the mode.
    pub fn scale(&self) -> f64 {
        (1.0 / self.a + 1.0 / self.b).sqrt()
    }

    /// The logarithm of the density at `x`, and its slope.
    pub fn ln_density(&self, x: f64) -> (f64, f64) {
        // Working from the smaller shape keeps the terms that cancel small.
        let (few, many, side) = if self.a <= self.b { (self.a, self.b, 1.0) } else { (self.b, self.a, -1.0) };
        let (shift, total) = (side * (x - self.mode), few + many);
        if shift > 600.0 {
            return (self.ln_peak - many * shift - total * libm::log(few / total), -side * many);
        }
        let growth = few / total * libm::expm1(shift);
        (self.ln_peak + few * shift - total * libm::log1p(growth), -side * many * growth / (1.0 + growth))
    }

    /// The mass under the tangent at `x`, which bounds the tail beyond it.
    pub fn envelope(&self, x: f64) -> f64 {
        let (ln_density, slope) = self.ln_density(x);
        libm::exp(ln_density) / slope.abs()
    }

    /// A bound on how far any event's probability differs between two sets of independent draws:
    /// their total variation, through the Bhattacharyya coefficient.
    pub fn joint_distance(these: &[Self], those: &[Self]) -> f64 {
        let ln_overlap = |(this, that): (&Self, &Self)| {
            // The geometric mean of two Beta densities is in proportion to a third.
            let between = Self::new(0.5 * (this.a + that.a), 0.5 * (this.b + that.b));
            this.ln_density(between.mode).0 + that.ln_density(between.mode).0 - 2.0 * between.ln_peak
        };
        let moved = these.iter().zip(those).filter(|(this, that)| (this.a, this.b) != (that.a, that.b));
        (-libm::expm1(moved.map(ln_overlap).sum())).abs().sqrt()
    }

    pub fn mass_above(&self, x: f64) -> f64 {
        libm::exp(self.tail(x).1)
    }

    /// The mass above `x` over the density there, and the logarithm of that mass.
    fn tail(&self, x: f64) -> (f64, f64) {
        let (a, b, ln_density) = (self.a, self.b, self.ln_density(x).0);
        let (theta, rest) = (logistic(x), logistic(-x));
        if theta * (b + 1.0) > rest * (a + 1.0) {
            let ratio = continued_fraction(b, a, rest) / b;
            (ratio, ln_density + libm::log(ratio))
        } else {
            let density = libm::exp(ln_density);
            let mass = 1.0 - density * continued_fraction(a, b, theta) / a;
            (mass / density, libm::log(mass))
        }
    }

    /// The point with mass exp(-`level`) above it, and how fast that point moves with the level.
    pub fn upper_quantile(&self, level: f64) -> (f64, f64) {
        // A normal's quantile, corrected for skew, is the first guess.
        let z = (2.0 * level - libm::log(4.0 + 10.0 * level * level / (1.0 + level))).max(0.0).sqrt();
        let skew = (1.0 / self.b - 1.0 / self.a) * (z * z + 2.0) / 6.0;
        let step = z * self.scale();
        let mut x = self.mode + (step + skew).max(0.5 * step).min(level / self.b + 2.0 + step.min(3.0));
        let mut pace = 0.0;
        for _ in 0..100 {
            // The log of the tail is concave, so Newton's method converges. Halley's term speeds it up.
            let ln_mass;
            (pace, ln_mass) = self.tail(x);
            let excess = ln_mass + level;
            let bend = 0.5 * excess * (1.0 + pace * self.ln_density(x).1);
            x += pace * excess / if bend.abs() < 0.5 { 1.0 + bend } else { 1.0 };
            if excess.abs() < 1e-4 {
                return (x, pace * (1.0 - 2.0 * bend));
            }
        }
        (x, pace)
    }
}

/// The continued fraction of the incomplete Beta function (DLMF 8.17.22), by its convergents.
fn continued_fraction(a: f64, b: f64, x: f64) -> f64 {
    let (mut before, mut now) = ((1.0, 1.0), (1.0, 1.0 - (a + b) * x / (a + 1.0)));
    let mut m = 0.0;
    loop {
        m += 1.0;
        let middle = a + 2.0 * m;
        let even = m * (b - m) * x / ((middle - 1.0) * middle);
        let odd = -(a + m) * (a + b + m) * x / (middle * (middle + 1.0));
        before = (now.0 + even * before.0, now.1 + even * before.1);
        now = (before.0 + odd * now.0, before.1 + odd * now.1);
        let cross = now.0 * before.1;
        if (cross - before.0 * now.1).abs() <= 1e-11 * cross.abs() || !cross.is_finite() {
            return now.0 / now.1;
        }
        if now.1.abs() < 1e-100 {
            (before, now) = ((before.0 * 1e100, before.1 * 1e100), (now.0 * 1e100, now.1 * 1e100));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use statrs::function::beta::beta_reg;

    #[test]
    fn quantiles_invert_the_library_tail() {
        let shapes = [0.05, 0.5, 1.0, 2.0, 7.0, 40.0, 900.0];
        for (a, b, level) in itertools::iproduct!(shapes, shapes, [2f64.ln(), 1.5, 5.0, 14.0, 27.0]) {
            let (x, _) = LogitBeta::new(a, b).upper_quantile(level);
            let mass = if x > 0.0 { beta_reg(b, a, logistic(-x)) } else { 1.0 - beta_reg(a, b, logistic(x)) };
            if mass > 1e-300 && logistic(-x) > 1e-14 && (x > 0.0 || level < 10.0) {
                assert!((mass.ln() + level).abs() < 1e-8, "Beta({a}, {b}) at level {level}: {x}");
            }
            assert!(x.is_finite());
        }
    }

    #[test]
    fn an_overstated_envelope_bounds_every_later_posterior() {
        for (a, b) in [(0.3, 0.2), (3.0, 1.0), (50.0, 70.0), (2.0, 5000.0)] {
            let floor = LogitBeta::upper_bound(a, b);
            let x = floor.mode - floor.scale();
            for (wins, losses) in itertools::iproduct!(0..40, 0..40) {
                let later = LogitBeta::new(a + f64::from(wins), b + f64::from(losses));
                assert!(later.mode < floor.mode || later.envelope(x) <= floor.envelope(x));
            }
        }
    }
}
