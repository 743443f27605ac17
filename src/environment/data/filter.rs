//! Finding the rows in which a column has one of some values.

use std::collections::HashSet;

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::MAX_NUMBER;
use super::dataset::Dataset;
use super::error::{DataError, MOST_LISTED, listed, quoted};

/// An entry of `where`: a row is kept if this column has one of these values.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Condition {
    pub column: String,
    pub values: Vec<String>,
}

impl Dataset {
    /// Keeps the rows that meet every condition. The conditions' columns are adjacent, from `first` on.
    pub fn filter(&mut self, conditions: &[Condition], first: usize) -> Result<(), DataError> {
        for (column, Condition { values, .. }) in (first..).zip(conditions) {
            self.check_present(&[column], values, "correct `where`").map_err(|error| {
                let earlier = self.names[first..column].iter().map(|name| quoted(name)).join(" and ");
                if column == first { error } else { error.at(format!("in the rows kept for {earlier}")) }
            })?;
            self.retain(&Vec::from_iter(self.matches(column, values)));
        }
        Ok(())
    }

    /// Whether each row's cell is one of the `values`.
    pub fn matches(&self, column: usize, values: &[String]) -> impl Iterator<Item = bool> {
        let values: HashSet<String> = values.iter().map(|value| canonical(value)).collect();
        self.text(column).map(move |cell| values.contains(&canonical(&cell)))
    }

    /// Refuses a value that is in none of these columns, since it is likely mistyped.
    pub fn check_present(&self, columns: &[usize], values: &[String], fix: &str) -> Result<(), DataError> {
        let cells = || columns.iter().flat_map(|&column| self.text(column));
        let mut unseen: HashSet<String> = values.iter().map(|value| canonical(value)).collect();
        for cell in cells() {
            if unseen.remove(&canonical(&cell)) && unseen.is_empty() {
                break;
            }
        }
        let Some(absent) = values.iter().find(|value| unseen.contains(&canonical(value))) else {
            return Ok(());
        };
        let names = listed(columns.iter().map(|&column| &self.names[column]));
        let present = listed(cells().unique().take(MOST_LISTED + 1));
        Err(DataError::new(
            format!("no row has {} under {names}: the values there are {present}", quoted(absent)),
            fix,
        ))
    }
}

/// What labels have in common if they differ only in letter case, width or unprintable characters, or as `1`
/// and `1.0`.
pub(super) fn canonical(label: &str) -> String {
    let mut label =
        if label.is_ascii() { label.to_lowercase() } else { String::from_iter(label.nfkc()).to_lowercase() };
    label.retain(|c| !c.is_control());
    match label.trim().parse::<f64>() {
        Ok(value) if value.abs() < MAX_NUMBER => value.to_string(),
        _ => label.trim().into(),
    }
}
