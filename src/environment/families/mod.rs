//! Reward families: the distributions that a spec's `arms` can have. Each is one file with one record.

mod bernoulli;
mod exponential;
mod gaussian;
mod poisson;
mod revenue;
#[cfg(test)]
mod tests;

pub use bernoulli::{BERNOULLI, BernoulliSampler};
pub use gaussian::GAUSSIAN;

use super::sampler::RewardSampler;
use super::totals::Spread;
use super::{Model, Rewards, Shape, Support};
use crate::expression::Bounds;
use crate::random::{Lanes, Stream};
use crate::simd::{InstructionSet, vectorized};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;

/// The first is the default.
pub static FAMILIES: &[&Family] =
    &[&BERNOULLI, &GAUSSIAN, &poisson::POISSON, &exponential::EXPONENTIAL, &revenue::REVENUE];

/// One family of reward distributions. The spec's checks, the engine and the tables all read this record.
pub struct Family {
    /// Its `kind` in a spec.
    pub name: &'static str,
    pub rewards: Rewards,
    pub(super) support: Support,
    /// The default of a strategy's `family`.
    pub(super) model: Model,
    /// The least and the greatest mean that an arm can have. With `amounts`, this and `reflect` are about the
    /// chance of paying.
    pub(super) range: [f64; 2],
    /// The default of the key for an arm's sd, for a family that has one.
    pub default_sd: Option<f64>,
    /// An arm's largest possible sd, from the least and the greatest mean that it is given.
    pub(super) largest_sd: fn([f64; 2], Shape) -> f64,
    /// The divergence in Lai and Robbins' bound, from an arm's mean to the best mean. NaN if there is no formula.
    pub(super) kl: fn(f64, f64, Shape) -> f64,
    /// Brings means that have drifted out of the range back into it.
    pub(super) reflect: fn(InstructionSet, &mut [f64]),
    pub(super) sampler: fn(&Lanes) -> Box<dyn RewardSampler>,
    /// Draws the total of so many rewards with this mean.
    pub(super) total: fn(&mut Stream, u64, f64, Shape) -> f64,
    /// The same, with the spread of those rewards about their own mean.
    pub(super) total_and_spread: fn(&mut Stream, u64, f64, Shape) -> (f64, Spread),
    /// Given the total of so many rewards, draws that of the first half, which has the smaller number if they are odd.
    pub(super) first_half: fn(&mut Stream, u64, f64, Shape) -> f64,
    /// For a family whose arms either pay an amount or nothing. Its totals count the pulls that pay, and this draws
    /// the sum of so many amounts, and the sum of their squares.
    pub(super) amounts: Option<AmountSampler>,
}

type AmountSampler = fn(InstructionSet, &mut Stream, u64, Shape) -> [f64; 2];

/// Draws the total and the spread of so many rewards one by one.
fn one_by_one(pulls: u64, mean: f64, mut draw: impl FnMut() -> f64) -> (f64, Spread) {
    let (mut total, mut spread) = (0.0, Spread::default());
    for reward in (0..pulls).map(|_| draw()) {
        total += reward;
        spread.squares += (reward - mean) * (reward - mean);
        spread.nonzero += f64::from(reward != 0.0);
    }
    (total, spread.recentred(pulls, total / pulls as f64 - mean))
}

/// For a family whose means are not negative.
fn reflect_at_zero(set: InstructionSet, means: &mut [f64]) {
    vectorized!(set, means.iter_mut().for_each(|mean| *mean = mean.abs()));
}

impl Family {
    pub fn named(name: &str) -> Option<&'static Self> {
        FAMILIES.iter().copied().find(|family| family.name == name)
    }

    pub fn pays_amounts(&self) -> bool {
        self.amounts.is_some()
    }

    /// What a spec calls an arm's mean, or the chance that stands in its place.
    pub fn mean_key(&self) -> &'static str {
        if self.pays_amounts() { "rate" } else { "mean" }
    }

    pub fn sd_key(&self) -> &'static str {
        if self.pays_amounts() { "value_sd" } else { "sd" }
    }

    /// The means that a spec may give.
    pub fn means(&self) -> Bounds {
        Bounds::real(self.range[0].max(Bounds::ANY.least), self.range[1].min(Bounds::ANY.most))
    }

    /// Whether a mean can be any number, and so can be drawn from a normal distribution.
    pub fn is_unbounded(&self) -> bool {
        self.range.iter().all(|end| end.is_infinite())
    }
}

impl PartialEq for Family {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Family {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl Serialize for Family {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> Deserialize<'de> for &'static Family {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Family::named(&name).ok_or_else(|| D::Error::custom(format_args!("unknown reward family {name:?}")))
    }
}
