//! Matching the column names in a spec to those in a file.

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::MAX_ARMS;
use super::error::{DataError, quoted};
use crate::error::suggest;

/// Which columns to read.
#[derive(Clone, Copy)]
pub(super) struct Selection<'a> {
    /// In this order. With none, every column is read.
    pub names: &'a [&'a str],
    /// Any columns whose names pass this test come after those.
    pub optional: fn(&str) -> bool,
}

impl<'a> Selection<'a> {
    pub fn of(names: &'a [&'a str]) -> Self {
        Self { names, optional: |_| false }
    }

    pub fn is_all(self) -> bool {
        self.names.is_empty()
    }

    /// The positions of the selected columns among a file's `names`.
    pub fn find(self, names: &[String]) -> Result<Vec<usize>, DataError> {
        check_width(names.len())?;
        if self.is_all() {
            return Ok((0..names.len()).collect());
        }
        let similar = (0..names.len()).into_group_map_by(|&at| fold(&names[at]));
        let find = |&name: &&str| {
            let found = similar.get(&fold(name)).ok_or_else(|| unknown(name, names))?;
            let exact = Vec::from_iter(found.iter().copied().filter(|&at| names[at] == normalized(name)));
            let closest = if exact.is_empty() { found } else { &exact };
            closest.iter().copied().exactly_one().map_err(|_| repeated(name))
        };
        let optional = names.iter().positions(|name| (self.optional)(name));
        self.names.iter().map(find).chain(optional.map(Ok)).collect()
    }
}

fn check_width(columns: usize) -> Result<(), DataError> {
    // Room for an index column, and for the empty one that a trailing separator makes.
    if columns > MAX_ARMS + 2 {
        let problem = format!("the file has {columns} columns, and the limit is {MAX_ARMS}");
        return Err(DataError::new(problem, "check that its rows and columns are not swapped"));
    }
    Ok(())
}

/// A name or label without padding and in Unicode's composed form, so that é has one spelling.
pub(super) fn normalized(text: &str) -> String {
    if text.is_ascii() { text.trim().into() } else { text.trim().nfc().collect() }
}

/// A name without the case and word breaks that differ between exports: `Item ID` is `item_id`.
pub(super) fn fold(name: &str) -> String {
    normalized(name).to_lowercase().replace(|c: char| c.is_whitespace() || c == '_', "")
}

/// Whether a name is empty, or what pandas puts in place of an empty one.
pub(super) fn is_unnamed(name: &str) -> bool {
    name.is_empty() || name.starts_with("Unnamed: ")
}

/// Refuses a column that the spec gives two uses.
pub(super) fn check_distinct(names: &[String]) -> Result<(), DataError> {
    let twice =
        |name: &String| DataError::new(format!("the spec lists {} twice", quoted(name)), "use it once");
    names.iter().duplicates().next().map(twice).map_or(Ok(()), Err)
}

pub(super) fn repeated(name: &str) -> DataError {
    DataError::new(format!("several columns are named {}", quoted(name)), "give each its own name")
}

fn unknown(name: &str, names: &[String]) -> DataError {
    DataError::new(format!("no column is named {}", quoted(name)), suggest(name, names))
}
