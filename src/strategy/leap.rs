//! What a leap needs. A leap skips a run of rounds whose outcome is already decided, and leaves the distribution
//! of the results as it is. `docs/leaps.md` says why.

use super::agent::Setup;
use super::{Plan, Problem, Strategy, Tally};
use crate::random::Lanes;
use crate::random::Stream;

/// One trial on stationary Bernoulli arms, whose rewards are learnt at once.
pub trait LeapingTrial {
    fn tallies(&self) -> &[Tally];

    /// The rounds played so far.
    fn t(&self) -> u64;

    /// The rounds until the trial is next asked whether to leap. Nothing may pass that round.
    fn rounds_left(&self) -> u64;

    /// For how many of the next rounds the arm's successes are sure to be above the line when the round
    /// starts. The arm is pulled in each round with probability `share`.
    fn stays_above(&self, arm: usize, line: Line, share: f64) -> u64;

    /// The same, for staying below it.
    fn stays_below(&self, arm: usize, line: Line, share: f64) -> u64;

    /// About how long a run [`Self::pull_while_above`] would give.
    fn expected_run(&self, arm: usize, line: Line) -> f64;

    /// Finds a run of rounds in which the arm's successes are above the line when each round starts, and
    /// pulls the arm in at most `most` of them. Returns the length of the whole run, which may exceed `most`.
    /// The length is 0 only if the successes are not above the line now.
    fn pull_while_above(&mut self, arm: usize, line: Line, most: u64) -> u64;

    /// Plays one round.
    fn step(&mut self, arm: usize);

    /// Plays rounds that each go to an arm with these probabilities.
    fn pull_at_random(&mut self, probabilities: &[f64], rounds: u64);
}

/// A number of successes that rises with an arm's pulls: `rate` × n + `base`.
#[derive(Clone, Copy)]
pub struct Line {
    pub rate: f64,
    pub base: f64,
}

/// How a kind leaps.
#[derive(Clone, Copy)]
pub struct LeapSupport {
    /// The first round at which a trial may leap. Before it, reading the recorded rounds from inside leaps
    /// would take more time than the leaps save.
    pub earliest: u64,
    pub(super) build: fn(&Setup) -> Box<dyn Leaper>,
}

impl LeapSupport {
    pub fn leaper(
        &self,
        strategy: &Strategy,
        problem: &Problem,
        plan: &Plan,
        lanes: &Lanes,
    ) -> Box<dyn Leaper> {
        (self.build)(&Setup { strategy, problem, plan, lanes, t: 0.0, present: None })
    }
}

/// A strategy's way of leaping. It may keep a plan until `begin` is next called, but no state past that.
pub trait Leaper {
    /// Says whether leaps should cost less than stepping in vectors. If `eager`, they will be taken
    /// regardless, and should begin as soon as they are valid.
    fn begin(&mut self, trial: &dyn LeapingTrial, eager: bool) -> bool;

    /// Plays some rounds, or makes a new plan. This is called until the trial reaches a checkpoint or ends.
    fn leap(&mut self, trial: &mut dyn LeapingTrial, stream: &mut Stream);
}
