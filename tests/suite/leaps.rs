//! Leaps and whole batches against stepping, at sizes where they are taken by default.

use crate::common::{column, run};
use crate::statistics::{ALLOWED, assert_same_distribution, is_share};
use itertools::{Itertools, izip};
use statrs::distribution::{ContinuousCDF, Normal};

fn compare(trials: u64, horizon: u64, environment: &str, strategy: &str) {
    let spec =
        format!("horizon = {horizon}\nenvironment = {{ {environment} }}\nstrategy = [{{ {strategy} }}]");
    let play = |keys| run(&format!("trials = {trials}\ndetail = true\nrecord = 8\n{keys}\n{spec}"));
    let [leapt, stepped] = ["seed = 1", "seed = 2\nleap = false"].map(play);
    let share = column(&leapt.summary, "leap_share")[0];
    assert!(share > 0.2, "{spec}: leaps covered {share}");
    for name in ["regret", "reward", "optimal_pulls", "pick"] {
        assert_same_distribution(
            &column(&leapt.trials, name),
            &column(&stepped.trials, name),
            &format!("{name} of {spec}"),
        );
    }
    let arms = leapt.arms.height();
    for arm in 0..arms {
        let pulls = |results: &regret::Results| {
            column(results.detail.as_ref().unwrap(), "pulls")
                .into_iter()
                .skip(arm)
                .step_by(arms)
                .collect_vec()
        };
        assert_same_distribution(&pulls(&leapt), &pulls(&stepped), &format!("pulls of arm {arm} of {spec}"));
    }
    let both = |name| izip!(column(&leapt.curves, name), column(&stepped.curves, name));
    for (means, errors, rates) in izip!(both("regret_mean"), both("regret_se"), both("optimal_rate")) {
        assert!((means.0 - means.1).abs() <= ALLOWED * errors.0.hypot(errors.1), "{spec}: {means:?}");
        assert!(
            is_share(rates.0, trials as f64 / 2.0, rates.0.midpoint(rates.1))
                || (rates.0 - rates.1).abs() < 5.0 / trials as f64,
            "{spec}: {rates:?}"
        );
    }
}

#[test]
fn thompson() {
    let cases = [
        ("0.7, 0.4, 0.2", ""),
        ("0.5, 0.47", ""),
        ("0.002, 0.015, 0.0005", ""),
        ("0.999, 0.995, 1", ""),
        ("0.9999, 0.99", ""),
        ("0.3, 0.4, 0.05", ", prior_alpha = 0.3, prior_beta = 0.05"),
        // The prior makes the worse arm lead for tens of thousands of rounds.
        ("0.5, 0.6", ", priors = [[1, 1], [8, 32]]"),
    ];
    for (arms, keys) in cases {
        compare(1024, 100_000, &format!("arms = [{arms}]"), &format!("kind = 'thompson'{keys}"));
    }
}

#[test]
fn ucb1() {
    for (arms, c, horizon) in [
        ("0.8, 0.4, 0.2", 2.0, 150_000),
        ("0.5, 0.44", 0.5, 1_200_000),
        ("0.002, 0.02", 0.02, 500_000),
        ("1, 0.9", 2.0, 1_500_000),
        ("0.5, 0.6", 0.03, 150_000),
        ("0.7, { mean = 0.3, count = 19 }", 0.5, 60_000),
    ] {
        compare(1024, horizon, &format!("arms = [{arms}]"), &format!("kind = 'ucb1', c = {c}"));
    }
}

#[test]
fn epsilon_greedy() {
    let cases = [
        ("0.7, 0.4, 0.2", "epsilon = 0.1"),
        ("0.5, 0.45", "epsilon = 0.3"),
        ("0.01, 0.04", "epsilon = 0.2"),
        ("0.999, 0.99", "epsilon = 0.002"),
        ("0.5, 0.52, 0.3", "epsilon = 0.001"),
        ("0.5, 0.4, 0.45", "epsilon = 1, decay = 30"),
    ];
    for (arms, keys) in cases {
        compare(1024, 300_000, &format!("arms = [{arms}]"), &format!("kind = 'epsilon-greedy', {keys}"));
    }
}

#[test]
fn a_tie_for_best_keeps_its_law_whether_or_not_it_leaps() {
    for kind in ["thompson", "ucb1", "epsilon-greedy"] {
        let spec = format!(
            "trials = 256\nhorizon = 1e5\ndetail = true\nenvironment.arms = [0.5, 0.5, 0.3]\nstrategy = [{{ kind = '{kind}' }}]"
        );
        let pulls = |leap| column(&run(&format!("leap = {leap}\n{spec}")).detail.unwrap(), "pulls");
        let [stepped, forced, default] = ["false\nseed = 1", "'always'", "true"].map(pulls);
        for (arm, other) in itertools::iproduct!(0..3, [&forced, &default]) {
            let of_arm = |pulls: &[f64]| pulls.iter().copied().skip(arm).step_by(3).collect_vec();
            assert_same_distribution(&of_arm(&stepped), &of_arm(other), &format!("arm {arm} of {kind}"));
        }
    }
}

#[test]
fn whole_batches() {
    for strategy in [
        "kind = 'thompson', min_share = 0.05, stop_at = 0.9",
        "kind = 'kl-ucb'",
        "kind = 'explore-then-commit', explore_rounds = 25000",
    ] {
        compare(1024, 95_000, "arms = [0.02, 0.022, 0.019], batch = 10000, delay = 3500", strategy);
    }
}

#[test]
fn a_single_look_has_the_error_rate_and_power_of_a_z_test() {
    let (trials, each, normal) = (20_000.0, 1e6, Normal::standard());
    for lift in [0.0, 0.0002, 0.0005] {
        let results = run(&format!(
            "trials = {trials}\nhorizon = 2e6\nrecord = [1]\nenvironment = {{ arms = [0.02, '0.02 + {lift}'], batch = 2e6 }}
            strategy = [{{ kind = 'uniform', stop_at = 0.95 }}]"
        ));
        let rate: f64 = 0.02 + lift / 2.0;
        let (z, bar) = (lift / (2.0 * rate * (1.0 - rate) / each).sqrt(), normal.inverse_cdf(0.95));
        let [stopped, correct] =
            ["stop_rate", "stop_correct_rate"].map(|name| column(&results.summary, name)[0]);
        assert!(is_share(stopped, trials, normal.cdf(z - bar) + normal.cdf(-z - bar)), "{lift}: {stopped}");
        assert!(
            if lift == 0.0 { correct.is_nan() } else { is_share(correct, trials, normal.cdf(z - bar)) },
            "{correct}"
        );
    }
}

#[test]
fn a_trillion_rounds_keep_their_accounts() {
    let results = run("trials = 16\nhorizon = 1e12\ndetail = true\nenvironment.arms = [0.9, 0.2]
        strategy = [{ kind = 'thompson' }, { kind = 'ucb1' }, { kind = 'epsilon-greedy' }]");
    let pulls = column(results.detail.as_ref().unwrap(), "pulls");
    for (pulls, reward) in izip!(pulls.chunks(2), column(&results.trials, "reward")) {
        assert_eq!(pulls[0] + pulls[1], 1e12);
        assert!((reward - 0.9 * pulls[0] - 0.2 * pulls[1]).abs() < ALLOWED * (0.16e12f64).sqrt());
    }
    let [thompson, ucb1, greedy] = column(&results.summary, "regret_mean")[..] else { panic!("three cells") };
    let (bound, hoeffding) = (column(&results.summary, "lower_bound")[0], 2.0 * 1e12f64.ln() / 0.7);
    assert!(
        (thompson / bound - 1.0).abs() < 0.3 && (ucb1 / hoeffding - 1.0).abs() < 0.3,
        "{thompson}, {ucb1}"
    );
    assert!((greedy / (0.05 * 0.7e12) - 1.0).abs() < 1e-5);
}
