//! The right to work in a folder, and the place for work that is not finished.

use crate::error::{At, Error, Result};
use crate::results::work::Journal;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

pub(super) const WORK_FOLDER: &str = ".work";
/// This stays: if it were removed, two runs could each lock a file of this name.
const LOCK_FILE: &str = ".lock";

/// The system releases the lock when this is dropped or the process dies.
pub struct Workspace {
    pub(super) folder: PathBuf,
    path: PathBuf,
    _lock: File,
}

impl Workspace {
    /// For a run that replaces the tables.
    pub fn alone(folder: &Path) -> Result<Self> {
        Self::lock(folder, File::try_lock)
    }

    /// For shards, which only add journals.
    pub fn shared(folder: &Path) -> Result<Self> {
        Self::lock(folder, File::try_lock_shared)
    }

    fn lock(folder: &Path, try_lock: fn(&File) -> Result<(), TryLockError>) -> Result<Self> {
        let unwritable = |error| Error::Input(format!("cannot write to {}: {error}", folder.display()));
        fs::create_dir_all(folder).map_err(unwritable)?;
        let lock_path = folder.join(LOCK_FILE);
        let lock =
            File::options().read(true).append(true).create(true).open(&lock_path).map_err(unwritable)?;
        match try_lock(&lock) {
            Ok(()) => {}
            Err(TryLockError::Error(error)) => return Err(error).at(&lock_path),
            Err(TryLockError::WouldBlock) => {
                let problem = "is busy: another run is working there. Wait for it, or choose another folder";
                return Err(Error::Failed(format!("{} {problem}", folder.display())));
            }
        }
        // Proves that files can be made, before any work is done.
        let path = folder.join(WORK_FOLDER);
        fs::create_dir_all(&path).and_then(|()| tempfile::tempfile_in(&path)).map_err(unwritable)?;
        Ok(Self { folder: folder.into(), path, _lock: lock })
    }

    pub fn is_in(folder: &Path) -> bool {
        folder.join(WORK_FOLDER).is_dir()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Removes every journal but those `kept`.
    pub fn tidy(&self, kept: &[PathBuf]) -> Result<()> {
        for journal in Journal::list(&self.path)?.iter().filter(|journal| !kept.contains(journal)) {
            fs::remove_file(journal).at(journal)?;
        }
        // This fails, as it should, if anything is left inside.
        let _ = fs::remove_dir(&self.path);
        Ok(())
    }
}
