//! The keys of a spec as Rust values, and as TOML.

use super::node::{Node, alike};
use crate::environment::data::Data;
use crate::strategy::Factory;
use itertools::Itertools;
use std::fmt;
use std::sync::Arc;
use toml::de::DeValue;

/// What a key of a spec can be set to. Numbers, flags, text, sections, and lists of those all convert to it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `true` or `false`.
    Flag(bool),
    /// A whole number.
    Integer(i128),
    /// Any other number.
    Float(f64),
    /// A word, a name or an expression.
    Text(String),
    /// A list, such as the arms or the values of a sweep.
    List(Vec<Value>),
    /// Keys of its own.
    Section(Section),
}

/// The keys of one environment or strategy, or of a table inside one, as in a TOML spec.
///
/// A list of means converts to an environment's keys, and the name of a kind to a strategy's.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Section {
    entries: Vec<(String, Value)>,
    pub(super) attachment: Option<Attachment>,
}

/// The part of a section that TOML cannot hold.
#[derive(Clone)]
pub enum Attachment {
    Policy(Factory),
    Data(Arc<Data>),
}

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

    /// Gives a `table` or `log` environment its data from memory, in place of a `path`.
    pub fn data(self, data: impl Into<Arc<Data>>) -> Self {
        Self { attachment: Some(Attachment::Data(data.into())), ..self.remove("path") }
    }

    /// The value of a key. As in a file, letter case does not matter.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entries.iter().find(|entry| alike(&entry.0, key)).map(|entry| &entry.1)
    }

    /// Sets a key, in place of any value that it has.
    pub fn set(mut self, key: &str, value: impl Into<Value>) -> Self {
        match self.entries.iter_mut().find(|entry| alike(&entry.0, key)) {
            Some(entry) => entry.1 = value.into(),
            None => self.entries.push((key.to_owned(), value.into())),
        }
        self
    }

    /// Leaves a key out.
    pub fn remove(mut self, key: &str) -> Self {
        self.entries.retain(|entry| !alike(&entry.0, key));
        self
    }

    /// The entries of a key that holds one section or a list of them. A missing key is added, with none.
    pub(super) fn list_mut(&mut self, key: &str) -> &mut Vec<Value> {
        let place = self.entries.iter().position(|entry| alike(&entry.0, key)).unwrap_or_else(|| {
            self.entries.push((key.to_owned(), Value::List(Vec::new())));
            self.entries.len() - 1
        });
        let value = &mut self.entries[place].1;
        if !matches!(value, Value::List(_)) {
            *value = Value::List(vec![value.clone()]);
        }
        let Value::List(list) = value else { unreachable!("it was just made a list") };
        list
    }

    /// A whole spec: its plain keys, and then a `[[header]]` for each environment and strategy.
    pub(super) fn to_toml(&self) -> String {
        let line = |(key, value): &(String, Value)| format!("{} = {value}\n", toml_key(key));
        let (mut plain, mut headed) = (String::new(), String::new());
        for entry @ (key, value) in &self.entries {
            match value.items().iter().map(Value::as_section).collect::<Option<Vec<_>>>() {
                Some(sections) if alike(key, "environment") || alike(key, "strategy") => {
                    for Self { entries, attachment } in sections {
                        let note = if matches!(attachment, Some(Attachment::Data(_))) {
                            " # with data from memory"
                        } else {
                            ""
                        };
                        headed +=
                            &format!("\n[[{}]]{note}\n{}", toml_key(key), entries.iter().map(line).join(""));
                    }
                }
                _ => plain += &line(entry),
            }
        }
        plain + &headed
    }
}

impl Value {
    /// A list's entries. Any other value counts as a list of one.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    /// The number, if it is one.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Integer(whole) => Some(whole as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    /// The text, if it is text.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The section, if it is one.
    pub fn as_section(&self) -> Option<&Section> {
        if let Self::Section(section) = self { Some(section) } else { None }
    }

    pub(super) fn read(node: Node) -> Self {
        let float = || Self::Float(node.literal().unwrap_or(f64::NAN));
        match node.value() {
            DeValue::Boolean(flag) => Self::Flag(*flag),
            DeValue::Integer(whole) => {
                i128::from_str_radix(whole.as_str(), whole.radix()).map_or_else(|_| float(), Self::Integer)
            }
            DeValue::Float(_) => float(),
            DeValue::String(text) => Self::Text(text.to_string()),
            DeValue::Datetime(date) => Self::Text(date.to_string()),
            DeValue::Array(_) => Self::List(node.items().into_iter().flatten().map(Self::read).collect()),
            DeValue::Table(_) => {
                let entries = node
                    .entries()
                    .into_iter()
                    .flatten()
                    .map(|(node, _)| (node.key.to_owned(), Self::read(node)));
                Self::Section(Section { entries: entries.collect(), attachment: None })
            }
        }
    }
}

/// The value as TOML, on one line.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Integer(whole) => whole.fmt(f),
            Self::Float(number) => toml::Value::from(*number).fmt(f),
            Self::Text(text) => toml::Value::from(text.as_str()).fmt(f),
            Self::List(items) => write!(f, "[{}]", items.iter().format(", ")),
            Self::Section(Section { entries, .. }) => {
                write!(
                    f,
                    "{{ {} }}",
                    entries.iter().map(|(key, value)| format!("{} = {value}", toml_key(key))).format(", ")
                )
            }
        }
    }
}

fn toml_key(key: &str) -> String {
    let is_bare = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_bare { key.to_owned() } else { serde_json::Value::from(key).to_string() }
}

impl fmt::Debug for Attachment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if matches!(self, Self::Policy(_)) { "a policy" } else { "data" })
    }
}

/// Attachments are equal only if they are the very same one.
impl PartialEq for Attachment {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Policy(ours), Self::Policy(theirs)) => Arc::ptr_eq(ours, theirs),
            (Self::Data(ours), Self::Data(theirs)) => Arc::ptr_eq(ours, theirs),
            _ => false,
        }
    }
}
