//! Revenue: a pull pays a log-normal amount with some chance, and otherwise nothing.

use super::{BERNOULLI, BernoulliSampler, Family};
use crate::environment::sampler::{Pulls, RewardSampler};
use crate::environment::{Model, Rewards, Shape, Support};
use crate::probability::kl;
use crate::random::{Purpose, Stream, binomial, normal};
use crate::simd::math::exp;
use crate::simd::{InstructionSet, MAX_WIDTH, VECTOR, vectorized};
use itertools::izip;

pub static REVENUE: Family = Family {
    name: "revenue",
    rewards: Rewards::Any,
    support: Support { never_negative: true, never_zero: false, whole: false },
    model: Model::Revenue,
    default_sd: Some(0.0),
    largest_sd,
    // The bound has a formula only for a known price, which no arm can beat with a rate outside [0, 1].
    kl: |mean, best, Shape { sd, value }| match best / value {
        _ if sd > 0.0 => f64::NAN,
        rate @ ..=1.0 => kl(mean / value, rate),
        _ => f64::INFINITY,
    },
    sampler: |lanes| {
        let streams = lanes.keys(Purpose::Amounts).map(|key| key.stream()).collect();
        Box::new(RevenueSampler { set: lanes.set, payments: BernoulliSampler::new(lanes), streams })
    },
    total: |stream, pulls, mean, shape| binomial(stream, pulls, mean / shape.value) as f64,
    total_and_spread: |stream, pulls, mean, shape| {
        (BERNOULLI.total_and_spread)(stream, pulls, mean / shape.value, shape)
    },
    amounts: Some(amounts),
    ..BERNOULLI
};

/// The variance is rate × (value² + sd²) - (rate × value)², which is concave in the rate.
fn largest_sd([low, high]: [f64; 2], Shape { sd, value }: Shape) -> f64 {
    let square = value * value + sd * sd;
    let rate = (0.5 * square / (value * value)).clamp(low, high);
    (rate * (square - rate * value * value)).sqrt()
}

fn amounts(set: InstructionSet, stream: &mut Stream, count: u64, Shape { sd, value }: Shape) -> [f64; 2] {
    if sd == 0.0 || count == 0 {
        return [count as f64 * value, count as f64 * value * value];
    }
    let log_variance = libm::log1p((sd / value) * (sd / value));
    let log_sd = log_variance.sqrt();
    let ratio = move |z: f64| exp(log_sd * z - 0.5 * log_variance);
    vectorized!(set, {
        let [mut sums, mut squares, mut normals] = [[0.0; VECTOR]; 3];
        for _ in 0..count / VECTOR as u64 {
            normals.fill_with(|| normal(stream));
            for (sum, square, z) in izip!(&mut sums, &mut squares, normals) {
                let ratio = ratio(z);
                (*sum, *square) = (*sum + ratio, *square + ratio * ratio);
            }
        }
        for _ in 0..count % VECTOR as u64 {
            let ratio = ratio(normal(stream));
            (sums[0], squares[0]) = (sums[0] + ratio, squares[0] + ratio * ratio);
        }
        [value * sums.iter().sum::<f64>(), value * value * squares.iter().sum::<f64>()]
    })
}

struct RevenueSampler {
    set: InstructionSet,
    payments: BernoulliSampler,
    streams: Vec<Stream>,
}

impl RewardSampler for RevenueSampler {
    fn draw(&mut self, pulls: &Pulls, rewards: &mut [f64]) {
        let mut rates = [0.0; MAX_WIDTH];
        for (rate, mean, &arm) in izip!(&mut rates, pulls.means, pulls.arms) {
            *rate = mean / pulls.shapes[arm as usize].value;
        }
        self.payments.draw(&Pulls { means: &rates[..rewards.len()], ..*pulls }, rewards);
        for (reward, &arm, stream) in izip!(rewards, pulls.arms, &mut self.streams) {
            if *reward > 0.0 {
                *reward = amounts(self.set, stream, 1, pulls.shapes[arm as usize])[0];
            }
        }
    }
}
