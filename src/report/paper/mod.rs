//! A paper's tables and figures, made from stored results.

mod plot;
mod table;
mod table_formats;

pub use plot::{PlotOptions, Scale, plot, save_plot};
pub use table::{PaperTable, TableEntry, TableOptions};
