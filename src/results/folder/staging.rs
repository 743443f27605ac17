//! Writing a run's files beside the folder's own, which stay whole until the new ones are.

use super::Workspace;
use super::manifest::{MANIFEST_FILE, Manifest};
use super::swap::{self, Swap};
use super::tenant::Tenant;
use crate::error::{At, Result};
use crate::results::runner::Machine;
use crate::results::tables::{RUN_KEY, Table, write_tables};
use crate::results::work::{EXTEND_FILE, ExtendWriter, Work};
use crate::spec::Study;
use itertools::chain;
use std::fs;
use std::path::{Path, PathBuf};

pub struct Staging<'a> {
    folder: &'a Path,
    study: &'a Study,
    old: Vec<String>,
    keep_old: bool,
}

impl<'a> Staging<'a> {
    /// Comes before the simulation, so that a folder which cannot take the results is refused at once.
    pub fn begin(workspace: &'a Workspace, study: &'a Study, overwrite: bool) -> Result<Self> {
        let folder = &workspace.folder;
        swap::recover(folder)?;
        // A folder that is refused is left without an empty `.work`.
        let tenant = Tenant::find(folder, study).inspect_err(|_| drop(fs::remove_dir(workspace.path())))?;
        Ok(Self { folder, study, old: tenant.files, keep_old: tenant.has_more && !overwrite })
    }

    /// Returns where the earlier results went, if they were kept.
    pub fn publish(self, work: Work, machine: &Machine) -> Result<Option<PathBuf>> {
        let staging = swap::staging_path(self.folder);
        // A full disk gets its space back.
        let new = self.write(&staging, work, machine).inspect_err(|_| drop(fs::remove_dir_all(&staging)))?;
        let is_free = |&number: &u32| !swap::earlier_path(self.folder, number).exists();
        let earlier = (1..).find(is_free).filter(|_| self.keep_old);
        Swap { old: self.old, earlier, new }.commit(self.folder)?;
        Ok(earlier.map(|number| swap::earlier_path(self.folder, number)))
    }

    /// Returns the names of the files.
    fn write(&self, staging: &Path, mut work: Work, machine: &Machine) -> Result<Vec<String>> {
        fs::create_dir(staging).at(staging)?;
        let mut manifest = Manifest::new(self.study, staging)?;
        let study_json = serde_json::to_string(self.study).at(staging)?;
        let metadata = [(RUN_KEY.into(), manifest.run.clone()), ("regret.study".into(), study_json)];

        let mut tallies = ExtendWriter::create(staging)?;
        manifest.values = write_tables(staging, &metadata, &machine.pool, |sink| {
            (0..self.study.cells.len()).try_for_each(|cell| tallies.add(&work.merge(cell, sink)?))
        })?;
        tallies.finish(self.study)?;
        manifest.write(staging)?;

        let tables = Table::of(self.study).map(Table::file);
        Ok(chain!(manifest.inputs, tables, [EXTEND_FILE, MANIFEST_FILE].map(String::from)).collect())
    }
}
