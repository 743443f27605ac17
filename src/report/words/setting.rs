//! What was simulated, and what a reader must know of it before trusting the numbers.

use super::{listed, time};
use crate::environment::{Better, Environment, Model, Pending, Source};
use crate::report::arm_name;
use crate::report::cell::CellResult;
use crate::report::ranking::Ranking;
use crate::report::text::{count, counted, number, significant};
use itertools::Itertools;

/// The environment in a line: "3 arms, 1,000 rounds, in batches of 50".
pub fn environment(ranking: &Ranking) -> String {
    let environment = ranking.environment;
    let duration = |rounds| time::duration(environment, rounds);
    let batches = || match environment.rounds_per_day {
        Some(_) => format!("learning every {}", time::period(environment, environment.batch)),
        None => format!("in batches of {}", count(environment.batch)),
    };
    let longest_delay = environment.random_delay.and_then(|delay| delay.max);
    let parts = [
        Some(counted(environment.arm_count() as u64, "arm", "arms")),
        environment
            .control
            .map(|control| format!("{} as the control", arm_name(ranking.leader().cell, control))),
        contexts(environment),
        environment.mean_at.as_ref().map(|_| "means that move".into()),
        environment.has_turnover().then(|| "not all present throughout".into()),
        (environment.better == Better::Lower).then(|| "lower is better".into()),
        Some(time::horizon(environment)),
        (environment.batch > 1).then(batches),
        (environment.delay > 0).then(|| format!("rewards {} late", duration(environment.delay as f64))),
        environment.random_delay.map(|delay| format!("rewards {} late on average", duration(delay.mean))),
        longest_delay.map(|rounds| format!("never learnt if over {} late", duration(rounds as f64))),
        (environment.pending == Pending::Zero).then(|| "counted as 0 until they arrive".into()),
    ];
    parts.into_iter().flatten().join(", ")
}

fn contexts(environment: &Environment) -> Option<String> {
    let layout = environment.feature_layout();
    let features = counted(layout.dimension as u64, "feature", "features");
    match environment.source {
        Source::Segments(_) => Some(format!("{} segments", layout.dimension)),
        Source::Linear(_) if !layout.is_fixed => Some(format!("{features} drawn for each round")),
        Source::Linear(_) | Source::Classes { .. } => Some(features),
        _ => None,
    }
}

/// This comes before anything else that is said of such a log.
pub fn inconclusive_log(ranking: &Ranking) -> Option<String> {
    let p = significant(ranking.leader().inconclusive_log()?, 2);
    Some(format!(
        "The log cannot tell its arms apart (p = {p} in a test of equal means), so it cannot show which \
         strategy is better. The arms may still differ, by more than the numbers below suggest."
    ))
}

/// What the results owe to a file of data.
pub fn file(ranking: &Ranking) -> Option<String> {
    let source = match &ranking.environment.paying().source {
        Source::Arms { .. } | Source::Segments(_) | Source::Linear(_) => return None,
        Source::Classes { .. } => {
            "Regret is the number of wrong classes. Rows are drawn with replacement, so a long trial meets rows that it has learnt from."
        }
        Source::Sequence { .. } if ranking.environment.better == Better::Lower => {
            "Regret is the cost paid minus the total of the table's top column, so it is negative where \
             changing arms cost less. The top column is the one with the smallest total."
        }
        Source::Sequence { .. } => {
            "Regret is the total of the table's top column minus the reward collected, so it is negative \
             where changing arms earned more. The top column is the one with the largest total."
        }
        Source::Table { shuffle: true, .. } => "Each column's mean in the table is taken as its true mean.",
        Source::Table { shuffle: false, .. } => {
            "An earlier release measured this regret against each column's overall mean, which misleads if \
             the columns change over the rows. Run the spec again to measure it against what the rows paid."
        }
        Source::Log { shrinkage: Some(_), .. } => {
            "The log's means are shrunk towards each other to allow for chance, and then taken as true."
        }
        Source::Log { shrinkage: None, .. } => {
            "The log's observed means are taken as true, so a chance difference between arms counts as real."
        }
    };
    Some(format!(
        "{source} Intervals cover the simulation's noise given this file, and not the file's own sampling \
         error."
    ))
}

/// The families that strategies take a file's rewards to have, where that is not plain from the file.
pub fn families(ranking: &Ranking) -> Option<String> {
    ranking.environment.paying().source.file_means()?;
    let modelled = |result: &CellResult| {
        let model = Some(result.cell.strategy.model()).filter(|&model| model != Model::Bernoulli)?;
        Some(format!("{:?} for {}", model.name(), result.family()))
    };
    let all =
        listed(ranking.results.iter().sorted_by_key(|result| result.index).filter_map(modelled).unique());
    (!all.is_empty()).then(|| format!("The rewards are modelled by the family {all}."))
}

/// The defaults that followed the rewards' sd.
pub fn scaled_defaults(ranking: &Ranking) -> Option<String> {
    let sd = ranking.results.iter().find_map(|result| result.cell.scaled_defaults.as_ref())?.sd;
    let values = |result: &CellResult| {
        let value = |key: &String| Some(format!("{key} = {}", number(result.cell.strategy.number(key)?)));
        let keys = &result.cell.scaled_defaults.as_ref()?.keys;
        Some(format!("{} for {}", keys.iter().filter_map(value).join(", "), result.family()))
    };
    let all = ranking.results.iter().sorted_by_key(|result| result.index).filter_map(values).unique();
    Some(format!("Defaults follow the rewards' sd of {}: {}.", number(sd), listed(all)))
}

/// What an earlier format of the folder cannot give.
pub fn old_format(ranking: &Ranking) -> Option<String> {
    (ranking.is_experiment && !ranking.leader().run.has_column("pick_bias")).then(|| {
        "An earlier release wrote these results, so the winner's bias is left out, and so are false \
         positives where means are drawn or move. Run the spec again to have them."
            .into()
    })
}
