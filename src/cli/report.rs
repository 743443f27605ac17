//! `regret report`

use super::{print, tell};
use crate::error::Result;
use crate::report::{self, Format, printable};
use crate::results::Folder;
use clap::builder::PossibleValue;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  regret report results/study
  regret report results/study --format pdf")]
pub struct Args {
    /// A results folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The format of the files in figures/
    #[arg(long, default_value = "svg")]
    format: Format,
}

impl clap::ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Svg, Self::Png, Self::Pdf]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.extension().into())
    }
}

pub fn run(args: Args) -> Result<()> {
    for note in report::write_with_notes(&Folder::open(&args.folder)?, args.format)? {
        tell(printable(&note));
    }
    print(format!("Wrote report.html and figures/ in {}\n", printable(&args.folder.to_string_lossy())))
}
