//! One trial on stationary Bernoulli arms, played in spans: runs of rounds whose totals are drawn at once.
//!
//! A span is always drawn whole, even past the horizon. So neither the horizon nor an observer changes
//! the trial.

use super::span::{Order, Span, cycle};
use super::trial::Trial;
use super::{Observer, Simulation, Snapshot};
use crate::error::Result;
use crate::probability::Walk;
use crate::random::{Purpose, Stream, StreamKey, binomial, multinomial, open_uniform, wait};
use crate::strategy::{LeapingTrial, Line, Tally};
use itertools::izip;
use std::ops::Range;

pub struct ScalarTrial<'a> {
    simulation: &'a Simulation<'a>,
    trial: &'a mut Trial,
    observer: &'a mut dyn Observer,
    key: StreamKey,
    stream: Stream,
    /// `start` is the number of rounds played so far, and `end` is the last round that may be played.
    rounds: Range<u64>,
    /// The next round that the observer wants, or else the first round past the horizon. A span that reaches
    /// this round must go through [`Self::apply_span`].
    next_read: u64,
    reported: u64,
    status: Result<()>,
}

impl<'a> ScalarTrial<'a> {
    pub fn new(
        simulation: &'a Simulation,
        trial: &'a mut Trial,
        rounds: Range<u64>,
        observer: &'a mut dyn Observer,
    ) -> Self {
        let key = StreamKey::of_trial(simulation.seed, trial.number).purpose(Purpose::Spans);
        let next_read = observer.next_round(rounds.start).min(simulation.environment.horizon + 1);
        let (stream, reported) = (key.child(rounds.start).stream(), rounds.start);
        Self { simulation, trial, observer, key, stream, rounds, next_read, reported, status: Ok(()) }
    }

    pub fn is_over(&self) -> bool {
        self.rounds.is_empty()
            || self.rounds.start >= self.simulation.environment.horizon
            || self.status.is_err()
    }

    /// Reports progress, and any error that the observer gave.
    pub fn report(&mut self) -> Result<()> {
        std::mem::replace(&mut self.status, Ok(()))?;
        let played = self.rounds.start.min(self.simulation.environment.horizon);
        self.observer.progress(played - std::mem::replace(&mut self.reported, played))
    }

    /// Gives each round to the least pulled of `arms`, until [`Self::is_over`].
    pub fn pull_in_turn(&mut self, arms: &[usize], shuffled: bool) {
        while !self.is_over() {
            let pulls = |arm: &usize| self.trial.tallies[*arm].n as u64;
            let least = arms.iter().map(pulls).min().expect("there are arms to take turns");
            let behind: Vec<usize> = arms.iter().copied().filter(|arm| pulls(arm) == least).collect();
            let (size, next_least) =
                (behind.len() as u64, arms.iter().map(pulls).filter(|&n| n > least).min());
            let rounds =
                next_least.map_or(self.rounds_left(), |next| self.rounds_left().min((next - least) * size));
            let mut pulls = vec![0; self.trial.tallies.len()];
            for (turn, arm) in
                cycle(&behind, shuffled, self.span_key(), rounds / size).into_iter().enumerate()
            {
                pulls[arm] = rounds / size + u64::from((turn as u64) < rounds % size);
            }
            self.take(Order::RoundRobin { arms: &behind, shuffled }, &pulls);
        }
    }

    fn span_key(&self) -> StreamKey {
        self.key.child(self.rounds.start).child(0)
    }

    fn take(&mut self, order: Order, pulls: &[u64]) {
        let wins: Vec<u64> =
            izip!(pulls, &self.trial.means).map(|(&n, &p)| binomial(&mut self.stream, n, p)).collect();
        self.trial.leapt += self.apply_span(order, pulls, &wins);
    }

    /// Plays rounds of one arm whose successes are already drawn. Gives the number within the horizon.
    #[inline]
    fn take_one_arm(&mut self, arm: usize, rounds: u64, wins: u64) -> u64 {
        if self.rounds.start + rounds < self.next_read {
            self.trial.tallies[arm].add(rounds as i64 as f64, wins as i64 as f64);
            self.rounds.start += rounds;
            return rounds;
        }
        let only = |count| {
            (0..self.trial.tallies.len())
                .map(|other| if other == arm { count } else { 0 })
                .collect::<Vec<_>>()
        };
        let (pulls, wins) = (only(rounds), only(wins));
        self.apply_span(Order::RoundRobin { arms: &[arm], shuffled: false }, &pulls, &wins)
    }

    /// Shows the observer the rounds of a span that it wants. Adds the span's rounds up to the horizon to the
    /// tallies, and returns how many rounds were added.
    fn apply_span(&mut self, order: Order, pulls: &[u64], wins: &[u64]) -> u64 {
        let (start, horizon) = (self.rounds.start, self.simulation.environment.horizon);
        let (end, mut span) =
            (start + pulls.iter().sum::<u64>(), Span::new(order, self.span_key(), pulls, wins));
        self.rounds.start = end;
        if start >= horizon || self.status.is_err() {
            return 0;
        }
        if self.next_read <= end.min(horizon) {
            self.status = self.show(&mut span, start, end.min(horizon));
        }
        if end > horizon && self.status.is_ok() {
            span.advance(horizon - start);
            for (arm, tally) in self.trial.tallies.iter_mut().enumerate() {
                tally.add(span.pulls[arm] as f64, span.rewards(arm).1 as f64);
            }
        } else {
            izip!(&mut self.trial.tallies, pulls, wins)
                .for_each(|(tally, &n, &wins)| tally.add(n as f64, wins as f64));
        }
        end.min(horizon) - start
    }

    fn show(&mut self, span: &mut Span, start: u64, last: u64) -> Result<()> {
        let (trial, best, mut pulls) = (&*self.trial, self.trial.best_mean(), span.pulls.clone());
        while self.next_read <= last {
            let arm = span.advance(self.next_read - start);
            for (pulls, before, more) in izip!(&mut pulls, &trial.tallies, &span.pulls) {
                *pulls = before.n as i64 as u64 + more;
            }
            let (regret, expected) = trial.sums(&pulls, best);
            let reward = self.observer.wants_rewards().then(|| span.rewards(arm).0);
            self.observer.see(&Snapshot {
                round: self.next_read,
                arm: &[arm as u32],
                reward: reward.as_slice(),
                mean: &[trial.means[arm]],
                optimal: u64::from(trial.means[arm] == best),
                gap: &[best - trial.means[arm]],
                regret: &[regret],
                expected: &[expected],
                pulls: &pulls,
            })?;
            self.next_read =
                self.observer.next_round(self.next_read).min(self.simulation.environment.horizon + 1);
        }
        Ok(())
    }

    /// Successes cannot take an arm below the line, so it may be played up to its next failure.
    /// Returns whether that streak is expected to last more than twice the `safe` rounds.
    fn streak_is_longer(&self, arm: usize, line: Line, safe: f64) -> bool {
        safe > 0.0 && line.rate <= 1.0 && safe * (1.0 - self.trial.means[arm]) < 0.5
    }

    /// How far an arm's successes are above a line, and how much of that may be rounding.
    fn height(&self, arm: usize, Line { rate, base }: Line) -> (f64, f64) {
        let Tally { n, sum } = self.trial.tallies[arm];
        (sum - (rate * n + base), 1e-9 + 1e-14 * (n + base.abs()))
    }
}

impl LeapingTrial for ScalarTrial<'_> {
    fn tallies(&self) -> &[Tally] {
        &self.trial.tallies
    }

    fn t(&self) -> u64 {
        self.rounds.start
    }

    fn rounds_left(&self) -> u64 {
        self.rounds.end - self.rounds.start
    }

    fn stays_above(&self, arm: usize, line: Line, share: f64) -> u64 {
        let (height, rounding) = self.height(arm, line);
        Walk { slack: height - rounding, rate: line.rate, p: self.trial.means[arm], share }.safe_rounds()
    }

    fn stays_below(&self, arm: usize, line: Line, share: f64) -> u64 {
        let (height, rounding) = self.height(arm, line);
        Walk { slack: -height - rounding, rate: 1.0 - line.rate, p: 1.0 - self.trial.means[arm], share }
            .safe_rounds()
    }

    fn step(&mut self, arm: usize) {
        let wins = open_uniform(&mut self.stream) < self.trial.means[arm];
        self.take_one_arm(arm, 1, wins.into());
    }

    fn expected_run(&self, arm: usize, line: Line) -> f64 {
        let safe = self.stays_above(arm, line, 1.0) as f64;
        if self.streak_is_longer(arm, line, safe) { 1.0 / (1.0 - self.trial.means[arm]) } else { safe }
    }

    fn pull_while_above(&mut self, arm: usize, line: Line, most: u64) -> u64 {
        let (safe, p) = (self.stays_above(arm, line, 1.0), self.trial.means[arm]);
        if self.streak_is_longer(arm, line, safe as f64) {
            let wins = wait(&mut self.stream, 1.0 - p);
            self.trial.leapt += self.take_one_arm(arm, wins.min(most), wins.min(most));
            if wins < most {
                self.trial.leapt += self.take_one_arm(arm, 1, 0);
            }
            return wins.saturating_add(1);
        }
        let wins = binomial(&mut self.stream, safe.min(most), p);
        self.trial.leapt += self.take_one_arm(arm, safe.min(most), wins);
        safe
    }

    fn pull_at_random(&mut self, probabilities: &[f64], rounds: u64) {
        let pulls = multinomial(&mut self.stream, rounds, probabilities);
        self.take(Order::Random, &pulls);
    }
}
