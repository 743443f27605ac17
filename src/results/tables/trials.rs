//! The tables with rows for each trial.

use super::{CHUNK, Sink, Table, floats, integers, labelled};
use crate::error::Result;
use crate::results::tally::{DetailRow, Rows, TrialRow};
use crate::spec::{Cell, Study};
use itertools::izip;
use polars::prelude::DataFrame;
use std::iter::repeat_n;

/// Gives `sink` the rows of the trials with these `numbers`.
pub fn trial_frames(
    study: &Study,
    cell: &Cell,
    numbers: impl Iterator<Item = u64> + Clone,
    rows: &Rows,
    sink: Sink,
) -> Result<()> {
    let trials = || rows.trials.iter();
    let columns = vec![
        integers("trial", numbers.clone()),
        floats("regret", trials().map(|row| row.regret)),
        floats("reward", trials().map(|row| row.reward)),
        integers("optimal_pulls", trials().map(|row| row.optimal_pulls)),
        integers("pick", trials().map(|row| row.pick)),
        floats("simple_regret", trials().map(|row| row.simple_regret)),
        integers("stop_round", trials().map(|row| row.stop_round)),
    ];
    sink(Table::Trials, labelled(study, cell, columns)?)?;
    let (arms, numbers) = (cell.environment.arm_count(), Vec::from_iter(numbers.filter(|_| study.detail)));
    let together = CHUNK.div_ceil(arms);
    for (numbers, detail) in numbers.chunks(together).zip(rows.detail.chunks(together * arms)) {
        let columns = vec![
            integers("trial", numbers.iter().flat_map(|&trial| repeat_n(trial, arms))),
            integers("arm", numbers.iter().flat_map(|_| 0..arms as u64)),
            floats("mean", detail.iter().map(|row| row.mean)),
            integers("pulls", detail.iter().map(|row| row.pulls)),
            floats("reward", detail.iter().map(|row| row.reward)),
        ];
        sink(Table::Detail, labelled(study, cell, columns)?)?;
    }
    Ok(())
}

/// The inverse of [`trial_frames`].
pub fn rows_from_frames(trials: &DataFrame, detail: Option<&DataFrame>) -> Result<Rows> {
    let stops = trials.column("stop_round")?.i64()?.iter().map(|round| round.map(i64::cast_unsigned));
    let (regret, reward) = (float_values(trials, "regret")?, float_values(trials, "reward")?);
    let (optimal, pick) = (counts(trials, "optimal_pulls")?, counts(trials, "pick")?);
    let trials = izip!(regret, reward, optimal, pick, float_values(trials, "simple_regret")?, stops)
        .map(|(regret, reward, optimal_pulls, pick, simple_regret, stop_round)| TrialRow {
            regret,
            reward,
            optimal_pulls,
            pick,
            simple_regret,
            stop_round,
        })
        .collect();
    let Some(detail) = detail else { return Ok(Rows { trials, detail: Vec::new() }) };
    let detail =
        izip!(float_values(detail, "mean")?, counts(detail, "pulls")?, float_values(detail, "reward")?);
    Ok(Rows {
        trials,
        detail: detail.map(|(mean, pulls, reward)| DetailRow { mean, pulls, reward }).collect(),
    })
}

fn float_values(frame: &DataFrame, name: &str) -> Result<impl Iterator<Item = f64>> {
    Ok(frame.column(name)?.f64()?.into_no_null_iter())
}

fn counts(frame: &DataFrame, name: &str) -> Result<impl Iterator<Item = u64>> {
    Ok(frame.column(name)?.i64()?.into_no_null_iter().map(i64::cast_unsigned))
}
