//! Thompson sampling that draws only the arms near a threshold, against drawing them all.

use crate::common::column;
use crate::statistics::assert_same_distribution;
use regret::{FastPath, InstructionSet, Results, Runner, Spec, Usage};

/// The keys of an environment, and of a strategy.
const CASES: &[(&str, &str)] = &[
    ("arms = [{ uniform = [0, 1], count = 40 }]", ""),
    ("arms = [{ uniform = [0.01, 0.1], count = 12 }]", "prior_alpha = 0.2, prior_beta = 0.7"),
    ("arms = [0.3, 0.4, 0.5], better = 'lower'", "priors = [[1, 1], [9, 2], [0.5, 6]], min_share = 0.05"),
    ("arms = [0.3, 0.4, 0.5, 0.2], batch = 30, delay = 7", "warm_up = 2"),
    ("arms = [0.3, 0.4, 0.5, 0.2], delay = { mean = 20 }", "stop_at = 0.9, stop_every = 50"),
    ("arms = [0.3, 0.4, 0.5, 0.2], delay = { mean = 20 }, pending = 'zero'", ""),
    ("arms = [0.3, { mean = 0.6, leaves = 90 }, { mean = 0.5, joins = 40 }], drift = 0.01", "window = 50"),
    (
        "segments = [{ share = 0.7, arms = [0.2, 0.7] }, { share = 0.3, arms = [0.9, 0.1] }]",
        "per_segment = true",
    ),
];

fn spec(environment: &str, strategy: &str) -> Spec {
    let comma = if strategy.is_empty() { "" } else { "," };
    Spec::parse(&format!(
        "horizon = 200\nrecord = 2\nenvironment = {{ {environment} }}\nstrategy = {{ kind = 'thompson'{comma} {strategy} }}"
    ))
    .unwrap()
}

fn assert_alike(with: &Results, without: &Results, case: &str) {
    assert!(with.fast_paths[0].contains(&FastPath::Threshold), "{case}");
    assert!(!without.fast_paths[0].contains(&FastPath::Threshold), "{case}");
    for name in ["regret", "optimal_pulls", "pick"] {
        let [with, without] = [with, without].map(|results| column(&results.trials, name));
        assert_same_distribution(&with, &without, &format!("{name} of {case}"));
    }
}

#[test]
fn forced_on_it_keeps_the_distribution_with_every_key() {
    for (environment, strategy) in CASES {
        let spec = spec(environment, strategy).trials(4000);
        let with = spec.clone().seed(1).fast_path(FastPath::Threshold, Usage::Always).run().unwrap();
        assert_alike(&with, &spec.seed(2).run().unwrap(), environment);
    }
}

#[test]
fn on_many_arms_it_is_the_default_and_hands_over_to_leaps() {
    let spec = spec("arms = [0.9, { uniform = [0, 0.3], count = 259 }]", "").trials(200).horizon(12_000);
    let with = spec.clone().seed(1).run().unwrap();
    assert!(with.fast_paths[0].contains(&FastPath::Leaps));
    assert_alike(
        &with,
        &spec.seed(2).fast_path(FastPath::Threshold, Usage::Never).run().unwrap(),
        "260 arms",
    );
}

#[test]
fn a_trial_does_not_depend_on_its_neighbours_or_the_instruction_set() {
    for (environment, strategy) in CASES {
        let spec = spec(environment, strategy).fast_path(FastPath::Threshold, Usage::Always);
        let many = column(&spec.clone().trials(70).run().unwrap().trials, "regret");
        for (set, trials) in InstructionSet::available().into_iter().zip([1, 19, 5]) {
            let few =
                Runner::new().threads(1).instruction_set(set).run(&spec.clone().trials(trials)).unwrap();
            assert_eq!(column(&few.trials, "regret"), many[..trials as usize], "{environment}");
        }
    }
}
