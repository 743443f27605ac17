//! A model for each arm, where the arms share the features of the context.

use super::posterior::Posteriors;
use super::{Model, Scored, Sds, scaled};
use crate::environment::Features;
use crate::random::Normals;
use crate::simd::{Doubles, Row, VECTOR};
use crate::strategy::kinds::prelude::*;

pub struct PerArm {
    set: InstructionSet,
    arms: usize,
    /// Vector by vector, and within each arm by arm.
    posteriors: Posteriors,
    sds: Sds,
    normals: Normals,
    /// Each has a vector for each feature.
    scratch: [Grid<f64>; 2],
}

impl PerArm {
    pub fn new(&Setup { problem, lanes, .. }: &Setup, posteriors: Posteriors, sds: Sds) -> Self {
        let scratch = [(); 2].map(|()| Grid::new(problem.features.dimension * VECTOR, 0.0));
        let normals = Normals::new(lanes, Purpose::Draws, lanes.arms);
        Self { set: lanes.set, arms: lanes.arms, posteriors, sds, normals, scratch }
    }
}

impl Model for PerArm {
    /// The models are independent, so a draw of an arm's weights is as good as one of its mean.
    fn score(&mut self, context: &Features, scores: &mut [f64], _: Option<&mut [u32]>) -> Scored {
        let normals = if let Sds::Normal(_) = self.sds { self.normals.draw().as_chunks().0 } else { &[] };
        vectorized!(self.set, |simd| {
            let (scores, stride) = (scores.as_chunks_mut().0, context.vectors().len());
            for (vector, features) in context.vectors().enumerate() {
                for arm in 0..self.arms {
                    let (posterior, place) =
                        (self.posteriors.get(vector * self.arms + arm), arm * stride + vector);
                    let mean = posterior.mean(simd, features);
                    let sds = match self.sds {
                        Sds::None => None,
                        Sds::Fixed(width) => Some(Doubles::splat(simd, width)),
                        Sds::Normal(sd) => Some(Doubles::load(simd, &scaled(&normals[place], sd))),
                    };
                    match sds {
                        Some(sds) => sds
                            .mul_add(posterior.variance(simd, features).sqrt(), mean)
                            .store(&mut scores[place]),
                        None => mean.store(&mut scores[place]),
                    }
                }
            }
        });
        Scored::EveryArm
    }

    /// Each arm that some lane pulled learns once, with features of 0 in the other lanes.
    fn learn(&mut self, features: &Features, slots: &[u32], rewards: &[f64]) {
        let mut arms = Row::of(0);
        izip!(&mut *arms, slots).for_each(|(arm, slot)| *arm = slot / slots.len() as u32);
        vectorized!(self.set, |simd| {
            let [own, gain] = self.scratch.each_mut().map(|scratch| scratch.as_chunks_mut().0);
            let lanes = izip!(features.vectors(), arms.as_chunks::<VECTOR>().0, rewards.as_chunks().0);
            for (vector, (features, arms, rewards)) in lanes.enumerate() {
                let mut waiting = u32::MAX >> (32 - VECTOR);
                while waiting != 0 {
                    let (arm, mut is_pulled) =
                        (arms[waiting.trailing_zeros() as usize % VECTOR], [0.0; VECTOR]);
                    for lane in 0..VECTOR {
                        is_pulled[lane] = f64::from(arms[lane] == arm);
                        waiting &= !(u32::from(arms[lane] == arm) << lane);
                    }
                    for (own, feature) in izip!(&mut *own, features) {
                        (Doubles::load(simd, feature) * Doubles::load(simd, &is_pulled)).store(own);
                    }
                    self.posteriors.get(vector * self.arms + arm as usize).learn(
                        simd,
                        own,
                        Doubles::load(simd, rewards),
                        gain,
                    );
                }
            }
        });
    }
}
