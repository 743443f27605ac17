//! Wide files: every arm's reward in every round.

use itertools::Itertools;
use rayon::prelude::*;

use super::MAX_ARMS;
use super::dataset::Dataset;
use super::error::DataError;
use super::header::{Selection, check_distinct, is_unnamed, repeated};
use super::number::ends_in_totals;
use super::rewards::RewardCoding;
use super::source::DataSource;

/// A row is a round and a column an arm.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RewardTable {
    pub names: Vec<String>,
    /// Row-major, and finite.
    pub rewards: Vec<f64>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct TableOptions {
    /// The arms, in this order. With none, every column that has a name is an arm.
    pub columns: Vec<String>,
    pub coding: RewardCoding,
}

pub fn read_table(source: DataSource, options: &TableOptions) -> Result<RewardTable, DataError> {
    let listed = Vec::from_iter(options.columns.iter().map(String::as_str));
    if listed.is_empty() && !options.coding.success.is_empty() {
        return Err(DataError::new(
            "with `success`, any column would pass for an arm",
            "list the arms in `columns`",
        ));
    }
    let mut dataset = source.read(Selection::of(&listed))?;
    let arms = if listed.is_empty() { named_columns(&dataset)? } else { (0..listed.len()).collect() };
    let names = Vec::from_iter(arms.iter().map(|&arm| dataset.names[arm].clone()));
    check_distinct(&names)?;
    if arms.len() > MAX_ARMS {
        return Err(DataError::too_many(
            MAX_ARMS,
            "arms",
            "check that the arms are its columns, and the rounds its rows",
        ));
    }

    let other_fix = "; or keep one header row, or list the arms in `columns`";
    let rewards = options.coding.read(&mut dataset, &arms, other_fix)?;
    if let Some(at) = rewards.iter().position(|column| listed.is_empty() && counts_rounds(column)) {
        let problem = "begins a column that counts the rounds";
        return Err(dataset.refuse(0, arms[at], problem, "delete it, or list the arms in `columns`"));
    }
    if ends_in_totals(&rewards, 3) {
        return Err(dataset.refuse_totals(arms[0]));
    }
    // Freed first, since the rewards are about to be held twice.
    drop(dataset);
    Ok(RewardTable { names, rewards: by_rows(&rewards) })
}

/// The columns with a name, provided that none of the others could be an arm.
pub(super) fn named_columns(dataset: &Dataset) -> Result<Vec<usize>, DataError> {
    let (unnamed, named): (Vec<usize>, Vec<usize>) =
        (0..dataset.names.len()).partition(|&column| is_unnamed(&dataset.names[column]));
    for column in unnamed {
        let filled = dataset.text(column).position(|cell| !cell.is_empty());
        let leads = named.first().is_some_and(|&first| column < first);
        if let Some(row) = filled.filter(|_| !(leads && is_index(dataset, column))) {
            let fix = "name the column, or list those to read in `columns`";
            return Err(dataset.refuse(row, column, "is in a column with no name", fix));
        }
    }
    match named.iter().map(|&column| &dataset.names[column]).duplicates().next() {
        Some(name) => Err(repeated(name)),
        None if named.is_empty() => Err(DataError::no_rows()),
        None => Ok(named),
    }
}

/// Row labels are text, or whole numbers that never repeat.
fn is_index(dataset: &Dataset, column: usize) -> bool {
    let Ok(mut labels) = dataset.parse(column, None) else { return true };
    labels.sort_unstable_by(f64::total_cmp);
    rises_by_wholes(&labels)
}

/// Rounds rise by one. Ids and times rise by more, as a few rewards may by chance.
pub(super) fn counts_rounds(column: &[f64]) -> bool {
    let by_ones = || column.windows(2).all(|pair| pair[1] - pair[0] == 1.0);
    rises_by_wholes(column) && (column.len() >= 10 || (column.len() >= 3 && by_ones()))
}

fn rises_by_wholes(values: &[f64]) -> bool {
    values.is_sorted_by(|a, b| a < b) && values.iter().all(|value| value.fract() == 0.0)
}

fn by_rows(columns: &[Vec<f64>]) -> Vec<f64> {
    let mut cells = vec![0.0; columns.len() * columns[0].len()];
    cells.par_chunks_mut(columns.len()).enumerate().for_each(|(row, cells)| {
        cells.iter_mut().zip(columns).for_each(|(cell, column)| *cell = column[row]);
    });
    cells
}
