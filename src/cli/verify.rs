//! `regret verify`

use super::study::{ThreadArgs, whole_number};
use super::{print, progress};
use crate::error::Result;
use crate::report::counted;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  regret verify results/study               Compare every value
  regret verify results/study --sample 100  Compare 100 trials of each cell")]
pub struct Args {
    /// A results folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Run only N trials of each cell, and check the rest by their hashes
    #[arg(long, value_name = "N", value_parser = whole_number)]
    sample: Option<u64>,
    #[command(flatten)]
    threads: ThreadArgs,
}

pub fn run(args: Args) -> Result<()> {
    let runner = progress::shown(args.threads.runner());
    let trials = match args.sample {
        Some(trials) => runner.verify_sample(&args.folder, trials)?,
        None => runner.verify(&args.folder)?,
    };
    drop(runner);
    let trials = counted(trials, "trial", "trials");
    print(format!("Verified: {trials} ran again to the same values, and the tables match their hashes.\n"))
}
