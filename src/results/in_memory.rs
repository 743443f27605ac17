//! Running a study in memory.

use super::budget::Destination;
use super::nulls::Wanted;
use super::runner::Runner;
use super::tables::{Columns, Table};
use super::work::{Shard, Work};
use crate::error::Result;
use crate::spec::{Spec, Study};
use crate::strategy::FastPath;
#[cfg(feature = "polars")]
use polars::prelude::DataFrame;
use std::collections::BTreeSet;

/// A study's tables as plain columns, which need no polars.
///
/// ```
/// use regret::{Runner, Spec, Table};
///
/// let spec = Spec::new().trials(100).horizon(500).environment([0.3, 0.5]).strategy("thompson");
/// let tables = Runner::new().run_plain(&spec)?;
/// assert_eq!(tables.get(Table::Trials).floats("regret").map(<[f64]>::len), Some(100));
/// # Ok::<(), regret::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Tables {
    study: Study,
    tables: [Columns; Table::ALL.len()],
    fast_paths: Vec<BTreeSet<FastPath>>,
}

/// A study's tables as polars frames.
#[cfg(feature = "polars")]
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Results {
    /// The spec, resolved.
    pub study: Study,
    /// A row for each recorded round of a cell.
    pub curves: DataFrame,
    /// A row for each arm at each recorded round.
    pub pulls: DataFrame,
    /// A row for each trial.
    pub trials: DataFrame,
    /// A row for each arm, at the horizon.
    pub arms: DataFrame,
    /// A row for each cell.
    pub summary: DataFrame,
    /// A row for each arm of each trial, where the spec asks for it.
    pub detail: Option<DataFrame>,
    /// For each cell, the fast paths that any of its trials took.
    pub fast_paths: Vec<BTreeSet<FastPath>>,
}

impl Tables {
    /// The spec, resolved.
    pub fn study(&self) -> &Study {
        &self.study
    }

    /// One table. [`Table::Detail`] has no columns unless the spec asks for it.
    pub fn get(&self, table: Table) -> &Columns {
        &self.tables[table as usize]
    }

    /// For each cell, the fast paths that any of its trials took.
    pub fn fast_paths(&self) -> &[BTreeSet<FastPath>] {
        &self.fast_paths
    }
}

impl Runner {
    /// Runs the study in memory, and gives its tables as plain columns.
    pub fn run_plain(&self, spec: &Spec) -> Result<Tables> {
        let study = spec.resolve()?;
        let workers = self.workers(&study, Destination::Memory)?;
        let (completed, listener) = workers.with_nulls(&study, Wanted::ThresholdsAndRates, &self.listener)?;
        let mut work = Work::new(&completed);
        work.simulate(&workers, Shard::WHOLE, None, &listener)?;
        let (mut tables, mut fast_paths) = (Table::ALL.map(|_| Columns::default()), Vec::new());
        for cell in 0..study.cells.len() {
            let totals = work.merge(cell, &mut |table, rows| {
                tables[table as usize].append(rows);
                self.listener.progress(1.0)
            })?;
            fast_paths.push(totals.fast_paths);
        }
        drop(work);
        Ok(Tables { study, tables, fast_paths })
    }

    /// Runs the study in memory.
    #[cfg(feature = "polars")]
    pub fn run(&self, spec: &Spec) -> Result<Results> {
        let Tables { study, tables, fast_paths } = self.run_plain(spec)?;
        let [curves, pulls, trials, arms, summary, detail] = tables.map(Columns::into_frame);
        let detail = study.detail.then_some(detail?);
        Ok(Results {
            study,
            curves: curves?,
            pulls: pulls?,
            trials: trials?,
            arms: arms?,
            summary: summary?,
            detail,
            fast_paths,
        })
    }
}

#[cfg(feature = "polars")]
impl Spec {
    /// Runs the study on every core. A [`Runner`] has more choices.
    pub fn run(&self) -> Result<Results> {
        Runner::new().run(self)
    }
}
