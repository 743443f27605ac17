//! Which charts a study gets, and what each one shows.

mod choice;
mod curves;
mod densities;
mod merged;
mod shares;
mod sweeps;
mod trials;

pub use curves::LAI_ROBBINS_MEANING;
pub use densities::beta_densities;
pub use merged::merged;
pub use sweeps::{Sweeps, sweeps};

use super::cell::CellResult;
use super::chart::{Axis, Chart, MOST_SERIES, Mark, Palette, Point, Series, Style};
use super::ranking::Ranking;
use super::spaced;
use super::text::slug;
use crate::environment::Environment;
use crate::error::Result;
use curves::Curves;
use itertools::Itertools;

/// About as many points as a curve can show.
const FINE: f64 = 100.0;
/// Enough for the many figures that each show one strategy.
const COARSE: f64 = 40.0;

/// How much a figure shows.
#[derive(Clone, Copy)]
pub struct Detail {
    pub most_series: usize,
    /// For each sweep.
    pub most_panels: usize,
    /// On a curve of regret.
    pub points: f64,
    pub band: Band,
    /// Otherwise the Lai-Robbins asymptote is drawn only where it is near the curves.
    pub always_has_bound: bool,
}

impl Detail {
    pub const REPORT: Self = Self {
        most_series: MOST_SERIES,
        most_panels: 4,
        points: FINE,
        band: Band::Interval,
        always_has_bound: false,
    };
}

/// What the band around a curve of regret shows.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Band {
    /// The 95% interval of the mean
    #[default]
    Interval,
    /// One standard error to each side
    Se,
    /// One standard deviation of the trials to each side
    Sd,
    /// The middle half of the trials
    Quartiles,
    /// From the 5th percentile of the trials to the 95th
    Percentiles,
    /// No band
    None,
}

/// One of the figures of a report.
pub struct Figure {
    /// What it shows, such as `regret`.
    pub(super) name: String,
    /// What tells it from the others of that name: a strategy, or a sweep's environment.
    pub(super) subject: String,
    /// The name of its file.
    pub(super) stem: String,
    pub(super) chart: Chart,
}

impl Figure {
    /// `parts` must tell it from every other figure once they are reduced to letters and digits.
    fn new(name: &str, subject: &str, parts: &[&str], chart: Chart) -> Self {
        let stem = parts.iter().map(|part| slug(part)).filter(|part| !part.is_empty()).join("-");
        Self { name: name.into(), subject: subject.into(), stem, chart }
    }

    pub(super) fn any_has(figures: &[Self], mark: Mark) -> bool {
        figures.iter().flat_map(|figure| &figure.chart.series).any(|series| series.mark == mark)
    }
}

#[derive(Default)]
pub struct EnvironmentFigures {
    /// With a line for each strategy.
    pub together: Vec<Figure>,
    pub logarithmic: Vec<Figure>,
    /// One for each strategy.
    pub quantiles: Vec<Figure>,
    pub shares: Vec<Figure>,
}

impl EnvironmentFigures {
    pub fn into_iter(self) -> impl Iterator<Item = Figure> {
        itertools::chain!(self.together, self.logarithmic, self.quantiles, self.shares)
    }
}

/// A strategy that is drawn.
#[derive(Clone, Copy)]
struct Styled<'a> {
    result: &'a CellResult<'a>,
    style: Style,
}

impl Styled<'_> {
    fn series(self, mark: Mark, points: impl IntoIterator<Item = Point>) -> Series {
        let series = Series::new(self.result.name(), self.style, mark, points);
        Series { strategies: vec![self.result.strategy_id], ..series }
    }
}

/// `place` is the environment's place in the study, from 1.
pub fn environment_figures(
    ranking: &Ranking,
    place: usize,
    palette: &mut Palette,
    detail: Detail,
) -> Result<EnvironmentFigures> {
    let drawn = drawn(&ranking.results, detail.most_series).into_iter();
    let drawn = drawn.map(|result| Styled { result, style: palette.style(result.strategy_id) }).collect_vec();
    // An environment with no name is labelled by its arms, which make a poor file name.
    let name = if ranking.name.starts_with('[') { "" } else { ranking.name };
    let figure =
        |(kind, chart): (&str, Chart)| Figure::new(kind, "", &[&place.to_string(), name, kind], chart);
    let in_days = |chart| in_days(chart, ranking.environment);
    let own_figure = |kind: &str, result: &CellResult, chart| {
        let parts =
            [&place.to_string(), name, &format!("{kind} {} {}", result.strategy_id + 1, result.name())];
        Figure::new(kind, result.name(), &parts, in_days(chart))
    };
    let rounds = ranking.leader().run.study().record.rounds(ranking.environment.horizon);
    let rounds = rounds.into_iter().map(|round| round as f64).collect_vec();
    let (mut figures, mut curves) = (EnvironmentFigures::default(), Vec::new());
    for &strategy in &drawn {
        let pulls = shares::pulls(strategy.result, rounds.len())?;
        curves.push(Curves::read(strategy, pulls.as_deref(), detail)?);
        if let Some(pulls) = pulls.filter(|_| ranking.environment.arm_count() > 1) {
            let chart = shares::shares(strategy.result, &rounds, &pulls, ranking.is_experiment);
            figures.shares.push(own_figure("shares", strategy.result, chart));
        }
    }

    let mut together = Vec::new();
    if ranking.leader().arms_differ() && ranking.has_control() {
        together.push(("regret", in_days(curves::regret(ranking, &curves))));
        together.push(("spread", trials::spread(ranking, &drawn)?));
    } else if ranking.leader().arms_differ() {
        together.push(("regret", in_days(curves::regret(ranking, &curves))));
        together.push(("spread", trials::spread(ranking, &drawn)?));
        together.push(("optimal", in_days(curves::optimal(ranking, &curves))));
        figures.logarithmic = curves::regret_by_logarithm(ranking, &curves).map(figure).collect();
        let quantiles =
            |each: &Curves| own_figure("quantiles", each.strategy.result, each.quantiles(ranking));
        figures.quantiles = curves.iter().map(quantiles).collect();
    }
    // With equal arms it is a flat line, and in an experiment false positives matter more.
    let is_conclusive = ranking.leader().inconclusive_log().is_none();
    if !ranking.has_control() && (ranking.leader().arms_differ() || (is_conclusive && !ranking.is_experiment))
    {
        together.push(("reward", in_days(curves::reward(ranking, &curves))));
    }
    together.extend(trials::decisions(ranking, &drawn)?.map(|chart| ("decisions", in_days(chart))));
    figures.together = together.into_iter().map(figure).collect();
    Ok(figures)
}

/// The strategies to draw, in the spec's order: the best of each family, then others from across the ranks.
fn drawn<'a>(ranked: &'a [CellResult<'a>], most: usize) -> Vec<&'a CellResult<'a>> {
    let mut families = std::collections::HashSet::new();
    let (mut chosen, others): (Vec<_>, Vec<_>) =
        ranked.iter().partition(|result| families.insert(result.family()));
    chosen.truncate(most);
    chosen.extend(spaced(&others, most - chosen.len()));
    chosen.sort_by_key(|result| result.index);
    chosen
}

/// The places of the rising `rounds` that an axis can tell apart, with the last.
fn thinned(rounds: &[f64], log: bool, points: f64) -> Vec<usize> {
    let scale = |round: f64| if log { libm::log(round) } else { round };
    let (first, last) = (scale(rounds[0]), scale(rounds[rounds.len() - 1]));
    let bin = |place: usize| ((scale(rounds[place]) - first) / (last - first) * points).ceil();
    (0..rounds.len()).filter(|&place| place + 1 == rounds.len() || bin(place) != bin(place + 1)).collect()
}

/// An axis for shares and rates.
/// Over a very long horizon all their change comes early, where only a log axis has room.
fn axis_of_rates(environment: &Environment, rounds: &[f64]) -> Axis {
    let is_long = rounds[rounds.len() - 1] > 1e5 * rounds[0] && environment.rounds_per_day.is_none();
    if is_long { Axis::log("Round") } else { Axis::with_zero("Round") }
}

/// Turns a chart against rounds into one against days, where the environment has them.
fn in_days(mut chart: Chart, environment: &Environment) -> Chart {
    if let Some(day) = environment.rounds_per_day {
        chart.x.label = "Days".into();
        chart.series.iter_mut().flat_map(|series| &mut series.points).for_each(|point| point.x /= day as f64);
    }
    chart
}
