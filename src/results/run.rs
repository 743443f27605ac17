//! A run that is over, wherever its tables are.

use super::tables::Table;
use super::{Folder, Results};
use crate::error::{Error, Result};
use crate::spec::Study;
use polars::prelude::DataFrame;
use std::path::Path;

/// A finished run: a [`Folder`], or [`Results`] in memory. Reports, comparisons and replays read either.
pub trait Run {
    /// The study that was run.
    fn study(&self) -> &Study;

    /// A whole table.
    fn read(&self, table: Table) -> Result<DataFrame>;

    /// One column of the rows of one cell. Cells count from 0, in the order of the summary.
    fn read_column(&self, table: Table, cell: usize, name: &str) -> Result<DataFrame>;

    /// Its folder, unless it is in memory.
    fn folder(&self) -> Option<&Folder>;
}

impl dyn Run + '_ {
    /// Its folder, or else its name.
    pub(crate) fn path(&self) -> &Path {
        self.folder().map_or(self.study().name.as_ref(), Folder::path)
    }

    /// Whether the tables have this column, with the meaning that it has in this release.
    pub(crate) fn has_column(&self, name: &str) -> bool {
        self.folder().is_none_or(|folder| folder.has_column(name))
    }
}

impl Run for Folder {
    fn study(&self) -> &Study {
        self.study()
    }

    fn read(&self, table: Table) -> Result<DataFrame> {
        self.read(table)
    }

    fn read_column(&self, table: Table, cell: usize, name: &str) -> Result<DataFrame> {
        self.read_column(table, cell, name)
    }

    fn folder(&self) -> Option<&Folder> {
        Some(self)
    }
}

impl Results {
    fn table(&self, table: Table) -> Result<&DataFrame> {
        let tables = [&self.curves, &self.pulls, &self.trials, &self.arms, &self.summary];
        let found = tables.get(table as usize).copied().or(self.detail.as_ref());
        found.ok_or_else(|| {
            Error::Input("these results have no detail: set `detail = true` in the spec".into())
        })
    }
}

impl Run for Results {
    fn study(&self) -> &Study {
        &self.study
    }

    fn read(&self, table: Table) -> Result<DataFrame> {
        self.table(table).cloned()
    }

    fn read_column(&self, table: Table, cell: usize, name: &str) -> Result<DataFrame> {
        let mut heights = self.study.cells.iter().map(|cell| table.height(&self.study, cell));
        let start: usize = heights.by_ref().take(cell).sum();
        let height = heights.next().ok_or_else(|| self.study.no_such_cell(cell))?;
        Ok(self.table(table)?.select([name])?.slice(start as i64, height))
    }

    fn folder(&self) -> Option<&Folder> {
        None
    }
}

/// So that one list can hold both kinds.
impl<R: Run + ?Sized> Run for &R {
    fn study(&self) -> &Study {
        R::study(self)
    }

    fn read(&self, table: Table) -> Result<DataFrame> {
        R::read(self, table)
    }

    fn read_column(&self, table: Table, cell: usize, name: &str) -> Result<DataFrame> {
        R::read_column(self, table, cell, name)
    }

    fn folder(&self) -> Option<&Folder> {
        R::folder(self)
    }
}
