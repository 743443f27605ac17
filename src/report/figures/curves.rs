//! Regret, reward and the optimal rate, round by round.

use super::{Band, COARSE, Detail, FINE, Styled, axis_of_rates, thinned};
use crate::environment::Better;
use crate::error::Result;
use crate::report::chart::{Axis, Chart, Mark, Point, Series, Style};
use crate::report::measures;
use crate::report::ranking::Ranking;
use crate::report::text::capitalized;
use crate::results::Table;
use itertools::Itertools;

pub const LAI_ROBBINS_MEANING: &str = "The Lai-Robbins asymptote is not a strategy. It is the slowest that \
    regret can grow, over very many rounds, for a strategy that does well whatever the arms are. It holds \
    only in the limit, so a good strategy can lie below it for millions of rounds.";

/// The rows of a cell's curves that a linear or a logarithmic axis can show.
pub(super) struct Curves<'a> {
    pub strategy: Styled<'a>,
    linear: Vec<CurveRow>,
    log: Vec<CurveRow>,
    coarse: Vec<CurveRow>,
    always_has_bound: bool,
    rates_axis: Axis,
    optimal: Vec<Point>,
    reward: Vec<Point>,
}

struct CurveRow {
    round: f64,
    regret: f64,
    interval: Option<[f64; 2]>,
    /// The 5th, 25th, 50th, 75th and 95th percentiles of regret.
    quantiles: [f64; 5],
}

impl<'a> Curves<'a> {
    pub fn read(strategy: Styled<'a>, pulls: Option<&[f64]>, detail: Detail) -> Result<Self> {
        let result = strategy.result;
        #[rustfmt::skip]
        let [rounds, regret, error, optimal_rate, reward, quantiles @ ..] = result.columns(Table::Curves, [
            "round", "regret_mean", "regret_se", "optimal_rate", "reward_mean",
            "regret_p05", "regret_p25", "regret_p50", "regret_p75", "regret_p95",
        ])?;
        let errors = match detail.band {
            Band::Se => Some(1.0),
            Band::Sd => Some((result.regret.trials as f64).sqrt()),
            _ => result.regret.errors_in_margin(),
        };
        let band = |at: usize| match detail.band {
            Band::Quartiles => Some([quantiles[1][at], quantiles[3][at]]),
            Band::Percentiles => Some([quantiles[0][at], quantiles[4][at]]),
            _ => errors
                .filter(|_| !error[at].is_nan())
                .map(|errors| result.possible([-errors, errors].map(|reach| regret[at] + reach * error[at]))),
        };
        let row = |at: usize| CurveRow {
            round: rounds[at],
            regret: regret[at],
            interval: band(at),
            quantiles: quantiles.each_ref().map(|column| column[at]),
        };
        let rows = |log, points| thinned(&rounds, log, points).into_iter().map(row).collect();
        let environment = &result.cell.environment;
        let rates_axis = axis_of_rates(environment, &rounds);
        let places = thinned(&rounds, rates_axis.log, FINE);
        let reward = rates(&rounds, &places, |at| reward[at]);
        let optimal = match environment.fixed_means().zip(pulls) {
            Some((means, pulls)) => {
                let gain = |arm: usize| environment.mirror().sign * means[arm];
                let best = (0..means.len()).max_set_by(|&a, &b| gain(a).total_cmp(&gain(b)));
                rates(&rounds, &places, |at| best.iter().map(|arm| pulls[at * means.len() + arm]).sum())
            }
            None => places.iter().map(|&at| Point::new(rounds[at], optimal_rate[at])).collect(),
        };
        Ok(Self {
            strategy,
            linear: rows(false, detail.points),
            log: rows(true, detail.points),
            always_has_bound: detail.always_has_bound,
            coarse: rows(false, COARSE),
            rates_axis,
            optimal,
            reward,
        })
    }

    /// How this strategy's trials spread about their mean.
    pub fn quantiles(&self, ranking: &Ranking) -> Chart {
        let (result, loss) = (self.strategy.result, measures::regret(ranking).name);
        let style = Style { dashes: &[], ..self.strategy.style };
        let band = |name, low: usize, opacity| {
            let band = |row: &CurveRow| Some([row.quantiles[low], row.quantiles[4 - low]]);
            let points = self.coarse.iter().map(|row| Point { x: row.round, y: f64::NAN, band: band(row) });
            Series::new(name, style, Mark::Band(opacity), points)
        };
        let line = |name, style, value: fn(&CurveRow) -> f64| {
            Series::new(
                name,
                style,
                Mark::Line,
                self.coarse.iter().map(|row| Point::new(row.round, value(row))),
            )
        };
        Chart {
            title: result.name().into(),
            subtitle: format!("{}: quantiles of {loss}", ranking.name),
            x: Axis::with_zero("Round"),
            y: Axis::with_zero(&capitalized(loss)),
            series: vec![
                band("5% to 95%", 0, 0.15),
                band("25% to 75%", 1, 0.3),
                line("median", style, |row| row.quantiles[2]),
                line("mean", Style::GUIDE, |row| row.regret),
            ],
            strategy: Some(result.strategy_id),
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

pub fn regret(ranking: &Ranking, all: &[Curves]) -> Chart {
    mean_regret(ranking, all, "", Axis::with_zero("Round"), Axis::with_zero)
}

/// Log-log axes cannot show a negative regret, so they would leave out just the strategies that did best.
pub fn regret_by_logarithm(ranking: &Ranking, all: &[Curves]) -> impl Iterator<Item = (&'static str, Chart)> {
    let chart = |title, y| mean_regret(ranking, all, title, Axis::log("Round"), y);
    let mut regrets = all.iter().flat_map(|curves| &curves.log).map(|row| row.regret);
    let fits = regrets.clone().all(|regret| regret >= 0.0) && regrets.any(|regret| regret > 0.0);
    let mut log_log = chart(", on log-log axes", Axis::log);
    if all.iter().any(|curves| curves.strategy.result.regret.mean == 0.0) {
        log_log.subtitle += "; a regret of 0 is off the scale";
    }
    let semi_log = ("regret-log", chart(", on a log scale of rounds", Axis::with_zero));
    [semi_log].into_iter().chain(fits.then_some(("regret-log-log", log_log)))
}

fn mean_regret(ranking: &Ranking, all: &[Curves], title: &str, x: Axis, y: fn(&str) -> Axis) -> Chart {
    let line = |curves: &Curves| {
        let rows = if x.log { &curves.log } else { &curves.linear };
        let points = rows.iter().map(|row| Point { x: row.round, y: row.regret, band: row.interval });
        curves.strategy.series(Mark::Line, points)
    };
    let mut series = all.iter().map(line).collect_vec();
    series.extend(lai_robbins(ranking, &series, all[0].always_has_bound));
    let label = capitalized(measures::regret(ranking).name);
    let interval = if all[0].linear[0].interval.is_some() { "mean and 95% interval" } else { "one trial" };
    let (title, subtitle) = (format!("{label}{title}"), format!("{}: {interval}", ranking.name));
    Chart { title, subtitle, x, y: y(&label), series, strategy: None }
}

/// It says nothing of an experiment, which ends long before the limit. With close arms it lies far above
/// every curve, so it is drawn only where a good part of it is among them.
fn lai_robbins(ranking: &Ranking, curves: &[Series], is_wanted: bool) -> Option<Series> {
    let slope = ranking
        .environment
        .lai_robbins()
        .filter(|&slope| slope > 0.0 && (is_wanted || !ranking.is_experiment))?;
    let highest = curves.iter().flat_map(|line| &line.points).map(|point| point.y).fold(0.0, f64::max);
    let points = curves[0].points.iter().map(|point| Point::new(point.x, slope * libm::log(point.x)));
    let guide = Series::new("Lai-Robbins asymptote", Style::GUIDE, Mark::Guide, points);
    let among_them = guide.points.iter().filter(|point| point.y > 0.0 && point.y <= highest).count();
    (is_wanted || (among_them > 1 && 4 * among_them >= guide.points.len())).then_some(guide)
}

pub fn optimal(ranking: &Ranking, all: &[Curves]) -> Chart {
    let title = match ranking.leader().is_sequence() {
        true => "Pulls of the top column",
        false => "Chance of pulling a best arm",
    };
    by_round(ranking, all, title, Axis::share("Share of pulls"), |curves| &curves.optimal)
}

pub fn reward(ranking: &Ranking, all: &[Curves]) -> Chart {
    let (title, axis) = match (ranking.environment.better, ranking.environment.rounds_per_day) {
        (Better::Higher, None) => ("Reward in each round", "Mean reward"),
        (Better::Higher, Some(_)) => ("Reward from each visitor", "Mean reward"),
        (Better::Lower, None) => ("Cost in each round", "Mean cost"),
        (Better::Lower, Some(_)) => ("Cost of each visitor", "Mean cost"),
    };
    by_round(ranking, all, title, Axis::linear(axis), |curves| &curves.reward)
}

fn by_round<'a>(
    ranking: &Ranking,
    all: &'a [Curves],
    title: &str,
    y: Axis,
    points: fn(&'a Curves) -> &'a [Point],
) -> Chart {
    let series = all.iter().map(|curves| curves.strategy.series(Mark::Line, points(curves).iter().copied()));
    let (title, subtitle, x) = (title.into(), ranking.name.into(), all[0].rates_axis.clone());
    Chart { title, subtitle, x, y, series: series.collect(), strategy: None }
}
