//! Whether a path is ours to replace.

use crate::results::tables::Reader;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

/// No page or figure of ours comes near this, so a larger file need not be read.
const MOST_BYTES: u64 = 256 << 20;

/// What is to be written. Each kind has its own way of showing that regret wrote it.
#[derive(Clone, Copy)]
pub enum FileKind<'a> {
    /// Written for the user to edit, so never replaced.
    Spec,
    /// These two end with a hash of the rest.
    Report,
    ReplayPage,
    /// A figure that holds a hash of the rest of its file.
    Plot,
    /// Its hash is in this text, the folder's list of figures.
    Figure {
        list: &'a str,
    },
    /// Its metadata names the `run` of the folder's manifest, if there is one that can be read.
    Table {
        run: Option<&'a str>,
    },
    /// It is named by a hash, or is inside `.work/`, so no user's file has its name.
    Internal,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Owner {
    /// Nothing is there.
    Nobody,
    /// Just as regret wrote it.
    Regret,
    /// regret wrote it once, but it may have been changed since. It can be moved aside, but never dropped.
    MaybeEdited,
    User,
}

pub fn owner(path: &Path, kind: FileKind) -> Owner {
    match path.symlink_metadata() {
        Err(_) => Owner::Nobody,
        Ok(found) if !found.is_file() => Owner::User,
        Ok(_) => match kind {
            FileKind::Spec => Owner::User,
            FileKind::Report => page_owner(path, kind, "<p class=\"note\">Written by regret 0."),
            FileKind::ReplayPage => page_owner(path, kind, "id=\"trial\" data-trial="),
            FileKind::Plot => plot_owner(path),
            FileKind::Figure { list } => figure_owner(path, list),
            FileKind::Table { run } => table_owner(path, run),
            FileKind::Internal => Owner::Regret,
        },
    }
}

impl FileKind<'_> {
    /// Such a file need not wait for the disk.
    pub(super) fn can_be_drawn_again(self) -> bool {
        matches!(self, Self::Report | Self::ReplayPage | Self::Plot | Self::Figure { .. })
    }

    fn seal_start(self) -> &'static str {
        if matches!(self, Self::Report) { "\n<!-- regret report " } else { "\n<!-- regret replay " }
    }
}

/// The page, followed by its hash.
pub fn sealed(page: &str, kind: FileKind) -> String {
    format!("{page}{}{} -->\n", kind.seal_start(), blake3::hash(page.as_bytes()))
}

/// The figure with its hash, in a comment of its format.
pub fn sealed_plot(figure: &[u8]) -> Vec<u8> {
    let (seal, bytes_after) = plot_seal(figure);
    let (before, after) = figure.split_at(figure.len().saturating_sub(bytes_after));
    [before, &seal, after].concat()
}

/// The seal, whose length depends only on the format, and how many of the figure's bytes come after it.
fn plot_seal(figure: &[u8]) -> (Vec<u8>, usize) {
    let text = format!("regret plot {}", blake3::hash(figure));
    if figure.starts_with(b"\x89PNG") {
        let (chunk, mut crc) = (format!("tEXtComment\0{text}").into_bytes(), flate2::Crc::new());
        crc.update(&chunk);
        ([&(chunk.len() as u32 - 4).to_be_bytes(), &chunk[..], &crc.sum().to_be_bytes()].concat(), 12)
    } else if figure.starts_with(b"%PDF") {
        (format!("\n% {text}\n").into(), 0)
    } else {
        (format!("\n<!-- {text} -->\n").into(), 0)
    }
}

fn plot_owner(path: &Path) -> Owner {
    let file = read(path).unwrap_or_default();
    let ((seal, bytes_after), end) = (plot_seal(&file), file.len());
    let figure = end
        .checked_sub(seal.len() + bytes_after)
        .map(|start| [&file[..start], &file[end - bytes_after..]].concat());
    if figure.is_some_and(|figure| sealed_plot(&figure) == file) { Owner::Regret } else { Owner::User }
}

/// A figure's line in the list of figures.
pub fn figure_line(name: &str, content: &[u8]) -> String {
    format!("{name} {}", blake3::hash(content))
}

/// Pages from before 0.3.0 have no hash, and are known by a `mark` of their own.
fn page_owner(path: &Path, kind: FileKind, mark: &str) -> Owner {
    let text = read(path).and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default();
    match text.rsplit_once(kind.seal_start()) {
        Some((page, _)) if sealed(page, kind) == text => Owner::Regret,
        Some(_) => Owner::MaybeEdited,
        None if text.contains(mark) && text.ends_with("</html>") => Owner::Regret,
        None => Owner::User,
    }
}

/// An edited figure is the user's, since a paper may include it by its name. Format 1 listed names alone.
fn figure_owner(path: &Path, list: &str) -> Owner {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match read(path).map(|content| figure_line(&name, &content)) {
        Some(ours) if list.lines().any(|line| line == ours) => Owner::Regret,
        _ if list.lines().any(|line| line == name) => Owner::MaybeEdited,
        _ => Owner::User,
    }
}

fn table_owner(path: &Path, expected: Option<&str>) -> Owner {
    let table = Reader::open(path.into()).ok();
    match (table.as_ref().and_then(Reader::run), expected) {
        (None, None) => Owner::User,
        (found, _) if found == expected => Owner::Regret,
        _ => Owner::MaybeEdited,
    }
}

fn read(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::metadata(path).ok().filter(|file| file.len() <= MOST_BYTES)?;
    File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)).ok().map(|_| bytes)
}
