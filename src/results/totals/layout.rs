//! The shape and the scales of a cell's totals.

use super::{DetailRow, RoundTotals, Scale};
use crate::engine::Simulation;
use crate::results::measures;
use crate::spec::{Cell, Study};

/// Totals that would take more memory than this are compressed as they are recorded, which takes time.
const MOST_PLAIN_BYTES: u64 = 128 << 20;
/// About the most totals in a segment of a curve.
const SEGMENT_TOTALS: usize = 1 << 16;

/// What the integers in [`super::Totals`] mean. It depends on the cell alone, so any of a cell's totals can be merged.
pub struct TotalsLayout {
    pub rounds: Vec<u64>,
    pub arms: usize,
    pub detail: bool,
    pub fixed_means: Option<Vec<f64>>,
    /// How many measures are taken.
    pub measures: usize,
    /// The scale for a difference of two mean rewards.
    pub reward: Scale,
    /// The scale for an arm's observed mean minus its true mean. `None` where means change within a trial.
    pub error: Option<Scale>,
    largest_gap: f64,
    largest_mean: f64,
}

impl TotalsLayout {
    pub fn new(study: &Study, cell: &Cell) -> Self {
        let environment = &cell.environment;
        let (low, high) = environment.mean_range();
        let largest_mean = low.abs().max(high.abs());
        // A manifest does not store the sd of a data file's rewards. So only Gaussian arms use their sd here,
        // and every other environment uses 1.
        let noise = Some(environment.given_sd()).filter(|&sd| sd > 0.0).unwrap_or(1.0);
        let reward = Scale::covering(noise.max(largest_mean));
        Self {
            measures: measures::taken(cell),
            reward,
            rounds: study.record.rounds(environment.horizon),
            arms: environment.arm_count(),
            detail: study.detail,
            fixed_means: environment.fixed_means(),
            error: (!environment.moves()).then_some(reward),
            // Mirroring a tiny rate rounds it.
            largest_gap: (high - low).max(environment.mirror().of(low) - environment.mirror().of(high)),
            largest_mean,
        }
    }

    /// The scale of a sum of so many rounds' gaps.
    #[inline(always)]
    pub fn gap_scale(&self, rounds: u64) -> Scale {
        Scale::covering(self.largest_gap * rounds as f64)
    }

    /// The scale of a sum of so many rounds' means.
    #[inline(always)]
    pub fn mean_scale(&self, rounds: u64) -> Scale {
        Scale::covering(self.largest_mean * rounds as f64)
    }

    /// The recorded rounds in each segment of the curve but the last: a power of two.
    pub fn segment_rounds(&self) -> usize {
        1 << (SEGMENT_TOTALS / (self.arms + 14)).max(1).ilog2()
    }

    /// Whether the totals of so many trials are compressed as they are recorded.
    pub fn compresses(&self, trials: u64) -> bool {
        self.rounds.len() as u64 * self.plain_bytes_per_round(trials) > MOST_PLAIN_BYTES
    }

    /// About the memory of the finished totals of so many trials.
    pub fn bytes(&self, trials: u64, is_compressed: bool) -> u64 {
        let compressed = 40 + trials.min(4000) / 32 + 3 * self.arms as u64;
        let per_round = if is_compressed { compressed } else { self.plain_bytes_per_round(trials) };
        self.rounds.len() as u64 * per_round + 128 * self.arms as u64
    }

    /// Estimates the memory of the segments that a group of trials has started but not finished. This applies
    /// where each segment is compressed once it is finished.
    pub fn unfinished_bytes(&self, simulation: &Simulation) -> u64 {
        let starts = self.rounds.iter().step_by(self.segment_rounds());
        let reached = |&round: &u64| {
            self.recorded_by(round + simulation.most_rounds_ahead(round)) - self.recorded_by(round)
        };
        let rounds = starts.map(reached).max().unwrap_or(0) + 2 * self.segment_rounds();
        rounds.min(self.rounds.len()) as u64 * self.plain_bytes_per_round(simulation.width() as u64)
    }

    /// How many of the measures that are taken have a column.
    pub fn columns(&self) -> usize {
        measures::all().take(self.measures).filter(|measure| measure.column.is_some()).count()
    }

    pub fn row_bytes(&self) -> u64 {
        (size_of::<f64>() * self.columns() + if self.detail { self.arms * size_of::<DetailRow>() } else { 0 })
            as u64
    }

    fn plain_bytes_per_round(&self, trials: u64) -> u64 {
        (size_of::<RoundTotals>() + 16 * self.arms) as u64 + 6 * trials.min(2048)
    }

    /// How many rounds up to `round` are recorded.
    pub fn recorded_by(&self, round: u64) -> usize {
        match self.rounds.get(round.wrapping_sub(1) as usize) {
            // Every round up to `round` is recorded. This is the case in which calls are most frequent.
            Some(&recorded) if recorded == round => round as usize,
            _ => self.rounds.partition_point(|&recorded| recorded <= round),
        }
    }
}
