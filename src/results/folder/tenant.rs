//! What a folder holds before a run: which files are ours, and whether the run would lose any results.

use super::inputs::is_input;
use super::manifest::{MANIFEST_FILE, Manifest};
use super::report::{REPORT_FILE, figures};
use crate::engine;
use crate::error::{Error, Result};
use crate::results::tables::{Reader, Table};
use crate::results::work::{EXTEND_FILE, Key};
use crate::spec::Study;
use std::collections::HashSet;
use std::path::Path;

/// The earlier run in a folder.
#[derive(Default)]
pub struct Tenant {
    /// Its files, relative to the folder, with the manifest last.
    pub files: Vec<String>,
    /// Whether it has results that the new run will not.
    pub has_more: bool,
}

impl Tenant {
    /// Refuses a folder where the run would replace a file that is not ours.
    pub fn find(folder: &Path, study: &Study) -> Result<Self> {
        let manifest_path = folder.join(MANIFEST_FILE);
        let manifest = match Manifest::read(&manifest_path) {
            Err(error) if Manifest::is_newer(&manifest_path) => return Err(error),
            other => other.ok(),
        };
        let exists = |name: &String| folder.join(name).symlink_metadata().is_ok();
        let run_of =
            |table: Table| Some(Reader::open(folder.join(table.file())).ok()?.run().map(String::from));
        let runs = Table::ALL.map(run_of);
        let is_ours = manifest.is_some() || runs.iter().flatten().any(Option::is_some);

        // Without `detail`, a file of that name is ours only if it says so.
        let listed =
            |table| manifest.as_ref().is_some_and(|old| Table::of(&old.study).any(|other| other == table));
        let our_tables = Table::ALL
            .into_iter()
            .filter(|&table| listed(table) || matches!(runs[table as usize], Some(Some(_))));
        let mut files: Vec<_> = our_tables.clone().map(Table::file).collect();
        if is_ours {
            let inputs = manifest.iter().flat_map(|manifest| &manifest.inputs);
            files.extend(inputs.filter(|name| is_input(name)).cloned());
            files.extend(figures(folder));
            files.extend([EXTEND_FILE, REPORT_FILE, MANIFEST_FILE].map(String::from));
        }
        files.retain(exists);

        let mut written = Table::of(study)
            .map(Table::file)
            .chain([EXTEND_FILE, REPORT_FILE, MANIFEST_FILE].map(String::from));
        if let Some(name) = written.find(|name| exists(name) && !files.contains(name)) {
            let path = folder.join(name);
            return Err(Error::Input(format!(
                "{} is not one of regret's files: move it, or choose another folder",
                path.display()
            )));
        }
        let has_more = manifest.as_ref().map_or(is_ours, |old| {
            let is_stray =
                |table| runs[table as usize].as_ref().is_some_and(|run| run.as_ref() != Some(&old.run));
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
