//! Exponential rewards, such as waiting times.

use super::{Family, one_by_one, reflect_at_zero};
use crate::environment::sampler::{Pulls, RewardSampler};
use crate::environment::{Model, Rewards, Support};
use crate::probability::exponential_kl;
use crate::random::{Purpose, RandomBits, gamma, quick_exponential};
use crate::simd::math::{ln, uniform};
use crate::simd::{InstructionSet, vectorized};
use itertools::izip;

pub static EXPONENTIAL: Family = Family {
    name: "exponential",
    rewards: Rewards::Any,
    support: Support { never_negative: true, never_zero: true, whole: false },
    model: Model::Exponential,
    range: [0.0, f64::INFINITY],
    default_sd: None,
    largest_sd: |[_, high], _| high,
    kl: |mean, best, _| exponential_kl(mean, best),
    reflect: reflect_at_zero,
    sampler: |lanes| Box::new(ExponentialSampler(lanes.set, RandomBits::new(lanes, Purpose::Rewards, 1))),
    total: |stream, pulls, mean, _| mean * gamma(stream, pulls as f64),
    total_and_spread: |stream, pulls, mean, _| one_by_one(pulls, mean, || mean * quick_exponential(stream)),
    first_half: |stream, pulls, total, _| {
        let [first, second] = [pulls / 2, pulls - pulls / 2].map(|half| gamma(stream, half as f64));
        total * (first / (first + second))
    },
    amounts: None,
};

struct ExponentialSampler(InstructionSet, RandomBits);

impl RewardSampler for ExponentialSampler {
    fn draw(&mut self, pulls: &Pulls, rewards: &mut [f64]) {
        let bits = self.1.draw();
        vectorized!(self.0, {
            for (reward, &bits, mean) in izip!(&mut *rewards, bits, pulls.means) {
                *reward = mean * -ln(uniform(bits));
            }
        });
    }
}
