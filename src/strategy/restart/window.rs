//! The test of M-UCB, by Cao, Wen, Kveton and Xie (2019): the two halves of a window of rewards.

use super::Detector;
use std::collections::VecDeque;

pub struct Window {
    pub half: usize,
    pub threshold: f64,
}

#[derive(Clone, Default)]
pub struct Latest {
    rewards: VecDeque<f64>,
    /// The sum of the newer half, minus that of the older.
    difference: f64,
}

impl Detector for Window {
    type State = Latest;

    #[inline]
    fn add(&self, Latest { rewards, difference }: &mut Latest, reward: f64) -> bool {
        let ageing = rewards.len().checked_sub(self.half).map_or(0.0, |place| rewards[place]);
        let leaving = if rewards.len() == 2 * self.half { rewards.pop_front() } else { None };
        rewards.push_back(reward);
        *difference += reward - 2.0 * ageing + leaving.unwrap_or(0.0);
        rewards.len() == 2 * self.half && difference.abs() > self.threshold
    }
}
