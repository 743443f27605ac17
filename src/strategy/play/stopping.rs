//! Stopping a trial once one arm is likely enough to be the best.

use super::{Memory, Setup, Tally, best_of};
use crate::probability::{LogitBeta, chances_of_being_best};
use crate::random::{Lanes, Purpose};
use crate::simd::Mask;

/// The arm that a trial settled on.
#[derive(Debug, Clone, Copy)]
pub struct Decision {
    pub arm: usize,
    /// None for a rule's own commitment.
    pub stop_round: Option<u64>,
    /// Its mean reward as known then.
    pub observed: f64,
}

pub(super) struct Stopping {
    lanes: Lanes,
    at_random: bool,
    priors: Vec<[f64; 2]>,
    threshold: f64,
    first_round: u64,
    every: u64,
    /// The rewards learnt by the last look. Until there are more, a look would see the same.
    seen: Option<u64>,
    /// For each lane, the posteriors at its last integral and the highest chance that it gave.
    last: Vec<(Vec<LogitBeta>, f64)>,
    pub decisions: Vec<Option<Decision>>,
    pub running: usize,
}

impl Stopping {
    pub fn new(Setup { strategy, lanes, .. }: &Setup) -> Option<Self> {
        Some(Self {
            threshold: strategy.number("stop_at")?,
            lanes: (*lanes).clone(),
            at_random: strategy.breaks_ties_at_random(),
            priors: strategy.priors(lanes.arms),
            first_round: strategy.value("stop_after") as u64,
            every: strategy.value("stop_every") as u64,
            seen: None,
            last: vec![(Vec::new(), 1.0); lanes.used],
            decisions: vec![None; lanes.used],
            running: lanes.used,
        })
    }

    /// The first round after `round` at which a look could see something new.
    pub fn next_look(&self, round: u64, memory: &Memory) -> Option<u64> {
        (self.seen != Some(memory.learnt))
            .then(|| (round + 1).max(self.first_round).next_multiple_of(self.every))
    }

    /// Looks at each running trial, if a look is due after `round`.
    pub fn look(&mut self, round: u64, memory: &Memory) {
        if self.next_look(round - 1, memory) != Some(round) {
            return;
        }
        self.seen = Some(memory.learnt);
        for lane in 0..self.lanes.used {
            let slots = (0..self.lanes.arms).map(|arm| arm * self.lanes.width + lane);
            // An arm with no reward yet could win or lose on its prior alone.
            if self.decisions[lane].is_some() || slots.clone().any(|slot| memory.tallies.get(slot).n == 0.0) {
                continue;
            }
            let posterior = |(slot, [a, b]): (usize, &[f64; 2])| {
                let Tally { n, sum } = memory.evidence(slot);
                let successes = sum.clamp(0.0, n);
                LogitBeta::new(a + successes, b + (n - successes))
            };
            let posteriors: Vec<_> = slots.zip(&self.priors).map(posterior).collect();
            let (before, highest) = &self.last[lane];
            if highest + LogitBeta::joint_distance(before, &posteriors) < self.threshold - 1e-6 {
                continue;
            }
            let chances = chances_of_being_best(&posteriors);
            let highest = chances.iter().copied().fold(0.0, f64::max);
            self.last[lane] = (posteriors, highest);
            // Chances are good to 1e-9, and small counts reach a threshold such as 0.95 exactly.
            if highest >= self.threshold - 1e-9 {
                let mut stream = self.lanes.key(lane).purpose(Purpose::Pick).stream();
                let levelled = chances.iter().map(|chance| chance.min(highest - 1e-9));
                let arm = best_of(levelled, self.at_random.then_some(&mut stream));
                let Tally { n, sum } = memory.tallies.get(arm * self.lanes.width + lane);
                self.decisions[lane] = Some(Decision { arm, stop_round: Some(round), observed: sum / n });
                self.running -= 1;
            }
        }
    }

    /// Overrules the choice of each lane that has stopped, and says which those are.
    pub fn overrule(&self, arms: &mut [u32]) -> Mask {
        let mut overruled = 0;
        for (lane, (arm, decision)) in arms.iter_mut().zip(&self.decisions).enumerate() {
            *arm = decision.map_or(*arm, |decision| decision.arm as u32);
            overruled |= Mask::from(decision.is_some()) << lane;
        }
        overruled
    }
}
