//! Weighting a log's rows by the inverse of the chance that their arm had of being pulled.

use itertools::{Itertools, izip};

use super::dataset::Dataset;
use super::error::DataError;
use super::header::fold;
use super::number::guess;

/// A weighted arm's rewards share this many pulls, so that it is sampled and stored like any other. Rounding
/// to a power of ten leaves shares such as 0.03 exact.
const WEIGHTED_PULLS: f64 = 1e12;

/// What a spec says of a log's propensities.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum Propensity {
    /// The log is refused if it seems to need weights.
    #[default]
    Unstated,
    Ignored,
    Column(String),
}

/// Pulls of one arm that had the same reward and the same propensity.
#[derive(Clone, Copy)]
pub(super) struct AlikePulls {
    pub reward: f64,
    pub propensity: f64,
    pub count: u64,
}

/// An arm's distinct rewards with their weights as whole numbers, and Kish's effective number of pulls.
pub(super) fn weigh(mut pulls: Vec<AlikePulls>) -> (Vec<(f64, u64)>, f64) {
    // Sorted and merged, so that the order of the rows changes no sum.
    pulls.retain(|pulls| pulls.count > 0);
    pulls.sort_unstable_by(|a, b| a.reward.total_cmp(&b.reward).then(a.propensity.total_cmp(&b.propensity)));
    pulls.dedup_by(|next, kept| {
        let is_same = (next.reward, next.propensity) == (kept.reward, kept.propensity);
        kept.count += if is_same { next.count } else { 0 };
        is_same
    });
    // Weights relative to the largest cannot overflow.
    let least = pulls.iter().map(|pulls| pulls.propensity).fold(1.0, f64::min);
    let sum = |pulls: &[AlikePulls], term: fn(f64) -> f64| -> f64 {
        pulls.iter().map(|pulls| pulls.count as f64 * term(least / pulls.propensity)).sum()
    };
    let total = sum(&pulls, |weight| weight);
    if pulls.iter().map(|pulls| pulls.propensity).all_equal() {
        return (pulls.iter().map(|pulls| (pulls.reward, pulls.count)).collect(), total);
    }
    let share =
        |same: &[AlikePulls]| (sum(same, |weight| weight) / total * WEIGHTED_PULLS).round().max(1.0) as u64;
    let rewards = pulls.chunk_by(|a, b| a.reward == b.reward).map(|same| (same[0].reward, share(same)));
    (rewards.collect(), total * total / sum(&pulls, |weight| weight * weight))
}

pub(super) fn read_propensities(dataset: &Dataset, column: usize) -> Result<Vec<f64>, DataError> {
    let values = dataset.numbers(column)?;
    match values.iter().position(|&value| value <= 0.0 || value > 1.0) {
        Some(row) => {
            let fix = "give the chance that the row's arm had of being pulled: above 0, and at most 1";
            Err(dataset.refuse(row, column, "is not a propensity", fix))
        }
        None => Ok(values),
    }
}

/// Whether a column's name is one that logs use for propensities.
pub(super) fn names_propensities(name: &str) -> bool {
    const CHANCES_OF: [&str; 6] = ["action", "assignment", "logging", "selection", "treatment", "arm"];
    let name = fold(name).replace(['.', '-'], "");
    let subject = name.strip_suffix("probability").or(name.strip_suffix("prob"));
    name.contains("propensit") || name == "pscore" || subject.is_some_and(|word| CHANCES_OF.contains(&word))
}

/// Refuses a column of numbers that vary within an arm. `arms` has each row's arm, as an index.
pub(super) fn check_constant(dataset: &Dataset, column: usize, arms: &[u32]) -> Result<(), DataError> {
    let mut firsts = vec![None; arms.iter().max().map_or(0, |&last| last as usize + 1)];
    for (row, cell, &arm) in izip!(0.., dataset.text(column), arms) {
        let Some(value) = guess(&cell).filter(|value| value.is_finite()) else { continue };
        if *firsts[arm as usize].get_or_insert(value) != value {
            let problem = "differs from its arm's propensity above, so plain means may be biased";
            let fix = format!(
                "add `propensity = {:?}` to weight each row by its inverse, or `propensity = false` to ignore it",
                dataset.names[column]
            );
            return Err(dataset.refuse(row, column, problem, &fix));
        }
    }
    Ok(())
}
