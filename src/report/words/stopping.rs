//! The stopping rules, and what stopping gained or cost.

use super::{MOST_NAMED, certainty, listed, time};
use crate::error::Result;
use crate::report::cell::CellResult;
use crate::report::measures;
use crate::report::ranking::{Loss, Ranking};
use crate::report::statistics::Estimate;
use crate::report::text::{count, plus_minus};
use itertools::Itertools;
use std::collections::HashMap;

/// When the strategy stops, as the rest of a sentence that starts with its name.
pub fn rule(result: &CellResult) -> Option<String> {
    let strategy = &result.cell.strategy;
    let condition = (strategy.stopping_rule()?.condition)(strategy);
    let (every, after) = (strategy.number("stop_every")? as u64, strategy.number("stop_after")? as u64);
    let (environment, first) = (&result.cell.environment, after.next_multiple_of(every));
    let start = match environment.rounds_per_day {
        _ if after <= every => String::new(),
        Some(_) => format!(", first after {}", time::duration(environment, first as f64)),
        None => format!(" from round {} on", count(first)),
    };
    Some(format!(
        "looks every {}{start}, and calls a winner once {condition}.",
        time::period(environment, every)
    ))
}

/// A sentence for each of the first few rules that these strategies have.
pub fn rules(results: &[CellResult]) -> Vec<String> {
    let in_order = results.iter().sorted_by_key(|result| result.index);
    let ruled = in_order.filter_map(|result| Some((rule(result)?, result.name()))).collect_vec();
    let sentence = |rule: &String| {
        let names = ruled.iter().filter(|(other, _)| other == rule).map(|(_, name)| name).collect_vec();
        format!("{}{} {rule}", if names.len() > 1 { "Each of " } else { "" }, listed(&names))
    };
    ruled.iter().map(|(rule, _)| rule).unique().take(MOST_NAMED).map(sentence).collect()
}

/// A sentence for each strategy that ran both with and without a stopping rule.
pub fn effects(ranking: &Ranking, risk: f64) -> Result<Vec<String>> {
    let rest_of_rule = |result: &CellResult| {
        let strategy = &result.cell.strategy;
        let settings = strategy.settings.iter().filter(|(key, _)| !key.starts_with("stop_"));
        format!("{} {:?} {:?}", strategy.kind, settings.collect_vec(), strategy.variables)
    };
    let comparable = ranking.results.iter().filter(|result| !result.cell.strategy.is_custom());
    let (stopping, endless): (Vec<_>, Vec<_>) = comparable.partition(|result| result.stops());
    if stopping.is_empty() || !ranking.leader().arms_differ() {
        return Ok(Vec::new());
    }
    let endless: HashMap<_, _> = endless.into_iter().map(|result| (rest_of_rule(result), result)).collect();
    let twins =
        stopping.into_iter().filter_map(|result| Some((result, *endless.get(&rest_of_rule(result))?)));
    let sentence = |(stopping, endless): (&CellResult, &CellResult)| {
        let (extra, pick) = (endless.differences(&[stopping], risk)?[0], measures::pick(ranking));
        let picks =
            (pick.value)(stopping).zip((pick.value)(endless)).map_or(String::new(), |(ours, theirs)| {
                format!(" Its {} is {} against {}.", pick.name, ours.text, theirs.text)
            });
        // Only rewards of 0 or 1 can stop.
        let change = match (ranking.loss() == Loss::Cost, extra.value > 0.0) {
            (true, true) => "more in cost",
            (true, false) => "less in cost",
            (false, true) => "fewer conversions",
            (false, false) => "more conversions",
        };
        Ok(format!(
            "Stopping: {} gets {} {change} than {}: {}.{picks}",
            stopping.name(),
            plus_minus(Estimate { value: extra.value.abs(), ..extra }),
            endless.name(),
            certainty(extra),
        ))
    };
    twins.take(MOST_NAMED).map(sentence).collect()
}
