//! What the arms pay: the description of an environment, and the [`World`] that plays it across lanes.

mod arms;
pub mod data;
mod families;
mod hindsight;
mod input;
mod sampler;
mod shrinkage;
mod shuffle;
mod world;

pub use arms::{Arms, Change, Mean};
pub use families::{BERNOULLI, BernoulliSampler, FAMILIES, Family};
pub use input::Input;
pub use shrinkage::Shrinkage;
pub use world::World;

use crate::random::StreamKey;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A normal draw is beyond this many sd with probability far below 2^-50.
const MOST_SDS: f64 = 12.0;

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
    Arms {
        family: &'static Family,
        arms: Vec<Arms>,
        changes: Vec<Change>,
        drift: f64,
    },
    /// A table's rows as a sample, with regret against the columns' means. Only format 1 leaves them unshuffled.
    Table {
        data: Input<data::RewardTable>,
        shuffle: bool,
    },
    /// A table's rows in order, with regret against the best column in hindsight. The `means` and the `range`
    /// of rewards are those up to the horizon.
    Sequence {
        data: Input<data::RewardTable>,
        means: Arc<Vec<f64>>,
        range: [f64; 2],
    },
    Log {
        data: Input<data::Log>,
        #[serde(default)]
        shrinkage: Option<Arc<Shrinkage>>,
    },
}

impl Source {
    pub fn sequence(data: Input<data::RewardTable>, horizon: u64) -> Self {
        let (means, range) = data.first_rows(horizon);
        Self::Sequence { data, means: Arc::new(means), range }
    }

    /// The arms' means, where they come from a file.
    pub fn file_means(&self) -> Option<&[f64]> {
        match self {
            Self::Arms { .. } => None,
            Self::Log { shrinkage: Some(shrinkage), .. } => Some(&shrinkage.means),
            Self::Table { data: Input { means, .. }, .. }
            | Self::Sequence { means, .. }
            | Self::Log { data: Input { means, .. }, .. } => Some(means),
        }
    }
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
            file => file.file_means().map_or(0, <[f64]>::len),
        }
    }

    pub fn rewards(&self) -> Rewards {
        match &self.source {
            Source::Arms { family, .. } => family.rewards,
            Source::Table { data, .. } | Source::Sequence { data, .. } => data.rewards,
            Source::Log { data, .. } => data.rewards,
        }
    }

    /// The largest sd of any arm's rewards: the unit of a strategy's defaults. Where no arm has any noise, it
    /// is the spread of the means. It never depends on the horizon.
    pub fn reward_sd(&self) -> f64 {
        let largest = |variances: &[f64]| variances.iter().copied().fold(0.0, f64::max).sqrt();
        let sd = match &self.source {
            Source::Arms { family, arms, changes, .. } => {
                let (all, is_fixed) = (
                    arms.iter().chain(changes.iter().flat_map(|change| &change.arms)),
                    self.has_fixed_means(),
                );
                let sd = |arms: &Arms| (family.largest_sd)(is_fixed.then(|| arms.mean.range()[0]), arms.sd);
                all.map(sd).fold(0.0, f64::max)
            }
            Source::Log { shrinkage: Some(shrinkage), .. } => largest(&shrinkage.variances),
            Source::Table { data: Input { variances, .. }, .. }
            | Source::Sequence { data: Input { variances, .. }, .. }
            | Source::Log { data: Input { variances, .. }, .. } => largest(variances),
        };
        let spread = || {
            let (low, high) = self.first_mean_range();
            high - low
        };
        if sd > 0.0 { sd } else { Some(spread()).filter(|&spread| spread > 0.0).unwrap_or(1.0) }
    }

    /// The largest `sd` that the spec gives an arm at the start: 0 for a family without that key, and for a file.
    pub fn given_sd(&self) -> f64 {
        self.phases().take(1).flatten().map(|arms| arms.sd).fold(0.0, f64::max)
    }

    /// How a log's arms were shrunk towards each other, if they were.
    pub fn shrinkage(&self) -> Option<&Shrinkage> {
        if let Source::Log { shrinkage, .. } = &self.source { shrinkage.as_deref() } else { None }
    }

    /// The memory in which a trial keeps its order of a table's rows.
    pub fn shuffle_bytes(&self) -> u64 {
        let Source::Table { data, shuffle: true } = &self.source else { return 0 };
        shuffle::Shuffle::bytes((data.content.rewards.len() / data.means.len()) as u64, self.horizon)
    }

    /// Whether each reward is learnt as soon as it is paid.
    pub fn is_immediate(&self) -> bool {
        (self.batch, self.delay) == (1, 0)
    }

    /// Whether what an arm is expected to pay changes within a trial.
    pub fn moves(&self) -> bool {
        match &self.source {
            Source::Arms { changes, drift, .. } => !changes.is_empty() || *drift > 0.0,
            Source::Sequence { .. } => true,
            Source::Table { .. } | Source::Log { .. } => false,
        }
    }

    /// Whether every pull is an independent Bernoulli draw whose rate never changes. The fast paths need that.
    pub fn is_stationary_bernoulli(&self) -> bool {
        // Every field is named, so that one added later has to be weighed here.
        let Self { source, horizon: _, batch: _, delay: _ } = self;
        match source {
            Source::Arms { family, arms: _, changes, drift } => {
                **family == BERNOULLI && changes.is_empty() && *drift == 0.0
            }
            Source::Log { data, shrinkage: _ } => data.rewards == Rewards::Binary,
            Source::Table { .. } | Source::Sequence { .. } => false,
        }
    }

    /// A trial's means in its first round.
    pub fn first_means(&self, trial: StreamKey) -> Vec<f64> {
        match &self.source {
            Source::Arms { arms, .. } => arms::draw_means(arms, trial, 0).collect(),
            file => file.file_means().unwrap_or_default().to_vec(),
        }
    }

    /// The means, if they are the same in every trial and round.
    pub fn fixed_means(&self) -> Option<Vec<f64>> {
        self.has_fixed_means().then(|| self.first_means(StreamKey::of_trial(0, 0)))
    }

    fn has_fixed_means(&self) -> bool {
        let is_drawn = self.phases().flatten().any(|arms| !matches!(arms.mean, Mean::Fixed(_)));
        self.source.file_means().is_some() || !(is_drawn || self.moves())
    }

    /// Whether every arm is optimal in every round.
    pub fn all_equal(&self) -> bool {
        let level = |arms: &[Arms]| arms.iter().flat_map(|arms| arms.mean.range()).all_equal();
        match (&self.source, self.fixed_means()) {
            _ if self.arm_count() == 1 => true,
            (Source::Sequence { range: [low, high], .. }, _) => low == high,
            (_, Some(means)) => means.iter().all_equal(),
            (Source::Arms { drift, .. }, None) => *drift == 0.0 && self.phases().all(level),
            _ => false,
        }
    }

    /// The sum of gap / kl over the worse arms, for the fixed arms of a reward family.
    pub fn lai_robbins(&self) -> Option<f64> {
        let (Source::Arms { family, arms, .. }, Some(means)) = (&self.source, self.fixed_means()) else {
            return None;
        };
        let best = means.iter().copied().fold(f64::MIN, f64::max);
        let term = |(&mean, sd): (&f64, f64)| {
            if mean == best { 0.0 } else { (family.lower_bound_term)(mean, best, sd) }
        };
        Some(means.iter().zip(arms::sds(arms)).map(term).sum())
    }

    /// Bounds on what any pull is expected to pay, in every trial and round.
    pub fn mean_range(&self) -> (f64, f64) {
        let ends = self.fixed_means();
        let ends =
            ends.unwrap_or_else(|| self.phases().flatten().flat_map(|arms| arms.mean.range()).collect());
        let (low, high) = ends.into_iter().minmax().into_option().unwrap_or_default();
        match self.source {
            Source::Arms { family: &Family { range: [least, most], .. }, drift, .. } if drift > 0.0 => {
                let furthest = MOST_SDS * drift * (self.horizon as f64).sqrt();
                (
                    if least.is_finite() { least } else { low - furthest },
                    if most.is_finite() { most } else { high + furthest },
                )
            }
            Source::Sequence { range, .. } => range.into(),
            _ => (low, high),
        }
    }

    fn first_mean_range(&self) -> (f64, f64) {
        let ends = match &self.source {
            Source::Arms { arms, .. } => arms.iter().flat_map(|arms| arms.mean.range()).collect(),
            Source::Sequence { data, .. } => data.means.to_vec(),
            file => file.file_means().unwrap_or_default().to_vec(),
        };
        ends.into_iter().minmax().into_option().unwrap_or_default()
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
