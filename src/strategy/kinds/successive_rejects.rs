//! Finding the best arm within a budget, by dropping one arm at a time.

use super::phases::{Phase, Phases, Ranking, check_budget};
use super::prelude::*;

pub static KIND: Kind = Kind {
    rule: "the arms that are left in turn. Phase k ends when each has ⌈(T − K) / (L (K + 1 − k))⌉ pulls, where \
        L = 1/2 + 1/2 + 1/3 + ... + 1/K, and then the worst mean is dropped. The last arm left is its pick",
    source: "Audibert, Bubeck and Munos (2010), Best arm identification in multi-armed bandits",
    warm_up: 0.0,
    reads: Reads::Phases,
    complete: |strategy, problem| check_budget(strategy, problem, problem.arms as u64 + 1),
    ..Kind::new("successive-rejects", build)
};

fn build(setup @ Setup { problem, .. }: &Setup) -> Box<dyn Rule> {
    let harmonic = 0.5 + (2..=problem.arms).map(|arms| 1.0 / arms as f64).sum::<f64>();
    let (budget, mut phases, mut pulled) =
        ((problem.horizon - problem.arms as u64) as f64, Vec::<Phase>::new(), 0);
    for left in (2..=problem.arms).rev() {
        // A whole quotient must not be rounded up.
        let total = (budget / (harmonic * left as f64) * (1.0 - 1e-14)).ceil() as u64;
        match phases.last_mut() {
            Some(last) if total == pulled => last.arms_kept = left - 1,
            _ => phases.push(Phase { pulls: total - pulled, arms_kept: left - 1 }),
        }
        pulled = total;
    }
    Phases::rule(setup, phases, Ranking::AllRewards)
}
