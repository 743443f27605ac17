//! Reading a Parquet file into a sheet.

use std::cell::Cell;
use std::io::Cursor;
use std::panic::{self, UnwindSafe};
use std::sync::Once;

use polars::prelude::*;

use super::error::{DataError, quoted};
use super::header::select;
use super::number::Mark;
use super::pages::counts_add_up;
use super::sheet::{Cells, Origin, Sheet, check_size};

/// A CSV file's header may begin with Parquet's mark too, but text has no zero bytes.
pub(super) fn is_parquet(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PAR1") && bytes.contains(&0)
}

pub(super) fn read(bytes: &[u8], wanted: Option<&[&str]>) -> Result<Sheet, DataError> {
    contain_panics(|| read_columns(bytes, wanted)).unwrap_or_else(|| Err(damaged("it cannot be decoded")))
}

fn read_columns(bytes: &[u8], wanted: Option<&[&str]>) -> Result<Sheet, DataError> {
    // On this thread alone, where panics are contained.
    let mut reader = ParquetReader::new(Cursor::new(bytes)).read_parallel(ParallelStrategy::None);
    let schema = reader.schema().map_err(damaged)?;
    let fields: Vec<&ArrowField> = schema.iter_values().collect();
    let names: Vec<String> = fields.iter().map(|field| field.name.trim().to_owned()).collect();
    let mut chosen = select(&names, wanted)?;
    let metadata = reader.get_metadata().map_err(damaged)?.clone();
    if let (None, Some(index)) = (wanted, pandas_index(&metadata)) {
        chosen.retain(|&column| !index.contains(&fields[column].name.as_str().into()));
    }
    let height = metadata.num_rows;
    check_size(height, chosen.len())?;
    chosen.iter().try_for_each(|&column| check_type(fields[column]))?;
    if !chosen.iter().all(|&column| counts_add_up(&mut Cursor::new(bytes), &metadata, &fields[column].name)) {
        return Err(damaged("its pages do not add up to its rows"));
    }

    let frame = reader.with_projection(Some(chosen.clone())).finish().map_err(damaged)?;
    if frame.columns().iter().any(|column| column.len() != height) {
        return Err(damaged("rows are missing"));
    }
    let columns = chosen.iter().map(|&column| cells(frame.column(&fields[column].name)?));
    Ok(Sheet {
        names: chosen.iter().map(|&column| names[column].clone()).collect(),
        columns: columns.collect::<PolarsResult<_>>().map_err(damaged)?,
        rows: (0..height).collect(),
        mark: Mark::Point,
        origin: Origin::Parquet,
    })
}

/// pandas stores its index among the columns, and lists those in the file's metadata.
fn pandas_index(metadata: &FileMetadata) -> Option<Vec<serde_json::Value>> {
    let entry = metadata.key_value_metadata.iter().flatten().find(|entry| entry.key == "pandas")?;
    let notes: serde_json::Value = serde_json::from_str(entry.value.as_ref()?).ok()?;
    notes["index_columns"].as_array().cloned()
}

/// Dates would pass for numbers, and polars panics on the types that this build leaves out.
fn check_type(field: &ArrowField) -> Result<(), DataError> {
    use ArrowDataType::*;
    match &field.dtype {
        Int8 | Int16 | Int32 | Int64 | UInt8 | UInt16 | UInt32 | UInt64 | Float32 | Float64 => Ok(()),
        Boolean | Utf8 | LargeUtf8 | Utf8View | Dictionary(..) => Ok(()),
        other => {
            let kind = format!("{other:?}");
            let problem = format!("its type is {}", kind.split('(').next().unwrap_or_default());
            let fix = "cast it to integers, floats, booleans or text, or leave it out";
            Err(DataError::new(problem, fix).at(format!("column {}", quoted(&field.name))))
        }
    }
}

fn cells(column: &Column) -> PolarsResult<Cells> {
    let series = column.as_materialized_series();
    if series.dtype().is_primitive_numeric() || series.dtype().is_bool() {
        let values = series.cast(&DataType::Float64)?.f64()?.clone();
        return Ok(Cells::Numbers { values, stored: series.clone() });
    }
    Ok(Cells::Text(series.cast(&DataType::String)?.str()?.clone()))
}

fn damaged(cause: impl std::fmt::Display) -> DataError {
    DataError::new(format!("the Parquet file is damaged ({cause})"), "write or copy it again")
}

/// polars panics on some damaged files. That is the file's fault, so no crash is reported.
pub(crate) fn contain_panics<T>(work: impl FnOnce() -> T + UnwindSafe) -> Option<T> {
    thread_local!(static CONTAINED: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !CONTAINED.get() {
                report(info);
            }
        }));
    });
    CONTAINED.set(true);
    let result = panic::catch_unwind(work);
    CONTAINED.set(false);
    result.ok()
}
