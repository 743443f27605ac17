//! The engine against a plain implementation that plays one trial and one round at a time.

mod decisions;
mod families;
mod looks;
mod papers;
mod posteriors;
mod strategy;
mod traffic;
mod trial;

use crate::common::{column, run};
use crate::statistics::assert_same_distribution;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use regret::Stream;
use toml::{Table, Value};

const HORIZON: usize = 60;
const TRIALS: u64 = 4000;
const COLUMNS: [&str; 9] = [
    "regret",
    "reward",
    "optimal_pulls",
    "pick",
    "stop_round",
    "outcome",
    "duration",
    "true_lift",
    "observed_lift_low",
];

/// Expressions for `mean_at`.
const WEEKLY: &str = "mean * if(arm == 0, 1, pick(mod(day, 3), 1, 0.2, 0.7))";
const WAVE: &str = "mean * (0.6 + 0.4 * sin(pi * round / 20 + arm))";
const FADING: &str = "mean * exp(-age / 30)";

#[derive(Clone, Copy)]
struct Keys<'a>(&'a Table);

fn number(value: &Value) -> f64 {
    value.as_float().unwrap_or_else(|| value.as_integer().unwrap() as f64)
}

impl<'a> Keys<'a> {
    /// Among so few keys, a search is quicker than a hash.
    fn get(self, key: &str) -> Option<&'a Value> {
        self.0.iter().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    fn has(self, key: &str) -> bool {
        self.get(key).is_some()
    }

    fn number(self, key: &str, default: f64) -> f64 {
        self.get(key).map_or(default, number)
    }

    fn text(self, key: &str) -> &'a str {
        self.get(key).map_or("", |text| text.as_str().unwrap())
    }
}

fn normal(rng: &mut Stream) -> f64 {
    rng.sample(rand_distr::StandardNormal)
}

fn beta(rng: &mut Stream, a: f64, b: f64) -> f64 {
    rng.sample(rand_distr::Beta::new(a, b).unwrap())
}

fn outcome_number(outcome: Option<&str>) -> f64 {
    looks::OUTCOMES.iter().position(|&word| Some(word) == outcome).map_or(0.0, |place| 1.0 + place as f64)
}

/// Checks `ours` against the textbook's `strategy`, stepping and with whatever can be taken whole.
fn compare_as(ours: &str, strategy: &str, environment: &str, paid: &[Vec<f64>]) {
    let tables: Table =
        format!("environment = {{ {environment} }}\nstrategy = {{ {strategy} }}").parse().unwrap();
    let keys = |name: &str| Keys(tables[name].as_table().unwrap());
    let world = trial::Environment { keys: keys("environment"), paid };
    let play = |seed| trial::play(world, keys("strategy"), &mut Stream::seed_from_u64(seed));
    let theirs: Vec<[f64; COLUMNS.len()]> = (0..TRIALS).into_par_iter().map(play).collect();
    // Batches this small are far slower to draw whole than to step through.
    let is_slow = ["'ids'", "restart"].iter().any(|word| ours.contains(word));
    for (leap, trials) in [("false", if is_slow { TRIALS } else { 4 * TRIALS }), ("'always'", TRIALS)] {
        if leap != "false" && ours.contains("restart") {
            continue;
        }
        let spec = format!("environment = {{ {environment} }}\nstrategy = [{{ {ours} }}]\nleap = {leap}");
        let results = run(&format!("trials = {trials}\nhorizon = {HORIZON}\nrecord = 2\n{spec}"));
        for (place, name) in COLUMNS.into_iter().enumerate() {
            let ours: Vec<f64> = match results.trials.column(name).unwrap().str() {
                Ok(words) => words.iter().map(outcome_number).collect(),
                Err(_) => {
                    column(&results.trials, name).iter().map(|x| if x.is_nan() { 0.0 } else { *x }).collect()
                }
            };
            let theirs: Vec<f64> = theirs.iter().map(|trial| trial[place]).collect();
            assert_same_distribution(&ours, &theirs, &format!("{name} of\n{spec}\n"));
        }
    }
}

fn compare(environment: &str, strategies: &[&str]) {
    strategies.iter().for_each(|strategy| compare_as(strategy, strategy, environment, &[]));
}

/// `paid` has each arm's rewards.
fn compare_on_log(paid: &[Vec<f64>], keys: &str, strategies: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    let (path, rows) = (folder.path().join("log.csv"), paid.iter().enumerate());
    let rows = rows.flat_map(|(arm, paid)| paid.iter().map(move |reward| format!("{arm},{reward}\n")));
    std::fs::write(&path, format!("arm,reward\n{}", String::from_iter(rows))).unwrap();
    let log = format!(
        "kind = 'log', means = 'observed', arm = 'arm', reward = 'reward', path = '{}', {keys}",
        path.display()
    );
    strategies.iter().for_each(|strategy| compare_as(strategy, strategy, &log, paid));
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
    compare_on_log(
        &[vec![0.3], vec![0.0, 0.25, 0.25, 1.0], vec![0.5, 0.6]],
        "batch = 1",
        &[
            "kind = 'thompson'",
            "kind = 'ucb-tuned', discount = 0.95",
            "kind = 'kl-ucb'",
            "kind = 'exp3', gamma = 0.4",
        ],
    );
}

#[test]
#[ignore = "slow"]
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
fn a_formula_has_the_distribution_of_what_it_spells_out() {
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
