//! The rest of a trial that has stopped. It pulls one arm, so its rewards are drawn in a few long spans.

use super::scalar::{Batch, ScalarTrial};
use super::trial::Trial;
use super::{Observer, Simulation, Snapshot};
use crate::environment::Means;
use crate::error::Result;
use crate::strategy::FastPath;

/// A span's length does not depend on the horizon, so a longer trial begins with the shorter one.
pub fn span_end(start: u64) -> u64 {
    (4 * start).max(start + 1024)
}

/// Pulls `arm` from after the round `played` until at least the round `last`, which has the same means. Returns
/// the round that it got to.
pub fn play_on(
    simulation: &Simulation,
    trial: &mut Trial,
    means: &Means,
    arm: usize,
    [mut played, last]: [u64; 2],
    observer: &mut dyn Observer,
) -> Result<u64> {
    while played < last.min(simulation.environment.horizon) {
        let (span, batch) = (played..span_end(played).min(means.last_round), Batch::unlearnt(&means.shapes));
        played = span.end;
        let mut scalar = ScalarTrial::new(simulation, trial, span, Some(batch), observer);
        scalar.pull_in_turn(&[arm], false);
        scalar.report()?;
        observer.took(FastPath::StoppedTrials);
    }
    Ok(played)
}

/// For rounds that an observer has been shown already.
pub struct Unobserved;

impl Observer for Unobserved {
    fn next_round(&self, _: u64) -> u64 {
        u64::MAX
    }

    fn see(&mut self, _: &Snapshot) -> Result<()> {
        Ok(())
    }
}
