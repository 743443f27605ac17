//! Tables as polars frames and as Parquet files.

mod frames;
mod reader;
mod writer;

pub use reader::Reader;
pub use writer::{RUN_KEY, write_tables};
