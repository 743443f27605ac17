//! The ranked summary that a run prints.

use super::ranking::{Ranking, rankings, risk_of_each_pair};
use super::text::{counted, printable, wrapped};
use super::words::{left_out, plans, setting, stopping, verdict::verdict};
use super::{measures, spaced, tables};
use crate::error::Result;
use crate::results::Run;
use itertools::{Itertools, chain};

const MOST_ENVIRONMENTS: usize = 20;
const MOST_STRATEGIES: usize = 25;

/// Ranks the strategies in each environment, and says whether the lead is beyond noise.
pub fn summary(run: &dyn Run) -> Result<String> {
    let rankings = rankings(run)?;
    let risk = risk_of_each_pair(&rankings);
    let shown = spaced(&rankings, MOST_ENVIRONMENTS);
    let mut blocks: Vec<_> = shown.into_iter().map(|ranking| environment(ranking, risk)).try_collect()?;
    blocks.extend(left_out(MOST_ENVIRONMENTS, rankings.len(), "environments").map(|note| note + "\n"));
    Ok(blocks.join("\n"))
}

fn environment(ranking: &Ranking, risk: f64) -> Result<String> {
    let trials = counted(ranking.leader().regret.trials, "trial", "trials");
    let heading = format!("{}: {}, {trials}\n", printable(ranking.name), setting::environment(ranking));
    let table = tables::strategies(ranking.top(MOST_STRATEGIES), |result| result.name().into());
    let table = match ranking.has_control() {
        true => tables::with_headlines(table, ranking),
        false => {
            tables::with_measures(tables::with_regret(table, ranking), ranking, &measures::choices(ranking))
        }
    }
    .terminal();
    let verdict = verdict(ranking, &ranking.differences_from(0, MOST_STRATEGIES, risk)?);
    let verdict = wrapped(chain!(plans::truth(ranking), [verdict]).join(" ").trim_end(), "  ");
    let notes = chain!(
        plans::unequal_rates(ranking).filter(|_| !ranking.has_control()),
        stopping::effects(ranking, risk)?,
        setting::file(ranking),
        setting::families(ranking),
        setting::scaled_defaults(ranking),
        setting::old_format(ranking),
        left_out(MOST_STRATEGIES, ranking.results.len(), "strategies"),
    );
    let notes = notes.map(|note| wrapped(&note, "  ")).join("");
    let gap = if notes.is_empty() { "" } else { "\n" };
    Ok(format!("{heading}{verdict}\n{table}{gap}{notes}"))
}
