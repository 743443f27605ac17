//! Finding the highest features · weights among fixed features in `f32`, which halves the memory that is read.
//!
//! The result counts only where its lead is beyond all rounding, so it is the arm that `f64` would have found.

use crate::environment::Features;
use crate::simd::{Doubles, Grid, VECTOR, Vector};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};
use itertools::izip;

/// So many arms' sums overlap well in the processor.
const TOGETHER: usize = 4;

/// Each lane's highest score so far, with its arm, and the next highest.
pub struct Leaders<S: Simd> {
    top: f32x16<S>,
    second: f32x16<S>,
    arm: u32x16<S>,
}

impl<S: Simd> Leaders<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let none = f32x16::splat(simd, f32::NEG_INFINITY);
        Self { top: none, second: none, arm: u32x16::splat(simd, 0) }
    }

    #[inline(always)]
    pub fn add(&mut self, arm: usize, score: f32x16<S>) {
        self.arm = score.simd_gt(self.top).select(u32x16::splat(score.simd, arm as u32), self.arm);
        (self.top, self.second) = (self.top.max(score), self.second.max(self.top.min(score)));
    }

    /// Sets the `arms`, and says whether they are all certain where no score is off by more than `error`.
    #[inline(always)]
    pub fn pick(self, error: f32x16<S>, arms: &mut [u32; VECTOR]) -> bool {
        self.arm.store_array(arms);
        // The floor covers scores that are too small for `f32`, and the ceiling those that are too large.
        ((self.top - self.second).simd_gt(error + error + 1e-25) & error.simd_lt(1e25)).all_true()
    }
}

pub struct Screening {
    arms: usize,
    /// For each vector of lanes, each set of arms that go together, each feature and each of those arms.
    features: Grid<f32>,
    /// For each vector of lanes and each feature, the most that rounding can move a score, for a weight of 1.
    errors: Grid<f32>,
    weights: Grid<f32>,
}

impl Screening {
    pub fn new(context: &Features, arms: usize, dimension: usize) -> Self {
        let (vectors, sets) = (context.vectors().len(), arms.div_ceil(TOGETHER));
        let mut features = Grid::new(vectors * sets * dimension * TOGETHER * VECTOR, 0.0);
        // The floor covers features that are too small for `f32`.
        let mut errors = Grid::new(vectors * dimension * VECTOR, 1e-30_f32);
        let (rounded, largest) = (features.as_chunks_mut::<VECTOR>().0, errors.as_chunks_mut::<VECTOR>().0);
        for (vector, context) in context.vectors().enumerate() {
            for (arm, row) in context.chunks_exact(dimension).enumerate() {
                let first = (vector * sets + arm / TOGETHER) * dimension * TOGETHER + arm % TOGETHER;
                for (place, feature) in row.iter().enumerate() {
                    let lanes = izip!(
                        &mut rounded[first + place * TOGETHER],
                        &mut largest[vector * dimension + place],
                        feature
                    );
                    lanes.for_each(|(rounded, largest, &x)| {
                        (*rounded, *largest) = (x as f32, largest.max(x.abs() as f32))
                    });
                }
            }
        }
        errors.iter_mut().for_each(|error| *error *= (dimension + 3) as f32 * f32::EPSILON);
        Self { arms, features, errors, weights: Grid::new(dimension * VECTOR, 0.0) }
    }

    /// Sets the `arms` of one vector of lanes, and says whether they are all certain.
    #[inline(always)]
    pub fn pick<S: Simd>(
        &mut self,
        simd: S,
        vector: usize,
        weights: &[Vector],
        arms: &mut [u32; VECTOR],
    ) -> bool {
        let (dimension, zero) = (weights.len(), f32x16::splat(simd, 0.0));
        let (rounded, mut error) = (self.weights.as_chunks_mut::<VECTOR>().0, zero);
        for (rounded, weight, each) in
            izip!(&mut *rounded, weights, &self.errors.as_chunks().0[vector * dimension..])
        {
            Doubles::load(simd, weight).rounded().store_array(rounded);
            error += f32x16::load_array_ref(simd, rounded).abs() * f32x16::load_array_ref(simd, each);
        }

        let all = self.features.as_chunks::<VECTOR>().0.as_chunks::<TOGETHER>().0;
        let sets = all[vector * self.arms.div_ceil(TOGETHER) * dimension..].chunks_exact(dimension);
        let mut leaders = Leaders::new(simd);
        for (first, set) in izip!((0..self.arms).step_by(TOGETHER), sets) {
            let mut scores = [zero; TOGETHER];
            for (features, weight) in izip!(set, &*rounded) {
                let weight = f32x16::load_array_ref(simd, weight);
                for (score, feature) in izip!(&mut scores, features) {
                    *score = f32x16::load_array_ref(simd, feature).mul_add(weight, *score);
                }
            }
            for (arm, score) in izip!(first.., scores) {
                if arm < self.arms {
                    leaders.add(arm, score);
                }
            }
        }
        leaders.pick(error, arms)
    }
}
