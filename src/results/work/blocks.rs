//! Cutting a study into blocks of trials.

use super::Work;
use crate::engine::Simulation;
use crate::simd::{InstructionSet, MAX_WIDTH, VECTOR};
use crate::spec::{Cell, Study};
use std::ops::Range;
use std::str::FromStr;

const LANES: u64 = MAX_WIDTH as u64;
/// The target for a block's trials × arms × rounds. That takes tens of milliseconds, far longer than merging.
const BLOCK_EFFORT: u64 = 1 << 27;
const LARGEST_BLOCK: u64 = 1 << 14;
/// Where a trial may leap, the rounds past this cost little.
const STEPPED_ROUNDS: u64 = 100_000;
/// Threads finish together only if each has several tasks to take.
const TASKS_PER_THREAD: u64 = 4;

/// One of several processes that share a study: it plays the blocks whose number is `index` modulo `count`.
#[derive(Debug, Clone, Copy)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(index, count): (&str, &str)| {
            Some(Self { index: index.parse().ok()?, count: count.parse().ok()? })
        };
        let shard = text.split_once('/').and_then(parse).filter(|shard| shard.index < shard.count);
        shard.ok_or("write I/N with I from 0 to N - 1, as in 0/4")
    }
}

/// Trials of one cell, for one thread to play.
pub struct Task {
    pub cell: usize,
    pub trials: Range<u64>,
}

/// Roughly what a trial costs, in arms times rounds.
pub fn effort(study: &Study, cell: &Cell, set: InstructionSet) -> u64 {
    let simulation = Simulation::new(study, cell, set);
    let most_rounds = if simulation.skips_rounds() { STEPPED_ROUNDS } else { u64::MAX };
    // However short a trial is, each arm has to be set up and summed.
    cell.environment.horizon.clamp(64, most_rounds).saturating_mul(simulation.round_cost())
}

/// Cuts `trials` into ranges of `size`.
pub fn cut(trials: Range<u64>, size: u64) -> impl Iterator<Item = Range<u64>> + Clone {
    trials.clone().step_by(size as usize).map(move |start| start..trials.end.min(start + size))
}

pub fn block_size(study: &Study, cell: &Cell, set: InstructionSet) -> u64 {
    let size = (BLOCK_EFFORT / effort(study, cell, set)).clamp(LANES, LARGEST_BLOCK) / LANES * LANES;
    size.next_multiple_of(Simulation::new(study, cell, set).block())
}

pub fn blocks(study: &Study, cell: &Cell, set: InstructionSet) -> impl Iterator<Item = Range<u64>> + use<> {
    cut(0..study.trials, block_size(study, cell, set))
}

impl Work<'_> {
    /// What a shard has yet to play, cut finely enough to keep `threads` busy.
    pub(super) fn tasks(&self, shard: Shard, threads: usize, set: InstructionSet) -> Vec<Task> {
        let study = self.study;
        let cells = study.cells.iter().enumerate();
        let all = cells.flat_map(|(index, cell)| blocks(study, cell, set).map(move |block| (index, block)));
        let ours = all.skip(shard.index).step_by(shard.count);
        let missing: Vec<_> = ours
            .flat_map(|(cell, block)| self.cells[cell].missing(block).into_iter().map(move |gap| (cell, gap)))
            .collect();

        let threads_each = threads.div_ceil(missing.len().max(1)) as u64;
        let parts = (TASKS_PER_THREAD * (threads as u64 - 1)).div_ceil(missing.len().max(1) as u64).max(1);
        let split = |(cell, trials): (usize, Range<u64>)| {
            let count = trials.end - trials.start;
            let simulation = Simulation::new(study, &study.cells[cell], set);
            // Lanes are left empty only where a thread would otherwise be idle.
            let size = match count.div_ceil(threads_each) {
                LANES.. => count.div_ceil(parts).next_multiple_of(LANES),
                few if simulation.skips_rounds() => few,
                few => few.next_multiple_of(VECTOR as u64),
            };
            cut(trials, size.next_multiple_of(simulation.block())).map(move |trials| Task { cell, trials })
        };
        missing.into_iter().flat_map(split).collect()
    }
}
