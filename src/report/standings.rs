//! Each cell's results at the horizon, environment by environment.

use super::chart::{Look, looks};
use super::statistics::{self, Estimate, RISK, Sample};
use crate::environment::{Environment, Rewards};
use crate::error::Result;
use crate::results::{Folder, Table};
use crate::spec::Cell;
use itertools::Itertools;
use polars::prelude::DataType;

/// One cell of a results folder. A rate is `None` where it does not apply.
#[derive(Clone)]
pub struct Entry<'a> {
    pub folder: &'a Folder,
    pub index: usize,
    pub cell: &'a Cell,
    pub look: Look,
    pub regret: Sample,
    /// The median, the 95th and 99th percentiles, and the largest.
    pub regret_tail: [Option<f64>; 4],
    pub optimal_rate: Option<f64>,
    pub pick_correct_rate: Option<f64>,
    pub pick_bias: Option<f64>,
    pub stop_rate: Option<f64>,
    pub stop_correct_rate: Option<f64>,
    pub stop_round: Option<f64>,
}

impl<'a> Entry<'a> {
    pub fn name(&self) -> &'a str {
        &self.cell.strategy_label.full
    }

    pub fn stops(&self) -> bool {
        self.cell.strategy.number("stop_at").is_some()
    }

    /// These columns of this cell's rows, with NaN for null.
    pub fn columns<const N: usize>(&self, table: Table, names: [&str; N]) -> Result<[Vec<f64>; N]> {
        let mut columns = [const { Vec::new() }; N];
        for (values, name) in columns.iter_mut().zip(names) {
            let column =
                self.folder.read_column(table, self.index, name)?.column(name)?.cast(&DataType::Float64)?;
            values.extend(column.f64()?.iter().map(|value| value.unwrap_or(f64::NAN)));
        }
        Ok(columns)
    }

    /// Whether the two met the same luck, trial by trial, given that they met the same environment.
    pub fn pairs_with(&self, other: &Self) -> bool {
        self.folder.study().seed == other.folder.study().seed
    }

    /// How much more regret each of `others` had than this one.
    pub fn differences(&self, others: &[&Self], risk: f64) -> Result<Vec<Estimate>> {
        let regrets = |entry: &Self| entry.columns(Table::Trials, ["regret"]).map(|[regrets]| regrets);
        let ours =
            if others.iter().any(|other| self.pairs_with(other)) { regrets(self)? } else { Vec::new() };
        let difference = |other: &&Self| match self.pairs_with(other) {
            true => Ok(statistics::paired(&regrets(other)?, &ours, risk)),
            false => Ok(statistics::unpaired(other.regret, self.regret, risk)),
        };
        // Neighbouring cells are stored together, and are quickest to read in that order.
        let stored = others.iter().enumerate().sorted_by_key(|(_, other)| (other.folder.path(), other.index));
        let found = stored.map(|(place, other)| (place, difference(other)));
        found.sorted_by_key(|(place, _)| *place).map(|(_, difference)| difference).collect()
    }
}

/// The strategies that met one environment, from the least regret to the most.
pub struct Contest<'a> {
    pub name: &'a str,
    pub environment: &'a Environment,
    pub entries: Vec<Entry<'a>>,
}

impl<'a> Contest<'a> {
    pub fn new(mut entries: Vec<Entry<'a>>) -> Self {
        let cell = entries[0].cell;
        entries.sort_by(|a, b| a.regret.mean.total_cmp(&b.regret.mean));
        Self { name: &cell.environment_label.full, environment: &cell.environment, entries }
    }

    /// Counts from 1. Equal means share a rank.
    pub fn rank(&self, entry: &Entry) -> usize {
        1 + self.entries.partition_point(|other| other.regret.mean < entry.regret.mean)
    }

    /// The leader is chosen after seeing the results, so any pair could have been the one compared.
    pub fn pairs(&self) -> usize {
        self.entries.len() * (self.entries.len() - 1) / 2
    }

    /// For each of the first `most` entries, its regret minus that of the one at `reference`, which has none.
    pub fn differences_from(
        &self,
        reference: usize,
        most: usize,
        risk: f64,
    ) -> Result<Vec<Option<Estimate>>> {
        let mut others = self.entries.iter().take(most).collect_vec();
        let baseline = others.remove(reference);
        let mut differences = baseline.differences(&others, risk)?.into_iter().map(Some).collect_vec();
        differences.insert(reference, None);
        Ok(differences)
    }

    /// What regret is a loss of, in an engineer's words.
    pub fn loss(&self) -> &'static str {
        if self.environment.rewards() == Rewards::Binary { "conversions" } else { "reward" }
    }

    /// The regret's name in headings and on axes.
    pub fn regret_name(&self, is_experiment: bool) -> String {
        if is_experiment { format!("{} lost", self.loss()) } else { "regret".into() }
    }
}

/// The folder's environments, in the spec's order.
pub fn contests(folder: &Folder) -> Result<Vec<Contest<'_>>> {
    let (study, summary) = (folder.study(), folder.read(Table::Summary)?);
    let entry = |(index, (cell, look))| {
        let value = |name| Ok::<_, crate::Error>(summary.column(name)?.get(index)?.extract::<f64>());
        let (mean, error) = (value("regret_mean")?.unwrap_or(0.0), value("regret_se")?.unwrap_or(0.0));
        Ok(Entry {
            folder,
            index,
            cell,
            look,
            regret: Sample { trials: study.trials, mean, error },
            regret_tail: [
                value("regret_p50")?,
                value("regret_p95")?,
                value("regret_p99")?,
                value("regret_max")?,
            ],
            optimal_rate: value("optimal_rate")?,
            pick_correct_rate: value("pick_correct_rate")?,
            pick_bias: value("pick_bias")?,
            stop_rate: value("stop_rate")?,
            stop_correct_rate: value("stop_correct_rate")?,
            stop_round: value("stop_round_p50")?,
        })
    };
    let entries: Vec<_> =
        study.cells.iter().zip(looks(&study.cells)).enumerate().map(entry).collect::<Result<_>>()?;
    let groups = entries.into_iter().chunk_by(|entry| &entry.cell.environment_label);
    Ok(groups.into_iter().map(|(_, entries)| Contest::new(entries.collect())).collect())
}

/// The risk that each of so many comparisons may take, by Bonferroni's rule.
pub fn risk_of_each(comparisons: usize) -> f64 {
    RISK / comparisons.max(1) as f64
}

/// The risk of each comparison, where any two strategies of an environment may be compared.
pub fn risk_of_each_pair(contests: &[Contest]) -> f64 {
    risk_of_each(contests.iter().map(Contest::pairs).sum())
}

/// Whether the study asks an experiment engineer's question, and so is answered in that trade's words.
pub fn is_experiment(cells: &[Cell]) -> bool {
    cells.iter().any(|Cell { environment, strategy, .. }| {
        let is_set = |key| strategy.number(key).is_some_and(|value| value > 0.0);
        environment.batch > 1 || environment.delay > 0 || is_set("min_share") || is_set("stop_at")
    })
}
