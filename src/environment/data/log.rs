//! Long files: a row is one pull, or a count of pulls.

use std::collections::HashMap;
use std::path::Path;

use super::error::{DataError, quoted};
use super::number::ends_in_totals;
use super::sheet::{Sheet, too_many_arms};
use super::{MAX_ARMS, MAX_NUMBER};

/// For each arm, its distinct rewards in ascending order, and how many pulls paid each.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Log {
    pub names: Vec<String>,
    pub rewards: Vec<Vec<(f64, u64)>>,
}

/// The names of a log's columns. With `count`, a row is that many pulls, of which `reward` paid 1.
#[derive(Debug, Clone, Copy)]
pub struct LogColumns<'a> {
    pub arm: &'a str,
    pub reward: &'a str,
    pub count: Option<&'a str>,
}

const ARM: usize = 0;
const REWARD: usize = 1;
const COUNT: usize = 2;

struct Arm<'a> {
    name: &'a str,
    first_row: usize,
    pulls: Vec<(f64, u64)>,
}

/// Reads a log. Its arms are in numeric order if every label is a number, else in order of text.
pub fn read_log(path: &Path, columns: LogColumns) -> Result<Log, DataError> {
    let wanted: Vec<&str> = [columns.arm, columns.reward].into_iter().chain(columns.count).collect();
    let sheet = Sheet::read(path, Some(&wanted))?;
    let numbers =
        (REWARD..wanted.len()).map(|column| sheet.numbers(column)).collect::<Result<Vec<_>, _>>()?;
    let (rewards, counts) = (&numbers[0], numbers.get(1));
    if let Some(counts) = counts {
        check_counts(&sheet, rewards, counts)?;
    }

    let labels = sheet.text(ARM)?;
    let mut arms: HashMap<&str, Arm> = HashMap::new();
    for (row, name) in sheet.strings(&labels).enumerate() {
        let arm = arms.entry(name).or_insert_with(|| Arm { name, first_row: row, pulls: Vec::new() });
        match counts {
            Some(counts) => {
                arm.pulls.extend([(0.0, (counts[row] - rewards[row]) as u64), (1.0, rewards[row] as u64)])
            }
            None => arm.pulls.push((rewards[row], 1)),
        }
        if arms.len() > MAX_ARMS {
            return Err(too_many_arms());
        }
    }

    let mut arms: Vec<Arm> = arms.into_values().collect();
    arms.sort_unstable_by_key(|arm| arm.first_row);
    check_arms(&sheet, &arms, ends_in_totals(&numbers))?;
    arms.sort_unstable_by_key(|arm| arm.name);
    if arms.iter().all(|arm| number(arm.name).is_some()) {
        arms.sort_by(|a, b| number(a.name).partial_cmp(&number(b.name)).expect("labels are finite"));
    }
    let (names, rewards) = arms.into_iter().map(|arm| (arm.name.to_owned(), tally(arm.pulls))).unzip();
    Ok(Log { names, rewards })
}

fn check_counts(sheet: &Sheet, rewards: &[f64], counts: &[f64]) -> Result<(), DataError> {
    let is_count = |value: f64| value >= 0.0 && value.fract() == 0.0;
    let mut total = 0.0;
    for (row, (&reward, &count)) in rewards.iter().zip(counts).enumerate() {
        let refuse = |column, problem: &str, fix| Err(sheet.refuse(row, column, problem, fix));
        if !is_count(count) {
            return refuse(COUNT, "is not a count of pulls", "write a whole number, 0 or more");
        }
        total += count;
        if total > MAX_NUMBER {
            return refuse(COUNT, "takes the pulls past the limit of 1e15", "use smaller counts");
        }
        if !is_count(reward) || reward > count {
            let problem = format!("is not a whole number from 0 to the row's count of {count}");
            return refuse(REWARD, &problem, "with `count`, give the pulls that paid 1");
        }
    }
    Ok(())
}

/// Refuses labels that are likely not arms of their own.
fn check_arms(sheet: &Sheet, arms: &[Arm], ends_in_totals: bool) -> Result<(), DataError> {
    let mut spellings = HashMap::new();
    for arm in arms {
        let refuse = |problem: &str, fix: &str| Err(sheet.refuse(arm.first_row, ARM, problem, fix));
        let plain = match number(arm.name) {
            Some(value) if value.abs() < MAX_NUMBER => value.to_string(),
            _ => arm.name.to_lowercase(),
        };
        let is_last_row = arm.first_row + 1 == sheet.rows.len();
        if is_last_row && (ends_in_totals || matches!(&*plain, "total" | "totals" | "grand total" | "sum")) {
            return Err(sheet.refuse_totals(ARM));
        }
        if arm.name.is_empty() || arm.name == "NaN" {
            return refuse("names no arm", "name the arm or delete the row");
        }
        if arm.pulls.iter().all(|&(_, pulls)| pulls == 0) {
            return refuse("has no pulls, and so no mean", "delete its rows");
        }
        if let Some(other) = spellings.insert(plain, arm.name) {
            let problem = format!("could be the arm {} or another", quoted(other));
            return refuse(&problem, "spell them alike, or rename one");
        }
    }
    Ok(())
}

fn number(label: &str) -> Option<f64> {
    label.parse().ok().filter(|value: &f64| value.is_finite())
}

fn tally(mut pulls: Vec<(f64, u64)>) -> Vec<(f64, u64)> {
    pulls.retain(|&(_, count)| count > 0);
    pulls.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    pulls.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().map(|pull| pull.1).sum())).collect()
}
