//! What environments and strategies are called in results.

use super::Label;
use super::arms::DISTRIBUTIONS;
use super::error::{Checked, brief};
use super::node::{Fields, Node};
use super::scope::SweepAxis;
use super::sweep::is_sweep;
use super::traffic::is_random_delay;
use crate::strategy::Setting;
use itertools::Itertools;

/// The part of a label that is the same over a sweep.
#[derive(Clone)]
pub struct Naming {
    name: String,
    /// Keys with their values, which tell apart those that have no name of their own.
    given: Vec<String>,
    /// The horizon that takes the place of the one among those.
    forced_horizon: Option<u64>,
    latex: Option<String>,
}

impl Naming {
    /// The user's `name`, or else the `default` with those of the `keys` that are not swept.
    pub fn new<'a>(name: Option<&str>, default: String, keys: impl Iterator<Item = Node<'a>>) -> Self {
        let show = |node: Node| match node.key {
            "changes" => Some(format!("changes={}", node.items().map_or(1, |changes| changes.len()))),
            "priors" => Some(format!("priors={}", brief(&node.to_string()))),
            "delay" | "shares" if node.key == "shares" || is_random_delay(node) => {
                let prefix = node.key.trim_end_matches('s');
                let parts = node.entries().ok()?.map(|(part, _)| part).filter(|&part| !is_sweep(part));
                Some(
                    parts
                        .map(|part| format!("{prefix}_{}={part}", brief(&part.key.to_lowercase())))
                        .join(", "),
                )
                .filter(|text| !text.is_empty())
            }
            key => (!is_sweep(node)).then(|| format!("{key}={node}")),
        };
        let given = keys.filter(|_| name.is_none()).filter_map(show).collect();
        Self { name: name.map_or(default, String::from), given, forced_horizon: None, latex: None }
    }

    /// Adds the section's `latex`, if it has one.
    pub fn with_latex(self, fields: &Fields) -> Checked<Self> {
        Ok(Self { latex: fields.get("latex").map(Node::name).transpose()?.map(String::from), ..self })
    }

    pub fn noting(mut self, note: Option<&str>) -> Self {
        self.given.extend(note.map(String::from));
        self
    }

    pub fn forcing_horizon(self, forced_horizon: Option<u64>) -> Self {
        Self { forced_horizon, ..self }
    }

    /// The name by which a strategy's `environments` refers to it.
    pub fn as_written(&self) -> String {
        self.with(&[], None)
    }

    pub fn label(&self, swept: &[SweepAxis]) -> Label {
        // Only numbers make a line in a figure, so each word has a family of its own.
        let words = swept.iter().filter(|axis| axis.word.is_some()).cloned().collect_vec();
        let values =
            if swept.is_empty() { String::new() } else { format!(" ({})", assignments(swept).join(", ")) };
        let latex = self.latex.clone().map(|latex| [latex, values]);
        Label {
            family: self.with(&words, self.forced_horizon),
            full: self.with(swept, self.forced_horizon),
            latex,
        }
    }

    fn with(&self, swept: &[SweepAxis], forced_horizon: Option<u64>) -> String {
        // The written horizon stays in the label, since it may be all that tells two environments apart.
        let show = |part: &String| match part.strip_prefix("horizon=").zip(forced_horizon) {
            Some((written, forced)) if written != forced.to_string() => {
                format!("horizon={forced} in place of {written}")
            }
            _ => part.clone(),
        };
        let parts = self.given.iter().map(show).chain(assignments(swept)).join(", ");
        if parts.is_empty() { self.name.clone() } else { format!("{}({parts})", self.name) }
    }
}

pub fn assignments(axes: &[SweepAxis]) -> impl Iterator<Item = String> {
    axes.iter().map(|axis| {
        format!(
            "{}={}",
            axis.name,
            axis.word.clone().unwrap_or_else(|| Setting::Number(axis.value).to_string())
        )
    })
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

pub fn short_number(node: Node) -> String {
    match (node.items(), node.peek("from").zip(node.peek("to"))) {
        (Some(mut values), _) => brief(&values.join("|")),
        (_, Some((from, to))) => brief(&format!("{from}..{to}")),
        _ => brief(&node.to_string()),
    }
}

fn short_entry(entry: Node) -> String {
    let number = short_number;
    let factor = |node: Node| match number(node) {
        text if text.contains([' ', '+']) => format!("({text})"),
        text => text,
    };
    let distribution =
        |key| Some(format!("{key}({})", entry.peek(key)?.items()?.take(2).map(number).join(", ")));
    let Some(mean) = entry
        .peek("mean")
        .or(entry.peek("rate"))
        .map(factor)
        .or_else(|| DISTRIBUTIONS.into_iter().find_map(distribution))
    else {
        return number(entry);
    };
    let count = entry.peek("count").map_or(String::new(), |count| format!("{} x ", factor(count)));
    let extras =
        [("value", "of"), ("sd", "sd"), ("value_sd", "sd"), ("joins", "joins"), ("leaves", "leaves")];
    let extras =
        extras.into_iter().filter_map(|(key, word)| Some(format!(" {word} {}", number(entry.peek(key)?))));
    format!("{count}{mean}{}", extras.format(""))
}
