//! Tables on their way to Python, through Arrow's C stream interface. Their buffers are shared, not copied.

use polars_arrow::array::StructArray;
use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_arrow::ffi::export_iterator;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use regret::polars::prelude::{CompatLevel, DataFrame, SchemaExt};

#[pyclass(frozen)]
pub struct Frame(DataFrame);

impl From<DataFrame> for Frame {
    fn from(mut frame: DataFrame) -> Self {
        frame.align_chunks();
        Self(frame)
    }
}

#[pymethods]
impl Frame {
    /// The interface lets a producer keep its own schema.
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        drop(requested_schema);
        let level = CompatLevel::newest();
        let row = ArrowDataType::Struct(self.0.schema().to_arrow(level).into_iter_values().collect());
        let batches = self.0.iter_chunks(level, false);
        let arrays = Vec::from_iter(batches.map(|batch| {
            Ok(StructArray::new(row.clone(), batch.height(), batch.into_arrays(), None).boxed())
        }));
        let stream = export_iterator(Box::new(arrays.into_iter()), Field::new("".into(), row, false));
        PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
    }
}
