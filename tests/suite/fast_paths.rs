//! Fast paths: that each is taken only where it is valid, and that fused rounds match stepping to the bit.
//! `exact` checks each path's distribution.

use itertools::Itertools;
use regret::{FastPath, InstructionSet, Runner, Spec, Usage};

const STRATEGIES: &str = "strategy = [
    { kind = 'ucb1', c = [0, 0.1, 2, 1e9] },
    { kind = 'ucb1', ties = 'first', warm_up = 3 },
    { kind = 'epsilon-greedy', epsilon = [0, 0.1, 1] },
    { kind = 'epsilon-greedy', epsilon = 0.7, decay = 900, ties = 'first' },
]";

/// The horizon is past the round at which either strategy goes from `f32` to `f64`.
const STUDY: &str = "trials = 40\nhorizon = 40_000\nleap = false\ndetail = true\nrecord = 30";

#[test]
fn fused_rounds_change_no_value() {
    for arms in [
        "[0.5]",
        "[0.3, 0.3]",
        "[0, 1, 0.9999, 1]",
        "[0.001, 0.002, 0]",
        "[0.5, { mean = 0.49, count = 6 }]",
        "[{ uniform = [0.4, 0.6], count = 13 }]",
        "[{ beta = [0.3, 0.3], count = 30 }]",
    ] {
        let spec = Spec::parse(&format!("{STUDY}\n{STRATEGIES}\n[environment]\narms = {arms}")).unwrap();
        let play = |set, usage| {
            let spec = spec.clone().fast_path(FastPath::FusedRounds, usage);
            let results = Runner::new().instruction_set(set).run(&spec).unwrap();
            let fused =
                results.fast_paths.iter().filter(|taken| taken.contains(&FastPath::FusedRounds)).count();
            assert_eq!(fused, if usage == Usage::Never { 0 } else { 9 }, "{arms}");
            [results.detail.unwrap(), results.pulls, results.curves]
        };
        let sets = InstructionSet::available();
        let stepped = play(sets[sets.len() - 1], Usage::Never);
        let differing = sets.into_iter().filter(|&set| play(set, Usage::Always) != stepped).collect_vec();
        assert!(differing.is_empty(), "{arms} on {differing:?}");
    }
}

/// The paths that skip or fuse rounds, of those that a cell takes when every path is forced.
fn forced(environment: &str, strategy: &str) -> Vec<FastPath> {
    let text = format!(
        "trials = 16\nhorizon = 3000\nenvironment = {{ arms = [0.2, 0.8], {environment} }}\nstrategy = {{ {strategy} }}"
    );
    let force = |spec: Spec, &path| spec.fast_path(path, Usage::Always);
    let results = FastPath::ALL.iter().fold(Spec::parse(&text).unwrap(), force).run().unwrap();
    let skipping = [FastPath::Leaps, FastPath::WholeBatches, FastPath::FusedRounds];
    skipping.into_iter().filter(|path| results.fast_paths[0].contains(path)).collect()
}

#[test]
fn a_forced_path_is_still_taken_only_where_it_is_valid() {
    for kind in ["kind = 'thompson'", "kind = 'ucb1'", "kind = 'epsilon-greedy'"] {
        assert!(forced("", kind).contains(&FastPath::Leaps), "{kind}");
        for key in ["discount = 0.9", "window = 50", "min_share = 0.1", "stop_at = 0.9, stop_every = 100"] {
            assert_eq!(forced("", &format!("{kind}, {key}")), [], "{kind} {key}");
        }
        let change = "changes = [{ after = 9, arms = [0.8, 0.2] }]";
        for key in ["delay = 1", "delay = { mean = 1 }", "drift = 0.01", "mean_at = 'mean / round'", change] {
            assert_eq!(forced(key, kind), [], "{kind} {key}");
        }
    }
    assert_eq!(forced("batch = 100", "kind = 'thompson'"), [FastPath::WholeBatches]);
    assert_eq!(forced("batch = 100, delay = { mean = 50 }", "kind = 'thompson'"), [FastPath::WholeBatches]);
    assert_eq!(forced("batch = 100", "kind = 'thompson', window = 500"), []);
    assert_eq!(forced("", "kind = 'moss'"), []);
}
