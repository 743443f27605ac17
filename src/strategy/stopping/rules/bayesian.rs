//! Stopping on the arms' posteriors.

use super::percent;
use crate::probability::{LogitBeta, normal_tail};
use crate::strategy::stopping::{Criterion, Evidence, Score, StoppingRule, Timing};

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

impl Chance {
    /// A bound on every arm's chance that costs less than the integral.
    fn at_most(&self, lane: usize, evidence: &Evidence, betas: Option<&[LogitBeta]>) -> f64 {
        let (before, highest) = &self.last[lane];
        match betas {
            // No chance can have moved further than the posteriors have.
            Some(betas) if betas.len() == before.len() => highest + LogitBeta::joint_distance(before, betas),
            Some(_) => 1.0,
            // No arm is more likely to be best than the leader is to beat any one rival.
            None => {
                let normals = evidence.normals(0.0).1;
                let leader = evidence.highest(normals.iter().map(|normal| normal.mean));
                let rivals = normals.iter().enumerate().filter(|&(place, _)| place != leader);
                let distances =
                    rivals.map(|(_, rival)| rival.mean / libm::hypot(rival.sd, normals[leader].sd));
                normal_tail(distances.fold(f64::NEG_INFINITY, f64::max))
            }
        }
    }
}

impl Criterion for Chance {
    fn score(&mut self, lane: usize, evidence: &Evidence, floor: f64) -> Option<Score> {
        let betas = evidence.has_enough_of_each().then(|| evidence.betas())?;
        if self.at_most(lane, evidence, betas.as_deref()) < floor - 1e-6 {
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
