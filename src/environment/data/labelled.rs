//! Labelled data: a row has a class, and columns that describe it.

use super::dataset::{Dataset, check_memory};
use super::error::{DataError, quoted};
use super::header::{Selection, check_distinct};
use super::labels::{CATEGORY, CLASS, in_order};
use super::number::{guess, is_missing};
use super::source::DataSource;
use super::table::{counts_rounds, named_columns};
use super::{MAX_CELLS, MAX_FEATURES};
use itertools::{Itertools, chain};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Labelled {
    /// Each row's class.
    pub labels: Vec<u32>,
    /// Row by row.
    pub features: Vec<f64>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct LabelledOptions {
    pub label: String,
    /// With none, every other column that has a name describes the row.
    pub columns: Vec<String>,
}

/// Labelled data, with the names that it was read by.
pub struct LabelledSample {
    pub data: Labelled,
    pub classes: Vec<String>,
    /// The columns that were taken as text.
    pub categories: Vec<String>,
}

impl Labelled {
    pub fn dimension(&self) -> usize {
        self.features.len() / self.labels.len().max(1)
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.features[row * self.dimension()..][..self.dimension()]
    }
}

/// One column, as it will become features.
enum Encoded {
    Standardised(Vec<f64>),
    /// The number of values, and each row's.
    OneHot(usize, Vec<u32>),
}

impl Encoded {
    fn features(&self) -> usize {
        if let Self::OneHot(count, _) = self { *count } else { 1 }
    }
}

pub fn read_labelled(source: DataSource, options: &LabelledOptions) -> Result<LabelledSample, DataError> {
    let listed = chain!([&options.label], &options.columns).map(String::as_str).collect_vec();
    let takes_all = options.columns.is_empty();
    let dataset = source.read(Selection::of(if takes_all { &[] } else { &listed }))?;
    let label = Selection::of(&listed[..1]).find(&dataset.names);
    let (label, mut columns) = match takes_all {
        true => (label?[0], named_columns(&dataset)?),
        false => check_distinct(&dataset.names).map(|()| (0, (0..listed.len()).collect()))?,
    };
    columns.retain(|&column| column != label);
    check_dimension(columns.len() + 1)?;
    let (classes, labels) = in_order(&dataset, label, &CLASS)?;

    let (mut encoded, mut dimension) = (Vec::new(), 1);
    for &column in &columns {
        encoded.push(encode(&dataset, column, takes_all)?);
        dimension += encoded.last().map_or(0, Encoded::features);
        check_dimension(dimension)
            .map_err(|error| error.at(format!("with column {}", quoted(&dataset.names[column]))))?;
    }
    if labels.len() * dimension > MAX_CELLS - 1 - labels.len() {
        let problem =
            format!("{} rows of {dimension} features are past the limit of {MAX_CELLS} values", labels.len());
        return Err(DataError::new(problem, "keep fewer rows or columns"));
    }
    check_memory(24 * (labels.len() * dimension) as u64)?;
    let is_text = |(_, encoded): &(&usize, &Encoded)| matches!(encoded, Encoded::OneHot(..));
    let categories =
        columns.iter().zip(&encoded).filter(is_text).map(|(&column, _)| dataset.names[column].clone());
    let features = by_rows(&encoded, labels.len(), dimension);
    Ok(LabelledSample { data: Labelled { labels, features }, classes, categories: categories.collect() })
}

fn check_dimension(features: usize) -> Result<(), DataError> {
    let problem = || format!("there are {features} features, and the limit is {MAX_FEATURES}");
    let fix = "list fewer `columns`, and none of text with many values";
    if features > MAX_FEATURES { Err(DataError::new(problem(), fix)) } else { Ok(()) }
}

fn encode(dataset: &Dataset, column: usize, is_unlisted: bool) -> Result<Encoded, DataError> {
    // A few words among numbers are slips, and would otherwise turn every number into a feature of its own.
    let filled = dataset.text(column).filter(|cell| !is_missing(cell));
    if filled.map(|cell| if guess(&cell).is_some() { 1 } else { -1 }).sum::<i64>() < 0 {
        return in_order(dataset, column, &CATEGORY)
            .map(|(names, of_rows)| Encoded::OneHot(names.len(), of_rows));
    }
    let values = dataset.numbers(column)?;
    if is_unlisted && counts_rounds(&values) {
        let (problem, fix) =
            ("begins a column that counts the rows", "delete it, or list the features in `columns`");
        return Err(dataset.refuse(0, column, problem, fix));
    }
    // Measured from the first, a constant column is exactly 0.
    let (first, count) = (values[0], values.len() as f64);
    let mean = values.iter().map(|value| value - first).sum::<f64>() / count;
    let distances = values.into_iter().map(|value| value - first - mean).collect_vec();
    let sd = (distances.iter().map(|distance| distance * distance).sum::<f64>() / count).sqrt();
    Ok(Encoded::Standardised(
        distances.into_iter().map(|distance| if sd > 0.0 { distance / sd + 0.0 } else { 0.0 }).collect(),
    ))
}

/// The constant feature comes last.
fn by_rows(columns: &[Encoded], rows: usize, dimension: usize) -> Vec<f64> {
    let mut all = vec![0.0; rows * dimension];
    for (row, mut features) in all.chunks_exact_mut(dimension).enumerate() {
        for column in columns {
            match column {
                Encoded::Standardised(values) => features[0] = values[row],
                Encoded::OneHot(_, values) => features[values[row] as usize] = 1.0,
            }
            features = &mut features[column.features()..];
        }
        features[0] = 1.0;
    }
    all
}
