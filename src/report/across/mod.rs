//! A strategy's mean and worst case over several environments.
//!
//! A trial meets the same luck in each environment, so their errors are not independent. Where each trial's value is
//! stored, they are averaged trial by trial. Elsewhere the mean of the standard errors is used, which is never too small.

mod reading;
mod selection;

pub use reading::Reading;
pub use selection::{Group, Reduce, Selection, groups};

use super::cell::CellResult;
use super::ranking::rankings;
use super::statistics::{self, MeanWithError, RISK};
use crate::error::{Error, Result};
use crate::results::{Run, Table};
use itertools::Itertools;
use polars::prelude::arity::binary_elementwise_values;
use polars::prelude::{Column, DataFrame, DataType, Float64Chunked, IntoColumn};

/// One strategy's results in each environment of a [`Group`].
pub struct Across<'a> {
    pub results: Vec<&'a CellResult<'a>>,
}

/// One number for all of them.
pub struct Merged<'a> {
    pub value: f64,
    /// Of a worst case, the result that has it.
    pub worst: Option<&'a CellResult<'a>>,
    /// The one mean, or for a worst case each environment's. It is empty where the error is not known.
    means: Vec<MeanWithError>,
    /// The seed, and each trial's mean over the environments.
    trials: Option<(u64, Vec<f64>)>,
}

/// Each strategy's regret curve over the environments that the `selection` merges, with a 95% interval.
///
/// The columns are `environment`, `strategy`, `round`, `regret`, `regret_low` and `regret_high`.
pub fn across(run: &dyn Run, selection: &Selection) -> Result<DataFrame> {
    let (rankings, mut all) = (selection.narrow(rankings(run)?)?, DataFrame::empty());
    for group in selection.groups(&rankings)? {
        for strategy in group.strategies() {
            let curve = strategy.curve(selection.reduce.unwrap_or_default())?;
            let labels = [("environment", &*group.name), ("strategy", strategy.name())];
            let labels = labels.map(|(name, label)| Column::new(name.into(), vec![label; curve.height()]));
            all.vstack_mut_owned(DataFrame::new_infer_height(
                labels.into_iter().chain(curve.into_columns()).collect(),
            )?)?;
        }
    }
    Ok(all)
}

impl<'a> Across<'a> {
    pub fn name(&self) -> &'a str {
        self.results[0].name()
    }

    /// It has the last four columns of [`across`].
    pub fn curve(&self, reduce: Reduce) -> Result<DataFrame> {
        let (first, count) = (self.results[0], self.results.len() as f64);
        if !self.results.iter().map(|result| result.cell.horizon()).all_equal() {
            return Err(Error::Input("curves can be merged only over environments with one horizon".into()));
        }
        // With too few trials there is no interval.
        let [low, high] = reaches(first.regret, reduce, count, RISK).unwrap_or([f64::NAN; 2]);
        let with_ends = |result: &&CellResult| -> Result<_> {
            let [mean, error] = ["regret_mean", "regret_se"].map(|name| result.column(Table::Curves, name));
            let (mean, error) = (mean?, error?);
            Ok([&mean - &(&error * low), &mean + &(&error * high), mean])
        };
        let merge = |a: [Float64Chunked; 3], b: [Float64Chunked; 3]| {
            [0, 1, 2].map(|at| match reduce {
                Reduce::Mean => &a[at] + &b[at],
                Reduce::Max => binary_elementwise_values(&a[at], &b[at], f64::max),
            })
        };
        // In the environments' order, so that no sum depends on the threads.
        let [low, high, mean] = self.results[1..].iter().map(with_ends).fold_ok(with_ends(&first)?, merge)?;
        let named = [("regret", mean), ("regret_low", low), ("regret_high", high)].map(|(name, values)| {
            let values = if reduce == Reduce::Mean { values / count } else { values };
            let known: Float64Chunked =
                values.iter().map(|value| value.filter(|value| !value.is_nan())).collect();
            known.with_name(name.into()).into_column()
        });
        let rounds = first
            .column(Table::Curves, "round")?
            .with_name("round".into())
            .into_column()
            .cast(&DataType::Int64)?;
        Ok(DataFrame::new_infer_height([rounds].into_iter().chain(named).collect())?)
    }

    /// `None` unless every environment has a value.
    pub fn merge(&self, reading: &Reading, reduce: Reduce) -> Result<Option<Merged<'a>>> {
        let values: Option<Vec<_>> = self.results.iter().map(|result| reading.of(result)).try_collect()?;
        let Some(values) = values else { return Ok(None) };
        let (count, first) = (values.len() as f64, self.results[0]);
        let with_error = |&(mean, error): &(f64, Option<f64>)| {
            Some(MeanWithError { trials: first.regret.trials, mean, error: error? })
        };
        let means: Vec<_> = values.iter().map(with_error).collect::<Option<_>>().unwrap_or_default();
        if reduce == Reduce::Max && values.len() > 1 {
            let worst = values.iter().position_max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or(0);
            return Ok(Some(Merged {
                value: values[worst].0,
                worst: Some(self.results[worst]),
                means,
                trials: None,
            }));
        }
        let value = values.iter().map(|value| value.0).sum::<f64>() / count;
        let mut error = means.iter().map(|mean| mean.error).sum::<f64>() / count;
        let mut trials = None;
        if let Some(by) = reading.in_each_trial(&self.results).filter(|_| !means.is_empty()) {
            let column =
                |result: &&CellResult| Ok(Float64Chunked::from_vec("".into(), result.standings(by)?));
            let total = self.results[1..]
                .iter()
                .map(column)
                .fold_ok(column(&first)?, |total, more: Float64Chunked| total + more);
            let averages = Vec::from_iter((total.map_err(|error: Error| error)? / count).into_no_null_iter());
            error = if values.len() > 1 { MeanWithError::of(averages.iter().copied()).error } else { error };
            trials = Some((first.run.study().seed, averages));
        }
        let means =
            means.first().map(|&mean| MeanWithError { mean: value, error, ..mean }).into_iter().collect();
        Ok(Some(Merged { value, worst: None, means, trials }))
    }
}

/// The standard errors that an interval reaches down and up. The highest of many means may be high by chance, so
/// its low end allows for them all. The high end need only cover the one environment that truly is worst.
fn reaches(mean: MeanWithError, reduce: Reduce, environments: f64, risk: f64) -> Option<[f64; 2]> {
    let each = if reduce == Reduce::Max { risk / environments } else { risk };
    Some([mean.errors_at(each)?, mean.errors_at(risk)?])
}

impl Merged<'_> {
    /// It misses with this `risk`.
    pub fn interval(&self, risk: f64) -> Option<[f64; 2]> {
        let [low, high] = reaches(*self.means.first()?, Reduce::Max, self.means.len() as f64, risk)?;
        Some([-low, high].map(|reach| {
            self.means.iter().map(|mean| mean.mean + reach * mean.error).fold(f64::MIN, f64::max)
        }))
    }

    pub fn has_error(&self) -> bool {
        !self.means.is_empty()
    }

    /// Whether the two differ by more than noise. Both must have errors.
    pub fn differs_from(&self, other: &Self, risk: f64) -> bool {
        match (&self.trials, &other.trials) {
            (Some((seed, ours)), Some((other_seed, theirs))) if seed == other_seed => {
                statistics::paired(ours, theirs, risk).excludes_zero()
            }
            _ if self.worst.is_none() => {
                statistics::unpaired(self.means[0], other.means[0], risk).excludes_zero()
            }
            // The higher worst case must be above each of the other's means. It was chosen from several.
            _ => {
                let (higher, lower) = if self.value > other.value { (self, other) } else { (other, self) };
                let worst = higher.means.iter().find(|mean| mean.mean == higher.value);
                let risk = risk / higher.means.len() as f64;
                worst.is_some_and(|&worst| {
                    lower.means.iter().all(|&mean| statistics::unpaired(worst, mean, risk).excludes_zero())
                })
            }
        }
    }
}
