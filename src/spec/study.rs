//! A spec with every sweep spelt out and every default filled in.

use crate::environment::Environment;
use crate::error::Error;
use crate::strategy::{FastPath, Pace, Plan, Problem, Strategy, Usage};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// A resolved spec: all that decides a study's results.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Study {
    pub(crate) name: String,
    /// The spec as typed.
    pub(crate) text: String,
    pub(crate) seed: u64,
    pub(crate) trials: u64,
    pub(crate) leap: Usage,
    /// The fast paths that a program has turned on or off.
    #[serde(default)]
    pub(crate) fast_paths: BTreeMap<FastPath, Usage>,
    pub(crate) detail: bool,
    pub(crate) record: Record,
    #[serde(default, skip_serializing_if = "RankBy::is_default")]
    pub(crate) rank_by: RankBy,
    /// The names of the things swept, each of which is a column of every table.
    pub(crate) swept: Vec<String>,
    /// The places among those of the things swept over words, whose columns are text.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) swept_over_words: BTreeSet<usize>,
    /// Environment by environment, and within each in the order of the strategies.
    pub(crate) cells: Vec<Cell>,
    /// What was read from each data file, in words.
    #[serde(skip)]
    pub(crate) notes: Vec<String>,
}

/// One environment with one strategy, at one combination of swept values.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cell {
    pub(crate) environment_label: Label,
    pub(crate) strategy_label: Label,
    /// A value for each of the study's swept things that applies here.
    pub(crate) swept: Vec<Option<f64>>,
    /// The same for those swept over words, by their place.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) swept_words: BTreeMap<usize, String>,
    /// The arms that have a name, in order.
    pub(crate) arm_names: Arc<Vec<(usize, String)>>,
    pub(crate) environment: Arc<Environment>,
    pub(crate) strategy: Strategy,
    #[serde(default)]
    pub(crate) scaled_defaults: Option<ScaledDefaults>,
    /// The rate of false positives under the worse null, and its standard error, once a run has played the nulls.
    #[serde(skip)]
    pub(crate) null_rate: Option<[f64; 2]>,
}

/// The measure by which strategies are ranked.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RankBy {
    /// The least mean regret.
    #[default]
    Regret,
    /// The fewest rounds to a decision.
    Duration,
    /// The fewest picks of an arm that is not best.
    Error,
    /// The most power.
    Power,
}

impl std::str::FromStr for RankBy {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        Ok(super::with_label(Self::ALL.into(), "measure", Some(&word.to_lowercase()), |by| by.name())?[0])
    }
}

impl RankBy {
    pub(crate) const ALL: [Self; 4] = [Self::Regret, Self::Duration, Self::Error, Self::Power];

    pub(crate) fn name(self) -> &'static str {
        ["regret", "duration", "error", "power"][self as usize]
    }

    fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// Why these cells cannot be ranked by it, if they cannot.
    pub(crate) fn refusal(self, cells: &[Cell]) -> Option<String> {
        if self == Self::Error && cells.iter().any(|cell| cell.environment.has_contexts()) {
            return Some(
                "ranking by error needs each trial's pick, and that ignores the contexts here".into(),
            );
        }
        let needs_decisions = matches!(self, Self::Duration | Self::Power);
        (needs_decisions && !cells.iter().any(Cell::has_outcomes)).then(|| {
            format!(
                "ranking by {} needs a stopping rule or a control, and this study has neither",
                self.name()
            )
        })
    }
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
    /// The spec's `latex`, and the swept values that follow it as plain text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub latex: Option<[String; 2]>,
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
    /// The name of the study, and by default of its folder.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The spec as TOML, with the seed, trials and horizon that it was run with.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The seed of every random stream.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The number of trials in each cell.
    pub fn trials(&self) -> u64 {
        self.trials
    }

    /// The measure by which its strategies are ranked.
    pub fn rank_by(&self) -> RankBy {
        self.rank_by
    }

    /// The cells, in the order of the summary's rows.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// The name of a column of results. Where the study sweeps something of that name, `result_` comes before it.
    pub fn result_column<'a>(&self, name: &'a str) -> Cow<'a, str> {
        let mut name = Cow::Borrowed(name);
        while self.swept.iter().any(|swept| swept.eq_ignore_ascii_case(&name)) {
            name = format!("result_{name}").into();
        }
        name
    }

    pub(crate) fn no_such_cell(&self, cell: usize) -> Error {
        Error::Input(format!("there is no cell {cell}: the study has {}", self.cells.len()))
    }
    /// What was read from each data file, in words.
    pub fn input_notes(&self) -> Vec<String> {
        self.notes.clone()
    }

    pub(crate) fn plan(&self, strategy: &Strategy, problem: &Problem) -> Plan {
        let usage = |path| {
            let takes_many_rounds =
                matches!(path, FastPath::Leaps | FastPath::WholeBatches | FastPath::StoppedTrials);
            let default = if takes_many_rounds { self.leap } else { Usage::WhereItPays };
            self.fast_paths.get(&path).copied().unwrap_or(default)
        };
        Plan::new(strategy, problem, usage)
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
    /// The environment's label.
    pub fn environment(&self) -> &str {
        &self.environment_label.full
    }

    /// The strategy's label.
    pub fn strategy(&self) -> &str {
        &self.strategy_label.full
    }

    /// The number of arms.
    pub fn arms(&self) -> usize {
        self.environment.arm_count()
    }

    /// The rounds in a trial.
    pub fn horizon(&self) -> u64 {
        self.environment.horizon
    }

    /// The strategy's rule in words, with its numbers and defaults filled in.
    pub fn rule(&self) -> String {
        self.strategy.describe(&self.problem())
    }
    /// The most entries that a trial keeps for rewards that it will learn later.
    pub(super) fn pending(&self, study: &Study) -> f64 {
        let Environment { horizon, batch, delay, .. } = *self.environment;
        let rounds = (batch + self.environment.typical_delay()).min(horizon.saturating_sub(delay)) as f64;
        // A whole batch is kept in two parts, each with a tally for each arm, in groups eight times as wide.
        if let Plan { pace: Pace::WholeBatches(_), batch, .. } = study.plan(&self.strategy, &self.problem()) {
            16.0 * (rounds / batch as f64) * self.environment.arm_count() as f64
        } else {
            rounds
        }
    }

    /// Whether its trials end in an `outcome`.
    pub(crate) fn has_outcomes(&self) -> bool {
        self.environment.control.is_some() || self.strategy.stops()
    }

    pub(crate) fn problem(&self) -> Problem {
        Problem::of(&self.environment).met_by(&self.strategy)
    }
}
