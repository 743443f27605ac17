//! One model for all the arms, each of which has features of its own.

use super::posterior::Posteriors;
use super::screening::Screening;
use super::{Model, Scored, Sds, scaled};
use crate::environment::Features;
use crate::random::Normals;
use crate::simd::{Doubles, VECTOR};
use crate::strategy::kinds::prelude::*;

pub struct Shared {
    set: InstructionSet,
    posteriors: Posteriors,
    sds: Sds,
    normals: Normals,
    /// The weights by which each lane scores its arms.
    weights: Features,
    gain: Grid<f64>,
    /// Where features are fixed, the number of arms, and their screening once the first context has come.
    fixed: Option<(usize, Option<Screening>)>,
}

impl Shared {
    pub fn new(&Setup { problem, lanes, .. }: &Setup, posteriors: Posteriors, sds: Sds) -> Self {
        let dimension = problem.features.dimension;
        Self {
            set: lanes.set,
            posteriors,
            sds,
            normals: Normals::new(lanes, Purpose::Draws, dimension),
            weights: Features::new(dimension, lanes, 0.0),
            gain: Grid::new(dimension * VECTOR, 0.0),
            fixed: problem.features.is_fixed.then_some((lanes.arms, None)),
        }
    }

    fn set_weights(&mut self) {
        let normals = if let Sds::Normal(_) = self.sds { self.normals.draw().as_chunks().0 } else { &[] };
        vectorized!(self.set, |simd| {
            let stride = self.weights.vectors().len();
            for (vector, weights) in self.weights.vectors_mut().enumerate() {
                let posterior = self.posteriors.get(vector);
                if let Sds::Normal(sd) = self.sds {
                    for (place, weight) in weights.iter_mut().enumerate() {
                        *weight = scaled(&normals[place * stride + vector], sd);
                    }
                    posterior.draw(simd, weights);
                } else {
                    weights.copy_from_slice(posterior.weights);
                }
            }
        });
    }

    /// Says whether it is certain of every lane's arm.
    fn screen(&mut self, context: &Features, arms: &mut [u32]) -> bool {
        let Some((count, screening)) = &mut self.fixed else { return false };
        let screening =
            screening.get_or_insert_with(|| Screening::new(context, *count, self.gain.len() / VECTOR));
        vectorized!(self.set, |simd| {
            let mut is_certain = true;
            for (vector, (weights, arms)) in izip!(self.weights.vectors(), arms.as_chunks_mut().0).enumerate()
            {
                is_certain = is_certain && screening.pick(simd, vector, weights, arms);
            }
            is_certain
        })
    }
}

impl Model for Shared {
    fn score(&mut self, context: &Features, scores: &mut [f64], arms: Option<&mut [u32]>) -> Scored {
        self.set_weights();
        if arms.is_some_and(|arms| self.screen(context, arms)) {
            return Scored::OnlyTheHighest;
        }
        vectorized!(self.set, |simd| {
            let (scores, stride, sds) = (scores.as_chunks_mut().0, context.vectors().len(), self.sds);
            for (vector, (context, weights)) in izip!(context.vectors(), self.weights.vectors()).enumerate() {
                let posterior = self.posteriors.get(vector);
                for (arm, features) in context.chunks_exact(weights.len()).enumerate() {
                    let bonus = match sds {
                        Sds::Fixed(width) => {
                            Doubles::splat(simd, width) * posterior.variance(simd, features).sqrt()
                        }
                        _ => Doubles::splat(simd, 0.0),
                    };
                    bonus.plus_products(features, weights).store(&mut scores[arm * stride + vector]);
                }
            }
        });
        Scored::EveryArm
    }

    fn learn(&mut self, features: &Features, _: &[u32], rewards: &[f64]) {
        vectorized!(self.set, |simd| {
            for (vector, (features, rewards)) in izip!(features.vectors(), rewards.as_chunks().0).enumerate()
            {
                let gain = self.gain.as_chunks_mut().0;
                self.posteriors.get(vector).learn(simd, features, Doubles::load(simd, rewards), gain);
            }
        });
    }
}
