//! Estimating a study's time by playing a little of it.

use super::budget::Destination;
use super::nulls::{NullStudy, Wanted};
use super::runner::{Runner, Workers};
use super::tables::Table;
use super::work::{block_size, effort};
use crate::engine::Simulation;
use crate::error::{Error, Result};
use crate::simd::{MAX_WIDTH, VECTOR};
use crate::spec::{Cell, Study};
use itertools::Itertools;
use rayon::prelude::*;
use std::time::{Duration, Instant};

/// After this long, only the first cell of each kind of strategy is still tried.
const TIME_FOR_ALL: Duration = Duration::from_millis(700);
const TIME_FOR_CELL: Duration = Duration::from_millis(100);
/// Trials speed up once they leap, which only playing on that far can show.
const TIME_FOR_LEAPS: Duration = Duration::from_secs(4);
const MOST_CELLS_OF_A_KIND: usize = 32;

// What tables cost to build, write and read back, as measured on one core of an AMD EPYC.
const SECONDS_PER_VALUE: f64 = 2e-8;
const SECONDS_PER_RECORDED_ROUND: f64 = 1e-6;
const SECONDS_PER_CELL: f64 = 1e-4;

/// What a run into a folder should take on this machine.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct RunEstimate {
    /// The time from start to end.
    pub seconds: f64,
    /// The threads that fit in memory.
    pub threads: usize,
    /// About the most memory that the run holds at once.
    pub peak_bytes: u64,
    /// Whether the time is a rough guess, because trials that leap were not played to their end.
    pub uncertain: bool,
}

/// Takes the number of rounds just played.
type Progress<'a> = &'a mut (dyn FnMut(u64) -> Result<()> + Send);

struct Timing {
    seconds_per_trial: f64,
    uncertain: bool,
}

impl Runner {
    /// Plays a little of the study to estimate its time and memory, as `regret check` does.
    pub fn estimate(&self, study: &Study) -> Result<RunEstimate> {
        let (workers, start) = (self.workers(study, Destination::Folder)?, Instant::now());
        let effort = |cell: &Cell| effort(study, cell, workers.set) as f64;
        // Cells of one kind that are played in one way cost about the same for the same effort.
        let kind = |cell: &&Cell| {
            (cell.strategy.kind.clone(), Simulation::new(study, cell, workers.set).skips_rounds())
        };
        let kinds = study.cells.iter().into_group_map_by(kind).into_values().collect_vec();
        let turns = (0..MOST_CELLS_OF_A_KIND).cartesian_product(0..kinds.len());
        let turns = turns.filter(|&(turn, kind)| turn < kinds[kind].len());
        let time = |(turn, kind): (usize, usize)| {
            let cell = kinds[kind][spread(turn, kinds[kind].len())];
            let play = |count, progress: Progress| {
                workers.record(study, cell, &Vec::from_iter(0..count), progress).map(drop)
            };
            let timing = (turn == 0 || start.elapsed() < TIME_FOR_ALL)
                .then(|| time_trial(study, cell, &workers, &play))?;
            Some(timing.map(|timing| (kind, effort(cell), timing)))
        };
        let timed: Vec<_> =
            workers.pool.install(|| turns.par_bridge().filter_map(time).collect::<Result<_>>())?;

        let seconds_of_kind = |(kind, cells): (usize, &Vec<&Cell>)| {
            let tried = || timed.iter().filter(|timed| timed.0 == kind);
            let seconds: f64 = tried().map(|(.., timing)| timing.seconds_per_trial).sum();
            seconds * cells.iter().copied().map(effort).sum::<f64>()
                / tried().map(|timed| timed.1).sum::<f64>()
        };
        let playing = study.trials as f64 * kinds.iter().enumerate().map(seconds_of_kind).sum::<f64>();
        let playing = playing + seconds_for_nulls(study, &workers)?;
        // A study too small to share out leaves threads idle.
        let tasks = study.trials.div_ceil(VECTOR as u64).saturating_mul(study.cells.len() as u64);
        let threads = workers.pool.current_num_threads();
        let tables: f64 = study.cells.iter().map(|cell| seconds_for_tables(study, cell, &workers)).sum();
        Ok(RunEstimate {
            seconds: playing / tasks.min(threads as u64) as f64 + tables,
            threads,
            peak_bytes: workers.budget.peak_bytes,
            uncertain: timed.iter().any(|(.., timing)| timing.uncertain),
        })
    }
}

/// On one thread, from a few of them.
fn seconds_for_nulls(study: &Study, workers: &Workers) -> Result<f64> {
    const MOST_TIMED: usize = 6;
    let all = NullStudy::all(study, Wanted::ThresholdsAndRates).collect_vec();
    let seconds = |turn| {
        let nulls = &all[spread(turn, all.len())];
        let play =
            |count, progress: Progress| nulls.play_some(study, workers, 0, 0..count, progress).map(drop);
        let timing = time_trial(study, &nulls.cells[0], workers, &play)?;
        Ok(timing.seconds_per_trial * (nulls.trials * nulls.cells.len() as u64) as f64)
    };
    let timed = all.len().min(MOST_TIMED);
    Ok((0..timed).map(seconds).sum::<Result<f64>>()? * all.len() as f64 / timed.max(1) as f64)
}

/// Places among `count` that are evenly spread however few turns are taken, and keep step with no sweep.
fn spread(turn: usize, count: usize) -> usize {
    if count <= MOST_CELLS_OF_A_KIND {
        return (turn + count / 2) % count;
    }
    const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;
    ((0.5 + turn as f64 * GOLDEN_RATIO).fract() * count as f64) as usize
}

fn seconds_for_tables(study: &Study, cell: &Cell, workers: &Workers) -> f64 {
    let values: u64 = Table::of(study).map(|table| table.values(study, cell)).sum();
    // Each block's curve is merged into the cell's.
    let blocks = study.trials.div_ceil(block_size(study, cell, workers.set));
    let rounds = Table::Curves.height(study, cell) as f64 * (1 + blocks) as f64;
    SECONDS_PER_CELL + SECONDS_PER_VALUE * values as f64 + SECONDS_PER_RECORDED_ROUND * rounds
}

/// Plays more and more trials at once, for as long as there is time.
fn time_trial(
    study: &Study,
    cell: &Cell,
    workers: &Workers,
    play: &dyn Fn(u64, Progress) -> Result<()>,
) -> Result<Timing> {
    let (start, leaps) = (Instant::now(), Simulation::new(study, cell, workers.set).leaps());
    let (first_count, time) = if leaps { (VECTOR, TIME_FOR_LEAPS) } else { (MAX_WIDTH, TIME_FOR_CELL) };
    let (mut count, mut finished) = (study.trials.min(first_count as u64), None);
    loop {
        // The rounds played so far, summed over the trials, and the seconds that those took.
        let (began, mut progress, mut is_cut) = (Instant::now(), vec![(0.0, 0.0)], false);
        let played = play(count, &mut |more| {
            let rounds = progress[progress.len() - 1].0 + more as f64;
            progress.push((rounds, began.elapsed().as_secs_f64()));
            is_cut = start.elapsed() > time && rounds > 0.0;
            if is_cut { Err(Error::Cancelled) } else { Ok(()) }
        });
        if is_cut {
            let all_rounds = cell.environment.horizon as f64 * count as f64;
            let seconds_per_trial = extrapolate(&progress, all_rounds, leaps) / count as f64;
            return Ok(finished.unwrap_or(Timing { seconds_per_trial, uncertain: leaps }));
        }
        played?;
        let timing =
            Timing { seconds_per_trial: began.elapsed().as_secs_f64() / count as f64, uncertain: false };
        let is_enough =
            start.elapsed() > if count < MAX_WIDTH as u64 { TIME_FOR_CELL } else { TIME_FOR_CELL / 5 };
        if count == study.trials || is_enough {
            return Ok(timing);
        }
        (finished, count) = (Some(timing), study.trials.min(count * 8));
    }
}

/// The seconds to play `all_rounds`. With leaps, time is taken to go on growing as the power of the rounds
/// that it has lately.
fn extrapolate(progress: &[(f64, f64)], all_rounds: f64, leaps: bool) -> f64 {
    let (rounds, seconds) = progress[progress.len() - 1];
    let earlier = progress.iter().rfind(|earlier| leaps && earlier.0 > 0.0 && earlier.0 <= rounds / 2.0);
    let power = earlier.map_or(1.0, |earlier| (seconds / earlier.1).log(rounds / earlier.0).min(1.0));
    seconds * (all_rounds / rounds).powf(power)
}
