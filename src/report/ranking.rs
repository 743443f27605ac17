//! The strategies of each environment, in order of regret.

use super::cell::CellResult;
use super::statistics::{self, Estimate, RISK};
use crate::environment::{Better, Environment, Family, Rewards};
use crate::error::Result;
use crate::results::Folder;
use crate::spec::Cell;
use itertools::Itertools;

/// The strategies that met one environment, from the least regret to the most.
pub struct Ranking<'a> {
    pub name: &'a str,
    pub environment: &'a Environment,
    pub results: Vec<CellResult<'a>>,
    /// Whether the study asks an experiment engineer's question, and so is answered in that trade's words.
    pub is_experiment: bool,
}

/// What regret is called.
#[derive(Clone, Copy, PartialEq)]
pub enum Loss {
    Regret,
    Conversions,
    Revenue,
    Reward,
    Cost,
}

impl<'a> Ranking<'a> {
    pub fn new(mut results: Vec<CellResult<'a>>, is_experiment: bool) -> Self {
        let cell = results[0].cell;
        results.sort_by(|a, b| a.regret.mean.total_cmp(&b.regret.mean));
        Self { name: &cell.environment_label.full, environment: &cell.environment, results, is_experiment }
    }

    pub fn leader(&self) -> &CellResult<'a> {
        &self.results[0]
    }

    pub fn top(&self, most: usize) -> &[CellResult<'a>] {
        &self.results[..most.min(self.results.len())]
    }

    /// Counts from 1, and equal means share a rank. A log that cannot tell its arms apart gives none.
    pub fn rank(&self, result: &CellResult) -> Option<usize> {
        let is_ahead =
            |other: &CellResult| statistics::difference(result.regret.mean, other.regret.mean) > 0.0;
        result.inconclusive_log().is_none().then(|| 1 + self.results.partition_point(is_ahead))
    }

    /// The leader is chosen after seeing the results, so any pair could have been the one compared.
    pub fn pairs(&self) -> usize {
        self.results.len() * (self.results.len() - 1) / 2
    }

    /// For each of the first `most` results, its regret minus that of the one at `reference`, which has none.
    pub fn differences_from(
        &self,
        reference: usize,
        most: usize,
        risk: f64,
    ) -> Result<Vec<Option<Estimate>>> {
        let mut others = self.top(most).iter().collect_vec();
        let baseline = others.remove(reference);
        let mut differences = baseline.differences(&others, risk)?.into_iter().map(Some).collect_vec();
        differences.insert(reference, None);
        Ok(differences)
    }

    /// A regret that can be negative is not called a loss.
    pub fn loss(&self) -> Loss {
        match self.environment.rewards() {
            _ if !self.is_experiment || self.leader().is_sequence() => Loss::Regret,
            _ if self.environment.better == Better::Lower => Loss::Cost,
            _ if self.environment.family().is_some_and(Family::pays_amounts) => Loss::Revenue,
            Rewards::Binary => Loss::Conversions,
            Rewards::Unit | Rewards::Any => Loss::Reward,
        }
    }
}

/// The folder's environments, in the spec's order.
pub fn rankings(folder: &Folder) -> Result<Vec<Ranking<'_>>> {
    let is_experiment = folder.study().cells.iter().any(|Cell { environment, strategy, .. }| {
        environment.batch > 1
            || environment.rounds_per_day.is_some()
            || strategy.stops()
            || strategy.number("min_share").is_some()
    });
    let groups = CellResult::read_all(folder)?.into_iter().chunk_by(|result| &result.cell.environment_label);
    Ok(groups.into_iter().map(|(_, results)| Ranking::new(results.collect(), is_experiment)).collect())
}

/// The risk that each of so many comparisons may take, by Bonferroni's rule.
pub fn risk_of_each(comparisons: usize) -> f64 {
    RISK / comparisons.max(1) as f64
}

/// The risk of each comparison, where any two strategies of an environment may be compared.
pub fn risk_of_each_pair(rankings: &[Ranking]) -> f64 {
    risk_of_each(rankings.iter().map(Ranking::pairs).sum())
}
