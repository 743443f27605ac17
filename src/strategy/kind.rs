//! The record that describes one kind of strategy.

use super::play::{Rule, Setup};
use super::shared::{self, SHARED};
use super::{Leaping, Objection, Parameter, Stage, Strategy};

/// One kind of strategy. The spec's checks, `regret strategies` and the docs all read this record.
pub struct Kind {
    pub name: &'static str,
    /// The arm that it pulls, in words, with each parameter's name in braces.
    pub rule: &'static str,
    pub source: &'static str,
    pub parameters: &'static [Parameter],
    /// The default of `warm_up`.
    pub warm_up: f64,
    /// Whether rewards must lie in [0, 1].
    pub unit_rewards: bool,
    /// What its label adds on rewards between 0 and 1, where the rule is not the one that its name suggests.
    pub fractional_variant: Option<&'static str>,
    pub(super) reads: Reads,
    /// Whether the rule gives its `chances`, so that a batch can be taken whole.
    pub(super) has_law: bool,
    /// Whether the rule gives `notes`, which wait with the rewards.
    pub(super) takes_notes: bool,
    /// Whether a round reads every one of so many arms.
    pub(super) searches: fn(usize) -> bool,
    pub(super) bytes_per_arm: fn(&Strategy) -> u64,
    /// Checks the settings against each other, and works out defaults that depend on the stage.
    pub(super) complete: fn(&mut Strategy, &Stage) -> Result<(), Objection>,
    pub(super) build: fn(&Setup) -> Box<dyn Rule>,
    pub(super) leaping: Option<Leaping>,
    /// For a rule that gives its `cue`: the last t at which singles choose as it does, on rewards of 0 or 1.
    pub(super) last_in_singles: Option<fn(&Strategy) -> u64>,
}

/// What a rule reads of the rewards learnt, which decides the shared keys that mean something to it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Reads {
    Means,
    MeansAndVariances,
    /// A reward between 0 and 1 counts as a success with that probability.
    Successes,
    /// Each reward as it comes, or none.
    Rewards,
    /// The means after a warm-up of its own.
    OneTest,
}

impl Kind {
    /// What most kinds have in common.
    pub(super) const fn new(name: &'static str, build: fn(&Setup) -> Box<dyn Rule>) -> Self {
        Self {
            name,
            rule: "",
            source: "",
            parameters: &[],
            warm_up: 1.0,
            unit_rewards: false,
            fractional_variant: None,
            reads: Reads::Means,
            has_law: true,
            takes_notes: false,
            searches: |_| true,
            bytes_per_arm: |_| 96,
            complete: |_, _| Ok(()),
            build,
            leaping: None,
            last_in_singles: None,
        }
    }

    /// Its own keys, and then the shared ones that it accepts.
    pub fn keys(&self) -> impl Iterator<Item = &'static Parameter> {
        use shared::{DISCOUNT, INITIAL, STEP_SIZE, WARM_UP, WINDOW};
        let refused: Vec<&Parameter> = match self.reads {
            Reads::Means | Reads::MeansAndVariances => vec![],
            Reads::Successes => vec![&INITIAL, &STEP_SIZE],
            Reads::Rewards => vec![&INITIAL, &STEP_SIZE, &DISCOUNT, &WINDOW],
            Reads::OneTest => vec![&INITIAL, &STEP_SIZE, &DISCOUNT, &WINDOW, &WARM_UP],
        };
        let accepted = move |key: &&Parameter| refused.iter().all(|refused| refused.name != key.name);
        self.parameters.iter().chain(SHARED.iter().copied().filter(accepted))
    }

    /// The rule, with the parameters' names in place.
    pub fn formula(&self) -> String {
        self.rule.replace(['{', '}'], "")
    }
}
