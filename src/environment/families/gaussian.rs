//! Normal rewards, with an sd for each arm.

use super::Family;
use crate::environment::arms::sds;
use crate::environment::sampler::{Pulls, RewardSampler};
use crate::environment::{Arms, Rewards};
use crate::random::{Normals, Purpose};
use itertools::izip;

pub static GAUSSIAN: Family = Family {
    name: "gaussian",
    rewards: Rewards::Any,
    range: [f64::NEG_INFINITY, f64::INFINITY],
    default_sd: Some(1.0),
    largest_sd: |_, sd| sd,
    lower_bound_term: |mean, best, sd| 2.0 * sd * sd / (best - mean),
    reflect: |_, _| {},
    sampler: |arms, lanes| {
        Box::new(GaussianSampler {
            normals: Normals::new(lanes, Purpose::Rewards, 1),
            sds: sds(arms).collect(),
        })
    },
};

struct GaussianSampler {
    normals: Normals,
    sds: Vec<f64>,
}

impl RewardSampler for GaussianSampler {
    fn draw(&mut self, pulls: &Pulls, rewards: &mut [f64]) {
        for (reward, &z, &arm, mean) in izip!(rewards, self.normals.draw(), pulls.arms, pulls.means) {
            *reward = mean + self.sds[arm as usize] * f64::from(z);
        }
    }

    fn change(&mut self, arms: &[Arms]) {
        self.sds = sds(arms).collect();
    }
}
