//! Reward families, costs, moving means, arms that come and go, and late rewards: alone, and combined at random.

use super::{FADING, WAVE, WEEKLY, compare, compare_as, compare_on_log};
use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use regret::{Spec, Stream};

const POISSON: &str = "kind = 'poisson', arms = [0.4, 1.5, 1]";
const EXPONENTIAL: &str = "kind = 'exponential', arms = [2, 4, 3]";
const GAUSSIAN: &str = "kind = 'gaussian', sd = 2, arms = [0, 1.5, 1]";
const PRICES: &str = "kind = 'revenue', arms = [{ rate = 0.6, value = 10 }, { rate = 0.3, value = 30 }, { rate = 0.1, value = 45 }]";
const BASKETS: &str = "kind = 'revenue', value_sd = 25, arms = [{ rate = 0.5, value = 10 }, { rate = 0.3, value = 35 }, { rate = 0.3, value = 20, value_sd = 0 }]";
fn compare_on_each_family(strategies: &[&str]) {
    for (arms, keys) in [GAUSSIAN, POISSON, EXPONENTIAL]
        .iter()
        .cartesian_product(["batch = 1", "batch = 4, better = 'lower'"])
    {
        compare(&format!("{arms}, {keys}"), strategies);
    }
    for keys in REVENUE_KEYS {
        compare(&format!("{PRICES}, {keys}"), &strategies[..1]);
    }
}

const REVENUE_KEYS: [&str; 3] = ["batch = 1", "batch = 20", "batch = 30, better = 'lower'"];

#[test]
#[ignore = "the textbook's quantiles are slow"]
fn bayes_ucb_on_each_family() {
    compare_on_each_family(&["kind = 'bayes-ucb'"]);
}

#[test]
fn each_family_with_the_strategies_that_model_it() {
    compare_on_each_family(&["kind = 'thompson'", "kind = 'kl-ucb'", "kind = 'imed'"]);
    for keys in REVENUE_KEYS {
        compare(&format!("{BASKETS}, {keys}"), &["kind = 'thompson'"]);
    }
    compare(
        &format!("{EXPONENTIAL}, batch = 5"),
        &["kind = 'thompson'", "kind = 'thompson', discount = 0.9"],
    );
    compare(
        "kind = 'poisson', arms = [60, 65, 35], batch = 3",
        &["kind = 'thompson'", "kind = 'epsilon-greedy'"],
    );
}

#[test]
fn logs_of_spending_and_of_scores() {
    let spending = [vec![0.0, 0.0, 0.0, 12.0], vec![0.0, 0.0, 5.0, 30.0, 0.0], vec![0.0, 0.0, 9.0]];
    compare_on_log(
        &spending,
        "batch = 1",
        &["kind = 'thompson'", "kind = 'thompson', window = 25", "kind = 'thompson', discount = 0.9"],
    );
    let scores = [vec![3.0, 3.0, 7.0], vec![-2.0, 3.0, 9.5, 14.0], vec![3.0, 4.0]];
    compare_on_log(
        &scores,
        "batch = 1",
        &["kind = 'thompson'", "kind = 'bayes-ucb'", "kind = 'thompson', window = 25"],
    );
    compare_on_log(&scores, "batch = 4, better = 'lower'", &["kind = 'thompson'"]);
}

#[test]
fn a_formulas_kl_follows_the_family() {
    let imed = "kind = 'formula', index = '-(n * kl(mean, best_mean) + ln(n))'";
    for environment in [GAUSSIAN, EXPONENTIAL, &format!("{EXPONENTIAL}, better = 'lower'")] {
        compare_as(imed, "kind = 'imed'", environment, &[]);
    }
}

const EVERY_KIND: [&str; 14] = [
    "kind = 'thompson', priors = [[2, 1], [1, 3], [1, 1]]",
    "kind = 'epsilon-greedy', epsilon = 0.5, decay = 8",
    "kind = 'ucb1', c = 0.5, min_share = 0.1",
    "kind = 'ucb-tuned', window = 20",
    "kind = 'kl-ucb', discount = 0.95",
    "kind = 'moss', warm_up = 2",
    "kind = 'bayes-ucb'",
    "kind = 'imed'",
    "kind = 'softmax'",
    "kind = 'exp3', gamma = 0.5",
    "kind = 'gaussian-thompson', sd = 0.4, prior_mean = 0.8, prior_sd = 0.3",
    "kind = 'explore-then-commit', explore_rounds = 20",
    "kind = 'uniform', stop_at = 0.8, stop_every = 6",
    "kind = 'gradient', rate = 0.6",
];

#[test]
fn arms_that_join_and_leave() {
    compare(
        "arms = [{ mean = 0.7, leaves = 43 }, 0.3, { mean = 0.55, joins = 14 }], batch = 3, delay = 4",
        &EVERY_KIND,
    );
}

#[test]
fn random_delays() {
    compare("arms = [0.25, 0.5, 0.65], batch = 4, delay = { mean = 7, max = 13 }", &EVERY_KIND);
}

#[test]
fn pending_rewards_counted_as_zero() {
    compare("arms = [0.25, 0.5, 0.65], batch = 3, delay = { mean = 9 }, pending = 'zero'", &EVERY_KIND[..13]);
    compare(
        &format!("{BASKETS}, delay = 6, pending = 'zero'"),
        &["kind = 'thompson', window = 20", "kind = 'thompson', discount = 0.9"],
    );
    compare(
        &format!("{POISSON}, delay = 6, pending = 'zero'"),
        &["kind = 'thompson', family = 'student'", "kind = 'thompson', family = 'student', discount = 0.95"],
    );
}

#[test]
fn costs() {
    compare("arms = [0.25, 0.5, 0.35], better = 'lower'", &EVERY_KIND);
}

#[test]
fn means_that_follow_an_expression() {
    for mean_at in [WEEKLY, WAVE, FADING] {
        let keys = format!("rounds_per_day = 7, batch = 10, mean_at = '{mean_at}'");
        compare(
            &format!("arms = [0.4, {{ uniform = [0.2, 1] }}, {{ mean = 0.9, joins = 9 }}], {keys}"),
            &["kind = 'thompson'"],
        );
        compare(&format!("{PRICES}, {keys}"), &["kind = 'thompson'"]);
    }
}

/// `REGRET_SPECS=1000 cargo test --release combinations -- --ignored` tries more.
#[test]
#[ignore = "slow"]
fn random_combinations() {
    let count = std::env::var("REGRET_SPECS").map_or(30, |count| count.parse().unwrap());
    let mean_ats = [WEEKLY, WAVE, FADING].map(|text| format!("rounds_per_day = 9, mean_at = '{text}'"));
    let mut compared = 0;
    for seed in 0..count {
        let rng = &mut Stream::seed_from_u64(seed);
        let mut one_of = |choices: &[&str]| choices.choose(rng).unwrap().to_string();
        let kind = one_of(&[
            "",
            "",
            "kind = 'gaussian', sd = 0.5",
            "kind = 'poisson'",
            "kind = 'exponential'",
            "kind = 'revenue', value = 3, value_sd = 2",
        ]);
        let stays = [one_of(&["", ", leaves = 37"]), one_of(&["", "", ", joins = 11"])];
        let mean = if kind.contains("revenue") { "rate" } else { "mean" };
        let environment = [
            kind,
            format!(
                "arms = [{{ {mean} = 0.75{} }}, {}, {{ {mean} = 0.55{} }}]",
                stays[0],
                one_of(&["0.3", "{ uniform = [0.1, 0.9] }"]),
                stays[1]
            ),
            one_of(&["", "", "changes = [{ after = 26, arms = [0.2, 0.8, 0.5] }]", "drift = 0.05"]),
            one_of(&["", "", "", &mean_ats[0], &mean_ats[1], &mean_ats[2]]),
            one_of(&["", "batch = 4", "batch = 10"]),
            one_of(&["", "delay = 5", "delay = { mean = 4 }", "delay = { mean = 12, max = 15 }"]),
            one_of(&["", "", "pending = 'zero'", "better = 'lower'"]),
        ];
        let kinds = [
            "thompson'",
            "thompson'",
            "thompson', family = 'student'",
            "kl-ucb'",
            "imed'",
            "ucb1', c = 1",
            "epsilon-greedy'",
            "softmax', temperature = 0.3",
            "exp3', gamma = 0.4",
            "explore-then-commit', explore_rounds = 18",
            "uniform'",
        ];
        let strategy = [
            format!("kind = '{}", one_of(&kinds)),
            one_of(&["", "", "", "window = 24", "min_share = 0.1", "warm_up = 2"]),
        ];
        let [environment, strategy] =
            [&environment[..], &strategy].map(|keys| keys.iter().filter(|key| !key.is_empty()).join(", "));
        let spec = format!(
            "trials = 1\nhorizon = 60\nenvironment = {{ {environment} }}\nstrategy = {{ {strategy} }}"
        );
        if Spec::parse(&spec).unwrap().resolve().is_ok() {
            compare(&environment, &[&strategy]);
            compared += 1;
        }
    }
    assert!(compared > count / 2, "only {compared} of {count} combinations were valid");
}
