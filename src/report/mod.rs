//! What people read: the terminal summary, the report and its figures, comparisons and replays.

mod cell;
mod chart;
mod comparison;
mod drawing;
mod figures;
mod measures;
mod page;
mod ranking;
mod replay;
mod statistics;
mod summary;
mod tables;
mod text;
mod words;

pub use drawing::Format;
pub use figures::beta_densities;
pub use summary::summary;

pub(crate) use comparison::Comparison;
pub(crate) use page::{Drawn, draw, replay_page};
pub(crate) use replay::Replay;
pub(crate) use text::{counted, printable, spreadsheet};

use crate::error::Result;
use crate::results::Folder;

/// Writes the folder's `report.html`, and its `figures/` in this format.
pub fn write(folder: &Folder, format: Format) -> Result<()> {
    let Drawn { page, figures } = draw(folder, &[format])?;
    figures.iter().try_for_each(|(name, content)| folder.write_figure(name, content))?;
    folder.write_report(&page)
}

/// At most `most` of the items, evenly spaced from the first to the last.
fn spaced<T>(items: &[T], most: usize) -> Vec<&T> {
    let count = most.min(items.len());
    (0..count).map(|step| &items[step * (items.len() - 1) / (count - 1).max(1)]).collect()
}

/// The arm's own name, or else its number.
fn arm_name(cell: &crate::spec::Cell, arm: usize) -> String {
    let named = cell.arm_names.binary_search_by_key(&arm, |(arm, _)| *arm);
    named.map_or_else(|_| format!("arm {arm}"), |place| text::printable(&cell.arm_names[place].1))
}
