//! Sprints against stepping, which they must match to the bit.

use itertools::Itertools;
use regret::{InstructionSet, Runner, Spec};

const STRATEGIES: &str = "strategy = [
    { kind = 'ucb1', c = [0, 0.1, 2, 1e9] },
    { kind = 'ucb1', ties = 'first', warm_up = 3 },
    { kind = 'epsilon-greedy', epsilon = [0, 0.1, 1] },
    { kind = 'epsilon-greedy', epsilon = 0.7, decay = 900, ties = 'first' },
]";

/// The horizon is past the rounds at which either strategy goes from singles to doubles.
const STUDY: &str = "trials = 40\nhorizon = 40_000\nleap = false\ndetail = true\nrecord = 30";

#[test]
fn a_sprint_changes_no_value() {
    for arms in [
        "[0.5]",
        "[0.3, 0.3]",
        "[0, 1, 0.9999, 1]",
        "[0.001, 0.002, 0]",
        "[0.5, { mean = 0.49, count = 6 }]",
        "[{ uniform = [0.4, 0.6], count = 13 }]",
        "[{ beta = [0.3, 0.3], count = 30 }]",
    ] {
        let play = |set, keys: &str| {
            let spec = format!("{STUDY}\n{STRATEGIES}\n[environment]\nname = 'e'\narms = {arms}\n{keys}");
            let results = Runner::new().instruction_set(set).run(&Spec::parse(&spec).unwrap()).unwrap();
            let this_round = ["optimal_rate", "round_regret_mean", "round_reward_mean"];
            [results.detail.unwrap(), results.pulls, results.curves.select(this_round).unwrap()]
        };
        // A change that comes too late to matter is enough to rule out a sprint.
        let sets = InstructionSet::available();
        let stepped = play(sets[sets.len() - 1], &format!("changes = [{{ after = 1e6, arms = {arms} }}]"));
        let differing = sets.into_iter().filter(|&set| play(set, "") != stepped).collect_vec();
        assert!(differing.is_empty(), "{arms} on {differing:?}");
    }
}
