//! Rewards that wait for a batch to end or a delay to pass.

use crate::environment::Environment;
use crate::random::Lanes;
use crate::simd::{Ring, Row, gather};
use crate::strategy::Agent;

/// The last round whose reward is known after `round`.
pub fn known_after(environment: &Environment, round: u64) -> u64 {
    (round - round % environment.batch).saturating_sub(environment.delay)
}

/// The most rewards that a trial has waiting. Those that would be learnt past the horizon are not kept.
pub fn most_waiting(environment: &Environment) -> u64 {
    (environment.batch + environment.delay).min(known_after(environment, environment.horizon) + 1)
}

pub struct PendingRewards<'a> {
    environment: &'a Environment,
    width: usize,
    last_kept: u64,
    learnt: u64,
    slots: Ring<u32>,
    rewards: Ring<f64>,
    /// Only for an agent that takes propensities.
    propensities: Option<Ring<f64>>,
}

impl<'a> PendingRewards<'a> {
    pub fn new(environment: &'a Environment, agent: &Agent, lanes: &Lanes) -> Self {
        let (last_kept, capacity) =
            (known_after(environment, environment.horizon), most_waiting(environment));
        let (slots, rewards) = (lanes.ring_of_slots(capacity), lanes.ring(capacity));
        let propensities = agent.propensities().map(|_| lanes.ring(capacity));
        Self { environment, width: lanes.width, last_kept, learnt: 0, slots, rewards, propensities }
    }

    /// Takes the rewards of `round`, and teaches the agent all that are then due.
    #[inline]
    pub fn pass(&mut self, round: u64, slots: &Row<u32>, rewards: &Row<f64>, agent: &mut Agent) {
        if self.environment.is_immediate() && self.propensities.is_none() {
            agent.learn(slots, rewards, &[]);
        } else {
            self.queue(round, slots, rewards, agent);
        }
    }

    fn queue(&mut self, round: u64, slots: &Row<u32>, rewards: &Row<f64>, agent: &mut Agent) {
        if round <= self.last_kept {
            self.slots.put(round, slots);
            self.rewards.put(round, rewards);
            if let (Some(propensities), Some(all)) = (&mut self.propensities, agent.propensities()) {
                let mut row = Row::of(0.0);
                gather(all, &slots[..self.width], &mut *row);
                propensities.put(round, &row);
            }
        }
        for due in self.learnt + 1..=known_after(self.environment, round) {
            let propensities =
                self.propensities.as_mut().map_or(&[][..], |propensities| &propensities.get(due)[..]);
            agent.learn(self.slots.get(due), self.rewards.get(due), propensities);
            self.learnt = due;
        }
    }
}
