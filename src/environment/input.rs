//! A user's data, with the facts about it that outlive the file.

use super::Rewards;
use super::data::{Log, Stored, Table};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(bound(deserialize = "T: Default", serialize = ""))]
pub struct Input<T> {
    /// Of the numbers, not of the file or its names.
    pub hash: String,
    pub means: Arc<Vec<f64>>,
    pub rewards: Rewards,
    /// Empty in a study that was read back, until its inputs are loaded.
    #[serde(skip)]
    pub content: Arc<T>,
    #[serde(skip)]
    running_pulls: Arc<OnceLock<Vec<Vec<u64>>>>,
}

impl<T: Stored> Input<T> {
    fn new(content: T, sums: &[Sum], rewards: Rewards) -> Self {
        let means = Arc::new(sums.iter().map(Sum::mean).collect());
        Self {
            hash: content.hash(),
            means,
            rewards,
            content: Arc::new(content),
            running_pulls: Arc::default(),
        }
    }
}

impl Input<Table> {
    pub fn of_table(table: Table) -> Self {
        let mut sums = vec![Sum::default(); table.arm_count()];
        for row in table.rewards.chunks_exact(sums.len()) {
            sums.iter_mut().zip(row).for_each(|(sum, &reward)| sum.add(reward, 1.0));
        }
        let rewards = widest(table.rewards.iter().copied());
        Self::new(table, &sums, rewards)
    }
}

impl Input<Log> {
    pub fn of_log(log: Log) -> Self {
        let mut sums = vec![Sum::default(); log.arm_count()];
        for (sum, paid) in sums.iter_mut().zip(&log.rewards) {
            paid.iter().for_each(|&(reward, pulls)| sum.add(reward, pulls as f64));
        }
        let rewards = widest(log.rewards.iter().flatten().map(|&(reward, _)| reward));
        Self::new(log, &sums, rewards)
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
struct Sum {
    total: f64,
    lost: f64,
    pulls: f64,
}

impl Sum {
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
