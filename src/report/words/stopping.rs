//! The stopping rules, and what stopping gained or cost.

use super::{MOST_NAMED, certainty, listed, time};
use crate::error::Result;
use crate::expression::number_text;
use crate::report::cell::CellResult;
use crate::report::measures;
use crate::report::ranking::{Loss, Ranking};
use crate::report::statistics::Estimate;
use crate::report::text::{count, percent, plus_minus};
use crate::spec::RankBy;
use crate::strategy::{Schedule, Strategy};
use itertools::Itertools;
use std::collections::HashMap;

/// When the strategy stops, as the rest of a sentence that starts with its name.
pub fn rule(result: &CellResult) -> Option<String> {
    let strategy = &result.cell.strategy;
    let threshold = strategy.threshold().or_else(|| result.number("stop_threshold"))?;
    let (condition, environment) =
        ((strategy.stopping_rule()?.condition)(threshold), &result.cell.environment);
    let (every, after) = (strategy.number("stop_every")? as u64, strategy.number("stop_after")? as u64);
    let (problem, duration) =
        (result.cell.problem(), |rounds: u64| time::duration(environment, rounds as f64));
    let (schedule, first) = (Schedule::of(strategy, &problem), after.next_multiple_of(every));
    let start = match environment.rounds_per_day {
        _ if after <= every => String::new(),
        Some(_) => format!(", first after {}", duration(first)),
        None => format!(" from round {} on", count(first)),
    };
    let period = time::period(environment, every);
    let looks = match schedule.last_look() {
        Some(last) if schedule.looks().next() == Some(last) => format!("once, after {}", duration(last)),
        Some(last) => format!("every {period}{start}, and last after {}", duration(last)),
        None => format!("every {period}{start}"),
    };
    let margin = || number_text(strategy.number("margin").unwrap_or(0.0));
    let others = [
        strategy
            .false_positives()
            .map(|rate| format!(" That threshold is calibrated to {} false positives.", percent(rate))),
        strategy
            .number("drop_below")
            .map(|least| format!(" It drops an arm that is under {} likely to be best.", percent(least))),
        strategy.number("equivalent_at").map(|chance| {
            format!(
                " It also stops once the arms are {} likely to be within {} of each other.",
                percent(chance),
                margin()
            )
        }),
        strategy.number("futile_at").map(|chance| {
            format!(
                " It gives up once it is {} likely that no variant beats the control by {}.",
                percent(chance),
                margin()
            )
        }),
    ];
    Some(format!("looks {looks}, and calls a winner once {condition}.{}", others.iter().flatten().format("")))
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
        let settings = strategy.settings.iter().filter(|(key, _)| !Strategy::is_stopping_key(key));
        format!("{} {:?} {:?}", strategy.kind, settings.collect_vec(), strategy.variables)
    };
    let comparable = ranking.results.iter().filter(|result| !result.cell.strategy.is_custom());
    let (stopping, endless): (Vec<_>, Vec<_>) = comparable.partition(|result| result.stops());
    if stopping.is_empty() || !ranking.leader().arms_differ() || ranking.has_control() {
        return Ok(Vec::new());
    }
    let endless: HashMap<_, _> = endless.into_iter().map(|result| (rest_of_rule(result), result)).collect();
    let twins =
        stopping.into_iter().filter_map(|result| Some((result, *endless.get(&rest_of_rule(result))?)));
    let sentence = |(stopping, endless): (&CellResult, &CellResult)| {
        let (extra, pick) =
            (endless.differences(RankBy::Regret, &[stopping], risk)?[0], measures::pick(ranking));
        let picks =
            (pick.value)(stopping).zip((pick.value)(endless)).map_or(String::new(), |(ours, theirs)| {
                format!(" Its {} is {} against {}.", pick.name, ours.text, theirs.text)
            });
        let changes = match ranking.loss() {
            Loss::Cost => ["less in cost", "more in cost"],
            Loss::Conversions => ["more conversions", "fewer conversions"],
            Loss::Revenue => ["more in revenue", "less in revenue"],
            Loss::Regret | Loss::Reward => ["more in reward", "less in reward"],
        };
        let change = changes[usize::from(extra.value > 0.0)];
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
