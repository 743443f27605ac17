//! The part of a study that a table or a figure shows, and the environments that it merges.

use super::Across;
use crate::error::{Error, Result, suggest};
use crate::report::cell::CellResult;
use crate::report::ranking::Ranking;
use crate::report::text::printable;
use crate::spec::Label;
use crate::strategy::Setting;
use itertools::Itertools;
use serde::Deserialize;
use std::collections::HashMap;

/// In place of a variable, this merges all the environments.
const ALL: &str = "environment";

/// Which environments and strategies to show, and which environments to merge. The default shows all, and merges none.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Selection {
    /// An environment to show, by its label or its name. Repeat it for more [default: all]
    #[cfg_attr(feature = "cli", arg(long = "environment", value_name = "NAME"))]
    pub environments: Vec<String>,
    /// A strategy to show, in the same way [default: all]
    #[cfg_attr(feature = "cli", arg(long = "strategy", value_name = "NAME"))]
    pub strategies: Vec<String>,
    /// Merge the environments that differ only in these swept variables, or with `environment` all of them
    #[cfg_attr(feature = "cli", arg(long, value_name = "VARIABLE", value_delimiter = ','))]
    pub over: Vec<String>,
    /// How to merge them [default: mean]
    #[cfg_attr(feature = "cli", arg(long, requires = "over"))]
    pub reduce: Option<Reduce>,
}

/// How the results of several environments become one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Reduce {
    /// The average over the environments
    #[default]
    Mean,
    /// The worst case: the largest of the environments' means
    Max,
}

/// Environments that are taken as one.
pub struct Group<'a> {
    pub name: String,
    pub rankings: Vec<&'a Ranking<'a>>,
}

impl Selection {
    /// Keeps the chosen environments, and the chosen strategies in each. Both are then in the order that they were
    /// named in, or else in the spec's.
    pub(in crate::report) fn narrow<'a>(&self, mut rankings: Vec<Ranking<'a>>) -> Result<Vec<Ranking<'a>>> {
        if self.reduce.is_some() && self.over.is_empty() {
            return Err(Error::Input("`reduce` means nothing without `over`".into()));
        }
        let environment = |ranking: &Ranking<'a>| &ranking.leader().cell.environment_label;
        refuse_unknown("environment", &self.environments, rankings.iter().map(environment))?;
        rankings.retain(|ranking| place(&self.environments, environment(ranking)).is_some());
        rankings.sort_by_key(|ranking| place(&self.environments, environment(ranking)));
        let results = rankings.iter().flat_map(|ranking| &ranking.results);
        refuse_unknown("strategy", &self.strategies, results.map(|result| &result.cell.strategy_label))?;
        for Ranking { results, .. } in &mut rankings {
            results.retain(|result| place(&self.strategies, &result.cell.strategy_label).is_some());
            results.sort_by_key(|result| {
                (place(&self.strategies, &result.cell.strategy_label), result.run.path(), result.index)
            });
        }
        rankings.retain(|ranking| !ranking.results.is_empty());
        Ok(rankings)
    }

    pub(in crate::report) fn groups<'a>(&self, rankings: &'a [Ranking<'a>]) -> Result<Vec<Group<'a>>> {
        let columns = rankings.iter().flat_map(|ranking| {
            let swept = ranking.leader().run.study().swept.iter();
            swept.filter(|variable| without(ranking.name, ranking.leader(), variable).is_some())
        });
        let known = columns.map(String::as_str).unique().chain([ALL]).collect_vec();
        if let Some(unknown) = self.over.iter().find(|variable| !known.contains(&variable.as_str())) {
            let advice = suggest(unknown, &known);
            return Err(Error::Input(format!(
                "no environment is swept over `{}`: {advice}",
                printable(unknown)
            )));
        }
        Ok(match self.over.iter().any(|variable| variable == ALL) {
            true => vec![Group { name: "all environments".into(), rankings: rankings.iter().collect() }],
            false if self.over.is_empty() => rankings
                .iter()
                .map(|ranking| Group { name: ranking.name.into(), rankings: vec![ranking] })
                .collect(),
            false => groups(rankings, &self.over),
        })
    }
}

/// Those that differ only in the variables `over`.
pub fn groups<'a>(rankings: &'a [Ranking<'a>], over: &[String]) -> Vec<Group<'a>> {
    let name = |ranking: &Ranking| {
        over.iter().fold(ranking.name.to_owned(), |name, variable| {
            without(&name, ranking.leader(), variable).unwrap_or(name)
        })
    };
    let (mut places, mut groups) = (HashMap::new(), Vec::new());
    for ranking in rankings {
        let place = *places.entry(name(ranking)).or_insert_with_key(|name| {
            groups.push(Group { name: name.clone(), rankings: Vec::new() });
            groups.len() - 1
        });
        groups[place].rankings.push(ranking);
    }
    groups
}

/// An environment's label without its value of a swept column, if it has one.
fn without(label: &str, result: &CellResult, column: &str) -> Option<String> {
    let place = result.run.study().swept.iter().position(|swept| swept == column)?;
    let number = || Some(Setting::Number(result.cell.swept[place]?).to_string());
    let value = result.cell.swept_words.get(&place).cloned().or_else(number)?;
    // A column may have prefixes that the label lacks.
    let names = std::iter::successors(Some(column), |name| {
        name.strip_prefix("swept_").or(name.strip_prefix("environment_"))
    });
    let surroundings = [("(", ")", ""), ("(", ", ", "("), (", ", ", ", ", "), (", ", ")", ")")];
    names.cartesian_product(surroundings).find_map(|(name, (before, after, left))| {
        let (start, end) = label.rsplit_once(&format!("{before}{name}={value}{after}"))?;
        Some(format!("{start}{left}{end}"))
    })
}

/// Where a label comes among the `wanted`, or 0 if all are.
fn place(wanted: &[String], label: &Label) -> Option<usize> {
    if wanted.is_empty() {
        Some(0)
    } else {
        wanted.iter().position(|name| [&label.full, &label.family].contains(&name))
    }
}

fn refuse_unknown<'a>(what: &str, wanted: &[String], labels: impl Iterator<Item = &'a Label>) -> Result<()> {
    let names = labels.flat_map(|label| [&label.family, &label.full]).unique().collect_vec();
    wanted.iter().find(|name| !names.contains(name)).map_or(Ok(()), |name| {
        let advice = suggest(name, &names.iter().map(|name| printable(name)).collect_vec());
        Err(Error::Input(format!("no {what} is called `{}`: {advice}", printable(name))))
    })
}

impl<'a> Group<'a> {
    /// The strategies that played every one of the environments.
    pub fn strategies(&self) -> Vec<Across<'a>> {
        let key = |result: &'a CellResult| (result.run.path(), result.name());
        let mut all =
            self.rankings.iter().flat_map(|ranking| &ranking.results).into_group_map_by(|result| key(result));
        let found = self.rankings[0].results.iter().filter_map(|result| all.remove(&key(result)));
        found
            .filter(|results| results.len() == self.rankings.len())
            .map(|results| Across { results })
            .collect()
    }

    /// Whether one strategy can be said to do better than another.
    pub fn is_comparable(&self) -> bool {
        self.rankings
            .iter()
            .all(|ranking| ranking.is_ranked() && ranking.leader().inconclusive_log().is_none())
    }

    pub fn has_one_horizon(&self) -> bool {
        self.rankings.iter().map(|ranking| ranking.environment.horizon).all_equal()
    }
}
