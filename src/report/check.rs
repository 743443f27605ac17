//! What a study will run, and what that should take.

use super::text::{counted, printable};
use super::words::time;
use crate::results::RunEstimate;
use crate::spec::{Cell, Study};
use indicatif::{HumanBytes, HumanDuration};
use std::time::Duration;

/// Each environment of the study, and the rule of each strategy that meets it.
pub fn cells(study: &Study) -> String {
    let (cells, trials) =
        (counted(study.cells.len() as u64, "cell", "cells"), counted(study.trials, "trial", "trials"));
    let mut lines = vec![format!("{}: {cells} of {trials}, seed {}", study.name, study.seed)];
    lines.extend(study.input_notes());
    lines.extend(
        study.cells.chunk_by(|a, b| a.environment_label == b.environment_label).flat_map(environment),
    );
    lines.iter().map(|line| printable(line) + "\n").collect()
}

fn environment(cells: &[Cell]) -> impl Iterator<Item = String> {
    let (arms, rounds) =
        (counted(cells[0].arms() as u64, "arm", "arms"), time::horizon(&cells[0].environment));
    let rules =
        cells.iter().flat_map(|cell| [format!("  {}", cell.strategy()), format!("    {}", cell.rule())]);
    [String::new(), format!("{}: {arms}, {rounds}", cells[0].environment())].into_iter().chain(rules)
}

/// The estimate in words.
pub fn expectation(estimate: &RunEstimate) -> String {
    let time = match Duration::try_from_secs_f64(estimate.seconds) {
        Ok(time) if time.as_secs() == 0 => "under a second".into(),
        Ok(time) => format!("about {}", HumanDuration(time)),
        Err(_) => "billions of years".into(),
    };
    let doubt = "The time is uncertain: trials speed up as they leap, and those tried were not played to their end.\n";
    format!(
        "\nExpected time: {time} on {}.\nExpected memory: up to {}.\n{}",
        counted(estimate.threads as u64, "thread", "threads"),
        HumanBytes(estimate.peak_bytes),
        if estimate.uncertain { doubt } else { "" },
    )
}
