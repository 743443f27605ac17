//! The report's account of an environment that is swept: each strategy's best single setting over the whole sweep.

use super::across::{Across, Group, Reading, Reduce, groups};
use super::chart::{MOST_SERIES, Palette};
use super::figures::{Detail, Figure, merged};
use super::ranking::Ranking;
use super::statistics::RISK;
use super::text::{TextTable, count, in_a_row};
use crate::error::Result;
use crate::spec::RankBy;
use itertools::Itertools;

const MOST_SWEEPS: usize = 4;
const MOST_STRATEGIES: usize = 25;
/// Each one's curves are read in full.
const MOST_ENVIRONMENTS_DRAWN: usize = 200;

pub struct Overview {
    pub name: String,
    pub environments: usize,
    /// For the mean and for the worst case.
    pub tables: Vec<TextTable>,
    pub figures: Vec<Figure>,
}

pub fn overviews(rankings: &[Ranking], palette: &mut Palette) -> Result<Vec<Overview>> {
    let is_about_regret = |ranking: &&Ranking| ranking.by == RankBy::Regret && !ranking.has_control();
    let fits = |group: &Group| {
        group.rankings.len() > 1 && group.is_comparable() && group.rankings.iter().all(is_about_regret)
    };
    let all = groups(rankings, &rankings[0].leader().run.study().swept);
    all.into_iter()
        .filter(fits)
        .take(MOST_SWEEPS)
        .map(|group| overview(&group, palette))
        .flatten_ok()
        .collect()
}

fn overview(group: &Group, palette: &mut Palette) -> Result<Option<Overview>> {
    let (strategies, mut tables, mut figures) = (group.strategies(), Vec::new(), Vec::new());
    let settings = strategies.iter().counts_by(|strategy| strategy.results[0].family());
    for reduce in [Reduce::Mean, Reduce::Max].into_iter().filter(|_| !strategies.is_empty()) {
        let score = |strategy: &Across| {
            let means = strategy.results.iter().map(|result| result.regret.mean);
            if reduce == Reduce::Mean { means.sum() } else { means.fold(f64::MIN, f64::max) }
        };
        let ranked = strategies
            .iter()
            .map(|strategy| (score(strategy), strategy))
            .sorted_by(|a, b| a.0.total_cmp(&b.0));
        let best = ranked
            .map(|(_, strategy)| strategy)
            .unique_by(|strategy| strategy.results[0].family())
            .take(MOST_STRATEGIES)
            .collect_vec();
        let tried = best
            .iter()
            .map(|strategy| Some(settings[strategy.results[0].family()]).filter(|&tried| tried > 1));
        tables.push(table(&best, reduce)?.column(
            "best of",
            "The number of settings that were tried. This one did best over the whole sweep, in hindsight.",
            tried.map(|tried| Some(count(tried? as u64))),
        ));
        if group.has_one_horizon() && group.rankings.len() <= MOST_ENVIRONMENTS_DRAWN {
            let drawn = best
                .into_iter()
                .take(MOST_SERIES)
                .sorted_by_key(|strategy| strategy.results[0].index)
                .collect_vec();
            figures.push(merged(group, &drawn, reduce, palette, Detail::REPORT)?);
        }
    }
    Ok((!tables.is_empty()).then(|| Overview {
        name: group.name.clone(),
        environments: group.rankings.len(),
        tables,
        figures,
    }))
}

fn table(strategies: &[&Across], reduce: Reduce) -> Result<TextTable> {
    let all: Vec<_> = strategies
        .iter()
        .map(|strategy| strategy.merge(&Reading::final_regret(), reduce))
        .flatten_ok()
        .try_collect()?;
    let values = in_a_row(
        &all.iter().map(|merged| (merged.value, merged.interval(RISK))).collect_vec(),
        reduce == Reduce::Mean,
    );
    let (heading, meaning) = match reduce {
        Reduce::Mean => (
            "average regret",
            "The mean regret at the horizon, averaged over the environments, ± its 95% margin. Each counts equally.",
        ),
        Reduce::Max => (
            "worst-case regret",
            "The largest of the environments' mean regrets, with its 95% interval. An environment that the sweep lacks may be worse.",
        ),
    };
    let names =
        strategies.iter().map(|strategy| (strategy.name().into(), Some(strategy.results[0].strategy_id)));
    let places = all.iter().map(|merged| Some(super::text::shortened(merged.worst?.cell.environment(), 60)));
    Ok(TextTable::new("strategy", names).column(heading, meaning, values.into_iter().map(Some)).column(
        "where",
        "The environment that has it.",
        places,
    ))
}
