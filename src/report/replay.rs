//! One trial of a stored study, played again.

use super::text::count;
use crate::engine::{Simulation, Step};
use crate::error::{At, Error, Result};
use crate::simd::InstructionSet;
use crate::spec::{Cell, Study};
use std::io::{BufWriter, Write};
use std::ops::RangeInclusive;
use std::path::Path;

pub struct Replay<'a> {
    pub study: &'a Study,
    pub cell: &'a Cell,
    pub trial: u64,
    pub set: InstructionSet,
}

impl Replay<'_> {
    /// Checks the trial and the rounds against the study. `to` defaults to the horizon.
    pub fn rounds(&self, from: u64, to: Option<u64>) -> Result<RangeInclusive<u64>> {
        let (trials, horizon) = (self.study.trials, self.cell.environment.horizon);
        if self.trial >= trials {
            return Err(Error::Input(format!(
                "there is no trial {}: trials count from 0 to {}",
                self.trial,
                trials - 1
            )));
        }
        let to = to.unwrap_or(horizon);
        if let Some(round) = [from, to].into_iter().find(|round| !(1..=horizon).contains(round)) {
            return Err(Error::Input(format!(
                "there is no round {round}: rounds count from 1 to {}",
                count(horizon)
            )));
        }
        if from > to {
            return Err(Error::Input(format!("--from {from} is after --to {to}")));
        }
        Ok(from..=to)
    }

    pub(super) fn play(
        &self,
        rounds: RangeInclusive<u64>,
        mut each: impl FnMut(Step) -> Result<()>,
    ) -> Result<()> {
        Simulation::new(self.study, self.cell, self.set).replay(self.trial, rounds, &mut each)
    }

    /// Every number has the digits that read back as the same bits.
    pub fn write_csv(&self, rounds: RangeInclusive<u64>, out: impl Write) -> Result<()> {
        let (mut out, name) = (BufWriter::with_capacity(1 << 16, out), Path::new("standard output"));
        writeln!(out, "round,arm,reward,regret").at(name)?;
        let (mut rewards, mut regrets) = (Recent::default(), Recent::default());
        self.play(rounds, |Step { round, arm, reward, regret }| {
            writeln!(out, "{round},{arm},{},{}", rewards.text(reward), regrets.text(regret)).at(name)
        })?;
        out.flush().at(name)
    }
}

/// The text of the last two numbers. Writing a float is slow, and rewards and regret mostly repeat.
#[derive(Default)]
struct Recent([(Option<f64>, String); 2]);

impl Recent {
    fn text(&mut self, value: f64) -> &str {
        if self.0[0].0 != Some(value) {
            self.0.swap(0, 1);
        }
        if self.0[0].0 != Some(value) {
            self.0[0] = (Some(value), value.to_string());
        }
        &self.0[0].1
    }
}
