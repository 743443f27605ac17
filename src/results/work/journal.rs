//! Saving trials as a run goes, and taking them up again.
//!
//! Each process appends to a file of its own, so that shards need not take turns. An entry is a
//! [`Heading`] that lists ranges of trials, then the totals of all those trials, then the rows of each range.

use super::saved::{Saved, SavedWriter};
use super::{CellHash, ReadRows, Work};
use crate::error::{At, Result};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::mem::take;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const EXTENSION: &str = "journal";
pub const MOST_HELD_BYTES: usize = 128 << 20;

#[derive(Serialize, Deserialize)]
struct Heading {
    key: Option<CellHash>,
    ranges: Vec<Range<u64>>,
}

/// This process's file. It is made when there is first something to save, so a short run has none.
pub struct Journal {
    path: PathBuf,
    writer: Option<SavedWriter>,
    interval: Duration,
    last_saved: Instant,
}

impl Journal {
    pub fn new(folder: &Path, interval: Duration) -> Self {
        // Process ids repeat between the machines of a cluster, so the name is random.
        let path = folder.join(format!("{:016x}.{EXTENSION}", RandomState::new().hash_one(())));
        Self { path, writer: None, interval, last_saved: Instant::now() }
    }

    /// The journals in a folder.
    fn list(folder: &Path) -> Result<Vec<PathBuf>> {
        let mut paths: Vec<_> =
            fs::read_dir(folder).at(folder)?.map_ok(|entry| entry.path()).try_collect().at(folder)?;
        paths.retain(|path| path.extension().is_some_and(|end| end == EXTENSION));
        paths.sort();
        Ok(paths)
    }

    pub fn is_due(&self, held_bytes: usize) -> bool {
        held_bytes > MOST_HELD_BYTES || self.last_saved.elapsed() >= self.interval
    }

    fn writer(&mut self) -> Result<&mut SavedWriter> {
        // If file locks are local to each cluster node, a run on another node may have deleted this file.
        let writer = self.writer.take().filter(|_| self.path.exists()).map_or_else(|| self.create(), Ok)?;
        Ok(self.writer.insert(writer))
    }

    fn create(&self) -> Result<SavedWriter> {
        self.path.parent().map_or(Ok(()), fs::create_dir_all).at(&self.path)?;
        SavedWriter::create(&self.path)
    }

    /// Once the tables are written, removes this journal and those that were `found` before the run. Returns
    /// whether any is left with work that the tables lack.
    pub fn clear(self, found: JournalScan, keep_unrelated: bool) -> Result<bool> {
        drop(self.writer);
        // A journal that has grown since it was read belongs to a shard that is still running.
        let is_spent = |journal: &FoundJournal| {
            let is_unchanged = fs::metadata(&journal.path).is_ok_and(|file| file.len() == journal.bytes);
            is_unchanged && !(journal.is_unrelated && keep_unrelated)
        };
        let spent = found.journals.into_iter().filter(is_spent).map(|journal| journal.path);
        for path in spent.chain(self.path.exists().then(|| self.path.clone())) {
            fs::remove_file(&path).at(&path)?;
        }
        Ok(!Self::list(self.path.parent().unwrap_or(&self.path))?.is_empty())
    }
}

/// What [`Work::resume`] found besides reusable trials: any damage, and the journals to clear after the run.
#[derive(Default)]
pub struct JournalScan {
    pub damaged: bool,
    journals: Vec<FoundJournal>,
}

struct FoundJournal {
    path: PathBuf,
    bytes: u64,
    /// Whether it holds trials that this study does not have.
    is_unrelated: bool,
}

impl Work<'_> {
    /// Moves the trials that are held in memory to the journal.
    pub fn save(&mut self, journal: &mut Journal) -> Result<()> {
        if take(&mut self.held_bytes) == 0 {
            return Ok(());
        }
        let writer = journal.writer()?;
        for done in self.cells.iter_mut().filter(|done| !done.held_rows.is_empty()) {
            let (ranges, rows): (Vec<_>, Vec<_>) = take(&mut done.held_rows).into_iter().unzip();
            writer.append(&Heading { key: done.key, ranges: ranges.clone() })?;
            let totals = writer.append(&take(&mut done.held))?;
            let places: Vec<_> = rows.iter().map(|rows| writer.append(rows).map(read_later)).try_collect()?;
            done.add_saved(totals, ranges.into_iter().zip(places));
        }
        writer.sync()?;
        journal.last_saved = Instant::now();
        Ok(())
    }

    /// Reuses each entry of the journals in `folder` whose trials are all still missing. With `check`,
    /// verifies the entries' checksums. Without it, reads only their headings.
    pub fn resume(&mut self, folder: &Path, check: bool) -> Result<JournalScan> {
        let cells =
            self.cells.iter().zip(0..).filter_map(|(done, cell)| Some((done.key?, cell))).into_group_map();
        let mut leftovers = JournalScan::default();
        for path in Journal::list(folder)? {
            let bytes = fs::metadata(&path).at(&path)?.len();
            let (frames, whole) = Saved::list(&path).at(&path)?;
            let (mut rest, mut unrelated) = (&frames[..], false);
            while let Some((Heading { key, ranges }, entry)) = next_entry(&mut rest) {
                let Some(key) = key else { continue };
                let fits = ranges.iter().all(|trials| trials.end <= self.study.trials);
                let Some(cells) = cells.get(&key).filter(|_| fits) else {
                    unrelated = true;
                    continue;
                };
                if check && !entry.iter().all(Saved::is_sound) {
                    leftovers.damaged = true;
                    continue;
                }
                cells.iter().for_each(|&cell| self.reuse_entry(cell, &ranges, entry));
            }
            leftovers.damaged |= !whole || !rest.is_empty();
            leftovers.journals.push(FoundJournal { path, bytes, is_unrelated: unrelated });
        }
        Ok(leftovers)
    }

    /// Totals cannot be split, so an entry is of use only if all of its trials are missing.
    fn reuse_entry(&mut self, cell: usize, ranges: &[Range<u64>], entry: &[Saved]) {
        let done = &mut self.cells[cell];
        if ranges.iter().all(|trials| done.missing(trials.clone()).first() == Some(trials)) {
            let places = entry[1..].iter().cloned().map(read_later);
            done.add_saved(entry[0].clone(), ranges.iter().cloned().zip(places));
        }
    }
}

fn read_later(rows: Saved) -> ReadRows {
    Box::new(move || rows.read())
}

/// Takes a heading and its frames off the front of `frames`, if they are all there.
fn next_entry<'a>(frames: &mut &'a [Saved]) -> Option<(Heading, &'a [Saved])> {
    let heading: Heading = frames.first()?.read().ok()?;
    let entry = frames.split_off(..heading.ranges.len() + 2)?;
    Some((heading, &entry[1..]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::Spec;

    #[test]
    fn journals_that_grew_or_appeared_during_a_run_outlive_it() {
        let study = Spec::new().trials(1).horizon(1).environment([0.5]).strategy("ucb1").resolve().unwrap();
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, content: &str| fs::write(folder.path().join(name), content).unwrap();
        ["dead.journal", "live.journal"].into_iter().for_each(|name| write(name, ""));
        let found = Work::new(&study).resume(folder.path(), true).unwrap();
        ["live.journal", "new.journal"].into_iter().for_each(|name| write(name, "more"));
        assert!(Journal::new(folder.path(), Duration::MAX).clear(found, false).unwrap());
        assert_eq!(
            Journal::list(folder.path()).unwrap(),
            ["live.journal", "new.journal"].map(|name| folder.path().join(name))
        );
    }
}
