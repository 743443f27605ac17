//! The generalized likelihood ratio test of Besson, Kaufmann, Maillard and Seznec (2022).
//!
//! It splits an arm's n rewards in two at each place s. Its statistic is convex in s and the sum up to s, so the
//! highest is at a corner of the convex hull of those points. That has about 2 ln n corners, and only they are kept.

use super::Detector;
use crate::probability::kl;

pub struct Glr {
    pub delta: f64,
    /// It tests after, and splits at, multiples of so many rewards.
    pub every: u32,
    /// Otherwise the rewards are taken as normal.
    pub is_bernoulli: bool,
}

#[derive(Clone, Default)]
pub struct Hull {
    n: f64,
    sum: f64,
    since_test: u32,
    /// The lower corners and the upper, each as s and the sum up to it. The origin is left out.
    sides: [Vec<(f64, f64)>; 2],
    /// The threshold for an earlier n, which is no higher than the present one.
    threshold: f64,
}

impl Detector for Glr {
    type State = Hull;

    #[inline]
    fn add(&self, hull: &mut Hull, reward: f64) -> bool {
        (hull.n, hull.sum, hull.since_test) = (hull.n + 1.0, hull.sum + reward, hull.since_test + 1);
        hull.since_test == self.every && self.test(hull)
    }
}

impl Glr {
    fn test(&self, Hull { n, sum, since_test, sides, threshold }: &mut Hull) -> bool {
        let (n, sum, mean) = (*n, *sum, *sum / *n);
        *since_test = 0;
        // The statistic of a split is at most its excess² × n / (s (n - s) × this).
        let variance = if self.is_bernoulli { mean * (1.0 - mean) } else { 0.5 };
        let mut has_changed = false;
        for (corners, side) in sides.iter_mut().zip([1.0, -1.0]) {
            while let Some(&(s, before)) = corners.last() {
                let (start, first) = corners.len().checked_sub(2).map_or((0.0, 0.0), |place| corners[place]);
                if side * ((sum - before) * (s - start) - (before - first) * (n - s)) > 0.0 {
                    break;
                }
                corners.pop();
            }
            for &(s, before) in &*corners {
                let excess = before - s * mean;
                if excess * excess * n > *threshold * variance * s * (n - s) {
                    *threshold = libm::log(3.0 * n * n.sqrt() / self.delta);
                    has_changed |= self.statistic([(s, before), (n - s, sum - before)], mean) >= *threshold;
                }
            }
            corners.push((n, sum));
        }
        has_changed
    }

    fn statistic(&self, parts: [(f64, f64); 2], mean: f64) -> f64 {
        let divergence = |own: f64| {
            if self.is_bernoulli { kl(own.clamp(0.0, 1.0), mean) } else { 2.0 * (own - mean) * (own - mean) }
        };
        parts.iter().map(|(n, sum)| n * divergence(sum / n)).sum()
    }
}
