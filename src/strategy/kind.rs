//! The record that describes one kind of strategy.

use super::agent::{Probabilities, Rule, Setup};
use super::restart;
use super::shared::{self, shared_keys};
use super::traffic::SHARES;
use super::{FastPath, LeapSupport, Parameter, Problem, SettingError, Strategy};

use crate::environment::Model;
use itertools::Itertools;

/// One kind of strategy. The spec's checks, `regret strategies` and the docs all read this record.
pub struct Kind {
    pub name: &'static str,
    /// The arm that it pulls, in words, with each parameter's name in braces.
    pub rule: &'static str,
    /// A key, and the rule of a strategy that has it.
    pub other_rule: Option<(&'static str, &'static str)>,
    pub source: &'static str,
    pub parameters: &'static [Parameter],
    /// The default of `warm_up`.
    pub warm_up: f64,
    /// Whether rewards must lie in [0, 1].
    pub unit_rewards: bool,
    /// What its label adds on rewards between 0 and 1, where the rule is not the one that its name suggests.
    pub fractional_variant: Option<&'static str>,
    /// The variants for the values of `family` other than `bernoulli`. Each has this kind's name.
    pub families: &'static [(Model, &'static Kind)],
    /// Whether a strategy of a kind with `families` has any use for one.
    pub(super) has_model: fn(&Strategy) -> bool,
    /// The stopping rule that it has unless the spec gives another.
    pub stop_rule: Option<&'static str>,
    /// Whether its choices depend on the rewards at all.
    pub(super) learns: bool,
    pub(super) reads: Reads,
    /// Whether the rule is given the features of each round.
    pub(super) reads_features: fn(&Strategy) -> bool,
    /// About the most memory that the rule keeps for one arm of one trial.
    pub(super) bytes_per_arm: fn(&Strategy) -> u64,
    /// The same for each reward that it has learnt.
    pub(super) bytes_per_reward: fn(&Problem) -> u64,
    /// Checks the settings against each other, and works out defaults that depend on the problem.
    pub(super) complete: fn(&mut Strategy, &Problem) -> Result<(), SettingError>,
    pub(super) builder: Builder,
    pub(super) leap: Option<LeapSupport>,
    /// The fast paths that the rule itself takes where its plan says so.
    pub(super) fast_paths: &'static [Offer],
}

/// Builds a rule for a group of trials.
pub type Build<R> = fn(&Setup) -> Box<R>;

#[derive(Clone, Copy)]
pub(super) enum Builder {
    Plain(Build<dyn Rule>),
    /// The rule can say how likely each choice is, so a batch can be drawn whole.
    WithProbabilities(Build<dyn Probabilities>),
}

/// A fast path, and the number of arms from which it pays.
pub(super) struct Offer {
    pub path: FastPath,
    pub least_arms: usize,
}

/// What a rule reads of the rewards learnt, which decides the shared keys that mean something to it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Reads {
    Means,
    MeansAndVariances,
    /// Counts of successes. A reward between 0 and 1 is a success with that probability.
    Successes,
    /// The sums, and how many rewards were not 0.
    Payments,
    /// Each reward as it comes, or none.
    Rewards,
    /// The means, once, after exploring in its own way.
    MeansOnce,
    /// The means at the end of each phase of a schedule.
    Phases,
}

impl Kind {
    /// A kind with no fast path, and otherwise with what most kinds have in common.
    pub(super) const fn new(name: &'static str, build: Build<dyn Rule>) -> Self {
        Self::built_by(name, Builder::Plain(build))
    }

    /// The same, for a rule that gives its probabilities.
    pub(super) const fn with_probabilities(name: &'static str, build: Build<dyn Probabilities>) -> Self {
        Self::built_by(name, Builder::WithProbabilities(build))
    }

    const fn built_by(name: &'static str, builder: Builder) -> Self {
        Self {
            name,
            rule: "",
            other_rule: None,
            source: "",
            parameters: &[],
            warm_up: 1.0,
            unit_rewards: false,
            fractional_variant: None,
            families: &[],
            has_model: |_| true,
            stop_rule: None,
            learns: true,
            reads: Reads::Means,
            reads_features: |_| false,
            bytes_per_arm: |_| 96,
            bytes_per_reward: |_| 0,
            complete: |_, _| Ok(()),
            builder,
            leap: None,
            fast_paths: &[],
        }
    }

    /// Its own keys, and then the shared ones that it accepts.
    pub fn keys(&self) -> impl Iterator<Item = &'static Parameter> {
        use shared::{DISCOUNT, INITIAL, STEP_SIZE, WARM_UP, WINDOW};
        let refused: Vec<&Parameter> = match self.reads {
            Reads::Means | Reads::MeansAndVariances => vec![],
            Reads::Successes | Reads::Payments => vec![&INITIAL, &STEP_SIZE],
            Reads::Rewards => vec![&INITIAL, &STEP_SIZE, &DISCOUNT, &WINDOW],
            Reads::MeansOnce | Reads::Phases => [&INITIAL, &STEP_SIZE, &DISCOUNT, &WINDOW, &WARM_UP, &SHARES]
                .into_iter()
                .chain(restart::keys())
                .collect(),
        };
        let accepted = move |key: &&Parameter| refused.iter().all(|refused| refused.name != key.name);
        self.parameters.iter().chain(shared_keys().filter(accepted))
    }

    /// The keys that any of its variants takes.
    pub fn keys_of_all_families(&self) -> impl Iterator<Item = &'static Parameter> {
        self.keys()
            .chain(self.families.iter().flat_map(|(_, variant)| variant.keys()))
            .unique_by(|key| key.name)
    }

    /// The rule, with the parameters' names in place.
    pub fn formula(&self) -> String {
        let other =
            self.other_rule.map_or(String::new(), |(key, rule)| format!(". With `{key}`, it pulls {rule}"));
        (self.rule.to_owned() + &other).replace(['{', '}'], "")
    }
}

impl Reads {
    /// Whether the rule keeps something of its own that the statistics could not give it again.
    pub fn has_memory(self) -> bool {
        matches!(self, Self::Rewards | Self::MeansOnce | Self::Phases)
    }
}

impl Offer {
    /// For a rule that does not read the order of the rewards, and takes any t from `RoundState::lane_t`.
    pub const UNEVEN_LANES: &[Self] = &[Self::always(FastPath::UnevenLanes)];
    pub const fn always(path: FastPath) -> Self {
        Self { path, least_arms: 0 }
    }
}
