//! Rewards from a user's own CSV or Parquet file.
//!
//! Either format becomes a `Sheet` of named columns, which is then read as a [`Table`] or a [`Log`].
//! Whatever could mean two things is refused: a misread file would give a plausible, wrong study.

mod delimited;
mod error;
mod fault;
mod header;
mod layout;
mod log;
mod number;
mod pages;
mod parquet;
mod sheet;
mod stored;
mod table;
#[cfg(test)]
mod tests;

pub use self::error::DataError;
pub use self::log::{Log, LogColumns, read_log};
pub use self::pages::has_sound_pages;
pub(crate) use self::parquet::contain_panics;
pub use self::stored::Stored;
pub use self::table::{Table, read_table};

const MAX_BYTES: u64 = 1 << 30;
const MAX_CELLS: usize = 100_000_000;
const MAX_ARMS: usize = 100_000;
/// Whole numbers up to this are exact as `f64`, and its square fits an `f32`.
const MAX_NUMBER: f64 = 1e15;

/// Reads these columns as plain numbers, with no guess at what they mean. They are read one by one, since
/// a log's copy has a column more than its file, which could take it past the limit on cells.
pub fn read_columns(path: &std::path::Path, names: &[&str]) -> Result<Vec<Vec<f64>>, DataError> {
    names.iter().map(|&name| sheet::Sheet::read(path, Some(&[name]))?.numbers(0)).collect()
}
