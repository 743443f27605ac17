//! Arms as a spec describes them, and the means that a trial draws for them.

use super::{MOST_SDS, is_default};
use crate::probability::logistic;
use crate::random::{Purpose, Stream, StreamKey, logit_of_beta, normal, open_uniform};
use serde::{Deserialize, Serialize};
use std::iter::repeat_n;

/// So many neighbouring arms that a spec describes alike.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Arms {
    pub count: usize,
    /// For revenue, the chance of paying.
    pub mean: Mean,
    /// For revenue, that of the amount paid.
    pub sd: f64,
    /// The mean of the amount paid, for revenue.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// They are present in the rounds after `joins`, and up to `leaves`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub joins: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub leaves: Option<u64>,
}

/// What decides an arm's rewards besides their mean.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub sd: f64,
    /// 1, except for revenue.
    pub value: f64,
}

impl Arms {
    pub fn shape(&self) -> Shape {
        Shape { sd: self.sd, value: self.value.unwrap_or(1.0) }
    }

    pub fn is_present(&self, round: u64) -> bool {
        self.joins < round && self.leaves.is_none_or(|last| round <= last)
    }

    /// The least and the greatest mean reward that a trial can draw for them.
    pub(super) fn range(&self) -> [f64; 2] {
        self.mean.range().map(|end| end * self.shape().value)
    }
}

impl Shape {
    pub const PLAIN: Self = Self { sd: 0.0, value: 1.0 };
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
    pub(super) fn draw(self, stream: &mut Stream) -> f64 {
        let rounded = |x: f64| f64::from(x as f32);
        match self {
            Self::Fixed(mean) => mean,
            Self::Uniform([low, high]) => (low + (high - low) * open_uniform(stream)).min(high),
            Self::Beta([a, b]) => logistic(rounded(logit_of_beta(stream, a, b))),
            Self::Normal([mean, sd]) => mean + sd * rounded(normal(stream)),
        }
    }

    pub(super) fn mean_square(self) -> f64 {
        match self {
            Self::Fixed(mean) => mean * mean,
            Self::Uniform([low, high]) => (low * low + low * high + high * high) / 3.0,
            Self::Beta([a, b]) => a / (a + b) * (a + 1.0) / (a + b + 1.0),
            Self::Normal([mean, sd]) => mean * mean + sd * sd,
        }
    }

    pub(super) fn is_drawn(self) -> bool {
        !matches!(self, Self::Fixed(_))
    }

    pub fn range(self) -> [f64; 2] {
        match self {
            Self::Fixed(mean) => [mean, mean],
            Self::Uniform(ends) => ends,
            Self::Beta(_) => [0.0, 1.0],
            Self::Normal([mean, sd]) => [mean - MOST_SDS * sd, mean + MOST_SDS * sd],
        }
    }
}

/// Each arm's mean in a trial, or for revenue its chance of paying, after `phase` changes.
pub(super) fn draw_means(arms: &[Arms], trial: StreamKey, phase: usize) -> impl Iterator<Item = f64> {
    let mut stream = trial.purpose(Purpose::Means).child(phase as u64).stream();
    each(arms).map(move |arm| arm.mean.draw(&mut stream))
}

/// The description of each arm in turn.
pub fn each(arms: &[Arms]) -> impl Iterator<Item = &Arms> + Clone {
    arms.iter().flat_map(|arms| repeat_n(arms, arms.count))
}
