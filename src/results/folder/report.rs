//! The report's files. Users keep figures of their own beside ours, so ours are listed, each with its hash.

use super::{Folder, Lock};
use crate::error::{At, Result};
use crate::results::files::{self, FileKind, Owner, figure_line, owner, sealed};
use itertools::Itertools;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

pub const REPORT_FILE: &str = "report.html";
pub const FIGURE_LIST: &str = "figures/.written";

impl Folder {
    /// Writes the page and its figures, each a file name with its content. Returns a note on each figure that
    /// had to take another name.
    pub(crate) fn write_report(
        &self,
        _: &Lock,
        page: &str,
        figures: &[(String, Vec<u8>)],
    ) -> Result<Vec<String>> {
        let report = self.path.join(REPORT_FILE);
        files::check(&report, FileKind::Report)?;
        let (folder, list_path) = (self.path.join("figures"), self.path.join(FIGURE_LIST));
        fs::create_dir_all(&folder).at(&folder)?;
        let (list, mut notes) = (figure_list(&self.path), Vec::new());
        let mut list_file = File::options().append(true).create(true).open(&list_path).at(&list_path)?;
        let kind = FileKind::Figure { list: &list };
        for (wanted, content) in figures {
            let name = free_name(&folder, wanted, kind);
            if name != *wanted {
                let place = folder.join(wanted);
                notes.push(format!("Left {} as it is, and wrote {name} beside it.", place.display()));
            }
            // The line comes first, so that no figure of ours is ever unlisted.
            let line = figure_line(&name, content) + "\n";
            if !list.contains(&line) {
                list_file.write_all(line.as_bytes()).at(&list_path)?;
            }
            files::write(&folder.join(name), kind, content)?;
        }
        files::write(&report, FileKind::Report, sealed(page, FileKind::Report).as_bytes()).map(|()| notes)
    }
}

/// `regret.svg`, or else the first of `regret.2.svg`, `regret.3.svg`, ... that is not the user's.
fn free_name(folder: &Path, wanted: &str, kind: FileKind) -> String {
    let (stem, extension) = wanted.rsplit_once('.').unwrap_or((wanted, ""));
    let mut names =
        [wanted.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}.{number}.{extension}")));
    names.find(|name| files::check(&folder.join(name), kind).is_ok()).expect("the numbers never end")
}

fn figure_list(folder: &Path) -> String {
    fs::read_to_string(folder.join(FIGURE_LIST)).unwrap_or_default()
}

/// The listed figures that are not the user's, relative to the results folder.
pub fn figures(folder: &Path) -> Vec<(String, Owner)> {
    let list = figure_list(folder);
    let is_bare = |name: &&str| Path::new(name).file_name().is_some_and(|file| file == *name);
    let names = list.lines().filter_map(|line| line.split(' ').next()).unique().filter(is_bare);
    let with_owner = |name| {
        let path = format!("figures/{name}");
        let owner = owner(&folder.join(&path), FileKind::Figure { list: &list });
        (path, owner)
    };
    names.map(with_owner).filter(|(_, owner)| *owner != Owner::User).collect()
}
