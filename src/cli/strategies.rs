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
    let variants = variants(kind).map(|variant| format!("  {variant}\n")).join("");
    let keys = kind.keys_of_all_families().map(entry).join("");
    format!("{}\n  {}\n{variants}  Source: {}\n\n{keys}{unit}", kind.name, rule(kind), kind.source)
}

fn page() -> String {
    let section = |kind: &&Kind| {
        let is_shared = |key: &&Parameter| shared_keys().any(|shared| shared.name == key.name);
        let refused = shared_keys().filter(|shared| kind.keys().all(|key| key.name != shared.name));
        let shared = match refused.map(|key| format!("`{}`", key.name)).join(", ") {
            refused if refused.is_empty() => "all".into(),
            refused => format!("all but {refused}"),
        };
        let own = kind.keys_of_all_families().filter(|key| !is_shared(key));
        let variants = variants(kind).map(|variant| format!("{}\n\n", escape(&variant))).join("");
        let keys = variants + &table(own.map(|key| (key, default(kind, key))));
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
    let needs = match (kind.unit_rewards, kind.families) {
        (false, _) => "",
        (true, []) => " Needs rewards from 0 to 1.",
        (true, _) => " That is for the family \"bernoulli\", which needs rewards from 0 to 1.",
    };
    let stops = kind.stop_rule.map_or(String::new(), |rule| format!(" Its default `stop_rule` is {rule:?}."));
    format!("Pulls {}.{needs}{stops}", kind.formula().trim_end_matches('.'))
}

/// A sentence for each rule that other families give the kind.
fn variants(kind: &Kind) -> impl Iterator<Item = String> {
    let groups = kind.families.chunk_by(|a, b| (a.1.rule, a.1.warm_up) == (b.1.rule, b.1.warm_up));
    groups.map(|group| {
        let (names, variant) = (group.iter().map(|(model, _)| format!("{:?}", model.name())), group[0].1);
        let rule = if variant.rule == kind.rule { "by that family's kl".into() } else { variant.formula() };
        let warm_up = Some(variant.warm_up).filter(|&pulls| pulls != kind.warm_up);
        let warm_up = warm_up.map_or(String::new(), |pulls| format!(" The default `warm_up` is {pulls}."));
        format!("With the family {}, it pulls {rule}.{warm_up}", names.format(" or "))
    })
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
        Domain::Arm => "an arm's name, or its number from 0".into(),
        Domain::Shares => "a table of arms, each with a number from 0 to 1".into(),
        Domain::OfTime(bounds) => format!("{bounds}, or an expression in t"),
        Domain::Formula => "an expression".into(),
        Domain::Parts => "a table of numbers and expressions".into(),
    }
}
