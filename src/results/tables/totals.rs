//! The tables that sum over a cell's trials.

use super::{Sink, Table, floats, integers, labelled};
use crate::error::Result;
use crate::results::tally::{Layout, Point, Points, Scale, Sum, Tally};
use crate::spec::{Cell, Study};
use polars::prelude::{ChunkQuantile, Column, DataType, Float64Chunked, QuantileMethod};
use std::borrow::Cow;

const QUANTILES: [(&str, f64); 5] = [
    ("regret_p05", 0.05),
    ("regret_p25", 0.25),
    ("regret_p50", 0.5),
    ("regret_p75", 0.75),
    ("regret_p95", 0.95),
];

/// All of a cell's trials.
pub struct Totals<'a> {
    pub study: &'a Study,
    pub cell: &'a Cell,
    pub layout: Layout,
    pub tally: &'a Tally,
    /// Each trial's regret at the horizon.
    pub regrets: Float64Chunked,
    /// The round at which each trial stopped, of those that did.
    pub stop_rounds: Float64Chunked,
}

impl Totals<'_> {
    pub fn frames(&self, sink: Sink) -> Result<()> {
        let mut emit = |table, columns| sink(table, labelled(self.study, self.cell, columns)?);
        let mut last = [None; QUANTILES.len()];
        for (value, (_, share)) in last.iter_mut().zip(QUANTILES) {
            *value = exact_quantile(&self.regrets, share)?;
        }
        let mut segment = Cow::Owned(Points::default());
        for (rounds, next) in self.layout.rounds.chunks(self.layout.segment_rounds()).zip(&self.tally.curve) {
            segment = next.points();
            let curves = self.curves(rounds, &segment.points, &last);
            emit(Table::Curves, [vec![integers("round", rounds.iter().copied())], curves].concat())?;
            emit(Table::Pulls, self.pulls(rounds, &segment.pulls))?;
        }
        let Points { points, pulls } = &*segment;
        emit(Table::Arms, self.arms(&pulls[pulls.len() - self.layout.arms..]))?;
        emit(Table::Summary, self.summary(&points[points.len() - 1], &last)?)
    }

    /// `last` has the quantiles at the horizon, where they are known exactly.
    fn curves(&self, rounds: &[u64], points: &[Point], last: &[Option<f64>]) -> Vec<Column> {
        let (layout, trials) = (&self.layout, self.tally.trials);
        let column = |name, value: &dyn Fn(u64, &Point) -> Option<f64>| {
            floats(name, rounds.iter().zip(points).map(|(&round, point)| value(round, point)))
        };
        let sd = |round, point: &Point| point.regret.sd(point.regret_squared, trials, layout.gaps(round));
        let mut columns = vec![
            column("regret_mean", &|round, point| {
                let mean = point.regret.mean(trials, layout.gaps(round));
                Some(mean.clamp(point.regrets.least(), point.regrets.greatest()))
            }),
            column("regret_sd", &sd),
            column("regret_se", &|round, point| Some(sd(round, point)? / (trials as f64).sqrt())),
        ];
        columns.extend(QUANTILES.iter().zip(last).map(|(&(name, share), &exact)| {
            column(name, &|round, point| {
                if round == self.cell.environment.horizon {
                    exact
                } else {
                    Some(point.regrets.quantile(share, trials))
                }
            })
        }));
        columns.extend([
            column("reward_mean", &|round, point| Some(point.expected.mean(trials, layout.means(round)))),
            column("optimal_rate", &|_, point| Some(self.rate(point.optimal))),
            column("round_regret_mean", &|_, point| Some(point.gap.mean(trials, layout.gaps(1)))),
            column("round_reward_mean", &|_, point| Some(point.mean.mean(trials, layout.means(1)))),
        ]);
        columns
    }

    fn pulls(&self, rounds: &[u64], pulls: &[u128]) -> Vec<Column> {
        let rows = 0..pulls.len();
        let arms = rows.clone().map(|row| row % self.layout.arms);
        vec![
            integers("round", rows.map(|row| rounds[row / self.layout.arms])),
            integers("arm", arms.clone().map(|arm| arm as u64)),
            self.names(arms),
            floats("pulls_mean", pulls.iter().map(|&pulls| self.per_trial(pulls))),
        ]
    }

    fn arms(&self, pulls: &[u128]) -> Vec<Column> {
        let (layout, Tally { trials, arms, .. }) = (&self.layout, self.tally);
        let average_means = || arms.iter().map(|arm| arm.mean.mean(*trials, layout.means(1))).collect();
        let sd = |sum: u128, squares: u128| {
            Sum::from(sum as i128).sd((squares as i128).into(), *trials, Scale::UNIT)
        };
        vec![
            integers("arm", 0..arms.len() as u64),
            self.names(0..arms.len()),
            floats("mean", layout.fixed_means.clone().unwrap_or_else(average_means)),
            floats("pulls_mean", pulls.iter().map(|&pulls| self.per_trial(pulls))),
            floats("pulls_sd", pulls.iter().zip(arms).map(|(&pulls, arm)| sd(pulls, arm.pulls_squared))),
            floats("pick_rate", arms.iter().map(|arm| self.rate(arm.picks))),
            floats("estimate_bias", arms.iter().map(|arm| arm.error.bias(layout.error?))),
        ]
    }

    fn summary(&self, last: &Point, quantiles: &[Option<f64>]) -> Result<Vec<Column>> {
        let (layout, tally, environment) = (&self.layout, self.tally, &self.cell.environment);
        let horizon = environment.horizon as f64;
        // Among equal arms every pick is right, which would read as a success.
        let right_rate = |count| (!environment.all_equal()).then(|| self.rate(count));
        let mut columns = vec![
            Column::new("kind".into(), [self.cell.strategy.kind.as_str()]),
            integers("trials", [tally.trials]),
            integers("horizon", [environment.horizon]),
        ];
        columns.extend(self.curves(&[environment.horizon], std::slice::from_ref(last), quantiles));
        columns.extend([
            floats("regret_p99", [exact_quantile(&self.regrets, 0.99)?]),
            floats("regret_max", [last.regrets.greatest()]),
            floats("pick_correct_rate", [right_rate(tally.right_picks)]),
            floats("simple_regret_mean", [tally.simple_regret.mean(tally.trials, layout.gaps(1))]),
            floats("stop_rate", [self.rate(tally.stops)]),
            floats("stop_correct_rate", [right_rate(tally.right_stops)]),
            floats("stop_round_p50", [self.median_stop_round()?]),
            floats("lower_bound", [environment.lai_robbins().map(|slope| slope * libm::log(horizon))]),
            floats("pick_bias", [layout.error.and_then(|scale| tally.pick_error.bias(scale))]),
            floats("leap_share", [self.per_trial(tally.leapt) / horizon]),
            floats("false_positive_rate", [self.rate(tally.false_positives)]),
            floats(
                "pick_bias_se",
                [layout
                    .error
                    .and_then(|scale| tally.pick_error.standard_error(tally.pick_error_squared, scale))],
            ),
        ]);
        Ok(columns)
    }

    /// Over all trials, so there is none unless more than half stopped.
    fn median_stop_round(&self) -> Result<Option<f64>> {
        let (stops, middle) = (self.tally.stops as f64, (self.tally.trials - 1) as f64 / 2.0);
        if middle > stops - 1.0 {
            return Ok(None);
        }
        // The quantile is a whole or a half round, but its share is not exact.
        let median = exact_quantile(&self.stop_rounds, middle / (stops - 1.0).max(1.0))?;
        Ok(median.map(|median| (2.0 * median).round() / 2.0))
    }

    fn names(&self, arms: impl ExactSizeIterator<Item = usize>) -> Column {
        let named = &self.cell.arm_names;
        if named.is_empty() {
            return Column::full_null("name".into(), arms.len(), &DataType::String);
        }
        let name =
            |arm| named.binary_search_by_key(&arm, |entry| entry.0).ok().map(|at| named[at].1.as_str());
        Column::new("name".into(), arms.map(name).collect::<Vec<_>>())
    }

    fn rate(&self, count: u64) -> f64 {
        count as f64 / self.tally.trials as f64
    }

    fn per_trial(&self, total: u128) -> f64 {
        total as f64 / self.tally.trials as f64
    }
}

fn exact_quantile(values: &Float64Chunked, share: f64) -> Result<Option<f64>> {
    Ok(values.quantile(share, QuantileMethod::Linear)?)
}
