//! Densities that can be integrated panel by panel.

use super::quadrature::Nodes;
use super::{LogitBeta, exp_excess, logistic};
use crate::simd::math::{exp, ln, ln_1p};
use crate::simd::{InstructionSet, vectorized};
use std::f64::consts::TAU;

/// Tails below exp(-this) are left out.
pub(super) const NEGLIGIBLE: f64 = 27.0;

/// A smooth density with one peak.
pub trait Density {
    fn at_nodes(&self, set: InstructionSet, points: Nodes) -> Nodes;
    fn at(&self, set: InstructionSet, x: f64) -> f64 {
        self.at_nodes(set, std::array::from_fn(|_| x))[0]
    }
    /// A point with negligible mass above it.
    fn top(&self) -> f64;
    /// A point with negligible mass below it.
    fn bottom(&self) -> f64;
    /// How far below `x` one panel can resolve the density.
    fn panel(&self, x: f64) -> f64;
    /// A point at which the density ends abruptly. No panel may cross it.
    fn edge(&self) -> Option<f64> {
        None
    }
}

#[derive(Clone, Copy)]
pub struct Gaussian {
    pub mean: f64,
    pub sd: f64,
}

impl Density for Gaussian {
    fn at_nodes(&self, set: InstructionSet, points: Nodes) -> Nodes {
        let (mean, precision) = (self.mean, 1.0 / self.sd);
        map_nodes(
            set,
            points,
            #[inline(always)]
            move |x| {
                let z = (x - mean) * precision;
                exp(-0.5 * z * z) * (precision / TAU.sqrt())
            },
        )
    }

    fn top(&self) -> f64 {
        self.mean + 7.0 * self.sd
    }

    fn bottom(&self) -> f64 {
        self.mean - 7.0 * self.sd
    }

    fn panel(&self, _: f64) -> f64 {
        5.0 * self.sd
    }
}

impl Density for LogitBeta {
    fn at_nodes(&self, set: InstructionSet, points: Nodes) -> Nodes {
        // As `ln_density`, with no branch.
        let Self { a, b, mode, ln_peak } = *self;
        let (few, many, side) = if a <= b { (a, b, 1.0) } else { (b, a, -1.0) };
        let (total, share) = (a + b, few / (a + b));
        map_nodes(
            set,
            points,
            #[inline(always)]
            move |x| {
                let shift = side * (x - mode);
                let is_far = shift > 600.0;
                let growth = if is_far { share - 1.0 } else { share * (exp_excess(shift) + shift) };
                exp(ln_peak + (if is_far { -many } else { few }) * shift - total * ln_1p(growth))
            },
        )
    }

    fn top(&self) -> f64 {
        // Newton's method on the concave log density stays above the point sought.
        let mut x = self.mode + (7.0 * self.scale()).min(4.0 + libm::log1p(1.0 / self.a));
        loop {
            let (ln_density, slope) = self.ln_density(x);
            let excess = ln_density - libm::log(-slope) + NEGLIGIBLE;
            if (-3.0..=0.0).contains(&excess) || excess.is_nan() {
                return x;
            }
            x -= (excess + 1.0) / slope;
        }
    }

    fn bottom(&self) -> f64 {
        -self.mirrored().top()
    }

    fn panel(&self, x: f64) -> f64 {
        let total = self.a + self.b;
        // Far out the density is a plain exponential, and panels may grow with the distance.
        let widest = if x.abs() > 6.0 { (0.5 * (x.abs() - libm::log1p(total))).max(3.0) } else { 3.0 };
        // Five sds of the normal with the same curvature.
        let resolved = |x: f64| 10.0 * libm::cosh(0.5 * x) / total.sqrt();
        let width = widest.min(resolved(x));
        if x > 0.0 { width.min(resolved((x - width).max(0.0))) } else { width }
    }
}

/// A Beta distribution on its own scale, for differences of rates. Its shapes are at least [`Self::LEAST_SHAPE`].
#[derive(Clone, Copy)]
pub struct Beta(pub LogitBeta);

impl Beta {
    /// With a smaller shape, much of the mass is nearer to 0 or 1 than an `f64` can tell.
    pub const LEAST_SHAPE: f64 = 0.5;
    const MOST_LOGIT: f64 = 30.0;
}

impl Density for Beta {
    fn at_nodes(&self, set: InstructionSet, points: Nodes) -> Nodes {
        let densities = self.0.at_nodes(
            set,
            map_nodes(
                set,
                points,
                #[inline(always)]
                |x| ln(x / (1.0 - x)),
            ),
        );
        std::array::from_fn(|node| {
            let slope = points[node] * (1.0 - points[node]);
            if slope > 0.0 { densities[node] / slope } else { 0.0 }
        })
    }

    fn top(&self) -> f64 {
        logistic(self.0.top().min(Self::MOST_LOGIT))
    }

    fn bottom(&self) -> f64 {
        logistic(self.0.bottom().max(-Self::MOST_LOGIT))
    }

    fn panel(&self, x: f64) -> f64 {
        let logit = libm::log(x / (1.0 - x));
        x - logistic(logit - self.0.panel(logit).min(3.0))
    }
}

/// The distribution of a draw plus a constant.
pub struct Shifted<D>(pub D, pub f64);

impl<D: Density> Density for Shifted<D> {
    fn at_nodes(&self, set: InstructionSet, points: Nodes) -> Nodes {
        self.0.at_nodes(set, points.map(|x| x - self.1))
    }

    fn top(&self) -> f64 {
        self.0.top() + self.1
    }

    fn bottom(&self) -> f64 {
        self.0.bottom() + self.1
    }

    fn panel(&self, x: f64) -> f64 {
        self.0.panel(x - self.1)
    }
}

/// Mark `function` as always inlined, or it will not become vector code.
#[inline(always)]
pub(super) fn map_nodes(set: InstructionSet, points: Nodes, function: impl Fn(f64) -> f64 + Copy) -> Nodes {
    vectorized!(set, {
        let (mut values, function) = (points, function);
        for value in &mut values {
            *value = function(*value);
        }
        values
    })
}
