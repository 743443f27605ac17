//! Strategies ranked within each environment, and measured against the best or against a baseline.

mod formats;

pub use formats::ComparisonRow;

use super::cell::CellResult;
use super::ranking::{Ranking, rankings, risk_of_each};
use super::statistics::Estimate;
use super::text::printable;
use crate::error::{Error, Result, suggest};
use crate::results::Run;
use crate::spec::RankBy;
use itertools::Itertools;
use std::collections::HashMap;

/// Strategies ranked within each environment, as `regret compare` prints them.
pub struct Comparison<'a> {
    groups: Vec<ComparedRanking<'a>>,
    /// How many differences the intervals allow for.
    comparisons: usize,
    several_folders: bool,
}

struct ComparedRanking<'a> {
    ranking: Ranking<'a>,
    /// The place of the result that the others are measured against, if this environment has it.
    reference: Option<usize>,
    /// For each result, its standing minus the reference's.
    differences: Vec<Option<Estimate>>,
}

impl<'a> Comparison<'a> {
    /// Measures each strategy against the one whose label is `baseline`, or else against the first in rank.
    /// Environments that are defined alike in different folders are compared as one. The first folder's `rank_by` ranks.
    pub fn new(folders: &'a [impl Run], baseline: Option<&str>) -> Result<Self> {
        Self::by(folders.first().map(|folder| folder.study().rank_by).unwrap_or_default(), folders, baseline)
    }

    /// The same, by a measure of your choice.
    pub fn by(measure: RankBy, folders: &'a [impl Run], baseline: Option<&str>) -> Result<Self> {
        let folders = &Vec::from_iter(folders.iter().map(|run| run as &dyn Run));
        for folder in folders {
            let is_too_old =
                matches!(measure, RankBy::Duration | RankBy::Power) && !folder.has_column("power");
            let too_old = is_too_old.then(|| {
                format!("an earlier release did not measure {}: run the spec again", measure.name())
            });
            if let Some(reason) = measure.refusal(&folder.study().cells).or(too_old) {
                return Err(Error::Input(format!("{}: {reason}", folder.path().display())));
            }
        }
        let (rankings, several_folders) = (merged(folders, measure)?, folders.len() > 1);
        let references: Vec<_> = match baseline {
            Some(name) => rankings.iter().map(|ranking| find(ranking, name, folders)).collect(),
            None => vec![Some(0); rankings.len()],
        };
        if let Some(name) = baseline.filter(|_| references.iter().all(Option::is_none)) {
            let names =
                rankings.iter().flat_map(|ranking| &ranking.results).map(|result| printable(result.name()));
            let advice = suggest(name, &names.unique().collect_vec());
            return Err(Error::Input(format!("no strategy is called `{}`: {advice}", printable(name))));
        }
        let count = |(ranking, reference): (&Ranking, &Option<usize>)| match baseline {
            Some(_) => reference.map_or(0, |_| ranking.results.len() - 1),
            None => ranking.pairs(),
        };
        let comparisons = rankings.iter().zip(&references).map(count).sum();
        let group = |(ranking, reference): (Ranking<'a>, Option<usize>)| {
            let differences = match reference {
                Some(place) => ranking.differences_from(place, usize::MAX, risk_of_each(comparisons))?,
                None => vec![None; ranking.results.len()],
            };
            Ok(ComparedRanking { ranking, reference, differences })
        };
        let groups = rankings.into_iter().zip(references).map(group).collect::<Result<_>>()?;
        Ok(Self { groups, comparisons, several_folders })
    }

    /// The strategy's label, after its folder where there are several.
    fn name(&self, result: &CellResult) -> String {
        if self.several_folders { qualified(result) } else { result.name().into() }
    }
}

pub(super) fn qualified(result: &CellResult) -> String {
    format!("{}: {}", result.run.path().display(), result.name())
}

/// The baseline's place. A bare label means the one in the first folder that has it.
fn find(ranking: &Ranking, name: &str, folders: &[&dyn Run]) -> Option<usize> {
    let is_named = |result: &CellResult| result.name() == name || qualified(result) == name;
    let folder_place =
        |result: &CellResult| folders.iter().position(|&folder| std::ptr::addr_eq(folder, result.run));
    ranking.results.iter().positions(is_named).min_by_key(|&place| folder_place(&ranking.results[place]))
}

/// Joins the environments that are defined alike in different folders, whatever their names.
pub(super) fn merged<'a>(folders: &[&'a dyn Run], by: RankBy) -> Result<Vec<Ranking<'a>>> {
    let (mut places, mut groups) = (HashMap::new(), Vec::<Vec<CellResult>>::new());
    for &folder in folders {
        // One folder may hold the same environment under two names, and those stay apart.
        let mut copies = HashMap::new();
        for ranking in rankings(folder)? {
            let definition = blake3::hash(serde_json::json!(ranking.environment).to_string().as_bytes());
            let copy = *copies.entry(definition).and_modify(|copy| *copy += 1).or_insert(0);
            let place = *places.entry((definition, copy)).or_insert_with(|| {
                groups.push(Vec::new());
                groups.len() - 1
            });
            groups[place].extend(ranking.results);
        }
    }
    Ok(groups.into_iter().map(|results| Ranking::new(results, by, false)).collect())
}
