//! Controls, tests and calibration, against exact values and against their own promises. `textbook` checks each rule.

mod calibration;
mod refusals;
mod report;
mod solve;

use crate::common::{column, run};
use crate::statistics::{ALLOWED, is_share};
use regret::{FastPath, Results, Spec};

fn summary(results: &Results, name: &str) -> Vec<f64> {
    column(&results.summary, name)
}

/// Each line of the table has a rule, the rounds between looks, the lift, and the power and size from gsDesign.
#[test]
fn power_and_expected_size_agree_with_gsdesign() {
    for line in include_str!("../../reference/power.txt").lines() {
        let [rule, every, lift, power, size] = line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let results = run(&format!(
            "trials = 20_000\nhorizon = 20_000\nrecord = 1
            environment = {{ kind = 'gaussian', arms = [0, {lift}], control = 0 }}
            strategy = {{ kind = 'uniform', stop_rule = '{rule}', stop_every = {every} }}"
        ));
        let [winners, duration, error] =
            ["winner_rate", "duration_mean", "duration_se"].map(|name| summary(&results, name)[0]);
        assert!(is_share(winners, 20_000.0, power.parse().unwrap()), "{line}: {winners}");
        assert!((duration - size.parse::<f64>().unwrap()).abs() < ALLOWED * error, "{line}: {duration}");
    }
}

#[test]
fn with_an_even_split_each_test_holds_its_level() {
    for arms in [
        "arms = [{ mean = 0.02, count = 'k' }]",
        "kind = 'revenue'\narms = [{ rate = 0.02, value = 40, value_sd = 60, count = 'k' }]",
    ] {
        let results = run(&format!(
            "trials = 4000\nhorizon = 40_000\nrecord = 1\nvariables.k = [2, 3, 10]
            [environment]\n{arms}\ncontrol = 0\nbatch = 8000
            [strategy]\nkind = 'uniform'\nalpha = 0.05\nstop_rule = ['z-test', 'pocock', 'obrien-fleming', 'always-valid']"
        ));
        let most = 0.05 + ALLOWED * (0.05_f64 * 0.95 / 4000.0).sqrt();
        for name in ["false_positive_rate", "null_rate"] {
            let rates = summary(&results, name);
            assert!(rates.iter().all(|&rate| rate > 0.0 && rate < most), "{name} on {arms}: {rates:?}");
            // With one variant, nothing is lost to Bonferroni's rule.
            assert!(is_share(rates[0], 4000.0, 0.05), "{name} on {arms}: {rates:?}");
        }
    }
}

#[test]
fn peeking_with_a_fixed_threshold_has_the_false_positives_of_the_tables() {
    // Jennison and Turnbull: five two-sided looks at 1.96 give 14.17%.
    let results = run("trials = 40_000\nhorizon = 50_000\nrecord = 1
        environment = { kind = 'gaussian', arms = [0, 0], batch = 10_000 }
        strategy = { kind = 'uniform', stop_at = 0.975 }");
    assert!(is_share(summary(&results, "false_positive_rate")[0], 40_000.0, 0.1417));
}

#[test]
fn budgets_err_as_often_as_in_a_plain_simulation() {
    let results = run(
        "trials = 20_000\nhorizon = 2000\nrecord = 1\nenvironment.arms = [0.5, { mean = 0.4, count = 19 }]
        strategy = [{ kind = 'successive-rejects' }, { kind = 'sequential-halving' }]",
    );
    for (correct, error) in summary(&results, "pick_correct_rate").into_iter().zip([0.188, 0.345]) {
        assert!((1.0 - correct - error).abs() < ALLOWED * 0.003_f64.hypot(0.0034), "{correct}");
    }
}

#[test]
fn the_gain_and_the_rates_follow_from_the_trials() {
    let results = run("trials = 3000\nhorizon = 900\ndetail = true
        environment = { arms = [0.5, 0.42, 0.55], control = 0, better = 'lower', batch = 50 }
        strategy = [{ kind = 'thompson', stop_at = 0.9, stop_by = 600 }, { kind = 'fixed' }]");
    let trials = |name| column(&results.trials, name)[..3000].to_vec();
    let share = |values: Vec<f64>, test: fn(f64) -> bool| {
        values.into_iter().filter(|&value| test(value)).count() as f64 / 3000.0
    };
    assert_eq!(summary(&results, "power"), [share(trials("true_lift"), |lift| lift > 0.0), 0.0]);
    assert_eq!(summary(&results, "false_positive_rate")[0], share(trials("pick"), |arm| arm == 2.0));
    let pulls = column(&results.arms, "pulls_mean");
    let gains = summary(&results, "gain_mean");
    assert!((gains[0] - (0.08 * pulls[1] - 0.05 * pulls[2])).abs() < 1e-9 && gains[1] == 0.0, "{gains:?}");
    let winners = itertools::izip!(
        trials("observed_lift"),
        trials("observed_lift_low"),
        trials("observed_lift_high"),
        trials("true_lift")
    );
    let winners = Vec::from_iter(winners.filter(|winner| !winner.0.is_nan()));
    let mean =
        |of: fn(&(f64, f64, f64, f64)) -> f64| winners.iter().map(of).sum::<f64>() / winners.len() as f64;
    assert!((summary(&results, "lift_bias")[0] - mean(|winner| winner.0 - winner.3)).abs() < 1e-12);
    assert!(
        (summary(&results, "lift_coverage")[0]
            - mean(|winner| f64::from((winner.1..=winner.2).contains(&winner.3))))
        .abs()
            < 1e-12
    );
    assert!(summary(&results, "lift_bias")[0] > 0.0 && winners.iter().all(|winner| winner.0 > 0.0));
}

#[test]
fn a_stopped_trial_reaches_any_horizon_and_replays_as_it_ran() {
    for traffic in
        ["batch = 1", "batch = 5000", "batch = 5000, changes = [{ after = 1e9, arms = [0.6, 0.1] }]"]
    {
        let text = format!(
            "trials = 150\nenvironment = {{ arms = [0.3, 0.6], {traffic} }}\nstrategy = {{ kind = 'thompson', stop_rule = 'chernoff', stop_by = 5000 }}"
        );
        let spec = Spec::parse(&text).unwrap();
        assert!(
            spec.clone().horizon(1e12 as u64).run().unwrap().fast_paths[0].contains(&FastPath::StoppedTrials)
        );
        let (spec, trial) = (spec.horizon(9000), 131);
        let (results, steps) = (spec.run().unwrap(), spec.replay(0, trial).unwrap().steps(..).unwrap());
        let [reward, regret] = ["reward", "regret"].map(|name| column(&results.trials, name)[trial as usize]);
        assert_eq!((steps.iter().map(|step| step.reward).sum::<f64>(), steps[8999].regret), (reward, regret));
    }
}
