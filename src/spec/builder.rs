//! Specs written in Rust. They become TOML, so they get the same checks and leave the same record.

use super::{Overrides, Spec};
use crate::strategy::{CUSTOM, Policy};
use std::sync::Arc;
use toml::Value;

/// The keys of one environment or strategy, or of a table inside one, as in a TOML spec.
///
/// A list of means converts to an environment's keys, and the name of a kind to a strategy's.
#[derive(Debug, Clone, Default)]
pub struct Section(toml::Table);

impl Section {
    /// No keys yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A strategy or an environment of this kind.
    pub fn kind(kind: &str) -> Self {
        Self::new().set("kind", kind)
    }

    /// An environment whose arms have these means.
    pub fn arms(means: impl Into<Vec<f64>>) -> Self {
        Self::new().set("arms", means.into())
    }

    /// Sets a key to a number, a flag, text, another section or a `Vec` of these.
    pub fn set(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.insert(key.to_owned(), value.into());
        self
    }

    /// One line for each key, with tables inline so that the lines can go under any header.
    fn lines(&self) -> String {
        self.0.iter().map(|(key, value)| format!("{} = {value}\n", toml_key(key))).collect()
    }
}

fn toml_key(key: &str) -> String {
    let is_bare = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_bare { key.to_owned() } else { Value::from(key).to_string() }
}

impl From<&str> for Section {
    fn from(kind: &str) -> Self {
        Self::kind(kind)
    }
}

impl From<Vec<f64>> for Section {
    fn from(means: Vec<f64>) -> Self {
        Self::arms(means)
    }
}

impl<const ARMS: usize> From<[f64; ARMS]> for Section {
    fn from(means: [f64; ARMS]) -> Self {
        Self::arms(means)
    }
}

impl From<Section> for Value {
    fn from(section: Section) -> Self {
        Self::Table(section.0)
    }
}

impl Spec {
    /// An empty spec. It needs trials, a horizon, an environment and a strategy.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the seed, as `--seed` does.
    pub fn seed(self, seed: u64) -> Self {
        self.with(Overrides { seed: Some(seed), ..Overrides::default() })
    }

    /// Sets the number of trials, as `--trials` does.
    pub fn trials(self, trials: u64) -> Self {
        self.with(Overrides { trials: Some(trials), ..Overrides::default() })
    }

    /// Sets the horizon of every environment, as `--horizon` does.
    pub fn horizon(self, horizon: u64) -> Self {
        self.with(Overrides { horizon: Some(horizon), ..Overrides::default() })
    }

    /// Adds a key of the study that it does not have yet, such as `name`, `record` or `variables`.
    pub fn set(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.text.insert_str(0, &Section::new().set(key, value).lines());
        self
    }

    /// Adds an environment.
    pub fn environment(self, keys: impl Into<Section>) -> Self {
        self.append("environment", &keys.into())
    }

    /// Adds a strategy.
    pub fn strategy(self, keys: impl Into<Section>) -> Self {
        self.append("strategy", &keys.into())
    }

    /// Adds a strategy of your own. `make` gets the number of arms and the horizon, for each trial.
    pub fn custom<P: Policy + 'static>(
        self,
        name: &str,
        make: impl Fn(usize, u64) -> P + Send + Sync + 'static,
    ) -> Self {
        self.custom_with(name, Section::new(), make)
    }

    /// As [`Spec::custom`], with `environments` or keys that strategies share, such as `min_share`.
    pub fn custom_with<P: Policy + 'static>(
        mut self,
        name: &str,
        keys: Section,
        make: impl Fn(usize, u64) -> P + Send + Sync + 'static,
    ) -> Self {
        self.factories
            .push((name.trim().to_owned(), Arc::new(move |arms, horizon| Box::new(make(arms, horizon)))));
        self.strategy(keys.set("kind", CUSTOM.name).set("name", name))
    }

    fn append(mut self, header: &str, keys: &Section) -> Self {
        self.text += &format!("\n[[{header}]]\n{}", keys.lines());
        self
    }
}
