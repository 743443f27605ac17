//! What the arms pay: the description of an environment, and the [`World`] that plays it across lanes.

mod arms;
mod context;
pub mod data;
mod delay;
mod families;
mod hindsight;
mod history;
mod input;
mod mean_at;
mod means;
mod mirror;
mod model;
mod movement;
mod null;
mod ranges;
mod sampler;
mod shrinkage;
mod shuffle;
mod source;
mod totals;
mod world;

pub use arms::{Arms, Change, Mean, Shape, each as each_arm};
pub use context::{
    ArmFeatures, FeatureLayout, Features, Linear, PairMean, SegmentMeans, Segments, Theta, Visitors,
};
pub use delay::{Arrival, Pending, RandomDelay};
pub use families::{BERNOULLI, BernoulliSampler, FAMILIES, Family, GAUSSIAN};
pub use input::Input;
pub use mean_at::{MeanAt, NAMES as MEAN_AT_NAMES};
pub use means::{MeanError, Means};
pub use mirror::{Better, Mirror};
pub use model::{Model, Support};
pub use null::Null;
pub use shrinkage::Shrinkage;
pub use source::Source;
pub use totals::{RewardReader, Total, TotalSampler};
pub use world::{OneSegment, World};

use crate::random::StreamKey;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// A normal draw is beyond this many sd with probability far below 2^-50.
const MOST_SDS: f64 = 12.0;

/// Its numbers are the user's own, whichever way is `better`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Environment {
    pub source: Source,
    pub horizon: u64,
    pub batch: u64,
    /// 0 where delays are random.
    pub delay: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub random_delay: Option<RandomDelay>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub pending: Pending,
    #[serde(default, skip_serializing_if = "is_default")]
    pub better: Better,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rounds_per_day: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mean_at: Option<MeanAt>,
    /// The arm that is shipped unless another is declared better. It is present in every round.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub control: Option<usize>,
    /// Only in an environment from [`Self::nulls`], which is never stored.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub null: Option<Null>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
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
    /// One whose rewards are learnt at once, and where higher is better.
    pub fn new(source: Source, horizon: u64) -> Self {
        let (pending, better) = Default::default();
        Self {
            source,
            horizon,
            batch: 1,
            delay: 0,
            random_delay: None,
            pending,
            better,
            rounds_per_day: None,
            mean_at: None,
            control: None,
            null: None,
        }
    }

    pub fn arm_count(&self) -> usize {
        match &self.source {
            Source::Arms { arms, .. } => arms.iter().map(|arms| arms.count).sum(),
            Source::Segments(segments) => segments.arms(),
            Source::Linear(linear) => linear.arms,
            file => file.file_means().map_or(0, <[f64]>::len),
        }
    }

    /// The arms that the spec lists at the start. A file has none.
    pub fn listed_arms(&self) -> &[Arms] {
        if let Source::Arms { arms, .. } = &self.source { arms } else { &[] }
    }

    /// The family that rewards are drawn from, given their means. A log of 0s and 1s is as good as Bernoulli arms.
    pub fn family(&self) -> Option<&'static Family> {
        match &self.source {
            Source::Arms { family, .. } => Some(family),
            Source::Log { data, .. } => (data.rewards == Rewards::Binary).then_some(&BERNOULLI),
            Source::Table { .. } | Source::Sequence { .. } => None,
            Source::Segments(segments) => segments.pairs.family(),
            Source::Linear(linear) => Some(linear.family()),
            Source::Classes { .. } => Some(&BERNOULLI),
        }
    }

    pub fn rewards(&self) -> Rewards {
        match &self.source {
            Source::Arms { family, .. } => family.rewards,
            Source::Table { data, .. } | Source::Sequence { data, .. } => data.rewards,
            Source::Log { data, .. } => data.rewards,
            Source::Segments(segments) => segments.pairs.rewards(),
            Source::Linear(linear) => linear.family().rewards,
            Source::Classes { .. } => Rewards::Binary,
        }
    }

    /// The model that suits the rewards, and what is true of them all. A stored study does not keep these for a file.
    pub fn model(&self) -> (Model, Support) {
        match &self.source {
            Source::Arms { family, .. } => (family.model, family.support),
            Source::Table { data, .. } | Source::Sequence { data, .. } => (data.model(), data.support),
            Source::Log { data, .. } => (data.model(), data.support),
            Source::Segments(segments) => segments.pairs.model(),
            Source::Linear(linear) => (linear.family().model, linear.family().support),
            Source::Classes { .. } => (BERNOULLI.model, BERNOULLI.support),
        }
    }

    pub fn mirror(&self) -> Mirror {
        match (self.better, self.rewards()) {
            (Better::Higher, _) => Mirror::NONE,
            (Better::Lower, Rewards::Binary | Rewards::Unit) => Mirror::COMPLEMENT,
            (Better::Lower, Rewards::Any) => Mirror::NEGATIVE,
        }
    }

    /// The mirror that a sampler's rewards need. A mirrored Bernoulli arm is a Bernoulli arm, so it needs none.
    fn sampler_mirror(&self) -> Mirror {
        if self.family() == Some(&BERNOULLI) { Mirror::NONE } else { self.mirror() }
    }

    /// How a log's arms were shrunk towards each other, if they were.
    pub fn shrinkage(&self) -> Option<&Shrinkage> {
        if let Source::Log { shrinkage, .. } = &self.paying().source { shrinkage.as_deref() } else { None }
    }

    /// The memory in which a trial keeps its order of a table's rows.
    pub fn shuffle_bytes(&self) -> u64 {
        let Source::Table { data, shuffle: true } = &self.source else { return 0 };
        shuffle::Shuffle::bytes((data.content.rewards.len() / data.means.len()) as u64, self.horizon)
    }

    pub fn arrival(&self) -> Arrival {
        match (self.pending, self.random_delay) {
            (Pending::Zero, _) => Arrival::AsCorrections,
            (Pending::Hidden, Some(_)) => Arrival::AtRandom,
            (Pending::Hidden, None) => Arrival::InOrder,
        }
    }

    /// Whether each reward is learnt as soon as it is paid.
    pub fn is_immediate(&self) -> bool {
        (self.batch, self.delay, self.arrival()) == (1, 0, Arrival::InOrder)
    }

    /// The delay of a reward that arrives, or its mean.
    pub fn typical_delay(&self) -> u64 {
        self.random_delay
            .map_or(self.delay, |delay| (delay.mean.ceil() as u64).min(delay.max.unwrap_or(u64::MAX)))
    }

    /// Whether every pull is an independent Bernoulli draw whose rate never changes. Leaps and fused rounds need that.
    pub fn is_stationary_bernoulli(&self) -> bool {
        self.family() == Some(&BERNOULLI) && !self.moves()
    }

    /// A trial's means in its first round, before any `mean_at`. With segments or classes, they are averages over those.
    pub fn first_means(&self, trial: StreamKey) -> Vec<f64> {
        match &self.source {
            Source::Arms { arms, .. } => arms::draw_means(arms, trial, 0)
                .zip(arms::each(arms))
                .map(|(mean, arm)| mean * arm.shape().value)
                .collect(),
            Source::Segments(segments) => segments.averages(&segments.pairs.first_means(trial)),
            Source::Linear(linear) => linear.means_of(trial),
            file => file.file_means().unwrap_or_default().to_vec(),
        }
    }

    /// The means, if they are the same in every trial and round.
    pub fn fixed_means(&self) -> Option<Vec<f64>> {
        self.has_fixed_means().then(|| self.first_means(StreamKey::of_trial(0, 0)))
    }

    /// The same, or the means as they are given where only a `mean_at` that treats the arms alike moves them.
    pub fn usual_means(&self) -> Option<Vec<f64>> {
        let tells_apart = |mean_at: &MeanAt| mean_at.uses("arm") || !mean_at.uses("mean");
        Self { mean_at: None, ..self.clone() }
            .fixed_means()
            .filter(|_| !self.mean_at.as_ref().is_some_and(tells_apart))
    }

    /// The sum of gap / kl over the worse arms, for the fixed arms of a reward family.
    pub fn lai_robbins(&self) -> Option<f64> {
        let (Source::Arms { family, arms, .. }, Some(means)) = (&self.source, self.fixed_means()) else {
            return None;
        };
        let sign = self.mirror().sign;
        let best = sign * means.iter().map(|mean| sign * mean).fold(f64::MIN, f64::max);
        let term = |(&mean, arm): (&f64, &Arms)| {
            if mean == best { 0.0 } else { (best - mean).abs() / (family.kl)(mean, best, arm.shape()) }
        };
        Some(means.iter().zip(arms::each(arms)).map(term).sum()).filter(|slope: &f64| !slope.is_nan())
    }

    /// The price of each arm of revenue whose amount never varies, which a strategy may then know.
    pub fn fixed_prices(&self) -> Vec<Option<f64>> {
        if let Some(segments) = self.segments() {
            let of_pairs = segments.pairs.fixed_prices();
            let price =
                |arm| of_pairs[arm..].iter().step_by(segments.arms()).all_equal_value().ok().copied()?;
            return (0..segments.arms().min(of_pairs.len())).map(price).collect();
        }
        let price = |arm: &Arms| arm.value.filter(|_| arm.sd == 0.0);
        let has_prices = self.family().is_some_and(Family::pays_amounts);
        let mut prices = Vec::from_iter(arms::each(self.listed_arms()).take_while(|_| has_prices).map(price));
        for change in self.changes() {
            for (known, arm) in prices.iter_mut().zip(arms::each(&change.arms)) {
                known.take_if(|known| Some(*known) != price(arm));
            }
        }
        let copy = |(arm, price): (usize, Option<f64>)| {
            let shape = Shape { sd: 0.0, value: price? };
            Some(self.null.map_or(shape, |null| null.shape(arm, shape, true)).value)
        };
        prices.into_iter().enumerate().map(copy).collect()
    }
}
