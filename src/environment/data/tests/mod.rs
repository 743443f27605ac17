//! Small files with what they must give. `tests/python/test_data.py` has the files that other programs write.

mod formats;
mod logs;
mod tables;

use std::io::Write;

use polars::df;
use polars::prelude::{DataFrame, KeyValueMetadata, ParquetWriter};
use tempfile::NamedTempFile;

use super::*;

fn file(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    file
}

fn parquet(mut frame: DataFrame) -> Vec<u8> {
    let mut bytes = Vec::new();
    ParquetWriter::new(&mut bytes).finish(&mut frame).unwrap();
    bytes
}

fn table(bytes: impl AsRef<[u8]>) -> Result<RewardTable, DataError> {
    table_of(bytes, &[])
}

fn table_of(bytes: impl AsRef<[u8]>, columns: &[&str]) -> Result<RewardTable, DataError> {
    table_with(bytes, TableOptions { columns: strings(columns), ..TableOptions::default() })
}

fn table_with(bytes: impl AsRef<[u8]>, options: TableOptions) -> Result<RewardTable, DataError> {
    read_table(DataSource::Path(file(bytes).path()), &options)
}

/// For a log with the columns `arm` and `paid`.
fn plain() -> LogOptions {
    LogOptions { arm: Some("arm".into()), reward: "paid".into(), ..LogOptions::default() }
}

fn log(bytes: impl AsRef<[u8]>) -> Result<Log, DataError> {
    log_with(bytes, plain()).map(|sample| sample.log)
}

fn log_with(bytes: impl AsRef<[u8]>, options: LogOptions) -> Result<LogSample, DataError> {
    read_log(DataSource::Path(file(bytes).path()), &options)
}

fn coding(success: &[&str], missing: Option<Missing>) -> RewardCoding {
    RewardCoding { success: strings(success), missing }
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.into()).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, DataError>, expected: &str) {
    let message = result.expect_err(expected).to_string();
    assert!(message.contains(expected), "{message:?} lacks {expected:?}");
}
