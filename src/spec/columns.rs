//! The columns that results have for what is swept.

use super::error::Checked;
use super::limits;
use super::node::Node;
use super::scope::{SweepAxis, SweepOwner};
use std::collections::{BTreeMap, HashSet};

/// The names that a swept column has always given way to. Never add one, since that would rename a column of
/// someone's study: a newer column of results gives way instead, in `Study::result_column`.
const RESERVED_COLUMNS: &str = "environment strategy round regret_mean regret_sd regret_se regret_p05 regret_p25 \
    regret_p50 regret_p75 regret_p95 regret_p99 regret_max reward_mean optimal_rate round_regret_mean \
    round_reward_mean arm name pulls_mean pulls_sd trial regret reward optimal_pulls pick simple_regret \
    stop_round mean pick_rate estimate_bias kind trials horizon pick_correct_rate simple_regret_mean \
    stop_rate stop_correct_rate stop_round_p50 lower_bound pulls pick_bias leap_share";

type Words = BTreeMap<usize, String>;

/// Strategies that sweep the same key share its column, and so do environments.
#[derive(Default)]
pub struct SweptColumns(Vec<(SweepOwner, String)>);

impl SweptColumns {
    /// A cell's numbers in the columns met so far, and its words by their column.
    pub fn row(&mut self, axes: &[SweepAxis], spec: Node) -> Checked<(Vec<Option<f64>>, Words)> {
        let (mut numbers, mut words) = (vec![None; self.0.len()], BTreeMap::new());
        for axis in axes {
            let column = self
                .0
                .iter()
                .position(|(owner, name)| *owner == axis.owner && *name == axis.name)
                .unwrap_or_else(|| {
                    self.0.push((axis.owner, axis.name.clone()));
                    numbers.push(None);
                    numbers.len() - 1
                });
            match &axis.word {
                Some(word) => drop(words.insert(column, word.clone())),
                None => numbers[column] = Some(axis.value),
            }
        }
        limits::SWEPT.check(numbers.len() as f64, spec)?;
        Ok((numbers, words))
    }

    /// Names that differ from all others even to a reader that ignores letter case, as DuckDB does.
    pub fn names(&self) -> Vec<String> {
        let mut taken: HashSet<String> = RESERVED_COLUMNS.split_whitespace().map(String::from).collect();
        let unique = |(owner, name): &(SweepOwner, String)| {
            let is_shared =
                self.0.iter().any(|other| other.0 != *owner && other.1.eq_ignore_ascii_case(name));
            let mut name = match owner {
                SweepOwner::Environment if is_shared => format!("environment_{name}"),
                SweepOwner::Strategy if is_shared => format!("strategy_{name}"),
                _ => name.clone(),
            };
            while !taken.insert(name.to_lowercase()) {
                name.insert_str(0, "swept_");
            }
            name
        };
        self.0.iter().map(unique).collect()
    }
}
