//! What a folder holds before a run: which files the run takes the place of, and whether they must be kept.

use super::inputs::is_input;
use super::manifest::{MANIFEST_FILE, Manifest, Unusable};
use super::report::{FIGURE_LIST, REPORT_FILE, figures};
use crate::engine;
use crate::error::{Error, Result};
use crate::results::files::{FileKind, Owner, owner};
use crate::results::tables::Table;
use crate::results::work::{CellHash, EXTEND_FILE};
use crate::spec::Study;
use itertools::{Itertools, chain};
use std::collections::HashSet;
use std::path::Path;

/// The run that a folder holds, as far as the next one needs to know it.
pub struct Previous {
    run: Option<String>,
    tables: Vec<Table>,
    inputs: Vec<String>,
    /// Whether the next run has every one of its trials.
    is_contained: bool,
    /// Whether the next run has the same study too, so that the report and its figures still hold.
    is_repeated: bool,
}

/// The files that a run takes the place of, relative to the folder, with the manifest last.
pub struct Displaced {
    pub files: Vec<String>,
    /// Whether they move to `earlier/`. Otherwise the new run has all that they have, or was told to drop them.
    pub are_kept: bool,
}

impl Previous {
    /// `run` is the id that the new run, of `study`, will have in its manifest.
    pub fn read(folder: &Path, study: &Study, run: &str) -> Result<Self> {
        let manifest = match Manifest::read(&folder.join(MANIFEST_FILE)) {
            Err(Unusable::Newer(error)) => return Err(error),
            other => other.ok(),
        };
        let is_contained = manifest.as_ref().is_some_and(|old| is_contained(old, study));
        Ok(Self {
            tables: manifest.iter().flat_map(|old| Table::of(&old.study)).collect(),
            inputs: manifest
                .iter()
                .flat_map(|old| &old.inputs)
                .filter(|name| is_input(name))
                .cloned()
                .collect(),
            is_repeated: is_contained && manifest.as_ref().is_some_and(|old| old.run == run),
            is_contained,
            run: manifest.map(|old| old.run),
        })
    }

    /// Looks at the files as they are now. Refuses a folder where the run would replace one of the user's.
    pub fn displaced(&self, folder: &Path, study: &Study, overwrite: bool) -> Result<Displaced> {
        let owned = |name: &str, kind| (name.to_owned(), owner(&folder.join(name), kind));
        let table = |table: Table| {
            let run = self.run.as_deref().filter(|_| self.tables.contains(&table));
            let (name, owner) = owned(&table.file(), FileKind::Table { run });
            // A table of the user's is in the way only if the run writes one of that name.
            (owner != Owner::User || Table::of(study).contains(&table)).then_some((name, owner))
        };
        let tables = Table::ALL.into_iter().filter_map(table).collect_vec();
        let has_run = self.run.is_some() || tables.iter().any(|(_, owner)| *owner == Owner::MaybeEdited);
        // A user's file could be named `extend.bin` or `manifest.json`. So those two count as regret's own
        // only if the folder holds a run. `FileKind::Spec` marks a file as the user's.
        let beside_run = if has_run { FileKind::Internal } else { FileKind::Spec };
        let report = owned(REPORT_FILE, FileKind::Report);
        let is_intact = !chain!(&tables, [&report]).any(|(_, owner)| *owner == Owner::MaybeEdited);
        let drawn = match self.is_repeated && is_intact {
            true => Vec::from_iter(Some(report).filter(|report| report.1 == Owner::User)),
            false => chain!(figures(folder), [owned(FIGURE_LIST, FileKind::Internal), report]).collect(),
        };
        let inputs = self.inputs.iter().map(|name| owned(name, FileKind::Internal));
        let last = [EXTEND_FILE, MANIFEST_FILE].map(|name| owned(name, beside_run));
        let mut files = chain!(tables, inputs, drawn, last).collect_vec();
        files.retain(|(_, owner)| *owner != Owner::Nobody);

        if let Some((name, _)) = files.iter().find(|(_, owner)| *owner == Owner::User) {
            let problem = "is not one of regret's files: move it, or choose another folder";
            return Err(Error::Input(format!("{} {problem}", folder.join(name).display())));
        }
        // Every run draws SVG. Figures in any other format were asked for, and may be in a paper.
        let is_asked_for =
            |name: &str| name.starts_with("figures/") && name != FIGURE_LIST && !name.ends_with(".svg");
        let has_more = (has_run && !self.is_contained) || files.iter().any(|(name, _)| is_asked_for(name));
        let are_kept =
            (has_more && !overwrite) || files.iter().any(|(_, owner)| *owner == Owner::MaybeEdited);
        Ok(Displaced { files: files.into_iter().map(|(name, _)| name).collect(), are_kept })
    }
}

/// Whether `study` has every trial of the earlier run, under whatever names.
fn is_contained(earlier: &Manifest, study: &Study) -> bool {
    let keys: HashSet<_> = study.cells.iter().filter_map(|cell| CellHash::of(study, cell)).collect();
    let old = &earlier.study;
    earlier.engine_version == engine::VERSION
        && old.trials <= study.trials
        && old.cells.iter().all(|cell| CellHash::of(old, cell).is_some_and(|key| keys.contains(&key)))
}
