//! The engine against a plain implementation that plays one trial and one round at a time.

mod strategy;

use crate::common::{column, run};
use crate::statistics::assert_same_distribution;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use regret::Stream;
use std::collections::VecDeque;
use strategy::Strategy;
use toml::{Table, Value};

const HORIZON: usize = 60;
const TRIALS: u64 = 4000;
const COLUMNS: [&str; 5] = ["regret", "reward", "optimal_pulls", "pick", "stop_round"];

#[derive(Clone, Copy)]
struct Keys<'a>(&'a Table);

fn number(value: &Value) -> f64 {
    value.as_float().unwrap_or_else(|| value.as_integer().unwrap() as f64)
}

impl<'a> Keys<'a> {
    fn number(self, key: &str, default: f64) -> f64 {
        self.0.get(key).map_or(default, number)
    }

    fn text(self, key: &str) -> &'a str {
        self.0.get(key).map_or("", |text| text.as_str().unwrap())
    }
}

fn normal(rng: &mut Stream) -> f64 {
    rng.sample(rand_distr::StandardNormal)
}

fn beta(rng: &mut Stream, a: f64, b: f64) -> f64 {
    rng.sample(rand_distr::Beta::new(a, b).unwrap())
}

fn draw_means(arms: &Value, rng: &mut Stream) -> Vec<f64> {
    let mean = |arm: &Value| {
        let Some((distribution, pair)) = arm.as_table().and_then(|table| table.iter().next()) else {
            return number(arm);
        };
        match (distribution.as_str(), number(&pair[0]), number(&pair[1])) {
            ("uniform", low, high) => rng.random_range(low..high),
            ("beta", a, b) => beta(rng, a, b),
            (_, mean, sd) => mean + sd * normal(rng),
        }
    };
    arms.as_array().unwrap().iter().map(mean).collect()
}

/// For Gaussian arms and for coins.
fn largest_sd(environment: Keys) -> f64 {
    let arms = environment.0.get("arms").and_then(Value::as_array).into_iter().flatten();
    let moves = environment.0.contains_key("changes") || environment.0.contains_key("drift");
    let of_coin =
        |arm: &Value| if moves || arm.is_table() { 0.5 } else { (number(arm) * (1.0 - number(arm))).sqrt() };
    match environment.text("kind") {
        "gaussian" => environment.number("sd", 1.0),
        _ => arms.map(of_coin).fold(0.0, f64::max),
    }
}

/// A trial's values for [`COLUMNS`]. `paid` has each arm's rewards, for a log.
fn trial(environment: Keys, keys: Keys, paid: &[Vec<f64>], rng: &mut Stream) -> [f64; 5] {
    let logged = || paid.iter().map(|paid| paid.iter().sum::<f64>() / paid.len() as f64).collect();
    let mut means: Vec<f64> = environment.0.get("arms").map_or_else(logged, |arms| draw_means(arms, rng));
    let [batch, delay] =
        [("batch", 1.0), ("delay", 0.0)].map(|(key, default)| environment.number(key, default) as usize);
    let is_gaussian = environment.text("kind") == "gaussian";
    let sd = largest_sd(environment);
    let strategy = Strategy::new(keys, means.len(), HORIZON as f64, sd, if is_gaussian { sd } else { 1.0 });
    let (mut strategy, mut pending) = (strategy, VecDeque::new());
    let (mut pulls, mut sums) = (vec![0.0; means.len()], vec![0.0; means.len()]);
    let (mut regret, mut optimal, mut stop) = (0.0, 0.0, None);
    for round in 1..=HORIZON {
        let (arm, chance) = stop.map_or_else(|| strategy.choose(&pulls, rng), |(_, arm)| (arm, 1.0));
        let reward = match paid.get(arm) {
            Some(paid) => paid[rng.random_range(0..paid.len())],
            None if is_gaussian => means[arm] + environment.number("sd", 1.0) * normal(rng),
            None => f64::from(rng.random_bool(means[arm])),
        };
        let gap = means.iter().copied().fold(f64::MIN, f64::max) - means[arm];
        (regret, optimal) = (regret + gap, optimal + f64::from(gap == 0.0));
        (pulls[arm], sums[arm]) = (pulls[arm] + 1.0, sums[arm] + reward);
        pending.push_back((round, arm, reward, chance));
        while let Some((_, arm, reward, chance)) =
            pending.pop_front_if(|pull| round % batch == 0 && pull.0 + delay <= round)
        {
            strategy.learn(arm, reward, chance, rng);
        }
        let is_look = round % keys.number("stop_every", batch as f64) as usize == 0
            && round as f64 >= keys.number("stop_after", 0.0);
        if stop.is_none() && keys.0.contains_key("stop_at") && is_look && strategy.has_tried_every_arm() {
            let chances = strategy.chances_of_being_best();
            stop = chances
                .iter()
                .position(|&chance| chance >= keys.number("stop_at", 1.0))
                .map(|arm| (round, arm));
        }
        let changes = environment.0.get("changes").and_then(Value::as_array).into_iter().flatten();
        for change in changes.filter(|change| number(&change["after"]) == round as f64) {
            means = draw_means(&change["arms"], rng);
        }
        for mean in means.iter_mut().filter(|_| environment.0.contains_key("drift")) {
            *mean += environment.number("drift", 0.0) * normal(rng);
            while !is_gaussian && !(0.0..=1.0).contains(mean) {
                *mean = if *mean < 0.0 { -*mean } else { 2.0 - *mean };
            }
        }
    }
    let observed: Vec<f64> =
        pulls.iter().zip(&sums).map(|(&n, sum)| if n > 0.0 { sum / n } else { f64::MIN }).collect();
    let known = strategy.remembered().unwrap_or(observed);
    let pick =
        stop.map(|stop| stop.1).or(strategy.committed).unwrap_or_else(|| strategy.best(&known, 1e-14, rng));
    [regret, sums.iter().sum(), optimal, pick as f64, stop.map_or(0, |stop| stop.0) as f64]
}

/// Checks `ours` against the textbook's `strategy`, stepping and with whatever can be taken whole.
fn compare_as(ours: &str, strategy: &str, environment: &str, paid: &[Vec<f64>]) {
    let tables: Table =
        format!("environment = {{ {environment} }}\nstrategy = {{ {strategy} }}").parse().unwrap();
    let keys = |name: &str| Keys(tables[name].as_table().unwrap());
    let play = |seed| trial(keys("environment"), keys("strategy"), paid, &mut Stream::seed_from_u64(seed));
    let theirs: Vec<[f64; 5]> = (0..TRIALS).into_par_iter().map(play).collect();
    for leap in ["false", "'always'"] {
        let spec = format!("environment = {{ {environment} }}\nstrategy = [{{ {ours} }}]\nleap = {leap}");
        let results = run(&format!("trials = {}\nhorizon = {HORIZON}\nrecord = 2\n{spec}", 4 * TRIALS));
        for (place, name) in COLUMNS.into_iter().enumerate() {
            let ours: Vec<f64> =
                column(&results.trials, name).iter().map(|x| if x.is_nan() { 0.0 } else { *x }).collect();
            let theirs: Vec<f64> = theirs.iter().map(|trial| trial[place]).collect();
            assert_same_distribution(&ours, &theirs, &format!("{name} of\n{spec}\n"));
        }
    }
}

fn compare(environment: &str, strategies: &[&str]) {
    strategies.iter().for_each(|strategy| compare_as(strategy, strategy, environment, &[]));
}

const THREE_ARMS: &str = "arms = [0.25, 0.5, 0.65]";

#[test]
fn strategies_with_no_exact_value() {
    compare(
        THREE_ARMS,
        &[
            "kind = 'thompson', priors = [[5, 1], [1, 1], [0.5, 3]]",
            "kind = 'thompson', prior_alpha = 0.2, prior_beta = 0.3, warm_up = 2",
            "kind = 'epsilon-greedy', epsilon = 0.5, decay = 4",
            "kind = 'kl-ucb', c = 3",
            "kind = 'gradient', rate = 0.6",
            "kind = 'gradient', rate = 0.6, baseline = false",
            "kind = 'exp3', gamma = 0.3",
            "kind = 'gaussian-thompson', sd = 0.4",
            "kind = 'gaussian-thompson', sd = 0.4, prior_mean = 0.9, prior_sd = 0.2, warm_up = 0",
            "kind = 'explore-then-commit', explore_rounds = 14",
            "kind = 'uniform'",
            "kind = 'fixed', arm = 1",
        ],
    );
}

#[test]
fn shared_keys() {
    compare(
        "arms = [0.25, 0.5, 0.65], changes = [{ after = 25, arms = [0.8, 0.5, 0.1] }]",
        &[
            "kind = 'epsilon-greedy', warm_up = 0, ties = 'first'",
            "kind = 'epsilon-greedy', epsilon = 0, warm_up = 0, initial = 3, step_size = 0.25",
            "kind = 'ucb1', c = 0.3, discount = 0.9",
            "kind = 'ucb1', c = 0.3, window = 9",
            "kind = 'ucb1', window = 12, warm_up = 0",
            "kind = 'ucb-tuned', window = 15, warm_up = 2",
            "kind = 'kl-ucb', discount = 0.9",
            "kind = 'imed', window = 20",
            "kind = 'moss', step_size = 0.2",
            "kind = 'thompson', discount = 0.85",
            "kind = 'thompson', window = 10",
            "kind = 'softmax', min_share = 0.15",
            "kind = 'thompson', window = 20, stop_at = 0.93, stop_every = 5, stop_after = 30",
            "kind = 'thompson', prior_alpha = 4, prior_beta = 6, stop_at = 0.83, stop_every = 4",
        ],
    );
}

#[test]
fn environments() {
    let strategies =
        ["kind = 'ucb1', c = 0.5", "kind = 'ucb1'", "kind = 'moss'", "kind = 'gaussian-thompson'"];
    compare("kind = 'gaussian', sd = 0.5, arms = [0, 0.3, { normal = [0.1, 0.6] }]", &strategies);
    compare("kind = 'gaussian', arms = [1e6, 1000000.5, 999999], drift = 0.2", &strategies);
    compare(
        "arms = [0.1, { beta = [0.5, 2] }, { uniform = [0.2, 0.6] }], drift = 0.3",
        &["kind = 'thompson'"],
    );
    compare("arms = [0.4, { beta = [0.5, 2] }, { uniform = [0.2, 0.6] }]", &["kind = 'thompson'"]);
}

#[test]
fn rewards_between_0_and_1() {
    let (file, paid) =
        (tempfile::tempdir().unwrap(), [vec![0.3], vec![0.0, 0.25, 0.25, 1.0], vec![0.5, 0.6]]);
    let rows =
        paid.iter().enumerate().flat_map(|(arm, paid)| paid.iter().map(move |x| format!("{arm},{x}\n")));
    std::fs::write(file.path().join("log.csv"), format!("arm,reward\n{}", String::from_iter(rows))).unwrap();
    let log = format!(
        "kind = 'log', means = 'observed', arm = 'arm', reward = 'reward', path = '{}'",
        file.path().join("log.csv").display()
    );
    for strategy in [
        "kind = 'thompson'",
        "kind = 'ucb-tuned', discount = 0.95",
        "kind = 'kl-ucb'",
        "kind = 'exp3', gamma = 0.4",
    ] {
        compare_as(strategy, strategy, &log, &paid);
    }
}

#[test]
fn batches_delays_and_stopping() {
    for feedback in ["batch = 8", "delay = 5", "batch = 7, delay = 5", "batch = 4, delay = 11"] {
        compare(
            &format!("{THREE_ARMS}, {feedback}"),
            &[
                "kind = 'thompson', min_share = 0.1",
                "kind = 'thompson', stop_at = 0.83, stop_every = 6, stop_after = 13",
                "kind = 'ucb1', warm_up = 2",
                "kind = 'epsilon-greedy', ties = 'first'",
                "kind = 'gaussian-thompson', sd = 0.5, warm_up = 0",
                "kind = 'softmax'",
                "kind = 'exp3', gamma = 0.5",
                "kind = 'gradient', rate = 0.5",
                "kind = 'explore-then-commit', explore_rounds = 10, min_share = 0.05",
            ],
        );
    }
}

#[test]
fn a_formula_has_the_law_of_what_it_spells_out() {
    let formulas = [
        ("'mean + sqrt(2 * ln(t) / n)'", "kind = 'ucb1'"),
        ("'beta(1 + sum, 1 + n - sum)', warm_up = 0", "kind = 'thompson'"),
        (
            "'beta(0.3 + sum, 0.5 + n - sum)', warm_up = 0",
            "kind = 'thompson', prior_alpha = 0.3, prior_beta = 0.5",
        ),
        ("'mean + normal() / n^0.5'", "kind = 'gaussian-thompson', sd = 1"),
        ("'uniform()', warm_up = 0", "kind = 'uniform'"),
        ("'mean + sqrt(ln(t) / n * min(1/4, variance + sqrt(2 * ln(t) / n)))'", "kind = 'ucb-tuned'"),
        ("'mean - best_mean + sqrt(max(0, ln(horizon / (arms * n))) / n)'", "kind = 'moss'"),
    ];
    for (index, strategy) in formulas {
        compare_as(&format!("kind = 'formula', index = {index}"), strategy, THREE_ARMS, &[]);
    }
}
