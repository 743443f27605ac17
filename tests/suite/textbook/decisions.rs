//! Stopping rules, the keys that share out traffic, and the strategies that look for the best arm.

use super::{WEEKLY, compare};

const RATES: &str = "arms = [0.3, 0.7, 0.45], control = 0";
const AMOUNTS: [&str; 4] = [
    "kind = 'gaussian', sd = 1, arms = [1, 2, 1.4]",
    "kind = 'poisson', arms = [1.5, 3, 2]",
    "kind = 'exponential', arms = [3, 1, 2], better = 'lower'",
    "kind = 'revenue', value_sd = 4, arms = [{ rate = 0.8, value = 8 }, { rate = 0.9, value = 13 }, { rate = 0.9, value = 9, value_sd = 0 }]",
];
const RULES: [&str; 8] = [
    "stop_at = 0.883, stop_every = 12",
    "stop_rule = 'loss', stop_at = 0.0137, stop_every = 12",
    "stop_rule = 'z-test', alpha = 0.1, stop_by = 50",
    "stop_rule = 'pocock', alpha = 0.2, stop_every = 12",
    "stop_rule = 'obrien-fleming', alpha = 0.2, stop_every = 12",
    "stop_rule = 'always-valid', alpha = 0.3",
    "stop_rule = 'chernoff', alpha = 0.9, stop_every = 6",
    "stop_rule = 'lucb', alpha = 0.99, stop_every = 6",
];

fn each_rule(environment: &str, kind: &str, rules: &[&str]) {
    rules.iter().for_each(|rule| compare(environment, &[&format!("{kind}, {rule}")]));
}

#[test]
fn each_rule_on_rates() {
    each_rule(&format!("{RATES}, batch = 12"), "kind = 'thompson', prior_alpha = 2", &RULES);
    each_rule("arms = [0.9, 0.15, 0.85], control = 0, better = 'lower'", "kind = 'uniform'", &RULES);
}

#[test]
fn each_rule_on_other_rewards() {
    for (place, arms) in AMOUNTS.into_iter().enumerate() {
        let rules = Vec::from_iter(RULES.into_iter().skip(place % 2).step_by(2));
        each_rule(&format!("{arms}, control = 0, batch = 6"), "kind = 'uniform'", &rules);
    }
}

#[test]
fn a_last_look_sees_just_the_rewards_that_count_and_have_arrived() {
    for late in [
        "delay = 7",
        "delay = { mean = 5 }",
        "delay = { mean = 9, max = 11 }",
        "delay = { mean = 5 }, pending = 'zero'",
    ] {
        compare(
            &format!("{RATES}, batch = 8, {late}"),
            &[
                "kind = 'uniform', stop_rule = 'z-test', alpha = 0.2, stop_by = 27, wait = 3",
                "kind = 'thompson', stop_rule = 'always-valid', alpha = 0.4, stop_by = 35, wait = 10",
                "kind = 'uniform', stop_rule = 'always-valid', alpha = 0.2, stop_every = 16",
            ],
        );
    }
}

#[test]
fn a_winner_is_judged_by_its_average_up_to_the_decision() {
    let environment =
        format!("arms = [0.4, 0.8, 0.5], control = 0, batch = 5, rounds_per_day = 7, mean_at = '{WEEKLY}'");
    compare(
        &environment,
        &[
            "kind = 'uniform', stop_rule = 'always-valid', alpha = 0.6",
            "kind = 'explore-then-commit', explore_rounds = 20",
        ],
    );
}

#[test]
#[ignore = "slow"]
fn dropping_equivalence_and_futility() {
    let others = [
        "kind = 'thompson', stop_at = 0.963, drop_below = 0.071, stop_every = 12",
        "kind = 'ucb1', warm_up = 8, stop_at = 0.963, drop_below = 0.071, stop_every = 12, margin = 0.33, equivalent_at = 0.71",
    ];
    compare("arms = [0.3, 0.55, 0.45], batch = 4", &others);
    let futile = "kind = 'uniform', stop_rule = 'z-test', alpha = 0.2, stop_every = 12, drop_below = 0.071, futile_at = 0.71, margin = 0.1";
    compare("arms = [0.5, 0.55, 0.3], control = 0, batch = 4, delay = 3", &[others[0], futile]);
    compare(
        "kind = 'gaussian', arms = [1, 1.1, 0.8], control = 0, batch = 6",
        &[futile, "kind = 'uniform', stop_at = 0.95, margin = 0.7, equivalent_at = 0.6"],
    );
}

#[test]
fn shares_softening_and_clipping() {
    compare(
        "arms = [0.3, 0.7, 0.45, 0.2], control = 0, batch = 10",
        &[
            "kind = 'thompson', shares = { 0 = 0.3 }, min_share = 0.1",
            "kind = 'ucb1', c = 0.3, warm_up = 2, shares = { 0 = 0.2, 2 = 0.1 }",
            "kind = 'exp3', gamma = 0.4, shares = { 1 = 0.25 }",
            "kind = 'uniform', shares = { 0 = 0.1, 1 = 0.2, 2 = 0.3, 3 = 0.4 }, stop_at = 0.963, drop_below = 0.071",
            "kind = 'thompson', soften = 0.4",
            "kind = 'thompson', soften = 't / 20', shares = { 3 = 0.1 }, min_share = 0.15, min_share_by = 'clipping'",
        ],
    );
}

#[test]
fn strategies_that_look_for_the_best_arm() {
    let kinds = [
        "kind = 'top-two', leader_share = 0.3",
        "kind = 'top-two', challenger = 'cost', stop_rule = 'chernoff', alpha = 0.9",
        "kind = 'lucb', alpha = 0.9",
        "kind = 'successive-rejects'",
        "kind = 'sequential-halving'",
    ];
    compare("arms = [0.3, 0.55, 0.45, 0.2, 0.4]", &kinds);
    compare("kind = 'gaussian', arms = [0, 0.5, 0.3]", &kinds[..3]);
    compare("arms = [0.3, 0.55, 0.45, 0.2, 0.4], delay = 4, control = 2", &kinds[3..]);
    for late in ["delay = 0", "batch = 5, delay = 2"] {
        compare(
            &format!("kind = 'gaussian', arms = [0, 1, 0.3], {late}"),
            &["kind = 'track-and-stop', alpha = 0.5"],
        );
    }
}
