//! How the trials differ: in their final regret, and in when they stopped.

use super::Styled;
use crate::error::Result;
use crate::report::chart::{Axis, Chart, Mark, Point};
use crate::report::ranking::Ranking;
use crate::report::text::capitalized;
use crate::report::{measures, spaced};
use itertools::Itertools;

const STEPS: usize = 60;

/// The share of trials beyond each regret. The log axis gives the rare, bad trials room.
pub fn spread(ranking: &Ranking, strategies: &[Styled]) -> Result<Chart> {
    let series = |strategy: &Styled| {
        let regrets = strategy.result.sorted("regret")?;
        let count = regrets.len();
        let from_the_top =
            (0..STEPS).map(|step| libm::pow(count as f64, step as f64 / STEPS as f64) as usize);
        let tail = from_the_top.map(|rank| &regrets[count - rank]);
        let marks = spaced(&regrets, STEPS).into_iter().chain(tail).copied().sorted_by(f64::total_cmp);
        let beyond = |regret| Point::new(regret, (count - up_to(&regrets, regret)) as f64 / count as f64);
        let start = Point::new(regrets[0].min(0.0), 1.0);
        Ok(strategy.series(Mark::Steps, [start].into_iter().chain(marks.dedup().map(beyond))))
    };
    let loss = measures::regret(ranking).name;
    Ok(Chart {
        title: format!("Spread of final {loss}"),
        subtitle: format!("{}: share of trials above each value", ranking.name),
        x: Axis::with_zero(&format!("{} at the horizon", capitalized(loss))),
        y: Axis { percent: true, includes: vec![0.1, 1.0], ..Axis::log("Share of trials") },
        series: strategies.iter().map(series).collect::<Result<_>>()?,
        strategy: None,
    })
}

/// The share of trials that have stopped by each round, if any strategy can stop.
pub fn decisions(ranking: &Ranking, strategies: &[Styled]) -> Result<Option<Chart>> {
    let series = |strategy: &Styled| {
        let (stops, ends) =
            (strategy.result.sorted("stop_round")?, [0.0, ranking.environment.horizon as f64]);
        let marks = spaced(&stops, 4 * STEPS).into_iter().chain(&ends).copied().sorted_by(f64::total_cmp);
        let stopped =
            |round| Point::new(round, up_to(&stops, round) as f64 / strategy.result.regret.trials as f64);
        Ok(strategy.series(Mark::Steps, marks.dedup().map(stopped)))
    };
    let stopping = strategies.iter().filter(|strategy| strategy.result.stops());
    let series: Vec<_> = stopping.map(series).collect::<Result<_>>()?;
    Ok((!series.is_empty()).then(|| Chart {
        title: "Time to a decision".into(),
        subtitle: format!("{}: trials that have come to a decision, rightly or not", ranking.name),
        x: Axis::with_zero("Round"),
        y: Axis::share("Share of trials"),
        series,
        strategy: None,
    }))
}

fn up_to(sorted: &[f64], limit: f64) -> usize {
    sorted.partition_point(|&value| value <= limit)
}
