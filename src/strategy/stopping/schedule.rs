//! When a plan looks, and which rewards each look sees.

use super::Timing;
use super::keys::{MARGIN, STOP_AFTER, STOP_BY, STOP_EVERY, WAIT};
use crate::strategy::{Problem, Strategy};

/// A look comes after a round. It sees the rewards that arrived by the end of the last whole batch. The last look
/// sees all that have arrived, even within a batch.
#[derive(Clone, Copy)]
pub struct Schedule<'a> {
    problem: &'a Problem,
    first: u64,
    every: u64,
    /// The last round whose pulls count, and the last look. Both are `u64::MAX` for a plan that has no end.
    pub stop_by: u64,
    last: u64,
}

impl<'a> Schedule<'a> {
    /// For a strategy with a stopping rule.
    pub fn of(strategy: &Strategy, problem: &'a Problem) -> Self {
        let rounds = |key| strategy.number(key).map_or(u64::MAX, |rounds| rounds as u64);
        let (every, stop_by) = (rounds(STOP_EVERY.name), rounds(STOP_BY.name));
        let last = stop_by.saturating_add(rounds(WAIT.name));
        let is_single = strategy.stopping_rule().is_some_and(|rule| rule.timing == Timing::AtTheEnd);
        let first = match is_single && !strategy.drops_arms() && !strategy.has(MARGIN.name) {
            true => last,
            // An arm that has yet to join has not been tried.
            false => rounds(STOP_AFTER.name).max(problem.last_join + 1).next_multiple_of(every).min(last),
        };
        Self { problem, first, every, stop_by, last }
    }

    pub fn last_look(self) -> Option<u64> {
        (self.last < u64::MAX).then_some(self.last)
    }

    /// Without those that would see nothing new.
    pub fn looks(self) -> impl Iterator<Item = u64> {
        std::iter::successors(Some(self.first), move |&look| self.look_after(look))
    }

    pub(super) fn look_after(self, look: u64) -> Option<u64> {
        let Problem { batch, turnovers, .. } = self.problem;
        let turnover = turnovers.get(turnovers.partition_point(|&after| after < look));
        let change = (look + 1).next_multiple_of(*batch).min(turnover.map_or(u64::MAX, |after| after + 1));
        (look < self.last).then(|| change.next_multiple_of(self.every).min(self.last))
    }

    /// The last round whose arrivals a look sees.
    pub(super) fn seen_until(self, look: u64) -> u64 {
        if look == self.last || self.problem.batch == 1 { look } else { look - look % self.problem.batch }
    }

    /// The longest batch with which every look would see just the same, for a plan that has an end.
    pub fn longest_batch(self) -> u64 {
        match self.last_look() {
            Some(last) if self.first == last => last,
            Some(_) if self.every.is_multiple_of(self.problem.batch) => self.every,
            _ => self.problem.batch,
        }
    }

    /// The first round after `round` that parts the pulls which the last look sees from those which it does not.
    pub(super) fn next_cut(self, round: u64) -> Option<u64> {
        let longest = self.problem.random_delay.map_or(Some(self.problem.delay), |delay| delay.max);
        let cuts = [
            Some(self.stop_by),
            self.last_look().zip(longest).map(|(last, delay)| last.saturating_sub(delay)),
        ];
        cuts.into_iter().flatten().filter(|&cut| cut > round).min()
    }

    /// The round from which looks see a reward that arrives in this one, unless none does.
    #[inline]
    pub(super) fn seen_from(self, arrival: u64) -> Option<u64> {
        (arrival <= self.last && arrival < u64::MAX)
            .then(|| arrival.next_multiple_of(self.problem.batch).min(self.last))
    }

    /// The rewards that each look expects to see, as a share of the last look's.
    pub(super) fn information_fractions(self) -> Vec<f64> {
        let &Problem { delay, random_delay, .. } = self.problem;
        let expected = |look: u64| {
            let round = self.seen_until(look);
            let pulls = round.saturating_sub(delay).min(self.stop_by);
            random_delay.map_or(pulls as f64, |delay| delay.arrived(pulls, round))
        };
        self.looks().map(|look| expected(look) / expected(self.last)).collect()
    }
}
