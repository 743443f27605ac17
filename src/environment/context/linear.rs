//! Arms whose means are linear in their features.

use super::FeatureLayout;
use crate::environment::{BERNOULLI, Family, GAUSSIAN, Mean};
use crate::random::{Purpose, StreamKey};
use crate::simd::math::exp;
use itertools::izip;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Linear {
    pub arms: usize,
    pub dimension: usize,
    pub features: ArmFeatures,
    pub theta: Theta,
    /// That of the normal noise. With none, the link is logistic and the rewards are 0 or 1.
    pub sd: Option<f64>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ArmFeatures {
    /// Row by row.
    Listed(Vec<f64>),
    /// For each trial.
    Drawn(Mean),
    /// For each round.
    Fresh(Mean),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Theta {
    Listed(Vec<f64>),
    Drawn(Mean),
}

/// The mean of an arm whose features · theta is `product`.
#[inline(always)]
pub(super) fn link(is_logistic: bool, product: f64) -> f64 {
    if is_logistic { 1.0 / (1.0 + exp(-product)) } else { product }
}

impl Linear {
    pub(in crate::environment) fn family(&self) -> &'static Family {
        if self.sd.is_some() { &GAUSSIAN } else { &BERNOULLI }
    }

    pub(super) fn layout(&self) -> FeatureLayout {
        let is_fixed = !matches!(self.features, ArmFeatures::Fresh(_));
        FeatureLayout { dimension: self.dimension, rows: self.arms, is_per_arm: true, is_fixed }
    }

    pub fn is_drawn(&self) -> bool {
        !matches!((&self.features, &self.theta), (ArmFeatures::Listed(_), Theta::Listed(_)))
    }

    fn draw(distribution: Mean, count: usize, trial: StreamKey, part: u64) -> Cow<'static, [f64]> {
        let mut stream = trial.purpose(Purpose::Means).child(part).stream();
        (0..count).map(|_| distribution.draw(&mut stream)).collect()
    }

    pub(super) fn theta_of(&self, trial: StreamKey) -> Cow<'_, [f64]> {
        match self.theta {
            Theta::Listed(ref theta) => theta.into(),
            Theta::Drawn(distribution) => Self::draw(distribution, self.dimension, trial, 0),
        }
    }

    /// Row by row. There are none until a round begins, where they are fresh.
    pub(in crate::environment) fn features_of(&self, trial: StreamKey) -> Cow<'_, [f64]> {
        match self.features {
            ArmFeatures::Listed(ref features) => features.into(),
            ArmFeatures::Drawn(distribution) => {
                Self::draw(distribution, self.arms * self.dimension, trial, 1)
            }
            ArmFeatures::Fresh(_) => Cow::default(),
        }
    }

    pub(in crate::environment) fn means_of(&self, trial: StreamKey) -> Vec<f64> {
        let (theta, features) = (self.theta_of(trial), self.features_of(trial));
        let mean =
            |row: &[f64]| link(self.sd.is_none(), izip!(row, &*theta).map(|(x, theta)| x * theta).sum());
        let mut means = Vec::from_iter(features.chunks_exact(self.dimension).map(mean));
        means.resize(self.arms, 0.0);
        means
    }

    /// No features · theta is further than this from 0.
    pub fn largest_product(&self) -> f64 {
        let largest = |values: &[f64]| values.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let theta = |place: usize| match &self.theta {
            Theta::Listed(theta) => theta[place].abs(),
            Theta::Drawn(distribution) => largest(&distribution.range()),
        };
        let bound =
            |row: &[f64]| row.iter().enumerate().map(|(place, x)| x.abs() * theta(place)).sum::<f64>();
        match &self.features {
            ArmFeatures::Listed(rows) => rows.chunks_exact(self.dimension).map(bound).fold(0.0, f64::max),
            ArmFeatures::Drawn(each) | ArmFeatures::Fresh(each) => {
                bound(&vec![largest(&each.range()); self.dimension])
            }
        }
    }

    pub(in crate::environment) fn theta_mean_square(&self) -> f64 {
        match &self.theta {
            Theta::Listed(theta) => theta.iter().map(|entry| entry * entry).sum::<f64>() / theta.len() as f64,
            Theta::Drawn(distribution) => distribution.mean_square(),
        }
    }
}
