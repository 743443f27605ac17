//! Rewards that wait for a batch to end or a delay to pass.

mod calendar;
mod delays;

pub use delays::Delays;

use super::Simulation;
use crate::environment::{Arrival, Environment, Features};
use crate::random::Lanes;
use crate::simd::{MAX_WIDTH, Ring, Row, gather};
use crate::strategy::{Agent, FastPath, LateReward};
use calendar::{Calendar, List};
use foldhash::HashMap;

/// Up to this many arms for each round of a batch, scoring every arm again is quicker than following each reward.
const MOST_ARMS_RESCORED: u64 = 16;

/// The last round whose pull is counted after `round`, where pulls are counted in order.
fn counted_after(environment: &Environment, round: u64) -> u64 {
    let delay = if environment.arrival() == Arrival::InOrder { environment.delay } else { 0 };
    (round - round % environment.batch).saturating_sub(delay)
}

/// About the most rewards that a trial has waiting. Those that would be learnt past the horizon are not kept.
pub fn most_waiting(environment: &Environment) -> u64 {
    (environment.batch + environment.typical_delay()).min(counted_after(environment, environment.horizon) + 1)
}

/// The memory of one reward that waits.
pub fn bytes_each(environment: &Environment) -> u64 {
    // In order, each has an arm, a reward, and perhaps a probability. A calendar's lists have room to grow.
    if environment.arrival() == Arrival::InOrder { 20 } else { 20 + 8 * size_of::<LateReward>() as u64 }
}

/// One round's rewards, as the strategy is to learn them.
pub struct Paid<'a> {
    pub round: u64,
    pub slots: &'a Row<u32>,
    pub rewards: &'a Row<f64>,
    pub delays: &'a Row<f64>,
}

pub struct PendingRewards<'a> {
    environment: &'a Environment,
    width: usize,
    in_order: Option<Queue>,
    late: Option<(Calendar<'a>, LateRows)>,
    features: PulledFeatures,
}

/// For a strategy that reads them, the features of the pulls that wait, by their round.
type PulledFeatures = HashMap<u64, Features>;

/// Pulls that are counted in order.
struct Queue {
    last_kept: u64,
    counted: u64,
    slots: Ring<u32>,
    rewards: Ring<f64>,
    /// Only for an agent that takes propensities.
    propensities: Option<Ring<f64>>,
}

/// Teaches late rewards in rows, each with at most one reward for each lane.
struct LateRows {
    arrival: Arrival,
    has_uneven_lanes: bool,
    rescores: bool,
    used: usize,
    width: usize,
    rows: Vec<LateRow>,
}

struct LateRow {
    slots: Row<u32>,
    /// NaN in a lane that has none.
    rewards: Row<f64>,
    rounds: Row<u64>,
    propensities: Row<f64>,
}

impl<'a> PendingRewards<'a> {
    pub fn new(
        &Simulation { environment, strategy, ref plan, .. }: &'a Simulation,
        agent: &Agent,
        lanes: &Lanes,
    ) -> Self {
        let arrival = environment.arrival();
        let queue = || {
            let capacity = if arrival == Arrival::InOrder {
                most_waiting(environment)
            } else {
                environment.batch.min(environment.horizon)
            };
            Queue {
                last_kept: counted_after(environment, environment.horizon),
                counted: 0,
                slots: lanes.ring_of_slots(capacity),
                rewards: lanes.ring(capacity),
                propensities: agent.propensities().map(|_| lanes.ring(capacity)),
            }
        };
        let late = || {
            let has_uneven_lanes = plan.takes(FastPath::UnevenLanes);
            let rescores = has_uneven_lanes && lanes.arms as u64 <= MOST_ARMS_RESCORED * environment.batch;
            let Lanes { used, width, .. } = *lanes;
            let rows = LateRows { arrival, has_uneven_lanes, rescores, used, width, rows: Vec::new() };
            let keeps_pulls = agent.forgets() || agent.propensities().is_some() || strategy.reads_features();
            (Calendar::new(environment, lanes, keeps_pulls), rows)
        };
        let is_queued = !environment.is_immediate() || agent.propensities().is_some();
        Self {
            environment,
            width: lanes.width,
            in_order: (arrival != Arrival::AtRandom && is_queued).then(queue),
            late: (arrival != Arrival::InOrder).then(late),
            features: HashMap::default(),
        }
    }

    /// Takes a round's rewards, and teaches the agent all that are then due.
    #[inline]
    pub fn pass(&mut self, paid: &Paid, features: Option<&Features>, agent: &mut Agent) {
        if self.in_order.is_none() && self.late.is_none() {
            return agent.learn(paid.slots, paid.rewards, &[], features);
        }
        // Such a strategy has one delay for its whole group.
        let Environment { batch, horizon, .. } = *self.environment;
        if let Some(features) =
            features.filter(|_| paid.round as f64 + paid.delays[0] <= (horizon - horizon % batch) as f64)
        {
            self.features.insert(paid.round, features.clone());
        }
        self.wait(paid, agent);
    }

    fn wait(&mut self, paid @ &Paid { round, slots, rewards, .. }: &Paid, agent: &mut Agent) {
        static ZEROS: Row<f64> = Row([0.0; MAX_WIDTH]);
        let gathered = agent.propensities().map(|all| {
            let mut row = Row::of(0.0);
            gather(all, &slots[..self.width], &mut *row);
            row
        });
        let (propensities, corrects) =
            (gathered.as_ref().unwrap_or(&ZEROS), self.environment.arrival() == Arrival::AsCorrections);
        if let Some(queue) = &mut self.in_order {
            queue.put(round, slots, if corrects { &ZEROS } else { rewards }, propensities);
            queue.teach(counted_after(self.environment, round), &mut self.features, agent);
        }
        let Some((calendar, rows)) = &mut self.late else { return };
        calendar.add(paid, propensities, if corrects { 0.0 } else { f64::NAN });
        if round.is_multiple_of(self.environment.batch) {
            calendar.take(round, |due| rows.teach(due, slots, &mut self.features, agent));
            if rows.has_uneven_lanes {
                agent.set_round(round);
            }
        }
    }
}

impl LateRows {
    /// A lane with no reward in a row keeps the slot that it has just `pulled`, whose arm is sure to be present.
    fn teach(&mut self, due: &List, pulled: &Row<u32>, features: &mut PulledFeatures, agent: &mut Agent) {
        // Each lane's rewards keep their order, and only so many rows are filled at once.
        const MOST_ROWS: usize = 64;
        if self.rescores {
            return agent.learn_each(&due.rewards);
        }
        let mut next = 0;
        while next < due.rewards.len() {
            let (mut filled, mut rows) = ([0; MAX_WIDTH], 0);
            while let Some(late) = due.rewards.get(next).filter(|late| filled[late.lane as usize] < MOST_ROWS)
            {
                let (lane, place) = (late.lane as usize, filled[late.lane as usize]);
                if place == rows {
                    self.clear_row(place, pulled);
                    rows += 1;
                }
                let (row, pull) = (&mut self.rows[place], due.pulls.get(next).copied().unwrap_or_default());
                // Spare lanes repeat the last trial.
                for copy in lane..if lane + 1 == self.used { self.width } else { lane + 1 } {
                    (row.slots[copy], row.rewards[copy]) = (late.slot + (copy - lane) as u32, late.reward);
                    (row.rounds[copy], row.propensities[copy]) = (pull.round, pull.propensity);
                }
                (filled[lane], next) = (place + 1, next + 1);
            }
            for LateRow { slots, rewards, rounds, propensities } in &self.rows[..rows] {
                match self.arrival {
                    Arrival::AsCorrections => agent.correct(slots, rewards, rounds, &**propensities),
                    _ if self.has_uneven_lanes => agent.learn_some(slots, rewards),
                    // The group has one trial, so every row has its reward.
                    _ => agent.learn(slots, rewards, &**propensities, features.remove(&rounds[0]).as_ref()),
                }
            }
        }
    }

    fn clear_row(&mut self, place: usize, pulled: &Row<u32>) {
        if place == self.rows.len() {
            let (rewards, rounds, propensities) = (Row::of(f64::NAN), Row::of(0), Row::of(1.0));
            self.rows.push(LateRow { slots: *pulled, rewards, rounds, propensities });
        }
        self.rows[place].slots[..self.width].copy_from_slice(&pulled[..self.width]);
        self.rows[place].rewards[..self.width].fill(f64::NAN);
    }
}

impl Queue {
    fn put(&mut self, round: u64, slots: &Row<u32>, rewards: &Row<f64>, propensities: &Row<f64>) {
        if round <= self.last_kept {
            self.slots.put(round, slots);
            self.rewards.put(round, rewards);
            if let Some(ring) = &mut self.propensities {
                ring.put(round, propensities);
            }
        }
    }

    fn teach(&mut self, last: u64, features: &mut PulledFeatures, agent: &mut Agent) {
        for due in self.counted + 1..=last {
            let propensities =
                self.propensities.as_mut().map_or(&[][..], |propensities| &propensities.get(due)[..]);
            agent.learn(
                self.slots.get(due),
                self.rewards.get(due),
                propensities,
                features.remove(&due).as_ref(),
            );
            self.counted = due;
        }
    }
}
