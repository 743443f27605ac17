//! What a folder holds before a run: which files are ours, and whether the run would lose any results.

use super::inputs::is_input;
use super::manifest::{MANIFEST_FILE, Manifest, Unusable};
use super::report::{REPORT_FILE, figures};
use crate::engine;
use crate::error::{Error, Result};
use crate::results::tables::{Reader, Table};
use crate::results::work::{EXTEND_FILE, Key};
use crate::spec::Study;
use itertools::Itertools;
use std::collections::{HashMap, HashSet};
use std::path::Path;

/// What every folder has besides its tables, with the manifest last.
const FIXED_FILES: [&str; 3] = [EXTEND_FILE, REPORT_FILE, MANIFEST_FILE];

/// The earlier run in a folder.
pub struct Tenant {
    /// Its files, relative to the folder, with the manifest last.
    pub files: Vec<String>,
    /// Whether it has results that the new run will not.
    pub has_more: bool,
}

impl Tenant {
    /// Refuses a folder where the run would replace a file that is not ours.
    pub fn find(folder: &Path, study: &Study) -> Result<Self> {
        let manifest = match Manifest::read(&folder.join(MANIFEST_FILE)) {
            Err(Unusable::Newer(error)) => return Err(error),
            other => other.ok(),
        };
        // For each table that can be read, the run that wrote it, unless another program did.
        let run_of = |table: Table| {
            let reader = Reader::open(folder.join(table.file())).ok()?;
            Some((table, reader.run().map(String::from)))
        };
        let runs: HashMap<Table, Option<String>> = Table::ALL.into_iter().filter_map(run_of).collect();
        let is_ours = manifest.is_some() || runs.values().any(Option::is_some);

        // A table that the manifest does not list is ours only if it says so.
        let is_listed = |table| manifest.as_ref().is_some_and(|old| Table::of(&old.study).contains(&table));
        let is_signed = |table| runs.get(&table).is_some_and(Option::is_some);
        let our_tables = Table::ALL.into_iter().filter(|&table| is_listed(table) || is_signed(table));
        let mut files: Vec<_> = our_tables.clone().map(Table::file).collect();
        if is_ours {
            let inputs = manifest.iter().flat_map(|manifest| &manifest.inputs);
            files.extend(inputs.filter(|name| is_input(name)).cloned());
            files.extend(figures(folder));
            files.extend(FIXED_FILES.map(String::from));
        }
        let exists = |name: &String| folder.join(name).symlink_metadata().is_ok();
        files.retain(exists);

        let mut written = Table::of(study).map(Table::file).chain(FIXED_FILES.map(String::from));
        if let Some(name) = written.find(|name| exists(name) && !files.contains(name)) {
            let problem = "is not one of regret's files: move it, or choose another folder";
            return Err(Error::Input(format!("{} {problem}", folder.join(name).display())));
        }
        let has_more = manifest.as_ref().map_or(is_ours, |old| {
            let is_stray = |table| runs.get(&table).is_some_and(|run| run.as_ref() != Some(&old.run));
            our_tables.clone().any(is_stray) || !is_contained(old, study)
        });
        Ok(Self { files, has_more })
    }
}

/// Whether `study` has every trial of the earlier run, under whatever names.
fn is_contained(earlier: &Manifest, study: &Study) -> bool {
    let keys: HashSet<_> = study.cells.iter().filter_map(|cell| Key::of(study, cell)).collect();
    let old = &earlier.study;
    earlier.engine_version == engine::VERSION
        && old.trials <= study.trials
        && old.cells.iter().all(|cell| Key::of(old, cell).is_some_and(|key| keys.contains(&key)))
}
