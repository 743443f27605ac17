//! What is measured of each trial when it ends.
//!
//! A measure is one record in [`all`]. Recording, merging, saving, verifying and the tables all follow from it.

mod decisions;
mod sample;

pub use sample::{MeasureTotal, Sample};

use super::totals::{Scale, TotalsLayout};
use crate::engine::Outcome;
use crate::spec::Cell;

pub struct Measure {
    pub name: &'static str,
    /// Its value in one trial, or NaN where the trial has none.
    pub of_trial: fn(&Outcome) -> f64,
    /// Its column in the table of trials, if it has one.
    pub column: Option<TrialColumn>,
    pub kept: Kept,
    /// The columns that it gives the summary.
    pub summary: &'static [(&'static str, Statistic)],
}

pub type Statistic = fn(&mut Sample) -> Option<f64>;

#[derive(Clone, Copy)]
pub enum TrialColumn {
    Float,
    Integer,
    /// The measure's value is a place among these words.
    Word(&'static [&'static str]),
}

/// What is kept of a measure over a cell's trials, which decides the statistics that it can give.
#[derive(Clone, Copy)]
pub enum Kept {
    Nothing,
    /// The total of whole numbers, for [`Sample::per_trial`].
    Count,
    /// Exact sums at this scale, for [`Sample::mean`]. Where there is no scale, it is not measured.
    Sum(fn(&TotalsLayout) -> Option<Scale>),
    /// The same with the squares, for [`Sample::standard_error`] too.
    SumAndSquares(fn(&TotalsLayout) -> Option<Scale>),
    /// Every value, for [`Sample::quantile`]. They are read from its column of the trials.
    Values,
}

/// In the order of their columns.
pub fn all() -> impl Iterator<Item = &'static Measure> + Clone {
    OF_EVERY_CELL.iter().chain(decisions::MEASURES)
}

/// How many of them, from the first, are taken of a cell's trials. The others have no values.
pub fn taken(cell: &Cell) -> usize {
    OF_EVERY_CELL.len() + if cell.has_outcomes() { decisions::MEASURES.len() } else { 0 }
}

static OF_EVERY_CELL: &[Measure] = &[
    REGRET,
    Measure::column("reward", TrialColumn::Float, |trial| trial.reward),
    Measure::column("optimal_pulls", TrialColumn::Integer, |trial| trial.optimal_pulls as f64),
    Measure::column("pick", TrialColumn::Integer, |trial| trial.pick as f64),
    Measure::count(
        "pick_correct",
        |trial| f64::from(trial.simple_regret == 0.0),
        &[("pick_correct_rate", correct_rate)],
    ),
    Measure {
        kept: Kept::Sum(|layout| Some(layout.gap_scale(1))),
        summary: &[("simple_regret_mean", |sample| sample.mean())],
        ..Measure::column("simple_regret", TrialColumn::Float, |trial| trial.simple_regret)
    },
    Measure::count("stop", |trial| f64::from(trial.stop_round.is_some()), &[("stop_rate", rate)]),
    Measure::count(
        "stop_correct",
        |trial| f64::from(trial.stop_round.is_some() && trial.simple_regret == 0.0),
        &[("stop_correct_rate", correct_rate)],
    ),
    Measure {
        kept: Kept::Values,
        summary: &[("stop_round_p50", |sample| sample.quantile(0.5))],
        ..Measure::column("stop_round", TrialColumn::Integer, |trial| {
            trial.stop_round.map_or(f64::NAN, |round| round as f64)
        })
    },
    Measure::count(
        "false_positive",
        |trial| f64::from(trial.lead <= 0.0),
        &[("false_positive_rate", rate), ("false_positive_rate_se", |sample| sample.rate_error())],
    ),
    Measure {
        name: "pick_error",
        of_trial: |trial| trial.pick_observed - trial.means[trial.pick],
        column: None,
        kept: Kept::SumAndSquares(|layout| layout.error),
        summary: &[("pick_bias", |sample| sample.mean()), ("pick_bias_se", |sample| sample.standard_error())],
    },
    Measure::count(
        "skipped_rounds",
        |trial| trial.leapt as f64,
        &[("leap_share", |sample| Some(sample.per_trial() / sample.environment.horizon as f64))],
    ),
];

/// It comes first. Its mean and other quantiles are the last row of the curves.
const REGRET: Measure = Measure {
    kept: Kept::Values,
    summary: &[("regret_p99", |sample| sample.quantile(0.99)), ("regret_max", |sample| sample.quantile(1.0))],
    ..Measure::column("regret", TrialColumn::Float, |trial| trial.regret)
};

pub fn with_columns() -> impl Iterator<Item = &'static Measure> {
    all().filter(|measure| measure.column.is_some())
}

impl Measure {
    /// A column of the trials, and no more.
    const fn column(name: &'static str, column: TrialColumn, of_trial: fn(&Outcome) -> f64) -> Self {
        Self { name, of_trial, column: Some(column), kept: Kept::Nothing, summary: &[] }
    }

    /// A whole number that is only summed.
    const fn count(
        name: &'static str,
        of_trial: fn(&Outcome) -> f64,
        summary: &'static [(&'static str, Statistic)],
    ) -> Self {
        Self { name, of_trial, column: None, kept: Kept::Count, summary }
    }
}

fn rate(sample: &mut Sample) -> Option<f64> {
    Some(sample.per_trial())
}

/// Among equal arms every pick is correct, which would read as a success. With contexts, a pick by the plain averages is not what a
/// strategy believes.
fn correct_rate(sample: &mut Sample) -> Option<f64> {
    rate(sample).filter(|_| !sample.environment.all_equal() && !sample.environment.has_contexts())
}
