//! Long files: a row is one pull, or a count of pulls.

use std::mem::take;

use super::cells::Cells;
use super::dataset::Dataset;
use super::error::{DataError, quoted};
use super::filter::Condition;
use super::header::{Selection, check_distinct};
use super::labels::{ARM, SEGMENT, check_labels, find_labels, in_order, sorted};
use super::number::{ends_in_totals, truth};
use super::propensity::{
    AlikePulls, Propensity, check_constant, names_propensities, read_propensities, weigh,
};
use super::rewards::RewardCoding;
use super::source::DataSource;
use super::{MAX_ARMS, MAX_NUMBER};
use itertools::iproduct;

/// For each arm, its distinct rewards in ascending order, and how many pulls paid each. Where rows are
/// weighted, only the proportions of those numbers have a meaning. With segments, there are rewards for each pair of a
/// segment and an arm, segment by segment.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Log {
    pub names: Vec<String>,
    pub rewards: Vec<Vec<(f64, u64)>>,
}

/// A log, with how much data it was made from.
#[derive(Debug, Clone, PartialEq)]
pub struct LogSample {
    pub log: Log,
    pub pulls: u64,
    /// Each arm's effective number of pulls, which unequal weights make less than its number.
    pub sizes: Vec<f64>,
    /// Each segment's name and pulls. Without the column, there is one.
    pub segments: Vec<(String, u64)>,
}

/// Which columns and rows make a log.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct LogOptions {
    /// With none, each row is an arm, named by its number.
    pub arm: Option<String>,
    pub segment: Option<String>,
    pub reward: String,
    /// A row is then this many pulls. `reward` of them paid 1 or, with `success`, all had the same outcome.
    pub count: Option<String>,
    pub propensity: Propensity,
    pub coding: RewardCoding,
    pub filter: Vec<Condition>,
}

/// Where in the dataset each of a log's columns is.
struct LogColumns {
    arm: usize,
    segment: Option<usize>,
    count: Option<usize>,
    propensity: Option<usize>,
    /// Those that look like propensities, of which the spec says nothing.
    unstated: Vec<usize>,
}

const REWARD: usize = 0;

pub fn read_log(source: DataSource, options: &LogOptions) -> Result<LogSample, DataError> {
    let (mut dataset, columns) = read_rows(source, options)?;
    let mut rewards = options.coding.read(&mut dataset, &[REWARD], "")?.remove(0);
    let counts = columns.count.map(|column| read_counts(&dataset, column)).transpose()?;
    match &counts {
        Some(counts) if options.coding.success.is_empty() => check_successes(&dataset, &rewards, counts)?,
        Some(counts) => rewards.iter_mut().zip(counts).for_each(|(reward, count)| *reward *= count),
        None => {}
    }
    let propensities = columns.propensity.map(|column| read_propensities(&dataset, column)).transpose()?;

    let (arms, mut pair_of_row) = find_labels(&dataset, columns.arm, &ARM)?;
    let summed = Vec::from_iter([&rewards].into_iter().chain(&counts));
    // With no label to say "Total", the sum of two rows is suspect too.
    let least_terms = if options.arm.is_some() { 3 } else { 2 };
    check_labels(&dataset, columns.arm, &arms, &ARM, ends_in_totals(&summed, least_terms))?;
    let segments = columns.segment.map(|column| in_order(&dataset, column, &SEGMENT)).transpose()?;
    let (segments, segment_of_row) = segments.unwrap_or_else(|| (vec![String::new()], Vec::new()));
    if segments.len() * arms.len() > MAX_ARMS {
        return Err(DataError::too_many(MAX_ARMS, "pairs of a segment and an arm", "group the segments"));
    }
    pair_of_row
        .iter_mut()
        .zip(segment_of_row)
        .for_each(|(pair, segment)| *pair += segment * arms.len() as u32);
    columns.unstated.iter().try_for_each(|&column| check_constant(&dataset, column, &pair_of_row))?;

    let mut pulls = vec![0; segments.len() * arms.len()];
    for (row, &pair) in pair_of_row.iter().enumerate() {
        pulls[pair as usize] += counts.as_ref().map_or(1, |counts| counts[row] as u64);
    }
    if let Some(pair) = pulls.iter().position(|&pulls| pulls == 0) {
        let (place, fix) = match columns.segment {
            Some(_) => (
                format!(" in the segment {}", quoted(&segments[pair / arms.len()])),
                "merge that segment with another, or leave it out with `where`",
            ),
            None => (String::new(), "delete its rows"),
        };
        let problem = format!("has no pulls{place}, and so no mean");
        return Err(dataset.refuse(arms[pair % arms.len()].first_row, columns.arm, &problem, fix));
    }
    drop(dataset);

    let (mut by_pair, order) =
        (group_by_arm(&pair_of_row, &rewards, counts.as_deref(), propensities.as_deref()), sorted(&arms));
    let weighed = |(segment, arm): (usize, &usize)| weigh(take(&mut by_pair[segment * arms.len() + arm]));
    let (rewards, sizes) = iproduct!(0..segments.len(), &order).map(weighed).unzip();
    let log = Log { names: order.iter().map(|&arm| arms[arm].name.clone()).collect(), rewards };
    let segments =
        segments.into_iter().zip(pulls.chunks_exact(arms.len()).map(|pulls| pulls.iter().sum())).collect();
    Ok(LogSample { log, pulls: pulls.iter().sum(), sizes, segments })
}

/// `arms` has each row's arm, as an index.
fn group_by_arm(
    arms: &[u32],
    rewards: &[f64],
    counts: Option<&[f64]>,
    propensities: Option<&[f64]>,
) -> Vec<Vec<AlikePulls>> {
    let mut by_arm = vec![Vec::new(); arms.iter().max().map_or(0, |&last| last as usize + 1)];
    for (row, (&arm, &reward)) in arms.iter().zip(rewards).enumerate() {
        let propensity = propensities.map_or(1.0, |values| values[row]);
        let mut add = |reward, count: f64| {
            let kept: &mut Vec<AlikePulls> = &mut by_arm[arm as usize];
            // Rewards of 0 and 1 thus need no sorting, and no memory.
            match kept
                .iter_mut()
                .take(2)
                .find(|pulls| (pulls.reward, pulls.propensity) == (reward, propensity))
            {
                Some(same) => same.count += count as u64,
                None => kept.push(AlikePulls { reward, propensity, count: count as u64 }),
            }
        };
        match counts {
            Some(counts) => {
                add(0.0, counts[row] - reward);
                add(1.0, reward);
            }
            None => add(reward, 1.0),
        }
    }
    by_arm
}

/// The columns that the options name, in the rows that their filter keeps.
fn read_rows(source: DataSource, options: &LogOptions) -> Result<(Dataset, LogColumns), DataError> {
    let weights = if let Propensity::Column(name) = &options.propensity { Some(name) } else { None };
    let mut names = vec![options.reward.as_str()];
    let [arm, count, propensity, segment] =
        [options.arm.as_ref(), options.count.as_ref(), weights, options.segment.as_ref()].map(|name| {
            names.push(name?);
            Some(names.len() - 1)
        });
    let used = names.len();
    names.extend(options.filter.iter().map(|condition| condition.column.as_str()));
    let mut selection = Selection::of(&names);
    if options.propensity == Propensity::Unstated {
        selection.optional = names_propensities;
    }

    let mut dataset = source.read(selection)?;
    check_distinct(&dataset.names[..used])?;
    let is_unused = |&column: &usize| !dataset.names[..used].contains(&dataset.names[column]);
    let unstated = (names.len()..dataset.names.len()).filter(is_unused).collect();
    let row_numbers = |above, height| Cells::numbers((1..=height).map(|row| (above + row) as f64).collect());
    let arm = arm.unwrap_or_else(|| dataset.add_column("row number", row_numbers));
    dataset.filter(&options.filter, used)?;
    Ok((dataset, LogColumns { arm, segment, count, propensity, unstated }))
}

fn read_counts(dataset: &Dataset, column: usize) -> Result<Vec<f64>, DataError> {
    let (counts, mut total) = (dataset.numbers(column)?, 0.0);
    for (row, &count) in counts.iter().enumerate() {
        let refuse = |problem, fix| Err(dataset.refuse(row, column, problem, fix));
        if !is_count(count) {
            return refuse("is not a count of pulls", "write a whole number, 0 or more");
        }
        total += count;
        if total > MAX_NUMBER {
            return refuse("takes the pulls past the limit of 1e15", "use smaller counts");
        }
    }
    Ok(counts)
}

/// Checks that each reward is the number of its row's pulls that paid 1.
fn check_successes(dataset: &Dataset, rewards: &[f64], counts: &[f64]) -> Result<(), DataError> {
    for (row, (&reward, &count)) in rewards.iter().zip(counts).enumerate() {
        let refuse = |problem: &str, fix: &str| Err(dataset.refuse(row, REWARD, problem, fix));
        if !is_count(reward) || reward > count {
            let problem = format!("is not a whole number from 0 to the row's count of {count}");
            return refuse(&problem, "with `count`, give the pulls that paid 1");
        }
        if reward == 1.0 && count > 1.0 && truth(&dataset.cell(row, REWARD)).is_some() {
            let fix =
                format!("add `success = {:?}` if all did, or write how many", dataset.cell(row, REWARD));
            return refuse(&format!("does not say how many of the row's {count} pulls paid 1"), &fix);
        }
    }
    Ok(())
}

fn is_count(value: f64) -> bool {
    value >= 0.0 && value.fract() == 0.0
}
