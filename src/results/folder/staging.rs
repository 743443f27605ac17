//! Writing a run's files beside the folder's own, which stay whole until the new ones are.

use super::Workspace;
use super::manifest::{MANIFEST_FILE, Manifest, run_id};
use super::previous::{Displaced, Previous};
use super::stored_study::study_hash;
use super::swap::{self, Swap};
use crate::error::{At, Result};
use crate::results::runner::{Listener, Workers};
use crate::results::tables::{RUN_KEY, Table, write_tables};
use crate::results::work::{EXTEND_FILE, ExtendWriter, Work};
use crate::spec::Study;
use itertools::chain;
use std::fs;
use std::path::{Path, PathBuf};

/// A larger study is in the manifest alone, or every reader of a table would have to parse it.
const MOST_METADATA_BYTES: usize = 8 << 20;

pub struct Staging<'a> {
    folder: &'a Path,
    study: &'a Study,
    study_hash: String,
    previous: Previous,
    overwrite: bool,
}

/// What became of the folder's earlier files.
pub struct Published {
    /// Where they went, if they were kept.
    pub earlier: Option<PathBuf>,
    /// Their names, relative to the folder.
    pub displaced: Vec<String>,
}

impl<'a> Staging<'a> {
    /// Comes before the simulation, so that a folder which cannot take the results is refused at once.
    pub fn begin(workspace: &'a Workspace, study: &'a Study, overwrite: bool) -> Result<Self> {
        swap::recover(&workspace.folder)?;
        Self::check(workspace, study, overwrite)
    }

    /// Refuses a folder that could not take the study's results, and changes nothing.
    pub fn check(workspace: &'a Workspace, study: &'a Study, overwrite: bool) -> Result<Self> {
        let (folder, study_hash) = (&*workspace.folder, study_hash(study));
        let check = || {
            let previous = Previous::read(folder, study, &run_id(&study_hash))?;
            let staging = Self { folder, study, study_hash, previous, overwrite };
            staging.plan()?.check(folder).map(|()| staging)
        };
        check().inspect_err(|_| workspace.tidy())
    }

    pub fn publish(self, work: Work, workers: &Workers, listener: &Listener) -> Result<Published> {
        let staging = swap::staging_path(self.folder);
        // The user may have edited a file while the run went on.
        let planned = self.write(&staging, work, workers, listener).and_then(|()| self.plan());
        // A full disk gets its space back.
        let swap = planned.and_then(|swap| swap.check(self.folder).map(|()| swap));
        let swap = swap.inspect_err(|_| drop(fs::remove_dir_all(&staging)))?;
        swap.commit(self.folder)?;
        let earlier = swap.earlier.map(|number| swap::earlier_path(self.folder, number));
        Ok(Published { earlier, displaced: swap.old })
    }

    fn plan(&self) -> Result<Swap> {
        let Displaced { files: old, are_kept } =
            self.previous.displaced(self.folder, self.study, self.overwrite)?;
        let is_free = |&number: &u32| swap::earlier_path(self.folder, number).symlink_metadata().is_err();
        let tables = Table::of(self.study).map(Table::file);
        let new =
            chain!(super::inputs::names(self.study), tables, [EXTEND_FILE, MANIFEST_FILE].map(String::from));
        Ok(Swap { old, earlier: (1..).find(is_free).filter(|_| are_kept), new: new.collect() })
    }

    fn write(&self, staging: &Path, mut work: Work, workers: &Workers, listener: &Listener) -> Result<()> {
        fs::create_dir(staging).at(staging)?;
        let mut manifest = Manifest::new(self.study, self.study_hash.clone(), staging)?;
        let study_json = Some(serde_json::to_string(self.study).at(staging)?);
        let study_json = study_json.filter(|json| json.len() <= MOST_METADATA_BYTES);
        let study_json = study_json.map(|json| ("regret.study".into(), json));
        let metadata = Vec::from_iter(chain!([(RUN_KEY.into(), manifest.run.clone())], study_json));

        let mut totals = ExtendWriter::create(staging)?;
        manifest.values = write_tables(staging, &metadata, &workers.pool, |sink| {
            let mut unless_cancelled = |table, rows| listener.progress(1.0).and_then(|()| sink(table, rows));
            (0..self.study.cells.len())
                .try_for_each(|cell| totals.add(&work.merge(cell, &mut unless_cancelled)?))
        })?;
        totals.finish(self.study)?;
        manifest.write(&staging.join(MANIFEST_FILE))
    }
}
