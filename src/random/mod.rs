//! Random streams and exact samplers.
//!
//! Every stream comes from a [`StreamKey`]: the seed, the trial's number and a purpose. No lane's draws
//! depend on its neighbours.

mod beta;
mod betas;
mod bits;
mod buffer;
mod coin_flips;
mod counts;
mod gammas;
mod lanes;
mod normal;
mod small_shapes;
#[cfg(test)]
mod tests;
mod urn;
mod ziggurat;

pub use beta::{Proposal, logit_of_beta};
pub use betas::Betas;
pub use bits::RandomBits;
pub use coin_flips::CoinFlips;
pub use counts::{binomial, hypergeometric, multinomial, poisson};
pub use gammas::Gammas;
pub use lanes::Lanes;
pub use normal::Normals;
pub use small_shapes::SmallShapes;
#[cfg(test)]
pub use tests::assert_follows;
pub use urn::Urn;
pub use ziggurat::{gamma, normal, quick_exponential};

use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

/// The generator of every scalar stream.
pub type Stream = rand_xoshiro::Xoshiro256PlusPlus;

/// What a stream is for. The numbers decide the values drawn, so they never change.
#[derive(Debug, Clone, Copy)]
pub enum Purpose {
    Means = 0,
    Rewards = 1,
    Dither = 2,
    Drift = 3,
    Shuffle = 4,
    Ties = 5,
    Draws = 6,
    Retries = 7,
    WarmUp = 8,
    Mixing = 9,
    Binarizing = 10,
    Leaps = 11,
    Spans = 12,
    Pick = 13,
    SmallShapes = 14,
    RoundRobin = 15,
    Gammas = 16,
    Amounts = 17,
    Delays = 18,
    PresentArms = 19,
    Shares = 20,
    Challengers = 21,
    Restarts = 22,
    Contexts = 23,
    Segments = 24,
}

/// Names a stream, and a tree of further streams below it.
#[derive(Debug, Clone, Copy)]
pub struct StreamKey(u64);

impl StreamKey {
    pub fn of_trial(seed: u64, trial: u64) -> Self {
        Self(0).child(seed).child(trial)
    }

    pub fn purpose(self, purpose: Purpose) -> Self {
        self.child(purpose as u64)
    }

    pub fn child(self, index: u64) -> Self {
        let mix = |bits| SplitMix64::seed_from_u64(bits).next_u64();
        // Mixing the index first keeps nearby keys from sharing children.
        Self(mix(self.0.rotate_left(32) ^ mix(index)))
    }

    pub fn stream(self) -> Stream {
        Stream::seed_from_u64(self.0)
    }
}

/// A uniform in (0, 1).
#[inline]
pub fn open_uniform(stream: &mut Stream) -> f64 {
    ((stream.next_u64() >> 12) as i64 as f64 + 0.5) * f64::EPSILON
}

/// A standard exponential, from one uniform.
pub fn exponential(stream: &mut Stream) -> f64 {
    -libm::log(open_uniform(stream))
}

/// The rounds that pass before an event with this chance in each of them.
pub fn wait(stream: &mut Stream, chance: f64) -> u64 {
    (exponential(stream) / libm::log1p(-chance).abs()) as u64
}
