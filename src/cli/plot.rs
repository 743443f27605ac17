//! `regret plot`

use super::tell;
use crate::error::Result;
use crate::report::{PlotOptions, printable, save_plot};
use crate::results::Folder;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  regret plot results/study regret -o regret.pdf
  regret plot results/study regret -o regret.pdf --size 3.25 2.2 --x-scale log --band quartiles
  regret plot results/study 'regret against gap' -o gap.pdf
  regret plot results/study regret -o worst.pdf --over gap --reduce max")]
pub struct Args {
    /// A results folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// regret, optimal, reward, spread, quantiles, shares, decisions, or a sweep's, such as 'regret against gap'
    figure: String,
    /// A .pdf, .svg or .png file. It replaces only an earlier such figure
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    options: PlotOptions,
}

pub fn run(args: Args) -> Result<()> {
    save_plot(&Folder::open(&args.folder)?, &args.figure, &args.options, &args.out)?;
    tell(format_args!("Wrote {}", printable(&args.out.to_string_lossy())));
    Ok(())
}
