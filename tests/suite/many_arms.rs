//! The shortcuts for many arms against a formula, which searches them all in every round.

use crate::common::{column, run};
use crate::statistics::assert_same_distribution;

const ARMS: &str =
    "[{ mean = 0.3, count = 100 }, { uniform = [0, 0.9], count = 150 }, { mean = 0.6, count = 10 }]";

fn compare(environment: &str, shared: &str, ours: &str, formula: &str) {
    let play = |seed, keys: &str| {
        run(&format!(
            "seed = {seed}\ntrials = 1024\nhorizon = 2000\nrecord = 2\nleap = 'always'
            environment = {{ arms = {ARMS}{environment} }}\nstrategy = [{{ {keys}{shared} }}]"
        ))
    };
    let (quick, searched) = (play(1, ours), play(2, &format!("kind = 'formula', {formula}")));
    for name in ["regret", "reward", "optimal_pulls", "pick"] {
        let what = format!("{name} of {ours}{shared}{environment}");
        assert_same_distribution(&column(&quick.trials, name), &column(&searched.trials, name), &what);
    }
}

#[test]
fn ucb1() {
    for (environment, shared, c) in [
        (", delay = 1", "", 2.0),
        (", delay = 1", "", 0.0),
        (", kind = 'gaussian'", "", 0.5),
        (", drift = 0.01", ", window = 900, ties = 'first'", 0.1),
        (", batch = 300", "", 0.3),
    ] {
        let formula = format!("index = 'mean + sqrt({c} * ln(t) / n)'");
        compare(environment, shared, &format!("kind = 'ucb1', c = {c}"), &formula);
    }
}

#[test]
fn epsilon_greedy() {
    for (environment, shared) in [
        (", delay = 1", ""),
        (", kind = 'gaussian'", ", step_size = 0.3"),
        (", drift = 0.01", ", warm_up = 0, discount = 0.999, ties = 'first'"),
    ] {
        compare(
            environment,
            shared,
            "kind = 'epsilon-greedy', epsilon = 0.26",
            "index = 'mean', min_share = 0.001",
        );
    }
}
