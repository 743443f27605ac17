//! `regret compare`

use super::print;
use crate::error::Result;
use crate::report::Comparison;
use crate::results::Folder;
use crate::spec::RankBy;
use clap::builder::PossibleValue;
use itertools::Itertools;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  regret compare results/study
  regret compare results/study --baseline ucb1 --format latex
  regret compare results/study --by duration
  regret compare results/study results/study/earlier/1")]
pub struct Args {
    /// One or more results folders
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Measure differences from this strategy: a label, or "DIR: label" [default: the first in rank]
    #[arg(long, value_name = "NAME")]
    baseline: Option<String>,
    /// The measure that ranks [default: the first folder's `rank_by`]
    #[arg(long, value_name = "MEASURE")]
    by: Option<RankBy>,
    /// How to print the comparison
    #[arg(long, default_value = "table")]
    format: OutputFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum OutputFormat {
    Table,
    Csv,
    Json,
    Markdown,
    Latex,
}

impl clap::ValueEnum for RankBy {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name().into())
    }
}

pub fn run(args: Args) -> Result<()> {
    let folders: Vec<_> = args.folders.iter().unique().map(Folder::open).try_collect()?;
    let by = args.by.unwrap_or(folders[0].study().rank_by);
    let comparison = Comparison::by(by, &folders, args.baseline.as_deref())?;
    print(match args.format {
        OutputFormat::Table => comparison.terminal(),
        OutputFormat::Csv => comparison.csv(),
        OutputFormat::Json => comparison.json(),
        OutputFormat::Markdown => comparison.markdown(),
        OutputFormat::Latex => comparison.latex(),
    })
}
