//! What the engine tells its caller about the trials that it plays.

use crate::error::Result;
use crate::strategy::{FastPath, LookScore, Verdict};

/// An observer of trials. Trials reach it in groups and in no set order, and each trial is seen once
/// at each round that it asks for. Observing never changes a trial.
pub trait Observer {
    /// The first round after `round` to see. One past the horizon is never seen.
    fn next_round(&self, round: u64) -> u64;

    /// Whether [`Snapshot::reward`] is wanted. Inside a leap it costs as much as all the rest. Such an observer
    /// must be given one trial at a time.
    fn wants_rewards(&self) -> bool {
        false
    }

    /// Whether it reads only the verdict and the scores of an [`Outcome`], so that a trial can end when it stops.
    fn wants_only_decisions(&self) -> bool {
        false
    }

    fn see(&mut self, snapshot: &Snapshot) -> Result<()>;

    fn end(&mut self, _outcome: &Outcome) {}

    /// Some of the trials took this fast path.
    fn took(&mut self, _path: FastPath) {}

    /// So many more rounds were played, summed over trials. An error ends the simulation.
    fn progress(&mut self, _rounds: u64) -> Result<()> {
        Ok(())
    }
}

/// One or more trials just after a round. Every slice but `pulls` has an entry for each trial.
pub struct Snapshot<'a> {
    pub round: u64,
    pub arm: &'a [u32],
    /// The segment, or the row of labelled data. It is empty where there are none.
    pub context: &'a [u32],
    /// The reward collected in this round, for an observer that wants it.
    pub reward: &'a [f64],
    /// The mean of the arm pulled in this round.
    pub mean: &'a [f64],
    /// How many of the trials pulled a best arm.
    pub optimal: u64,
    /// The regret of this round alone.
    pub gap: &'a [f64],
    /// The sum of the gaps so far.
    pub regret: &'a [f64],
    /// The sum of the means so far.
    pub expected: &'a [f64],
    /// Each arm's pulls so far, summed over these trials.
    pub pulls: &'a [u64],
}

/// One trial at the horizon. The slices have an entry for each arm.
pub struct Outcome<'a> {
    pub trial: u64,
    pub regret: f64,
    /// The reward collected.
    pub reward: f64,
    pub optimal_pulls: u64,
    pub pick: usize,
    /// The pick's mean reward as known when it was picked: NaN if it had none, or if a stopping rule named no winner.
    pub pick_observed: f64,
    /// 0 when the pick is a best arm.
    pub simple_regret: f64,
    pub stop_round: Option<u64>,
    /// `None` with neither a control nor a stopping rule.
    pub verdict: Option<Verdict>,
    /// The rounds to the decision, or to the horizon if there was none.
    pub duration: u64,
    /// How much better the winner truly was than the control, or without one than the best other arm. NaN with no winner.
    pub lead: f64,
    /// A winner's observed lift over the control, and its standard error.
    pub lift: Option<[f64; 2]>,
    /// How much more the pulls were expected to pay than the control. NaN without one.
    pub gain: f64,
    pub scores: &'a [LookScore],
    /// The rounds covered by leaps and whole batches.
    pub leapt: u64,
    /// The true means in the last round.
    pub means: &'a [f64],
    pub pulls: &'a [u64],
    pub rewards: &'a [f64],
}
