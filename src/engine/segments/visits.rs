//! The rounds in which each segment's next visitors come, drawn ahead of the world.

use crate::environment::{Environment, Segments, Visitors};
use crate::random::Lanes;
use crate::simd::Row;
use std::collections::VecDeque;

pub struct Visits<'a> {
    environment: &'a Environment,
    visitors: Visitors,
    used: usize,
    /// The last round that is in the queues.
    drawn: u64,
    /// For each segment and then each lane, the rounds of the visits that its copy has yet to play.
    queues: Vec<VecDeque<u64>>,
    /// For each queue, the round after which its last reward is due, and the visits up to then.
    last_dues: Vec<(u64, usize)>,
}

impl<'a> Visits<'a> {
    pub fn new(environment: &'a Environment, segments: &Segments, lanes: &Lanes) -> Self {
        let queues = vec![VecDeque::new(); segments.shares.len() * lanes.used];
        Self {
            environment,
            visitors: Visitors::new(segments, lanes),
            used: lanes.used,
            drawn: 0,
            last_dues: vec![(0, 0); queues.len()],
            queues,
        }
    }

    fn draw_round(&mut self) {
        self.drawn += 1;
        for (lane, &segment) in self.visitors.draw()[..self.used].iter().enumerate() {
            self.queues[segment as usize * self.used + lane].push_back(self.drawn);
        }
    }

    /// Takes each lane's next visit to a segment. Turns the delay of its reward from rounds into the number of that
    /// segment's later visits before the reward is learnt.
    pub fn count_in_visits(&mut self, segment: usize, delays: &mut Row<f64>) {
        let Environment { batch, horizon, .. } = *self.environment;
        for (queue, delay) in (segment * self.used..).zip(&mut delays[..self.used]) {
            while self.queues[queue].is_empty() && self.drawn < horizon {
                self.draw_round();
            }
            let arrival =
                self.queues[queue].pop_front().map_or(u64::MAX, |round| round.saturating_add(*delay as u64));
            let (due, visits) = self.last_dues[queue];
            // Most rewards of a batch are due with the one before.
            self.last_dues[queue] = match arrival <= due && due - arrival < batch {
                true => (due, visits - 1),
                false => self.due(queue, arrival),
            };
            *delay = if let (1.., visits) = self.last_dues[queue] { visits as f64 } else { f64::INFINITY };
        }
    }

    /// It is round 0 for a reward that is not learnt before the horizon.
    fn due(&mut self, queue: usize, arrival: u64) -> (u64, usize) {
        let Environment { batch, horizon, .. } = *self.environment;
        let Some(due) = arrival.checked_next_multiple_of(batch).filter(|&due| due < horizon) else {
            return (0, 0);
        };
        (self.drawn..due).for_each(|_| self.draw_round());
        (due, self.queues[queue].partition_point(|&round| round <= due))
    }
}
