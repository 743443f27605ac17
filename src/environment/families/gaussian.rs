//! Normal rewards, with an sd for each arm.

use super::{Family, Spread};
use crate::environment::sampler::{Pulls, RewardSampler};
use crate::environment::{Model, Rewards, Support};
use crate::random::{Normals, Purpose, gamma, normal};
use itertools::izip;

pub static GAUSSIAN: Family = Family {
    name: "gaussian",
    rewards: Rewards::Any,
    support: Support::REAL,
    model: Model::Gaussian,
    range: [f64::NEG_INFINITY, f64::INFINITY],
    default_sd: Some(1.0),
    largest_sd: |_, shape| shape.sd,
    kl: |mean, best, shape| (best - mean) * (best - mean) / (2.0 * shape.sd * shape.sd),
    reflect: |_, _| {},
    sampler: |lanes| Box::new(GaussianSampler(Normals::new(lanes, Purpose::Rewards, 1))),
    total: |stream, pulls, mean, shape| {
        pulls as f64 * mean + (pulls as f64).sqrt() * shape.sd * normal(stream)
    },
    total_and_spread: |stream, pulls, mean, shape| {
        let chi_squared = match pulls {
            1 => 0.0,
            2 => normal(stream).powi(2),
            _ => 2.0 * gamma(stream, 0.5 * (pulls - 1) as f64),
        };
        let total = (GAUSSIAN.total)(stream, pulls, mean, shape);
        let nonzero = if total == 0.0 { 0.0 } else { pulls as f64 };
        (total, Spread { squares: shape.sd * shape.sd * chi_squared, nonzero })
    },
    first_half: |stream, pulls, total, shape| {
        let (first, share) = ((pulls / 2) as f64, (pulls / 2) as f64 / pulls as f64);
        share * total + (first * (1.0 - share)).sqrt() * shape.sd * normal(stream)
    },
    amounts: None,
};

struct GaussianSampler(Normals);

impl RewardSampler for GaussianSampler {
    fn draw(&mut self, pulls: &Pulls, rewards: &mut [f64]) {
        for (reward, &z, &arm, mean) in izip!(rewards, self.0.draw(), pulls.arms, pulls.means) {
            *reward = mean + pulls.shapes[arm as usize].sd * f64::from(z);
        }
    }
}
