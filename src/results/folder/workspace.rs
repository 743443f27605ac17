//! A results folder's lock, and its `.work/` folder for unfinished work.

use crate::error::{At, Error, Result};
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

pub(super) const WORK_FOLDER: &str = ".work";
/// This file is never removed. If it were, two runs could each lock a file of this name.
const LOCK_FILE: &str = ".lock";

/// The system releases the lock when this is dropped or the process dies.
pub struct Lock {
    _file: File,
}

pub struct Workspace {
    pub(super) folder: PathBuf,
    path: PathBuf,
    pub lock: Lock,
}

impl Lock {
    /// Keeps runs out of the folder, but not shards or other reports.
    pub fn shared(folder: &Path) -> Result<Self> {
        Self::take(folder, File::try_lock_shared)
    }

    fn take(folder: &Path, try_lock: fn(&File) -> Result<(), TryLockError>) -> Result<Self> {
        fs::create_dir_all(folder).map_err(unwritable(folder))?;
        let path = folder.join(LOCK_FILE);
        let file =
            File::options().read(true).append(true).create(true).open(&path).map_err(unwritable(folder))?;
        match try_lock(&file) {
            Ok(()) => Ok(Self { _file: file }),
            Err(TryLockError::Error(error)) => Err(error).at(&path),
            Err(TryLockError::WouldBlock) => {
                let problem = "is busy: another run is working there. Wait for it, or choose another folder";
                Err(Error::Failed(format!("{} {problem}", folder.display())))
            }
        }
    }
}

impl Workspace {
    /// For a run that replaces the tables.
    pub fn exclusive(folder: &Path) -> Result<Self> {
        Self::new(folder, Lock::take(folder, File::try_lock)?)
    }

    /// For shards, which only add journals.
    pub fn shared(folder: &Path) -> Result<Self> {
        Self::new(folder, Lock::shared(folder)?)
    }

    fn new(folder: &Path, lock: Lock) -> Result<Self> {
        // Proves that files can be made, before any work is done.
        let path = folder.join(WORK_FOLDER);
        fs::create_dir_all(&path).and_then(|()| tempfile::tempfile_in(&path)).map_err(unwritable(&path))?;
        Ok(Self { folder: folder.into(), path, lock })
    }

    pub fn is_in(folder: &Path) -> bool {
        folder.join(WORK_FOLDER).is_dir()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Removes the place for work, if nothing is left in it.
    pub fn tidy(&self) {
        let _ = fs::remove_dir(&self.path);
    }
}

fn unwritable(folder: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::Input(format!("cannot write to {}: {error}", folder.display()))
}
