//! The variance of each arm's rewards, for the kinds that read it.

use super::ChangedArms;
use crate::environment::Rewards;
use crate::simd::math::max;
use crate::simd::{Grid, Row, gather, vectorized};
use crate::strategy::Forgetting;
use crate::strategy::agent::Setup;
use crate::strategy::kind::Reads;
use itertools::izip;

pub(super) enum Variances {
    Unread,
    /// The variance of 0s and 1s follows from their mean, so like arms tie exactly.
    Binary,
    Running(Grid<f64>),
}

#[inline(always)]
fn binary_variance(n: f64, mean: f64) -> f64 {
    if n > 0.0 { mean * (1.0 - mean) } else { 0.0 }
}

impl Variances {
    pub fn new(Setup { strategy, problem, lanes, .. }: &Setup) -> Self {
        match problem.rewards {
            _ if strategy.record().reads != Reads::MeansAndVariances => Self::Unread,
            Rewards::Binary if !matches!(strategy.forgetting(), Forgetting::StepSize(_)) => Self::Binary,
            _ => Self::Running(lanes.grid(0.0)),
        }
    }

    #[inline]
    pub fn get(&self, slot: usize, n: f64, mean: f64) -> f64 {
        if let Self::Running(variances) = self { variances[slot] } else { binary_variance(n, mean) }
    }

    /// Welford's update, from the new counts and means in `changed`. A `sign` of -1 takes rewards back.
    #[inline]
    pub fn update<'a>(
        &mut self,
        sign: f64,
        rewards: &Row<f64>,
        changed: &'a mut ChangedArms,
    ) -> &'a ChangedArms {
        if let Self::Running(variances) = self {
            for (reward, &slot, &n, mean) in
                izip!(&rewards[changed.lanes()], &*changed.slots, &*changed.n, &*changed.mean)
            {
                let (variance, before) = (&mut variances[slot as usize], n - sign);
                let moved = before * *variance / n + sign * (reward - mean) * (reward - mean) / before;
                *variance = if n > 1.0 + 1e-9 { max(moved, 0.0) } else { 0.0 };
            }
        }
        self.read(changed)
    }

    /// Fills in the variances of `changed`.
    #[inline]
    pub fn read<'a>(&self, changed: &'a mut ChangedArms) -> &'a ChangedArms {
        match self {
            Self::Unread => {}
            Self::Binary => vectorized!(changed.set, {
                for (variance, &n, &mean) in izip!(&mut *changed.variance, &*changed.n, &*changed.mean) {
                    *variance = binary_variance(n, mean);
                }
            }),
            Self::Running(variances) => {
                gather(variances, &changed.slots[..changed.width], &mut *changed.variance)
            }
        }
        changed
    }
}
