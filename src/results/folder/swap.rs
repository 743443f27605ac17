//! Putting a staged run in the place of the earlier one.
//!
//! Several renames cannot be made at once. So they are written down first, and each is safe to
//! repeat: whichever run comes next finishes them.

use super::replace::write_json;
use super::workspace::WORK_FOLDER;
use crate::error::{At, Result};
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
        swap.carry_out(folder)?;
    }
    remove(&staging_path(folder))
}

impl Swap {
    pub fn commit(&self, folder: &Path) -> Result<()> {
        write_json(&staging_path(folder).join(PLAN_FILE), self)?;
        recover(folder)
    }

    fn carry_out(&self, folder: &Path) -> Result<()> {
        for name in self.old.iter().filter(|name| is_inside(name)) {
            match self.earlier.map(|number| earlier_path(folder, number).join(name)) {
                // If it is there already, then the file of that name here is the new one.
                Some(kept) if kept.exists() => {}
                Some(kept) => rename(&folder.join(name), &kept)?,
                None if self.new.contains(name) => {}
                None => remove(&folder.join(name))?,
            }
        }
        let mut new = self.new.iter().filter(|name| is_inside(name));
        new.try_for_each(|name| rename(&staging_path(folder).join(name), &folder.join(name)))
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
