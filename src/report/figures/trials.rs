//! How the trials differ: in their final regret, and in when they stopped.

use super::sentence;
use crate::error::Result;
use crate::report::chart::{Axis, Chart, Mark, Point, Series};
use crate::report::spaced;
use crate::report::standings::{Contest, Entry};
use crate::results::Table;
use itertools::Itertools;

const STEPS: usize = 60;

/// The share of trials beyond each regret. The log axis gives the rare, bad trials room.
pub fn spread(contest: &Contest, entries: &[&Entry], loss: &str) -> Result<Chart> {
    let series = |entry: &&Entry| {
        let regrets = sorted(entry, "regret")?;
        let count = regrets.len();
        let from_the_top =
            (0..STEPS).map(|step| libm::pow(count as f64, step as f64 / STEPS as f64) as usize);
        let tail = from_the_top.map(|rank| &regrets[count - rank]);
        let marks =
            spaced(&regrets, STEPS).into_iter().chain(tail).chain(&[0.0]).copied().sorted_by(f64::total_cmp);
        let beyond = |regret| Point::new(regret, (count - up_to(&regrets, regret)) as f64 / count as f64);
        Ok(Series::new(entry.name(), entry.look, Mark::Steps, marks.dedup().map(beyond)))
    };
    Ok(Chart {
        title: format!("Spread of final {loss}"),
        subtitle: format!("{}: share of trials that did worse", contest.name),
        x: Axis::from_zero(&format!("{} at the horizon", sentence(loss))),
        y: Axis { percent: true, includes: &[0.1, 1.0], ..Axis::log("Share of trials") },
        series: entries.iter().map(series).collect::<Result<_>>()?,
    })
}

/// The share of trials that have stopped by each round, if any strategy can stop.
pub fn decisions(contest: &Contest, entries: &[&Entry]) -> Result<Option<Chart>> {
    let series = |entry: &&Entry| {
        let (stops, ends) = (sorted(entry, "stop_round")?, [0.0, contest.environment.horizon as f64]);
        let marks = spaced(&stops, 4 * STEPS).into_iter().chain(&ends).copied().sorted_by(f64::total_cmp);
        let stopped = |round| Point::new(round, up_to(&stops, round) as f64 / entry.regret.trials as f64);
        Ok(Series::new(entry.name(), entry.look, Mark::Steps, marks.dedup().map(stopped)))
    };
    let series: Vec<_> = entries.iter().filter(|entry| entry.stops()).map(series).collect::<Result<_>>()?;
    let title =
        if contest.environment.all_equal() { "False positives over time" } else { "Time to a decision" };
    Ok((!series.is_empty()).then(|| Chart {
        title: title.into(),
        subtitle: format!("{}: trials that have called a winner", contest.name),
        x: Axis::from_zero("Round"),
        y: Axis::share("Share of trials"),
        series,
    }))
}

/// A column of the trials, without its nulls.
fn sorted(entry: &Entry, column: &str) -> Result<Vec<f64>> {
    let [mut values] = entry.columns(Table::Trials, [column])?;
    values.retain(|value| !value.is_nan());
    values.sort_unstable_by(f64::total_cmp);
    Ok(values)
}

fn up_to(sorted: &[f64], limit: f64) -> usize {
    sorted.partition_point(|&value| value <= limit)
}
