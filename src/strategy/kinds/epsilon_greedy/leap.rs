//! ε-greedy's leap. While the best mean cannot change hands, every round has the same probabilities.

use super::Epsilon;
use crate::random::{Stream, open_uniform, wait};
use crate::strategy::agent::Setup;
use crate::strategy::agent::with_exploration;
use crate::strategy::argmax::one_hot;
use crate::strategy::best_of;
use crate::strategy::{LeapSupport, Leaper, LeapingTrial, Line};
use rand::RngExt;

/// Reading a round inside a mixed span costs about as much as stepping 300 rounds for each arm,
/// and the curves read a hundred. So spans mix only after this many rounds for each arm.
const ROUNDS_BEFORE_MIXING: u64 = 1 << 15;
/// About how many stepped rounds one span of the leader's costs.
const SPAN_COST: f64 = 60.0;

pub const LEAP: LeapSupport = LeapSupport { earliest: 1 << 15, build: GreedyLeaper::boxed };

struct GreedyLeaper {
    epsilon: Epsilon,
    initial: f64,
    at_random: bool,
    eager: bool,
}

impl GreedyLeaper {
    fn boxed(setup @ &Setup { strategy, .. }: &Setup) -> Box<dyn Leaper> {
        let (initial, at_random) = (strategy.initial(setup.problem), strategy.breaks_ties_at_random());
        Box::new(Self { epsilon: Epsilon::of(strategy), initial, at_random, eager: false })
    }

    fn means<'a>(&self, trial: &'a dyn LeapingTrial) -> impl Iterator<Item = f64> + Clone + 'a {
        let initial = self.initial;
        trial.tallies().iter().map(move |tally| tally.mean_or(initial))
    }

    fn runner_up(&self, trial: &dyn LeapingTrial, leader: usize) -> f64 {
        self.means(trial)
            .enumerate()
            .filter(|(arm, _)| *arm != leader)
            .fold(-1.0, |top, (_, mean)| mean.max(top))
    }

    /// The line above which the leader stays ahead, while no other arm is pulled.
    fn lead(&self, trial: &dyn LeapingTrial, leader: usize) -> Line {
        Line { rate: self.runner_up(trial, leader), base: 0.0 }
    }

    /// The rounds for which the probabilities stay as they are, while every arm is pulled.
    fn steady_rounds(&self, trial: &dyn LeapingTrial, leader: usize) -> u64 {
        let (t, tallies) = (trial.t(), trial.tallies());
        let epsilon = self.epsilon.at(t as f64);
        let is_early = !self.eager && t < ROUNDS_BEFORE_MIXING * tallies.len() as u64;
        if is_early || epsilon != self.epsilon.at((t + trial.rounds_left()) as f64) {
            return 0;
        }
        // The line between the leader and the rest is nearer the leader, whose mean moves less.
        let (share, best) = (epsilon / tallies.len() as f64, tallies[leader].mean_or(0.0));
        let weight = share.sqrt() / (share.sqrt() + (1.0 - epsilon + share).sqrt());
        let line = Line { rate: best - weight * (best - self.runner_up(trial, leader)), base: 0.0 };
        let safe_rounds = |arm| match arm == leader {
            true => trial.stays_above(arm, line, 1.0 - epsilon + share),
            false => trial.stays_below(arm, line, share),
        };
        (0..tallies.len()).map(safe_rounds).fold(trial.rounds_left(), u64::min)
    }

    /// Whether one mixed span of so many rounds costs less than a span between each two explorations.
    fn should_mix(&self, trial: &dyn LeapingTrial, rounds: u64) -> bool {
        let explorations = rounds as f64 * self.epsilon.at(trial.t() as f64);
        explorations > if self.eager { 0.15 } else { 4.0 * trial.tallies().len() as f64 }
    }
}

impl Leaper for GreedyLeaper {
    fn begin(&mut self, trial: &dyn LeapingTrial, eager: bool) -> bool {
        self.eager = eager;
        let (leader, arms) = (best_of(self.means(trial), None), trial.tallies().len() as f64);
        let spans =
            self.epsilon.at(trial.t() as f64) + 1.0 / trial.expected_run(leader, self.lead(trial, leader));
        spans * (SPAN_COST + 3.0 * arms) < 0.7 || self.steady_rounds(trial, leader) as f64 > 1000.0 * arms
    }

    fn leap(&mut self, trial: &mut dyn LeapingTrial, stream: &mut Stream) {
        let (arms, epsilon) = (trial.tallies().len(), self.epsilon.at(trial.t() as f64));
        let leader = best_of(self.means(trial), self.at_random.then_some(stream));
        let steady = self.steady_rounds(trial, leader);
        if self.should_mix(trial, steady) {
            let probabilities = with_exploration(epsilon, one_hot(leader as u32, arms));
            return trial.pull_at_random(&probabilities, steady);
        }
        // A clock runs at today's ε, and is thinned where that has since decayed.
        let (quiet_rounds, line) = (wait(stream, epsilon), self.lead(trial, leader));
        let run = trial.pull_while_above(leader, line, quiet_rounds.min(trial.rounds_left()));
        if run == 0 && quiet_rounds > 0 {
            trial.step(leader);
        } else if quiet_rounds < run.max(1) && trial.rounds_left() > 0 {
            let explores = open_uniform(stream) * epsilon < self.epsilon.at(trial.t() as f64);
            trial.step(if explores { stream.random_range(0..arms as u32) as usize } else { leader });
        }
    }
}
