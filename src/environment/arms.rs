//! Arms as a spec describes them, and the means that a trial draws for them.

use super::MOST_SDS;
use crate::probability::logistic;
use crate::random::{Purpose, Stream, StreamKey, logit_of_beta, normal, open_uniform};
use serde::{Deserialize, Serialize};
use std::iter::repeat_n;

/// So many neighbouring arms that a spec describes alike.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Arms {
    pub count: usize,
    pub mean: Mean,
    pub sd: f64,
}

/// A mean, or the distribution from which each trial draws its own.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mean {
    Fixed(f64),
    Uniform([f64; 2]),
    Beta([f64; 2]),
    Normal([f64; 2]),
}

/// New arms, from round `after + 1`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub after: u64,
    pub arms: Vec<Arms>,
}

impl Mean {
    /// Draws are rounded to `f32`, so that a sampler's last digits decide no seeded value.
    fn draw(self, stream: &mut Stream) -> f64 {
        let rounded = |x: f64| f64::from(x as f32);
        match self {
            Self::Fixed(mean) => mean,
            Self::Uniform([low, high]) => (low + (high - low) * open_uniform(stream)).min(high),
            Self::Beta([a, b]) => logistic(rounded(logit_of_beta(stream, a, b))),
            Self::Normal([mean, sd]) => mean + sd * rounded(normal(stream)),
        }
    }

    pub(super) fn range(self) -> [f64; 2] {
        match self {
            Self::Fixed(mean) => [mean, mean],
            Self::Uniform(ends) => ends,
            Self::Beta(_) => [0.0, 1.0],
            Self::Normal([mean, sd]) => [mean - MOST_SDS * sd, mean + MOST_SDS * sd],
        }
    }
}

/// Each arm's mean in a trial, after `phase` changes.
pub(super) fn draw_means(arms: &[Arms], trial: StreamKey, phase: usize) -> impl Iterator<Item = f64> {
    let mut stream = trial.purpose(Purpose::Means).child(phase as u64).stream();
    arms.iter().flat_map(|arms| repeat_n(arms.mean, arms.count)).map(move |mean| mean.draw(&mut stream))
}

pub(super) fn sds(arms: &[Arms]) -> impl Iterator<Item = f64> {
    arms.iter().flat_map(|arms| repeat_n(arms.sd, arms.count))
}
