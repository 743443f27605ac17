//! Writing files without losing any. Every command asks [`owner`] before it replaces or removes a path.

mod owner;

pub use owner::{FileKind, Owner, figure_line, owner, sealed, sealed_plot};

use super::disk::sync;
use crate::error::{At, Error, Result};
use serde::Serialize;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// Writes a file of this kind, unless that would replace one that is not ours.
pub fn write(path: &Path, kind: FileKind, content: &[u8]) -> Result<()> {
    write_with(path, kind, |file| file.write_all(content))
}

pub fn write_json(path: &Path, kind: FileKind, value: &impl Serialize) -> Result<()> {
    write_with(path, kind, |file| {
        serde_json::to_writer_pretty(&mut *file, value)?;
        writeln!(file)
    })
}

/// Refuses a path that a file of this kind may not replace.
pub fn check(path: &Path, kind: FileKind) -> Result<()> {
    let problem = match owner(path, kind) {
        Owner::Nobody | Owner::Regret => return Ok(()),
        Owner::MaybeEdited => "has changed since regret wrote it",
        Owner::User => "exists already, and regret will not replace it",
    };
    let other_fix = if matches!(kind, FileKind::Report) { "" } else { ", or give another name" };
    Err(Error::Input(format!("{} {problem}: move it{other_fix}", path.display())))
}

/// A reader sees the old file or the new one, never a part, and a failure leaves nothing behind.
fn write_with(
    path: &Path,
    kind: FileKind,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    check(path, kind)?;
    let write = || {
        // Unlike a plain temporary file, this one gets the usual permissions.
        let folder = path.parent().unwrap_or(path);
        let partial =
            tempfile::Builder::new().suffix(".partial").make_in(folder, |path| File::create_new(path))?;
        let mut buffered = BufWriter::new(partial.as_file());
        fill(&mut buffered).and_then(|()| buffered.flush())?;
        drop(buffered);
        if !kind.can_be_drawn_again() {
            sync(partial.as_file())?;
        }
        io::Result::Ok(partial.persist(path)?)
    };
    write().map(drop).at(path)
}
