//! Regret against `exact.csv`, which carries the probability of every table of successes and failures
//! forward round by round, with no sampling.

use crate::common::column;
use crate::statistics::{ALLOWED, Moments};
use itertools::Itertools;
use regret::{FastPath, Results, Spec, Usage};

#[derive(Clone)]
struct Row {
    strategy: String,
    arms: String,
    horizon: String,
    mean: f64,
    sd: Option<f64>,
}

fn rows() -> impl Iterator<Item = Row> {
    include_str!("../reference/exact.csv").lines().skip(1).map(|line| {
        let (strategy, arms, horizon, mean, sd) = line.split(',').collect_tuple().unwrap();
        let (kind, keys) = strategy.split_once(' ').unwrap_or((strategy, ""));
        Row {
            strategy: format!("kind = '{kind}'\n{}", keys.replace(' ', "\n")),
            arms: arms.replace("2 uniform", "{uniform=[0,1],count=2}").replace(' ', ", "),
            horizon: horizon.into(),
            mean: mean.parse().unwrap(),
            sd: sd.parse().ok(),
        }
    })
}

/// Runs enough trials that a `bias` is two standard errors more than is allowed.
fn check(
    Row { strategy, arms, horizon, mean, sd }: &Row,
    paths: &[(FastPath, Usage)],
    bias: f64,
) -> Result<Results, String> {
    let spread = sd.map_or(1.5, |sd| sd / mean);
    let trials = ((ALLOWED + 2.0) * spread / bias).powi(2).max(2e4).ceil();
    let text = format!(
        "trials = {trials}\nhorizon = {horizon}\nrecord = [1]\nleap = false\nenvironment.arms = [{arms}]\n[[strategy]]\n{strategy}"
    );
    let spec =
        paths.iter().fold(Spec::parse(&text).unwrap(), |spec, &(path, usage)| spec.fast_path(path, usage));
    let results = spec.run().unwrap();
    let ours = Moments::of(&column(&results.trials, "regret"));
    // The table has six decimals.
    let agrees = |ours: f64, exact: f64, se: f64| (ours - exact).abs() <= ALLOWED * se + 1e-6;
    if agrees(ours.mean, *mean, ours.mean_se) && sd.is_none_or(|sd| agrees(ours.sd, sd, ours.sd_se)) {
        Ok(results)
    } else {
        Err(format!(
            "{strategy:?} on {arms}: {} ± {} (sd {}) for {mean} ({sd:?})",
            ours.mean, ours.mean_se, ours.sd
        ))
    }
}

fn check_steps(bias: f64) {
    let failures = rows().filter_map(|row| check(&row, &[], bias).err()).collect_vec();
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn every_strategy_has_the_exact_regret() {
    check_steps(0.04);
}

#[test]
#[ignore = "takes minutes"]
fn every_strategy_has_the_exact_regret_to_one_percent() {
    check_steps(0.01);
}

#[test]
fn a_slightly_wrong_rule_fails() {
    let wrong = [("'ucb1'\n", "c = 2.08"), ("'thompson'\n", "prior_beta = 1.3"), ("'kl-ucb'\n", "c = 0.1")];
    for (kind, key) in wrong {
        let row = rows().find(|row| row.strategy.ends_with(kind)).unwrap();
        assert!(check(&Row { strategy: row.strategy + key, ..row }, &[], 0.01).is_err(), "{key}");
    }
}

fn check_forced_leaps(bias: f64) {
    for kind in ["'thompson'", "'ucb1'", "'epsilon-greedy'"] {
        let rows = rows().filter(|row| row.strategy.contains(kind));
        let leapt = rows.map(|row| check(&row, &[(FastPath::Leaps, Usage::Always)], bias).unwrap());
        let shares = leapt.map(|results| column(&results.summary, "leap_share")[0]).collect_vec();
        assert!(Moments::of(&shares).mean > 0.3, "{kind} leapt over {shares:?}");
    }
}

#[test]
fn forced_leaps_have_the_exact_regret() {
    check_forced_leaps(0.07);
}

#[test]
#[ignore = "takes minutes"]
fn forced_leaps_have_the_exact_regret_to_one_percent() {
    check_forced_leaps(0.01);
}

/// Checks a kind's rows with some paths forced on and all others off, and that the trials took just those.
fn check_with_only(kind: &str, taken: &[FastPath], bias: f64) {
    let usage = |&path| (path, if taken.contains(&path) { Usage::Always } else { Usage::Never });
    let (paths, mut seen) = (FastPath::ALL.iter().map(usage).collect_vec(), Vec::new());
    for row in rows().filter(|row| row.strategy.contains(&format!("'{kind}'"))) {
        seen.extend(check(&row, &paths, bias).unwrap().fast_paths.remove(0));
    }
    assert_eq!(seen.into_iter().sorted().dedup().collect_vec(), taken, "{kind}");
}

fn check_each_path(bias: f64) {
    check_with_only("thompson", &[], bias);
    check_with_only("thompson", &[FastPath::F32], bias);
    check_with_only("thompson", &[FastPath::Threshold], bias);
    check_with_only("ucb1", &[], bias);
    check_with_only("ucb1", &[FastPath::FusedRounds], bias);
    check_with_only("ucb1", &[FastPath::Tree], bias);
    check_with_only("epsilon-greedy", &[], bias);
    check_with_only("epsilon-greedy", &[FastPath::FusedRounds], bias);
    check_with_only("epsilon-greedy", &[FastPath::CachedLeader], bias);
    check_with_only("epsilon-greedy", &[FastPath::CachedLeader, FastPath::TiedLeaders], bias);
}

#[test]
fn each_fast_path_and_plain_stepping_have_the_exact_regret() {
    check_each_path(0.05);
}

#[test]
#[ignore = "takes minutes"]
fn each_fast_path_and_plain_stepping_have_the_exact_regret_to_one_percent() {
    check_each_path(0.01);
}
