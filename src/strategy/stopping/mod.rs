//! Stopping a trial once an arm is declared the winner. Each stopping rule is one file with one record.

mod chance;
mod looks;

pub use looks::Decision;
pub(super) use looks::Looks;

use super::Fallback::Unset;
use super::agent::Setup;
use super::shared::WHEN_OVERRULED;
use super::{Domain, Parameter, Problem, SettingError, Strategy, Tally};
use crate::expression::Bounds;
use crate::random::Stream;
use itertools::Itertools;

/// The first is the default.
static RULES: &[&StoppingRule] = &[&chance::RULE];

/// One way to declare a winner. The spec's checks, `regret strategies` and the docs all read this record.
pub struct StoppingRule {
    /// Its value of `stop_rule`.
    name: &'static str,
    parameters: &'static [Parameter],
    /// When it declares a winner, as the words that follow "once".
    pub condition: fn(&Strategy) -> String,
    /// What a reader of the report must know about it.
    pub method: &'static str,
    /// Checks the rule's keys against the problem.
    check: fn(&Strategy, &Problem) -> Result<(), SettingError>,
    build: fn(&Setup) -> Box<dyn Criterion>,
}

/// A stopping rule at work on a group of trials.
trait Criterion {
    /// The winner in one lane, if its tallies show one. A tie goes by `ties`, or without it to the first arm.
    fn winner(&mut self, lane: usize, tallies: &[Tally], ties: Option<&mut Stream>) -> Option<usize>;
}

static STOP_RULE: Parameter = Parameter::new(
    "stop_rule",
    Domain::Word(|| RULES.iter().map(|rule| rule.name).collect()),
    Unset("\"chance\", with `stop_at`"),
    "How a winner is declared. The trial then stops, and plays that arm to the horizon. No winner is declared \
    until every arm has been tried.",
)
.keeping(WHEN_OVERRULED);
static STOP_AFTER: Parameter = Parameter::number(
    "stop_after",
    Bounds::COUNT,
    Unset("0"),
    "The first round after which the trial may stop.",
)
.keeping(WHEN_OVERRULED);
static STOP_EVERY: Parameter = Parameter::number(
    "stop_every",
    Bounds::ROUNDS,
    Unset("`batch`, if that is above 1"),
    "The rounds between looks at whether to stop. It is required where `batch` is 1.",
)
.keeping(WHEN_OVERRULED);

/// The keys of all the rules. Rules may share one.
pub(super) fn keys() -> impl Iterator<Item = &'static Parameter> {
    let of_rules = RULES.iter().flat_map(|rule| rule.parameters).dedup_by(|a, b| a.name == b.name);
    of_rules.chain([&STOP_RULE, &STOP_AFTER, &STOP_EVERY])
}

impl Strategy {
    pub fn stops(&self) -> bool {
        self.stopping_rule().is_some()
    }

    /// The rule that `stop_rule` names, or else the default one if any of its keys is given.
    pub fn stopping_rule(&self) -> Option<&'static StoppingRule> {
        let named = RULES.iter().find(|rule| rule.name == self.text(STOP_RULE.name));
        named.or(RULES.first().filter(|rule| rule.parameters.iter().any(|key| self.has(key.name)))).copied()
    }
}

pub(super) fn complete(strategy: &mut Strategy, problem: &Problem) -> Result<(), SettingError> {
    let Some(rule) = strategy.stopping_rule() else {
        return match keys().find(|key| strategy.has(key.name)) {
            Some(key) => {
                SettingError::at(key.name, format!("`{}` means nothing without `stop_at`", key.name))
            }
            None => Ok(()),
        };
    };
    (rule.check)(strategy, problem)?;
    if problem.batch == 1 && !strategy.has(STOP_EVERY.name) {
        let given = keys().find(|key| strategy.has(key.name)).unwrap_or(&STOP_RULE);
        return SettingError::at(
            given.name,
            "say how often to look: add `stop_every`, or `batch` to the environment",
        );
    }
    strategy.set_default(STOP_EVERY.name, problem.batch as f64);
    strategy.set_default(STOP_AFTER.name, 0.0);
    Ok(())
}
