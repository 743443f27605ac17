//! `regret strategies`: the catalogue's records, for a terminal or as the manual's page.

use crate::error::{Error, Result, suggest};
use crate::strategy::{CATALOGUE, Domain, Fallback, Kind, Parameter, Setting, shared_keys};
use itertools::Itertools;

const INTRODUCTION: &str = include_str!("strategies.md");

const UNIT: &str = "`unit` is 1 for rewards from 0 to 1, and otherwise the largest sd among the arms.\n";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  regret strategies
  regret strategies thompson")]
pub struct Args {
    /// Show this strategy in full, with every key that it takes
    kind: Option<String>,
    /// Print the manual's page on strategies
    #[arg(long, conflicts_with = "kind")]
    markdown: bool,
}

pub fn run(args: Args) -> Result<()> {
    let text = match args.kind {
        Some(name) => in_full(find(&name)?),
        None if args.markdown => page(),
        None => listing(),
    };
    super::print(text)
}

fn find(name: &str) -> Result<&'static Kind> {
    crate::strategy::kind(&name.to_lowercase().replace('_', "-")).ok_or_else(|| {
        let names = CATALOGUE.iter().map(|kind| kind.name).collect_vec();
        Error::Input(format!("unknown strategy {name:?}: {}", suggest(name, &names)))
    })
}

fn listing() -> String {
    let entry = |kind: &&Kind| {
        let keys =
            kind.parameters.iter().map(|key| format!("{} ({})", key.name, default(kind, key))).join(", ");
        let keys = if keys.is_empty() { keys } else { format!("    Keys: {keys}\n") };
        format!("{}\n    {}\n{keys}", kind.name, rule(kind))
    };
    let more = "`regret strategies KIND` explains a strategy's keys, and those it shares with others.";
    format!("{}\n{UNIT}{more}\n", CATALOGUE.iter().map(entry).join("\n"))
}

fn in_full(kind: &Kind) -> String {
    let entry = |key: &Parameter| {
        format!("  {}: {}; default: {}\n      {}\n", key.name, allowed(key), default(kind, key), key.help)
    };
    let is_scaled = kind.keys().any(|key| matches!(key.default, Fallback::Scaled(..)));
    let unit = if is_scaled { UNIT } else { "" };
    format!(
        "{}\n  {}\n  Source: {}\n\n{}{unit}",
        kind.name,
        rule(kind),
        kind.source,
        kind.keys().map(entry).join("")
    )
}

fn page() -> String {
    let section = |kind: &&Kind| {
        let own = |key: &&Parameter| kind.parameters.iter().any(|own| own.name == key.name);
        let shared = kind.keys().filter(|key| !own(key)).map(|key| format!("`{}`", key.name)).join(", ");
        let keys = table(kind.parameters.iter().map(|key| (key, default(kind, key))));
        let facts = format!("- Source: {}\n- Default `warm_up`: {}\n", escape(kind.source), kind.warm_up);
        format!("## `{}`\n\n{}\n\n{keys}{facts}- Shared keys: {shared}\n\n", kind.name, escape(&rule(kind)))
    };
    let shared = table(shared_keys().map(|key| (key, fallback(key))));
    format!(
        "{INTRODUCTION}\n{}## Shared keys\n\n{}\n",
        CATALOGUE.iter().map(section).join(""),
        shared.trim_end()
    )
}

fn table<'a>(keys: impl Iterator<Item = (&'a Parameter, String)>) -> String {
    let row = |(key, default): (&Parameter, String)| {
        format!("| `{}` | {} | {} | {} |\n", key.name, escape(&default), allowed(key), escape(key.help))
    };
    let rows = keys.map(row).join("");
    if rows.is_empty() {
        rows
    } else {
        format!("| Key | Default | Allowed | Meaning |\n| --- | --- | --- | --- |\n{rows}\n")
    }
}

/// Keeps a formula's marks from being read as Markdown's, outside code spans.
fn escape(text: &str) -> String {
    let plain =
        |(at, part): (usize, &str)| if at % 2 == 0 { part.replace('*', "\\*") } else { part.to_owned() };
    text.split('`').enumerate().map(plain).join("`").replace('|', "\\|")
}

fn rule(kind: &Kind) -> String {
    let needs = if kind.unit_rewards { " Needs rewards from 0 to 1." } else { "" };
    format!("Pulls {}.{needs}", kind.formula().trim_end_matches('.'))
}

fn default(kind: &Kind, key: &Parameter) -> String {
    if key.name == "warm_up" { kind.warm_up.to_string() } else { fallback(key) }
}

fn fallback(key: &Parameter) -> String {
    match key.default {
        Fallback::Required => "required".into(),
        Fallback::Number(number) => Setting::Number(number).to_string(),
        Fallback::Scaled(number, 1) => format!("{number} × unit"),
        Fallback::Scaled(number, -1) => format!("{number} / unit"),
        Fallback::Scaled(number, power) => format!("{number} × unit^{power}"),
        Fallback::RewardSd => "the largest sd among the arms".into(),
        Fallback::Flag(flag) => flag.to_string(),
        Fallback::Word(word) => format!("{word:?}"),
        Fallback::Unset(meaning) => meaning.into(),
    }
}

fn allowed(key: &Parameter) -> String {
    match key.domain {
        Domain::Number(bounds) => bounds.to_string(),
        Domain::Flag => "true or false".into(),
        Domain::Word(words) => words().iter().map(|word| format!("{word:?}")).join(" or "),
        Domain::Pairs(bounds) => format!("a pair for each arm, each {bounds}"),
        Domain::Formula => "an expression".into(),
    }
}
