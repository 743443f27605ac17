//! The strategies of each environment, in order of the measure that ranks them.

use super::cell::CellResult;
use super::statistics::{self, Estimate, RISK};
use crate::environment::{Better, Environment, Family, Rewards};
use crate::error::Result;
use crate::results::Run;
use crate::spec::{Cell, RankBy};
use itertools::Itertools;

/// The strategies that met one environment, from the best to the worst. Plans that cannot be ranked as equals are in
/// the spec's order.
pub struct Ranking<'a> {
    pub name: &'a str,
    pub environment: &'a Environment,
    pub results: Vec<CellResult<'a>>,
    pub by: RankBy,
    /// Whether their rates of false positives are too far apart for a fair comparison.
    pub rates_differ: bool,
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
    pub fn new(results: Vec<CellResult<'a>>, by: RankBy, is_experiment: bool) -> Self {
        let (cell, rates_differ) = (results[0].cell, rates_differ(&results));
        let (name, environment) = (&*cell.environment_label.full, &*cell.environment);
        let mut ranking = Self { name, environment, results, by, rates_differ, is_experiment };
        if ranking.is_ranked() {
            let keyed = ranking
                .results
                .into_iter()
                .map(|result| (less_is_better(by, result.standing(by).mean), result));
            ranking.results = keyed.sorted_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, result)| result).collect();
        }
        ranking
    }

    pub fn has_control(&self) -> bool {
        self.environment.control.is_some()
    }

    pub fn is_ranked(&self) -> bool {
        !(self.has_control() && self.rates_differ)
    }

    pub fn leader(&self) -> &CellResult<'a> {
        &self.results[0]
    }

    pub fn top(&self, most: usize) -> &[CellResult<'a>] {
        &self.results[..most.min(self.results.len())]
    }

    /// Counts from 1, and equal means share a rank. A log that cannot tell its arms apart gives none.
    pub fn rank(&self, result: &CellResult) -> Option<usize> {
        let standing = |result: &CellResult| less_is_better(self.by, result.standing(self.by).mean);
        let is_ahead = |other: &CellResult| statistics::difference(standing(result), standing(other)) > 0.0;
        (self.is_ranked() && result.inconclusive_log().is_none())
            .then(|| 1 + self.results.partition_point(is_ahead))
    }

    /// The leader is chosen after seeing the results, so any pair could have been the one compared.
    pub fn pairs(&self) -> usize {
        self.results.len() * (self.results.len() - 1) / 2
    }

    /// For each of the first `most` results, its standing minus that of the one at `reference`, which has none.
    pub fn differences_from(
        &self,
        reference: usize,
        most: usize,
        risk: f64,
    ) -> Result<Vec<Option<Estimate>>> {
        let mut others = self.top(most).iter().collect_vec();
        let baseline = others.remove(reference);
        let mut differences =
            baseline.differences(self.by, &others, risk)?.into_iter().map(Some).collect_vec();
        differences.insert(reference, None);
        Ok(differences)
    }

    /// A standing or a difference of two, in days where there are days, and in percent for a rate.
    pub fn in_units(&self, Estimate { value, margin }: Estimate) -> Estimate {
        let scale = match self.by {
            RankBy::Regret => 1.0,
            RankBy::Duration => 1.0 / self.environment.rounds_per_day.unwrap_or(1) as f64,
            RankBy::Error | RankBy::Power => 100.0,
        };
        Estimate { value: scale * value, margin: margin.map(|margin| scale * margin) }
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

/// A standing or a difference of two, with its sign turned where more is better.
pub fn less_is_better(by: RankBy, value: f64) -> f64 {
    if by == RankBy::Power { 0.0 - value } else { value }
}

/// By more than noise, and by more than a fifth.
fn rates_differ(results: &[CellResult]) -> bool {
    let rates = results.iter().filter_map(|result| result.mean("null_rate", "null_rate_se", 1.0));
    rates.minmax_by_key(|rate| rate.mean).into_option().is_some_and(|(low, high)| {
        high.mean - low.mean > (3.0 * libm::hypot(low.error, high.error)).max(0.2 * low.mean)
    })
}

/// The folder's environments, in the spec's order.
pub fn rankings(run: &dyn Run) -> Result<Vec<Ranking<'_>>> {
    let is_experiment = run.study().cells.iter().any(|Cell { environment, strategy, .. }| {
        environment.batch > 1
            || environment.rounds_per_day.is_some()
            || environment.control.is_some()
            || strategy.stopping_rule().is_some_and(|rule| !rule.seeks_best_arm)
            || strategy.number("min_share").is_some()
    });
    let by = run.study().rank_by;
    let groups = CellResult::read_all(run)?.into_iter().chunk_by(|result| &result.cell.environment_label);
    Ok(groups.into_iter().map(|(_, results)| Ranking::new(results.collect(), by, is_experiment)).collect())
}

/// The risk that each of so many comparisons may take, by Bonferroni's rule.
pub fn risk_of_each(comparisons: usize) -> f64 {
    RISK / comparisons.max(1) as f64
}

/// The risk of each comparison, where any two strategies of an environment may be compared.
pub fn risk_of_each_pair(rankings: &[Ranking]) -> f64 {
    risk_of_each(rankings.iter().map(Ranking::pairs).sum())
}
