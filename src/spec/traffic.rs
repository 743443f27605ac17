//! An environment's keys about time: delays, days, and means that follow an expression.

use super::error::Checked;
use super::node::{Fields, Node};
use super::scope::{Scope, expression};
use crate::environment::{Better, Environment, MEAN_AT_NAMES, MeanAt, Pending, RandomDelay};
use crate::expression::Bounds;

/// A table in place of a delay is either this or a range to sweep.
pub fn is_random_delay(node: Node) -> bool {
    node.value().is_table() && node.peek("from").or(node.peek("to")).is_none()
}

/// Completes an environment that has only its source and its horizon.
pub fn read<'a>(fields: &Fields<'a>, scope: &mut Scope<'a>, environment: &mut Environment) -> Checked<()> {
    let mut rounds =
        |key| fields.get(key).map(|node| Ok(scope.number(node, Bounds::ROUNDS)? as u64)).transpose();
    (environment.batch, environment.rounds_per_day) =
        (rounds("batch")?.unwrap_or(1), rounds("rounds_per_day")?);
    match fields.get("delay") {
        Some(node) if is_random_delay(node) => environment.random_delay = random_delay(node, scope)?,
        Some(node) => environment.delay = scope.number(node, Bounds::COUNT)? as u64,
        None => {}
    }
    let mut is = |key, words: [&'static str; 2]| match fields.get(key) {
        Some(node) => Ok(scope.text(node)?.word(&words)? == words[1]),
        None => Ok(false),
    };
    if is("better", ["higher", "lower"])? {
        environment.better = Better::Lower;
    }
    if is("pending", ["hidden", "zero"])? {
        if environment.better == Better::Lower || !environment.model().1.never_negative {
            let reason = if environment.better == Better::Lower {
                "lower is better"
            } else {
                "rewards can be negative"
            };
            let message = format!("pending = \"zero\" needs 0 to be the worst outcome, but here {reason}");
            return Err(fields.near("pending").error(message));
        }
        // With no delay, nothing is ever pending.
        if environment.delay > 0 || environment.random_delay.is_some() {
            environment.pending = Pending::Zero;
        }
    }
    if let Some(node) = fields.get("mean_at") {
        environment.mean_at = mean_at(scope.text(node)?, scope, environment)?;
    }
    refuse_empty_rounds(fields, environment)
}

fn random_delay<'a>(node: Node<'a>, scope: &mut Scope<'a>) -> Checked<Option<RandomDelay>> {
    let fields = node.fields("a random delay", &["mean", "max"])?;
    let mean = scope.number_as(fields.need("mean", "5000")?, Bounds::real(0.0, 1e12), "delay_mean")?;
    let max = fields.get("max").map(|max| scope.number_as(max, Bounds::COUNT, "delay_max")).transpose()?;
    // A shorter mean would delay no reward in any study.
    Ok((mean > 1e-30).then_some(RandomDelay { mean, max: max.map(|max| max as u64) }))
}

/// `None` if it is just the mean.
fn mean_at<'a>(node: Node<'a>, scope: &mut Scope<'a>, environment: &Environment) -> Checked<Option<MeanAt>> {
    if environment.family().is_none() {
        return Err(node.error("`mean_at` needs arms from a distribution, or a log of 0s and 1s: this file's rewards are paid as they are"));
    }
    expression(node)?.refuse_draws().map_err(|error| node.locate(error))?;
    let mut variables =
        scope.variables_in(node, &[&MEAN_AT_NAMES[..], &["horizon", "arms", "rounds_per_day"]].concat())?;
    let sizes = [
        ("horizon", Some(environment.horizon)),
        ("arms", Some(environment.arm_count() as u64)),
        ("rounds_per_day", environment.rounds_per_day),
    ];
    for (name, place) in expression(node)?
        .names()
        .into_iter()
        .filter(|(name, _)| !variables.contains_key(*name))
        .collect::<Vec<_>>()
    {
        if ["day", "rounds_per_day"].contains(&name) && environment.rounds_per_day.is_none() {
            let message = format!(
                "`{name}` needs the length of a day: add it to the environment, as in `rounds_per_day = 20_000`"
            );
            return Err(node.locate(super::error::at(place, message)));
        }
        variables.extend(
            sizes
                .iter()
                .filter(|size| size.0 == name)
                .filter_map(|&(name, size)| Some((name.to_owned(), size? as f64))),
        );
    }
    let text = node.text()?.trim();
    let is_plain = text == "mean" && variables.is_empty();
    Ok((!is_plain).then(|| {
        MeanAt::new(
            text,
            variables,
            &environment.sample_of_arms(),
            environment.horizon,
            environment.rounds_per_day,
        )
    }))
}

fn refuse_empty_rounds(fields: &Fields, environment: &Environment) -> Checked<()> {
    let mut stays = Vec::from_iter(
        environment.listed_arms().iter().map(|arms| (arms.joins, arms.leaves.unwrap_or(u64::MAX))),
    );
    stays.sort_unstable();
    let covered = stays
        .iter()
        .fold(0, |covered, &(joins, leaves)| if joins <= covered { covered.max(leaves) } else { covered });
    if !stays.is_empty() && covered < environment.horizon {
        let fix = "an arm can be pulled in the rounds after `joins`, and up to `leaves`";
        return Err(fields.near("arms").error(format!("no arm is present in round {}: {fix}", covered + 1)));
    }
    Ok(())
}
