//! What environments and strategies are called in results.

use super::Label;
use super::arms::LAWS;
use super::mistake::brief;
use super::node::Node;
use super::scope::Axis;
use super::sweep::is_sweep;
use crate::strategy::Setting;
use itertools::Itertools;

/// The part of a label that is the same over a sweep.
#[derive(Clone)]
pub struct Naming {
    name: String,
    /// Keys with their values, which tell apart those that have no name of their own.
    given: Vec<String>,
}

impl Naming {
    /// The user's `name`, or else the `default` with those of the `keys` that are not swept.
    pub fn new<'a>(name: Option<&str>, default: String, keys: impl Iterator<Item = Node<'a>>) -> Self {
        let show = |node: Node| match node.key {
            "changes" => Some(format!("changes={}", node.items().map_or(1, |changes| changes.len()))),
            "priors" => Some(format!("priors={}", brief(&node.to_string()))),
            key => (!is_sweep(node)).then(|| format!("{key}={node}")),
        };
        match name {
            Some(name) => Self { name: name.to_owned(), given: Vec::new() },
            None => Self { name: default, given: keys.filter_map(show).collect() },
        }
    }

    pub fn noting(mut self, note: Option<&str>) -> Self {
        self.given.extend(note.map(String::from));
        self
    }

    pub fn family(&self) -> String {
        self.with(&[])
    }

    pub fn label(&self, swept: &[Axis]) -> Label {
        Label { family: self.family(), full: self.with(swept) }
    }

    fn with(&self, swept: &[Axis]) -> String {
        let parts = self.given.iter().cloned().chain(assignments(swept)).join(", ");
        if parts.is_empty() { self.name.clone() } else { format!("{}({parts})", self.name) }
    }
}

pub fn assignments(axes: &[Axis]) -> impl Iterator<Item = String> {
    axes.iter().map(|axis| format!("{}={}", axis.name, Setting::Number(axis.value)))
}

/// A short form of `arms`, such as `[0.5, 9 x 0.4]`. A swept number shows its values, as in `0.3|0.4`.
pub fn short_arms(entries: &[Node]) -> String {
    const MOST_SHOWN: usize = 10;
    let show_run =
        |(count, entry)| if count > 2 { format!("{count} x {entry}") } else { vec![entry; count].join(", ") };
    let runs = entries.iter().copied().map(short_entry).dedup_with_count().map(show_run);
    match &runs.collect_vec()[..] {
        all @ [first, second, .., last] if all.len() > MOST_SHOWN => {
            format!("[{first}, {second}, {} more, {last}]", all.len() - 3)
        }
        all => format!("[{}]", all.join(", ")),
    }
}

fn short_entry(entry: Node) -> String {
    let number = |node: Node| match (node.items(), node.peek("from").zip(node.peek("to"))) {
        (Some(mut values), _) => brief(&values.join("|")),
        (_, Some((from, to))) => brief(&format!("{from}..{to}")),
        _ => brief(&node.to_string()),
    };
    let factor = |node: Node| match number(node) {
        text if text.contains([' ', '+']) => format!("({text})"),
        text => text,
    };
    let law = |key| Some(format!("{key}({})", entry.peek(key)?.items()?.take(2).map(number).join(", ")));
    let Some(mean) = entry.peek("mean").map(factor).or_else(|| LAWS.into_iter().find_map(law)) else {
        return number(entry);
    };
    let count = entry.peek("count").map_or(String::new(), |count| format!("{} x ", factor(count)));
    let sd = entry.peek("sd").map_or(String::new(), |sd| format!(" sd {}", number(sd)));
    format!("{count}{mean}{sd}")
}
