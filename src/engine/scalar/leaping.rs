//! What a leaper may ask of a trial on stationary Bernoulli arms.

use super::ScalarTrial;
use super::span::Order;
use crate::environment::Total;
use crate::probability::Walk;
use crate::random::{binomial, open_uniform, wait};
use crate::strategy::{LeapingTrial, Line, Tally};

impl ScalarTrial<'_> {
    /// Plays rounds of one arm whose successes are already drawn. Gives the number within the horizon.
    #[inline]
    fn take_one_arm(&mut self, arm: usize, rounds: u64, wins: u64) -> u64 {
        if self.rounds.start + rounds < self.next_read {
            self.trial.tallies[arm].add(rounds as i64 as f64, wins as i64 as f64);
            self.rounds.start += rounds;
            return rounds;
        }
        let (mut pulls, mut totals) =
            (vec![0; self.trial.tallies.len()], vec![Total::default(); self.trial.tallies.len()]);
        (pulls[arm], totals[arm]) = (rounds, Total { drawn: wins as f64, sum: wins as f64 });
        self.apply_span(Order::RoundRobin { arms: &[arm], behind: &[], shuffled: false }, &pulls, &totals)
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
        self.pull_each_at_random(probabilities, rounds);
    }
}
