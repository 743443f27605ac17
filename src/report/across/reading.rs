//! One column of results at one round, with its standard error where that is known.

use crate::error::{Error, Result, suggest};
use crate::report::cell::CellResult;
use crate::report::text::{count, printable};
use crate::results::Table;
use crate::spec::RankBy;
use itertools::Itertools;

/// The columns in which more is better, and the words that mark those in which less is.
const GAINS: [&str; 5] = ["optimal_rate", "pick_correct_rate", "stop_correct_rate", "power", "gain_mean"];
const LOSSES: [&str; 5] = ["regret", "duration_mean", "false_positive_rate", "null_rate", "undecided_rate"];

pub struct Reading {
    pub column: String,
    /// `None` for each environment's horizon.
    pub round: Option<u64>,
}

impl Reading {
    pub fn final_regret() -> Self {
        Self { column: "regret_mean".into(), round: None }
    }

    /// `_mean` may be left off the column's name.
    pub fn new(column: &str, round: Option<u64>, any: &CellResult) -> Result<Self> {
        let (names, wanted) = (any.measures().collect_vec(), column.to_lowercase());
        let found = names.iter().find(|name| **name == wanted || name.strip_suffix("_mean") == Some(&wanted));
        let short = names.iter().map(|name| name.trim_end_matches("_mean")).collect_vec();
        let unknown = || {
            Error::Input(format!(
                "the summary has no column `{}`: {}",
                printable(column),
                suggest(column, &short)
            ))
        };
        Ok(Self { column: (*found.ok_or_else(unknown)?).to_owned(), round })
    }

    /// 1 if less is better, and -1 if more is.
    pub fn sign(&self) -> Option<f64> {
        let is_loss = LOSSES.iter().any(|word| self.column.contains(word))
            && !self.column.ends_with("_se")
            && !self.column.ends_with("_sd");
        is_loss.then_some(1.0).or(GAINS.contains(&&*self.column).then_some(-1.0))
    }

    /// The value and its standard error. There is none past the horizon.
    pub fn of(&self, result: &CellResult) -> Result<Option<(f64, Option<f64>)>> {
        let (horizon, error_column) =
            (result.cell.horizon(), format!("{}_se", self.column.trim_end_matches("_mean")));
        let (value, error) = match self.round.unwrap_or(horizon).cmp(&horizon) {
            std::cmp::Ordering::Greater => (None, None),
            std::cmp::Ordering::Equal => (result.number(&self.column), result.number(&error_column)),
            std::cmp::Ordering::Less => {
                let row = self.row(result)?;
                let only_at_the_end =
                    |_| Error::Input(format!("`{}` is measured only at the horizon", self.column));
                let error = (self.column == "regret_mean")
                    .then(|| result.column(Table::Curves, &error_column))
                    .transpose()?;
                (
                    result.column(Table::Curves, &self.column).map_err(only_at_the_end)?.get(row),
                    error.and_then(|errors| errors.get(row)),
                )
            }
        };
        let of_rate = |share: f64| {
            self.column
                .ends_with("_rate")
                .then(|| (share * (1.0 - share) / result.regret.trials as f64).sqrt())
        };
        Ok(value.map(|value| (value, error.or(of_rate(value)))))
    }

    fn row(&self, result: &CellResult) -> Result<usize> {
        let (round, rounds) =
            (self.round.unwrap_or(0), result.run.study().record.rounds(result.cell.horizon()));
        rounds.binary_search(&round).map_err(|after| {
            let nearest =
                rounds[after.saturating_sub(1)..=after].iter().map(|&round| count(round)).join(" or ");
            Error::Input(format!(
                "round {} was not recorded: use {nearest}, or add it to the spec's `record`",
                count(round)
            ))
        })
    }

    /// The measure whose value in each trial is stored, where these results are of one run.
    pub fn in_each_trial(&self, results: &[&CellResult]) -> Option<RankBy> {
        let is_final =
            results.iter().all(|result| self.round.is_none_or(|round| round == result.cell.horizon()));
        let columns = ["regret_mean", "duration_mean", "pick_correct_rate", "power"];
        RankBy::ALL
            .into_iter()
            .zip(columns)
            .find(|(_, column)| is_final && *column == self.column)
            .map(|(by, _)| by)
    }
}
