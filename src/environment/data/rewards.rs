//! Columns of rewards, in which cells may be missing or be words.

use itertools::{Itertools, izip};
use rayon::prelude::*;

use super::bad_cell::BadCell;
use super::dataset::Dataset;
use super::error::DataError;
use super::number::is_missing;

/// How cells that are not numbers become rewards.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct RewardCoding {
    /// If there are any, these values pay 1 and all others 0.
    pub success: Vec<String>,
    /// With none, a missing reward is refused.
    pub missing: Option<Missing>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Missing {
    Skip,
    Zero,
}

const TEXT_FIX: &str =
    "correct it or, if rewards are words, name the one that pays 1 with `success = \"...\"`";

impl RewardCoding {
    /// The rewards in these columns. Rows that are skipped leave the dataset. `other_fix` adds to the advice
    /// for text in the first row, which may show that the column holds no rewards at all.
    pub(super) fn read(
        &self,
        dataset: &mut Dataset,
        columns: &[usize],
        other_fix: &str,
    ) -> Result<Vec<Vec<f64>>, DataError> {
        if self.missing == Some(Missing::Skip) {
            skip_missing(dataset, columns)?;
        }
        let parsed: Vec<_> = if self.success.is_empty() {
            let default = (self.missing == Some(Missing::Zero)).then_some(0.0);
            columns.par_iter().map(|&column| dataset.parse(column, default)).collect()
        } else {
            dataset.check_present(columns, &self.success, "correct `success`")?;
            columns.par_iter().map(|&column| self.successes(dataset, column)).collect()
        };
        // Gathered before the first error is taken, so that threads do not decide which is shown.
        parsed.into_iter().try_collect().map_err(|bad| explain(dataset, bad, other_fix))
    }

    fn successes(&self, dataset: &Dataset, column: usize) -> Result<Vec<f64>, BadCell> {
        let reward = |(row, cell, is_success): (usize, std::borrow::Cow<str>, bool)| match self.missing {
            None if !is_success && is_missing(&cell) => Err(BadCell { row, column, is_ambiguous: false }),
            _ => Ok(f64::from(is_success)),
        };
        izip!(0.., dataset.text(column), dataset.matches(column, &self.success)).map(reward).collect()
    }
}

fn skip_missing(dataset: &mut Dataset, columns: &[usize]) -> Result<(), DataError> {
    let mut keep = vec![true; dataset.height()];
    for &column in columns {
        izip!(&mut keep, dataset.text(column)).for_each(|(keep, cell)| *keep &= !is_missing(&cell));
    }
    if !keep.contains(&true) {
        return Err(DataError::new("every row has a missing reward", "check which columns hold the rewards"));
    }
    dataset.retain(&keep);
    Ok(())
}

fn explain(dataset: &Dataset, bad: BadCell, other_fix: &str) -> DataError {
    let cell = dataset.cell(bad.row, bad.column);
    if !is_missing(&cell) {
        return dataset.explain(bad, &[TEXT_FIX, if bad.row == 0 { other_fix } else { "" }].concat());
    }
    let problem = if cell.is_empty() { "is empty" } else { "marks a missing reward" };
    let fix = "add `missing = \"skip\"` to leave such rows out, or `missing = \"zero\"` if they paid 0";
    dataset.refuse(bad.row, bad.column, problem, fix)
}
