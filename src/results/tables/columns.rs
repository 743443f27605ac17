//! Rows of a table as plain vectors, so that the engine's results need no polars.

use std::iter::repeat_n;
use std::ops::Range;
use std::sync::Arc;

/// Stands for a missing integer. No table has a negative one.
pub const NO_INTEGER: i64 = -1;

/// A table as named columns of plain values.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Columns(pub(crate) Vec<Column>);

#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    pub name: Arc<str>,
    pub values: Values,
}

#[derive(Debug, Clone)]
pub enum Values {
    /// NaN stands for a missing value.
    Floats(Vec<f64>),
    /// Signed, since R has no other integers and differences of unsigned ones wrap around.
    Integers(Vec<i64>),
    /// Each text with the number of rows that repeat it. Neighbouring runs differ.
    Text(Vec<(Option<Arc<str>>, usize)>),
}

impl Columns {
    /// The number of rows.
    pub fn height(&self) -> usize {
        self.0.first().map_or(0, |column| column.values.len())
    }

    /// The names of the columns, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|column| &*column.name)
    }

    /// The column of floats with this name. NaN stands for a missing value.
    pub fn floats(&self, name: &str) -> Option<&[f64]> {
        if let Values::Floats(values) = self.get(name)? { Some(values) } else { None }
    }

    /// The column of integers with this name. -1 stands for a missing value.
    pub fn integers(&self, name: &str) -> Option<&[i64]> {
        if let Values::Integers(values) = self.get(name)? { Some(values) } else { None }
    }

    /// The column of text with this name.
    pub fn text(&self, name: &str) -> Option<impl Iterator<Item = Option<&str>>> {
        let Values::Text(runs) = self.get(name)? else { return None };
        Some(runs.iter().flat_map(|(text, rows)| repeat_n(text.as_deref(), *rows)))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Values> {
        self.0.iter().find(|column| &*column.name == name).map(|column| &column.values)
    }

    /// Adds rows that have the same columns.
    pub(crate) fn append(&mut self, later: Self) {
        if self.0.is_empty() {
            *self = later;
            return;
        }
        self.0.iter_mut().zip(later.0).for_each(|(ours, theirs)| ours.values.append(theirs.values));
    }

    pub(crate) fn slice(&self, rows: Range<usize>) -> Self {
        let slice = |Column { name, values }: &Column| Column {
            name: name.clone(),
            values: values.slice(rows.clone()),
        };
        Self(self.0.iter().map(slice).collect())
    }
}

impl Column {
    pub fn floats<T: Into<Option<f64>>>(name: &str, values: impl IntoIterator<Item = T>) -> Self {
        let values = values.into_iter().map(|value| value.into().unwrap_or(f64::NAN));
        Self { name: name.into(), values: Values::Floats(values.collect()) }
    }

    pub fn integers<T: Into<Option<u64>>>(name: &str, values: impl IntoIterator<Item = T>) -> Self {
        let values = values.into_iter().map(|value| value.into().map_or(NO_INTEGER, u64::cast_signed));
        Self { name: name.into(), values: Values::Integers(values.collect()) }
    }

    pub fn text<'a>(name: &str, values: impl IntoIterator<Item = Option<&'a str>>) -> Self {
        let runs = itertools::Itertools::dedup_with_count(values.into_iter());
        Self {
            name: name.into(),
            values: Values::Text(runs.map(|(rows, text)| (text.map(Arc::from), rows)).collect()),
        }
    }

    pub fn repeated_text(name: &str, text: Option<&str>, rows: usize) -> Self {
        Self { name: name.into(), values: Values::Text(vec![(text.map(Arc::from), rows)]) }
    }
}

impl Values {
    pub fn len(&self) -> usize {
        match self {
            Self::Floats(values) => values.len(),
            Self::Integers(values) => values.len(),
            Self::Text(runs) => runs.iter().map(|run| run.1).sum(),
        }
    }

    /// One row's value with all of its digits.
    pub fn show(&self, row: usize) -> String {
        match &self.slice(row..row + 1) {
            Self::Floats(value) if !value[0].is_nan() => format!("{:?}", value[0]),
            Self::Integers(value) if value[0] != NO_INTEGER => value[0].to_string(),
            Self::Text(runs) => runs[0].0.as_ref().map_or("null".into(), |text| format!("{text:?}")),
            _ => "null".into(),
        }
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        match self {
            Self::Floats(values) => Self::Floats(values[rows].to_vec()),
            Self::Integers(values) => Self::Integers(values[rows].to_vec()),
            Self::Text(runs) => {
                let mut end = 0;
                let overlap = |(text, length): &(Option<Arc<str>>, usize)| {
                    end += length;
                    let kept = end.min(rows.end).saturating_sub((end - length).max(rows.start));
                    (kept > 0).then(|| (text.clone(), kept))
                };
                Self::Text(runs.iter().filter_map(overlap).collect())
            }
        }
    }

    fn append(&mut self, later: Self) {
        match (self, later) {
            (Self::Floats(ours), Self::Floats(theirs)) => ours.extend(theirs),
            (Self::Integers(ours), Self::Integers(theirs)) => ours.extend(theirs),
            (Self::Text(ours), Self::Text(theirs)) => {
                for (text, rows) in theirs {
                    match ours.last_mut().filter(|last| last.0 == text) {
                        Some(last) => last.1 += rows,
                        None => ours.push((text, rows)),
                    }
                }
            }
            _ => unreachable!("a column keeps its type"),
        }
    }
}

/// Floats are equal if their bits are, or if both are missing.
impl PartialEq for Values {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Floats(ours), Self::Floats(theirs)) => {
                ours.iter().map(float_bits).eq(theirs.iter().map(float_bits))
            }
            (Self::Integers(ours), Self::Integers(theirs)) => ours == theirs,
            (Self::Text(ours), Self::Text(theirs)) => ours == theirs,
            _ => false,
        }
    }
}

/// A missing float has the bits of a missing integer.
pub fn float_bits(value: &f64) -> u64 {
    if value.is_nan() { NO_INTEGER.cast_unsigned() } else { value.to_bits() }
}
