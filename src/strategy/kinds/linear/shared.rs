//! One model for all the arms, each of which has features of its own.

use super::posterior::Posteriors;
use super::{Model, Sds, scaled};
use crate::environment::Features;
use crate::random::Normals;
use crate::simd::{Doubles, VECTOR};
use crate::strategy::kinds::prelude::*;

pub struct Shared {
    set: InstructionSet,
    posteriors: Posteriors,
    sds: Sds,
    normals: Normals,
    /// A vector for each feature.
    scratch: Grid<f64>,
}

impl Shared {
    pub fn new(&Setup { problem, lanes, .. }: &Setup, posteriors: Posteriors, sds: Sds) -> Self {
        let dimension = problem.features.dimension;
        let normals = Normals::new(lanes, Purpose::Draws, dimension);
        Self { set: lanes.set, posteriors, sds, normals, scratch: Grid::new(dimension * VECTOR, 0.0) }
    }
}

impl Model for Shared {
    fn score(&mut self, context: &Features, scores: &mut [f64]) {
        let normals = if let Sds::Normal(_) = self.sds { self.normals.draw().as_chunks().0 } else { &[] };
        vectorized!(self.set, |simd| {
            let (scores, draw, stride) =
                (scores.as_chunks_mut().0, self.scratch.as_chunks_mut().0, context.vectors().len());
            for (vector, context) in context.vectors().enumerate() {
                let posterior = self.posteriors.get(vector);
                let arms = context.chunks_exact(draw.len()).enumerate();
                if let Sds::Normal(sd) = self.sds {
                    for (place, drawn) in draw.iter_mut().enumerate() {
                        *drawn = scaled(&normals[place * stride + vector], sd);
                    }
                    posterior.draw(simd, draw);
                }
                let weights = if let Sds::Normal(_) = self.sds { &*draw } else { &*posterior.weights };
                for (arm, features) in arms {
                    let bonus = match self.sds {
                        Sds::Fixed(width) => {
                            Doubles::splat(simd, width) * posterior.variance(simd, features).sqrt()
                        }
                        _ => Doubles::splat(simd, 0.0),
                    };
                    bonus.plus_products(features, weights).store(&mut scores[arm * stride + vector]);
                }
            }
        });
    }

    fn learn(&mut self, features: &Features, _: &[u32], rewards: &[f64]) {
        vectorized!(self.set, |simd| {
            for (vector, (features, rewards)) in izip!(features.vectors(), rewards.as_chunks().0).enumerate()
            {
                let gain = self.scratch.as_chunks_mut().0;
                self.posteriors.get(vector).learn(simd, features, Doubles::load(simd, rewards), gain);
            }
        });
    }
}
