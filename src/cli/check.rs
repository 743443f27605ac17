//! `regret check`

use super::print;
use super::study::{StudyArgs, ThreadArgs};
use crate::error::Result;
use crate::report::{counted, printable};
use crate::spec::Cell;
use indicatif::{HumanBytes, HumanDuration};
use std::time::Duration;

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
    let (cells, trials) =
        (counted(study.cells.len() as u64, "cell", "cells"), counted(study.trials, "trial", "trials"));
    let mut lines = vec![format!("{}: {cells} of {trials}, seed {}", study.name, study.seed)];
    lines.extend(study.input_notes());
    for cells in study.cells.chunk_by(|a, b| a.environment_label == b.environment_label) {
        lines.extend(describe(cells));
    }
    print(lines.iter().map(|line| printable(line) + "\n").collect::<String>())?;

    let estimate = args.threads.runner().estimate(&study)?;
    let time = match Duration::try_from_secs_f64(estimate.seconds) {
        Ok(time) if time.as_secs() == 0 => "under a second".into(),
        Ok(time) => format!("about {}", HumanDuration(time)),
        Err(_) => "billions of years".into(),
    };
    print(format!(
        "\nExpected time: {time} on {}.\nExpected memory: up to {}.\n",
        counted(estimate.threads as u64, "thread", "threads"),
        HumanBytes(estimate.peak_bytes),
    ))?;
    if estimate.uncertain {
        print(
            "The time is uncertain: trials speed up as they leap, and those tried were not played to their end.\n",
        )?;
    }
    Ok(())
}

/// One environment, and the rule of each strategy that meets it.
fn describe(cells: &[Cell]) -> impl Iterator<Item = String> {
    let problem = cells[0].problem();
    let (arms, rounds) =
        (counted(problem.arms as u64, "arm", "arms"), counted(problem.horizon, "round", "rounds"));
    let heading = format!("{}: {arms}, {rounds}", cells[0].environment_label.full);
    let rules = cells
        .iter()
        .flat_map(|cell| [format!("  {}", cell.strategy_label.full), format!("    {}", cell.rule())]);
    [String::new(), heading].into_iter().chain(rules)
}
