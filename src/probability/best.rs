//! Each arm's chance of drawing the highest value: the integral of its density times the others' CDFs.
//!
//! Panels sweep down from the top. On each, Gauss-Legendre nodes give every density's running integral
//! as well as the whole, so no incomplete Beta function is needed.

use super::LogitBeta;
use std::array::from_fn;
use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

const NODES: usize = 24;
/// Tails below exp(-this) are left out.
pub(super) const NEGLIGIBLE: f64 = 27.0;

/// A smooth, log-concave density.
pub trait Density {
    fn at(&self, x: f64) -> f64;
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

pub struct Gaussian {
    pub mean: f64,
    pub sd: f64,
}

impl Density for Gaussian {
    fn at(&self, x: f64) -> f64 {
        let z = (x - self.mean) / self.sd;
        libm::exp(-0.5 * z * z) / (self.sd * TAU.sqrt())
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
    fn at(&self, x: f64) -> f64 {
        libm::exp(self.ln_density(x).0)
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
        let widest = (0.5 * (x.abs() - libm::log1p(total))).max(3.0);
        let curvature = |x: f64| total / (2.0 + 2.0 * libm::cosh(x));
        let width = widest.min(5.0 / curvature(x).sqrt());
        width.min(5.0 / curvature(0f64.clamp(x - width, x)).sqrt())
    }
}

/// The chance that each of the independent `densities` gives the highest draw, within 1e-9.
pub fn chances_of_being_best(densities: &[impl Density]) -> Vec<f64> {
    let quadrature = &*QUADRATURE;
    let tops: Vec<f64> = densities.iter().map(Density::top).collect();
    // The highest of many draws is more sharply peaked than any one of them.
    let narrowing = 1.0 / (0.75 + 0.25 * libm::log(densities.len() as f64)).max(1.0);
    let mut above = vec![0.0; densities.len()];
    let mut hazards: Vec<(usize, [f64; NODES])> = Vec::with_capacity(densities.len());
    let mut high = tops.iter().copied().fold(f64::MIN, f64::max);
    let mut chances = vec![0.0; densities.len()];
    let bottom = densities.iter().map(Density::bottom).fold(f64::MIN, f64::max);
    while high > bottom && above.iter().map(|mass| 1.0 - mass).product::<f64>() > 1e-11 {
        // A panel either ends above a density, or is narrow enough to resolve it.
        let reach = |(density, &top): (&_, &f64)| {
            let resolved = high - narrowing * Density::panel(density, high.min(top));
            if top < high { resolved.min(top) } else { resolved }
        };
        let edges = densities.iter().filter_map(Density::edge).filter(|&edge| edge < high);
        let low = densities
            .iter()
            .zip(&tops)
            .map(reach)
            .chain(edges)
            .fold(f64::MIN, f64::max)
            .min(high.next_down());
        let (half, mut all_below) = (0.5 * (high - low), [1.0; NODES]);
        hazards.clear();
        for (arm, density) in densities.iter().enumerate().filter(|(arm, _)| tops[*arm] > low) {
            let values: [f64; NODES] =
                from_fn(|node| half * density.at(high - half * quadrature.depths[node]));
            let mut below = [1.0 - above[arm]; NODES];
            for (value, running) in values.iter().zip(&quadrature.running) {
                below.iter_mut().zip(running).for_each(|(below, weight)| *below -= value * weight);
            }
            let below = below.map(|mass| mass.max(1e-30));
            all_below.iter_mut().zip(below).for_each(|(all, below)| *all *= below);
            hazards.push((arm, from_fn(|node| values[node] / below[node])));
            above[arm] += quadrature.integrate(values);
        }
        for (arm, hazard) in &hazards {
            chances[*arm] += quadrature.integrate(from_fn(|node| hazard[node] * all_below[node]));
        }
        high = low;
    }
    let total: f64 = chances.iter().sum();
    chances.into_iter().map(|chance| chance / total).collect()
}

/// The point with mass exp(-`level`) above it, and how fast that point moves with the level.
pub(super) fn upper_quantile(density: &impl Density, level: f64) -> (f64, f64) {
    let quadrature = &*QUADRATURE;
    let mass = |low: f64, high: f64| {
        let half = 0.5 * (high - low);
        half * quadrature.integrate(quadrature.depths.map(|depth| density.at(high - half * depth)))
    };
    let (wanted, bottom) = (libm::exp(-level), density.bottom());
    let (mut x, mut above) = (density.top(), 0.0);
    while above < wanted && x > bottom {
        let low = x - density.panel(x);
        (x, above) = (low, above + mass(low, x));
    }
    // Newton's method on the logarithm of the tail, which is nearly straight.
    let mut pace = 0.0;
    for _ in 0..50 {
        let excess = libm::log(above) + level;
        pace = above / density.at(x);
        if excess.abs() < 1e-4 {
            return (x + pace * excess, pace);
        }
        let most = 0.25 * density.panel(x);
        let next = x + (pace * excess).clamp(-most, most);
        (x, above) = (next, above - mass(x, next));
    }
    (x, pace)
}

/// Gauss-Legendre quadrature on [0, 2].
struct Quadrature {
    depths: [f64; NODES],
    weights: [f64; NODES],
    /// `running[j][i]` is the weight of node j in the integral from 0 to node i.
    running: [[f64; NODES]; NODES],
}

impl Quadrature {
    fn integrate(&self, values: [f64; NODES]) -> f64 {
        values.iter().zip(&self.weights).map(|(value, weight)| value * weight).sum()
    }
}

static QUADRATURE: LazyLock<Quadrature> = LazyLock::new(|| {
    let legendre = |x: f64| {
        let mut p = [1.0; NODES + 1];
        p[1] = x;
        for k in 1..NODES {
            p[k + 1] = ((2 * k + 1) as f64 * x * p[k] - k as f64 * p[k - 1]) / (k + 1) as f64;
        }
        p
    };
    let slope = |x: f64| NODES as f64 * (x * legendre(x)[NODES] - legendre(x)[NODES - 1]) / (x * x - 1.0);
    let roots: [f64; NODES] = from_fn(|i| {
        let guess = -libm::cos(PI * (i as f64 + 0.75) / (NODES as f64 + 0.5));
        (0..6).fold(guess, |x, _| x - legendre(x)[NODES] / slope(x))
    });
    let weights = roots.map(|x| 2.0 / ((1.0 - x * x) * slope(x) * slope(x)));
    let p = roots.map(legendre);
    let running = from_fn(|j| {
        from_fn(|i| {
            let higher: f64 = (1..NODES).map(|k| p[j][k] * (p[i][k + 1] - p[i][k - 1])).sum();
            0.5 * weights[j] * (roots[i] + 1.0 + higher)
        })
    });
    Quadrature { depths: roots.map(|x| x + 1.0), weights, running }
});

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;
    use statrs::distribution::{ContinuousCDF, Normal};

    fn assert_close(ours: &[f64], exact: &[f64], what: &str) {
        assert!(
            ours.iter().zip_eq(exact).all(|(ours, exact)| (ours - exact).abs() < 1e-9),
            "{what}: {ours:?} for {exact:?}"
        );
    }

    /// Each line of the table has shapes a/b, and then the chances that `best.py` beside it integrated.
    #[test]
    fn betas_agree_with_an_independent_integral() {
        let numbers =
            |text: &str| text.split([' ', '/']).map(|word| word.parse().unwrap()).collect::<Vec<f64>>();
        for (shapes, chances) in
            include_str!("../../tests/reference/best.txt").lines().map(|line| line.split_once(": ").unwrap())
        {
            let densities =
                numbers(shapes).chunks(2).map(|pair| LogitBeta::new(pair[0], pair[1])).collect_vec();
            assert_close(&chances_of_being_best(&densities), &numbers(chances), shapes);
        }
    }

    #[test]
    fn two_normals_agree_with_their_difference() {
        for (mean, sd) in itertools::iproduct!([0.0, 0.3, -2.0, 9.0], [1e-6, 0.2, 1.0, 300.0]) {
            let first = Normal::new(mean, f64::hypot(sd, 1.0)).unwrap().cdf(0.0);
            let ours = chances_of_being_best(&[Gaussian { mean: 0.0, sd: 1.0 }, Gaussian { mean, sd }]);
            assert_close(&ours, &[first, 1.0 - first], "normals");
        }
    }
}
