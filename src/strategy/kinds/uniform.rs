//! Any arm, whatever it pays.

use super::prelude::*;
use crate::random::RandomBits;
use crate::simd::math::below;

pub static KIND: Kind = Kind {
    rule: "one of the K arms at random",
    source: "A baseline: an evenly randomised experiment",
    warm_up: 0.0,
    learns: false,
    reads: Reads::Rewards,
    fast_paths: Offer::UNEVEN_LANES,
    ..Kind::with_probabilities("uniform", build)
};

struct Uniform {
    arms: usize,
    present: Vec<u32>,
    bits: RandomBits,
}

fn build(&Setup { lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    Box::new(Uniform {
        arms: lanes.arms,
        present: (0..lanes.arms as u32).collect(),
        bits: RandomBits::new(lanes, Purpose::Draws, 1),
    })
}

impl Rule for Uniform {
    fn choose(&mut self, _: &RoundState, arms: &mut [u32]) {
        izip!(&mut *arms, self.bits.draw())
            .for_each(|(arm, &bits)| *arm = below(bits, self.present.len() as u32));
        if self.present.len() < self.arms {
            arms.iter_mut().for_each(|arm| *arm = self.present[*arm as usize]);
        }
    }

    fn set_present(&mut self, present: &[u32]) {
        self.present = present.into();
    }
}

impl Probabilities for Uniform {
    fn probabilities(&self, _: &RoundState, _: usize) -> Vec<f64> {
        let mut chances = vec![0.0; self.arms];
        self.present.iter().for_each(|&arm| chances[arm as usize] = 1.0 / self.present.len() as f64);
        chances
    }
}
