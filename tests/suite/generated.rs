//! Random specs: each is refused cleanly, or runs into tables that agree and that `verify` accepts.
//!
//! `REGRET_SPECS=5000 cargo test --release generated` tries more.

use crate::common::{Sandbox, column};
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use regret::{Folder, Table};

/// A line is a choice among its `|` parts, a `;` begins a new line, and `_` stands for nothing.
const STUDY: &str = "
    trials = 1 | trials = 17 | trials = 70
    horizon = 1 | horizon = 2 | horizon = 40 | horizon = 300 | horizon = [7, 33] | horizon = 3000
    _ | record = 'all' | record = 1 | record = [2, 30, 1e6]
    _ | leap = false | leap = 'always' | leap = 'always'";

const ENVIRONMENT: &str = "
    arms = [0.1, 0.9] | arms = [0, 1, 1] | arms = [0.5] | arms = [0.3, 0.3] | arms = [1e-8, 0, 2e-8] \
    | arms = [0.6, { mean = [0.1, 0.59], count = 20 }] | arms = [{ uniform = [0, 1], count = 3 }] \
    | arms = [{ beta = [0.01, 0.01], count = 2 }, 0.5] | arms = [0.2, 0.6]; drift = [0.01, 1] \
    | arms = [0, 0.5]; changes = [{ after = 1, arms = [1, 1] }, { after = 20, arms = [{ uniform = [0, 1] }, 0] }] \
    | kind = 'gaussian'; arms = [1e6, 1000001] | kind = 'gaussian'; arms = [-1e15, 1e15]; sd = [0, 1e15] \
    | kind = 'gaussian'; arms = [{ normal = [0, 1], count = 4, sd = 3 }]; drift = [0, 0.1] \
    | kind = 'poisson'; arms = [0, 1e-9, 3] | kind = 'poisson'; arms = [1e9, 2e9] | kind = 'exponential'; arms = [1e-9, 1e9] \
    | kind = 'revenue'; arms = [{ rate = 0, value = 5 }, { rate = 1, value = 1e-3, value_sd = [0, 1] }, { beta = [1, 9], value = 1e6 }] \
    | arms = [{ mean = 0.9, leaves = 1 }, { mean = 0.1, joins = 1 }, { uniform = [0, 1], joins = 30, leaves = 35 }] \
    | segments = [{ share = [0, 1e-9], arms = [1, 0] }, { share = 0.4, arms = [0.2, { beta = [1, 1] }] }, { share = 0.6, arms = [0, 0] }] \
    | features = [[1e-9, 0], [0, 0], [1e6, 1e6]]; sd = [0, 1] | features = { count = [1, 9], dimension = 3, normal = [0, 9], fresh = true }; link = 'logistic' \
    | kind = 'classes'; path = 'table.csv'; label = 'a'; columns = ['b', 'c'] \
    | kind = 'table'; path = 'table.csv' | kind = 'table'; path = 'table.csv'; shuffle = true; columns = ['a', 'b'] \
    | kind = 'log'; path = 'table.csv'; arm = 'a'; reward = 'b' | kind = 'log'; path = 'table.csv'; arm = 'b'; reward = 'c'
    _ | _ | _ | batch = 3 | batch = 100 | batch = 1e12
    _ | _ | _ | delay = 1 | delay = 50 | delay = 1e12 | delay = { mean = 0.5 } | delay = { mean = [20, 1e12], max = 30 }
    _ | _ | _ | _ | better = 'lower' | pending = 'zero' | mean_at = 'mean / round' | rounds_per_day = 9; mean_at = 'mean * mod(day + arm, 2)'
    _ | control = 0";

const STRATEGY: &str = "
    kind = 'thompson' | kind = 'thompson'; prior_alpha = [1e-6, 1e12]; prior_beta = 0.5 \
    | kind = 'epsilon-greedy'; epsilon = [0, 0.1, 1] | kind = 'epsilon-greedy'; decay = 5 \
    | kind = 'ucb1'; c = [0, 2, 1e15] | kind = 'ucb-tuned' | kind = 'kl-ucb'; c = [0, 3] | kind = 'moss' \
    | kind = 'bayes-ucb'; prior_alpha = [0.01, 1] | kind = 'imed' | kind = 'softmax'; temperature = [1e-15, 1] \
    | kind = 'gradient'; rate = [0.1, 1e6] | kind = 'exp3' | kind = 'gaussian-thompson' \
    | kind = 'gaussian-thompson'; prior_mean = 5; prior_sd = 0.1 | kind = 'uniform' | kind = 'fixed'; arm = 'arms - 1' \
    | kind = 'top-two'; challenger = ['resample', 'cost'] | kind = 'lucb' | kind = 'track-and-stop' \
        | kind = 'lin-thompson' | kind = 'lin-ucb'; prior_sd = [1e-15, 1e15] | kind = 'lin-greedy' | kind = 'successive-rejects' | kind = 'sequential-halving' | kind = 'thompson'; soften = [0, 't / horizon'] \
        | kind = 'explore-then-commit'; explore_rounds = '2 * arms' | kind = 'formula'; index = 'mean + normal() / (n + 1)'
    _ | _ | _ | ties = 'first' | per_segment = true | warm_up = 0 | warm_up = 3 | warm_up = 0; initial = 1
    _ | _ | _ | _ | step_size = 0.5 | discount = [1e-6, 0.9] | window = [1, 10]
    _ | _ | _ | _ | min_share = 0.01 | min_share = '1 / arms' | stop_at = 0.9; stop_every = 5 \
        | shares = { 0 = [0, 0.3] } | min_share = 0.02; min_share_by = 'clipping' | stop_rule = ['chernoff', 'lucb'] \
        | stop_rule = ['z-test', 'pocock', 'always-valid']; stop_every = 20 | drop_below = 0.2; stop_every = 10 \
        | stop_rule = 'loss'; stop_at = 0.01; stop_every = 30; margin = 0.1; equivalent_at = 0.7";

fn choose(lines: &str, rng: &mut Xoshiro256PlusPlus) -> String {
    let mut choice = |line: &str| line.split('|').collect_vec().choose(rng).unwrap().trim().to_owned();
    lines.lines().map(&mut choice).filter(|keys| keys != "_").join("\n").replace("; ", "\n")
}

#[test]
fn generated_specs_are_refused_cleanly_or_run_soundly() {
    let count = std::env::var("REGRET_SPECS").map_or(60, |count| count.parse().unwrap());
    let mut ran = 0;
    for seed in 0..count {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let [study, environment, strategy] = [STUDY, ENVIRONMENT, STRATEGY].map(|lines| choose(lines, rng));
        let spec = format!(
            "seed = {seed}\ndetail = true{study}\n[environment]{environment}\n[strategy]{strategy}\n"
        );
        let mut row =
            || format!("{},{},{}\n", rng.random_range(0..2), rng.random_range(0..2), rng.random::<f32>());
        let sandbox = Sandbox::new();
        sandbox.write("table.csv", format!("a,b,c\n{}", (0..300).map(|_| row()).join("")));
        sandbox.write("spec.toml", &spec);

        // The test harness shows this only after a failure, with the spec at fault last.
        println!("{spec}");
        let outcome = sandbox.run("run spec.toml --out out");
        if outcome.status == Some(2) {
            let says_where =
                ["spec.toml:", "`mean_at` gives"].iter().any(|words| outcome.stderr.contains(words));
            assert!(says_where && !sandbox.path("out").exists(), "{outcome:#?}");
            continue;
        }
        assert_eq!(outcome.status, Some(0), "{outcome:#?}");
        let folder = Folder::open(sandbox.path("out")).unwrap();
        // On a table in order, a strategy can collect more than the best column does.
        let may_gain = environment.contains("kind = 'table'") && !environment.contains("shuffle");
        (0..folder.read(Table::Summary).unwrap().height())
            .for_each(|cell| check_cell(&folder, cell, may_gain));
        sandbox.ok("verify out");
        ran += 1;
    }
    assert!(ran > count / 4, "only {ran} of {count} specs ran");
}

fn check_cell(folder: &Folder, cell: usize, may_gain: bool) {
    let read = |table, name| column(&folder.read_cell(table, cell).unwrap(), name);
    let mean = |values: Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;
    let horizon = read(Table::Summary, "horizon")[0];
    let arms = read(Table::Arms, "arm").len();
    let totals = |values: Vec<f64>| values.chunks(arms).map(|each| each.iter().sum::<f64>()).collect_vec();

    let curve = read(Table::Curves, "regret_mean");
    if !may_gain {
        assert!(curve[0] >= 0.0 && curve.is_sorted(), "regret falls: {curve:?}");
        assert!(read(Table::Trials, "regret").iter().all(|&regret| regret >= 0.0));
    }
    assert!(read(Table::Curves, "optimal_rate").iter().all(|rate| (0.0..=1.0).contains(rate)));
    assert!(totals(read(Table::Detail, "pulls")).iter().all(|&pulls| pulls == horizon));

    let rounds = read(Table::Curves, "round");
    assert_eq!(rounds.last(), Some(&horizon));
    assert_close(&totals(read(Table::Pulls, "pulls_mean")), &rounds);
    assert_close(
        read(Table::Pulls, "pulls_mean").rchunks(arms).next().unwrap(),
        &read(Table::Arms, "pulls_mean"),
    );
    assert_close(&curve[curve.len() - 1..], &read(Table::Summary, "regret_mean"));
    assert_close(&[mean(read(Table::Trials, "regret"))], &read(Table::Summary, "regret_mean"));
    assert_close(&[mean(read(Table::Trials, "simple_regret"))], &read(Table::Summary, "simple_regret_mean"));
    assert_close(&totals(read(Table::Detail, "reward")), &read(Table::Trials, "reward"));
    assert_close(&totals(read(Table::Arms, "pick_rate")), &[1.0]);
}

/// Sums in another order differ in their last digits.
#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    for (found, expected) in found.iter().zip_eq(expected) {
        assert!((found - expected).abs() <= 1e-9 * expected.abs(), "{found} is not {expected}");
    }
}
