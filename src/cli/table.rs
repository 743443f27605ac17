//! `regret table`

use super::compare::OutputFormat;
use super::print;
use crate::error::Result;
use crate::report::{PaperTable, TableOptions};
use crate::results::Folder;
use itertools::Itertools;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  regret table results/study
  regret table results/study --at 1000,10000 --format latex > regret.tex
  regret table results/study --over gap --reduce max")]
pub struct Args {
    /// One or more results folders
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// How to print the table
    #[arg(long, default_value = "table")]
    format: OutputFormat,
    #[command(flatten)]
    options: TableOptions,
}

pub fn run(args: Args) -> Result<()> {
    let folders: Vec<_> = args.folders.iter().unique().map(Folder::open).try_collect()?;
    let table = PaperTable::new(&folders, &args.options)?;
    print(match args.format {
        OutputFormat::Table => table.terminal(),
        OutputFormat::Csv => table.csv(),
        OutputFormat::Json => table.json(),
        OutputFormat::Markdown => table.markdown(),
        OutputFormat::Latex => table.latex(),
    })
}
