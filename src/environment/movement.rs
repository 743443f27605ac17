//! How an environment changes within a trial.

use super::{Arms, Change, Environment, Source, arms};
use itertools::Itertools;

impl Environment {
    /// Whether what the arms are expected to pay, or which of them are present, changes within a trial.
    pub fn moves(&self) -> bool {
        // Every field is named, so that one added later has to be weighed here.
        let Self {
            source,
            mean_at,
            horizon: _,
            batch: _,
            delay: _,
            random_delay: _,
            pending: _,
            better: _,
            rounds_per_day: _,
            control: _,
            null: _,
        } = self;
        let source_moves = match source {
            Source::Arms { family: _, arms: _, changes, drift } => !changes.is_empty() || *drift > 0.0,
            Source::Sequence { .. } => true,
            Source::Table { .. } | Source::Log { .. } => false,
            Source::Segments(_) | Source::Linear(_) | Source::Classes { .. } => self.contexts_vary(),
        };
        source_moves || mean_at.is_some() || self.has_turnover()
    }

    /// The rounds after which `changes` gives some arms other rewards, each with those arms.
    pub fn changed_arms(&self) -> Vec<(u64, Vec<u32>)> {
        let differs = |(old, new): (&Arms, &Arms)| {
            new.mean.is_drawn() || (old.mean, old.sd, old.value) != (new.mean, new.sd, new.value)
        };
        let changed = |(old, change): (&[Arms], &Change)| {
            let arms = arms::each(old).zip(arms::each(&change.arms)).positions(differs);
            (change.after, arms.map(|arm| arm as u32).collect_vec())
        };
        self.phases().zip(self.changes()).map(changed).filter(|(_, arms)| !arms.is_empty()).collect()
    }

    /// Whether means move other than by `changes`.
    pub fn moves_gradually(&self) -> bool {
        self.mean_at.is_some() || self.drift() > 0.0 || matches!(self.source, Source::Sequence { .. })
    }

    /// Whether any arm joins or leaves.
    pub fn has_turnover(&self) -> bool {
        self.listed_arms().iter().any(|arms| arms.joins > 0 || arms.leaves.is_some())
    }

    /// The rounds after which arms join or leave, in order.
    pub fn turnovers(&self) -> Vec<u64> {
        let rounds = self.listed_arms().iter().flat_map(|arms| [Some(arms.joins), arms.leaves]).flatten();
        rounds.filter(|&round| round > 0).sorted_unstable().dedup().collect()
    }

    /// The arms that can be pulled in this round.
    pub fn present(&self, round: u64) -> Vec<u32> {
        match self.listed_arms() {
            [] => (0..self.arm_count() as u32).collect(),
            listed => {
                arms::each(listed).positions(|arm| arm.is_present(round)).map(|arm| arm as u32).collect()
            }
        }
    }

    /// About how many rounds pass between changes to the means or to the arms present.
    pub fn constant_rounds(&self) -> u64 {
        let spacing = |rounds: Vec<u64>| rounds.last().map(|last| last / rounds.len() as u64);
        // A few changes cost little, however early they come.
        let of_many = |rounds: Vec<u64>| spacing(Some(rounds).filter(|rounds| rounds.len() > 8)?);
        let changes = of_many(self.changes().iter().map(|change| change.after).collect());
        let spacings =
            [changes, of_many(self.turnovers()), self.mean_at_period(), (self.drift() > 0.0).then_some(1)];
        spacings.into_iter().flatten().min().unwrap_or(u64::MAX)
    }

    /// `mean_at` is constant within each run of so many rounds.
    pub(super) fn mean_at_period(&self) -> Option<u64> {
        let mean_at = self.mean_at.as_ref()?;
        let period = if mean_at.uses("day") { self.rounds_per_day } else { None };
        Some(if mean_at.uses("round") || mean_at.uses("age") { 1 } else { period.unwrap_or(u64::MAX) })
    }

    pub(super) fn changes(&self) -> &[Change] {
        if let Source::Arms { changes, .. } = &self.source { changes } else { &[] }
    }

    pub(super) fn drift(&self) -> f64 {
        if let Source::Arms { drift, .. } = self.source { drift } else { 0.0 }
    }

    /// Whether each trial draws means of its own, at the start or at a change.
    pub(super) fn has_drawn_means(&self) -> bool {
        matches!(&self.source, Source::Linear(linear) if linear.is_drawn())
            || self.phases().flatten().any(|arms| arms.mean.is_drawn())
    }

    pub(super) fn has_fixed_means(&self) -> bool {
        matches!(self.source, Source::Sequence { .. }) || !(self.has_drawn_means() || self.moves())
    }

    /// The arms at the start, and after each change that comes before the horizon.
    pub(super) fn phases(&self) -> impl Iterator<Item = &[Arms]> {
        let reached = self.changes().iter().filter(|change| change.after < self.horizon);
        std::iter::once(self.listed_arms()).chain(reached.map(|change| &change.arms[..]))
    }
}
