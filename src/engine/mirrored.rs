//! Where lower is better, the engine plays mirrored rewards. This turns them back before an observer sees them.

use super::{Observer, Outcome, Snapshot};
use crate::environment::{Environment, Mirror};
use crate::error::Result;
use crate::strategy::FastPath;
use itertools::izip;

pub struct Unmirrored<'a> {
    observer: &'a mut dyn Observer,
    mirror: Mirror,
    /// Mirroring a mean twice could change its last digit.
    fixed_means: Option<Vec<f64>>,
}

impl<'a> Unmirrored<'a> {
    pub fn new(environment: &Environment, observer: &'a mut dyn Observer) -> Self {
        Self { observer, mirror: environment.mirror(), fixed_means: environment.fixed_means() }
    }

    /// Each of the `sums` is of `count` values.
    fn turned(&self, count: u64, sums: &[f64]) -> Vec<f64> {
        sums.iter().map(|&sum| self.mirror.of_sum(count as f64, sum)).collect()
    }
}

impl Observer for Unmirrored<'_> {
    fn next_round(&self, round: u64) -> u64 {
        self.observer.next_round(round)
    }

    fn wants_rewards(&self) -> bool {
        self.observer.wants_rewards()
    }

    fn wants_only_decisions(&self) -> bool {
        self.observer.wants_only_decisions()
    }

    fn see(&mut self, snapshot: &Snapshot) -> Result<()> {
        let (reward, mean) = (&self.turned(1, snapshot.reward), &self.turned(1, snapshot.mean));
        let expected = &self.turned(snapshot.round, snapshot.expected);
        self.observer.see(&Snapshot { reward, mean, expected, ..*snapshot })
    }

    fn end(&mut self, outcome: &Outcome) {
        let means = &self.fixed_means.clone().unwrap_or_else(|| self.turned(1, outcome.means));
        let rewards: Vec<f64> = izip!(outcome.pulls, outcome.rewards)
            .map(|(&pulls, &sum)| self.mirror.of_sum(pulls as f64, sum))
            .collect();
        let (reward, pick_observed) = (rewards.iter().sum(), self.mirror.of(outcome.pick_observed));
        self.observer.end(&Outcome { reward, pick_observed, means, rewards: &rewards, ..*outcome });
    }

    fn took(&mut self, path: FastPath) {
        self.observer.took(path);
    }

    fn progress(&mut self, rounds: u64) -> Result<()> {
        self.observer.progress(rounds)
    }
}
