//! Finding the value of a variable at which a measure meets a target.

mod search;

use super::budget::Destination;
use super::nulls::{Findings, Wanted};
use super::runner::Runner;
use super::tables::{Columns, Table};
use super::work::{Shard, Work};
use crate::error::{Error, Result, suggest};
use crate::expression::{Bounds, number_text};
use crate::spec::{Record, Spec, Study};
use itertools::Itertools;
use search::{Reading, Search};
use serde::Serialize;

/// What to solve for.
///
/// ```
/// use regret::{Goal, Runner, Spec};
///
/// let spec = Spec::parse(
///     "trials = 2000
///     horizon = 2000
///     variables.lift = 0.1
///     environment = { arms = [0.3, '0.3 + lift'], control = 0 }
///     strategy = { kind = 'uniform', stop_rule = 'z-test' }",
/// )?;
/// let solutions = Runner::new().solve(&spec, &Goal::new("lift", [0.01, 0.2], "power", 0.8))?;
/// assert!((0.055..0.063).contains(&solutions[0].value.unwrap()));
/// # Ok::<(), regret::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Goal {
    pub(crate) variable: String,
    pub(crate) between: [f64; 2],
    pub(crate) measure: String,
    pub(crate) target: f64,
}

/// One cell's answer. The fields are the keys of the JSON.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Solution {
    /// The environment's label.
    pub environment: String,
    /// The strategy's label.
    pub strategy: String,
    /// `None` where the measure is on the same side of the target at both ends of the range. A variable that must be
    /// whole gets the nearest value at which the measure is at least the target.
    pub value: Option<f64>,
    /// The low end of the value's 95% interval, for a measure that has a standard error. It is cut off at the range.
    pub low: Option<f64>,
    /// The high end.
    pub high: Option<f64>,
    /// The measure at the low end of the range.
    pub measure_at_low: Option<f64>,
    /// The measure at the high end.
    pub measure_at_high: Option<f64>,
}

impl Goal {
    /// The value of `variable`, `between` two ends, at which the summary's column `measure` equals `target`.
    pub fn new(variable: &str, between: [f64; 2], measure: &str, target: f64) -> Self {
        Self { variable: variable.into(), between, measure: measure.trim().to_lowercase(), target }
    }

    fn study_at(&self, spec: &Spec, value: f64) -> Result<Study> {
        let at =
            |error| Error::Input(format!("{error}\nThat is at {} = {}.", self.variable, number_text(value)));
        spec.clone().with_variable(&self.variable, value)?.resolve().map_err(at)
    }

    fn read(&self, study: &Study, summary: &Columns) -> Result<Reading> {
        let number = |name: &str| summary.floats(&study.result_column(name)).map(|column| column[0]);
        let Some(value) = number(&self.measure) else {
            let names =
                summary.names().filter(|name| summary.floats(name).is_some() && !name.ends_with("_se"));
            let advice = suggest(&self.measure, &names.collect_vec());
            return Err(Error::Input(format!("the summary has no measure `{}`: {advice}", self.measure)));
        };
        let of_rate =
            || self.measure.ends_with("_rate").then(|| (value * (1.0 - value) / study.trials as f64).sqrt());
        let error = number(&format!("{}_se", self.measure.trim_end_matches("_mean"))).or_else(of_rate);
        Ok(Reading { value, error: error.filter(|error| !error.is_nan()) })
    }
}

impl Runner {
    /// Meets the goal in each cell, by running that cell at several values of the variable. Its own values in the
    /// spec are not used.
    pub fn solve(&self, spec: &Spec, goal: &Goal) -> Result<Vec<Solution>> {
        let [low, high] = goal.between;
        if !(low < high && (high - low + goal.target).is_finite()) {
            return Err(Error::Input(
                "the range must be two numbers with the lower first, and the target a number".into(),
            ));
        }
        if (goal.measure == "power" || goal.measure.ends_with("_rate")) && !Bounds::SHARE.allows(goal.target)
        {
            return Err(Error::Input(format!("`{}` is from 0 to 1: for 80%, write 0.8", goal.measure)));
        }
        let first = goal.study_at(spec, low)?;
        if first.cells.iter().any(|cell| cell.strategy.false_positives().is_some()) {
            self.listener.note("A threshold is calibrated for each value that changes its plan's nulls.");
        }
        goal.study_at(spec, high)?;
        // No round number of anything is a multiple of this.
        let is_whole = goal.study_at(spec, low + (high - low) / std::f64::consts::PI).is_err();
        let mut findings = Findings::default();
        let solve = |(number, cell): (usize, &crate::Cell)| {
            let share = 1.0 / first.cells.len() as f64;
            let mut measure = |value, done: f64| {
                let mut study = goal.study_at(spec, value)?;
                (study.cells, study.record, study.detail) =
                    (vec![study.cells.swap_remove(number)], Record::Count(1), false);
                let listener = self.listener.without_notes().part(share * (number as f64 + done), 0.0);
                let workers = self.workers(&study, Destination::Journal)?;
                let wanted =
                    if goal.measure == "null_rate" { Wanted::ThresholdsAndRates } else { Wanted::Thresholds };
                let (study, listener) = &findings.complete(&study, wanted, &workers, &listener)?;
                let (mut work, mut summary) = (Work::new(study), Columns::default());
                work.simulate(&workers, Shard::WHOLE, None, listener)?;
                work.merge(0, &mut |table, rows| {
                    if table == Table::Summary {
                        summary = rows;
                    }
                    Ok(())
                })?;
                goal.read(study, &summary)
            };
            let mut search = Search::new(goal.between, is_whole, &mut measure)?;
            let (value, interval) = search.solve(goal.target)?;
            let [measure_at_low, measure_at_high] =
                search.ends().map(|end| Some(end).filter(|end| !end.is_nan()));
            Ok(Solution {
                environment: cell.environment().into(),
                strategy: cell.strategy().into(),
                value,
                low: interval.map(|[low, _]| low),
                high: interval.map(|[_, high]| high),
                measure_at_low,
                measure_at_high,
            })
        };
        first.cells.iter().enumerate().map(solve).collect()
    }
}
