//! Saving trials as a run goes, and taking them up again.
//!
//! Each process appends to a file of its own, so that shards need not take turns. An entry is a
//! [`Heading`], the tally of its trials, and the rows of each stretch of them.

use super::frame::{Frame, FrameWriter};
use super::{Key, Place, Work};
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
const MOST_HELD_BYTES: usize = 128 << 20;

#[derive(Serialize, Deserialize)]
struct Heading {
    key: Option<Key>,
    stretches: Vec<Range<u64>>,
}

/// This process's file. It is made when there is first something to save, so a short run has none.
pub struct Journal {
    path: PathBuf,
    writer: Option<FrameWriter>,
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
    pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
        let mut paths: Vec<_> =
            fs::read_dir(folder).at(folder)?.map_ok(|entry| entry.path()).try_collect().at(folder)?;
        paths.retain(|path| path.extension().is_some_and(|end| end == EXTENSION));
        paths.sort();
        Ok(paths)
    }

    pub fn is_due(&self, held_bytes: usize) -> bool {
        held_bytes > MOST_HELD_BYTES || self.last_saved.elapsed() >= self.interval
    }

    fn writer(&mut self) -> Result<&mut FrameWriter> {
        let writer = self.writer.take().map_or_else(|| FrameWriter::create(&self.path), Ok)?;
        Ok(self.writer.insert(writer))
    }
}

/// What was in the journals besides work to take up.
#[derive(Default)]
pub struct Leftovers {
    pub damaged: bool,
    /// The journals that hold trials which this study does not have.
    pub unrelated: Vec<PathBuf>,
}

impl Work<'_> {
    /// Moves the trials that are held in memory to the journal.
    pub fn save(&mut self, journal: &mut Journal) -> Result<()> {
        if take(&mut self.held_bytes) == 0 {
            return Ok(());
        }
        let writer = journal.writer()?;
        for done in self.cells.iter_mut().filter(|done| !done.held_rows.is_empty()) {
            let (stretches, rows): (Vec<_>, Vec<_>) = take(&mut done.held_rows).into_iter().unzip();
            writer.append(&Heading { key: done.key, stretches: stretches.clone() })?;
            let tally = writer.append(&take(&mut done.held))?;
            let places: Vec<_> =
                rows.iter().map(|rows| writer.append(rows).map(Place::Journal)).try_collect()?;
            done.add_saved(tally, stretches.into_iter().zip(places));
        }
        writer.sync()?;
        journal.last_saved = Instant::now();
        Ok(())
    }

    /// Takes up the entries of the journals in `folder` that add to what is done. Unless it is to `check`
    /// them, it reads only their headings.
    pub fn resume(&mut self, folder: &Path, check: bool) -> Result<Leftovers> {
        let cells =
            self.cells.iter().zip(0..).filter_map(|(done, cell)| Some((done.key?, cell))).into_group_map();
        let mut leftovers = Leftovers::default();
        for path in Journal::list(folder)? {
            let (frames, whole) = Frame::list(&path).at(&path)?;
            let (mut rest, mut unrelated) = (&frames[..], false);
            while let Some((Heading { key, stretches }, entry)) = next_entry(&mut rest) {
                let Some(key) = key else { continue };
                let fits = stretches.iter().all(|trials| trials.end <= self.study.trials);
                let Some(cells) = cells.get(&key).filter(|_| fits) else {
                    unrelated = true;
                    continue;
                };
                if check && !entry.iter().all(Frame::is_sound) {
                    leftovers.damaged = true;
                    continue;
                }
                cells.iter().for_each(|&cell| self.take_up(cell, &stretches, entry));
            }
            leftovers.damaged |= !whole || !rest.is_empty();
            leftovers.unrelated.extend(unrelated.then_some(path));
        }
        Ok(leftovers)
    }

    /// A tally cannot be split, so an entry is of use only if all of its trials are missing.
    fn take_up(&mut self, cell: usize, stretches: &[Range<u64>], entry: &[Frame]) {
        let done = &mut self.cells[cell];
        if stretches.iter().all(|trials| done.missing(trials.clone()).first() == Some(trials)) {
            let places = entry[1..].iter().cloned().map(Place::Journal);
            done.add_saved(entry[0].clone(), stretches.iter().cloned().zip(places));
        }
    }
}

/// Takes a heading and its frames off the front of `frames`, if they are all there.
fn next_entry<'a>(frames: &mut &'a [Frame]) -> Option<(Heading, &'a [Frame])> {
    let heading: Heading = frames.first()?.read().ok()?;
    let entry = frames.split_off(..heading.stretches.len() + 2)?;
    Some((heading, &entry[1..]))
}
