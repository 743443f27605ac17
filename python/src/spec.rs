//! A spec, from the plain values that `_spec.py` makes of the user's.

use crate::error::{InputError, OrRaise};
use crate::policy::{self, Interrupt};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyList};
use regret::{Data, Overrides, Section, Value};
use std::path::PathBuf;

#[pyclass]
#[derive(Default)]
pub struct Spec {
    pub spec: regret::Spec,
    /// Shared by its policies.
    pub interrupt: Interrupt,
    #[pyo3(get)]
    pub has_policies: bool,
}

fn value(object: &Bound<PyAny>) -> PyResult<Value> {
    Ok(if let Ok(keys) = object.cast::<PyDict>() {
        Value::Section(section(keys)?)
    } else if let Ok(items) = object.cast::<PyList>() {
        Value::List(items.iter().map(|item| value(&item)).collect::<PyResult<_>>()?)
    } else if let Ok(flag) = object.cast::<PyBool>() {
        Value::Flag(flag.is_true())
    } else if let Ok(whole) = object.extract() {
        Value::Integer(whole)
    } else if let Ok(text) = object.extract() {
        Value::Text(text)
    } else {
        Value::Float(object.extract()?)
    })
}

fn section(keys: &Bound<PyDict>) -> PyResult<Section> {
    keys.iter().try_fold(Section::new(), |section, (key, item)| {
        let key: String = key.extract()?;
        match section.get(&key) {
            Some(_) => Err(InputError::new_err(format!("`{key}` is given twice"))),
            None => Ok(section.set(&key, value(&item)?)),
        }
    })
}

/// A column is a list of text, or the bytes of its floats.
fn data(columns: Vec<(String, Bound<PyAny>)>) -> PyResult<Data> {
    columns.into_iter().try_fold(Data::new(), |data, (name, cells)| {
        Ok(match cells.cast::<PyBytes>() {
            Ok(bytes) => {
                data.numbers(&name, bytes.as_bytes().as_chunks().0.iter().copied().map(f64::from_ne_bytes))
            }
            Err(_) => data.text(&name, cells.extract::<Vec<String>>()?),
        })
    })
}

impl Spec {
    fn change(&mut self, change: impl FnOnce(regret::Spec) -> regret::Spec) {
        self.spec = change(std::mem::take(&mut self.spec));
    }
}

#[pymethods]
impl Spec {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    #[staticmethod]
    fn read(path: PathBuf) -> PyResult<Self> {
        Ok(Self { spec: regret::Spec::read(path).or_raise()?, ..Self::default() })
    }

    #[staticmethod]
    fn parse(text: &str) -> PyResult<Self> {
        Ok(Self { spec: regret::Spec::parse(text).or_raise()?, ..Self::default() })
    }

    fn set(&mut self, key: &str, item: &Bound<PyAny>) -> PyResult<()> {
        value(item).map(|value| self.change(|spec| spec.set(key, value)))
    }

    fn set_overrides(&mut self, seed: Option<u64>, trials: Option<u64>, horizon: Option<u64>) {
        self.change(|spec| spec.with(Overrides { seed, trials, horizon }));
    }

    fn add_environment(
        &mut self,
        keys: &Bound<PyDict>,
        columns: Option<Vec<(String, Bound<PyAny>)>>,
    ) -> PyResult<()> {
        let keys = match columns {
            Some(columns) => section(keys)?.data(data(columns)?),
            None => section(keys)?,
        };
        self.change(|spec| spec.environment(keys));
        Ok(())
    }

    fn add_strategy(&mut self, keys: &Bound<PyDict>) -> PyResult<()> {
        section(keys).map(|keys| self.change(|spec| spec.strategy(keys)))
    }

    fn add_policy(
        &mut self,
        name: &str,
        keys: &Bound<PyDict>,
        make: Py<PyAny>,
        is_vector: bool,
    ) -> PyResult<()> {
        let (keys, interrupt) = (section(keys)?, self.interrupt.clone());
        self.has_policies = true;
        self.change(|spec| match is_vector {
            true => {
                spec.custom_vector(name, keys, move |trials| policy::Vector::new(&make, trials, &interrupt))
            }
            false => spec
                .custom_vector(name, keys, move |trials| policy::EachTrial::new(&make, trials, &interrupt)),
        });
        Ok(())
    }
}
