//! What drawing batches whole needs of an agent.

use super::{Agent, BatchTotals, Feedback, Probabilities};
use crate::environment::Arrival;
use crate::strategy::Decision;

/// How one trial chooses for as long as it learns nothing.
pub enum Allocation {
    /// Each round on its own, with these probabilities.
    Random(Vec<f64>),
    /// The least pulled of these arms, with ties `shuffled` or in order.
    RoundRobin { arms: Vec<usize>, shuffled: bool },
}

impl Agent<'_, dyn Probabilities> {
    /// The distribution of a lane's last choice.
    pub fn allocation(&self, round: u64, lane: usize) -> Allocation {
        if let Some(Decision { arm, ends_play: true, .. }) = self.decision(lane) {
            return Allocation::RoundRobin { arms: vec![arm], shuffled: false };
        }
        let free = self.free.iter().map(|&arm| arm as usize);
        let warm_up = self.warm_up.as_ref().filter(|warm_up| !warm_up.is_over(&self.statistics));
        let tally = |arm: usize| self.statistics.counter.get(arm * self.lanes.width + lane);
        let has_too_few = |&arm: &usize| warm_up.is_some_and(|warm_up| warm_up.has_too_few(tally(arm)));
        let (short, shuffled) =
            (Vec::from_iter(free.clone().filter(has_too_few)), self.strategy.breaks_ties_at_random());
        let mut chances = vec![0.0; self.lanes.arms];
        if !short.is_empty() {
            if self.shares.is_none() {
                return Allocation::RoundRobin { arms: short, shuffled };
            }
            let chosen = if shuffled { &short[..] } else { &short[..1] };
            chosen.iter().for_each(|&arm| chances[arm] = 1.0 / chosen.len() as f64);
        } else if self.awaits_commitment {
            return Allocation::RoundRobin { arms: free.collect(), shuffled: false };
        } else if !self.free.is_empty() {
            chances = self.playing.probabilities(round, &self.statistics, lane);
            self.mixing.iter().for_each(|mixing| mixing.mix(&self.free, &mut chances));
        }
        self.shares.iter().for_each(|shares| shares.mix(&mut chances));
        Allocation::Random(chances)
    }

    pub fn learn_batch(&mut self, BatchTotals { rewards, tallies, payments, propensities }: &BatchTotals) {
        self.statistics.add_batch(tallies, payments);
        self.statistics.set_learnt(self.statistics.learnt + rewards);
        self.playing.is_stale = false;
        self.statistics.each_arm(|changed| self.playing.refresh(changed));
        let (slots, learnt) = (&Vec::from_iter(0..tallies.sum.len() as u32), self.statistics.learnt);
        self.playing.rule.learn(&Feedback {
            slots,
            rewards: &tallies.sum,
            propensities,
            features: None,
            learnt,
        });
    }

    /// The next round after `round` at which a batch must be cut: for a look, or before a commitment.
    pub fn next_cut(&self, round: u64) -> Option<u64> {
        let look = self.looks.as_ref().and_then(|looks| looks.next_cut(round));
        let commitment = self.playing.rule.commitment().filter(|_| self.problem.arrival == Arrival::InOrder);
        look.into_iter()
            .chain(commitment.map(|commitment| commitment.after_rewards).filter(|&last| last > round))
            .min()
    }
}
