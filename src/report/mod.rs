//! What people read: the terminal summary, the report and its figures, comparisons and replays.

mod across;
mod cell;
mod chart;
mod check;
mod comparison;
mod drawing;
mod figures;
mod files;
mod measures;
mod overview;
mod page;
mod paper;
mod ranking;
mod replay;
mod solutions;
mod statistics;
mod summary;
mod tables;
mod text;
mod words;

pub use across::{Reduce, Selection, across};
pub use check::{cells, expectation};
pub use comparison::{Comparison, ComparisonRow};
pub use drawing::Format;
pub use figures::{Band, Figure, beta_densities};
pub use files::{run_into, write};
pub use page::{page, preview};
pub use paper::{PaperTable, PlotOptions, Scale, TableEntry, TableOptions, plot, save_plot};
pub use solutions::solutions;
pub use summary::summary;

pub(crate) use files::{write_after_run, write_with_notes};
pub(crate) use page::replay_page;
pub(crate) use replay::write_replay_csv;
pub(crate) use text::{counted, printable, spreadsheet};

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
