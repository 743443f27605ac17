//! What a spec gets when it says nothing must not mislead.

use crate::common::{Sandbox, column, run};
use crate::statistics::{ALLOWED, Moments, assert_same_distribution};
use itertools::{Itertools, izip};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use regret::{Policy, Results, Section, Spec, Stream};

/// Every kind that takes any rewards, with its defaults.
const ANY_REWARDS: &str = "strategy = [{ kind = 'gaussian-thompson' }, { kind = 'ucb1' }, { kind = 'moss' },
    { kind = 'epsilon-greedy' }, { kind = 'softmax' }, { kind = 'gradient' }, { kind = 'uniform' },
    { kind = 'explore-then-commit', explore_rounds = 30 }]";

fn summary(results: &Results, name: &str) -> Vec<f64> {
    column(&results.summary, name)
}

#[test]
fn gaussian_thompson_takes_the_arms_sd() {
    let regrets = |environment: &str, sd: f64| {
        let results = run(&format!(
            "trials = 50\nhorizon = 500\nenvironment = {{ {environment} }}
            strategy = [{{ kind = 'gaussian-thompson' }}, {{ kind = 'gaussian-thompson', sd = {sd} }}]"
        ));
        let [default, given] = summary(&results, "regret_mean")[..] else { panic!("two cells") };
        assert_eq!(default, given, "{environment}");
    };
    regrets("kind = 'gaussian', arms = [65, { mean = 108, sd = 1500 }, 142], sd = 20", 1500.0);
    regrets("arms = [0.1, 0.2]", 0.4);
    regrets("arms = [0.1, { uniform = [0, 0.2] }]", 0.5);
    regrets("arms = [0.1, 0.2], drift = 0.001", 0.5);
}

#[test]
fn a_change_of_units_changes_no_choice() {
    let mut rng = Stream::seed_from_u64(0);
    for _ in 0..4 {
        let [a, b, sd]: [f64; 3] = rng.random();
        let rewards =
            Vec::from_iter((0..900).map(|row| rng.random_range(-1.0..2.0) + f64::from(row % 3) / 4.0));
        let pulls = |unit: f64| {
            let sandbox = Sandbox::with_spec(&format!(
                "trials = 40\nhorizon = 200\n{ANY_REWARDS}\nenvironment = [
                {{ name = 'a', kind = 'gaussian', arms = [{0}, {1}, {{ normal = [0, {2}] }}], sd = {2} }},
                {{ name = 'b', kind = 'gaussian', arms = [{0}, {1}], sd = 0 }},
                {{ name = 'c', kind = 'log', path = 'log.csv', arm = 'arm', reward = 'paid' }},
                {{ name = 'd', kind = 'table', path = 'table.csv' }}]",
                a * unit,
                b * unit,
                sd * unit
            ));
            let paid = rewards.iter().map(|reward| format!("{:e}", reward * unit)).collect_vec();
            let log = paid.iter().enumerate().map(|(row, paid)| format!("{},{paid}\n", row % 3));
            sandbox.write("log.csv", format!("arm,paid\n{}", String::from_iter(log)));
            sandbox
                .write("table.csv", format!("a,b,c\n{}", paid.chunks(3).map(|row| row.join(",")).join("\n")));
            column(&Spec::read(sandbox.path("study.toml")).unwrap().run().unwrap().arms, "pulls_mean")
        };
        // Powers of two round nothing differently.
        assert!([2f64.powi(-30), 1024.0, 2f64.powi(40)].into_iter().all(|unit| pulls(unit) == pulls(1.0)));
        let moved = izip!(pulls(100.0), pulls(1.0)).filter(|(cents, dollars)| cents != dollars).count();
        assert!(moved <= 3, "rounding can turn a close choice in one cell, but {moved} arms' pulls moved");
    }
}

#[test]
fn the_order_and_names_of_the_arms_change_no_conclusion() {
    let (mut rng, mut means) = (Stream::seed_from_u64(0), [0.3, 0.45, 0.6, 0.6]);
    let play = |means: &[f64], names: &str| {
        let arms =
            izip!(means, names.chars()).map(|(mean, name)| format!("{{ mean = {mean}, name = '{name}' }}"));
        run(&format!(
            "trials = 2000\nhorizon = 120\nenvironment.arms = [{}]\n{}",
            arms.format(", "),
            ANY_REWARDS.replace(
                "rounds = 30 }",
                "rounds = 32 }, { kind = 'thompson', stop_at = 0.8, stop_every = 5 }"
            )
        ))
    };
    let first = play(&means, "abcd");
    let renamed = play(&means, "zyxw");
    assert_eq!(first.summary, renamed.summary);
    for _ in 0..3 {
        means.shuffle(&mut rng);
        let shuffled = play(&means, "abcd");
        for name in ["regret", "simple_regret"] {
            let [these, those] = [&first, &shuffled].map(|results| column(&results.trials, name));
            izip!(these.chunks(2000), those.chunks(2000))
                .for_each(|(these, those)| assert_same_distribution(these, those, name));
        }
    }
}

#[test]
fn a_table_in_order_is_measured_against_its_best_column_so_far() {
    let sandbox = Sandbox::with_spec(
        "trials = 100\nrecord = [300, 600, 800]\nenvironment = { kind = 'table', path = 'switch.csv' }
        strategy = [{ kind = 'fixed', arm = [0, 1] }, { kind = 'thompson', window = 50 }]",
    );
    sandbox.write("switch.csv", format!("a,b\n{}{}", "1,0\n".repeat(600), "0,1\n".repeat(400)));
    let spec = Spec::read(sandbox.path("study.toml")).unwrap();
    let results = spec.run().unwrap();
    assert_eq!(column(&results.curves, "regret_mean")[..8], [0.0, 0.0, 0.0, 0.0, 300.0, 600.0, 400.0, 200.0]);
    let (regrets, rewards) = (column(&results.trials, "regret"), column(&results.trials, "reward"));
    assert!(izip!(&regrets, &rewards).all(|(regret, reward)| *regret == 600.0 - reward));
    assert!((-380.0..-368.0).contains(&summary(&results, "regret_mean")[2]));
    assert!(column(&results.curves, "regret_p95")[10] < -150.0);
    assert_eq!(summary(&results, "reward_mean")[..2], [600.0, 400.0]);

    // Rows past the horizon count for nothing.
    sandbox.write("switch.csv", format!("a,b\n{}{}", "1,0\n".repeat(100), "0,1\n".repeat(900)));
    let shorter = spec.horizon(100).run().unwrap();
    assert_eq!(summary(&shorter, "regret_mean")[..2], [0.0, 100.0]);
    assert_eq!(summary(&shorter, "pick_correct_rate")[..2], [1.0, 0.0]);
}

#[test]
fn naming_one_of_two_equal_arms_is_a_false_positive() {
    let results = run("trials = 500\nhorizon = 600_000\nstrategy = { kind = 'uniform', stop_at = 0.95 }
        environment = { arms = [0.03, [0.03, 0.029], 0.02], batch = 20_000 }");
    let [stops, correct, false_positives] =
        ["stop_rate", "stop_correct_rate", "false_positive_rate"].map(|name| summary(&results, name));
    assert!(false_positives[0] == stops[0] && (0.38..0.54).contains(&stops[0]), "{false_positives:?}");
    assert!(false_positives[1] > 0.0 && (false_positives[1] - (stops[1] - correct[1])).abs() < 1e-12);
}

#[test]
fn the_time_to_decide_is_the_median_over_all_trials() {
    let results = run("trials = 300\nhorizon = 3000\nenvironment.arms = [0.5, 0.45, 0.43, 0.4]
        strategy = { kind = 'thompson', stop_at = [0.99, 0.9, 0.6], stop_every = 7 }");
    let median = |stops: &[f64]| {
        let sorted = stops.iter().map(|&round| if round.is_nan() { f64::INFINITY } else { round });
        let sorted = sorted.sorted_by(f64::total_cmp).collect_vec();
        Some(sorted[149].midpoint(sorted[150])).filter(|median| median.is_finite())
    };
    let expected = column(&results.trials, "stop_round").chunks(300).map(median).collect_vec();
    assert!(expected[0].is_none() && expected[1].is_some() && summary(&results, "stop_rate")[1] < 0.95);
    assert!(results.summary.column("stop_round_p50").unwrap().f64().unwrap().iter().eq(expected));
}

#[test]
fn the_winners_bias_is_among_the_trials_that_named_one() {
    // With one look, at the horizon, the detail has what was known at the stop.
    let results =
        run("trials = 4000\nhorizon = 1000\ndetail = true\nenvironment = { arms = [0.3, 0.3], batch = 1000 }
        strategy = { kind = 'uniform', stop_at = 0.95 }");
    let [pulls, rewards] = ["pulls", "reward"].map(|name| column(results.detail.as_ref().unwrap(), name));
    let trials = izip!(column(&results.trials, "pick"), column(&results.trials, "stop_round")).enumerate();
    let winners =
        trials.filter(|(_, (_, stop))| !stop.is_nan()).map(|(trial, (pick, _))| 2 * trial + pick as usize);
    let errors = Moments::of(&winners.map(|row| rewards[row] / pulls[row] - 0.3).collect_vec());
    assert!((summary(&results, "pick_bias")[0] - errors.mean).abs() < 1e-12 && errors.mean > 0.025);
    assert!((summary(&results, "pick_bias_se")[0] / errors.mean_se - 1.0).abs() < 0.01);
}

#[test]
fn stopping_uses_the_strategys_prior_and_waits_for_every_arm() {
    let results = run("trials = 8000\nhorizon = 2000\nenvironment = { arms = [{ beta = [8, 792], count = 2 }], batch = 100 }
        strategy = [{ kind = 'thompson', prior_alpha = 8, prior_beta = 792, stop_at = 0.95 }, { kind = 'fixed', stop_at = 0.95 }]");
    let (stops, wrong) = (summary(&results, "stop_rate"), summary(&results, "false_positive_rate"));
    // Under the true prior, a winner that is 95% likely to be best is wrong in at most 5% of the stops.
    let error = (0.05 * 0.95 / (8000.0 * stops[0])).sqrt();
    assert!(stops[0] > 0.05 && wrong[0] / stops[0] < 0.05 + ALLOWED * error, "{wrong:?} of {stops:?}");
    assert_eq!(stops[1], 0.0);
}

#[test]
fn a_strategy_that_forgets_picks_by_what_it_remembers() {
    let results = run("trials = 200\nhorizon = 2000
        environment = { arms = [0.9, 0.5], changes = [{ after = 1000, arms = [0.1, 0.5] }] }
        strategy = [{ kind = 'thompson', window = 100 }, { kind = 'ucb1', discount = 0.99 },
            { kind = 'epsilon-greedy', step_size = 0.05 }]");
    assert!(summary(&results, "pick_correct_rate").iter().all(|&rate| rate > 0.9), "{}", results.summary);
}

#[test]
fn imed_is_labelled_as_a_variant_where_it_is_one() {
    let sandbox = Sandbox::with_spec(
        "trials = 2\nhorizon = 9\nstrategy.kind = 'imed'
        environment = [{ arms = [0.4, 0.5] }, { kind = 'log', path = 'log.csv', arm = 'arm', reward = 'reward' }]",
    );
    sandbox.write("log.csv", "arm,reward\nA,0.4\nB,0.5\n");
    let summary = Spec::read(sandbox.path("study.toml")).unwrap().run().unwrap().summary;
    let labels = summary.column("strategy").unwrap().str().unwrap().iter().flatten().collect_vec();
    assert_eq!(labels, ["imed", "imed(kl=bernoulli)"]);
}

#[test]
fn custom_strategies_of_one_name_each_play_their_own() {
    struct Always(usize);
    impl Policy for Always {
        fn choose(&mut self, _: &mut Stream) -> usize {
            self.0
        }
        fn learn(&mut self, _: usize, _: f64) {}
    }
    let mut spec = Spec::new().trials(1).horizon(10);
    for (arm, name) in ["a", "b"].into_iter().enumerate() {
        spec = spec.environment(Section::arms([0.0, 1.0]).set("name", name));
        spec = spec.custom_with("mine", Section::new().set("environments", name), move |_, _| Always(arm));
    }
    assert_eq!(summary(&spec.run().unwrap(), "regret_mean"), [10.0, 0.0]);
}

#[test]
fn swept_arms_show_their_values_in_a_label() {
    let results =
        run("trials = 1\nhorizon = 1\nenvironment.arms = [[0.8, 0.9], [0.5, 0.6]]\nstrategy.kind = 'ucb1'");
    let label = results.summary.column("environment").unwrap().str().unwrap().get(1);
    assert_eq!(label, Some("[0.8|0.9, 0.5|0.6](arm0_mean=0.8, arm1_mean=0.6)"));
}
