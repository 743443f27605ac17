//! Finding the best arm within a budget, by dropping half of the arms at a time.

use super::phases::{Phase, Phases, Ranking, check_budget};
use super::prelude::*;

pub static KIND: Kind = Kind {
    rule: "the arms that are left in turn, in ⌈log₂ K⌉ equal phases of the T rounds. Each phase keeps the better \
        half, by its own rewards alone. The last arm left is its pick",
    source: "Karnin, Koren and Somekh (2013), Almost optimal exploration in multi-armed bandits",
    warm_up: 0.0,
    reads: Reads::Phases,
    complete: |strategy, problem| check_budget(strategy, problem, problem.arms as u64 * phase_count(problem)),
    ..Kind::new("sequential-halving", build)
};

fn phase_count(problem: &Problem) -> u64 {
    problem.arms.next_power_of_two().ilog2().into()
}

fn build(setup @ Setup { problem, .. }: &Setup) -> Box<dyn Rule> {
    let phase = |number: u64| {
        let left = problem.arms.div_ceil(1 << number);
        Phase { pulls: problem.horizon / (left as u64 * phase_count(problem)), arms_kept: left.div_ceil(2) }
    };
    Phases::rule(setup, (0..phase_count(problem)).map(phase).collect(), Ranking::ThisPhase)
}
