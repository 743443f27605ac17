//! ε-greedy: while the best mean cannot change hands, every round has the same chances.

use super::{Course, Leaper, Leaping, Line};
use crate::random::{Stream, open_uniform, wait};
use crate::strategy::kinds::epsilon_greedy::Epsilon;
use crate::strategy::play::{always, explored};
use crate::strategy::{Strategy, best_of};
use rand::RngExt;

/// Reading a round inside a mixed stretch costs about as much as stepping 300 rounds for each arm,
/// and the curves read a hundred. So stretches mix only after this many rounds for each arm.
const ROUNDS_BEFORE_MIXING: u64 = 1 << 15;
/// About how many stepped rounds one stretch of the leader's costs.
const STRETCH_COST: f64 = 60.0;

pub const GREEDY: Leaping = Leaping { earliest: 1 << 15, build: Greedy::boxed };

struct Greedy {
    epsilon: Epsilon,
    initial: f64,
    at_random: bool,
    eager: bool,
}

impl Greedy {
    fn boxed(strategy: &Strategy, _: usize) -> Box<dyn Leaper> {
        let (initial, at_random) = (strategy.value("initial"), strategy.breaks_ties_at_random());
        Box::new(Self { epsilon: Epsilon::of(strategy), initial, at_random, eager: false })
    }

    fn means<'a>(&self, course: &'a dyn Course) -> impl Iterator<Item = f64> + Clone + 'a {
        let initial = self.initial;
        course.tallies().iter().map(move |tally| tally.mean_or(initial))
    }

    fn runner_up(&self, course: &dyn Course, leader: usize) -> f64 {
        self.means(course)
            .enumerate()
            .filter(|(arm, _)| *arm != leader)
            .fold(-1.0, |top, (_, mean)| mean.max(top))
    }

    /// The line above which the leader stays ahead, while no other arm is pulled.
    fn lead(&self, course: &dyn Course, leader: usize) -> Line {
        Line { rate: self.runner_up(course, leader), base: 0.0 }
    }

    /// The rounds for which the chances stay as they are, while every arm is pulled.
    fn steady_rounds(&self, course: &dyn Course, leader: usize) -> u64 {
        let (t, tallies) = (course.t(), course.tallies());
        let epsilon = self.epsilon.at(t as f64);
        let is_early = !self.eager && t < ROUNDS_BEFORE_MIXING * tallies.len() as u64;
        if is_early || epsilon != self.epsilon.at((t + course.left()) as f64) {
            return 0;
        }
        // The line between the leader and the rest is nearer the leader, whose mean moves less.
        let (share, best) = (epsilon / tallies.len() as f64, tallies[leader].mean_or(0.0));
        let weight = share.sqrt() / (share.sqrt() + (1.0 - epsilon + share).sqrt());
        let line = Line { rate: best - weight * (best - self.runner_up(course, leader)), base: 0.0 };
        let safe_rounds = |arm| match arm == leader {
            true => course.stays_above(arm, line, 1.0 - epsilon + share),
            false => course.stays_below(arm, line, share),
        };
        (0..tallies.len()).map(safe_rounds).fold(course.left(), u64::min)
    }

    /// Whether one mixed stretch of so many rounds costs less than a stretch between each two explorations.
    fn should_mix(&self, course: &dyn Course, rounds: u64) -> bool {
        let explorations = rounds as f64 * self.epsilon.at(course.t() as f64);
        explorations > if self.eager { 0.15 } else { 4.0 * course.tallies().len() as f64 }
    }
}

impl Leaper for Greedy {
    fn begin(&mut self, course: &dyn Course, eager: bool) -> bool {
        self.eager = eager;
        let (leader, arms) = (best_of(self.means(course), None), course.tallies().len() as f64);
        let stretches =
            self.epsilon.at(course.t() as f64) + 1.0 / course.stride(leader, self.lead(course, leader));
        stretches * (STRETCH_COST + 3.0 * arms) < 0.7
            || self.steady_rounds(course, leader) as f64 > 1000.0 * arms
    }

    fn leap(&mut self, course: &mut dyn Course, stream: &mut Stream) {
        let (arms, epsilon) = (course.tallies().len(), self.epsilon.at(course.t() as f64));
        let leader = best_of(self.means(course), self.at_random.then_some(stream));
        let steady = self.steady_rounds(course, leader);
        if self.should_mix(course, steady) {
            let chances = explored(epsilon, always(leader as u32, arms));
            return course.mix(&chances, steady);
        }
        // A clock runs at today's ε, and is thinned where that has since decayed.
        let (calm, line) = (wait(stream, epsilon), self.lead(course, leader));
        let run = course.hold(leader, line, calm.min(course.left()));
        if run == 0 && calm > 0 {
            course.step(leader);
        } else if calm < run.max(1) && course.left() > 0 {
            let explores = open_uniform(stream) * epsilon < self.epsilon.at(course.t() as f64);
            course.step(if explores { stream.random_range(0..arms as u32) as usize } else { leader });
        }
    }
}
