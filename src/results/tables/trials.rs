//! The tables with rows for each trial.

use super::{CHUNK, Column, Columns, NO_INTEGER, Sink, Table, Values, labelled};
use crate::error::Result;
use crate::results::measures::{self, TrialColumn};
use crate::results::totals::{DetailRow, Rows};
use crate::spec::{Cell, Study};
use itertools::{chain, izip};
use std::iter::repeat_n;

/// Gives `sink` the rows of the trials with these `numbers`.
pub fn trial_tables(
    study: &Study,
    cell: &Cell,
    numbers: impl Iterator<Item = u64> + Clone,
    rows: &Rows,
    sink: Sink,
) -> Result<()> {
    let measured = izip!(measures::with_columns(), &rows.measures).map(|(measure, values)| {
        let values = values.iter().copied();
        match measure.column {
            Some(TrialColumn::Integer) => {
                Column::integers(measure.name, values.map(|value| (!value.is_nan()).then_some(value as u64)))
            }
            _ => Column::floats(measure.name, values),
        }
    });
    let columns = chain!([Column::integers("trial", numbers.clone())], measured).collect();
    sink(Table::Trials, labelled(study, cell, columns))?;

    let (arms, numbers) = (cell.environment.arm_count(), Vec::from_iter(numbers.filter(|_| study.detail)));
    let together = CHUNK.div_ceil(arms);
    for (numbers, detail) in numbers.chunks(together).zip(rows.detail.chunks(together * arms)) {
        let columns = vec![
            Column::integers("trial", numbers.iter().flat_map(|&trial| repeat_n(trial, arms))),
            Column::integers("arm", numbers.iter().flat_map(|_| 0..arms as u64)),
            Column::floats("mean", detail.iter().map(|row| row.mean)),
            Column::integers("pulls", detail.iter().map(|row| row.pulls)),
            Column::floats("reward", detail.iter().map(|row| row.reward)),
        ];
        sink(Table::Detail, labelled(study, cell, columns))?;
    }
    Ok(())
}

/// The inverse of [`trial_tables`], or `None` for tables that it did not make.
pub fn rows_from_tables(trials: Columns, detail: Option<Columns>) -> Option<Rows> {
    // A measure's name depends on what the study swept, but its place does not.
    let first = trials.0.len().checked_sub(measures::with_columns().count())?;
    let as_floats = |column: Column| match column.values {
        Values::Floats(values) => Some(values),
        Values::Integers(values) => {
            Some(values.into_iter().map(|n| if n == NO_INTEGER { f64::NAN } else { n as f64 }).collect())
        }
        Values::Text(_) => None,
    };
    let measures = trials.0.into_iter().skip(first).map(as_floats).collect::<Option<_>>()?;
    let Some(detail) = detail else { return Some(Rows { measures, detail: Vec::new() }) };
    let detail = izip!(detail.floats("mean")?, detail.integers("pulls")?, detail.floats("reward")?);
    let detail =
        detail.map(|(&mean, &pulls, &reward)| DetailRow { mean, pulls: pulls.cast_unsigned(), reward });
    Some(Rows { measures, detail: detail.collect() })
}
