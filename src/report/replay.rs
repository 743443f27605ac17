//! One trial's rounds as CSV.

use crate::engine::Step;
use crate::error::{At, Result};
use crate::results::Replay;
use std::io::{BufWriter, Write};
use std::ops::RangeInclusive;
use std::path::Path;

/// Every number has the digits that read back as the same bits.
pub fn write_replay_csv(replay: &Replay, rounds: RangeInclusive<u64>, out: impl Write) -> Result<()> {
    let (mut out, name) = (BufWriter::with_capacity(1 << 16, out), Path::new("standard output"));
    let context = replay.context_name().map_or(String::new(), |name| format!(",{name}"));
    writeln!(out, "round,arm,reward,regret{context}").at(name)?;
    let (mut rewards, mut regrets) = (Recent::default(), Recent::default());
    replay.for_each_step(rounds, |Step { round, arm, reward, regret, context }| {
        write!(out, "{round},{arm},{},{}", rewards.text(reward), regrets.text(regret)).at(name)?;
        match context {
            Some(context) => writeln!(out, ",{context}"),
            None => out.write_all(b"\n"),
        }
        .at(name)
    })?;
    out.flush().at(name)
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
