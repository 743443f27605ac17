//! Results at the horizon against each thing swept.

use super::{Detail, Figure};
use crate::report::cell::CellResult;
use crate::report::chart::{Axis, Chart, Mark, Palette, Point, Series};
use crate::report::measures::{self, DECIDES, FALSE_POSITIVES, ReportColumn, TIME_TO_DECIDE, plans};
use crate::report::ranking::Ranking;
use crate::report::spaced;
use crate::report::text::{capitalized, count};
use crate::spec::RankBy;
use crate::strategy::Setting;
use itertools::Itertools;

const MOST_VALUES: usize = 100;

type AxisFromLabel = fn(&str) -> Axis;

/// The figures of every sweep, and notes on what they leave out.
#[derive(Default)]
pub struct Sweeps {
    pub figures: Vec<Figure>,
    pub notes: Vec<String>,
}

/// A cell, named by all that sets it apart but the thing on the x axis.
struct SweptCell<'a> {
    ranking: &'a Ranking<'a>,
    result: &'a CellResult<'a>,
    x: Option<f64>,
    panel: String,
    line: String,
}

pub fn sweeps(rankings: &[Ranking], swept: &[String], palette: &mut Palette, detail: Detail) -> Sweeps {
    let mut sweeps = Sweeps::default();
    let conclusive = rankings.iter().filter(|ranking| ranking.leader().inconclusive_log().is_none());
    for (variable, name) in swept.iter().enumerate() {
        let members = conclusive.clone().flat_map(|ranking| members(ranking, swept, variable)).collect_vec();
        let mut panels = grouped(members.iter(), |member| &member.panel);
        panels.retain(|panel| !panel.iter().filter_map(|member| member.x).all_equal());
        sweeps.note(name, detail.most_panels, panels.len(), "environments");
        for (place, panel) in spaced(&panels, detail.most_panels).into_iter().enumerate() {
            let lines = grouped(panel.iter().copied(), |member| &member.line);
            let (drawn, total) = drawn_lines(&lines, detail.most_series);
            sweeps.note(name, drawn.len(), total, "strategies");
            sweeps.note(name, MOST_VALUES, drawn.iter().map(|line| line.len()).max().unwrap_or(0), "values");
            for (measure, axis) in measures_of(panel[0].ranking) {
                let parts =
                    ["sweep", &(variable + 1).to_string(), name, &(place + 1).to_string(), measure.name];
                let chart = chart(name, &drawn, measure, axis(&capitalized(measure.name)), palette);
                sweeps.figures.extend(chart.map(|chart| {
                    Figure::new(&format!("{} against {name}", measure.name), &panel[0].panel, &parts, chart)
                }));
            }
        }
    }
    sweeps
}

impl Sweeps {
    fn note(&mut self, variable: &str, drawn: usize, total: usize, things: &str) {
        let note = format!("{variable} is drawn for {drawn} of {} {things}.", count(total as u64));
        if drawn < total && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

/// Each panel has its own, since environments differ in their rewards and in what regret means.
fn measures_of(ranking: &Ranking) -> Vec<(ReportColumn, AxisFromLabel)> {
    let (share, amount): (AxisFromLabel, AxisFromLabel) = (Axis::share, Axis::with_zero);
    let regret = (measures::regret(ranking), amount);
    match ranking.by {
        _ if ranking.has_control() => vec![
            (plans::POWER, share),
            (plans::gain(ranking), amount),
            (plans::duration(ranking), amount),
            (
                plans::OVERSTATEMENT,
                if plans::lift_unit(ranking.environment).1.is_empty() { amount } else { in_points },
            ),
        ],
        _ if ranking.is_experiment => {
            vec![
                regret,
                (measures::pick(ranking), share),
                (DECIDES, share),
                (FALSE_POSITIVES, share),
                (TIME_TO_DECIDE, amount),
            ]
        }
        RankBy::Regret => vec![regret],
        RankBy::Duration | RankBy::Error | RankBy::Power => {
            vec![(plans::duration(ranking), amount), (measures::WRONG_PICKS, share)]
        }
    }
}

fn in_points(label: &str) -> Axis {
    Axis::with_zero(&format!("{label}, pp"))
}

/// What is the same for all of an environment's cells names the panel. The rest names the lines.
fn members<'a>(ranking: &'a Ranking, swept: &[String], variable: usize) -> Vec<SweptCell<'a>> {
    let is_shared = |other: usize| ranking.results.iter().map(|result| result.cell.swept[other]).all_equal();
    let (shared, own): (Vec<_>, Vec<_>) =
        (0..swept.len()).filter(|&other| other != variable).partition(|&other| is_shared(other));
    let member = |result: &'a CellResult| {
        let label = |family: &str, variables: &[usize]| {
            let value = |&other: &usize| {
                Some(format!("{}={}", swept[other], Setting::Number(result.cell.swept[other]?)))
            };
            match variables.iter().filter_map(value).join(", ") {
                values if values.is_empty() => family.to_owned(),
                values => format!("{family}({values})"),
            }
        };
        let panel = label(&result.cell.environment_label.family, &shared);
        let line = label(&result.cell.strategy_label.family, &own);
        SweptCell { ranking, result, x: result.cell.swept[variable], panel, line }
    };
    ranking.results.iter().map(member).collect()
}

/// The groups of members with the same key, in the spec's order.
fn grouped<'a>(
    members: impl Iterator<Item = &'a SweptCell<'a>>,
    key: fn(&'a SweptCell<'a>) -> &'a String,
) -> Vec<Vec<&'a SweptCell<'a>>> {
    let groups = members.sorted_by_key(|member| member.result.index).into_group_map_by(|member| key(member));
    groups.into_values().sorted_by_key(|group| group[0].result.index).collect()
}

/// The lines that there is room for, and how many there are in all.
/// A family that the sweep does not touch counts once, by its member with the least regret.
fn drawn_lines<'a, 'b>(
    lines: &'b [Vec<&'a SweptCell<'a>>],
    most: usize,
) -> (Vec<&'b Vec<&'a SweptCell<'a>>>, usize) {
    let (varying, untouched): (Vec<_>, Vec<_>) = lines.iter().partition(|line| line[0].x.is_some());
    let best_first = untouched.into_iter().sorted_by(|a, b| by_regret(&a[0], &b[0]));
    let levels = best_first.unique_by(|line| line[0].result.family()).collect_vec();
    let total = varying.len() + levels.len();
    (spaced(&varying, most).into_iter().copied().chain(levels).take(most).collect(), total)
}

fn chart(
    name: &str,
    lines: &[&Vec<&SweptCell>],
    measure: ReportColumn,
    y: Axis,
    palette: &mut Palette,
) -> Option<Chart> {
    let values = lines.iter().copied().flatten().filter_map(|member| member.x);
    let values = values.sorted_by(f64::total_cmp).dedup().collect_vec();
    let (low, middle, high) = (values[0], values[(values.len() - 1) / 2], values[values.len() - 1]);
    let series = lines.iter().filter_map(|line| series(line, [low, high], measure, palette)).collect_vec();
    let is_known = |point: &Point| !point.y.is_nan();
    series.iter().find(|series| series.mark == Mark::Dots && series.points.iter().any(is_known))?;
    let has_gaps = !series.iter().flat_map(|series| &series.points).all(is_known);
    // Values in a rising ratio, such as 10, 100 and 1000, crowd the left of a linear axis.
    let is_log = low > 0.0 && high >= 20.0 * low && middle < high / 4.0;
    Some(Chart {
        title: format!("{} against {name}", capitalized(measure.name)),
        subtitle: lines[0][0].panel.clone()
            + if has_gaps { ": no point where it is beyond the horizon" } else { "" },
        x: Axis { log: is_log, includes: vec![low, high], ..Axis::linear(name) },
        y,
        series,
        strategy: None,
    })
}

/// It has the style of its best member. A strategy that the sweep does not touch is level between the `ends`.
fn series(
    line: &[&SweptCell],
    ends: [f64; 2],
    measure: ReportColumn,
    palette: &mut Palette,
) -> Option<Series> {
    let (mark, placed) = match line[0].x {
        Some(_) => {
            (Mark::Dots, line.iter().filter_map(|member| Some((member.x?, member.result))).collect_vec())
        }
        None => (Mark::Line, ends.map(|x| (x, line[0].result)).into()),
    };
    let placed = placed.into_iter().sorted_by(|(a, _), (b, _)| a.total_cmp(b)).collect_vec();
    let point = |&(x, result): &(f64, &CellResult)| {
        let value = (measure.value)(result)?;
        Some((Point { x, y: value.number, band: value.interval }, result.strategy_id))
    };
    let (points, strategies): (Vec<_>, _) =
        spaced(&placed, MOST_VALUES).into_iter().filter_map(point).unzip();
    let best = line.iter().copied().min_by(by_regret).filter(|_| !points.is_empty())?;
    let style = palette.style(best.result.strategy_id);
    Some(Series { name: best.line.clone(), style, mark, points, strategies })
}

fn by_regret(a: &&SweptCell, b: &&SweptCell) -> std::cmp::Ordering {
    a.result.regret.mean.total_cmp(&b.result.regret.mean)
}
