//! Regret round by round, as the mean or the worst case over several environments.

use super::{Detail, Figure, thinned};
use crate::error::Result;
use crate::report::across::{Across, Group, Reduce};
use crate::report::chart::{Axis, Chart, Mark, Palette, Point, Series};
use crate::report::text::{capitalized, counted};
use itertools::Itertools;
use polars::prelude::DataType;

pub fn merged(
    group: &Group,
    strategies: &[&Across],
    reduce: Reduce,
    palette: &mut Palette,
    detail: Detail,
) -> Result<Figure> {
    let line = |strategy: &&Across| -> Result<Series> {
        let (curve, first) = (strategy.curve(reduce)?, strategy.results[0]);
        let floats = |column: &polars::prelude::Column| -> Result<Vec<f64>> {
            Ok(column
                .cast(&DataType::Float64)?
                .f64()?
                .iter()
                .map(|value| value.unwrap_or(f64::NAN))
                .collect())
        };
        let columns: Vec<_> = curve.columns().iter().map(floats).try_collect()?;
        let point = |at: usize| {
            let [x, y, low, high] = [0, 1, 2, 3].map(|column| columns[column][at]);
            Point { x, y, band: (!low.is_nan()).then(|| first.possible([low, high])) }
        };
        // Enough for a logarithmic axis too.
        let places =
            [false, true].map(|log| thinned(&columns[0], log, detail.points)).into_iter().kmerge().dedup();
        let series =
            Series::new(strategy.name(), palette.style(first.strategy_id), Mark::Line, places.map(point));
        Ok(Series { strategies: vec![first.strategy_id], ..series })
    };
    let name = if reduce == Reduce::Mean { "average regret" } else { "worst-case regret" };
    let chart = Chart {
        title: capitalized(name),
        subtitle: format!(
            "{}: over {}",
            group.name,
            counted(group.rankings.len() as u64, "environment", "environments")
        ),
        x: Axis::with_zero("Round"),
        y: Axis::with_zero(&capitalized(if group.rankings.len() > 1 { name } else { "regret" })),
        series: strategies.iter().map(line).try_collect()?,
        strategy: None,
    };
    let place = (group.rankings[0].leader().index + 1).to_string();
    Ok(Figure::new(name, &group.name, &["across", &place, name], chart))
}
