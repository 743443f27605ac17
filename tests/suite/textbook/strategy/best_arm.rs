//! The strategies that look for the best arm.

use super::{Arm, Strategy};
use crate::textbook::HORIZON;
use crate::textbook::families::kl;
use itertools::Itertools;
use rand::RngExt;
use regret::Stream;

/// The current phase of a strategy that has phases.
#[derive(Default)]
pub struct Phase {
    number: usize,
    start: usize,
    /// How many rewards had been learnt by then.
    learnt: usize,
    pub left: Vec<usize>,
}

impl Strategy<'_> {
    pub(super) fn top_two(&self, arms: &[Arm], rng: &mut Stream) -> usize {
        let leader = self.highest_score("thompson", arms, rng);
        if rng.random_bool(self.keys.number("leader_share", 0.5)) {
            return leader;
        }
        if self.keys.text("challenger") != "cost" {
            return std::iter::repeat_with(|| self.highest_score("thompson", arms, rng))
                .find(|&arm| arm != leader)
                .unwrap();
        }
        let cost = |arm: usize| {
            let pair = [arms[leader], arms[arm]];
            let pooled = pair.iter().map(|arm| arm.n * arm.mean).sum::<f64>() / (pair[0].n + pair[1].n);
            if pair[1].mean >= pair[0].mean {
                0.0
            } else {
                pair.iter().map(|arm| arm.n * kl(self.family, arm.mean, pooled, self.sd)).sum()
            }
        };
        self.best_of(&self.others(leader), |arm| -cost(arm), 1e-12, rng)
    }

    fn others(&self, arm: usize) -> Vec<usize> {
        self.present.iter().copied().filter(|&other| other != arm).collect()
    }

    pub(super) fn lucb(&mut self, arms: &[Arm], rng: &mut Stream) -> usize {
        if let Some(challenger) = self.challenger.take() {
            return challenger;
        }
        let leader = self.best_of(&self.present, |arm| arms[arm].mean, 1e-14, rng);
        let level = (((self.history.len() as f64).ln() + 1.0) / self.keys.number("alpha", 0.025)).ln();
        let end = if self.family == "bernoulli" { 1.0 } else { 1e4 };
        self.challenger = Some(self.best_of(
            &self.others(leader),
            |arm| self.evidence(arms, arm).bound(level, end),
            1e-9,
            rng,
        ));
        leader
    }

    /// For normal rewards.
    pub(super) fn track(&self, arms: &[Arm], pulls: &[f64], rng: &mut Stream) -> usize {
        let total: f64 = pulls.iter().sum();
        if pulls.iter().any(|&pulls| pulls < total.sqrt() - arms.len() as f64 / 2.0) {
            return self.best_of(&self.present, |arm| -pulls[arm], 0.0, rng);
        }
        let leader = self.best_of(&self.present, |arm| arms[arm].mean, 0.0, rng);
        let squares = arms.iter().map(|arm| (arms[leader].mean - arm.mean).powi(2)).collect_vec();
        // Each arm's pulls for one of the leader's, if all rivals are to have this much evidence against them.
        let ratio = |arm: usize, evidence: f64| {
            if arm == leader { 1.0 } else { evidence / (squares[arm] - evidence) }
        };
        let halve = |(low, high): (f64, f64), _| {
            let middle = low.midpoint(high);
            if (0..arms.len()).map(|arm| ratio(arm, middle).powi(2)).sum::<f64>() > 2.0 {
                (low, middle)
            } else {
                (middle, high)
            }
        };
        let nearest = squares.iter().copied().filter(|&square| square > 0.0).fold(f64::MAX, f64::min);
        let evidence = (0..30).fold((0.0, nearest), halve).0;
        let sum: f64 = (0..arms.len()).map(|arm| ratio(arm, evidence)).sum();
        self.best_of(&self.present, |arm| total * ratio(arm, evidence) / sum - pulls[arm], 0.0, rng)
    }

    pub(super) fn in_phase(&self, round: usize) -> usize {
        self.phase.left[(round - 1 - self.phase.start) % self.phase.left.len()]
    }

    /// Ends each phase that is over after this round.
    pub fn end_phases(&mut self, round: usize, rng: &mut Stream) {
        let (arms, halves) = (self.preferences.len(), self.keys.text("kind") == "sequential-halving");
        let harmonic = 0.5 + (2..=arms).map(|i| 1.0 / i as f64).sum::<f64>();
        let by_end_of = |k: usize| {
            if k == 0 {
                0
            } else {
                ((HORIZON - arms) as f64 / (harmonic * (arms + 1 - k) as f64)).ceil() as usize
            }
        };
        while let count @ 2.. = self.phase.left.len() {
            let Phase { number, start, learnt, .. } = self.phase;
            let pulls = if halves {
                HORIZON / (count * (arms as f64).log2().ceil() as usize)
            } else {
                by_end_of(number + 1) - by_end_of(number)
            };
            if round < start + pulls * count {
                return;
            }
            let mean = |arm: usize| {
                let own = self.history[if halves { learnt } else { 0 }..]
                    .iter()
                    .filter(|pull| pull.0 == arm)
                    .collect_vec();
                if own.is_empty() {
                    -1e9
                } else {
                    own.iter().map(|pull| pull.1).sum::<f64>() / own.len() as f64
                }
            };
            let (mut rest, mut left) = (self.phase.left.clone(), Vec::new());
            for _ in 0..if halves { count.div_ceil(2) } else { count - 1 } {
                left.push(self.best_of(&rest, mean, 1e-14, rng));
                rest.retain(|arm| !left.contains(arm));
            }
            left.sort_unstable();
            self.committed = (left.len() == 1).then(|| left[0]);
            self.phase = Phase { number: number + 1, start: round, learnt: self.history.len(), left };
        }
    }
}
