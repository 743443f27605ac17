//! A user's data, with the facts about it that outlive the file.

use super::data::{Labelled, Log, RewardTable, Stored};
use super::{Model, Rewards, Support, is_default};
use itertools::{Itertools, izip};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(bound(deserialize = "T: Default", serialize = ""))]
pub struct Input<T> {
    /// Of the numbers, not of the file or its names.
    pub hash: String,
    pub means: Arc<Vec<f64>>,
    pub rewards: Rewards,
    /// The number of features, for labelled data.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dimension: usize,
    /// Each arm's variance. Only a spec's defaults and checks need it and the next two, so they are not stored.
    #[serde(skip)]
    pub(super) variances: Arc<Vec<f64>>,
    #[serde(skip)]
    pub(super) support: Support,
    #[serde(skip)]
    is_mostly_zero: bool,
    /// Empty in a study that was read back, until its inputs are loaded.
    #[serde(skip)]
    pub content: Arc<T>,
    #[serde(skip)]
    running_pulls: Arc<OnceLock<Vec<Vec<u64>>>>,
}

impl<T: Stored> Input<T> {
    /// `paid` gives rewards, each with its number of pulls.
    fn new(
        content: &Arc<T>,
        means: Vec<f64>,
        variances: Vec<f64>,
        paid: impl Iterator<Item = (f64, u64)> + Clone,
    ) -> Self {
        let rewards = paid.clone().map(|(reward, _)| reward);
        let zeros_ahead: f64 =
            paid.map(|(reward, pulls)| if reward == 0.0 { pulls as f64 } else { -(pulls as f64) }).sum();
        Self {
            support: Support::of(rewards.clone()),
            is_mostly_zero: zeros_ahead > 0.0,
            hash: content.hash(),
            means: Arc::new(means),
            rewards: widest(rewards),
            dimension: 0,
            variances: Arc::new(variances),
            content: content.clone(),
            running_pulls: Arc::default(),
        }
    }

    pub(super) fn model(&self) -> Model {
        match self.rewards {
            Rewards::Binary | Rewards::Unit => Model::Bernoulli,
            Rewards::Any if self.support.never_negative && self.is_mostly_zero => Model::Revenue,
            Rewards::Any => Model::Student,
        }
    }
}

impl Input<RewardTable> {
    pub fn of_table(table: RewardTable) -> Self {
        let table = Arc::new(table);
        let (arms, rewards) = (table.arm_count(), &table.rewards);
        let means = column_means(rewards, arms, |_, reward| reward);
        let mut variances =
            column_means(rewards, arms, |arm, reward| (reward - means[arm]) * (reward - means[arm]));
        // Rounding in its mean must not give a constant column a variance, which defaults would then follow.
        let is_constant = |&arm: &usize| rewards[arm..].iter().step_by(arms).all_equal();
        (0..arms).filter(is_constant).for_each(|arm| variances[arm] = 0.0);
        Self::new(&table, means, variances, rewards.iter().map(|&reward| (reward, 1)))
    }

    /// Each arm's mean over the first `rows`, and the least and greatest reward in those.
    pub(super) fn first_rows(&self, rows: u64) -> (Vec<f64>, [f64; 2]) {
        let rewards = &self.content.rewards[..rows as usize * self.means.len()];
        let range = rewards.iter().copied().minmax().into_option().unwrap_or_default();
        (column_means(rewards, self.means.len(), |_, reward| reward), range.into())
    }
}

impl Input<Labelled> {
    pub fn of_labelled(data: Labelled) -> Self {
        let mut counts = vec![0.0; data.arm_count()];
        data.labels.iter().for_each(|&label| counts[label as usize] += 1.0);
        let shares = counts.into_iter().map(|count| count / data.labels.len() as f64).collect();
        Self {
            dimension: data.dimension(),
            ..Self::new(&Arc::new(data), shares, Vec::new(), [(1.0, 1)].into_iter())
        }
    }
}

impl Input<Log> {
    pub fn of_log(log: Log) -> Self {
        let mean = |paid: &[(f64, u64)], term: &dyn Fn(f64) -> f64| {
            let mut sum = CompensatedSum::default();
            paid.iter().for_each(|&(reward, pulls)| sum.add(term(reward), pulls as f64));
            sum.mean()
        };
        let moments = |paid: &Vec<(f64, u64)>| {
            let centre = mean(paid, &|reward| reward);
            let square = |reward| (reward - centre) * (reward - centre);
            (centre, if paid.len() > 1 { mean(paid, &square) } else { 0.0 })
        };
        let (means, variances) = log.rewards.iter().map(moments).unzip();
        let log = Arc::new(log);
        Self::new(&log, means, variances, log.rewards.iter().flatten().copied())
    }

    /// The running count of each arm's pulls, reward by reward.
    pub(super) fn running_pulls(&self) -> &[Vec<u64>] {
        let add = |total: &mut u64, &(_, pulls): &(f64, u64)| {
            *total += pulls;
            Some(*total)
        };
        let running = |rewards: &Vec<(f64, u64)>| rewards.iter().scan(0, add).collect();
        self.running_pulls.get_or_init(|| self.content.rewards.iter().map(running).collect())
    }
}

/// The mean of `term` of each arm's rewards, which are given row by row.
fn column_means(rewards: &[f64], arms: usize, term: impl Fn(usize, f64) -> f64) -> Vec<f64> {
    let mut sums = vec![CompensatedSum::default(); arms];
    for row in rewards.chunks_exact(arms) {
        izip!(0.., &mut sums, row).for_each(|(arm, sum, &reward)| sum.add(term(arm, reward), 1.0));
    }
    sums.iter().map(CompensatedSum::mean).collect()
}

fn widest(rewards: impl Iterator<Item = f64>) -> Rewards {
    let kind = |reward: f64| match reward {
        0.0 | 1.0 => Rewards::Binary,
        0.0..1.0 => Rewards::Unit,
        _ => Rewards::Any,
    };
    rewards.map(kind).max().unwrap_or(Rewards::Binary)
}

/// A compensated sum, so that arms with the same rewards in another order tie for the best mean.
#[derive(Clone, Default)]
struct CompensatedSum {
    total: f64,
    lost: f64,
    pulls: f64,
}

impl CompensatedSum {
    fn add(&mut self, reward: f64, pulls: f64) {
        let (term, before) = (reward * pulls, self.total);
        self.total += term;
        let taken = self.total - before;
        self.lost += (before - (self.total - taken)) + (term - taken);
        self.pulls += pulls;
    }

    fn mean(&self) -> f64 {
        (self.total + self.lost) / self.pulls
    }
}
