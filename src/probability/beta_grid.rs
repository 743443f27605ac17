//! Beta posteriors with whole shapes, followed from reward to reward on one set of Gauss-Legendre nodes.
//!
//! It gives what [`super::chances_and_overlaps`] does, many times as quickly, since a reward changes only its own arm's values.

use super::quadrature::gauss_legendre;
use crate::simd::math::{exp, max};
use crate::simd::{InstructionSet, vectorized};
use itertools::izip;
use std::sync::OnceLock;

/// Sums are taken in so many parts, in the same order with every instruction set.
const PARTS: usize = 16;
const SIZES: [usize; 11] = [32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024];
/// With shapes that add up to N, the error on M nodes is about exp(-2 M² / N).
const SQUARED_NODES_PER_COUNT: f64 = 11.5;
/// After more rewards at once, it is quicker to integrate afresh.
const MOST_STEPS: f64 = 100.0;

struct Points {
    x: Vec<f64>,
    ln_x: Vec<f64>,
    ln_rest: Vec<f64>,
    /// On the logit scale.
    weights: Vec<f64>,
}

fn points(level: usize) -> &'static Points {
    static ALL: [OnceLock<Points>; SIZES.len()] = [const { OnceLock::new() }; SIZES.len()];
    ALL[level].get_or_init(|| {
        let nodes = gauss_legendre(SIZES[level]);
        let each =
            |value: fn(f64, f64) -> f64| nodes.iter().map(|&(root, weight)| value(root, weight)).collect();
        Points {
            x: each(|root, _| 0.5 + 0.5 * root),
            ln_x: each(|root, _| libm::log(0.5 + 0.5 * root)),
            ln_rest: each(|root, _| libm::log(0.5 - 0.5 * root)),
            weights: each(|root, weight| 2.0 * weight / (1.0 - root * root)),
        }
    })
}

#[derive(Clone, Default)]
pub struct BetaGrid {
    level: usize,
    arms: Vec<Posterior>,
}

#[derive(Clone)]
struct Posterior {
    shapes: (f64, f64),
    ln_beta: f64,
    /// At each node: the density on the logit scale, the distribution function, and the first over the second.
    density: Vec<f64>,
    below: Vec<f64>,
    hazard: Vec<f64>,
}

impl Posterior {
    fn uniform(Points { x, .. }: &Points) -> Self {
        let (density, hazard) = x.iter().map(|x| (x * (1.0 - x), 1.0 - x)).unzip();
        Self { shapes: (1.0, 1.0), ln_beta: 0.0, density, below: x.clone(), hazard }
    }

    #[inline(always)]
    fn learn(&mut self, points: &Points, is_success: bool) {
        let (a, b) = self.shapes;
        let (own, shapes) = if is_success { (-a, (a + 1.0, b)) } else { (b, (a, b + 1.0)) };
        (self.shapes, self.ln_beta) = (shapes, self.ln_beta + libm::log(own.abs() / (a + b)));
        let (step, ln_beta) = (1.0 / own, self.ln_beta);
        for (density, below, hazard, ln_x, ln_rest) in
            izip!(&mut self.density, &mut self.below, &mut self.hazard, &points.ln_x, &points.ln_rest)
        {
            *below += step * *density;
            *density = exp(max(shapes.0 * ln_x + shapes.1 * ln_rest - ln_beta, -200.0));
            *hazard = *density / max(*below, 1e-30);
        }
    }
}

impl BetaGrid {
    /// About the most memory for each arm.
    pub const BYTES_PER_ARM: u64 = 24 * SIZES[SIZES.len() - 1] as u64;

    /// `None` unless the shapes are whole, have only grown a little since the last call, and are not too large.
    pub fn chances_and_overlaps(
        &mut self,
        set: InstructionSet,
        shapes: &[(f64, f64)],
    ) -> Option<(Vec<f64>, Vec<f64>)> {
        let before = self.arms.iter().map(|arm| arm.shapes).chain(std::iter::repeat((1.0, 1.0)));
        let steps = izip!(shapes, before).flat_map(|(new, old)| [new.0 - old.0, new.1 - old.1]);
        let steps = steps
            .map(|step| (step >= 0.0 && step == f64::from(step as u32)).then_some(step))
            .sum::<Option<f64>>()?;
        let total: f64 = shapes.iter().map(|(a, b)| a + b).sum();
        let level = SIZES
            .iter()
            .position(|&size| (size * size) as f64 >= SQUARED_NODES_PER_COUNT * total)
            .filter(|_| steps <= MOST_STEPS)?;
        let points = points(level);
        if level != self.level || self.arms.is_empty() {
            (self.level, self.arms) = (level, vec![Posterior::uniform(points); shapes.len()]);
        }
        vectorized!(set, {
            for (arm, &(a, b)) in izip!(&mut self.arms, shapes) {
                while arm.shapes != (a, b) {
                    arm.learn(points, arm.shapes.0 < a);
                }
            }
            Some(integrate(&self.arms, points))
        })
    }
}

#[inline(always)]
fn integrate(arms: &[Posterior], points: &Points) -> (Vec<f64>, Vec<f64>) {
    let (count, mut all_below) = (arms.len(), points.weights.clone());
    for arm in arms {
        izip!(&mut all_below, &arm.below)
            .for_each(|(all, &below)| *all = max(*all * max(below, 1e-30), 1e-100));
    }
    // Below this node, some draw is sure to be higher.
    let start = all_below.iter().position(|&mass| mass > 1e-17).unwrap_or(0) / PARTS * PARTS;
    let (mut chances, mut overlaps, mut masses) =
        (vec![0.0; count], vec![0.0; count * count], all_below[start..].to_vec());
    for (a, arm) in arms.iter().enumerate() {
        chances[a] = dot(&all_below[start..], &arm.hazard[start..]);
        izip!(&mut masses, &all_below[start..], &arm.hazard[start..])
            .for_each(|(mass, all, hazard)| *mass = all * hazard);
        for (b, other) in arms[..a].iter().enumerate() {
            let overlap = dot(&masses, &other.hazard[start..]);
            (overlaps[a * count + b], overlaps[b * count + a]) = (overlap, overlap);
        }
    }
    (chances, overlaps)
}

#[inline(always)]
fn dot(these: &[f64], those: &[f64]) -> f64 {
    let mut sums = [0.0; PARTS];
    for (these, those) in izip!(these.as_chunks::<PARTS>().0, those.as_chunks::<PARTS>().0) {
        for part in 0..PARTS {
            sums[part] = these[part].mul_add(those[part], sums[part]);
        }
    }
    for half in [8, 4, 2, 1] {
        for part in 0..half {
            sums[part] += sums[part + half];
        }
    }
    sums[0]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::probability::{LogitBeta, chances_and_overlaps};

    #[test]
    fn it_follows_the_integrals_that_are_taken_afresh() {
        let set = InstructionSet::from_env().unwrap();
        for rates in [[0.5, 0.5, 0.48], [0.01, 0.02, 0.0], [1.0, 0.99, 0.3]] {
            let mut grid = BetaGrid::default();
            for round in 0..2600 {
                let shapes = [(rates[0], 20.0), (rates[1], 10.0), (rates[2], 0.1)].map(|(rate, pace)| {
                    let n = (pace * f64::from(round)).floor();
                    (1.0 + (rate * n).floor(), 1.0 + n - (rate * n).floor())
                });
                let ours = grid.chances_and_overlaps(set, &shapes).unwrap();
                if round < 20 || round % 100 == 0 {
                    let fresh = chances_and_overlaps(set, &shapes.map(|(a, b)| LogitBeta::new(a, b)));
                    for (ours, fresh) in izip!([ours.0, ours.1].concat(), [fresh.0, fresh.1].concat()) {
                        assert!(
                            (ours - fresh).abs() < 1e-8 * fresh.max(1.0),
                            "{shapes:?}: {ours} for {fresh}"
                        );
                    }
                }
            }
        }
    }
}
