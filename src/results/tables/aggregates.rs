//! The tables that sum over a cell's trials.

use super::{Column, Sink, Table, labelled};
use crate::error::Result;
use crate::results::measures::{self, MeasureTotal, Sample};
use crate::results::totals::{CurveTotals, RoundTotals, Scale, Sum, Totals, TotalsLayout};
use crate::spec::{Cell, Study};
use itertools::izip;
use std::borrow::Cow;

const QUANTILES: [(&str, f64); 5] = [
    ("regret_p05", 0.05),
    ("regret_p25", 0.25),
    ("regret_p50", 0.5),
    ("regret_p75", 0.75),
    ("regret_p95", 0.95),
];

/// All of a cell's trials.
pub struct Aggregates<'a> {
    pub study: &'a Study,
    pub cell: &'a Cell,
    pub layout: TotalsLayout,
    pub totals: &'a Totals,
}

impl Aggregates<'_> {
    /// `values` has each measure's values, for the measures that keep them.
    pub fn tables(&self, values: Vec<Vec<f64>>, sink: Sink) -> Result<()> {
        let mut emit = |table, columns| sink(table, labelled(self.study, self.cell, columns));
        let (environment, trials) = (&*self.cell.environment, self.totals.trials);
        let totals = self.totals.measures.iter().copied().chain(std::iter::repeat(MeasureTotal::default()));
        let mut samples: Vec<_> = izip!(measures::all(), totals, values)
            .map(|(measure, total, values)| Sample {
                environment,
                trials,
                total,
                scale: measure.kept.scale(&self.layout),
                values,
            })
            .collect();
        let regrets = &mut samples[0];
        let last = QUANTILES.map(|(_, share)| regrets.quantile(share));
        let mut segment = Cow::Owned(CurveTotals::default());
        for (rounds, next) in self.layout.rounds.chunks(self.layout.segment_rounds()).zip(&self.totals.curve)
        {
            segment = next.points();
            let curves = self.curves(rounds, &segment.points, &last);
            emit(Table::Curves, [vec![Column::integers("round", rounds.iter().copied())], curves].concat())?;
            emit(Table::Pulls, self.pulls(rounds, &segment.pulls))?;
        }
        let CurveTotals { points, pulls } = &*segment;
        emit(Table::Arms, self.arms(&pulls[pulls.len() - self.layout.arms..]))?;
        emit(Table::Summary, self.summary(&points[points.len() - 1], &last, &mut samples))
    }

    /// `last` has the quantiles at the horizon, where they are known exactly.
    fn curves(&self, rounds: &[u64], points: &[RoundTotals], last: &[Option<f64>]) -> Vec<Column> {
        let (layout, trials) = (&self.layout, self.totals.trials);
        let column = |name, value: &dyn Fn(u64, &RoundTotals) -> Option<f64>| {
            Column::floats(name, rounds.iter().zip(points).map(|(&round, point)| value(round, point)))
        };
        let sd = |round, point: &RoundTotals| {
            point.regret.sd(point.regret_squared, trials, layout.gap_scale(round))
        };
        let mut columns = vec![
            column("regret_mean", &|round, point| {
                let mean = point.regret.mean(trials, layout.gap_scale(round));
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
            column("reward_mean", &|round, point| {
                Some(point.expected.mean(trials, layout.mean_scale(round)))
            }),
            column("optimal_rate", &|_, point| Some(self.rate(point.optimal))),
            column("round_regret_mean", &|_, point| Some(point.gap.mean(trials, layout.gap_scale(1)))),
            column("round_reward_mean", &|_, point| Some(point.mean.mean(trials, layout.mean_scale(1)))),
        ]);
        columns
    }

    fn pulls(&self, rounds: &[u64], pulls: &[u128]) -> Vec<Column> {
        let rows = 0..pulls.len();
        let arms = rows.clone().map(|row| row % self.layout.arms);
        vec![
            Column::integers("round", rows.map(|row| rounds[row / self.layout.arms])),
            Column::integers("arm", arms.clone().map(|arm| arm as u64)),
            self.names(arms),
            Column::floats("pulls_mean", pulls.iter().map(|&pulls| self.per_trial(pulls))),
        ]
    }

    fn arms(&self, pulls: &[u128]) -> Vec<Column> {
        let (layout, Totals { trials, arms, .. }) = (&self.layout, self.totals);
        let average_means = || arms.iter().map(|arm| arm.mean.mean(*trials, layout.mean_scale(1))).collect();
        let sd = |sum: u128, squares: u128| {
            Sum::from(sum as i128).sd((squares as i128).into(), *trials, Scale::UNIT)
        };
        vec![
            Column::integers("arm", 0..arms.len() as u64),
            self.names(0..arms.len()),
            Column::floats("mean", layout.fixed_means.clone().unwrap_or_else(average_means)),
            Column::floats("pulls_mean", pulls.iter().map(|&pulls| self.per_trial(pulls))),
            Column::floats(
                "pulls_sd",
                pulls.iter().zip(arms).map(|(&pulls, arm)| sd(pulls, arm.pulls_squared)),
            ),
            Column::floats("pick_rate", arms.iter().map(|arm| self.rate(arm.picks))),
            Column::floats("estimate_bias", arms.iter().map(|arm| arm.error.bias(layout.error?))),
        ]
    }

    fn summary(&self, last: &RoundTotals, quantiles: &[Option<f64>], samples: &mut [Sample]) -> Vec<Column> {
        let horizon = self.cell.environment.horizon;
        let mut columns = vec![
            Column::repeated_text("kind", Some(&self.cell.strategy.kind), 1),
            Column::integers("trials", [self.totals.trials]),
            Column::integers("horizon", [horizon]),
        ];
        columns.extend(self.curves(&[horizon], std::slice::from_ref(last), quantiles));
        let lower_bound = self.cell.environment.lai_robbins().map(|slope| slope * libm::log(horizon as f64));
        columns.push(Column::floats("lower_bound", [lower_bound]));
        for (measure, sample) in izip!(measures::all(), samples) {
            columns.extend(
                measure.summary.iter().map(|(name, statistic)| Column::floats(name, [statistic(sample)])),
            );
        }
        let null_rate = self.cell.null_rate;
        columns.extend([
            Column::floats("null_rate", [null_rate.map(|[rate, _]| rate)]),
            Column::floats("null_rate_se", [null_rate.map(|[_, error]| error)]),
            Column::floats("stop_threshold", [self.cell.strategy.threshold()]),
        ]);
        columns
    }

    fn names(&self, arms: impl ExactSizeIterator<Item = usize>) -> Column {
        let named = &self.cell.arm_names;
        if named.is_empty() {
            return Column::repeated_text("name", None, arms.len());
        }
        let name =
            |arm| named.binary_search_by_key(&arm, |entry| entry.0).ok().map(|at| named[at].1.as_str());
        Column::text("name", arms.map(name))
    }

    fn rate(&self, count: u64) -> f64 {
        count as f64 / self.totals.trials as f64
    }

    fn per_trial(&self, total: u128) -> f64 {
        total as f64 / self.totals.trials as f64
    }
}
