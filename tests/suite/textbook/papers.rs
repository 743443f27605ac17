//! Papers' baselines, formulas and change detectors.

use super::{THREE_ARMS, compare, compare_as, compare_on_log};

const CHANGING: &str = "arms = [0.05, 0.5, 0.95], changes = [{ after = 25, arms = [0.95, 0.5, 0.05] }]";

#[test]
fn baselines() {
    let anywhere = [
        "kind = 'phe'",
        "kind = 'npts'",
        "kind = 'rb-sda'",
        "kind = 'tsallis-inf'",
        "kind = 'exp3', gamma = 0.3, mix = 0.05",
    ];
    compare(THREE_ARMS, &anywhere);
    compare_on_log(
        &[vec![0.3], vec![0.0, 0.25, 0.25, 1.0], vec![0.5, 0.6, 0.61, 0.1]],
        "batch = 1",
        &anywhere[..3],
    );
    compare(
        THREE_ARMS,
        &["kind = 'gittins', gamma = 0.8", "kind = 'tsallis-inf', estimator = 'reduced-variance'"],
    );
}

#[test]
#[ignore = "takes half a minute"]
fn baselines_with_other_keys() {
    let late = [
        "kind = 'phe', a = 2.1",
        "kind = 'npts'",
        "kind = 'tsallis-inf'",
        "kind = 'exp3', gamma = 0.3, mix = 0.05",
        "kind = 'gittins', gamma = 0.8",
    ];
    for keys in ["batch = 6, delay = 4, better = 'lower'", "delay = { mean = 5 }"] {
        compare(&format!("{THREE_ARMS}, {keys}"), &late);
    }
    compare("kind = 'gaussian', arms = [0, 0.5, 0.3]", &["kind = 'rb-sda', forced_exploration = true"]);
    compare(CHANGING, &["kind = 'gittins', gamma = 0.8, window = 15", "kind = 'phe', discount = 0.9"]);
    compare(
        "arms = [0.3, { mean = 0.7, leaves = 40 }, { mean = 0.5, joins = 15 }]",
        &["kind = 'npts'", "kind = 'phe'"],
    );
    compare(&format!("{THREE_ARMS}, batch = 5"), &["kind = 'ids'"]);
    compare("kind = 'gaussian', arms = [0, 0.5, 0.3], batch = 10", &["kind = 'ids'"]);
}

#[test]
fn the_shipped_formulas_are_their_papers_rules() {
    let spec: toml::Table =
        include_str!("../../../experiments/formulas.toml").replace("[1.1, 2.1]", "2.125").parse().unwrap();
    let plain =
        ["'kl-ucb-switch'", "'kl-ucb++'", "'ucb-v'", "'phe', a = 2.125", "'maillard'", "'epsilon-ts'"];
    for (formula, kind) in itertools::zip_eq(spec["strategy"].as_array().unwrap(), plain) {
        compare_as(formula.to_string().trim_matches(['{', '}']), &format!("kind = {kind}"), THREE_ARMS, &[]);
    }
}

#[test]
#[ignore = "takes ten seconds"]
fn each_function_of_a_formula_means_what_it_says() {
    let (poisson, costs) = (
        "kind = 'poisson', arms = [1, 2, 2.5]",
        "kind = 'exponential', arms = [1, 2, 2.5], better = 'lower'",
    );
    for environment in [THREE_ARMS, poisson, costs, "kind = 'gaussian', arms = [0, 1], delay = { mean = 3 }"]
    {
        compare_as(
            "kind = 'formula', index = 'kl_upper(mean, ln(t) / n)'",
            "kind = 'kl-ucb'",
            environment,
            &[],
        );
    }
    for (formula, strategy) in [
        ("weight = 'exp(-n * kl(mean, largest(mean)))'", "kind = 'kl-maillard'"),
        (
            "weight = '0.3 / arms + 0.7 * best / total(best)', let.best = 'mean == best_mean'",
            "kind = 'epsilon-greedy', epsilon = 0.3",
        ),
        (
            "let.a = 'gamma(1 + sum)', index = 'a / (a + gamma(1 + n - sum))', warm_up = 0",
            "kind = 'thompson'",
        ),
        ("index = 'exp(10 * mean) / exponential()'", "kind = 'softmax'"),
        (
            "let = { m = '2 * n', p = 'min(n, 1) / 2' }, index = '(sum + binomial(m, p)) / (n + m)'",
            "kind = 'phe', a = 2",
        ),
        ("index = 'mean + 2 * sqrt(ln(round - 1) / n)'", "kind = 'ucb1', c = 4"),
    ] {
        compare_as(&format!("kind = 'formula', {formula}"), strategy, THREE_ARMS, &[]);
    }
}

const GLR: &str = "restart = 'glr', restart_delta = 1, restart_explore = 0.2";
const CUSUM: &str = "restart = 'cusum', restart_samples = 4, restart_drift = 0.11, restart_threshold = 1.5, restart_explore = 0.2";
const WINDOW: &str =
    "restart = 'window', restart_samples = 6, restart_threshold = 1.5, restart_explore = 0.3";

fn compare_restarts(environment: &str, cases: &[(&str, &str, &str)]) {
    for (kind, detector, scope) in cases {
        compare(environment, &[&format!("kind = {kind}, {detector}, restart_scope = '{scope}'")]);
    }
}

#[test]
fn detectors() {
    let ucb = "'ucb1', c = 0.3";
    compare_restarts(
        CHANGING,
        &[
            (ucb, GLR, "arm"),
            ("'thompson'", CUSUM, "arm"),
            (ucb, WINDOW, "all"),
            (ucb, "restart = 'oracle'", "arm"),
        ],
    );
}

#[test]
#[ignore = "takes half a minute"]
fn detectors_with_other_kinds_and_keys() {
    let every_other = format!("{GLR}, restart_every = 2");
    compare_restarts(
        CHANGING,
        &[
            ("'kl-ucb'", &every_other, "all"),
            ("'ucb-tuned'", CUSUM, "all"),
            ("'epsilon-greedy'", WINDOW, "arm"),
            ("'epsilon-greedy', epsilon = 0.5, decay = 4", CUSUM, "arm"),
            ("'exp3', gamma = 0.4", "restart = 'oracle'", "all"),
            ("'gradient', rate = 0.5", CUSUM, "all"),
            ("'npts'", GLR, "all"),
        ],
    );
    for keys in ["batch = 4, delay = 3", "delay = { mean = 3 }"] {
        compare_restarts(&format!("{CHANGING}, {keys}"), &[("'ucb1', c = 0.3", CUSUM, "arm")]);
    }
    let gaussian =
        "kind = 'gaussian', sd = 2, arms = [0, 3, 6], changes = [{ after = 25, arms = [6, 3, 0] }]";
    compare_restarts(gaussian, &[("'ucb1'", &format!("{GLR}, restart_sd = 2"), "arm")]);
}
