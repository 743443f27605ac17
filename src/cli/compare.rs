//! `regret compare`

use super::print;
use crate::error::Result;
use crate::report::Comparison;
use crate::results::Folder;
use itertools::Itertools;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  regret compare results/study
  regret compare results/study --baseline ucb1 --format latex
  regret compare results/study results/study/earlier/1")]
pub struct Args {
    /// One or more results folders
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Measure differences from this strategy: a label, or "DIR: label" [default: the one with the least regret]
    #[arg(long, value_name = "NAME")]
    baseline: Option<String>,
    /// How to print the comparison
    #[arg(long, default_value = "table")]
    format: OutputFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum OutputFormat {
    Table,
    Csv,
    Json,
    Markdown,
    Latex,
}

pub fn run(args: Args) -> Result<()> {
    let folders: Vec<_> = args.folders.iter().unique().map(Folder::open).try_collect()?;
    let comparison = Comparison::new(&folders, args.baseline.as_deref())?;
    print(match args.format {
        OutputFormat::Table => comparison.terminal(),
        OutputFormat::Csv => comparison.csv(),
        OutputFormat::Json => comparison.json(),
        OutputFormat::Markdown => comparison.markdown(),
        OutputFormat::Latex => comparison.latex(),
    })
}
