//! Who had the least regret in one environment, and how far that can be trusted.

use super::{certainty, listed, setting};
use crate::report::cell::CellResult;
use crate::report::measures::{self, FALSE_POSITIVES};
use crate::report::ranking::{Loss, Ranking};
use crate::report::statistics::Estimate;
use crate::report::text::{count, plus_minus};
use itertools::Itertools;

/// `differences` has each of the first strategies' regret minus the leader's.
pub fn verdict(ranking: &Ranking, differences: &[Option<Estimate>]) -> String {
    if !ranking.leader().arms_differ() {
        return setting::inconclusive_log(ranking).unwrap_or_else(|| equal_arms(ranking));
    }
    let behind = ranking.results.iter().zip(differences).filter_map(|(result, &lead)| Some((result, lead?)));
    let (tied, behind): (Vec<_>, Vec<_>) = behind.partition(|(result, _)| ranking.rank(result) == Some(1));
    let sentences = [
        Some(leaders(ranking, tied.iter().map(|(result, _)| result.name()))),
        behind.first().filter(|_| tied.is_empty()).map(|&(second, by)| lead(ranking, second, by)),
        also_close(behind.iter().skip(usize::from(tied.is_empty()))),
        tuning(ranking),
        picks(ranking),
    ];
    sentences.into_iter().flatten().join(" ")
}

fn leaders<'a>(ranking: &'a Ranking, tied: impl ExactSizeIterator<Item = &'a str>) -> String {
    let (name, regret) = (ranking.leader().name(), plus_minus(ranking.leader().regret.estimate()));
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
    let has_share = by.excludes_zero() && ranking.leader().regret.mean > 0.0;
    let share = match 100.0 * by.value / second.regret.mean {
        _ if !has_share => String::new(),
        ..1.0 => " (under 1% less regret)".into(),
        99.0.. => " (over 99% less regret)".into(),
        percent => format!(" ({percent:.0}% less regret)"),
    };
    format!("Its lead over {} is {}{share}: {}.", second.name(), plus_minus(by), certainty(by))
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
    (tried > 1 && leader.arms_differ()).then(|| {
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
