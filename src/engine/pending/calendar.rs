//! Rewards that each have their own time of arrival, kept in memory in proportion to their number.

use super::Paid;
use crate::environment::Environment;
use crate::random::Lanes;
use crate::simd::{InstructionSet, Row, lanes_in, vectorized};
use crate::strategy::LateReward;
use itertools::izip;

/// What few strategies need to know of a late reward's pull.
#[derive(Clone, Copy, Default)]
pub struct Pull {
    pub round: u64,
    pub propensity: f64,
}

/// Rewards in the order of their pulls. `pulls` is empty unless the calendar keeps them.
#[derive(Clone, Default)]
pub struct List {
    pub rewards: Vec<LateReward>,
    pub pulls: Vec<Pull>,
}

/// A ring of lists, one for each of the next batches. A reward that is due further on waits in `later`.
pub struct Calendar<'a> {
    environment: &'a Environment,
    set: InstructionSet,
    used: usize,
    keeps_pulls: bool,
    lists: Vec<List>,
    /// Each with the number of the batch after which it is due.
    later: Vec<(u64, LateReward, Pull)>,
    /// The first batch that the ring does not yet reach.
    end: u64,
}

impl<'a> Calendar<'a> {
    pub fn new(environment: &'a Environment, lanes: &Lanes, keeps_pulls: bool) -> Self {
        let reach = if environment.random_delay.is_some() { 3 } else { 2 } * environment.typical_delay();
        let batches = (reach.min(environment.horizon) / environment.batch + 4).next_power_of_two();
        Self {
            environment,
            set: lanes.set,
            used: lanes.used,
            keeps_pulls,
            lists: vec![List::default(); batches as usize],
            later: Vec::new(),
            end: batches,
        }
    }

    /// Takes each lane's reward from `round`, unless it equals `unwanted` or would not arrive by the horizon.
    pub fn add(
        &mut self,
        &Paid { round, slots, rewards, delays }: &Paid,
        propensities: &Row<f64>,
        unwanted: f64,
    ) {
        let Environment { batch, horizon, .. } = *self.environment;
        let (mut dues, longest) = (Row::of(0.0), (horizon - horizon % batch) as f64 - round as f64);
        let kept = vectorized!(self.set, {
            let mut kept = 0;
            for (lane, (&delay, &reward)) in izip!(&delays[..self.used], &**rewards).enumerate() {
                kept |= u128::from((delay <= longest) & (reward != unwanted)) << lane;
            }
            // Rounds are far below 2^53, so the quotient is never rounded across a whole number.
            for (due, delay) in izip!(&mut *dues, &delays[..self.used]) {
                *due = ((delay + round as f64) / batch as f64).ceil();
            }
            kept
        });
        for lane in lanes_in(kept) {
            let reward = LateReward { reward: rewards[lane], slot: slots[lane], lane: lane as u32 };
            self.place(dues[lane] as i64 as u64, reward, Pull { round, propensity: propensities[lane] });
        }
    }

    #[inline(always)]
    fn place(&mut self, due: u64, reward: LateReward, pull: Pull) {
        if due >= self.end {
            return self.later.push((due, reward, pull));
        }
        let mask = self.lists.len() - 1;
        let list = &mut self.lists[due as usize & mask];
        list.rewards.push(reward);
        if self.keeps_pulls {
            list.pulls.push(pull);
        }
    }

    /// Gives `learn` the rewards that are due after `round`, which ends a batch.
    pub fn take(&mut self, round: u64, learn: impl FnOnce(&List)) {
        let (number, size) = (round / self.environment.batch, self.lists.len() as u64);
        let list = &mut self.lists[(number & (size - 1)) as usize];
        learn(list);
        list.rewards.clear();
        list.pulls.clear();
        if (number + 1).is_multiple_of(size / 4) {
            self.end = number + 1 + size;
            std::mem::take(&mut self.later)
                .into_iter()
                .for_each(|(due, reward, pull)| self.place(due, reward, pull));
        }
    }
}
