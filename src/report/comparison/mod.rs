//! Strategies ranked within each environment, and measured against the best or against a baseline.

mod formats;

use super::standings::{Contest, Entry, contests, risk_of_each};
use super::statistics::Estimate;
use super::text::printable;
use crate::error::{Error, Result, suggest};
use crate::results::Folder;
use itertools::Itertools;
use std::collections::HashMap;

pub struct Comparison<'a> {
    groups: Vec<Group<'a>>,
    /// How many differences the intervals allow for.
    comparisons: usize,
    several_folders: bool,
}

struct Group<'a> {
    contest: Contest<'a>,
    /// The place of the entry that the others are measured against, if this environment has it.
    reference: Option<usize>,
    /// For each entry, its regret minus the reference's.
    differences: Vec<Option<Estimate>>,
}

impl<'a> Comparison<'a> {
    pub fn new(folders: &'a [Folder], baseline: Option<&str>) -> Result<Self> {
        let (contests, several_folders) = (merged(folders)?, folders.len() > 1);
        let references: Vec<_> = match baseline {
            Some(name) => contests.iter().map(|contest| find(contest, name, folders)).collect(),
            None => vec![Some(0); contests.len()],
        };
        if let Some(name) = baseline.filter(|_| references.iter().all(Option::is_none)) {
            let names =
                contests.iter().flat_map(|contest| &contest.entries).map(|entry| printable(entry.name()));
            let advice = suggest(name, &names.unique().collect_vec());
            return Err(Error::Input(format!("no strategy is called `{}`: {advice}", printable(name))));
        }
        let count = |(contest, reference): (&Contest, &Option<usize>)| match baseline {
            Some(_) => reference.map_or(0, |_| contest.entries.len() - 1),
            None => contest.pairs(),
        };
        let comparisons = contests.iter().zip(&references).map(count).sum();
        let group = |(contest, reference): (Contest<'a>, Option<usize>)| {
            let differences = match reference {
                Some(place) => contest.differences_from(place, usize::MAX, risk_of_each(comparisons))?,
                None => vec![None; contest.entries.len()],
            };
            Ok(Group { contest, reference, differences })
        };
        let groups = contests.into_iter().zip(references).map(group).collect::<Result<_>>()?;
        Ok(Self { groups, comparisons, several_folders })
    }

    /// The strategy's label, after its folder where there are several.
    fn name(&self, entry: &Entry) -> String {
        if self.several_folders { qualified(entry) } else { entry.name().into() }
    }
}

fn qualified(entry: &Entry) -> String {
    format!("{}: {}", entry.folder.path().display(), entry.name())
}

/// The baseline's place. A bare label means the one in the first folder that has it.
fn find(contest: &Contest, name: &str, folders: &[Folder]) -> Option<usize> {
    let is_named = |entry: &Entry| entry.name() == name || qualified(entry) == name;
    let folder_place = |entry: &Entry| folders.iter().position(|folder| std::ptr::eq(folder, entry.folder));
    contest.entries.iter().positions(is_named).min_by_key(|&place| folder_place(&contest.entries[place]))
}

/// Joins the environments that are defined alike in different folders, whatever their names.
fn merged(folders: &[Folder]) -> Result<Vec<Contest<'_>>> {
    let (mut places, mut groups) = (HashMap::new(), Vec::<Vec<Entry>>::new());
    for folder in folders {
        // One folder may hold the same environment under two names, and those stay apart.
        let mut copies = HashMap::new();
        for contest in contests(folder)? {
            let definition = blake3::hash(serde_json::json!(contest.environment).to_string().as_bytes());
            let copy = *copies.entry(definition).and_modify(|copy| *copy += 1).or_insert(0);
            let place = *places.entry((definition, copy)).or_insert_with(|| {
                groups.push(Vec::new());
                groups.len() - 1
            });
            groups[place].extend(contest.entries);
        }
    }
    Ok(groups.into_iter().map(Contest::new).collect())
}
