//! The shape and the scales of a cell's tally.

use super::Scale;
use crate::spec::{Cell, Study};

/// What a tally's integers mean. It depends on the cell alone, so all of the cell's tallies share it.
pub struct Layout {
    pub rounds: Vec<u64>,
    pub arms: usize,
    pub detail: bool,
    pub fixed_means: Option<Vec<f64>>,
    /// The scale of an observed mean's error, which is not measured where means move.
    pub error: Option<Scale>,
    largest_gap: f64,
    largest_mean: f64,
}

impl Layout {
    pub fn new(study: &Study, cell: &Cell) -> Self {
        let environment = &cell.environment;
        let (low, high) = environment.mean_range();
        let largest_mean = low.abs().max(high.abs());
        // A stored study keeps no sd for its data, so this is the sd of Gaussian arms alone.
        let noise = environment.gaussian_sd().filter(|&sd| sd > 0.0).unwrap_or(1.0);
        Self {
            rounds: study.record.rounds(environment.horizon),
            arms: environment.arm_count(),
            detail: study.detail,
            fixed_means: environment.fixed_means(),
            error: (!environment.moves()).then(|| Scale::covering(noise.max(largest_mean))),
            largest_gap: high - low,
            largest_mean,
        }
    }

    /// The scale of a sum of so many rounds' gaps.
    #[inline(always)]
    pub fn gaps(&self, rounds: u64) -> Scale {
        Scale::covering(self.largest_gap * rounds as f64)
    }

    /// The scale of a sum of so many rounds' means.
    #[inline(always)]
    pub fn means(&self, rounds: u64) -> Scale {
        Scale::covering(self.largest_mean * rounds as f64)
    }

    /// How many rounds up to `round` are recorded.
    pub fn recorded_by(&self, round: u64) -> usize {
        match self.rounds.get(round.wrapping_sub(1) as usize) {
            // Every round so far is, which is when this is called most often.
            Some(&recorded) if recorded == round => round as usize,
            _ => self.rounds.partition_point(|&recorded| recorded <= round),
        }
    }
}
