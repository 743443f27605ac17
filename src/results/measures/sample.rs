//! One measure over many trials.

use super::Kept;
use crate::environment::Environment;
use crate::results::totals::{Scale, Sum, TotalsLayout};
use serde::{Deserialize, Serialize};

/// A measure's totals over some trials. They merge exactly, in any order.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct MeasureTotal {
    /// The total itself for [`Kept::Count`], and otherwise the number of values summed.
    count: u128,
    sum: Sum,
    squares: Sum,
}

/// A measure over all of a cell's trials.
pub struct Sample<'a> {
    pub environment: &'a Environment,
    pub trials: u64,
    pub total: MeasureTotal,
    pub scale: Option<Scale>,
    /// In any order, and without the trials that have none.
    pub values: Vec<f64>,
}

impl Kept {
    pub fn scale(self, layout: &TotalsLayout) -> Option<Scale> {
        match self {
            Self::Sum(scale) | Self::SumAndSquares(scale) => scale(layout),
            Self::Nothing | Self::Count | Self::Values => None,
        }
    }
}

impl MeasureTotal {
    #[inline]
    pub fn add(&mut self, value: f64, kept: Kept, scale: Option<Scale>) {
        if let Kept::Count = kept {
            self.count += u128::from(value as u64);
        }
        let Some(scale) = scale.filter(|_| !value.is_nan()) else { return };
        let term = scale.nearest(value);
        self.count += 1;
        self.sum += term;
        if let Kept::SumAndSquares(_) = kept {
            self.squares += term.squared();
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
    }
}

impl Sample<'_> {
    pub fn per_trial(&self) -> f64 {
        self.total.count as f64 / self.trials as f64
    }

    /// The standard error of that, for a measure that is 0 or 1.
    pub fn rate_error(&self) -> Option<f64> {
        let rate = self.per_trial();
        (self.trials > 1).then(|| (rate * (1.0 - rate) / (self.trials - 1) as f64).sqrt())
    }

    /// Over the trials that have a value.
    pub fn mean(&self) -> Option<f64> {
        let (MeasureTotal { count, sum, .. }, scale) = (self.total, self.scale?);
        (count > 0).then(|| sum.mean(count as u64, scale))
    }

    pub fn standard_error(&self) -> Option<f64> {
        let MeasureTotal { count, sum, squares } = self.total;
        Some(sum.sd(squares, count as u64, self.scale?)? / (count as f64).sqrt())
    }

    /// Interpolates between the two nearest trials. A trial with no value counts as larger than all others,
    /// so there is no quantile where too few have one.
    pub fn quantile(&mut self, share: f64) -> Option<f64> {
        let place = (self.trials - 1) as f64 * share;
        if place.ceil() as usize >= self.values.len() {
            return None;
        }
        let (_, &mut lower, above) = self.values.select_nth_unstable_by(place as usize, f64::total_cmp);
        let upper = above.iter().copied().reduce(f64::min).unwrap_or(lower);
        Some(place.fract() * (upper - lower) + lower)
    }
}
