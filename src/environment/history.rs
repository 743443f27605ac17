//! What the arms were worth in the rounds so far, against which a decision is judged.

use crate::random::Lanes;
use crate::simd::{Grid, InstructionSet, vectorized};
use itertools::izip;

pub struct History {
    set: InstructionSet,
    width: usize,
    control: Option<usize>,
    /// The rounds that are in the sums.
    start: u64,
    end: u64,
    /// Each slot's means. They start again when an arm joins, so that arms are compared over the same rounds.
    sums: Grid<f64>,
    /// The regret of always pulling the control, from the first round.
    control_regret: Grid<f64>,
}

/// The means that have held since the history's end, and each lane's best.
#[derive(Clone, Copy)]
pub struct Current<'a> {
    pub means: &'a [f64],
    pub best: &'a [f64],
}

impl History {
    pub fn new(lanes: &Lanes, control: Option<usize>) -> Self {
        Self {
            set: lanes.set,
            width: lanes.width,
            control,
            start: 0,
            end: 0,
            sums: lanes.grid(0.0),
            control_regret: lanes.row(0.0),
        }
    }

    /// Adds the rounds up to `round`.
    pub fn extend(&mut self, round: u64, Current { means, best }: Current) {
        let rounds = (round - std::mem::replace(&mut self.end, round)) as f64;
        let of_control = self.control.map_or(&[][..], |control| &means[control * self.width..]);
        vectorized!(self.set, {
            izip!(&mut *self.sums, means).for_each(|(sum, mean)| *sum += rounds * mean);
            izip!(&mut *self.control_regret, best, of_control)
                .for_each(|(sum, best, mean)| *sum += rounds * (best - mean));
        });
    }

    pub fn restart(&mut self) {
        self.start = self.end;
        self.sums.fill(0.0);
    }

    /// How far an arm's average mean up to `round` is above the control's, or without one the best other arm's.
    pub fn lead(&self, lane: usize, arm: usize, round: u64, present: &[u32], current: Current) -> f64 {
        let average = |arm: usize| {
            let (slot, rounds) = (arm * self.width + lane, round.saturating_sub(self.end));
            let earlier = (self.end - self.start) as f64;
            // Means that never moved are not rounded.
            if earlier == 0.0 {
                current.means[slot]
            } else {
                (self.sums[slot] + rounds as f64 * current.means[slot]) / (earlier + rounds as f64)
            }
        };
        let others = present.iter().map(|&other| other as usize).filter(|&other| other != arm);
        average(arm) - self.control.map_or_else(|| others.map(average).fold(f64::MIN, f64::max), average)
    }

    pub fn control_regret(&self, lane: usize, round: u64, Current { means, best }: Current) -> Option<f64> {
        let gap = best[lane] - means[self.control? * self.width + lane];
        Some(self.control_regret[lane] + (round - self.end) as f64 * gap)
    }
}
