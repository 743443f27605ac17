//! What a leap needs. A leap skips a run of rounds whose outcome is already decided, and leaves the distribution
//! of the results as it is. `docs/leaps.md` says why.

use super::{Strategy, Tally};
use crate::random::Stream;

/// One trial on stationary Bernoulli arms, whose rewards are learnt at once.
pub trait LeapingTrial {
    fn tallies(&self) -> &[Tally];

    /// The rounds played so far.
    fn t(&self) -> u64;

    /// The rounds until the trial is next asked whether to leap. Nothing may pass that round.
    fn left(&self) -> u64;

    /// The number of rounds at whose start the arm's successes are sure to be above the line,
    /// if it is pulled in each with probability `share`.
    fn stays_above(&self, arm: usize, line: Line, share: f64) -> u64;

    /// The same, for staying below it.
    fn stays_below(&self, arm: usize, line: Line, share: f64) -> u64;

    /// About how long a run [`Self::hold`] would give.
    fn stride(&self, arm: usize, line: Line) -> f64;

    /// Plays a run of rounds of an arm, each starting above the line, but cuts it after `most`.
    /// Gives its length before that cut, which is 0 only if the arm is not above the line now.
    fn hold(&mut self, arm: usize, line: Line, most: u64) -> u64;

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
pub struct LeapRecord {
    /// Before this round, reading the curves from leaps would cost more than the rounds that they save.
    pub earliest: u64,
    /// Builds a strategy's leaper, for so many arms.
    pub build: fn(&Strategy, usize) -> Box<dyn Leaper>,
}

/// Between its calls of `begin`, a leaper may keep a plan. It keeps nothing longer.
pub trait Leaper {
    /// Says whether leaps should cost less than stepping in vectors. If `eager`, they will be taken
    /// regardless, and should begin as soon as they are valid.
    fn begin(&mut self, trial: &dyn LeapingTrial, eager: bool) -> bool;

    /// Plays on a little, or makes a new plan.
    fn leap(&mut self, trial: &mut dyn LeapingTrial, stream: &mut Stream);
}
