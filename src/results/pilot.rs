//! Estimating a study's time by playing a little of it.

use super::runner::Runner;
use super::tally::record;
use super::work::effort;
use crate::engine::Simulation;
use crate::error::{Error, Result};
use crate::simd::{InstructionSet, MAX_WIDTH, VECTOR};
use crate::spec::{Cell, Study};
use std::time::{Duration, Instant};

/// Short of a second, since a trial stops only when it next tells its progress.
const BUDGET: Duration = Duration::from_millis(700);
/// A cell whose first trials finish sooner than this is played some more.
const LONG_ENOUGH: Duration = Duration::from_millis(20);
const MOST_CELLS: usize = 64;

pub struct Estimate {
    pub seconds: f64,
    pub threads: usize,
    /// Some trials may leap, and the pilot did not see them to the end.
    pub uncertain: bool,
}

impl Runner {
    pub(crate) fn estimate(&self, study: &Study) -> Result<Estimate> {
        let machine = self.machine()?;
        let efforts: Vec<_> =
            study.cells.iter().map(|cell| effort(study, cell, machine.set) as f64).collect();
        let (cells, deadline) = (study.cells.len(), Instant::now() + BUDGET);
        let tried = cells.min(MOST_CELLS);
        let (mut seconds, mut tried_effort, mut uncertain) = (0.0, 0.0, false);
        for turn in 0..tried {
            let left = deadline.saturating_duration_since(Instant::now());
            if left.is_zero() && turn > 0 {
                break;
            }
            // One cell from each stretch, at a varying place so as not to fall in step with a sweep.
            let (start, end) = (turn * cells / tried, (turn + 1) * cells / tried);
            let index = start + turn % (end - start);
            let cell = &study.cells[index];
            let (per_trial, finished) = time_trial(study, cell, machine.set, left / (tried - turn) as u32)?;
            seconds += per_trial * study.trials as f64;
            tried_effort += efforts[index];
            uncertain |= !finished && Simulation::new(study, cell, machine.set).may_leap();
        }
        // A study too small to share out leaves threads idle.
        let pieces = study.trials.div_ceil(VECTOR as u64).saturating_mul(cells as u64);
        let threads = machine.pool.current_num_threads();
        let busy_threads = pieces.min(threads as u64) as f64;
        seconds *= efforts.iter().sum::<f64>() / tried_effort / busy_threads;
        Ok(Estimate { seconds, threads, uncertain })
    }
}

/// The seconds that a trial takes, and whether any were played to the end.
fn time_trial(study: &Study, cell: &Cell, set: InstructionSet, budget: Duration) -> Result<(f64, bool)> {
    let (start, mut count) = (Instant::now(), study.trials.min(MAX_WIDTH as u64));
    let mut measured = None;
    loop {
        let (began, mut rounds, mut stopped) = (Instant::now(), 0.0, false);
        let played = record(study, cell, set, &Vec::from_iter(0..count), &mut |more| {
            rounds += more as f64;
            stopped = start.elapsed() > budget && rounds > 0.0;
            if stopped { Err(Error::Failed("the pilot's time is up".into())) } else { Ok(()) }
        });
        let seconds = began.elapsed().as_secs_f64();
        if stopped {
            return Ok(measured.unwrap_or((seconds * cell.environment.horizon as f64 / rounds, false)));
        }
        played?;
        let result = (seconds / count as f64, true);
        if count == study.trials || start.elapsed() > LONG_ENOUGH.min(budget / 4) {
            return Ok(result);
        }
        (measured, count) = (Some(result), study.trials.min(count * 4));
    }
}
