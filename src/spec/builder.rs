//! Building and changing a spec in Rust. Its keys become TOML, so they get a file's checks and leave the same record.

use super::node::{self, Node, alike};
use super::value::Attachment;
use super::{Overrides, Section, Spec, Value, Written};
use crate::error::{Error, Result, suggest};
use crate::strategy::{
    CUSTOM, ContextPolicy, ContextPolicyGroup, Factory, FalliblePolicy, FastPath, PolicyError, PolicyGroup,
    Trials, Usage, VectorPolicy,
};
use std::borrow::Cow;
use std::sync::Arc;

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

    /// The value of one of the study's keys.
    pub fn get(&self, key: &str) -> Option<Value> {
        let forced = self.overrides.clone().of_key(key).and_then(|value| *value);
        forced.map(Value::from).or_else(|| self.keys().get(key).cloned())
    }

    /// Sets one of the study's keys, such as `name`, `record` or `variables`, in place of any value that it has.
    pub fn set(self, key: &str, value: impl Into<Value>) -> Self {
        self.without_override(key).change(|keys| keys.set(key, value))
    }

    /// Leaves out one of the study's keys. `remove("strategy")` drops every strategy.
    pub fn remove(self, key: &str) -> Self {
        self.without_override(key).change(|keys| keys.remove(key))
    }

    /// Gives one of the spec's variables a single value, in place of those that it has.
    pub(crate) fn with_variable(self, name: &str, value: f64) -> Result<Self> {
        let text = self.text();
        let document = node::parse(&text).expect("text is checked when it is read");
        let entries = Node::root(&document, &text).peek("variables").and_then(|table| table.entries().ok());
        let variables = Vec::from_iter(entries.into_iter().flatten().map(|(node, _)| node));
        let Some(place) = variables.iter().find(|node| node.key == name).map(|node| node.place()) else {
            let advice = suggest(name, &Vec::from_iter(variables.iter().map(|node| node.key)));
            return Err(Error::Input(format!("`{name}` is not in the spec's [variables]: {advice}")));
        };
        // Editing the text keeps its lines for any message.
        let edited = format!("{}{}{}", &text[..place.start], Value::Float(value), &text[place.end..]);
        if matches!(self.written, Written::Text(_)) && node::parse(&edited).is_ok() {
            return Ok(Self { written: Written::Text(edited), ..self.clone() });
        }
        let variables =
            self.get("variables").and_then(|table| table.as_section().cloned()).unwrap_or_default();
        Ok(self.clone().set("variables", variables.set(name, value)))
    }

    /// Adds an environment.
    pub fn environment(self, keys: impl Into<Section>) -> Self {
        self.change_list("environment", |list| list.push(keys.into().into()))
    }

    /// Adds a strategy.
    pub fn strategy(self, keys: impl Into<Section>) -> Self {
        self.change_list("strategy", |list| list.push(keys.into().into()))
    }

    /// Replaces each environment with what `change` makes of it.
    pub fn map_environments(self, change: impl FnMut(Section) -> Section) -> Self {
        self.change_list("environment", |list| map_sections(list, change))
    }

    /// Replaces each strategy with what `change` makes of it.
    pub fn map_strategies(self, change: impl FnMut(Section) -> Section) -> Self {
        self.change_list("strategy", |list| map_sections(list, change))
    }

    /// Adds a strategy of your own: a [`Policy`](crate::Policy) or a [`FalliblePolicy`]. `make` gets the number
    /// of arms and the horizon, for each trial.
    pub fn custom<P: FalliblePolicy + 'static>(
        self,
        name: &str,
        make: impl Fn(usize, u64) -> P + Send + Sync + 'static,
    ) -> Self {
        self.custom_with(name, Section::new(), make)
    }

    /// As [`Spec::custom`], with `environments` or keys that strategies share, such as `min_share`.
    pub fn custom_with<P: FalliblePolicy + 'static>(
        self,
        name: &str,
        keys: Section,
        make: impl Fn(usize, u64) -> P + Send + Sync + 'static,
    ) -> Self {
        self.custom_vector(name, keys, move |trials| Ok(PolicyGroup::new(trials, &make)))
    }

    /// As [`Spec::custom_with`], for a policy that reads the context. `make` gets the number of arms, the horizon and the
    /// number of features.
    pub fn custom_in_context<P: ContextPolicy + 'static>(
        self,
        name: &str,
        keys: Section,
        make: impl Fn(usize, u64, usize) -> P + Send + Sync + 'static,
    ) -> Self {
        self.custom_vector(name, keys.set("context", true), move |trials| {
            Ok(ContextPolicyGroup::new(trials, &make))
        })
    }

    /// As [`Spec::custom_with`], for a policy that plays many trials at once.
    pub fn custom_vector<P: VectorPolicy + 'static>(
        self,
        name: &str,
        mut keys: Section,
        make: impl Fn(Trials) -> Result<P, PolicyError> + Send + Sync + 'static,
    ) -> Self {
        keys.attachment = Some(Attachment::Policy(Arc::new(move |trials| Ok(Box::new(make(trials)?)))));
        self.strategy(keys.set("kind", CUSTOM.name).set("name", name))
    }

    /// Its strategies of your own, by their names.
    pub(crate) fn policies(&self) -> Vec<(String, Factory)> {
        let policy = |value: &Value| match value.as_section()? {
            keys @ Section { attachment: Some(Attachment::Policy(factory)), .. } => {
                Some((keys.get("name")?.as_str()?.trim().to_owned(), factory.clone()))
            }
            _ => None,
        };
        self.keys().get("strategy").map_or(&[][..], Value::items).iter().filter_map(policy).collect()
    }

    /// Forces a fast path on or off, to check it or to time it. This may move seeded values, but not their
    /// distribution.
    pub fn fast_path(mut self, path: FastPath, usage: Usage) -> Self {
        self.fast_paths.insert(path, usage);
        self
    }

    fn keys(&self) -> Cow<'_, Section> {
        match &self.written {
            Written::Keys(keys) => Cow::Borrowed(keys),
            Written::Text(text) => {
                let document = node::parse(text).expect("text is checked when it is read");
                Cow::Owned(Value::read(Node::root(&document, text)).as_section().cloned().unwrap_or_default())
            }
        }
    }

    fn change(mut self, change: impl FnOnce(Section) -> Section) -> Self {
        let keys = match self.written {
            Written::Keys(keys) => keys,
            Written::Text(_) => self.keys().into_owned(),
        };
        self.written = Written::Keys(change(keys));
        self
    }

    fn change_list(self, key: &str, change: impl FnOnce(&mut Vec<Value>)) -> Self {
        self.change(|mut keys| {
            change(keys.list_mut(key));
            keys
        })
    }

    fn without_override(mut self, key: &str) -> Self {
        self.overrides.of_key(key).map(Option::take);
        self
    }
}

impl Overrides {
    pub(super) fn of_key(&mut self, key: &str) -> Option<&mut Option<u64>> {
        let named = [("seed", &mut self.seed), ("trials", &mut self.trials), ("horizon", &mut self.horizon)];
        named.into_iter().find(|(name, _)| alike(key, name)).map(|(_, value)| value)
    }
}

fn map_sections(list: &mut [Value], mut change: impl FnMut(Section) -> Section) {
    for value in list {
        if let Value::Section(section) = value {
            *section = change(std::mem::take(section));
        }
    }
}
