//! What the arms pay: the description of an environment, and the [`World`] that plays it across lanes.

mod arms;
mod coins;
pub mod data;
mod input;
mod payer;
mod shuffle;
mod world;

pub use arms::{Arms, Change, Family, Mean};
pub use coins::Coins;
pub use input::Input;
pub use world::World;

use crate::probability::kl;
use crate::random::Key;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// A normal draw is beyond this many sd with probability far below 2^-50.
const NORMAL_REACH: f64 = 12.0;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Environment {
    pub source: Source,
    pub horizon: u64,
    pub batch: u64,
    pub delay: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Arms { family: Family, arms: Vec<Arms>, changes: Vec<Change>, drift: f64 },
    Table { data: Input<data::Table>, shuffle: bool },
    Log { data: Input<data::Log> },
}

/// The values that rewards can take, from the narrowest set to the widest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rewards {
    Binary,
    Unit,
    Any,
}

impl Environment {
    pub fn arm_count(&self) -> usize {
        match &self.source {
            Source::Arms { arms, .. } => arms.iter().map(|arms| arms.count).sum(),
            Source::Table { data: Input { means, .. }, .. } | Source::Log { data: Input { means, .. } } => {
                means.len()
            }
        }
    }

    pub fn rewards(&self) -> Rewards {
        match &self.source {
            Source::Arms { family: Family::Bernoulli, .. } => Rewards::Binary,
            Source::Arms { family: Family::Gaussian, .. } => Rewards::Any,
            Source::Table { data, .. } => data.rewards,
            Source::Log { data } => data.rewards,
        }
    }

    /// Whether each reward is learnt as soon as it is paid.
    pub fn is_immediate(&self) -> bool {
        (self.batch, self.delay) == (1, 0)
    }

    /// Whether means change within a trial.
    pub fn moves(&self) -> bool {
        matches!(&self.source, Source::Arms { changes, drift, .. } if !changes.is_empty() || *drift > 0.0)
    }

    /// Whether every pull is an independent coin flip whose chance stays put.
    pub fn is_stationary_bernoulli(&self) -> bool {
        self.rewards() == Rewards::Binary && !self.moves() && !matches!(self.source, Source::Table { .. })
    }

    /// A trial's means in its first round.
    pub fn first_means(&self, trial: Key) -> Vec<f64> {
        match &self.source {
            Source::Arms { arms, .. } => arms::draw_means(arms, trial, 0).collect(),
            Source::Table { data: Input { means, .. }, .. } | Source::Log { data: Input { means, .. } } => {
                means.to_vec()
            }
        }
    }

    /// The means, if they are the same in every trial and round.
    pub fn fixed_means(&self) -> Option<Vec<f64>> {
        let drawn = self.phases().flatten().any(|arms| !matches!(arms.mean, Mean::Fixed(_)));
        (!drawn && !self.moves()).then(|| self.first_means(Key::of_trial(0, 0)))
    }

    /// Whether every arm is optimal in every round.
    pub fn all_equal(&self) -> bool {
        let level = |arms: &[Arms]| arms.iter().flat_map(|arms| arms.mean.range()).all_equal();
        match (&self.source, self.fixed_means()) {
            _ if self.arm_count() == 1 => true,
            (_, Some(means)) => means.iter().all_equal(),
            (Source::Arms { drift, .. }, None) => *drift == 0.0 && self.phases().all(level),
            _ => false,
        }
    }

    /// The sum of gap / kl over the worse arms, for fixed Bernoulli or Gaussian arms.
    pub fn lai_robbins(&self) -> Option<f64> {
        let (Source::Arms { family, arms, .. }, Some(means)) = (&self.source, self.fixed_means()) else {
            return None;
        };
        let best = means.iter().copied().fold(f64::MIN, f64::max);
        let term = |(&mean, sd): (&f64, f64)| match family {
            _ if mean == best => 0.0,
            Family::Bernoulli => (best - mean) / kl(mean, best),
            Family::Gaussian => 2.0 * sd * sd / (best - mean),
        };
        Some(means.iter().zip(arms::sds(arms)).map(term).sum())
    }

    /// Bounds on every mean, in every trial and round.
    pub fn mean_range(&self) -> (f64, f64) {
        let ends = self.fixed_means();
        let ends =
            ends.unwrap_or_else(|| self.phases().flatten().flat_map(|arms| arms.mean.range()).collect());
        let (low, high) = ends.into_iter().minmax().into_option().unwrap_or_default();
        match self.source {
            Source::Arms { family: Family::Bernoulli, drift, .. } if drift > 0.0 => (0.0, 1.0),
            Source::Arms { drift, .. } => {
                let reach = NORMAL_REACH * drift * (self.horizon as f64).sqrt();
                (low - reach, high + reach)
            }
            _ => (low, high),
        }
    }

    /// The arms at the start, and after each change that comes before the horizon.
    fn phases(&self) -> impl Iterator<Item = &[Arms]> {
        let (first, changes) = match &self.source {
            Source::Arms { arms, changes, .. } => (&arms[..], &changes[..]),
            _ => Default::default(),
        };
        let reached = changes.iter().filter(|change| change.after < self.horizon);
        std::iter::once(first).chain(reached.map(|change| &change.arms[..]))
    }
}
