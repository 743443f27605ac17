//! Rewards that wait for a batch to end or a delay to pass.

use crate::environment::Environment;
use crate::random::Lanes;
use crate::simd::{Ring, Row, gather};
use crate::strategy::Player;

/// The last round whose reward is known after `round`.
pub fn known_after(environment: &Environment, round: u64) -> u64 {
    (round - round % environment.batch).saturating_sub(environment.delay)
}

/// The most rewards that a trial has waiting. Those that would be learnt past the horizon are not kept.
pub fn most_waiting(environment: &Environment) -> u64 {
    (environment.batch + environment.delay).min(known_after(environment, environment.horizon) + 1)
}

pub struct Feedback<'a> {
    environment: &'a Environment,
    width: usize,
    last_kept: u64,
    learnt: u64,
    slots: Ring<u32>,
    rewards: Ring<f64>,
    /// Only for a player that takes notes.
    notes: Option<Ring<f64>>,
}

impl<'a> Feedback<'a> {
    pub fn new(environment: &'a Environment, player: &Player, lanes: &Lanes) -> Self {
        let (last_kept, capacity) =
            (known_after(environment, environment.horizon), most_waiting(environment));
        let (slots, rewards) = (lanes.ring_of_slots(capacity), lanes.ring(capacity));
        let notes = player.notes().map(|_| lanes.ring(capacity));
        Self { environment, width: lanes.width, last_kept, learnt: 0, slots, rewards, notes }
    }

    /// Takes the rewards of `round`, and teaches the player all that are then due.
    #[inline]
    pub fn pass(&mut self, round: u64, slots: &Row<u32>, rewards: &Row<f64>, player: &mut Player) {
        if self.environment.is_immediate() && self.notes.is_none() {
            player.learn(slots, rewards, &[]);
        } else {
            self.queue(round, slots, rewards, player);
        }
    }

    fn queue(&mut self, round: u64, slots: &Row<u32>, rewards: &Row<f64>, player: &mut Player) {
        if round <= self.last_kept {
            self.slots.put(round, slots);
            self.rewards.put(round, rewards);
            if let (Some(notes), Some(all)) = (&mut self.notes, player.notes()) {
                let mut row = Row::of(0.0);
                gather(all, &slots[..self.width], &mut *row);
                notes.put(round, &row);
            }
        }
        for due in self.learnt + 1..=known_after(self.environment, round) {
            let notes = self.notes.as_mut().map_or(&[][..], |notes| &notes.get(due)[..]);
            player.learn(self.slots.get(due), self.rewards.get(due), notes);
            self.learnt = due;
        }
    }
}
