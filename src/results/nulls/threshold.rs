//! The loosest threshold that holds a rate of false positives.
//!
//! A threshold decides when a trial stops, and nothing before that. So trials that never declare a winner, and keep the
//! scores of their looks, tell what every threshold would have done.

use super::Finding;
use super::play::NullTrial;
use crate::error::{Error, Result};
use crate::spec::Cell;
use crate::strategy::LookScore;
use rayon::ThreadPool;
use rayon::prelude::*;

/// `nulls` has the trials of each null.
pub(super) fn find(cell: &Cell, nulls: &[Vec<NullTrial>], pool: &ThreadPool) -> Result<Finding> {
    let trials = nulls[0].len() as f64;
    let worse_rate = |is_false: &(dyn Fn(&NullTrial) -> bool + Sync)| {
        let count = |null: &Vec<NullTrial>| {
            null.par_iter().with_min_len(1024).filter(|trial| is_false(trial)).count()
        };
        pool.install(|| nulls.iter().map(count).max().unwrap_or(0)) as f64 / trials
    };
    let with_error = |rate: f64| [rate, (rate * (1.0 - rate) / (trials - 1.0)).sqrt()];
    let Some((rule, target)) = cell.strategy.stopping_rule().zip(cell.strategy.false_positives()) else {
        return Ok(Finding { threshold: None, rate: with_error(worse_rate(&|trial| trial.has_winner)) });
    };
    let problem = cell.problem();
    let rate_at = |threshold: f64| {
        let boundary = rule.boundaries(threshold, &cell.strategy, &problem);
        let stops = |score: &&LookScore| score.score >= boundary(score.look);
        worse_rate(&|trial| trial.scores.iter().find(stops).is_some_and(|score| score.is_winner))
    };
    let refuse = |end: &str, threshold: f64| {
        let (strategy, environment, rate) = (cell.strategy(), cell.environment(), rate_at(threshold));
        Err(Error::Input(format!(
            "`{strategy}` on `{environment}` cannot have `false_positives = {target}`: even the {end} threshold of the \
             rule {:?} gives {rate}",
            rule.name
        )))
    };
    let [mut strict, mut loose] = rule.thresholds;
    if rate_at(strict) > target {
        return refuse("strictest", strict);
    }
    if rate_at(loose) <= target {
        return refuse("loosest", loose);
    }
    loop {
        // With seven digits, a threshold can be copied into a spec.
        let middle = format!("{:.6e}", (strict * loose).sqrt()).parse().expect("it is a number");
        if middle == strict || middle == loose {
            return Ok(Finding { threshold: Some(strict), rate: with_error(rate_at(strict)) });
        }
        *(if rate_at(middle) <= target { &mut strict } else { &mut loose }) = middle;
    }
}
