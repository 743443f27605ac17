//! Decoding one column of a Parquet row group.

use std::io::Cursor;

use itertools::Itertools;
use polars_arrow::array::{
    Array, BooleanArray, FixedSizeBinaryArray, Float16Array, PrimitiveArray, Utf8ViewArray, get_display,
};
use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_arrow::types::{NativeType, i256};
use polars_buffer::Buffer;
use polars_parquet::read::schema::parquet_to_arrow_schema;
use polars_parquet::read::{
    BasicDecompressor, FileMetadata, PageReader, ParquetType, PhysicalType, PrimitiveConvertedType,
    PrimitiveLogicalType, RowGroupMetadata, column_iter_to_arrays, infer_schema,
};

use super::damaged;
use crate::environment::data::cells::{Cells, TextCells};
use crate::environment::data::{DataError, catch_panics};

const UUID: ArrowDataType = ArrowDataType::FixedSizeBinary(16);

/// The type to decode each column as, or why it cannot be used.
pub(super) fn readable_types(metadata: &FileMetadata) -> Vec<Result<ArrowDataType, DataError>> {
    // Parquet's own types are enough, but for durations: only Arrow's schema tells them from integers.
    let arrow = catch_panics(|| infer_schema(metadata).ok()).flatten().unwrap_or_default();
    let find = |field: &ParquetType| match arrow.get(field.name()).map(Field::dtype) {
        Some(duration @ ArrowDataType::Duration(_)) => Ok(duration.clone()),
        _ => readable_type(field),
    };
    let refuse =
        |kind| DataError::new(format!("it holds {kind}"), "cast it to numbers or text, or leave it out");
    metadata.schema().fields().iter().map(|field| find(field).map_err(refuse)).collect()
}

fn readable_type(field: &ParquetType) -> Result<ArrowDataType, &'static str> {
    use ArrowDataType::*;
    const NESTED: &str = "lists, maps or structs";
    let ParquetType::PrimitiveType(primitive) = field else { return Err(NESTED) };
    let schema = parquet_to_arrow_schema(std::slice::from_ref(field));
    let dtype = schema.iter_values().next().ok_or(NESTED)?.dtype.clone();
    match (dtype, primitive.logical_type) {
        (LargeList(_), _) => Err(NESTED),
        (_, Some(PrimitiveLogicalType::Float16)) => Ok(Float16),
        (_, Some(PrimitiveLogicalType::Uuid)) => Ok(UUID),
        (BinaryView, Some(PrimitiveLogicalType::Enum)) => Ok(Utf8View),
        (BinaryView, _) if primitive.converted_type == Some(PrimitiveConvertedType::Enum) => Ok(Utf8View),
        (BinaryView | FixedSizeBinary(_), _) => Err("raw bytes"),
        (Interval(_), _) => Err("intervals"),
        (Decimal(digits, scale), _)
            if matches!(primitive.physical_type, PhysicalType::FixedLenByteArray(17..)) =>
        {
            Ok(Decimal256(digits, scale))
        }
        (dtype, _) => Ok(dtype),
    }
}

pub(super) fn decode_column(
    file: &Buffer<u8>,
    group: &RowGroupMetadata,
    name: &str,
    dtype: &ArrowDataType,
) -> Result<Cells, DataError> {
    let found = group.columns_under_root_iter(name).into_iter().flatten().exactly_one();
    let chunk = found.map_err(|_| damaged("a column is missing or repeated"))?;
    let range = chunk.byte_range();
    let bytes = file.clone().sliced(range.start as usize..range.end as usize);
    let pages = PageReader::new(Cursor::new(bytes), chunk, Vec::new(), usize::MAX);
    let (arrays, _) = column_iter_to_arrays(
        vec![BasicDecompressor::new(pages, Vec::new())],
        vec![&chunk.descriptor().descriptor.primitive_type],
        Field::new(name.into(), dtype.clone(), true),
        None,
    )
    .map_err(damaged)?;
    let cells = cells(&arrays, dtype);
    if cells.len() == group.num_rows() { Ok(cells) } else { Err(damaged("rows are missing")) }
}

/// Whatever an `f64` cannot hold exactly becomes text. So do dates, which are labels and never rewards.
fn cells(arrays: &[Box<dyn Array>], dtype: &ArrowDataType) -> Cells {
    use ArrowDataType::*;
    let as_f32 = |value: f64| zmij::Buffer::new().format(value as f32).to_owned();
    match dtype {
        Boolean => numbers(each::<BooleanArray>(arrays).flatten(), |value| (value == 1.0).to_string()),
        Int8 => integers::<i8>(arrays),
        Int16 => integers::<i16>(arrays),
        Int32 => integers::<i32>(arrays),
        Int64 => integers::<i64>(arrays),
        UInt8 => integers::<u8>(arrays),
        UInt16 => integers::<u16>(arrays),
        UInt32 => integers::<u32>(arrays),
        UInt64 => integers::<u64>(arrays),
        Float16 => numbers(each::<Float16Array>(arrays).flatten().map(|value| value.copied()), as_f32),
        Float32 => numbers(values::<f32>(arrays), as_f32),
        Float64 => numbers(values::<f64>(arrays), |value| zmij::Buffer::new().format(value).to_owned()),
        &Decimal(_, scale) => text(values::<i128>(arrays), |digits| decimal(digits, scale)),
        &Decimal256(_, scale) => text(values::<i256>(arrays), |digits| decimal(digits.0, scale)),
        FixedSizeBinary(_) => text(each::<FixedSizeBinaryArray>(arrays).flatten(), uuid),
        Utf8View => {
            let cells = each::<Utf8ViewArray>(arrays).flatten();
            Cells::Text(TextCells::deduplicated(cells.map(Option::unwrap_or_default)))
        }
        _ => displayed(arrays),
    }
}

fn each<A: 'static>(arrays: &[Box<dyn Array>]) -> impl Iterator<Item = &A> {
    arrays.iter().map(|array| array.as_any().downcast_ref().expect("an array has the type asked for"))
}

fn values<T: NativeType>(arrays: &[Box<dyn Array>]) -> impl Iterator<Item = Option<T>> {
    each::<PrimitiveArray<T>>(arrays).flatten().map(|value| value.copied())
}

fn numbers<T: Into<f64>>(values: impl Iterator<Item = Option<T>>, format: fn(f64) -> String) -> Cells {
    Cells::Numbers { values: values.map(|value| value.map_or(f64::NAN, T::into)).collect(), format }
}

fn integers<T: NativeType + Into<i128>>(arrays: &[Box<dyn Array>]) -> Cells {
    let exact = |value: i128| (value.abs() <= 1 << f64::MANTISSA_DIGITS).then_some(value as i64 as f64);
    let values = values::<T>(arrays).map(|value| value.map_or(Some(f64::NAN), |value| exact(value.into())));
    values.collect::<Option<_>>().map_or_else(|| displayed(arrays), Cells::numbers)
}

fn text<T>(values: impl Iterator<Item = Option<T>>, format: impl Fn(T) -> String) -> Cells {
    let mut cells = TextCells::default();
    values.for_each(|value| cells.push(&value.map(&format).unwrap_or_default()));
    Cells::Text(cells)
}

fn displayed(arrays: &[Box<dyn Array>]) -> Cells {
    let cells = arrays.iter().flat_map(|array| {
        let display = get_display(array.as_ref(), "");
        (0..array.len()).map(move |row| {
            let mut cell = String::new();
            display(&mut cell, row).ok().map(|()| cell)
        })
    });
    text(cells, |cell| cell)
}

/// polars' own display would drop the sign of -0.5 and the zero of 1.05.
fn decimal(digits: impl ToString, scale: usize) -> String {
    let digits = digits.to_string();
    let (sign, digits) = digits.split_at(digits.starts_with('-').into());
    let digits = format!("{digits:0>width$}", width = scale + 1);
    let (whole, fraction) = digits.split_at(digits.len() - scale);
    [sign, whole, if scale > 0 { "." } else { "" }, fraction].concat()
}

fn uuid(bytes: &[u8]) -> String {
    let hex = format!("{:032x}", u128::from_be_bytes(bytes.try_into().expect("a UUID has 16 bytes")));
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}
