//! One trial, played again round by round.

use super::Runner;
use super::budget::Destination;
use super::nulls::Wanted;
use crate::engine::{Simulation, Step};
use crate::environment::Source;
use crate::error::{Error, Result};
use crate::memory;
use crate::simd::InstructionSet;
use crate::spec::{Cell, Spec, Study};
use indicatif::HumanCount;
use std::ops::{Bound, RangeBounds, RangeInclusive};

/// One trial of one cell. It has the very pulls and rewards that the trial has in a run of the whole study.
///
/// ```
/// use regret::Spec;
///
/// let spec = Spec::new().trials(100).horizon(500).environment([0.3, 0.5]).strategy("thompson");
/// let steps = spec.replay(0, 42)?.steps(1..=10)?;
/// assert_eq!(steps[9].round, 10);
/// # Ok::<(), regret::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Replay {
    /// With that cell alone.
    study: Study,
    trial: u64,
    set: InstructionSet,
}

impl Spec {
    /// One trial of a cell, without running the rest. Cells count from 0, in the order of the summary.
    pub fn replay(&self, cell: usize, trial: u64) -> Result<Replay> {
        Replay::new(self.resolve()?, cell, trial)
    }
}

impl Replay {
    pub(super) fn new(mut study: Study, cell: usize, trial: u64) -> Result<Self> {
        study.cells = vec![study.cells.get(cell).ok_or_else(|| study.no_such_cell(cell))?.clone()];
        if trial >= study.trials {
            return Err(Error::Input(format!(
                "there is no trial {trial}: trials count from 0 to {}",
                study.trials - 1
            )));
        }
        if study.cells[0].strategy.stops() && study.cells[0].strategy.threshold().is_none() {
            let runner = Runner::new();
            let workers = runner.workers(&study, Destination::Journal)?;
            study = workers.with_nulls(&study, Wanted::Thresholds, &runner.listener)?.0.into_owned();
        }
        Ok(Self { study, trial, set: InstructionSet::from_env()? })
    }

    /// The trial's number.
    pub fn trial(&self) -> u64 {
        self.trial
    }

    /// The trial's environment and strategy.
    pub fn cell(&self) -> &Cell {
        &self.study.cells[0]
    }

    /// What [`Step::context`] is: `segment` or `row`.
    pub fn context_name(&self) -> Option<&'static str> {
        match self.cell().environment.source {
            Source::Segments(_) => Some("segment"),
            Source::Classes { .. } => Some("row"),
            _ => None,
        }
    }

    /// These rounds, which count from 1. `..` is all of them.
    pub fn steps(&self, rounds: impl RangeBounds<u64>) -> Result<Vec<Step>> {
        let rounds = self.checked(rounds)?;
        let count = rounds.end() - rounds.start() + 1;
        memory::check(count * size_of::<Step>() as u64)
            .map_err(|shortfall| Error::Input(format!("this replay {shortfall}: use `for_each_step`")))?;
        let mut steps = Vec::with_capacity(count as usize);
        self.for_each_step(rounds, |step| {
            steps.push(step);
            Ok(())
        })?;
        Ok(steps)
    }

    /// Gives `take` each of these rounds in turn, and keeps none. An error from `take` ends the replay.
    pub fn for_each_step(
        &self,
        rounds: impl RangeBounds<u64>,
        mut take: impl FnMut(Step) -> Result<()>,
    ) -> Result<()> {
        Simulation::new(&self.study, self.cell(), self.set).replay(
            self.trial,
            self.checked(rounds)?,
            &mut take,
        )
    }

    pub(crate) fn study(&self) -> &Study {
        &self.study
    }

    pub(crate) fn checked(&self, rounds: impl RangeBounds<u64>) -> Result<RangeInclusive<u64>> {
        let horizon = self.cell().horizon();
        let end = |bound: Bound<&u64>, step, default| match bound {
            Bound::Included(&round) => round,
            Bound::Excluded(&round) => round.saturating_add_signed(step),
            Bound::Unbounded => default,
        };
        let (first, last) = (end(rounds.start_bound(), 1, 1), end(rounds.end_bound(), -1, horizon));
        if let Some(round) = [first, last].into_iter().find(|round| !(1..=horizon).contains(round)) {
            return Err(Error::Input(format!(
                "there is no round {round}: rounds count from 1 to {}",
                HumanCount(horizon)
            )));
        }
        if first > last {
            return Err(Error::Input(format!("the first round, {first}, is after the last, {last}")));
        }
        Ok(first..=last)
    }
}
