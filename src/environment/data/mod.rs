//! Rewards from a user's own data.
//!
//! A CSV file, Parquet or columns in memory become a `Dataset`, which is then read as a [`RewardTable`], a
//! [`Log`] or [`Labelled`] data. Whatever could mean two things is refused: a misread file would give a plausible, wrong study.
//! Only `parquet` uses polars.

mod bad_cell;
mod cells;
mod dataset;
mod delimited;
mod dialect;
mod error;
mod filter;
mod header;
mod in_memory;
mod labelled;
mod labels;
mod log;
mod number;
mod panics;
#[cfg(feature = "polars")]
mod parquet;
mod propensity;
mod quotes;
mod rewards;
mod source;
mod stored;
mod table;
#[cfg(all(test, feature = "polars"))]
mod tests;

pub use self::error::DataError;
pub use self::filter::Condition;
pub use self::in_memory::Data;
pub use self::labelled::{Labelled, LabelledOptions, LabelledSample, read_labelled};
pub use self::log::{Log, LogOptions, LogSample, read_log};
pub(crate) use self::panics::{catch_panics, is_catching_panics};
#[cfg(feature = "polars")]
pub use self::parquet::has_sound_pages;
pub use self::propensity::Propensity;
pub use self::rewards::{Missing, RewardCoding};
pub use self::source::DataSource;
pub use self::stored::{Stored, read_columns};
pub use self::table::{RewardTable, TableOptions, read_table};

const MAX_BYTES: u64 = 1 << 30;
const MAX_CELLS: usize = 100_000_000;
const MAX_ARMS: usize = 100_000;
const MAX_CLASSES: usize = 10_000;
/// Each segment is a feature, so this limits those too.
pub const MAX_FEATURES: usize = 1_000;
/// Whole numbers up to this are exact as `f64`, and its square fits an `f32`.
const MAX_NUMBER: f64 = 1e15;
