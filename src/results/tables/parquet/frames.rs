//! Converting between plain columns and polars frames.

use crate::error::Result;
use crate::results::tables::columns::{Column, Columns, NO_INTEGER, Values};
use polars::prelude::{
    self as pl, ChunkedArray, DataFrame, DataType, IntoColumn, PolarsNumericType, StringChunked,
};
use polars_arrow::array::MutableBinaryViewArray;
use polars_arrow::bitmap::Bitmap;

impl Columns {
    pub(crate) fn into_frame(self) -> Result<DataFrame> {
        Ok(DataFrame::new(self.height(), self.0.into_iter().map(into_polars).collect())?)
    }

    pub(crate) fn from_frame(frame: &DataFrame) -> Result<Self> {
        frame.columns().iter().map(from_polars).collect::<Result<_>>().map(Self)
    }
}

fn into_polars(Column { name, values }: Column) -> pl::Column {
    match values {
        Values::Floats(values) => with_nulls::<pl::Float64Type>(&name, values, |value| !value.is_nan()),
        Values::Integers(values) => with_nulls::<pl::Int64Type>(&name, values, |&value| value != NO_INTEGER),
        Values::Text(ref runs) => {
            let mut array = MutableBinaryViewArray::<str>::with_capacity(values.len());
            for (text, rows) in runs {
                match text {
                    Some(text) => array.extend_constant(*rows, Some(&**text)),
                    // In polars 0.55, `extend_constant` adds no rows for a null.
                    None => array.extend_null(*rows),
                }
            }
            StringChunked::with_chunk((*name).into(), array.freeze()).into_column()
        }
    }
}

fn with_nulls<T: PolarsNumericType>(
    name: &str,
    values: Vec<T::Native>,
    is_present: fn(&T::Native) -> bool,
) -> pl::Column
where
    ChunkedArray<T>: IntoColumn,
{
    let validity = (!values.iter().all(is_present)).then(|| Bitmap::from_iter(values.iter().map(is_present)));
    ChunkedArray::<T>::from_vec_validity(name.into(), values, validity).into_column()
}

fn from_polars(column: &pl::Column) -> Result<Column> {
    let name = column.name().as_str();
    Ok(match column.dtype() {
        DataType::Float64 => Column::floats(name, column.f64()?.iter()),
        DataType::Int64 => {
            Column::integers(name, column.i64()?.iter().map(|value| value.map(i64::cast_unsigned)))
        }
        _ => Column::text(name, column.str()?.iter()),
    })
}
