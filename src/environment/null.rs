//! The environments in which a plan's false positives are counted.

use super::{Arms, Change, Environment, MeanAt, Rewards, Shape, Source, arms};
use itertools::Itertools;
use serde::Serialize;
use std::iter::once;

/// Makes every arm a copy of one, in each round of each trial.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Null {
    /// The arm that is copied.
    pub original: usize,
    /// Where there is one, only this copy is as good as the original, and the others are clearly worse.
    only_equal: Option<usize>,
    /// A worse arm's mirrored rewards are the original's times the scale, plus the shift.
    scale: f64,
    shift: f64,
}

impl Null {
    fn is_worse(self, arm: usize) -> bool {
        self.only_equal.is_some_and(|equal| arm != equal && arm != self.original)
    }

    /// An arm's mirrored mean or reward, given the original's.
    #[inline]
    pub fn copy(self, arm: usize, value: f64) -> f64 {
        if self.is_worse(arm) { self.scale * value + self.shift } else { value }
    }

    /// A worse arm of revenue pays as often as the original, in other amounts.
    pub fn shape(self, arm: usize, Shape { sd, value }: Shape, pays_amounts: bool) -> Shape {
        let scale = if pays_amounts && self.is_worse(arm) { self.scale } else { 1.0 };
        Shape { sd: scale * sd, value: scale * value }
    }
}

impl Environment {
    /// The one where every arm is like the control. With three arms or more, also the one where a single variant is.
    /// Without a control, the first arm that is always present stands in for it.
    pub fn nulls(&self) -> Vec<Self> {
        let (count, listed) = (self.arm_count(), self.listed_arms());
        let stays = |arm: &Arms| arm.is_present(self.horizon);
        let always_present = || arms::each(listed).position(|arm| arm.is_present(1) && stays(arm));
        let original = self.control.or_else(always_present).unwrap_or(0);
        let equal = arms::each(listed).positions(stays).chain(0..count).find(|&arm| arm != original);
        // Rewards that are not 0 must stay so, since a rule waits for some of those.
        let (scale, shift) = match self.rewards() {
            Rewards::Binary => (0.0, 0.0),
            Rewards::Unit => (0.25, 0.0),
            Rewards::Any if !self.model().1.never_negative => (1.0, -self.sd_of(original)),
            Rewards::Any => (if self.mirror().turns() { 4.0 } else { 0.25 }, 0.0),
        };
        let null = |only_equal| Self {
            source: self.source.copying(original),
            // Nothing is summed exactly here. Without the bound, sweeps of the variants share their nulls.
            mean_at: self.mean_at.clone().map(|mean_at| MeanAt { largest: f64::MAX, ..mean_at }),
            null: Some(Null { original, only_equal, scale, shift }),
            ..self.clone()
        };
        once(None).chain((count > 2).then_some(equal)).map(null).collect()
    }

    fn sd_of(&self, arm: usize) -> f64 {
        let given = arms::each(self.listed_arms()).nth(arm).map(|arm| arm.sd);
        given.filter(|&sd| sd > 0.0).unwrap_or_else(|| self.reward_sd())
    }
}

impl Source {
    /// Listed arms become like the `original`, but for when they are present. So a strategy knows the right prices.
    fn copying(&self, original: usize) -> Self {
        let Self::Arms { family, arms: first, changes, drift } = self else { return self.clone() };
        let copies = |phase: &[Arms]| {
            let like = *arms::each(phase).nth(original).expect("the original is an arm");
            arms::each(phase)
                .map(|&Arms { joins, leaves, .. }| Arms { count: 1, joins, leaves, ..like })
                .collect()
        };
        let changes = changes.iter().map(|change| Change { after: change.after, arms: copies(&change.arms) });
        Self::Arms { family, arms: copies(first), changes: changes.collect(), drift: *drift }
    }
}
