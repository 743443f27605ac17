//! Putting a staged run in the place of the earlier one.
//!
//! Several renames cannot be made at once. So they are written down first, and each is safe to
//! repeat: whichever run comes next finishes them.

use super::workspace::WORK_FOLDER;
use crate::error::{At, Error, Result};
use crate::results::disk::sync_folder;
use crate::results::files::{self, FileKind};
use itertools::{Itertools, chain};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Component, Path, PathBuf};

const PLAN_FILE: &str = "swap.json";

/// The paths are relative to the results folder.
#[derive(Serialize, Deserialize)]
pub struct Swap {
    pub old: Vec<String>,
    /// The number under `earlier/` that the old files move to, unless they are dropped.
    pub earlier: Option<u32>,
    /// The staged files, with the manifest last.
    pub new: Vec<String>,
}

pub fn staging_path(folder: &Path) -> PathBuf {
    folder.join(WORK_FOLDER).join("staging")
}

pub fn earlier_path(folder: &Path, number: u32) -> PathBuf {
    folder.join("earlier").join(number.to_string())
}

pub fn is_pending(folder: &Path) -> bool {
    staging_path(folder).join(PLAN_FILE).exists()
}

/// Finishes a swap that was interrupted, and clears what an interrupted run had staged.
pub fn recover(folder: &Path) -> Result<()> {
    let plan = staging_path(folder).join(PLAN_FILE);
    if plan.exists() {
        let swap: Swap = serde_json::from_slice(&fs::read(&plan).at(&plan)?).at(&plan)?;
        swap.check(folder)?;
        swap.carry_out(folder)?;
    }
    remove(&staging_path(folder))
}

impl Swap {
    /// Checks that the swap can finish, by renaming a temporary file into each folder that it will use. A
    /// link to another file system, a file in a folder's place or a missing permission would stop the swap
    /// half way.
    pub fn check(&self, folder: &Path) -> Result<()> {
        let work = folder.join(WORK_FOLDER);
        let exists = |path: &&Path| path.symlink_metadata().is_ok();
        let folders = self.folders(folder);
        for target in folders.iter().filter_map(|path| path.ancestors().find(exists)).unique() {
            let probe = tempfile::NamedTempFile::new_in(&work).at(&work)?;
            let moved = target.join(probe.path().file_name().unwrap_or_default());
            fs::rename(&probe, &moved).and_then(|()| fs::remove_file(&moved)).map_err(|error| {
                Error::Input(format!(
                    "files cannot be moved from {} to {} ({error}): both must be folders on one file system that you can write to",
                    work.display(),
                    target.display()
                ))
            })?;
        }
        Ok(())
    }

    pub fn commit(&self, folder: &Path) -> Result<()> {
        let staging = staging_path(folder);
        // If file locks are local to each node of a cluster, a run on another node may have deleted the
        // staged files.
        for path in self.new.iter().map(|name| staging.join(name)) {
            fs::metadata(&path).at(&path)?;
        }
        files::write_json(&staging.join(PLAN_FILE), FileKind::Internal, self)?;
        // The plan and its files must outlast a power cut before anything moves.
        for path in [staging.join("inputs"), staging.clone(), folder.join(WORK_FOLDER)]
            .iter()
            .filter(|path| path.exists())
        {
            sync_folder(path).at(path)?;
        }
        self.carry_out(folder)?;
        remove(&staging)
    }

    /// The folders that files move into or out of, each followed by its ancestors up to `folder`.
    fn folders(&self, folder: &Path) -> Vec<PathBuf> {
        let earlier = self.earlier.map(|number| earlier_path(folder, number));
        let kept = earlier.iter().flat_map(|earlier| self.old.iter().map(|name| earlier.join(name)));
        let files = chain!(&self.old, &self.new).map(|name| folder.join(name)).chain(kept).collect_vec();
        let parents = files
            .iter()
            .flat_map(|file| file.ancestors().skip(1).take_while(|path| path.starts_with(folder)));
        parents.unique().map(PathBuf::from).collect()
    }

    fn carry_out(&self, folder: &Path) -> Result<()> {
        for name in self.old.iter().filter(|name| is_inside(name)) {
            match self.earlier.map(|number| earlier_path(folder, number).join(name)) {
                // The old file is already in `earlier/`, so a file of that name in `folder` is the new one.
                Some(kept) if kept.exists() => {}
                Some(kept) => rename(&folder.join(name), &kept)?,
                None if self.new.contains(name) => {}
                None => remove(&folder.join(name))?,
            }
        }
        let mut new = self.new.iter().filter(|name| is_inside(name));
        new.try_for_each(|name| rename(&staging_path(folder).join(name), &folder.join(name)))?;
        self.folders(folder)
            .iter()
            .filter(|path| path.exists())
            .try_for_each(|path| sync_folder(path).at(path))
    }
}

/// A plan may come from anyone, so the paths in it must not lead elsewhere.
fn is_inside(name: &str) -> bool {
    !name.is_empty() && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

/// Does nothing if it was done before.
fn rename(from: &Path, to: &Path) -> Result<()> {
    if !from.exists() {
        return Ok(());
    }
    fs::create_dir_all(to.parent().unwrap_or(to)).and_then(|()| fs::rename(from, to)).at(to)
}

fn remove(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).at(path),
        Ok(_) => fs::remove_file(path).at(path),
        Err(_) => Ok(()),
    }
}
