//! Fitting a run to the memory that it may take.

use super::tables::Table;
use super::totals::TotalsLayout;
use super::work::{MOST_HELD_BYTES, block_size};
use crate::engine::Simulation;
use crate::error::{Error, Result};
use crate::memory;
use crate::simd::InstructionSet;
use crate::spec::{Cell, Study};
use itertools::{Itertools, chain};

/// The program itself, and the rows on their way to a file.
const BASE_BYTES: u64 = 48 << 20;
/// The study as it is run, as it is read back, and as JSON.
const BYTES_PER_CELL: u64 = 7000;
/// One cell's final regrets are all held at once, for exact quantiles and for paired differences.
const BYTES_PER_TRIAL: u64 = 24;

/// Where a run's tables go.
#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    Memory,
    Folder,
    /// A shard saves its trials, and builds no table.
    Journal,
}

/// How a run uses its memory.
pub struct Budget {
    /// Fewer than were asked for, if more would not fit.
    pub threads: usize,
    /// The most that a thread's group of trials may take.
    pub group_bytes: u64,
    /// About the most that the whole run will take.
    pub peak_bytes: u64,
}

/// Memory in parts, each with the key of the spec that decides it.
type Parts = Vec<(&'static str, u64)>;

/// What the most demanding cells need.
#[derive(Default)]
struct Needs {
    /// However many threads there are.
    shared: Parts,
    /// For each thread: the totals and rows that it records.
    recording: Parts,
    /// For each thread: a group of one trial, and the bytes of a group as wide as is quickest.
    least_group: Parts,
    widest_group: u64,
}

impl Budget {
    /// Refuses a study that does not fit on even one thread.
    pub fn fit(study: &Study, destination: Destination, threads: usize, set: InstructionSet) -> Result<Self> {
        // polars and the writer of tables have threads too.
        Needs::of(study, destination, set).fit(memory::available(2 * threads + 1), threads)
    }
}

impl Needs {
    fn of(study: &Study, destination: Destination, set: InstructionSet) -> Self {
        let (mut needs, mut output, mut merged) = (Self::default(), 0, 0);
        let mut tables = Table::ALL.map(|table| (table.size_key(), 0));
        for cell in &study.cells {
            let (simulation, layout) = (Simulation::new(study, cell, set), TotalsLayout::new(study, cell));
            let block = block_size(study, cell, set).min(study.trials);
            let is_compressed = layout.compresses(block);
            let unfinished = if is_compressed { layout.unfinished_bytes(&simulation) } else { 0 };
            // One block is under way, while another waits to be merged.
            let recording = vec![
                ("record", 2 * layout.bytes(block, is_compressed) + unfinished),
                ("detail", 2 * block * layout.row_bytes()),
            ];
            keep_larger(&mut needs.recording, recording);
            keep_larger(&mut needs.least_group, simulation.footprint(1).into());
            let widest = simulation.footprint(simulation.width().min(block as usize));
            needs.widest_group = needs.widest_group.max(total(&widest));

            let totals = layout.bytes(study.trials, is_compressed);
            (merged, output) = (merged.max(totals), output + totals + study.trials * layout.row_bytes());
            for table in Table::of(study).filter(|_| destination == Destination::Memory) {
                tables[table as usize].1 += table_bytes(study, cell, table);
            }
        }
        let held =
            if destination == Destination::Memory { output } else { output.min(MOST_HELD_BYTES as u64) };
        let merged_trials = if destination == Destination::Journal { 0 } else { study.trials };
        needs.shared = chain!(
            [("record", 2 * merged), ("trials", held + BYTES_PER_TRIAL * merged_trials)],
            [("variables", BYTES_PER_CELL * study.cells.len() as u64)],
            tables
        )
        .collect();
        needs
    }

    fn fit(&self, available: u64, threads: usize) -> Result<Budget> {
        let (shared, recording) = (BASE_BYTES + total(&self.shared), total(&self.recording));
        let for_threads = (available - available / 10).saturating_sub(shared);
        let least = recording + total(&self.least_group);
        if for_threads < least {
            return Err(self.refusal(shared + least, available));
        }
        let threads = (for_threads / least).min(threads as u64);
        let group_bytes = for_threads / threads - recording;
        let peak_bytes = shared + threads * (recording + self.widest_group.min(group_bytes));
        Ok(Budget { threads: threads as usize, group_bytes, peak_bytes })
    }

    fn refusal(&self, needed: u64, available: u64) -> Error {
        let parts = chain!(&self.shared, &self.recording, &self.least_group).copied();
        let by_key = parts.into_grouping_map().sum().into_iter();
        let fix = match by_key.max_by_key(|&(key, bytes)| (bytes, key)).map_or("trials", |(key, _)| key) {
            "arms" => "use fewer `arms`".into(),
            "record" => "use `record` to record fewer rounds".into(),
            "trials" => "use fewer `trials`".into(),
            "variables" => "sweep fewer values in `variables` and lists, or split the study".into(),
            key @ ("detail" | "shuffle") => format!("set `{key} = false`"),
            key => format!("shorten `{key}`"),
        };
        Error::Input(format!("this study {}: {fix}", memory::shortfall(needed + needed / 9, available)))
    }
}

/// A column in memory is copied as it grows.
fn table_bytes(study: &Study, cell: &Cell, table: Table) -> u64 {
    2 * table.values(study, cell) * size_of::<f64>() as u64
}

fn total(parts: &[(&str, u64)]) -> u64 {
    parts.iter().map(|(_, bytes)| bytes).sum()
}

fn keep_larger(kept: &mut Parts, other: Parts) {
    if total(&other) > total(kept) {
        *kept = other;
    }
}
