//! Upper bounds for arms whose features never change. Each arm's mean and variance follow every reward, at the cost of
//! one product with its features.

use super::posterior::Posteriors;
use super::screening::Leaders;
use super::{Model, Scored};
use crate::environment::Features;
use crate::simd::{Doubles, VECTOR, Vector};
use crate::strategy::kinds::prelude::*;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

/// Subtracting loses digits. A variance that has fallen to this share of itself is worked out afresh.
const LEAST_SHARE: f64 = 1e-7;

pub struct FixedBounds {
    set: InstructionSet,
    posteriors: Posteriors,
    width: f64,
    /// A copy of the first context, which rewards need too.
    context: Option<Features>,
    /// For each vector of lanes and each arm: its mean, its variance, and the least that the variance may fall to.
    arms: Grid<f64>,
    /// Whether any of those variances may be below its least.
    is_stale: bool,
    gain: Grid<f64>,
}

impl FixedBounds {
    pub fn new(&Setup { problem, lanes, .. }: &Setup, posteriors: Posteriors, width: f64) -> Self {
        let (arms, gain) = (
            Grid::new(3 * lanes.arms * lanes.width, 0.0),
            Grid::new(problem.features.dimension * VECTOR, 0.0),
        );
        let mut bounds =
            Self { set: lanes.set, posteriors, width, context: None, arms, is_stale: true, gain };
        by_arm(&mut bounds.arms).iter_mut().for_each(|[_, _, least]| least.fill(1.0));
        bounds
    }

    /// Looks for the highest bounds in `f32`, whose roots are quicker, and says whether it is certain of every lane's.
    fn screen(&mut self, picks: &mut [u32]) -> bool {
        vectorized!(self.set, |simd| {
            let (all, picks, width) = (by_arm(&mut self.arms), picks.as_chunks_mut().0, self.width as f32);
            let mut is_certain = true;
            for (arms, picks) in izip!(all.chunks_exact(all.len() / picks.len()), picks) {
                // A variance that is too small for `f32` has a root below 1e-22.
                let (mut leaders, mut largest) = (Leaders::new(simd), f32x16::splat(simd, 1e-15 * width));
                for (arm, [mean, variance, _]) in arms.iter().enumerate() {
                    let mean = Doubles::load(simd, mean).rounded();
                    let bonus = Doubles::load(simd, variance).rounded().sqrt() * width;
                    leaders.add(arm, mean + bonus);
                    largest = largest.max(mean.abs() + bonus);
                }
                is_certain &= leaders.pick(largest * (4.0 * f32::EPSILON), picks);
            }
            is_certain
        })
    }

    fn work_out_afresh(&mut self, context: &Features) {
        vectorized!(self.set, |simd| {
            let (dimension, mut arms) = (self.gain.len() / VECTOR, by_arm(&mut self.arms).iter_mut());
            for (vector, context) in context.vectors().enumerate() {
                let posterior = self.posteriors.get(vector);
                for (features, [mean, variance, least]) in izip!(context.chunks_exact(dimension), &mut arms) {
                    if is_below(variance, least) {
                        let mut fresh = [[0.0; VECTOR]; 2];
                        posterior.mean(simd, features).store(&mut fresh[0]);
                        posterior.variance(simd, features).store(&mut fresh[1]);
                        // The other lanes keep their bits, which must not depend on their neighbours.
                        for lane in 0..VECTOR {
                            if variance[lane] < least[lane] {
                                (mean[lane], variance[lane], least[lane]) =
                                    (fresh[0][lane], fresh[1][lane], LEAST_SHARE * fresh[1][lane]);
                            }
                        }
                    }
                }
            }
        });
    }
}

#[inline(always)]
fn by_arm(values: &mut [f64]) -> &mut [[Vector; 3]] {
    values.as_chunks_mut().0.as_chunks_mut().0
}

#[inline(always)]
fn is_below(these: &Vector, those: &Vector) -> bool {
    izip!(these, those).fold(false, |any, (this, that)| any | (this < that))
}

impl Model for FixedBounds {
    fn score(&mut self, context: &Features, scores: &mut [f64], arms: Option<&mut [u32]>) -> Scored {
        self.context.get_or_insert_with(|| context.clone());
        if std::mem::take(&mut self.is_stale) {
            self.work_out_afresh(context);
        }
        if arms.is_some_and(|arms| self.screen(arms)) {
            return Scored::OnlyTheHighest;
        }
        vectorized!(self.set, |simd| {
            let (scores, stride, width) =
                (scores.as_chunks_mut().0, context.vectors().len(), Doubles::splat(simd, self.width));
            for (vector, arms) in by_arm(&mut self.arms).chunks_exact(scores.len() / stride).enumerate() {
                for (arm, [mean, variance, _]) in arms.iter().enumerate() {
                    let bound =
                        width.mul_add(Doubles::load(simd, variance).sqrt(), Doubles::load(simd, mean));
                    bound.store(&mut scores[arm * stride + vector]);
                }
            }
        });
        Scored::EveryArm
    }

    fn learn(&mut self, features: &Features, _: &[u32], rewards: &[f64]) {
        vectorized!(self.set, |simd| {
            let (gain, mut arms) = (self.gain.as_chunks_mut().0, by_arm(&mut self.arms).iter_mut());
            let mut room = Doubles::splat(simd, 0.0);
            // Rewards of a warm-up come before any context.
            let mut contexts = self.context.as_ref().map(Features::vectors);
            for (vector, (features, rewards)) in izip!(features.vectors(), rewards.as_chunks().0).enumerate()
            {
                let [precision, surprise] =
                    self.posteriors.get(vector).learn(simd, features, Doubles::load(simd, rewards), gain);
                let context = contexts.as_mut().and_then(Iterator::next).unwrap_or_default();
                for (features, [mean, variance, least]) in izip!(context.chunks_exact(gain.len()), &mut arms)
                {
                    let covariance = Doubles::splat(simd, 0.0).plus_products(features, gain);
                    let slope = covariance * precision;
                    slope.mul_add(surprise, Doubles::load(simd, mean)).store(mean);
                    let left = Doubles::load(simd, variance) - slope * covariance;
                    left.store(variance);
                    room = room.min(left - Doubles::load(simd, least));
                }
            }
            room.store(&mut gain[0]);
            self.is_stale |= is_below(&gain[0], &[0.0; VECTOR]);
        });
    }
}
