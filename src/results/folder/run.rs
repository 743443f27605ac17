//! Running a study into a folder.

use super::{Folder, Lock, Staging, Workspace};
use crate::error::Result;
use crate::results::Runner;
use crate::results::budget::Destination;
use crate::results::nulls::Wanted;
use crate::results::work::{Journal, Shard, Work};
use crate::spec::{Spec, Study};
use indicatif::HumanCount;
use std::path::Path;

/// A folder that a run has just filled. No other run can enter it until this is dropped.
pub struct Completed {
    pub folder: Folder,
    pub lock: Lock,
    /// The earlier files that the run took the place of, relative to the folder.
    pub displaced: Vec<String>,
}

impl Runner {
    /// Runs the study into a results folder, playing only the trials that the folder lacks.
    pub fn run_into(&self, spec: &Spec, folder: impl AsRef<Path>) -> Result<Folder> {
        Ok(self.complete(&spec.resolve()?, folder.as_ref())?.folder)
    }

    pub(crate) fn complete(&self, study: &Study, folder: &Path) -> Result<Completed> {
        let workers = self.workers(study, Destination::Folder)?;
        let workspace = Workspace::exclusive(folder)?;
        let staging = Staging::begin(&workspace, study, self.overwrite)?;
        let with_nulls = workers.with_nulls(study, Wanted::ThresholdsAndRates, &self.listener);
        let (study, listener) = &with_nulls.inspect_err(|_| workspace.tidy())?;

        let mut work = Work::new(study);
        let damaged = work.extend(folder, workers.set);
        let leftovers = work.resume(workspace.path(), true)?;
        if damaged || leftovers.damaged {
            self.listener.note("Some saved work is damaged or cut short, and will be run again.");
        }
        if work.saved_trials() > 0 {
            let (saved, all) = (work.saved_trials(), study.trials * study.cells.len() as u64);
            let [saved, all, new] = [saved, all, all - saved].map(HumanCount);
            self.listener.note(&format!("Reusing {saved} of {all} trials; {new} to run."));
        }
        let mut journal = Journal::new(workspace.path(), self.save_every);
        work.simulate(&workers, Shard::WHOLE, Some(&mut journal), listener)?;
        if journal.is_due(0) {
            work.save(&mut journal)?;
        }

        let published = staging.publish(work, &workers, &self.listener)?;
        if let Some(earlier) = published.earlier {
            self.listener.note(&format!("Moved the earlier results to {}.", earlier.display()));
        }
        if journal.clear(leftovers, !self.overwrite)? {
            let place = workspace.path().display();
            self.listener
                .note(&format!("Kept another study's unfinished work in {place}; --overwrite drops it."));
        }
        workspace.tidy();
        Ok(Completed { folder: Folder::open(folder)?, lock: workspace.lock, displaced: published.displaced })
    }

    /// Plays and saves what one shard is missing, and returns how many trials that was.
    pub(crate) fn run_shard(&self, study: &Study, folder: &Path, shard: Shard) -> Result<u64> {
        let workers = self.workers(study, Destination::Journal)?;
        let (study, listener) = &workers.with_nulls(study, Wanted::Thresholds, &self.listener)?;
        let workspace = Workspace::shared(folder)?;
        let mut work = Work::new(study);
        work.extend(folder, workers.set);
        // The merge checks every journal. If each shard did too, the reading would grow as their square.
        work.resume(workspace.path(), false)?;
        let mut journal = Journal::new(workspace.path(), self.save_every);
        let trials = work.simulate(&workers, shard, Some(&mut journal), listener)?;
        work.save(&mut journal)?;
        Ok(trials)
    }
}
