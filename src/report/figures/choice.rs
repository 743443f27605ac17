//! One of the report's figures, by its name.

use super::{Detail, Figure, environment_figures, sweeps};
use crate::error::{Error, Result, suggest};
use crate::report::chart::{Palette, Point, Series};
use crate::report::overview::overviews;
use crate::report::ranking::rankings;
use crate::report::text::printable;
use crate::results::Run;
use crate::spec::with_label;
use itertools::{Itertools, chain};
use serde_json::json;

impl Figure {
    /// The figures of the sweeps, and of the environment with this label, or else of the first.
    fn all(run: &dyn Run, environment: Option<&str>) -> Result<[Vec<Self>; 2]> {
        let (rankings, mut palette) = (rankings(run)?, Palette::default());
        let place = rankings.iter().position(|ranking| Some(ranking.name) == environment).unwrap_or(0);
        let own = environment_figures(&rankings[place], place + 1, &mut palette, Detail::REPORT)?
            .into_iter()
            .collect();
        let mut swept = sweeps(&rankings, &run.study().swept, &mut palette, Detail::REPORT).figures;
        swept.extend(overviews(&rankings, &mut palette)?.into_iter().flat_map(|overview| overview.figures));
        Ok([own, swept])
    }

    /// The one that a reader should see first.
    pub(in crate::report) fn main(run: &dyn Run) -> Result<Option<Self>> {
        let [own, swept] = Self::all(run, None)?;
        let has_several =
            run.study().cells.iter().any(|cell| cell.environment() != run.study().cells[0].environment());
        Ok(if has_several { swept.into_iter().chain(own).next() } else { own.into_iter().next() })
    }

    /// The names of the figures that a run has for this environment, or for its first, and for its sweeps.
    pub fn names(run: &dyn Run, environment: Option<&str>) -> Result<Vec<String>> {
        Ok(Self::all(run, environment)?.into_iter().flatten().map(|figure| figure.name).unique().collect())
    }

    /// The figure with one of those names. The labels may be left out where there is no choice.
    pub fn find(
        run: &dyn Run,
        name: &str,
        environment: Option<&str>,
        strategy: Option<&str>,
    ) -> Result<Self> {
        let [mut own, mut swept] = Self::all(run, environment)?;
        let names = chain!(&own, &swept).map(|figure| figure.name.clone()).unique().collect_vec();
        let is_named = |figure: &Self| figure.name.eq_ignore_ascii_case(name.trim());
        swept.retain(is_named);
        if !swept.is_empty() {
            return Ok(
                with_label(swept, "environment", environment, |figure| &figure.subject)?.swap_remove(0)
            );
        }
        with_label(run.study().cells.iter().collect(), "environment", environment, |cell| {
            cell.environment()
        })?;
        own.retain(is_named);
        if own.is_empty() {
            return Err(Error::Input(format!(
                "there is no figure `{}` here: {}",
                printable(name),
                suggest(name, &names)
            )));
        }
        let strategy = strategy.filter(|_| own[0].chart.strategy.is_some());
        Ok(with_label(own, "strategy", strategy, |figure| &figure.subject)?.swap_remove(0))
    }

    /// Its titles, axes and series as JSON, for another program to draw.
    pub fn json(&self) -> String {
        let series = |Series { name, style, mark, points, .. }: &Series| {
            let column = |of: fn(&Point) -> Option<f64>| points.iter().map(of).collect_vec();
            json!({
                "name": name,
                "colour": style.colour.to_string(),
                "dashes": style.dashes,
                "mark": mark,
                "x": column(|point| Some(point.x)),
                "y": column(|point| Some(point.y)),
                "low": column(|point| Some(point.band?[0])),
                "high": column(|point| Some(point.band?[1])),
            })
        };
        let (chart, series) = (&self.chart, self.chart.series.iter().map(series).collect_vec());
        json!({ "title": chart.title, "subtitle": chart.subtitle, "x": chart.x, "y": chart.y, "series": series }).to_string()
    }
}
