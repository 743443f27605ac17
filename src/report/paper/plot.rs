//! One figure for a paper: which charts it has, and the user's changes to them.

use crate::error::{Error, Result, suggest};
use crate::report::across::Selection;
use crate::report::chart::{Axis, MOST_LINES, Mark, Palette, Panel, Sheet};
use crate::report::drawing::Format;
use crate::report::figures::{self, Band, Detail, Figure};
use crate::report::ranking::{Ranking, rankings};
use crate::report::text::printable;
use crate::results::Run;
use crate::results::files::{self, FileKind};
use itertools::Itertools;
use serde::Deserialize;
use std::path::Path;

const MOST_PANELS: usize = 24;
/// More would hide the curves.
const MOST_CHANGE_MARKS: usize = 50;
/// The widths of one column and of two, and the height of a row of panels, in inches.
const USUAL_WIDTHS: [f64; 2] = [3.25, 6.75];
const USUAL_HEIGHT: f64 = 1.9;

/// How [`plot`] draws. The default suits one column of a two-column paper, or both columns for several panels.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PlotOptions {
    /// The environments, each of which gets a panel, and the strategies.
    #[cfg_attr(feature = "cli", command(flatten))]
    pub selection: Selection,
    /// The width and height in inches, legend included [default: 3.25 2.4, or 6.75 wide for panels side by side]
    #[cfg_attr(feature = "cli", arg(long, num_args = 2, value_names = ["WIDTH", "HEIGHT"]))]
    pub size: Option<Vec<f64>>,
    /// In points [default: 8]
    #[cfg_attr(feature = "cli", arg(long, value_name = "POINTS"))]
    pub font_size: Option<f64>,
    /// The panels in a row [default: up to 3]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COUNT"))]
    pub columns: Option<usize>,
    /// A title above the figure [default: none]
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT"))]
    pub title: Option<String>,
    /// In place of the horizontal axis's own label
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT"))]
    pub x_label: Option<String>,
    /// The same for the vertical axis
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT"))]
    pub y_label: Option<String>,
    /// The ends of the horizontal axis, in every panel
    #[cfg_attr(feature = "cli", arg(long, num_args = 2, value_names = ["LOW", "HIGH"], allow_negative_numbers = true))]
    pub x_range: Option<Vec<f64>>,
    /// The same for the vertical axis. Shares are from 0 to 1
    #[cfg_attr(feature = "cli", arg(long, num_args = 2, value_names = ["LOW", "HIGH"], allow_negative_numbers = true))]
    pub y_range: Option<Vec<f64>>,
    /// The scale of the horizontal axis
    #[cfg_attr(feature = "cli", arg(long, value_name = "SCALE"))]
    pub x_scale: Option<Scale>,
    /// The scale of the vertical axis
    #[cfg_attr(feature = "cli", arg(long, value_name = "SCALE"))]
    pub y_scale: Option<Scale>,
    /// What the band around a line shows [default: interval]
    #[cfg_attr(feature = "cli", arg(long))]
    pub band: Option<Band>,
    /// Draw the Lai-Robbins asymptote
    #[cfg_attr(feature = "cli", arg(long))]
    pub bound: bool,
    /// Tell the lines apart by their dashes and colours alone
    #[cfg_attr(feature = "cli", arg(long))]
    pub no_markers: bool,
    /// Leave out the dotted lines where means change, and where arms join or leave
    #[cfg_attr(feature = "cli", arg(long))]
    pub no_change_marks: bool,
}

/// The scale of an axis.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    /// Equal steps are equal differences
    Linear,
    /// Equal steps are equal ratios
    Log,
}

/// Draws the `figure` with this name into a PDF, SVG or PNG file, by its extension. It replaces only an earlier
/// such figure that has not been edited.
pub fn save_plot(run: &dyn Run, figure: &str, options: &PlotOptions, path: impl AsRef<Path>) -> Result<()> {
    let (path, formats) = (path.as_ref(), [Format::Pdf, Format::Svg, Format::Png]);
    let format = formats
        .into_iter()
        .find(|format| path.extension().is_some_and(|end| end.eq_ignore_ascii_case(format.extension())));
    let format =
        format.ok_or_else(|| Error::Input(format!("{} must end in .pdf, .svg or .png", path.display())))?;
    files::write(path, FileKind::Plot, &files::sealed_plot(&plot(run, figure, options, format)?))
}

/// The file of one of the report's figures, such as `regret`, laid out for a paper.
pub fn plot(run: &dyn Run, figure: &str, options: &PlotOptions, format: Format) -> Result<Vec<u8>> {
    let rankings = options.selection.narrow(rankings(run)?)?;
    let name = match figure.trim().to_lowercase() {
        // This one has its points spaced for that scale.
        name if name == "regret"
            && options.x_scale == Some(Scale::Log)
            && options.selection.over.is_empty() =>
        {
            "regret-log".into()
        }
        name => name,
    };
    let mut panels = panels(&rankings, &name, options)?;
    refuse_many(panels.len(), MOST_PANELS, "panels", "environment")?;
    let lines =
        panels.iter().flat_map(|panel| &panel.chart.series).filter(|series| series.mark != Mark::Guide);
    refuse_many(lines.map(|series| &series.name).unique().count(), MOST_LINES, "lines", "strategy")?;
    if options.bound
        && !panels.iter().flat_map(|panel| &panel.chart.series).any(|series| series.mark == Mark::Guide)
    {
        let needs = "a figure of regret by round, on fixed arms of a family that has a kl divergence";
        return Err(Error::Input(format!("there is no Lai-Robbins asymptote here: it needs {needs}")));
    }
    panels.iter_mut().try_for_each(|panel| options.adjust(panel))?;
    let columns = options
        .columns
        .unwrap_or_else(|| panels.len().div_ceil(panels.len().div_ceil(3)))
        .clamp(1, panels.len());
    let usual =
        [USUAL_WIDTHS[usize::from(columns > 1)], 0.5 + USUAL_HEIGHT * panels.len().div_ceil(columns) as f64];
    let (inches, points) = (pair("size", &options.size)?.unwrap_or(usual), options.font_size.unwrap_or(8.0));
    if !inches.iter().all(|inches| (1.0..=50.0).contains(inches)) || !(3.0..=72.0).contains(&points) {
        return Err(Error::Input(
            "a figure's sides are from 1 to 50 inches, and its font from 3 to 72 points".into(),
        ));
    }
    let sheet = Sheet {
        inches,
        points,
        columns,
        title: options.title.as_deref(),
        has_markers: !options.no_markers,
        panels,
    };
    let too_small = || {
        Error::Input(
            "the figure is too small for its legend and labels: enlarge it, or use a smaller font".into(),
        )
    };
    sheet.drawing().ok_or_else(too_small)?.file(format)
}

fn panels(rankings: &[Ranking], name: &str, options: &PlotOptions) -> Result<Vec<Panel>> {
    let (selection, band) = (&options.selection, options.band.unwrap_or_default());
    let detail = Detail {
        most_series: usize::MAX,
        most_panels: MOST_PANELS + 1,
        points: 500.0,
        band,
        always_has_bound: true,
    };
    let is_regret_curve =
        ["regret", "regret-log", "regret-log-log"].contains(&name) && selection.over.is_empty();
    if !is_regret_curve && ![Band::Interval, Band::None].contains(&band) {
        return Err(Error::Input("that band is only for the regret curves of single environments".into()));
    }
    let (mut palette, swept) = (Palette::default(), &rankings[0].leader().run.study().swept);
    let mut found: Vec<(Figure, Option<&Ranking>)> = Vec::new();
    if !selection.over.is_empty() {
        if name != "regret" {
            return Err(Error::Input("only the figure `regret` can merge environments".into()));
        }
        for group in selection.groups(rankings)? {
            let strategies = group.strategies();
            if strategies.is_empty() {
                return Err(Error::Input(format!("no strategy played all of `{}`", printable(&group.name))));
            }
            let figure = figures::merged(
                &group,
                &strategies.iter().collect_vec(),
                selection.reduce.unwrap_or_default(),
                &mut palette,
                detail,
            )?;
            found.push((figure, None));
        }
    } else if name.contains(" against ") {
        found.extend(
            figures::sweeps(rankings, swept, &mut palette, detail)
                .figures
                .into_iter()
                .map(|figure| (figure, None)),
        );
    } else {
        refuse_many(rankings.len(), MOST_PANELS, "panels", "environment")?;
        for ranking in rankings {
            refuse_many(ranking.results.len(), MOST_LINES, "lines", "strategy")?;
            let own = figures::environment_figures(ranking, 1, &mut palette, detail)?;
            found.extend(own.into_iter().map(|figure| (figure, Some(ranking))));
        }
    }
    let is_wanted = |figure: &Figure| !selection.over.is_empty() || figure.name.to_lowercase() == name;
    let panels = found
        .into_iter()
        .filter(|(figure, _)| is_wanted(figure))
        .map(|(figure, ranking)| panel(figure, ranking, rankings.len()))
        .collect_vec();
    if panels.is_empty() {
        let advice = suggest(name, &Figure::names(rankings[0].leader().run, Some(rankings[0].name))?);
        return Err(Error::Input(format!("there is no figure `{}` here: {advice}", printable(name))));
    }
    Ok(panels)
}

fn panel(
    Figure { name, subject, chart, .. }: Figure,
    ranking: Option<&Ranking>,
    environments: usize,
) -> Panel {
    let environment = ranking.filter(|_| environments > 1 || subject.is_empty()).map(|ranking| ranking.name);
    let heading = environment.into_iter().chain([&*subject]).filter(|part| !part.is_empty()).join(": ");
    let changes =
        ranking.filter(|_| name != "spread").map_or(Vec::new(), |Ranking { environment, .. }| {
            let unit = environment.rounds_per_day.filter(|_| chart.x.label == "Days").unwrap_or(1) as f64;
            let rounds =
                environment.changed_arms().into_iter().map(|(after, _)| after).chain(environment.turnovers());
            rounds.filter(|&after| after < environment.horizon).map(|after| after as f64 / unit).collect()
        });
    Panel { heading, chart, changes, ranges: [None; 2] }
}

impl PlotOptions {
    fn adjust(&self, Panel { chart, changes, ranges, .. }: &mut Panel) -> Result<()> {
        let adjust = |axis: &mut Axis, name, label: &Option<String>, scale: Option<Scale>, range| {
            axis.label = label.clone().unwrap_or(std::mem::take(&mut axis.label));
            axis.log = scale.map_or(axis.log, |scale| scale == Scale::Log);
            match pair(name, range)? {
                Some([low, high]) if high - low <= 1e-9 * high.abs() || (axis.log && low <= 0.0) => {
                    Err(Error::Input(format!("the {name} must rise, and on a log scale start above 0")))
                }
                range => Ok(range),
            }
        };
        *ranges = [
            adjust(&mut chart.x, "x range", &self.x_label, self.x_scale, &self.x_range)?,
            adjust(&mut chart.y, "y range", &self.y_label, self.y_scale, &self.y_range)?,
        ];
        chart.series.retain(|series| self.bound || series.mark != Mark::Guide);
        let lines = chart
            .series
            .iter_mut()
            .filter(|series| self.band == Some(Band::None) && !matches!(series.mark, Mark::Band(_)));
        lines.flat_map(|series| &mut series.points).for_each(|point| point.band = None);
        if self.no_change_marks || changes.len() > MOST_CHANGE_MARKS {
            changes.clear();
        }
        Ok(())
    }
}

fn pair(name: &str, numbers: &Option<Vec<f64>>) -> Result<Option<[f64; 2]>> {
    match numbers.as_deref() {
        None => Ok(None),
        Some(&[a, b]) if a.abs() <= 1e30 && b.abs() <= 1e30 => Ok(Some([a, b])),
        Some(_) => Err(Error::Input(format!("the {name} must be two numbers, each within ±1e30"))),
    }
}

fn refuse_many(count: usize, most: usize, things: &str, choice: &str) -> Result<()> {
    match count <= most {
        true => Ok(()),
        false => Err(Error::Input(format!(
            "a figure can have {most} {things}, and this has more: name each {choice} to draw"
        ))),
    }
}
