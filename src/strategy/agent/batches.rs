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
        let present = self.present.iter().map(|&arm| arm as usize);
        if let Some(Decision { arm, stop_round: Some(_), .. }) = self.decision(lane) {
            return Allocation::RoundRobin { arms: vec![arm], shuffled: false };
        }
        if let Some(warm_up) = self.warm_up.as_ref().filter(|warm_up| !warm_up.is_over(&self.statistics)) {
            let has_too_few =
                |arm: &usize| warm_up.has_too_few(self.statistics.counter.get(arm * self.lanes.width + lane));
            let arms = Vec::from_iter(present.clone().filter(has_too_few));
            if !arms.is_empty() {
                return Allocation::RoundRobin { arms, shuffled: self.strategy.breaks_ties_at_random() };
            }
        }
        if self.has_yet_to_commit() {
            return Allocation::RoundRobin { arms: present.collect(), shuffled: false };
        }
        let mut chances = self.playing.probabilities(round, &self.statistics, lane);
        if let Some(mixing) = &self.mixing {
            mixing.mix(&self.present, &mut chances);
        }
        Allocation::Random(chances)
    }

    pub fn learn_batch(&mut self, BatchTotals { rewards, tallies, payments, propensities }: &BatchTotals) {
        self.statistics.add_batch(tallies, payments);
        self.statistics.set_learnt(self.statistics.learnt + rewards);
        self.playing.is_stale = false;
        self.statistics.each_arm(|changed| self.playing.refresh(changed));
        let (slots, learnt) = (&Vec::from_iter(0..tallies.sum.len() as u32), self.statistics.learnt);
        self.playing.rule.learn(&Feedback { slots, rewards: &tallies.sum, propensities, learnt });
    }

    /// The next round after `round` at which a batch must be cut: a look, or the last round before a commitment.
    pub fn next_cut(&self, round: u64) -> Option<u64> {
        let look = self.looks.as_ref().and_then(|looks| looks.next_look(round, &self.statistics));
        let commitment = self.playing.rule.commitment().filter(|_| self.problem.arrival == Arrival::InOrder);
        look.into_iter()
            .chain(commitment.map(|commitment| commitment.after_rewards).filter(|&last| last > round))
            .min()
    }
}
