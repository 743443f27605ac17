//! The report's files. Users keep figures of their own beside ours, so ours are listed.

use super::Folder;
use super::replace::replace;
use crate::error::{At, Result};
use itertools::Itertools;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

pub const REPORT_FILE: &str = "report.html";
const LIST_FILE: &str = "figures/.written";

impl Folder {
    pub(crate) fn write_report(&self, page: &str) -> Result<()> {
        replace(&self.path.join(REPORT_FILE), page.as_bytes())
    }

    /// The next run will move or drop the figure with the tables.
    pub(crate) fn write_figure(&self, name: &str, content: &[u8]) -> Result<()> {
        let (figures, list) = (self.path.join("figures"), self.path.join(LIST_FILE));
        fs::create_dir_all(&figures).at(&figures)?;
        let mut file = File::options().append(true).create(true).open(&list).at(&list)?;
        file.write_all(format!("{name}\n").as_bytes()).at(&list)?;
        replace(&figures.join(name), content)
    }
}

/// Our files in `figures/`, relative to the results folder.
pub fn figures(folder: &Path) -> Vec<String> {
    let list = fs::read_to_string(folder.join(LIST_FILE)).unwrap_or_default();
    let is_bare = |name: &&str| Path::new(name).file_name().is_some_and(|file| file == *name);
    let names = list.lines().unique().filter(is_bare);
    names.map(|name| format!("figures/{name}")).chain([LIST_FILE.into()]).collect()
}
