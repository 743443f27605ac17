//! Any arm, whatever it pays.

use super::prelude::*;
use crate::random::RandomBits;
use crate::simd::math::below;

pub static KIND: Kind = Kind {
    rule: "one of the K arms at random",
    source: "A baseline: an evenly randomised experiment",
    warm_up: 0.0,
    reads: Reads::Rewards,
    ..Kind::with_probabilities("uniform", build)
};

struct Uniform {
    arms: usize,
    bits: RandomBits,
}

fn build(&Setup { lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    Box::new(Uniform { arms: lanes.arms, bits: RandomBits::new(lanes, Purpose::Draws, 1) })
}

impl Rule for Uniform {
    fn choose(&mut self, _: &RoundState, arms: &mut [u32]) {
        izip!(arms, self.bits.draw()).for_each(|(arm, &bits)| *arm = below(bits, self.arms as u32));
    }
}

impl Probabilities for Uniform {
    fn probabilities(&self, _: &RoundState, _: usize) -> Vec<f64> {
        vec![1.0 / self.arms as f64; self.arms]
    }
}
