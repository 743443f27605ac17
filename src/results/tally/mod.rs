//! What is kept of a set of trials: integer totals, which merge exactly, and a row for each trial.

mod curve;
mod histogram;
mod layout;
mod recorder;
mod sum;

pub use curve::{Point, Points};
pub use layout::Layout;
pub use recorder::record;
pub use sum::{Scale, Sum};

use curve::Segment;
use serde::{Deserialize, Serialize};

/// Totals over some trials of one cell.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    pub trials: u64,
    pub curve: Vec<Segment>,
    pub arms: Vec<Arm>,
    pub right_picks: u64,
    pub simple_regret: Sum,
    pub pick_error: Errors,
    pub pick_error_squared: Sum,
    pub stops: u64,
    pub false_positives: u64,
    pub right_stops: u64,
    pub leapt: u128,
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
    pub trials: Vec<TrialRow>,
    /// By trial and then arm; empty unless the study asks for detail.
    pub detail: Vec<DetailRow>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct TrialRow {
    pub regret: f64,
    pub reward: f64,
    pub optimal_pulls: u64,
    pub pick: u64,
    pub simple_regret: f64,
    pub stop_round: Option<u64>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct DetailRow {
    pub mean: f64,
    pub pulls: u64,
    pub reward: f64,
}

impl Tally {
    /// Adds other trials of the same cell. The default tally is that of no trials.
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
        self.right_picks += other.right_picks;
        self.simple_regret += other.simple_regret;
        self.pick_error.merge(other.pick_error);
        self.pick_error_squared += other.pick_error_squared;
        self.stops += other.stops;
        self.false_positives += other.false_positives;
        self.right_stops += other.right_stops;
        self.leapt += other.leapt;
    }

    /// The memory that this holds.
    pub fn bytes(&self) -> usize {
        self.curve.iter().map(Segment::bytes).sum::<usize>() + size_of_val(&*self.arms)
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

    /// The standard error of the bias, given the total of the errors' squares.
    pub fn standard_error(self, squares: Sum, scale: Scale) -> Option<f64> {
        Some(self.sum.sd(squares, self.count, scale)? / (self.count as f64).sqrt())
    }
}

impl Rows {
    fn append(&mut self, later: Self) {
        if self.trials.is_empty() {
            *self = later;
            return;
        }
        self.trials.extend(later.trials);
        self.detail.extend(later.detail);
    }
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.trials) + size_of_val(&*self.detail)
    }
}
