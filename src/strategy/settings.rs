//! A strategy with its numbers.

use super::kind::Reads;
use super::{
    CUSTOM, Domain, Factory, Fallback, Kind, Parameter, Problem, Setting, Threshold, family, kinds, restart,
    shared,
};
use crate::environment::Rewards;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

/// Why a strategy cannot be played, and the key to point at.
#[derive(Debug)]
pub struct SettingError {
    pub key: &'static str,
    pub message: String,
}

impl SettingError {
    pub(super) fn at<T>(key: &'static str, message: impl Into<String>) -> Result<T, Self> {
        Err(Self { key, message: message.into() })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Strategy {
    pub kind: String,
    /// With the defaults filled in.
    pub settings: BTreeMap<String, Setting>,
    /// The spec's variables that a formula mentions.
    pub variables: BTreeMap<String, f64>,
    #[serde(skip)]
    pub factory: Option<Factory>,
    #[serde(skip)]
    pub(super) threshold: Threshold,
}

impl Strategy {
    /// Fills in the defaults, and checks the keys against each other and the problem. `sd` is the rewards'.
    /// Each key must be one of the kind's, with a value in its domain.
    pub fn new(
        kind: &'static Kind,
        settings: BTreeMap<String, Setting>,
        variables: BTreeMap<String, f64>,
        problem: &Problem,
        sd: f64,
    ) -> Result<Self, SettingError> {
        let name = kind.name;
        let mut strategy =
            Self { kind: name.into(), settings, variables, factory: None, threshold: Threshold::default() };
        family::complete(&mut strategy, problem)?;
        let kind = strategy.record();
        if kind.unit_rewards && problem.rewards == Rewards::Any {
            let (key, fix) = match kind.families {
                [] => ("kind", "`thompson`, `ucb1` and `epsilon-greedy` take any rewards"),
                _ => ("family", "leave `family` out, and the one that fits is used"),
            };
            return SettingError::at(
                key,
                format!("this `{name}` needs rewards from 0 to 1, and these can be outside: {fix}"),
            );
        }
        shared::complete(&mut strategy, problem)?;
        restart::complete(&mut strategy, problem, sd)?;
        for key in kind.parameters.iter().filter(|key| matches!(key.default, Fallback::Required)) {
            if !strategy.settings.contains_key(key.name) {
                return SettingError::at("kind", format!("`{name}` needs `{}`. {}", key.name, key.help));
            }
        }
        (kind.complete)(&mut strategy, problem)?;
        for key in kind.keys() {
            let default = match key.default {
                Fallback::Number(number) => Setting::Number(number),
                Fallback::Scaled(number, _) => {
                    Setting::Number(key.scaled_default(problem.rewards, sd).unwrap_or(number))
                }
                Fallback::RewardSd => Setting::Number(sd),
                Fallback::Flag(flag) => Setting::Flag(flag),
                Fallback::Word(word) => Setting::Text(word.into()),
                Fallback::Required | Fallback::Unset(_) => continue,
            };
            strategy.settings.entry(key.name.into()).or_insert(default);
        }
        Ok(strategy)
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        if let Some(&Setting::Number(number)) = self.settings.get(key) { Some(number) } else { None }
    }

    /// The value of a number that is required or has a default.
    pub(super) fn value(&self, key: &str) -> f64 {
        self.number(key).expect("defaults are filled in")
    }

    pub(super) fn text(&self, key: &str) -> &str {
        if let Some(Setting::Text(text)) = self.settings.get(key) { text } else { "" }
    }

    pub fn set_default(&mut self, key: &str, number: f64) {
        self.settings.entry(key.into()).or_insert(Setting::Number(number));
    }

    /// Its kind, or that kind's variant for its family.
    pub fn record(&self) -> &'static Kind {
        let kind = kinds::kind(&self.kind).unwrap_or(&CUSTOM);
        kind.variant(self.model()).unwrap_or(kind)
    }

    /// A kind, key or word that this release does not have, in a strategy that was stored.
    pub fn unknown_name(&self) -> Option<&str> {
        let is_known = |name: &&String| self.record().keys().any(|key| key.name == *name);
        let kind = (self.record().name != self.kind).then_some(&self.kind);
        let key = kind.or(self.settings.keys().find(|name| !is_known(name))).map(String::as_str);
        let is_unknown_word = |key: &&Parameter| matches!(key.domain, Domain::Word(words) if !words().contains(&self.text(key.name)));
        key.or_else(|| self.parameters().find(is_unknown_word).map(|key| self.text(key.name)))
    }

    /// About the most memory that the rule keeps for one arm of one trial.
    pub fn bytes_per_arm(&self) -> u64 {
        (self.record().bytes_per_arm)(self) + self.detector_bytes()
    }

    /// The same for each reward that it has learnt.
    pub fn bytes_per_reward(&self, problem: &Problem) -> u64 {
        (self.record().bytes_per_reward)(problem)
    }

    /// Whether its rule settles on one arm by itself.
    pub fn commits(&self) -> bool {
        matches!(self.record().reads, Reads::MeansOnce | Reads::Phases)
    }

    /// Whether it can settle on one arm, in either way.
    pub fn decides(&self) -> bool {
        self.commits() || self.stops()
    }

    pub fn is_custom(&self) -> bool {
        self.kind == CUSTOM.name
    }

    /// Whether it is a program's own, and was read back from a folder.
    pub fn lacks_code(&self) -> bool {
        self.is_custom() && self.factory.is_none()
    }

    /// Each arm's Beta prior, in the user's numbers.
    pub fn priors(&self, arms: usize) -> Vec<[f64; 2]> {
        match self.settings.get("priors") {
            Some(Setting::Pairs(pairs)) => pairs.clone(),
            _ => vec![["prior_alpha", "prior_beta"].map(|key| self.number(key).unwrap_or(1.0)); arms],
        }
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.settings.contains_key(key)
    }

    /// The keys that it has a value for.
    pub(super) fn parameters(&self) -> impl Iterator<Item = &'static Parameter> {
        self.record().keys().filter(|key| self.has(key.name))
    }

    /// The rule in words, with its numbers filled in.
    pub fn describe(&self, problem: &Problem) -> String {
        let kind = self.record();
        let own_rule = kind.other_rule.filter(|(key, _)| self.has(key)).map_or(kind.rule, |(_, rule)| rule);
        let mut rule = format!("Pulls {own_rule}");
        let mut others: Vec<String> =
            self.variables.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        for key in kind.keys() {
            let (hole, setting) = (format!("{{{}}}", key.name), self.settings.get(key.name));
            let is_own = kind.parameters.iter().any(|own| own.name == key.name);
            let is_idle =
                !is_own && (setting == Some(&Setting::Number(0.0)) || self.text(key.name) == "random");
            match setting {
                Some(setting) if rule.contains(&hole) => rule = rule.replace(&hole, &setting.to_string()),
                Some(Setting::Pairs(shares)) if matches!(key.domain, Domain::Shares) => others.push(
                    shares.iter().map(|[arm, share]| format!("a share of {share} for arm {arm}")).join(", "),
                ),
                Some(parts) if matches!(key.domain, Domain::Parts) => others.push(parts.to_string()),
                Some(setting) if !is_idle => others.push(format!("{} = {setting}", key.name)),
                _ => rule = rule.replace(&hole, key.name),
            }
        }
        let sizes = [("K", problem.arms as u64), ("T", problem.horizon)];
        let is_used = |(symbol, _): &(&str, u64)| {
            own_rule.split(|c: char| !c.is_alphabetic()).any(|word| word == *symbol)
        };
        others.extend(sizes.into_iter().filter(is_used).map(|(symbol, size)| format!("{symbol} = {size}")));
        let rule = if others.is_empty() {
            format!("{rule}.")
        } else {
            format!("{rule}; with {}.", others.join(", "))
        };
        if problem.mirror.turns() { rule + " Lower is better, so the rule is turned round." } else { rule }
    }
}

impl fmt::Debug for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {:?} {:?}", self.kind, self.settings, self.variables)
    }
}
