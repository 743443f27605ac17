//! Wide files: every arm's reward in every round.

use std::path::Path;

use itertools::Itertools;
use rayon::prelude::*;

use super::MAX_ARMS;
use super::error::DataError;
use super::header::{is_unnamed, repeated};
use super::number::ends_in_totals;
use super::sheet::{Sheet, too_many_arms};

/// A row is a round and a column an arm.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Table {
    pub names: Vec<String>,
    /// Row-major, and finite.
    pub rewards: Vec<f64>,
}

/// Reads the given `columns` as arms, in that order. With none given, every column that has a name is an arm.
pub fn read_table(path: &Path, columns: &[String]) -> Result<Table, DataError> {
    let wanted = (!columns.is_empty()).then(|| Vec::from_iter(columns.iter().map(String::as_str)));
    let sheet = Sheet::read(path, wanted.as_deref())?;
    let arms = if wanted.is_some() { (0..sheet.names.len()).collect() } else { named_columns(&sheet)? };
    if arms.len() > MAX_ARMS {
        return Err(too_many_arms());
    }

    // Gathered before the first error is taken, so that threads do not decide which is shown.
    let parsed: Vec<_> = arms.par_iter().map(|&arm| sheet.parse(arm)).collect();
    let rewards: Vec<Vec<f64>> = parsed.into_iter().try_collect().map_err(|fault| sheet.explain(fault))?;
    if let Some(at) = rewards.iter().position(|column| wanted.is_none() && counts_rounds(column)) {
        let problem = "begins a column that counts the rounds";
        return Err(sheet.refuse(0, arms[at], problem, "delete it, or list the arms in `columns`"));
    }
    if ends_in_totals(&rewards) {
        return Err(sheet.refuse_totals(arms[0]));
    }
    let names = arms.iter().map(|&arm| sheet.names[arm].clone()).collect();
    Ok(Table { names, rewards: by_rows(&rewards) })
}

/// The columns with a name, provided that none of the others could be an arm.
fn named_columns(sheet: &Sheet) -> Result<Vec<usize>, DataError> {
    let (unnamed, named): (Vec<usize>, Vec<usize>) =
        (0..sheet.names.len()).partition(|&column| is_unnamed(&sheet.names[column]));
    for column in unnamed {
        let filled = sheet.strings(&sheet.text(column)?).position(|cell| !cell.is_empty());
        let leads = named.first().is_some_and(|&first| column < first);
        if let Some(row) = filled.filter(|_| !(leads && is_index(sheet, column))) {
            let fix = "name the column if it is an arm, or list the arms in `columns`";
            return Err(sheet.refuse(row, column, "is in a column with no name", fix));
        }
    }
    match named.iter().map(|&column| &sheet.names[column]).duplicates().next() {
        Some(name) => Err(repeated(name)),
        None if named.is_empty() => Err(DataError::no_rows()),
        None => Ok(named),
    }
}

/// Row labels are text, or whole numbers that never repeat.
fn is_index(sheet: &Sheet, column: usize) -> bool {
    let Ok(mut labels) = sheet.parse(column) else { return true };
    labels.sort_unstable_by(f64::total_cmp);
    rises_by_wholes(&labels)
}

/// Rounds rise by one. Ids and times rise by more, as a few rewards may by chance.
fn counts_rounds(column: &[f64]) -> bool {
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
