//! Regret, reward and the optimal rate, round by round.

use super::{COARSE, FINE, axis_of_rates, sentence, thinned};
use crate::error::Result;
use crate::report::chart::{Axis, Chart, Look, Mark, Point, Series};
use crate::report::standings::{Contest, Entry};
use crate::results::Table;
use itertools::Itertools;

/// The rows of a cell's curves that a linear or a logarithmic axis can show.
pub struct Curves<'a> {
    pub entry: &'a Entry<'a>,
    linear: Vec<Row>,
    log: Vec<Row>,
    coarse: Vec<Row>,
    rates_axis: Axis,
    optimal: Vec<Point>,
    reward: Vec<Point>,
}

struct Row {
    round: f64,
    regret: f64,
    interval: Option<[f64; 2]>,
    /// The 5th, 25th, 50th, 75th and 95th percentiles of regret.
    quantiles: [f64; 5],
}

impl<'a> Curves<'a> {
    pub fn read(entry: &'a Entry<'a>, pulls: Option<&[f64]>) -> Result<Self> {
        #[rustfmt::skip]
        let [rounds, regret, error, optimal_rate, reward, quantiles @ ..] = entry.columns(Table::Curves, [
            "round", "regret_mean", "regret_se", "optimal_rate", "reward_mean",
            "regret_p05", "regret_p25", "regret_p50", "regret_p75", "regret_p95",
        ])?;
        let errors = entry.regret.errors_in_margin();
        let row = |at: usize| Row {
            round: rounds[at],
            regret: regret[at],
            interval: errors.map(|errors| [-errors, errors].map(|reach| regret[at] + reach * error[at])),
            quantiles: quantiles.each_ref().map(|column| column[at]),
        };
        let rows = |log, points| thinned(&rounds, log, points).into_iter().map(row).collect();
        let rates_axis = axis_of_rates(&rounds);
        let places = thinned(&rounds, rates_axis.log, FINE);
        let reward = rates(&rounds, &places, |at| reward[at]);
        let optimal = match entry.cell.environment.fixed_means().zip(pulls) {
            Some((means, pulls)) => {
                let best = (0..means.len()).max_set_by(|&a, &b| means[a].total_cmp(&means[b]));
                rates(&rounds, &places, |at| best.iter().map(|arm| pulls[at * means.len() + arm]).sum())
            }
            None => places.iter().map(|&at| Point::new(rounds[at], optimal_rate[at])).collect(),
        };
        Ok(Self {
            entry,
            linear: rows(false, FINE),
            log: rows(true, FINE),
            coarse: rows(false, COARSE),
            rates_axis,
            optimal,
            reward,
        })
    }

    fn line(&self, points: impl IntoIterator<Item = Point>) -> Series {
        Series::new(self.entry.name(), self.entry.look, Mark::Line, points)
    }

    /// How this strategy's trials spread about their mean.
    pub fn quantiles(&self, loss: &str) -> Chart {
        let look = Look { strategy: None, dash: None, ..self.entry.look };
        let band = |name, low: usize, opacity| {
            let band = |row: &Row| Some([row.quantiles[low], row.quantiles[4 - low]]);
            let points = self.coarse.iter().map(|row| Point { x: row.round, y: f64::NAN, band: band(row) });
            Series::new(name, look, Mark::Band(opacity), points)
        };
        let line = |name, look, value: fn(&Row) -> f64| {
            Series::new(
                name,
                look,
                Mark::Line,
                self.coarse.iter().map(|row| Point::new(row.round, value(row))),
            )
        };
        Chart {
            title: self.entry.name().into(),
            subtitle: format!("{}: quantiles of {loss}", self.entry.cell.environment_label.full),
            x: Axis::from_zero("Round"),
            y: Axis::from_zero(&sentence(loss)),
            series: vec![
                band("5% to 95%", 0, 0.15),
                band("25% to 75%", 1, 0.3),
                line("median", look, |row| row.quantiles[2]),
                line("mean", Look::GUIDE, |row| row.regret),
            ],
        }
    }
}

/// How fast a running total grew between one of the `places` and the next. Single rounds would be noisier,
/// and would zigzag for a strategy that takes the arms in turn.
fn rates(rounds: &[f64], places: &[usize], total: impl Fn(usize) -> f64) -> Vec<Point> {
    let totals = [(0.0, 0.0)].into_iter().chain(places.iter().map(|&at| (rounds[at], total(at))));
    totals
        .tuple_windows()
        .map(|((start, before), (end, after))| Point::new(end, (after - before) / (end - start)))
        .collect()
}

/// Mean regret on linear, semi-logarithmic and logarithmic axes.
pub fn regret(contest: &Contest, all: &[Curves], loss: &str) -> [(&'static str, Chart); 3] {
    let label = sentence(loss);
    let chart = |title: &str, x: Axis, y: Axis| {
        let point = |row: &Row| Point { x: row.round, y: row.regret, band: row.interval };
        let line = |curves: &Curves| {
            let rows = if x.log { &curves.log } else { &curves.linear };
            curves.line(rows.iter().map(point))
        };
        let mut series = all.iter().map(line).collect_vec();
        // The bound holds only in the limit.
        // With close arms it lies far above every curve, and would flatten them.
        let ceiling =
            3.0 * series.iter().flat_map(|line| &line.points).map(|point| point.y).fold(0.0, f64::max);
        if let Some(slope) = contest.environment.lai_robbins().filter(|&slope| slope > 0.0) {
            let bound = series[0].points.iter().map(|point| Point::new(point.x, slope * libm::log(point.x)));
            let bound = bound.filter(|point| y.log || point.y <= ceiling).collect_vec();
            if bound.len() > 1 {
                series.push(Series::new("Lai-Robbins", Look::GUIDE, Mark::Line, bound));
            }
        }
        let interval =
            if all[0].linear[0].interval.is_some() { "mean and 95% interval" } else { "one trial" };
        Chart {
            title: format!("{label}{title}"),
            subtitle: format!("{}: {interval}", contest.name),
            x,
            y,
            series,
        }
    };
    [
        ("regret", chart("", Axis::from_zero("Round"), Axis::from_zero(&label))),
        ("regret-log", chart(", on a log scale of rounds", Axis::log("Round"), Axis::from_zero(&label))),
        ("regret-log-log", chart(", on log-log axes", Axis::log("Round"), Axis::log(&label))),
    ]
}

pub fn optimal(contest: &Contest, all: &[Curves]) -> Chart {
    by_round(contest, all, "Chance of pulling a best arm", Axis::share("Share of pulls"), |curves| {
        &curves.optimal
    })
}

pub fn reward(contest: &Contest, all: &[Curves]) -> Chart {
    by_round(contest, all, "Reward in each round", Axis::linear("Expected reward"), |curves| &curves.reward)
}

fn by_round<'a>(
    contest: &Contest,
    all: &'a [Curves],
    title: &str,
    y: Axis,
    points: fn(&'a Curves) -> &'a [Point],
) -> Chart {
    let series = all.iter().map(|curves| curves.line(points(curves).iter().copied())).collect();
    Chart { title: title.into(), subtitle: contest.name.into(), x: all[0].rates_axis.clone(), y, series }
}
