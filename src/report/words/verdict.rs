//! Who came first in one environment, and how far that can be trusted.

use super::{certainty, listed, plans, segments, setting};
use crate::report::cell::CellResult;
use crate::report::measures::{self, FALSE_POSITIVES};
use crate::report::ranking::{Loss, Ranking};
use crate::report::statistics::Estimate;
use crate::report::text::{count, percent, plus_minus};
use crate::spec::RankBy;
use itertools::{Itertools, chain};

/// `differences` has each of the first strategies' standing minus the leader's.
pub fn verdict(ranking: &Ranking, differences: &[Option<Estimate>]) -> String {
    let leader = ranking.leader();
    if !ranking.has_control() {
        let has_no_order =
            leader.inconclusive_log().is_some() || (!leader.arms_differ() && ranking.by != RankBy::Duration);
        let opening =
            has_no_order.then(|| setting::inconclusive_log(ranking).unwrap_or_else(|| equal_arms(ranking)));
        return opening.unwrap_or_else(|| order(ranking, differences));
    }
    let has_order = ranking.results.len() > 1
        && ranking.rank(leader).is_some()
        && (leader.may_have_winner() || ranking.by == RankBy::Duration);
    let sentences = chain!(
        setting::inconclusive_log(ranking),
        plans::unequal_rates(ranking),
        plans::broken_promises(ranking),
        has_order.then(|| order(ranking, differences)),
        plans::overstatement(ranking),
    );
    { sentences }.join(" ")
}

fn order(ranking: &Ranking, differences: &[Option<Estimate>]) -> String {
    let behind = ranking.results.iter().zip(differences).filter_map(|(result, &lead)| Some((result, lead?)));
    let (tied, behind): (Vec<_>, Vec<_>) = behind.partition(|(result, _)| ranking.rank(result) == Some(1));
    let sentences = [
        Some(leaders(ranking, tied.iter().map(|(result, _)| result.name()))),
        behind.first().filter(|_| tied.is_empty()).map(|&(second, by)| lead(ranking, second, by)),
        also_close(behind.iter().skip(usize::from(tied.is_empty()))),
        tuning(ranking),
        picks(ranking).filter(|_| !ranking.has_control()),
        undecided(ranking),
        without_rules(ranking),
        segments::personalising(ranking),
    ];
    sentences.into_iter().flatten().join(" ")
}

fn leaders<'a>(ranking: &'a Ranking, tied: impl ExactSizeIterator<Item = &'a str>) -> String {
    let (name, regret) = (ranking.leader().name(), plus_minus(ranking.leader().regret.estimate()));
    if ranking.has_control() || ranking.by != RankBy::Regret {
        let (column, first) = match ranking.by {
            RankBy::Regret => (measures::plans::gain(ranking), "the most"),
            RankBy::Duration => (measures::plans::duration(ranking), "the fewest"),
            RankBy::Error => (measures::WRONG_PICKS, "the least"),
            RankBy::Power => (measures::plans::POWER, "the most"),
        };
        let value =
            (column.value)(ranking.leader()).map_or(String::new(), |value| format!(", {}", value.text));
        let verb = if tied.len() > 0 { "tied for" } else { "had" };
        return format!("{} {verb} {first} {}{value}.", listed([name].into_iter().chain(tied)), column.name);
    }
    let (alone, least) = match ranking.loss() {
        Loss::Regret => (format!("had a regret of {regret}"), "had the least regret"),
        Loss::Conversions => (format!("lost {regret} conversions"), "lost the fewest conversions"),
        Loss::Revenue => (format!("lost {regret} in revenue"), "lost the least revenue"),
        Loss::Cost => (format!("had an extra cost of {regret}"), "had the least extra cost"),
        Loss::Reward => (format!("lost {regret} in reward"), "lost the least reward"),
    };
    match tied.len() {
        0 if ranking.results.len() == 1 => format!("{name} {alone}."),
        0 => format!("{name} {least}, {regret}."),
        _ => format!("{} tied for the least regret, {regret}.", listed([name].into_iter().chain(tied))),
    }
}

fn lead(ranking: &Ranking, second: &CellResult, by: Estimate) -> String {
    // A percentage means nothing across zero, and would lend weight to a lead that may be chance.
    let is_of_regret = ranking.by == RankBy::Regret && !ranking.has_control();
    let has_share = is_of_regret && by.excludes_zero() && ranking.leader().regret.mean > 0.0;
    let share = match 100.0 * by.value / second.regret.mean {
        _ if !has_share => String::new(),
        ..1.0 => " (under 1% less regret)".into(),
        99.0.. => " (over 99% less regret)".into(),
        percent => format!(" ({percent:.0}% less regret)"),
    };
    let unit = if matches!(ranking.by, RankBy::Error | RankBy::Power) { " percentage points" } else { "" };
    let size = plus_minus(ranking.in_units(Estimate { value: by.value.abs(), ..by }));
    format!("Its lead over {} is {size}{unit}{share}: {}.", second.name(), certainty(by))
}

fn without_rules(ranking: &Ranking) -> Option<String> {
    let names =
        listed(ranking.results.iter().filter(|result| !result.cell.has_outcomes()).map(CellResult::name));
    (matches!(ranking.by, RankBy::Duration | RankBy::Power) && !names.is_empty())
        .then(|| format!("A strategy with no stopping rule counts as undecided until the horizon: {names}."))
}

/// Giving up early also makes a plan quick.
fn undecided(ranking: &Ranking) -> Option<String> {
    let share = ranking
        .leader()
        .number("undecided_rate")
        .filter(|&share| share > 0.0 && ranking.by == RankBy::Duration)?;
    Some(format!("But {} came to no decision in {} of trials.", ranking.leader().name(), percent(share)))
}

/// A strategy whose trials vary widely can be within noise of the leader from any rank.
fn also_close<'a>(others: impl Iterator<Item = &'a (&'a CellResult<'a>, Estimate)>) -> Option<String> {
    let close = others.filter(|(_, lead)| lead.margin.is_some() && !lead.excludes_zero());
    let names = listed(close.map(|(result, _)| result.name()));
    (!names.is_empty()).then(|| format!("The lead over {names} is within noise."))
}

/// The best of a sweep was tuned to this very environment, and its rival may not have been.
pub fn tuning(ranking: &Ranking) -> Option<String> {
    let settings = |result: &CellResult| {
        let family = ranking.results.iter().filter(|other| other.family() == result.family());
        family.map(CellResult::name).unique().count() as u64
    };
    let (leader, tried) = (ranking.leader(), settings(ranking.leader()));
    let rival = ranking.results.iter().find(|other| other.family() != leader.family());
    let untuned = rival.filter(|rival| settings(rival) < tried).map_or(String::new(), |rival| {
        format!(", while {} had only {}", rival.family(), count(settings(rival)))
    });
    (tried > 1 && leader.arms_differ() && ranking.is_ranked()).then(|| {
        format!("{} is the best of {} settings, chosen in hindsight{untuned}.", leader.name(), count(tried))
    })
}

/// The strategy that loses least need not be the one that most often ships the best.
fn picks(ranking: &Ranking) -> Option<String> {
    let value = measures::pick(ranking).value;
    let ours = value(ranking.leader()).filter(|_| ranking.loss() != Loss::Regret)?;
    let rates = ranking.results.iter().filter_map(|result| Some((result.name(), value(result)?)));
    let (name, best) = rates.max_by(|(_, a), (_, b)| a.number.total_cmp(&b.number))?;
    let rival = match best.interval?[0] > ours.interval?[1] {
        true => format!(", but {name} in {}", best.text),
        false => String::new(),
    };
    Some(format!("{} shipped the best arm in {} of trials{rival}.", ranking.leader().name(), ours.text))
}

fn equal_arms(ranking: &Ranking) -> String {
    if ranking.environment.arm_count() == 1 {
        return "There is only one arm, so no strategy has any regret.".into();
    }
    let equal = match ranking.environment.source.file_means() {
        Some(_) => "The arms' means in the file are equal",
        None => "The arms' means are equal",
    };
    let opening = format!("{equal}, so nothing is lost and no arm is the right one to pick.");
    let rate = |result: &CellResult| {
        Some(format!("{} for {}", (FALSE_POSITIVES.value)(result)?.text, result.name()))
    };
    match listed(ranking.results.iter().filter_map(rate)) {
        rates if rates.is_empty() => opening,
        rates => format!("{opening} Any winner called is a false positive: {rates}."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::ranking::rankings;
    use crate::{Runner, Spec};

    #[test]
    fn a_rival_within_noise_is_named_whatever_its_rank() {
        let spec = "trials = 2\nhorizon = 4\nenvironment.arms = [1, 0.75, 0.5, 0.25]
            strategy = [{ kind = 'fixed', arm = [0, 1, 2, 3] }]";
        let path = tempfile::tempdir().unwrap();
        let folder = Runner::new().run_into(&Spec::parse(spec).unwrap(), &path).unwrap();
        let lead = |value, margin| Some(Estimate { value, margin: Some(margin) });
        let words =
            verdict(&rankings(&folder).unwrap()[0], &[None, lead(1.0, 0.5), lead(2.0, 0.5), lead(3.0, 4.0)]);
        assert!(words.contains("beyond noise. The lead over fixed(arm=3) is within noise."), "{words}");
    }
}
