//! What is kept of a set of trials: integer totals, which merge exactly, and a row for each trial.

mod curve;
mod histogram;
mod layout;
mod recorder;
mod sum;

pub use curve::{CurveTotals, RoundTotals};
pub use layout::TotalsLayout;
pub use recorder::record;
pub use sum::{Scale, Sum};

use super::measures::MeasureTotal;
use crate::strategy::FastPath;
use curve::Segment;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// Aggregates over some trials of one cell.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Totals {
    pub trials: u64,
    pub curve: Vec<Segment>,
    pub arms: Vec<Arm>,
    /// One for each measure that is taken.
    pub measures: Vec<MeasureTotal>,
    /// Those that any of the trials took.
    pub fast_paths: BTreeSet<FastPath>,
}

/// One arm's totals at the horizon.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Arm {
    /// Left at 0 where the means are fixed.
    pub mean: Sum,
    pub pulls_squared: u128,
    pub picks: u64,
    pub error: Errors,
}

/// Observed means minus true ones, over the trials that have an observation.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Errors {
    sum: Sum,
    count: u64,
}

/// The rows of some trials, in order.
#[derive(Default, Serialize, Deserialize)]
pub struct Rows {
    /// A column for each measure that is taken, and that the table of trials has.
    pub measures: Vec<Vec<f64>>,
    /// By trial and then arm; empty unless the study asks for detail.
    pub detail: Vec<DetailRow>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct DetailRow {
    pub mean: f64,
    pub pulls: u64,
    pub reward: f64,
}

impl Totals {
    /// Adds other trials of the same cell. The default stands for no trials.
    pub fn merge(&mut self, other: Self) {
        if self.trials == 0 {
            *self = other;
            return;
        }
        self.trials += other.trials;
        self.curve.iter_mut().zip(other.curve).for_each(|(ours, theirs)| ours.merge(theirs));
        for (ours, theirs) in self.arms.iter_mut().zip(&other.arms) {
            ours.mean += theirs.mean;
            ours.pulls_squared += theirs.pulls_squared;
            ours.picks += theirs.picks;
            ours.error.merge(theirs.error);
        }
        self.measures.iter_mut().zip(&other.measures).for_each(|(ours, theirs)| ours.merge(theirs));
        self.fast_paths.extend(other.fast_paths);
    }

    /// The memory that this holds.
    pub fn bytes(&self) -> usize {
        self.curve.iter().map(Segment::bytes).sum::<usize>()
            + size_of_val(&*self.arms)
            + size_of_val(&*self.measures)
    }
}

impl Errors {
    fn merge(&mut self, other: Self) {
        self.sum += other.sum;
        self.count += other.count;
    }

    pub fn bias(self, scale: Scale) -> Option<f64> {
        (self.count > 0).then(|| self.sum.mean(self.count, scale))
    }
}

impl Rows {
    fn append(&mut self, later: Self) {
        if self.measures.is_empty() {
            *self = later;
            return;
        }
        self.measures.iter_mut().zip(later.measures).for_each(|(ours, theirs)| ours.extend(theirs));
        self.detail.extend(later.detail);
    }
    pub fn bytes(&self) -> usize {
        self.measures.iter().map(|column| size_of_val(&**column)).sum::<usize>() + size_of_val(&*self.detail)
    }
}
