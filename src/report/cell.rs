//! One cell's results: its row of the summary, and its rows of the other tables.

use super::statistics::{self, Estimate, MeanWithError};
use crate::environment::Source;
use crate::error::Result;
use crate::results::{Run, Table};
use crate::spec::{Cell, RankBy};
use itertools::Itertools;
use polars::prelude::{DataFrame, DataType, Float64Chunked};
use std::collections::HashMap;
use std::rc::Rc;

pub struct CellResult<'a> {
    pub run: &'a dyn Run,
    pub index: usize,
    pub cell: &'a Cell,
    /// The same for one strategy in every environment.
    pub strategy_id: usize,
    pub regret: MeanWithError,
    /// Over all trials, so there is none unless more than half stopped.
    pub median_stop_round: Option<f64>,
    summary: Rc<DataFrame>,
}

impl<'a> CellResult<'a> {
    /// The run's cells, in the spec's order.
    pub fn read_all(run: &'a dyn Run) -> Result<Vec<Self>> {
        let (study, summary) = (run.study(), Rc::new(run.read(Table::Summary)?));
        let read = |(index, (cell, strategy_id))| {
            let number = |name| summary_number(&summary, index, name);
            let [mean, error] = ["regret_mean", "regret_se"].map(|name| number(name).unwrap_or(0.0));
            let mut result = Self {
                run,
                index,
                cell,
                strategy_id,
                regret: MeanWithError { trials: study.trials, mean, error },
                median_stop_round: number("stop_round_p50"),
                summary: summary.clone(),
            };
            if result.stops() && !run.has_column("stop_round_p50") {
                result.median_stop_round =
                    statistics::censored_median(&result.sorted("stop_round")?, study.trials);
            }
            Ok(result)
        };
        study.cells.iter().zip(strategy_ids(&study.cells)).enumerate().map(read).collect()
    }

    pub fn name(&self) -> &'a str {
        &self.cell.strategy_label.full
    }

    pub fn family(&self) -> &'a str {
        &self.cell.strategy_label.family
    }

    pub fn stops(&self) -> bool {
        self.cell.strategy.stops()
    }

    /// Whether the environment is a table in order, where regret is against one column and can be negative.
    pub fn is_sequence(&self) -> bool {
        matches!(self.cell.environment.source, Source::Sequence { .. })
    }

    /// The p-value of a log that cannot tell its arms apart. Nothing that depends on which arm is best can
    /// be said of such a log, nor that its arms are equal.
    pub fn inconclusive_log(&self) -> Option<f64> {
        let shrinkage = self.cell.environment.shrinkage()?;
        (!shrinkage.tells_arms_apart()).then_some(shrinkage.p_value)
    }

    /// Whether some arm is known to be worse than another.
    pub fn arms_differ(&self) -> bool {
        self.inconclusive_log().is_none() && !self.cell.environment.all_equal()
    }

    /// A column of the summary, if it is not null and the folder has it with today's meaning.
    pub fn number(&self, name: &str) -> Option<f64> {
        let column = self.run.study().result_column(name);
        summary_number(&self.summary, self.index, &column).filter(|_| self.run.has_column(name))
    }

    /// A mean in the summary, which is over this `share` of the trials, with the column of its standard error.
    pub fn mean(&self, mean: &str, error: &str, share: f64) -> Option<MeanWithError> {
        let trials = (share * self.regret.trials as f64).round() as u64;
        Some(MeanWithError { trials, mean: self.number(mean)?, error: self.number(error).unwrap_or(0.0) })
    }

    /// The measure that ranks it. A strategy that cannot decide takes the whole horizon, and has no power.
    pub fn standing(&self, by: RankBy) -> MeanWithError {
        let (trials, horizon) = (self.regret.trials, self.cell.horizon() as f64);
        let always = |mean| MeanWithError { trials, mean, error: 0.0 };
        match by {
            RankBy::Regret => self.regret,
            RankBy::Duration => self.mean("duration_mean", "duration_se", 1.0).unwrap_or(always(horizon)),
            RankBy::Power => self.mean("power", "power_se", 1.0).unwrap_or(always(0.0)),
            RankBy::Error => {
                let mean = 1.0 - self.number("pick_correct_rate").unwrap_or(1.0);
                MeanWithError { trials, mean, error: (mean * (1.0 - mean) / trials as f64).sqrt() }
            }
        }
    }

    /// The same in each trial.
    pub fn standings(&self, by: RankBy) -> Result<Vec<f64>> {
        let (column, of): (_, fn(f64) -> f64) = match by {
            RankBy::Regret => ("regret", |regret| regret),
            RankBy::Error => ("simple_regret", |regret| f64::from(regret > 0.0)),
            _ if self.number("power").is_none() => {
                return Ok(vec![self.standing(by).mean; self.regret.trials as usize]);
            }
            RankBy::Duration => ("duration", |duration| duration),
            RankBy::Power => ("true_lift", |lift| f64::from(lift > 0.0)),
        };
        self.columns(Table::Trials, [column]).map(|[values]| values.into_iter().map(of).collect())
    }

    /// The control's mean and the best variant's, where those are the same in every trial.
    pub fn control_and_best_variant(&self) -> Option<[f64; 2]> {
        let (environment, sign) = (&self.cell.environment, self.cell.environment.mirror().sign);
        let (control, mut means) = (environment.control?, environment.usual_means()?);
        let of_control = means.remove(control);
        Some([of_control, means.into_iter().max_by(|a, b| (sign * a).total_cmp(&(sign * b)))?])
    }

    /// False only where it is known that no arm can be a true winner.
    pub fn may_have_winner(&self) -> bool {
        let sign = self.cell.environment.mirror().sign;
        !self.cell.environment.all_equal()
            && self.control_and_best_variant().is_none_or(|[control, best]| sign * best > sign * control)
    }

    /// These columns of this cell's rows, with NaN for null.
    pub fn columns<const N: usize>(&self, table: Table, names: [&str; N]) -> Result<[Vec<f64>; N]> {
        let mut columns = [const { Vec::new() }; N];
        for (values, name) in columns.iter_mut().zip(names) {
            values.extend(self.column(table, name)?.iter().map(|value| value.unwrap_or(f64::NAN)));
        }
        Ok(columns)
    }

    pub fn column(&self, table: Table, name: &str) -> Result<Float64Chunked> {
        let name = &*self.run.study().result_column(name);
        Ok(self
            .run
            .read_column(table, self.index, name)?
            .column(name)?
            .cast(&DataType::Float64)?
            .f64()?
            .clone())
    }

    /// The names of the summary's columns of results.
    pub fn measures(&self) -> impl Iterator<Item = &str> {
        let floats = self.summary.columns().iter().filter(|column| column.dtype().is_float());
        floats
            .map(|column| column.name().as_str())
            .filter(|&name| self.run.study().swept.iter().all(|swept| swept != name))
    }

    /// A column of the trials in rising order, without its nulls.
    pub fn sorted(&self, name: &str) -> Result<Vec<f64>> {
        let [mut values] = self.columns(Table::Trials, [name])?;
        values.retain(|value| !value.is_nan());
        values.sort_unstable_by(f64::total_cmp);
        Ok(values)
    }

    /// An interval of regret, without the part that no regret can reach.
    pub fn possible(&self, interval: [f64; 2]) -> [f64; 2] {
        if self.is_sequence() { interval } else { interval.map(|end| end.max(0.0)) }
    }

    /// Whether the two met the same luck, trial by trial, given that they met the same environment.
    pub fn pairs_with(&self, other: &Self) -> bool {
        self.run.study().seed == other.run.study().seed
    }

    /// Each of the `others`' standing minus this one's.
    pub fn differences(&self, by: RankBy, others: &[&Self], risk: f64) -> Result<Vec<Estimate>> {
        let ours =
            if others.iter().any(|other| self.pairs_with(other)) { self.standings(by)? } else { Vec::new() };
        let difference = |other: &Self| -> Result<Estimate> {
            let estimate = match self.pairs_with(other) {
                true => statistics::paired(&other.standings(by)?, &ours, risk),
                false => statistics::unpaired(other.standing(by), self.standing(by), risk),
            };
            // However many trials are run, they cannot settle what the log leaves open.
            Ok(Estimate { margin: estimate.margin.filter(|_| self.inconclusive_log().is_none()), ..estimate })
        };
        // Neighbouring cells are stored together, and are quickest to read in that order.
        let stored = others.iter().enumerate().sorted_by_key(|(_, other)| (other.run.path(), other.index));
        let found = stored.map(|(place, other)| (place, difference(other)));
        found.sorted_by_key(|(place, _)| *place).map(|(_, difference)| difference).collect()
    }
}

fn summary_number(summary: &DataFrame, row: usize, name: &str) -> Option<f64> {
    summary.column(name).ok()?.get(row).ok()?.extract()
}

/// A strategy is known by its family and its place in that family, since its label can change with the
/// environment.
fn strategy_ids(cells: &[Cell]) -> Vec<usize> {
    let (mut sizes, mut ids) = (HashMap::new(), HashMap::new());
    let identify = |cell| {
        let Cell { environment_label, strategy_label, .. }: &Cell = cell;
        let size = sizes.entry((&environment_label.full, &strategy_label.family)).or_insert(0);
        *size += 1;
        let next = ids.len();
        *ids.entry((&strategy_label.family, *size)).or_insert(next)
    };
    cells.iter().map(identify).collect()
}
