//! Stopping on the arms' posteriors.

use super::percent;
use crate::probability::LogitBeta;
use crate::strategy::stopping::{Criterion, Evidence, Outline, Score, StoppingRule, Timing};

/// How far a chance of being best may be from the true one.
const ACCURACY: f64 = 1e-9;

pub static CHANCE: StoppingRule = StoppingRule {
    name: "chance",
    threshold_key: "stop_at",
    thresholds: [0.999_999, 0.01],
    is_test: false,
    seeks_best_arm: false,
    timing: Timing::AsTold,
    condition: |chance| format!("one arm is at least {} likely to be best", percent(chance)),
    method: "The chance of being best comes from each arm's posterior. This is not a significance test: the \
        threshold is no guarantee on the share of false positives.",
    // Small counts reach a threshold such as 0.95 exactly.
    boundaries: |chance, _, _| vec![chance - ACCURACY],
    build: |setup| Box::new(Chance { last: vec![(Vec::new(), 1.0); setup.lanes.used] }),
};

pub static LOSS: StoppingRule = StoppingRule {
    name: "loss",
    thresholds: [1e-9, 1e15],
    condition: |loss| format!("shipping the leader is expected to lose under {} of its mean", percent(loss)),
    method: "The expected loss comes from each arm's posterior. It is small between equal arms too, so this rule \
        often declares a winner that is no better, though seldom one that is much worse.",
    boundaries: |loss, _, _| vec![-loss],
    build: |_| {
        Box::new(|evidence: &Evidence, _| {
            let (place, loss) = evidence.has_enough_of_each().then(|| evidence.leader_and_loss())?;
            Some(Score { place, value: -loss })
        })
    },
    ..CHANCE
};

struct Chance {
    /// For each lane, the Beta posteriors whose chances were last worked out, and the highest of those chances.
    last: Vec<(Vec<LogitBeta>, f64)>,
}

impl Criterion for Chance {
    fn score(&mut self, lane: usize, evidence: &Evidence, floor: f64) -> Option<Score> {
        let (betas, (before, highest)) =
            (evidence.has_enough_of_each().then(|| evidence.betas())?, &self.last[lane]);
        // No chance can have moved further than the posteriors have.
        let is_still_below = |betas: &Vec<LogitBeta>| {
            betas.len() == before.len() && highest + LogitBeta::joint_distance(before, betas) < floor - 1e-6
        };
        if betas.as_ref().is_some_and(is_still_below) || Outline::of(evidence).most_chance() < floor {
            return None;
        }
        let value = evidence.chances().iter().copied().fold(0.0, f64::max);
        self.last[lane] = (betas.unwrap_or_default(), value);
        // Small counts can tie exactly.
        Some(Score {
            place: evidence.highest(evidence.chances().iter().map(|chance| chance.min(value - ACCURACY))),
            value,
        })
    }
}
