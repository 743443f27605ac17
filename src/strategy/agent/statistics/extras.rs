//! What some kinds read of each arm's rewards besides their number and sum: their variance, or how many were not 0.

use super::ChangedArms;
use crate::environment::Rewards;
use crate::simd::math::max;
use crate::simd::{Grid, Row, gather, vectorized};
use crate::strategy::Forgetting;
use crate::strategy::agent::Setup;
use crate::strategy::kind::Reads;
use itertools::izip;

pub(super) enum Extras {
    Unread,
    /// The variance of 0s and 1s follows from their mean, so like arms tie exactly.
    BinaryVariances,
    Variances(Grid<f64>),
    /// `zero` is a reward of 0 as the strategy learns it, which is mirrored.
    Payments {
        counts: Grid<f64>,
        zero: f64,
    },
}

#[inline(always)]
fn binary_variance(n: f64, mean: f64) -> f64 {
    if n > 0.0 { mean * (1.0 - mean) } else { 0.0 }
}

impl Extras {
    pub fn new(Setup { strategy, problem, lanes, .. }: &Setup) -> Self {
        let has_step_size = matches!(strategy.forgetting(), Forgetting::StepSize(_));
        match strategy.record().reads {
            Reads::MeansAndVariances if problem.rewards == Rewards::Binary && !has_step_size => {
                Self::BinaryVariances
            }
            Reads::MeansAndVariances => Self::Variances(lanes.grid(0.0)),
            Reads::Payments => Self::Payments { counts: lanes.grid(0.0), zero: problem.mirror.of(0.0) },
            Reads::Means | Reads::Successes | Reads::Rewards | Reads::MeansOnce | Reads::Phases => {
                Self::Unread
            }
        }
    }

    /// A slot's variance, and its number of rewards that were not 0.
    #[inline]
    pub fn get(&self, slot: usize, n: f64, mean: f64) -> (f64, f64) {
        match self {
            Self::Variances(variances) => (variances[slot], 0.0),
            Self::Payments { counts, .. } => (0.0, counts[slot]),
            Self::Unread | Self::BinaryVariances => (binary_variance(n, mean), 0.0),
        }
    }

    /// Adds a reward in each lane where it is not NaN, given the new counts and means in `changed`. A `sign` of -1
    /// takes the rewards back.
    #[inline]
    pub fn update<'a>(
        &mut self,
        sign: f64,
        rewards: &Row<f64>,
        changed: &'a mut ChangedArms,
    ) -> &'a ChangedArms {
        if matches!(self, Self::Variances(_) | Self::Payments { .. }) {
            for lane in changed.lanes().filter(|&lane| !rewards[lane].is_nan()) {
                self.add(changed.slots[lane] as usize, sign, rewards[lane], changed.n[lane], || {
                    changed.mean[lane]
                });
            }
        }
        self.read(changed)
    }

    /// The same for one reward, given its slot's new count and mean.
    #[inline(always)]
    pub fn add(&mut self, slot: usize, sign: f64, reward: f64, n: f64, mean: impl FnOnce() -> f64) {
        match self {
            // Welford's update.
            Self::Variances(variances) => {
                let (before, distance) = (n - sign, reward - mean());
                let moved = before * variances[slot] / n + sign * distance * distance / before;
                variances[slot] = if n > 1.0 + 1e-9 { max(moved, 0.0) } else { 0.0 };
            }
            Self::Payments { counts, zero } if reward != *zero => counts[slot] += sign,
            Self::Payments { .. } | Self::Unread | Self::BinaryVariances => {}
        }
    }

    /// Puts a `reward` in the place of a 0 that now has this `weight`, given the slot's count and its new mean.
    pub fn correct(&mut self, slot: usize, reward: f64, weight: f64, n: f64, mean: f64) {
        match self {
            Self::Variances(variances) => {
                let rise = weight * reward / n;
                variances[slot] = max(variances[slot] + rise * (reward - 2.0 * mean + rise), 0.0);
            }
            Self::Payments { counts, .. } => counts[slot] += weight,
            Self::Unread | Self::BinaryVariances => {}
        }
    }

    pub fn clear(&mut self, slot: usize) {
        if let Self::Variances(values) | Self::Payments { counts: values, .. } = self {
            values[slot] = 0.0;
        }
    }

    /// Each slot's number of rewards that were not 0, if it is kept.
    pub fn payments(&mut self) -> &mut [f64] {
        if let Self::Payments { counts, .. } = self { counts } else { &mut [] }
    }

    /// Fills in the extras of `changed`.
    #[inline]
    pub fn read<'a>(&self, changed: &'a mut ChangedArms) -> &'a ChangedArms {
        match self {
            Self::Unread => {}
            Self::BinaryVariances => vectorized!(changed.set, {
                for (variance, &n, &mean) in izip!(&mut *changed.variance, &*changed.n, &*changed.mean) {
                    *variance = binary_variance(n, mean);
                }
            }),
            Self::Variances(variances) => {
                gather(variances, &changed.slots[..changed.width], &mut *changed.variance)
            }
            Self::Payments { counts, .. } => {
                gather(counts, &changed.slots[..changed.width], &mut *changed.payments)
            }
        }
        changed
    }
}
