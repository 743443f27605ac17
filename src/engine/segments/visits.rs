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
}

impl<'a> Visits<'a> {
    pub fn new(environment: &'a Environment, segments: &Segments, lanes: &Lanes) -> Self {
        let queues = vec![VecDeque::new(); segments.shares.len() * lanes.used];
        Self { environment, visitors: Visitors::new(segments, lanes), used: lanes.used, drawn: 0, queues }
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
            let round =
                self.queues[queue].pop_front().filter(|&round| round as f64 + *delay < horizon as f64);
            let due = round
                .map(|round| (round + *delay as u64).next_multiple_of(batch))
                .filter(|&due| due < horizon);
            (self.drawn..due.unwrap_or(0)).for_each(|_| self.draw_round());
            *delay = due.map_or(f64::INFINITY, |due| {
                self.queues[queue].partition_point(|&round| round <= due) as f64
            });
        }
    }
}
