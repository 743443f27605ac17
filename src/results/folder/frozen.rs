//! A study stored with its data for jobs that start later, safe from edits to its spec.

use super::manifest::Manifest;
use super::stored_study::study_hash;
use super::{Staging, Workspace, inputs, swap};
use crate::error::{At, Error, Result};
use crate::spec::Study;
use std::fs;
use std::path::{Path, PathBuf};

const JOBS_FOLDER: &str = "slurm";

/// Where [`freeze`] puts the study, inside the results folder.
pub fn frozen_path(study: &Study, folder: &Path) -> PathBuf {
    folder.join(JOBS_FOLDER).join(format!("study-{}.json", &study_hash(study)[..16]))
}

/// Refuses now a folder that the jobs would refuse later.
pub fn freeze(study: &Study, folder: &Path, overwrite: bool) -> Result<()> {
    let workspace = Workspace::shared(folder)?;
    if !swap::is_pending(folder) {
        Staging::check(&workspace, study, overwrite)?;
    }
    let jobs = folder.join(JOBS_FOLDER);
    fs::create_dir_all(&jobs).at(&jobs)?;
    Manifest::new(study, study_hash(study), &jobs)?.write(&frozen_path(study, folder))
}

/// The study in a manifest or a frozen file, with its data.
pub fn thaw(path: &Path) -> Result<Study> {
    let mut study = Manifest::read(path)?.study;
    if let Some(cell) = study.cells.iter().find(|cell| cell.strategy.is_custom()) {
        let (path, label) = (path.display(), &cell.strategy_label.full);
        return Err(Error::Input(format!(
            "{path}: `{label}` is a program's own policy, which only that program can run"
        )));
    }
    inputs::load(&mut study, path.parent().unwrap_or(path))?;
    Ok(study)
}
