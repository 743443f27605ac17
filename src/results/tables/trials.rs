//! The tables with rows for each trial.

use super::{CHUNK, Column, Columns, NO_INTEGER, Sink, Table, Values, labelled};
use crate::error::Result;
use crate::results::measures::{self, Measure, TrialColumn};
use crate::results::totals::{DetailRow, Rows};
use crate::spec::{Cell, Study};
use itertools::{Itertools, chain, izip};
use std::iter::repeat_n;

/// Gives `sink` the rows of the trials with these `numbers`.
pub fn trial_tables(
    study: &Study,
    cell: &Cell,
    numbers: impl Iterator<Item = u64> + Clone,
    rows: &Rows,
    sink: Sink,
) -> Result<()> {
    let height = rows.measures[0].len();
    let measured = measures::with_columns().enumerate().map(|(place, measure)| {
        let values = rows.measures.get(place).into_iter().flatten().copied().pad_using(height, |_| f64::NAN);
        match measure.column {
            Some(TrialColumn::Word(_)) if place >= rows.measures.len() => {
                Column::repeated_text(measure.name, None, height)
            }
            Some(TrialColumn::Word(words)) => Column::text(
                measure.name,
                values.map(|value| (!value.is_nan()).then(|| words[value as usize])),
            ),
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
    let as_floats = |(column, measure): (Column, &Measure)| match column.values {
        Values::Floats(values) => Some(values),
        Values::Integers(values) => {
            Some(values.into_iter().map(|n| if n == NO_INTEGER { f64::NAN } else { n as f64 }).collect())
        }
        Values::Text(runs) => {
            let Some(TrialColumn::Word(words)) = measure.column else { return None };
            let place = |text: Option<&str>| {
                words.iter().position(|&word| Some(word) == text).map_or(f64::NAN, |at| at as f64)
            };
            Some(runs.iter().flat_map(|(text, rows)| repeat_n(place(text.as_deref()), *rows)).collect())
        }
    };
    let measures = trials
        .0
        .into_iter()
        .skip(first)
        .zip(measures::with_columns())
        .map(as_floats)
        .collect::<Option<_>>()?;
    let Some(detail) = detail else { return Some(Rows { measures, detail: Vec::new() }) };
    let detail = izip!(detail.floats("mean")?, detail.integers("pulls")?, detail.floats("reward")?);
    let detail =
        detail.map(|(&mean, &pulls, &reward)| DetailRow { mean, pulls: pulls.cast_unsigned(), reward });
    Some(Rows { measures, detail: detail.collect() })
}
