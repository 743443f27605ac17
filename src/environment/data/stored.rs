//! Data as columns of numbers, which is how it is hashed and saved. Names play no part in either.

use std::borrow::Cow;
use std::path::Path;

use itertools::{Itertools, chain, izip};

use super::header::Selection;
use super::{DataError, DataSource, Labelled, Log, RewardTable};

/// Reads these columns as plain numbers, with no guess at what they mean. They are read one by one, since
/// a log's copy has a column more than its file, which could take it past the limit on cells.
pub fn read_columns(path: &Path, names: &[&str]) -> Result<Vec<Vec<f64>>, DataError> {
    names.iter().map(|&name| DataSource::Path(path).read(Selection::of(&[name]))?.numbers(0)).collect()
}

pub trait Stored {
    const COLUMNS: &[&str];

    fn arm_count(&self) -> usize;
    fn columns(&self) -> Vec<Cow<'_, [f64]>>;
    fn from_columns(columns: Vec<Vec<f64>>, names: Vec<String>) -> Self;

    fn hash(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{} arms: {}", self.arm_count(), Self::COLUMNS.join(" ")).as_bytes());
        for numbers in self.columns().iter().flat_map(|column| column.chunks(1 << 13)) {
            hasher.update(numbers.iter().map(|number| number.to_le_bytes()).collect_vec().as_flattened());
        }
        hasher.finalize().to_string()
    }
}

impl Stored for RewardTable {
    const COLUMNS: &[&str] = &["reward"];

    fn arm_count(&self) -> usize {
        self.names.len()
    }

    fn columns(&self) -> Vec<Cow<'_, [f64]>> {
        vec![Cow::Borrowed(&self.rewards)]
    }

    fn from_columns(mut columns: Vec<Vec<f64>>, names: Vec<String>) -> Self {
        Self { names, rewards: columns.remove(0) }
    }
}

impl Stored for Log {
    const COLUMNS: &[&str] = &["arm", "reward", "pulls"];

    fn arm_count(&self) -> usize {
        self.rewards.len()
    }

    fn columns(&self) -> Vec<Cow<'_, [f64]>> {
        let rows = (0u32..).zip(&self.rewards).flat_map(|(arm, paid)| {
            paid.iter().map(move |&(reward, pulls)| (f64::from(arm), reward, pulls as f64))
        });
        let (arms, rewards, pulls): (Vec<_>, Vec<_>, Vec<_>) = rows.multiunzip();
        vec![arms.into(), rewards.into(), pulls.into()]
    }

    fn from_columns(columns: Vec<Vec<f64>>, names: Vec<String>) -> Self {
        let by_arm = izip!(&columns[0], &columns[1], &columns[2]).chunk_by(|&(&arm, ..)| arm);
        let paid = |(_, &reward, &pulls): (_, &f64, &f64)| (reward, pulls as u64);
        Self { names, rewards: by_arm.into_iter().map(|(_, rows)| rows.map(paid).collect()).collect() }
    }
}

/// The number of rows, then their labels, and then their features.
impl Stored for Labelled {
    const COLUMNS: &[&str] = &["value"];

    fn arm_count(&self) -> usize {
        self.labels.iter().max().map_or(0, |&last| last as usize + 1)
    }

    fn columns(&self) -> Vec<Cow<'_, [f64]>> {
        let labels = self.labels.iter().map(|&label| f64::from(label));
        vec![chain!([self.labels.len() as f64], labels, self.features.iter().copied()).collect()]
    }

    fn from_columns(mut columns: Vec<Vec<f64>>, _: Vec<String>) -> Self {
        let mut values = columns.remove(0).into_iter();
        let rows = values.next().unwrap_or(0.0) as usize;
        Self {
            labels: values.by_ref().take(rows).map(|label| label as u32).collect(),
            features: values.collect(),
        }
    }
}
