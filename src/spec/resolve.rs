//! The study's own keys.

use super::cells::Crossing;
use super::environment::{EnvironmentSection, Horizon};
use super::error::{self, Checked};
use super::files::Files;
use super::node::{self, Fields, Node, alike};
use super::scope::{Variable, check_name, constant};
use super::strategy::StrategySection;
use super::sweep::Range;
use super::{Overrides, RankBy, Record, Spec, Study, limits};
use crate::expression::Bounds;
use crate::strategy::Usage;
use itertools::Itertools;
use std::path::Path;

pub const KEYS: [&str; 11] = [
    "name",
    "seed",
    "trials",
    "horizon",
    "record",
    "leap",
    "detail",
    "rank_by",
    "variables",
    "environment",
    "strategy",
];

pub fn study(spec: &Spec) -> Checked<Study> {
    let text = spec.text();
    let document = node::parse(&text)?;
    let fields = Node::root(&document, &text).fields("the spec", &KEYS)?;
    let variables = fields.get("variables").map_or(Ok(Vec::new()), variables)?;
    let sections = |key: &str| {
        let missing =
            || fields.table.error(format!("the spec has no [[{key}]]; `regret init` writes an example"));
        fields.get(key).ok_or_else(missing)?.one_or_more()
    };
    let strategies: Vec<_> = (sections("strategy")?.into_iter().enumerate())
        .map(|(place, node)| StrategySection::read(node, spec.attachment("strategy", place)))
        .try_collect()?;

    let mut study = Study {
        name: name(&fields, spec.path.as_deref())?,
        text: with_overrides(&text, &fields, spec.overrides),
        seed: spec.overrides.seed.or(fields.get("seed").map(seed).transpose()?).unwrap_or(0),
        trials: trials(&fields, spec.overrides.trials)?,
        fast_paths: spec.fast_paths.clone(),
        leap: fields.get("leap").map_or(Ok(Usage::WhereItPays), leap)?,
        detail: fields.flag("detail")?,
        record: fields.get("record").map_or(Ok(Record::Count(200)), record)?,
        rank_by: fields.get("rank_by").map(rank_by).transpose()?.unwrap_or_default(),
        swept: Vec::new(),
        swept_over_words: Default::default(),
        cells: Vec::new(),
        notes: Vec::new(),
    };
    let mut files = Files::new(spec.path.as_deref().and_then(Path::parent).unwrap_or(Path::new("")));
    let horizon = Horizon { forced: spec.overrides.horizon, study: fields.get("horizon") };
    let environments: Vec<_> = (sections("environment")?.into_iter().enumerate())
        .map(|(place, node)| {
            EnvironmentSection::read(node, spec.attachment("environment", place), horizon, &mut files)
        })
        .try_collect()?;
    study.notes = files.notes;

    Crossing { fields: &fields, variables: &variables, environments: &environments, strategies: &strategies }
        .fill(&mut study)?;
    if let Some(reason) = study.rank_by.refusal(&study.cells) {
        return Err(fields.near("rank_by").error(reason));
    }
    match variables.iter().find(|variable| !variable.used.get()) {
        Some(Variable { node, .. }) => {
            let key = node.key;
            Err(node.error(format!(
                "nothing uses the variable `{key}`: mention it in quotes, as \"{key}\", or delete it"
            )))
        }
        None => Ok(study),
    }
}

/// The spec's text with the overrides written in, so that it describes the study that was run.
fn with_overrides(text: &str, fields: &Fields, Overrides { seed, trials, horizon }: Overrides) -> String {
    let environments = fields.get("environment").and_then(|list| list.one_or_more().ok()).unwrap_or_default();
    let mut edits = Vec::new();
    for (key, value) in [("seed", seed), ("trials", trials), ("horizon", horizon)] {
        let Some(value) = value else { continue };
        let of_environments = environments.iter().filter_map(|environment| environment.peek(key));
        edits.extend(
            fields.get(key).into_iter().chain(of_environments).map(|node| (node.place(), value.to_string())),
        );
        edits.extend(fields.get(key).is_none().then(|| (0..0, format!("{key} = {value}\n"))));
    }
    edits.sort_by_key(|(place, _)| place.start);
    let mut edited = text.to_owned();
    edits.into_iter().rev().for_each(|(place, value)| edited.replace_range(place, &value));
    // A sweep under a header of its own is not a value that can be replaced where it stands.
    if node::parse(&edited).is_ok() { edited } else { text.to_owned() }
}

fn variables(table: Node) -> Checked<Vec<Variable>> {
    limits::VARIABLES.check(table.entries()?.count() as f64, table)?;
    let mut variables = Vec::new();
    for (node, place) in table.entries()? {
        let name = node.key;
        if name == "horizon" || name == "arms" {
            return Err(error::at(place, format!("`{name}` is built in, so a variable needs another name")));
        }
        check_name(name, place)?;
        variables.push(Variable { node, used: false.into() });
    }
    Ok(variables)
}

fn name(fields: &Fields, path: Option<&Path>) -> Checked<String> {
    let stem = path.and_then(Path::file_stem).and_then(|stem| stem.to_str());
    match fields.name()? {
        Some(name) if suits_a_folder(name) => Ok(name.to_owned()),
        Some(_) => Err(fields.near("name").must_be(
            "fit to name a folder on any system: no / \\ : * ? \" < > |, no dot at either end, and no device such as NUL",
        )),
        None => Ok(stem.filter(|stem| suits_a_folder(stem)).unwrap_or("study").to_owned()),
    }
}

fn suits_a_folder(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().to_ascii_lowercase();
    let is_device = matches!(
        stem.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    );
    let is_forbidden = |c: char| c.is_control() || "/\\:*?\"<>|".contains(c);
    !is_device && name.len() <= 255 && !name.contains(is_forbidden) && name.trim_matches(['.', ' ']) == name
}

fn seed(node: Node) -> Checked<u64> {
    let exact = || constant(node, Bounds::whole(0.0, 1e12)).ok().map(|seed| seed as u64);
    node.integer()
        .or_else(exact)
        .ok_or_else(|| node.must_be(format_args!("one whole number from 0 to {}", u64::MAX)))
}

fn trials(fields: &Fields, forced: Option<u64>) -> Checked<u64> {
    if let (Some(trials), None) = (forced, fields.get("trials")) {
        return Ok(trials);
    }
    let written = constant(fields.need("trials", "1000")?, limits::TRIALS)?;
    Ok(forced.unwrap_or(written as u64))
}

fn rank_by(node: Node) -> Checked<RankBy> {
    let word = node.word(&RankBy::ALL.map(RankBy::name))?;
    Ok(word.parse().unwrap_or_default())
}

fn leap(node: Node) -> Checked<Usage> {
    match (node.value().as_bool(), node.value().as_str()) {
        (Some(true), _) => Ok(Usage::WhereItPays),
        (Some(false), _) => Ok(Usage::Never),
        (_, Some(word)) if alike(word, "always") => Ok(Usage::Always),
        _ => Err(node.must_be("true, false or \"always\"")),
    }
}

fn record(node: Node) -> Checked<Record> {
    let rounds: Vec<f64> = if node.value().is_table() {
        let range = Range::read(node)?;
        limits::RECORDED.check(range.len as f64, node)?;
        let rounds = Vec::from_iter((0..range.len).map(|index| range.get(index).round()));
        if !rounds.iter().all(|&round| Bounds::ROUNDS.allows(round)) {
            return Err(node.must_be(format_args!("a range of rounds, each {}", Bounds::ROUNDS)));
        }
        rounds
    } else if let Some(items) = node.items() {
        limits::RECORDED.check(items.len() as f64, node)?;
        items.map(|item| constant(item, Bounds::ROUNDS)).try_collect()?
    } else if node.literal().is_some() {
        return Ok(Record::Count(constant(node, Bounds::whole(1.0, limits::RECORDED.most))? as u64));
    } else if node.value().as_str().is_some_and(|word| alike(word, "all")) {
        return Ok(Record::All);
    } else {
        return Err(node.must_be("a count, a list of rounds, a range or \"all\""));
    };
    Ok(Record::Rounds(rounds.into_iter().map(|round| round as u64).sorted_unstable().dedup().collect()))
}
