//! Bayesian linear regression in a vector of lanes, by Bierman's update.
//!
//! The weights' covariance is U D Uᵀ, where U is triangular with ones on its diagonal and D is diagonal. Nothing is
//! inverted, and D only shrinks by factors, so the covariance stays positive however the features are scaled. The
//! noise is taken to have an sd of 1. Another sd multiplies every posterior sd, and moves no mean.

use crate::simd::{Doubles, Grid, VECTOR, Vector};
use fearless_simd::Simd;
use itertools::izip;

/// Any number of posteriors.
pub struct Posteriors {
    dimension: usize,
    values: Grid<f64>,
}

pub struct Posterior<'a> {
    pub weights: &'a mut [Vector],
    diagonal: &'a mut [Vector],
    /// Column by column, each down to just above the diagonal.
    upper: &'a mut [Vector],
}

fn size(dimension: usize) -> usize {
    dimension * (dimension + 3) / 2
}

impl Posteriors {
    pub fn new(count: usize, dimension: usize, prior_variance: f64) -> Self {
        let mut posteriors = Self { dimension, values: Grid::new(count * size(dimension) * VECTOR, 0.0) };
        (0..count).for_each(|number| posteriors.get(number).diagonal.fill([prior_variance; VECTOR]));
        posteriors
    }

    #[inline(always)]
    pub fn get(&mut self, number: usize) -> Posterior<'_> {
        let (dimension, size) = (self.dimension, size(self.dimension));
        let (weights, rest) = self.values.as_chunks_mut().0[number * size..][..size].split_at_mut(dimension);
        let (diagonal, upper) = rest.split_at_mut(dimension);
        Posterior { weights, diagonal, upper }
    }
}

impl Posterior<'_> {
    #[inline(always)]
    pub fn mean<S: Simd>(&self, simd: S, features: &[Vector]) -> Doubles<S> {
        Doubles::splat(simd, 0.0).plus_products(features, self.weights)
    }

    #[inline(always)]
    pub fn variance<S: Simd>(&self, simd: S, features: &[Vector]) -> Doubles<S> {
        let (mut variance, mut rest) = (Doubles::splat(simd, 0.0), &*self.upper);
        for (place, (feature, scale)) in izip!(features, &*self.diagonal).enumerate() {
            let column;
            (column, rest) = rest.split_at(place);
            let along = Doubles::load(simd, feature).plus_products(column, features);
            variance = (along * Doubles::load(simd, scale)).mul_add(along, variance);
        }
        variance
    }

    /// Turns `draw` from independent normals into weights from the posterior. The normals have the noise's sd.
    #[inline(always)]
    pub fn draw<S: Simd>(&self, simd: S, draw: &mut [Vector]) {
        let mut rest = &*self.upper;
        for (place, (weight, scale)) in izip!(&*self.weights, &*self.diagonal).enumerate() {
            let column;
            (column, rest) = rest.split_at(place);
            let step = Doubles::load(simd, &draw[place]) * Doubles::load(simd, scale).sqrt();
            for (drawn, entry) in izip!(&mut *draw, column) {
                step.mul_add(Doubles::load(simd, entry), Doubles::load(simd, drawn)).store(drawn);
            }
            (Doubles::load(simd, weight) + step).store(&mut draw[place]);
        }
    }

    /// Learns a reward. A lane whose features are all 0 keeps its every bit.
    ///
    /// Sets `gain` to the weights' covariance with the reward. Gives the inverse of the reward's variance, and how far
    /// the reward is from its mean. All three are as they were before.
    #[inline(always)]
    pub fn learn<S: Simd>(
        &mut self,
        simd: S,
        features: &[Vector],
        reward: Doubles<S>,
        gain: &mut [Vector],
    ) -> [Doubles<S>; 2] {
        let (surprise, one) = (reward - self.mean(simd, features), Doubles::splat(simd, 1.0));
        let (mut variance, mut precision, mut rest) = (one, one, &mut *self.upper);
        for (place, (feature, scale)) in izip!(features, &mut *self.diagonal).enumerate() {
            let column;
            (column, rest) = rest.split_at_mut(place);
            let along = Doubles::load(simd, feature).plus_products(column, features);
            let (part, step) =
                (along * Doubles::load(simd, scale), along * precision * Doubles::splat(simd, -1.0));
            for (entry, gain) in izip!(column, &mut *gain) {
                let (old, so_far) = (Doubles::load(simd, entry), Doubles::load(simd, gain));
                step.mul_add(so_far, old).store(entry);
                part.mul_add(old, so_far).store(gain);
            }
            part.store(&mut gain[place]);
            let before = Doubles::load(simd, scale) * variance;
            variance = part.mul_add(along, variance);
            precision = one / variance;
            (before * precision).store(scale);
        }
        let step = surprise * precision;
        for (weight, gain) in izip!(&mut *self.weights, &*gain) {
            step.mul_add(Doubles::load(simd, gain), Doubles::load(simd, weight)).store(weight);
        }
        [precision, surprise]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{StreamKey, normal};
    use crate::simd::{InstructionSet, vectorized};
    use rand::RngExt;
    use std::array::from_fn;

    type Matrix = [[f64; 3]; 3];

    fn times(matrix: Matrix, vector: [f64; 3]) -> [f64; 3] {
        matrix.map(|row| izip!(row, vector).map(|(a, b)| a * b).sum())
    }

    fn inverse(m: Matrix) -> Matrix {
        let cofactor = |i: usize, j: usize| {
            m[(i + 1) % 3][(j + 1) % 3] * m[(i + 2) % 3][(j + 2) % 3]
                - m[(i + 1) % 3][(j + 2) % 3] * m[(i + 2) % 3][(j + 1) % 3]
        };
        let determinant: f64 = (0..3).map(|j| m[0][j] * cofactor(0, j)).sum();
        from_fn(|i| from_fn(|j| cofactor(j, i) / determinant))
    }

    /// The features are A z, with no rounding. In terms of z the problem is well conditioned, so a fresh solve is exact.
    #[test]
    fn a_million_rounds_of_awkward_features_leave_it_accurate() {
        let (tiny, huge) = (2f64.powi(-24), 2f64.powi(24));
        let nearly_parallel = [[1.0, 0.0, 0.0], [1.0, tiny, 0.0], [1.0, tiny, tiny]];
        let badly_scaled = [[huge, 0.0, 0.0], [0.0, tiny, 0.0], [1.0, 1.0, 1.0]];
        let unmixed = [[huge, 0.0, 0.0], [0.0, tiny, 0.0], [0.0, 0.0, 1.0]];
        for (mixing, prior_variance) in [(nearly_parallel, 1e12), (badly_scaled, 1e12), (unmixed, 1.0)] {
            let (stream, back) = (&mut StreamKey::of_trial(0, 0).stream(), inverse(mixing));
            let mut precision: Matrix = from_fn(|i| times(back, back[i]).map(|entry| entry / prior_variance));
            let (mut posteriors, mut moment) = (Posteriors::new(1, 3, prior_variance), [0.0; 3]);
            let (set, features) =
                (InstructionSet::from_env().unwrap(), |z| times(mixing, z).map(|x| [x; VECTOR]));
            for _ in 0..1_000_000 {
                // The first is constant.
                let z = [
                    1.0,
                    f64::from(stream.random_range(-8..=8)) / 8.0,
                    f64::from(stream.random_range(-8..=8)) / 8.0,
                ];
                let reward = 0.3 * z[0] - 0.7 * z[1] + z[2] + normal(stream);
                vectorized!(set, |simd| {
                    posteriors.get(0).learn(
                        simd,
                        &features(z),
                        Doubles::splat(simd, reward),
                        &mut [[0.0; VECTOR]; 3],
                    );
                });
                moment = from_fn(|i| moment[i] + z[i] * reward);
                precision = from_fn(|i| from_fn(|j| precision[i][j] + z[i] * z[j]));
            }
            for z in [[1.0, 0.5, -1.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]] {
                let (along, mut ours) = (times(inverse(precision), z), [[0.0; VECTOR]; 2]);
                let [mean, variance, _] = times([moment, z, z], along);
                vectorized!(set, |simd| {
                    posteriors.get(0).mean(simd, &features(z)).store(&mut ours[0]);
                    posteriors.get(0).variance(simd, &features(z)).store(&mut ours[1]);
                });
                assert!(
                    (ours[0][0] - mean).abs() < 1e-3 * variance.sqrt(),
                    "{mixing:?} {z:?}: {} for {mean}",
                    ours[0][0]
                );
                assert!(
                    (ours[1][0] / variance - 1.0).abs() < 1e-6,
                    "{mixing:?} {z:?}: {} for {variance}",
                    ours[1][0]
                );
            }
        }
    }
}
