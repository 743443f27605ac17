//! Matching the column names in a spec to those in a file.

use std::collections::HashSet;

use itertools::Itertools;

use super::error::{DataError, quoted};
use crate::error::suggest;

/// The positions of the `wanted` columns among `names`, or of every column.
pub(super) fn select(names: &[String], wanted: Option<&[&str]>) -> Result<Vec<usize>, DataError> {
    let Some(wanted) = wanted else { return Ok((0..names.len()).collect()) };
    let similar = (0..names.len()).into_group_map_by(|&at| fold(&names[at]));
    let mut taken = HashSet::new();
    let find = |&name: &&str| {
        let found = similar.get(&fold(name)).ok_or_else(|| unknown(name, names))?;
        let exact: Vec<usize> = found.iter().copied().filter(|&at| names[at] == name).collect();
        let closest = if exact.is_empty() { found } else { &exact };
        match closest[..] {
            [only] if taken.insert(only) => Ok(only),
            [_] => Err(DataError::new(format!("the spec lists {} twice", quoted(name)), "use it once")),
            _ => Err(repeated(name)),
        }
    };
    wanted.iter().map(find).collect()
}

/// A name without the case and word breaks that differ between exports: `Item ID` is `item_id`.
pub(super) fn fold(name: &str) -> String {
    name.to_lowercase().replace(|c: char| c.is_whitespace() || c == '_', "")
}

/// Whether a name is empty, or what pandas puts in place of an empty one.
pub(super) fn is_unnamed(name: &str) -> bool {
    name.is_empty() || name.starts_with("Unnamed: ")
}

pub(super) fn repeated(name: &str) -> DataError {
    DataError::new(format!("several columns are named {}", quoted(name)), "give each its own name")
}

fn unknown(name: &str, names: &[String]) -> DataError {
    DataError::new(format!("no column is named {}", quoted(name)), suggest(name, names))
}
