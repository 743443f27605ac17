//! Who won how often, for a study with too many environments to read one by one.

use super::{MOST_NAMED, listed};
use crate::report::ranking::Ranking;
use crate::report::statistics::Estimate;
use crate::report::text::{count, counted, significant};
use crate::spec::RankBy;
use itertools::Itertools;
use std::cmp::Reverse;

/// An environment, with each of its first strategies' regret minus the leader's.
pub type Compared<'a> = (&'a Ranking<'a>, &'a [Option<Estimate>]);

/// Each setting of a sweep counts by itself, since nobody knows beforehand which one suits an environment.
/// The study has `total` environments, of which the page lists these.
pub fn wins(environments: &[Compared], total: usize) -> String {
    let (counted_in, others): (Vec<Compared>, Vec<Compared>) =
        environments.iter().partition(|(ranking, _)| why_not_counted(ranking).is_none());
    let (won, tied): (Vec<Compared>, Vec<Compared>) =
        counted_in.iter().partition(|(ranking, _)| ranking.rank(&ranking.results[1]) != Some(1));
    let by_winner = won.into_iter().into_group_map_by(|(ranking, _)| ranking.leader().name());
    let winners =
        by_winner.into_iter().sorted_by_key(|(name, wins)| (Reverse(wins.len()), *name)).collect_vec();

    let best = match environments[0].0.by {
        RankBy::Regret => "the least regret",
        RankBy::Duration => "the least time to a decision",
        RankBy::Error => "the fewest wrong picks",
        RankBy::Power => "the most power",
    };
    let mut sentences = Vec::from_iter(inconclusive_logs(environments));
    if environments.len() < total {
        let [listed, total] = [environments.len(), total].map(|number| count(number as u64));
        sentences.push(format!("These counts cover only the {listed} environments listed here, of {total}."));
    }
    for (name, wins) in winners.iter().take(MOST_NAMED) {
        let has_it = |(ranking, _): &&Compared| ranking.results.iter().any(|result| result.name() == *name);
        let is_clear = |(_, leads): &&Compared| leads.iter().flatten().all(|lead| lead.excludes_zero());
        sentences.push(format!(
            "{name} had {best} in {} of {}, beyond noise in {}.",
            wins.len(),
            environments_text(counted_in.iter().filter(has_it).count()),
            wins.iter().filter(is_clear).count()
        ));
    }
    let rest: usize = winners.iter().skip(MOST_NAMED).map(|(_, wins)| wins.len()).sum();
    sentences.extend((rest > 0).then(|| format!("Others came first in {}.", environments_text(rest))));
    sentences.extend(
        (!tied.is_empty()).then(|| format!("The lead was tied in {}.", environments_text(tied.len()))),
    );
    let reasons =
        others.iter().filter_map(|(ranking, _)| why_not_counted(ranking)).sorted().dedup_with_count();
    let reasons =
        listed(reasons.map(|(number, reason)| format!("{} with {reason}", environments_text(number))));
    sentences.extend((!reasons.is_empty()).then(|| format!("Not counted: {reasons}.")));
    sentences.join(" ")
}

fn why_not_counted(ranking: &Ranking) -> Option<&'static str> {
    match ranking.leader() {
        leader if leader.inconclusive_log().is_some() => Some("such a log"),
        _ if !ranking.is_ranked() => Some("plans whose false positives differ"),
        leader if !leader.arms_differ() => Some("no worse arm"),
        _ => (ranking.results.len() == 1).then_some("only one strategy"),
    }
}

fn inconclusive_logs(environments: &[Compared]) -> Option<String> {
    let all =
        environments.iter().filter_map(|(ranking, _)| ranking.leader().inconclusive_log()).collect_vec();
    let p = listed(all.iter().map(|&p| significant(p, 2)).unique());
    (!all.is_empty())
        .then(|| format!("The log cannot tell its arms apart in {} (p = {p}).", environments_text(all.len())))
}

fn environments_text(number: usize) -> String {
    counted(number as u64, "environment", "environments")
}
