//! A results folder: reading one, and replacing its contents safely.

mod formats;
mod frozen;
mod inputs;
mod manifest;
mod previous;
mod report;
mod run;
mod staging;
mod stored_study;
mod swap;
mod verify;
mod workspace;

pub use frozen::{freeze, frozen_path, thaw};
pub use run::Completed;
use staging::Staging;
pub use workspace::{Lock, Workspace};

use super::tables::{Columns, Digest, Reader, Table};
use crate::engine;
use crate::error::{Error, Result};
use crate::spec::Study;
use manifest::{MANIFEST_FILE, Manifest};
use polars::prelude::DataFrame;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// A results folder whose tables are all from the run that its manifest describes.
pub struct Folder {
    path: PathBuf,
    manifest: Manifest,
    tables: BTreeMap<Table, OpenTable>,
}

struct OpenTable {
    reader: Reader,
    /// Each cell's first row, and then the number of rows.
    starts: Vec<usize>,
}

impl Folder {
    /// Opens the folder at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let folder = Self::open_edited(path.as_ref())?;
        match folder.tables.iter().find(|(_, opened)| opened.reader.run().is_none()) {
            Some((&table, _)) => Err(needs_repair(&folder.path, table, "was written by another program")),
            None => Ok(folder),
        }
    }

    /// Also accepts tables that another program has rewritten, so that their values can be compared.
    pub(crate) fn open_edited(path: &Path) -> Result<Self> {
        if swap::is_pending(path) {
            let problem = "is part way from one run's tables to another's: run the study again to repair it";
            return Err(Error::Failed(format!("{} {problem}", path.display())));
        }
        if !path.join(MANIFEST_FILE).is_file() {
            let hint = if Workspace::is_in(path) {
                ". A run there is unfinished: `regret run` completes it"
            } else {
                ""
            };
            return Err(Error::Input(format!(
                "{} is not a results folder: it has no {MANIFEST_FILE}{hint}",
                path.display()
            )));
        }
        let manifest = Manifest::read(&path.join(MANIFEST_FILE))?;
        let tables =
            Table::of(&manifest.study).map(|table| Ok((table, OpenTable::open(path, table, &manifest)?)));
        Ok(Self { path: path.into(), tables: tables.collect::<Result<_>>()?, manifest })
    }

    /// Where the folder is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The study that the tables are from, without the data of its tables and logs.
    pub fn study(&self) -> &Study {
        &self.manifest.study
    }

    /// The version of the engine that ran the study.
    pub fn engine_version(&self) -> u32 {
        self.manifest.engine_version
    }

    /// The version of the folder's layout, which decides the columns that its tables have.
    pub fn format_version(&self) -> u32 {
        self.manifest.format_version
    }

    /// A whole table, checked against the hash of its values.
    pub fn read(&self, table: Table) -> Result<DataFrame> {
        let mut all = DataFrame::empty();
        self.scan(table, |frame, _| Ok(all.vstack_mut_owned(frame).map(drop)?))?;
        Ok(all)
    }

    /// The rows of one cell, counted from 0 in the order of the summary.
    pub fn read_cell(&self, table: Table, cell: usize) -> Result<DataFrame> {
        self.opened(table)?.reader.rows(self.rows(table, cell)?)
    }

    /// One column of the rows of one cell.
    pub fn read_column(&self, table: Table, cell: usize, name: &str) -> Result<DataFrame> {
        self.opened(table)?.reader.column(self.rows(table, cell)?, name)
    }

    /// Gives `take` a whole table in both its forms, a few rows at a time, and then checks the hash of its values.
    pub(crate) fn scan(
        &self,
        table: Table,
        mut take: impl FnMut(DataFrame, Columns) -> Result<()>,
    ) -> Result<()> {
        let (reader, mut digest) = (&self.opened(table)?.reader, Digest::default());
        for frame in reader.chunks(0..reader.height()) {
            let frame = frame?;
            let columns = Columns::from_frame(&frame)?;
            digest.add(&columns);
            take(frame, columns)?;
        }
        if self.manifest.values.get(table.name()) != Some(&digest.finish()) {
            let problem = "does not have the values whose hash is in the manifest";
            return Err(needs_repair(&self.path, table, problem));
        }
        Ok(())
    }

    /// Some rows of one cell, counted from its first.
    pub(crate) fn read_within(&self, table: Table, cell: usize, rows: Range<usize>) -> Result<Columns> {
        let start = self.rows(table, cell)?.start;
        Columns::from_frame(&self.opened(table)?.reader.rows(start + rows.start..start + rows.end)?)
    }

    /// Whether the tables have this column, with the meaning that it has in this release.
    pub(crate) fn has_column(&self, name: &str) -> bool {
        formats::has_column(self.format_version(), name)
    }

    /// Says which release gives the folder's values, for a folder from another engine.
    pub(crate) fn other_engine(&self) -> Option<String> {
        let (path, theirs, ours) = (self.path.display(), self.engine_version(), engine::VERSION);
        let release = self.manifest.build.version.escape_debug();
        (theirs != ours).then(|| {
            format!("{path} is from engine version {theirs}, and this is version {ours}: regret {release} reproduces it")
        })
    }

    /// The study with its data. An earlier engine's values may have moved, and a later engine's cannot be run.
    pub(crate) fn runnable_study(&self) -> Result<Study> {
        if let Some(message) = self.other_engine().filter(|_| self.engine_version() > engine::VERSION) {
            return Err(Error::Failed(message));
        }
        let mut study = self.study().clone();
        inputs::load(&mut study, &self.path)?;
        Ok(study)
    }

    /// Keeps runs out of the folder, provided that none has replaced its tables since it was opened.
    pub(crate) fn lock(&self) -> Result<Lock> {
        let lock = Lock::shared(&self.path)?;
        if Reader::open(self.path.join(Table::Summary.file()))?.run() != Some(&self.manifest.run) {
            return Err(Error::Failed(format!(
                "{} has been run again since it was opened",
                self.path.display()
            )));
        }
        Ok(lock)
    }

    /// Checks every table's values against the manifest's hashes.
    pub(crate) fn check_hashes(&self) -> Result<()> {
        self.tables.keys().try_for_each(|&table| self.scan(table, |_, _| Ok(())))
    }

    fn rows(&self, table: Table, cell: usize) -> Result<Range<usize>> {
        match self.opened(table)?.starts.get(cell..).unwrap_or_default() {
            &[start, end, ..] => Ok(start..end),
            _ => Err(self.study().no_such_cell(cell)),
        }
    }

    fn opened(&self, table: Table) -> Result<&OpenTable> {
        self.tables.get(&table).ok_or_else(|| {
            Error::Input(format!(
                "{} has no {}: set `detail = true` in the spec",
                self.path.display(),
                table.file()
            ))
        })
    }
}

impl fmt::Debug for Folder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Folder").field("path", &self.path).finish_non_exhaustive()
    }
}

impl OpenTable {
    fn open(folder: &Path, table: Table, manifest: &Manifest) -> Result<Self> {
        let path = folder.join(table.file());
        if !path.exists() {
            return Err(needs_repair(folder, table, "is missing"));
        }
        let reader = Reader::open(path)?;
        if !reader.is_sound() {
            return Err(needs_repair(folder, table, "is damaged"));
        }
        if reader.run().is_some_and(|run| run != manifest.run) {
            return Err(needs_repair(folder, table, "is from another run than the manifest"));
        }
        let (mut starts, mut height) = (vec![0], 0);
        for cell in &manifest.study.cells {
            height += table.height(&manifest.study, cell);
            starts.push(height);
        }
        if height != reader.height() {
            return Err(needs_repair(folder, table, &format!("has {} rows, not {height}", reader.height())));
        }
        Ok(Self { reader, starts })
    }
}

fn needs_repair(folder: &Path, table: Table, problem: &str) -> Error {
    Error::Failed(format!(
        "{} {problem}: run the study again to repair it",
        folder.join(table.file()).display()
    ))
}
