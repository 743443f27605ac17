//! Putting the report and its figures in their folder.

use super::drawing::Format;
use super::page::draw;
use crate::error::Result;
use crate::results::{Completed, Folder, Lock, Runner};
use crate::spec::Study;
use std::path::Path;

/// Writes the folder's `report.html`, and its `figures/` in this format. A figure that you have edited is left
/// as it is, and the new one is written beside it.
pub fn write(folder: &Folder, format: Format) -> Result<()> {
    write_with_notes(folder, format).map(drop)
}

/// Returns a note on each figure that was left as it is.
pub fn write_with_notes(folder: &Folder, format: Format) -> Result<Vec<String>> {
    write_locked(folder, &folder.lock()?, &[format])
}

/// Runs the study into a results folder and writes its report, as `regret run` does.
pub fn run_into(runner: &Runner, study: &Study, folder: impl AsRef<Path>) -> Result<Folder> {
    let completed = runner.complete(study, folder.as_ref())?;
    write_after_run(&completed)?.iter().for_each(|note| runner.listener.note(note));
    Ok(completed.folder)
}

/// Draws the figures as SVG, and again in each other format that the run displaced.
pub fn write_after_run(Completed { folder, lock, displaced }: &Completed) -> Result<Vec<String>> {
    let was_there =
        |format: &Format| displaced.iter().any(|name| name.ends_with(&format!(".{}", format.extension())));
    let formats = [Format::Svg].into_iter().chain([Format::Png, Format::Pdf].into_iter().filter(was_there));
    write_locked(folder, lock, &Vec::from_iter(formats))
}

fn write_locked(folder: &Folder, lock: &Lock, formats: &[Format]) -> Result<Vec<String>> {
    let drawn = draw(folder, formats)?;
    folder.write_report(lock, &drawn.page, &drawn.figures)
}
