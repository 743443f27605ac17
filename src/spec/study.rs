//! A spec with every sweep spelt out and every default filled in.

use crate::environment::Environment;
use crate::strategy::{Stage, Strategy};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A resolved spec: all that decides a study's results.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Study {
    pub(crate) name: String,
    /// The spec as typed.
    pub(crate) text: String,
    pub(crate) seed: u64,
    pub(crate) trials: u64,
    pub(crate) leap: Leap,
    pub(crate) detail: bool,
    pub(crate) record: Record,
    /// The names of the things swept, each of which is a column of every table.
    pub(crate) swept: Vec<String>,
    /// Environment by environment, and within each in the order of the strategies.
    pub(crate) cells: Vec<Cell>,
    /// What was read from each data file, in words.
    #[serde(skip)]
    pub(crate) notes: Vec<String>,
}

/// One environment with one strategy.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cell {
    pub environment_label: Label,
    pub strategy_label: Label,
    /// A value for each of the study's swept things that applies here.
    pub swept: Vec<Option<f64>>,
    /// The arms that have a name, in order.
    pub arm_names: Arc<Vec<(usize, String)>>,
    pub environment: Arc<Environment>,
    pub strategy: Strategy,
    #[serde(default)]
    pub scaled_defaults: Option<ScaledDefaults>,
}

/// The keys of a strategy that the spec left out, and whose defaults followed the rewards' `sd`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ScaledDefaults {
    pub sd: f64,
    pub keys: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Label {
    /// The name that all the values of a sweep share.
    pub family: String,
    /// That name, followed by the swept values.
    pub full: String,
}

/// When a trial may take many rounds at once.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Leap {
    Never,
    WhereItPays,
    /// Wherever it is valid, however little it gains. This is for checking the leaps themselves.
    Always,
}

/// The rounds in the curves.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    All,
    /// About this many, half spaced evenly and half by logarithm.
    Count(u64),
    /// These, in rising order.
    Rounds(Vec<u64>),
}

impl Study {
    /// What was read from each data file, in words.
    pub fn input_notes(&self) -> Vec<String> {
        self.notes.clone()
    }
}

impl Record {
    /// The rounds in rising order. The last is the horizon.
    pub fn rounds(&self, horizon: u64) -> Vec<u64> {
        let mut rounds = match *self {
            Self::Count(count) if count < horizon => {
                let (even, by_logarithm) = (count / 2, count - count / 2);
                let power =
                    |step| libm::pow(horizon as f64, step as f64 / by_logarithm as f64).round() as u64;
                (1..even)
                    .map(|step| (horizon * step).div_ceil(even))
                    .chain((0..by_logarithm).map(power))
                    .collect()
            }
            Self::All | Self::Count(_) => Vec::from_iter(1..horizon),
            Self::Rounds(ref rounds) => rounds.clone(),
        };
        rounds.retain(|&round| round < horizon);
        rounds.push(horizon);
        rounds.sort_unstable();
        rounds.dedup();
        rounds
    }
}

impl Cell {
    pub fn takes_batches_whole(&self, leap: Leap) -> bool {
        let least = match leap {
            Leap::Never => return false,
            // Below this, stepping through a batch costs less than drawing it and reading the curves from it.
            Leap::WhereItPays => 1024 * self.environment.arm_count().max(8) as u64,
            Leap::Always => 2,
        };
        self.environment.batch >= least
            && self.environment.is_stationary_bernoulli()
            && self.strategy.has_law()
    }

    /// The most entries that a trial keeps for rewards that it will learn later.
    pub(super) fn pending(&self, leap: Leap) -> f64 {
        let Environment { horizon, batch, delay, .. } = *self.environment;
        let rounds = (batch + delay).min(horizon.saturating_sub(delay)) as f64;
        // A whole batch keeps two stretches, each with a tally for each arm, in groups eight times as wide.
        if self.takes_batches_whole(leap) {
            16.0 * (rounds / batch as f64) * self.environment.arm_count() as f64
        } else {
            rounds
        }
    }

    pub fn stage(&self) -> Stage {
        stage(&self.environment)
    }
}

/// What a strategy may know of its environment.
pub fn stage(environment: &Environment) -> Stage {
    let &Environment { horizon, batch, .. } = environment;
    Stage { arms: environment.arm_count(), horizon, batch, rewards: environment.rewards() }
}
