//! Writing a file so that a reader sees the old one or the new one, never a part.

use crate::error::{At, Result};
use serde::Serialize;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use tempfile::{Builder, NamedTempFile};

/// For what can be written again from the tables, and so need not wait for the disk.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    write_beside(path, content).at(path)?.persist(path).map(drop).at(path)
}

pub fn replace_durably(path: &Path, content: &[u8]) -> Result<()> {
    let partial = write_beside(path, content).at(path)?;
    partial.as_file().sync_data().at(path)?;
    partial.persist(path).map(drop).at(path)
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value).at(path)? + "\n";
    replace_durably(path, json.as_bytes())
}

fn write_beside(path: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    // Unlike a plain temporary file, this one gets the usual permissions.
    let mut partial = Builder::new().suffix(".partial").make_in(folder, |path| File::create_new(path))?;
    partial.as_file_mut().write_all(content)?;
    Ok(partial)
}
