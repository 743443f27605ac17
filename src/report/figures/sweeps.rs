//! Results at the horizon against each thing swept.

use super::{Figure, sentence};
use crate::report::chart::{Axis, Chart, Look, MOST_SERIES, Mark, Point, Series};
use crate::report::spaced;
use crate::report::standings::{Contest, Entry};
use crate::report::text::count;
use crate::strategy::Setting;
use itertools::Itertools;

const MOST_PANELS: usize = 4;
const MOST_VALUES: usize = 200;

/// The figures of every sweep, and notes on what they leave out.
#[derive(Default)]
pub struct Sweeps {
    pub figures: Vec<Figure>,
    pub notes: Vec<String>,
}

/// A cell, named by all that sets it apart but the thing on the x axis.
struct Member<'a> {
    entry: &'a Entry<'a>,
    x: Option<f64>,
    panel: String,
    line: String,
}

struct Measure {
    name: String,
    axis: fn(&str) -> Axis,
    point: fn(&Entry, f64) -> Option<Point>,
}

pub fn sweeps(contests: &[Contest], swept: &[String], is_experiment: bool) -> Sweeps {
    let mut sweeps = Sweeps::default();
    let measures = measures(contests, is_experiment);
    for (variable, name) in swept.iter().enumerate() {
        let members = contests.iter().flat_map(|contest| members(contest, swept, variable)).collect_vec();
        let mut panels = grouped(members.iter(), |member| &member.panel);
        panels.retain(|panel| !panel.iter().filter_map(|member| member.x).all_equal());
        if panels.len() > MOST_PANELS {
            let total = count(panels.len() as u64);
            sweeps.notes.push(format!("{name} is drawn for {MOST_PANELS} of {total} environments."));
        }
        for (place, panel) in spaced(&panels, MOST_PANELS).into_iter().enumerate() {
            let lines = grouped(panel.iter().copied(), |member| &member.line);
            let varying = lines.iter().filter(|line| line[0].x.is_some()).count();
            if varying > MOST_SERIES && place == 0 {
                let total = count(varying as u64);
                sweeps.notes.push(format!("{name} is drawn for {MOST_SERIES} of {total} strategies."));
            }
            for measure in &measures {
                let parts =
                    ["sweep", &(variable + 1).to_string(), name, &(place + 1).to_string(), &measure.name];
                sweeps.figures.extend(chart(name, &lines, measure).map(|chart| Figure::new(&parts, chart)));
            }
        }
    }
    sweeps
}

fn measures(contests: &[Contest], is_experiment: bool) -> Vec<Measure> {
    let regret = Measure {
        name: contests[0].regret_name(is_experiment),
        axis: Axis::from_zero,
        point: |entry, x| Some(Point { x, y: entry.regret.mean, band: entry.regret.estimate().interval() }),
    };
    let share = |name: &str, point| Measure { name: name.into(), axis: Axis::share, point };
    let ships =
        share("chance of shipping the best", |entry, x| Some(Point::new(x, entry.pick_correct_rate?)));
    let calls = share("chance of calling a winner", |entry, x| {
        entry.stops().then_some(Point::new(x, entry.stop_rate?))
    });
    let time = Measure {
        name: "median rounds to decide".into(),
        axis: Axis::from_zero,
        point: |entry, x| Some(Point::new(x, entry.stop_round?)),
    };
    if is_experiment { vec![regret, ships, calls, time] } else { vec![regret] }
}

/// What is the same for all of an environment's cells names the panel. The rest names the lines.
fn members<'a>(contest: &'a Contest, swept: &[String], variable: usize) -> Vec<Member<'a>> {
    let is_shared = |other: usize| contest.entries.iter().map(|entry| entry.cell.swept[other]).all_equal();
    let (shared, own): (Vec<_>, Vec<_>) =
        (0..swept.len()).filter(|&other| other != variable).partition(|&other| is_shared(other));
    let member = |entry: &'a Entry| {
        let label = |family: &str, variables: &[usize]| {
            let value = |&other: &usize| {
                Some(format!("{}={}", swept[other], Setting::Number(entry.cell.swept[other]?)))
            };
            match variables.iter().filter_map(value).join(", ") {
                values if values.is_empty() => family.to_owned(),
                values => format!("{family}({values})"),
            }
        };
        let panel = label(&entry.cell.environment_label.family, &shared);
        let line = label(&entry.cell.strategy_label.family, &own);
        Member { entry, x: entry.cell.swept[variable], panel, line }
    };
    contest.entries.iter().map(member).collect()
}

/// The groups of members with the same key, in the spec's order.
fn grouped<'a>(
    members: impl Iterator<Item = &'a Member<'a>>,
    key: fn(&'a Member<'a>) -> &'a String,
) -> Vec<Vec<&'a Member<'a>>> {
    let groups = members.sorted_by_key(|member| member.entry.index).into_group_map_by(|member| key(member));
    groups.into_values().sorted_by_key(|group| group[0].entry.index).collect()
}

/// A family that the sweep does not touch is a level line at its best member, where there is room for it.
fn chart(name: &str, lines: &[Vec<&Member>], measure: &Measure) -> Option<Chart> {
    let (low, high) = lines.iter().flatten().filter_map(|member| member.x).minmax().into_option()?;
    let (varying, untouched): (Vec<_>, Vec<_>) = lines.iter().partition(|line| line[0].x.is_some());
    let mut all =
        spaced(&varying, MOST_SERIES).into_iter().filter_map(|line| curve(line, measure)).collect_vec();
    if all.is_empty() {
        return None;
    }
    let untouched = untouched.iter().map(|line| line[0]);
    let best = untouched.sorted_by(|a, b| a.entry.regret.mean.total_cmp(&b.entry.regret.mean));
    let level = |member: &Member| {
        let y = (measure.point)(member.entry, low)?.y;
        let look = Look { dash: Look::GUIDE.dash, ..member.entry.look };
        Some(Series::new(&member.line, look, Mark::Line, [low, high].map(|x| Point::new(x, y))))
    };
    let levels = best.unique_by(|member| &member.entry.cell.strategy_label.family).filter_map(level);
    all.extend(levels.take(MOST_SERIES - all.len()));
    // Values in a rising ratio, such as 10, 100 and 1000, crowd the left of a linear axis.
    let middle = all[0].points[(all[0].points.len() - 1) / 2].x;
    let is_log = low > 1e-9 && high >= 20.0 * low && middle < high / 4.0;
    Some(Chart {
        title: format!("{} against {name}", sentence(&measure.name)),
        subtitle: lines[0][0].panel.clone(),
        x: if is_log { Axis::log(name) } else { Axis::linear(name) },
        y: (measure.axis)(&sentence(&measure.name)),
        series: all,
    })
}

fn curve(line: &[&Member], measure: &Measure) -> Option<Series> {
    let points = line.iter().filter_map(|member| (measure.point)(member.entry, member.x?));
    let points = points.sorted_by(|a, b| a.x.total_cmp(&b.x)).collect_vec();
    let strategy = line.iter().map(|member| member.entry.look.strategy).all_equal_value().ok().flatten();
    let look = Look { strategy, ..line[line.len() / 2].entry.look };
    let shown = spaced(&points, MOST_VALUES).into_iter().copied();
    (!points.is_empty()).then(|| Series::new(&line[0].line, look, Mark::Dots, shown))
}
