//! Reading a finished run.

use crate::arrow::Frame;
use crate::error::{InputError, OrRaise};
use pyo3::prelude::*;
use regret::report::{self, Comparison, Figure, PaperTable};
use regret::{Folder, Table};
use std::ops::Deref;
use std::path::PathBuf;

#[pyclass(frozen)]
pub struct Run(Box<dyn regret::Run + Send + Sync>);

impl Run {
    pub fn of(run: impl regret::Run + Send + Sync + 'static) -> Self {
        Self(Box::new(run))
    }
}

impl Deref for Run {
    type Target = dyn regret::Run + Send + Sync;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

#[pymethods]
impl Run {
    #[staticmethod]
    fn open(path: PathBuf) -> PyResult<Self> {
        Folder::open(path).map(Self::of).or_raise()
    }

    #[getter]
    fn path(&self) -> Option<PathBuf> {
        self.0.folder().map(|folder| folder.path().into())
    }

    #[getter]
    fn spec(&self) -> &str {
        self.0.study().text()
    }

    fn table(&self, py: Python, name: &str) -> PyResult<Frame> {
        let table = Table::ALL.into_iter().find(|table| table.name() == name);
        let table = table.ok_or_else(|| InputError::new_err(format!("there is no table `{name}`")))?;
        py.detach(|| self.0.read(table).map(Frame::from)).or_raise()
    }

    fn summary(&self, py: Python) -> PyResult<String> {
        py.detach(|| report::summary(&*self.0)).or_raise()
    }

    fn preview(&self, py: Python) -> PyResult<String> {
        py.detach(|| report::preview(&*self.0)).or_raise()
    }

    fn page(&self, py: Python) -> PyResult<String> {
        py.detach(|| report::page(&*self.0)).or_raise()
    }

    fn figure_names(&self, py: Python, environment: Option<&str>) -> PyResult<Vec<String>> {
        py.detach(|| Figure::names(&*self.0, environment)).or_raise()
    }

    fn across(&self, py: Python, selection: &str) -> PyResult<Frame> {
        let selection = from_json(selection)?;
        py.detach(|| report::across(&*self.0, &selection).map(Frame::from)).or_raise()
    }

    fn save_plot(&self, py: Python, figure: &str, options: &str, path: PathBuf) -> PyResult<()> {
        let options = from_json(options)?;
        py.detach(|| report::save_plot(&*self.0, figure, &options, path)).or_raise()
    }

    /// Gives it as JSON.
    fn figure(
        &self,
        py: Python,
        name: &str,
        environment: Option<&str>,
        strategy: Option<&str>,
    ) -> PyResult<String> {
        py.detach(|| Figure::find(&*self.0, name, environment, strategy).map(|figure| figure.json()))
            .or_raise()
    }
}

fn from_json<T: serde::de::DeserializeOwned>(options: &str) -> PyResult<T> {
    let parsed = serde_json::from_str(options).and_then(serde_json::from_value);
    parsed.map_err(|error| InputError::new_err(error.to_string()))
}

/// A comparison or a table as text.
macro_rules! formatted {
    ($rows:expr, $format:expr) => {
        match $format {
            "table" => Ok($rows.terminal()),
            "csv" => Ok($rows.csv()),
            "json" => Ok($rows.json()),
            "markdown" => Ok($rows.markdown()),
            "latex" => Ok($rows.latex()),
            _ => Err(regret::Error::Input(
                "`format` must be \"table\", \"csv\", \"json\", \"markdown\" or \"latex\"".into(),
            )),
        }
    };
}

#[pyfunction]
pub fn table(py: Python, runs: Vec<Py<Run>>, options: &str, format: &str) -> PyResult<String> {
    let (runs, options) = (Vec::from_iter(runs.iter().map(|run| &*run.get().0)), from_json(options)?);
    py.detach(|| PaperTable::new(&runs, &options).and_then(|table| formatted!(table, format))).or_raise()
}

#[pyfunction]
pub fn compare(
    py: Python,
    runs: Vec<Py<Run>>,
    baseline: Option<&str>,
    by: Option<&str>,
    format: &str,
) -> PyResult<String> {
    let runs = Vec::from_iter(runs.iter().map(|run| &*run.get().0));
    let text = py.detach(|| {
        let comparison = match by {
            Some(by) => Comparison::by(by.parse()?, &runs, baseline)?,
            None => Comparison::new(&runs, baseline)?,
        };
        formatted!(comparison, format)
    });
    text.or_raise()
}
