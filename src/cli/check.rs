//! `regret check`

use super::print;
use super::study::{StudyArgs, ThreadArgs};
use crate::error::Result;
use crate::report;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  regret check study.toml
  regret check study.toml --trials 1e6 --threads 32")]
pub struct Args {
    #[command(flatten)]
    study: StudyArgs,
    #[command(flatten)]
    threads: ThreadArgs,
}

pub fn run(args: Args) -> Result<()> {
    let study = args.study.load()?;
    print(report::cells(&study))?;
    print(report::expectation(&args.threads.runner().estimate(&study)?))
}
