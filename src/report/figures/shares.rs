//! Each arm's share of the pulls over time.

use super::{COARSE, axis_of_rates, thinned};
use crate::error::Result;
use crate::report::cell::CellResult;
use crate::report::chart::{Axis, Chart, MOST_SERIES, Mark, Point, Series, Style};
use crate::report::{arm_name, text::count};
use crate::results::Table;
use itertools::Itertools;

/// More rows of `pulls` than this would take more memory than the run did.
const MOST_ROWS: usize = 20_000_000;

/// Each arm's pulls so far, recorded round by recorded round, unless there are too many to read.
pub fn pulls(result: &CellResult, rounds: usize) -> Result<Option<Vec<f64>>> {
    let fits = rounds * result.cell.environment.arm_count() <= MOST_ROWS;
    fits.then(|| result.columns(Table::Pulls, ["pulls_mean"]).map(|[pulls]| pulls)).transpose()
}

/// The arms stacked, each with its share of the rounds since the point before.
pub fn shares(result: &CellResult, rounds: &[f64], pulls: &[f64], is_experiment: bool) -> Chart {
    let (cell, arms) = (result.cell, result.cell.environment.arm_count());
    let x = axis_of_rates(&cell.environment, rounds);
    let none = vec![0.0; arms];
    let recorded =
        thinned(rounds, x.log, COARSE).into_iter().map(|at| (rounds[at], &pulls[at * arms..][..arms]));
    let recorded = [(0.0, &none[..])].into_iter().chain(recorded).collect_vec();

    let last = &pulls[pulls.len() - arms..];
    let most = if arms > MOST_SERIES { MOST_SERIES - 1 } else { arms };
    let named = (0..arms).sorted_by(|&a, &b| last[b].total_cmp(&last[a])).take(most).sorted().collect_vec();
    let mut floors = vec![0.0; recorded.len()];
    let mut layer = |name: &str, style, share: &dyn Fn(usize, f64) -> f64| {
        // The first span's share is drawn from round 0, so that the stack fills the axes.
        let points = floors.iter_mut().enumerate().map(|(at, floor)| {
            let (y, low) = (share(at.max(1), *floor), *floor);
            *floor += y;
            Point { x: recorded[at].0, y, band: Some([low, *floor]) }
        });
        Series::new(name, style, Mark::Band(0.85), points)
    };
    let mut series = Vec::new();
    for (place, &arm) in named.iter().enumerate() {
        let share = |at: usize, _| {
            let ((start, before), (end, after)) = (recorded[at - 1], recorded[at]);
            (after[arm] - before[arm]) / (end - start)
        };
        series.push(layer(&arm_name(cell, arm), Style::nth(place), &share));
    }
    if most < arms {
        let name = format!("the other {}", count((arms - most) as u64));
        series.push(layer(&name, Style::REST, &|_, floor| (1.0 - floor).max(0.0)));
    }
    let (what, axis) = if is_experiment {
        ("traffic split", "Share of traffic")
    } else {
        ("pulls of each arm", "Share of pulls")
    };
    Chart {
        title: result.name().into(),
        subtitle: format!("{}: {what}, averaged over trials", cell.environment_label.full),
        x,
        y: Axis::share(axis),
        series,
        strategy: Some(result.strategy_id),
    }
}
