//! What a strategy makes of contexts: the key `per_segment`, and the keys that contexts exclude.

use super::Fallback::Unset;
use super::shared::WHEN_OVERRULED;
use super::{Domain, Parameter, Problem, Setting, SettingError, Strategy};
use crate::environment::Arrival;

pub(super) static PER_SEGMENT: Parameter = Parameter::new(
    "per_segment",
    Domain::Flag,
    Unset("false"),
    "Whether each [segment](contexts.md#segments) has a copy of the strategy to itself.",
)
.keeping(WHEN_OVERRULED);

impl Strategy {
    pub fn is_per_segment(&self) -> bool {
        self.has(PER_SEGMENT.name)
    }

    /// Whether its rule is given the features of each round.
    pub fn reads_features(&self) -> bool {
        (self.record().reads_features)(self)
    }

    /// Whether its choice can depend on the context.
    pub fn sees_contexts(&self) -> bool {
        self.is_per_segment() || self.reads_features()
    }

    /// About the memory that a rule which reads features keeps for one trial.
    pub fn model_bytes(&self, problem: &Problem) -> u64 {
        let (models, dimension) =
            (if problem.features.is_per_arm { 1 } else { problem.arms }, problem.features.dimension);
        let numbers = problem.features.size() + models * dimension * (dimension + 5) / 2;
        if self.reads_features() { 8 * numbers as u64 } else { 0 }
    }
}

/// Checks `per_segment`, and drops it where it changes nothing.
pub(super) fn complete(strategy: &mut Strategy, problem: &Problem) -> Result<(), SettingError> {
    let key = PER_SEGMENT.name;
    let is_given = strategy.settings.remove(key) == Some(Setting::Flag(true));
    if is_given && problem.segments > 1 {
        strategy.settings.insert(key.into(), Setting::Flag(true));
    }
    if is_given && problem.has_contexts && problem.segments == 1 {
        SettingError::at(
            key,
            "`per_segment` needs segments: to read these features, use `lin-thompson` or `lin-ucb`",
        )
    } else if strategy.is_per_segment() && problem.arrival == Arrival::AsCorrections {
        SettingError::at(key, "`per_segment` needs pending = \"hidden\"")
    } else if strategy.is_per_segment() && strategy.has("block") {
        SettingError::at(
            key,
            "a policy that plays a block of trials cannot be copied: let it read the context instead",
        )
    } else if problem.has_contexts && (strategy.stops() || strategy.drops_arms()) {
        SettingError::at(
            "stop_rule",
            "a stopping rule judges each arm by one mean, so it cannot go with contexts",
        )
    } else {
        Ok(())
    }
}
