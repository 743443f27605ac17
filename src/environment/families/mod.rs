//! Reward families: the distributions that a spec's `arms` can have. Each is one file with one record.

mod bernoulli;
mod gaussian;

pub use bernoulli::{BERNOULLI, BernoulliSampler};

use super::sampler::RewardSampler;
use super::{Arms, Rewards};
use crate::expression::Bounds;
use crate::random::Lanes;
use crate::simd::InstructionSet;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;

/// The first is the default.
pub static FAMILIES: &[&Family] = &[&BERNOULLI, &gaussian::GAUSSIAN];

/// One family of reward distributions. The spec's checks, the engine and the tables all read this record.
pub struct Family {
    /// Its `kind` in a spec.
    pub name: &'static str,
    pub rewards: Rewards,
    /// The least and the greatest mean that an arm can have.
    pub(super) range: [f64; 2],
    /// The default of `sd`, for a family that takes that key.
    pub default_sd: Option<f64>,
    /// An arm's largest possible sd, from its mean (`None` if that is drawn or moves) and its key `sd`.
    pub(super) largest_sd: fn(Option<f64>, f64) -> f64,
    /// An arm's term in Lai and Robbins' bound, gap / kl, from its mean, the best mean and its key `sd`.
    pub(super) lower_bound_term: fn(f64, f64, f64) -> f64,
    /// Brings means that have drifted out of the range back into it.
    pub(super) reflect: fn(InstructionSet, &mut [f64]),
    pub(super) sampler: fn(&[Arms], &Lanes) -> Box<dyn RewardSampler>,
}

impl Family {
    pub fn named(name: &str) -> Option<&'static Self> {
        FAMILIES.iter().copied().find(|family| family.name == name)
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
