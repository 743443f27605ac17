//! Rewards that are Poisson counts.

use super::{Family, Spread, one_by_one, reflect_at_zero};
use crate::environment::sampler::{Pulls, RewardSampler};
use crate::environment::{Model, Rewards, Support};
use crate::probability::poisson_kl;
use crate::random::{Lanes, Purpose, RandomBits, Stream, binomial, poisson};
use crate::simd::math::{UNIFORM_STEP, exp, uniform};
use crate::simd::{InstructionSet, VECTOR, vectorized};
use itertools::izip;

pub static POISSON: Family = Family {
    name: "poisson",
    rewards: Rewards::Any,
    support: Support::COUNTS,
    model: Model::Poisson,
    range: [0.0, f64::INFINITY],
    default_sd: None,
    largest_sd: |[_, high], _| high.sqrt(),
    kl: |mean, best, _| poisson_kl(mean, best),
    reflect: reflect_at_zero,
    sampler: |lanes| Box::new(PoissonSampler::new(lanes)),
    total: |stream, pulls, mean, _| poisson(stream, pulls as f64 * mean),
    total_and_spread: |stream, pulls, mean, _| total_and_spread(stream, pulls, mean),
    first_half: |stream, pulls, total, _| {
        binomial(stream, total as u64, (pulls / 2) as f64 / pulls as f64) as f64
    },
    amounts: None,
};

/// Draws how many of the rewards are 0, how many of the rest are 1, and so on.
fn total_and_spread(stream: &mut Stream, pulls: u64, mean: f64) -> (f64, Spread) {
    // Past this mean, the chance of 0 is too small to hold.
    if mean > 600f64.min(pulls as f64) {
        return one_by_one(pulls, mean, || poisson(stream, mean));
    }
    let (mut total, mut spread, mut left) = (0.0, Spread::default(), pulls);
    let (mut value, mut chance, mut tail) = (0.0, libm::exp(-mean), 1.0);
    while left > 0 {
        let count = if chance < tail && chance > 0.0 { binomial(stream, left, chance / tail) } else { left };
        total += count as f64 * value;
        spread.squares += count as f64 * (value - mean) * (value - mean);
        spread.nonzero += count as f64 * f64::from(value > 0.0);
        (left, tail, value) = (left - count, tail - chance, value + 1.0);
        chance *= mean / value;
    }
    (total, spread.recentred(pulls, total / pulls as f64 - mean))
}

/// Up to this mean, adding up the probabilities in vectors is quicker than drawing one count at a time.
const MOST_INVERTED: f64 = 40.0;

struct PoissonSampler {
    set: InstructionSet,
    /// Two words make each uniform, so that a mean of 1e-10 is not rounded to 0.
    bits: RandomBits,
    streams: Vec<Stream>,
}

impl PoissonSampler {
    fn new(lanes: &Lanes) -> Self {
        let streams = lanes.keys(Purpose::Amounts).map(|key| key.stream()).collect();
        Self { set: lanes.set, bits: RandomBits::new(lanes, Purpose::Rewards, 2), streams }
    }
}

impl RewardSampler for PoissonSampler {
    fn draw(&mut self, pulls: &Pulls, rewards: &mut [f64]) {
        let (coarse, fine) = self.bits.draw().split_at(rewards.len());
        vectorized!(self.set, {
            let vectors = izip!(
                rewards.as_chunks_mut().0,
                pulls.means.as_chunks().0,
                coarse.as_chunks().0,
                fine.as_chunks().0
            );
            for (counts, means, coarse, fine) in vectors {
                *counts = invert(means, coarse, fine);
            }
        });
        for (reward, &mean, stream) in izip!(rewards, pulls.means, &mut self.streams) {
            if mean > MOST_INVERTED {
                *reward = poisson(stream, mean);
            }
        }
    }
}

/// Each count is the number of probabilities that can be taken off its uniform. Larger means get 0.
#[inline(always)]
fn invert(means: &[f64; VECTOR], coarse: &[u32; VECTOR], fine: &[u32; VECTOR]) -> [f64; VECTOR] {
    let [mut counts, mut chances, mut left] = [[0.0; VECTOR]; 3];
    for lane in 0..VECTOR {
        let uniform = uniform(coarse[lane]) + (uniform(fine[lane]) - 0.5) * UNIFORM_STEP;
        // The probabilities' rounded sum must stay above the largest uniform.
        left[lane] = if means[lane] > MOST_INVERTED { 0.0 } else { uniform * (1.0 - 4e-15) };
        chances[lane] = exp(-means[lane]);
    }
    for next in 1..200 {
        let (inverse, mut goes_on) = (1.0 / f64::from(next), false);
        for lane in 0..VECTOR {
            left[lane] -= chances[lane];
            chances[lane] *= means[lane] * inverse;
            counts[lane] += f64::from(left[lane] > 0.0);
            goes_on |= left[lane] > 0.0;
        }
        if !goes_on {
            break;
        }
    }
    counts
}
