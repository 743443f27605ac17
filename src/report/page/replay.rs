//! A page that steps through one trial. `replay.js` draws it from the data gathered here.

use super::document;
use crate::environment::{Arrival, Better, Rewards, Source};
use crate::error::{Error, Result};
use crate::report::arm_name;
use crate::report::chart::{MOST_SERIES, Style};
use crate::report::text::{count, printable};
use crate::results::Replay;
use itertools::Itertools;
use maud::html;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

const MOST_ROUNDS: u64 = 100_000;
/// The posteriors need every earlier round, and these take a few seconds to play.
const LATEST_START: u64 = 100_000_000;

/// Rewards learnt. Unless they are 0 or 1, they are measured from the arm's first, to keep their digits.
#[derive(Default, Clone, Copy)]
struct RewardSums {
    pulls: u64,
    sum: f64,
    squares: f64,
}

/// The page for these rounds, or for as many of the first of them as a page can hold.
pub fn replay_page(replay: &Replay, rounds: RangeInclusive<u64>) -> Result<String> {
    let (from, to) = (*rounds.start(), *rounds.end().min(&(rounds.start() + MOST_ROUNDS - 1)));
    if from > LATEST_START {
        let latest = count(LATEST_START);
        return Err(Error::Input(format!(
            "a page must start by round {latest}; without --html, any round can be replayed"
        )));
    }
    let (cell, is_binary) = (replay.cell(), replay.cell().environment.rewards() == Rewards::Binary);
    let title = format!("Trial {} of {}", replay.trial(), cell.strategy_label.full);
    let beliefs = match (is_binary, cell.environment.arrival()) {
        (true, Arrival::InOrder) => {
            "The Beta posterior of each arm's rate, from all the rewards learnt so far"
        }
        (true, _) => {
            "The Beta posterior of each arm's rate, from all the rewards paid so far. The strategy \
            does not yet know those that are on their way"
        }
        (false, Arrival::InOrder) => "Each arm's mean reward so far, spread by its estimated standard error",
        (false, _) => {
            "Each arm's mean reward so far, spread by its estimated standard error. The strategy \
            does not yet know the rewards that are on their way"
        }
    };
    let marks = if is_binary { "A full mark paid, and a faint one did not" } else { "A faint mark paid 0" };
    let caption = |title: &str, note: &str| html! { figcaption { strong { (title) } span { (note) } } };
    let body = html! {
        h1 { (printable(&title)) }
        p.note {
            (printable(&cell.environment_label.full)) " · seed " (replay.study().seed)
            " · rounds " (count(from)) " to " (count(to)) " of " (count(cell.environment.horizon))
            @if to < *rounds.end() { " (a page holds " (count(MOST_ROUNDS)) "; choose others with --from)" }
        }
        p { (printable(&cell.rule())) }
        @if cell.environment.has_contexts() {
            p.note { "Each arm's rewards are pooled here, whatever their context. A strategy that reads it believes otherwise." }
        }
        @if matches!(cell.environment.source, Source::Sequence { .. }) {
            p.note { (match cell.environment.better {
                Better::Higher => "Regret is the best column's total so far minus the reward so far.",
                Better::Lower => "Regret is the cost so far minus the best column's total so far.",
            }) " It can be negative." }
        }
        .controls #trial data-trial=(data(replay, from, to, is_binary)?) {
            div {
                button #play type="button" { "Play" }
                input #round type="range" min=(from) max=(to) value=(to) aria-label="Round" autocomplete="off";
            }
            output #status for="round" {}
        }
        .figures {
            figure.wide {
                (caption("The arm chosen in each round", marks))
                .rows #choices {}
            }
            figure { (caption("Histogram of choices", "Pulls since round 1")) .rows #histogram {} }
            figure { (caption("Beliefs", beliefs)) .rows #beliefs {} }
        }
    };
    Ok(document(&title, body, include_str!("replay.js")))
}

fn data(replay: &Replay, from: u64, to: u64, is_binary: bool) -> Result<Value> {
    let (cell, environment) = (replay.cell(), &replay.cell().environment);
    let arms = environment.arm_count();
    let (mut steps, mut earlier_pulls, mut origins) = (Vec::new(), vec![0_u64; arms], vec![None; arms]);
    // What each arm has learnt after each round. All that came before the page counts as its first round's.
    let mut updates = BTreeMap::<_, RewardSums>::new();
    replay.for_each_step(1..=to, |step| {
        let arm = step.arm as usize;
        let learnt_after = match environment.arrival() {
            Arrival::InOrder => {
                (step.round + environment.delay).next_multiple_of(environment.batch).max(from)
            }
            Arrival::AtRandom | Arrival::AsCorrections => step.round.max(from),
        };
        if learnt_after <= to {
            let excess = step.reward - *origins[arm].get_or_insert(if is_binary { 0.0 } else { step.reward });
            let sums = updates.entry((learnt_after, arm)).or_default();
            sums.pulls += 1;
            sums.sum += excess;
            sums.squares += excess * excess;
        }
        if step.round < from {
            earlier_pulls[arm] += 1
        } else {
            steps.push((arm, step.reward, step.regret as f32))
        }
        Ok(())
    })?;

    let (pulls, priors) = (steps.iter().counts_by(|step| step.0), cell.strategy.priors(arms));
    let most_pulled = (0..arms).sorted_by_key(|arm| std::cmp::Reverse(pulls.get(arm)));
    let shown = most_pulled.take(2 * MOST_SERIES).sorted().enumerate().map(|(place, arm)| {
        let updates = updates.iter().filter(|((_, learner), _)| *learner == arm);
        let updates = updates.map(|((round, _), sums)| (round, sums.pulls, sums.sum, sums.squares));
        json!({
            "arm": arm, "name": arm_name(cell, arm), "colour": Style::nth(place).colour.to_string(),
            "prior": priors[arm], "pulls": earlier_pulls[arm], "origin": origins[arm],
            "updates": updates.collect_vec(),
        })
    });
    let shown = shown.collect_vec();
    Ok(json!({ "from": from, "binary": is_binary, "armCount": arms, "arms": shown, "steps": steps }))
}
