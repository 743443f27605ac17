//! Integrals over several densities at once.
//!
//! Panels sweep down from the top. On each, Gauss-Legendre nodes give every density's running integral
//! as well as the whole, so no incomplete Beta function is needed.

use super::density::Density;
use crate::simd::math::max;
use crate::simd::{InstructionSet, vectorized};
use itertools::izip;
use std::array::from_fn;
use std::f64::consts::PI;
use std::sync::LazyLock;

const NODES: usize = 24;

/// A value at each node of a panel.
pub type Nodes = [f64; NODES];

/// One density on one panel.
pub struct Part {
    /// Its place among the densities.
    pub place: usize,
    /// The density times each node's weight.
    pub masses: Nodes,
    /// The distribution function, which is kept above 0.
    pub below: Nodes,
    /// Half of the panel's width.
    pub half: f64,
}

impl Part {
    pub fn densities(&self) -> Nodes {
        from_fn(|node| self.masses[node] / (self.half * QUADRATURE.weights[node]))
    }
}

/// Calls `visit` with each panel's points, and the densities whose top it has reached. The sweep ends where the
/// highest draw of the first `leading` densities is sure to be above.
pub fn sweep(
    set: InstructionSet,
    densities: &[impl Density],
    leading: usize,
    mut visit: impl FnMut(&Nodes, &[Part]),
) {
    let ends: Vec<[f64; 2]> = densities.iter().map(|density| [density.bottom(), density.top()]).collect();
    // The highest of many draws is more sharply peaked than any one of them.
    let narrowing = 1.0 / (0.75 + 0.25 * libm::log(leading as f64)).max(1.0);
    let (mut above, mut parts) = (vec![0.0; densities.len()], Vec::with_capacity(densities.len()));
    let mut high = ends.iter().map(|[_, top]| *top).fold(f64::MIN, f64::max);
    let floor = ends[..leading].iter().map(|[bottom, _]| *bottom).fold(f64::MIN, f64::max);
    while high > floor && above[..leading].iter().map(|mass| 1.0 - mass).product::<f64>() > 1e-11 {
        // A panel either ends above a density, or is narrow enough to resolve it.
        let reaches =
            izip!(densities, &ends).filter(|(_, [bottom, _])| *bottom < high).map(|(density, &[_, top])| {
                let resolved = high - narrowing * density.panel(high.min(top));
                if top < high { resolved.min(top) } else { resolved }
            });
        let edges = densities.iter().filter_map(Density::edge).filter(|&edge| edge < high);
        let low = reaches.chain(edges).fold(f64::MIN, f64::max).min(high.next_down());
        let half = 0.5 * (high - low);
        let points = QUADRATURE.depths.map(|depth| high - half * depth);
        parts.clear();
        for (place, density) in densities.iter().enumerate().filter(|(place, _)| ends[*place][1] > low) {
            let values = density.at_nodes(set, points).map(|value| half * value);
            let masses: Nodes = from_fn(|node| values[node] * QUADRATURE.weights[node]);
            parts.push(Part { place, masses, half, below: distribution(set, 1.0 - above[place], &values) });
            above[place] += total(&masses);
        }
        visit(&points, &parts);
        high = low;
    }
}

/// The distribution function at each node, given its value at the top of the panel.
fn distribution(set: InstructionSet, at_top: f64, values: &Nodes) -> Nodes {
    let running = &QUADRATURE.running;
    vectorized!(set, {
        let mut below = [at_top; NODES];
        for (&value, weights) in izip!(values, running) {
            below = from_fn(
                #[inline(always)]
                |node| below[node] - value * weights[node],
            );
        }
        from_fn(
            #[inline(always)]
            |node| max(below[node], 1e-30),
        )
    })
}

/// Summed in three parts, which the processor works on at once.
pub fn total(values: &Nodes) -> f64 {
    (0..NODES / 3).map(|node| values[node] + values[node + NODES / 3] + values[node + 2 * NODES / 3]).sum()
}

/// The point with mass exp(-`level`) above it, and how fast that point moves with the level.
pub(super) fn upper_quantile(set: InstructionSet, density: &impl Density, level: f64) -> (f64, f64) {
    let quadrature = &*QUADRATURE;
    let mass = |low: f64, high: f64| {
        let half = 0.5 * (high - low);
        half * quadrature.integrate(density.at_nodes(set, quadrature.depths.map(|depth| high - half * depth)))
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
        pace = above / density.at(set, x);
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
    depths: Nodes,
    weights: Nodes,
    /// `running[j][i]` is the weight of node j in the integral from 0 to node i.
    running: [Nodes; NODES],
}

impl Quadrature {
    fn integrate(&self, values: Nodes) -> f64 {
        values.iter().zip(&self.weights).map(|(value, weight)| value * weight).sum()
    }
}

/// The Legendre polynomials at `x`, up to this degree.
fn legendre(degree: usize, x: f64) -> Vec<f64> {
    let mut p = vec![1.0, x];
    for k in 1..degree {
        p.push(((2 * k + 1) as f64 * x * p[k] - k as f64 * p[k - 1]) / (k + 1) as f64);
    }
    p
}

/// Each node on [-1, 1] in rising order, with its weight.
pub(super) fn gauss_legendre(count: usize) -> Vec<(f64, f64)> {
    let value_and_slope = |x: f64| {
        let p = legendre(count, x);
        (p[count], count as f64 * (x * p[count] - p[count - 1]) / (x * x - 1.0))
    };
    let node = |i: usize| {
        let guess = -libm::cos(PI * (i as f64 + 0.75) / (count as f64 + 0.5));
        let x = (0..6).fold(guess, |x, _| {
            let (value, slope) = value_and_slope(x);
            x - value / slope
        });
        let (_, slope) = value_and_slope(x);
        (x, 2.0 / ((1.0 - x * x) * slope * slope))
    };
    (0..count).map(node).collect()
}

static QUADRATURE: LazyLock<Quadrature> = LazyLock::new(|| {
    let nodes = gauss_legendre(NODES);
    let (roots, weights): (Nodes, Nodes) = (from_fn(|i| nodes[i].0), from_fn(|i| nodes[i].1));
    let p = roots.map(|x| legendre(NODES, x));
    let running = from_fn(|j| {
        from_fn(|i| {
            let higher: f64 = (1..NODES).map(|k| p[j][k] * (p[i][k + 1] - p[i][k - 1])).sum();
            0.5 * weights[j] * (roots[i] + 1.0 + higher)
        })
    });
    Quadrature { depths: roots.map(|x| x + 1.0), weights, running }
});
