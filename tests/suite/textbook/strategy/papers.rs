//! The baselines of recent papers, and those that the tests write as formulas.

use super::super::families::{Evidence, kl};
use super::super::{HORIZON, beta};
use super::{Arm, Strategy};
use itertools::{Itertools, iproduct};
use rand::RngExt;
use rand::seq::SliceRandom;
use regret::Stream;
use statrs::distribution::{Beta, Continuous, ContinuousCDF, Normal};
use std::collections::HashMap;
use std::f64::consts::E;
use std::sync::{LazyLock, Mutex};

/// What some of them keep besides the history.
#[derive(Default)]
pub struct Memory {
    winners: Vec<usize>,
    leader: Option<usize>,
    duels: f64,
}

/// Each state's values, once they have been worked out.
fn remembered(key: String, values: impl FnOnce() -> Vec<f64>) -> Vec<f64> {
    static KNOWN: LazyLock<Mutex<HashMap<String, Vec<f64>>>> = LazyLock::new(Mutex::default);
    let known = KNOWN.lock().unwrap().get(&key).cloned();
    known.unwrap_or_else(|| {
        let values = values();
        KNOWN.lock().unwrap().entry(key).or_insert(values).clone()
    })
}

/// The last number between the two for which `holds` is true.
fn bisect(ends: (f64, f64), holds: impl Fn(f64) -> bool) -> f64 {
    (0..40)
        .fold(ends, |(low, high), _| {
            if holds(low.midpoint(high)) { (low.midpoint(high), high) } else { (low, low.midpoint(high)) }
        })
        .0
}

fn gittins_index(a: f64, b: f64, gamma: f64) -> f64 {
    bisect((0.0, 1.0), |sure| {
        let mut gains = vec![0.0; 102];
        for (pulls, successes) in
            (0..=100).rev().flat_map(|pulls| (0..=pulls).map(move |successes| (pulls, successes)))
        {
            let mean = (a + successes as f64) / (a + b + pulls as f64);
            gains[successes] = (mean - sure
                + gamma * (mean * gains[successes + 1] + (1.0 - mean) * gains[successes]))
                .max(0.0);
        }
        gains[0] > 0.0
    })
}

/// The probabilities with the least information ratio. Each arm has its mass at each of the `points`, and below each.
fn information_directed(points: &[f64], arms: &[Vec<(f64, f64)>]) -> Vec<f64> {
    let count = arms.len();
    let means = arms
        .iter()
        .map(|arm| arm.iter().zip(points).map(|((mass, _), x)| mass * x).sum::<f64>())
        .collect_vec();
    // For each best arm: its chance, and each arm's expected value jointly with that.
    let (mut chances, mut joint, mut partial) =
        (vec![0.0; count], vec![vec![0.0; count]; count], vec![0.0; count]);
    for (at, x) in points.iter().enumerate() {
        for best in 0..count {
            let below = |but: usize| {
                (0..count)
                    .filter(|&arm| arm != best && arm != but)
                    .map(|arm| arms[arm][at].1)
                    .product::<f64>()
            };
            chances[best] += arms[best][at].0 * below(best);
            for arm in 0..count {
                let value = if arm == best { *x } else { partial[arm] + 0.5 * arms[arm][at].0 * x };
                joint[best][arm] += arms[best][at].0 * below(arm) * value;
            }
        }
        (0..count).for_each(|arm| partial[arm] += arms[arm][at].0 * x);
    }
    let highest: f64 = (0..count).map(|best| joint[best][best]).sum();
    let information = |arm: usize| {
        (0..count)
            .map(|best| chances[best] * (joint[best][arm] / chances[best] - means[arm]).powi(2))
            .sum::<f64>()
    };
    let gains = (0..count).map(information).collect_vec();
    let ratio = |&(a, b, share): &(usize, usize, f64)| {
        (highest - share * means[a] - (1.0 - share) * means[b]).powi(2)
            / (share * gains[a] + (1.0 - share) * gains[b])
    };
    let mixtures = (0..count)
        .tuple_combinations()
        .cartesian_product(0..=200)
        .map(|((a, b), step)| (a, b, f64::from(step) / 200.0));
    let (a, b, share) = mixtures.min_by(|x, y| ratio(x).total_cmp(&ratio(y))).unwrap();
    let alike = |arm: usize, other: usize| {
        f64::from(arms[arm] == arms[other]) / arms.iter().filter(|each| **each == arms[other]).count() as f64
    };
    (0..count).map(|arm| share * alike(arm, a) + (1.0 - share) * alike(arm, b)).collect()
}

impl Strategy<'_> {
    fn rewards(&self, arm: usize) -> impl Iterator<Item = f64> {
        self.history.iter().filter(move |pull| pull.0 == arm).map(|pull| pull.1)
    }

    /// `None` for any other kind.
    pub(super) fn paper_score(&self, arm: usize, arms: &[Arm], rng: &mut Stream) -> Option<f64> {
        let (Arm { n, mean, variance, .. }, count) = (arms[arm], self.present.len() as f64);
        let (log, share) = (arms.iter().map(|arm| arm.n).sum::<f64>().ln(), HORIZON as f64 / (count * n));
        let upper = |room: f64| Evidence::bound(self.evidence(arms, arm), room, 1.0);
        let (a, b) = self.shapes(arm, n, mean);
        Some(match self.keys.text("kind") {
            "npts" => {
                let weighted = self
                    .rewards(arm)
                    .chain([1.0])
                    .map(|reward| (reward, rng.sample::<f64, _>(rand_distr::Exp1)));
                let (sum, total) = weighted.fold((0.0, 0.0), |(sum, total), (reward, weight)| {
                    (sum + weight * reward, total + weight)
                });
                sum / total
            }
            "gittins" => {
                let ((a, b), gamma) = ((a as f32, b as f32), self.keys.number("gamma", 0.99));
                remembered(format!("{a} {b} {gamma}"), || vec![gittins_index(a.into(), b.into(), gamma)])[0]
            }
            _ if n == 0.0 => return None,
            "phe" => {
                let coins = (self.keys.number("a", 1.1) * n - 1e-9).ceil();
                (n * mean + (0..coins as u32).filter(|_| rng.random_bool(0.5)).count() as f64) / (n + coins)
            }
            "kl-ucb-switch" if n <= (HORIZON as f64 / count).powf(0.2).floor() => upper(share.ln().max(0.0)),
            "kl-ucb-switch" => mean + (share.ln().max(0.0) / (2.0 * n)).sqrt(),
            "kl-ucb++" => upper((share * (share.ln().max(0.0).powi(2) + 1.0)).ln().max(0.0)),
            "ucb-v" => mean + (2.4 * variance * log / n).sqrt() + 3.6 * log / n,
            "epsilon-ts" => {
                if rng.random_bool(1.0 / count) {
                    beta(rng, a, b)
                } else {
                    mean
                }
            }
            _ => return None,
        })
    }

    /// Each arm's probability, which is empty for any other kind.
    pub(super) fn paper_chances(&self, arms: &[Arm]) -> Vec<f64> {
        let best = arms.iter().map(|arm| arm.mean).fold(f64::MIN, f64::max);
        match self.keys.text("kind") {
            "maillard" => arms.iter().map(|arm| (-2.0 * arm.n * (best - arm.mean).powi(2)).exp()).collect(),
            "kl-maillard" => {
                arms.iter().map(|arm| (-arm.n * kl("bernoulli", arm.mean, best, 0.0)).exp()).collect()
            }
            "tsallis-inf" => self.tsallis_chances(),
            "ids" => {
                let states = arms.iter().map(|arm| (arm.n, arm.mean as f32)).collect_vec();
                remembered(format!("{} {states:?}", self.family), || self.ids_chances(arms))
            }
            _ => Vec::new(),
        }
    }

    fn ids_chances(&self, arms: &[Arm]) -> Vec<f64> {
        let (low, step) = if self.family == "gaussian" { (-5.0, 0.04) } else { (0.0, 0.004) };
        let points = (0..250).map(|place| low + step * (f64::from(place) + 0.5)).collect_vec();
        let on_grid = |(place, arm): (usize, &Arm)| {
            let (a, b) = self.shapes(place, arm.n, arm.mean);
            let at = |&x: &f64| match self.family {
                "gaussian" => Normal::new(arm.mean, self.sd / arm.n.sqrt())
                    .map(|law| (step * law.pdf(x), law.cdf(x)))
                    .unwrap(),
                _ => Beta::new(a, b).map(|law| (step * law.pdf(x), law.cdf(x))).unwrap(),
            };
            points.iter().map(at).collect()
        };
        information_directed(&points, &arms.iter().enumerate().map(on_grid).collect_vec())
    }

    fn tsallis_rate(&self, learnt: usize) -> f64 {
        (if self.keys.has("estimator") { 4.0 } else { 2.0 }) / (learnt as f64 + 1.0).sqrt()
    }

    /// The preferences are its losses.
    pub(super) fn tsallis_chances(&self) -> Vec<f64> {
        let chances = |x: f64| {
            self.preferences
                .iter()
                .map(move |loss| 4.0 / (self.tsallis_rate(self.history.len()) * (loss - x)).powi(2))
        };
        let least = self.preferences.iter().copied().fold(f64::MAX, f64::min);
        chances(bisect((least - 100.0, least), |x| chances(x).sum::<f64>() < 1.0)).collect()
    }

    /// Comes before the reward joins the history.
    pub(super) fn add_loss(&mut self, pulled: usize, gain: f64, chance: f64) {
        let least =
            if self.keys.has("estimator") { self.tsallis_rate(self.history.len()).powi(2) } else { 2.0 };
        for (arm, now) in self.tsallis_chances().into_iter().enumerate() {
            let baseline = if now >= least { 0.5 } else { 0.0 };
            self.preferences[arm] +=
                baseline + if arm == pulled { (1.0 - gain - baseline) / chance } else { 0.0 };
        }
    }

    /// Exp3.S, whose preferences are the logarithms of its weights. `total` is their sum before the reward.
    pub(super) fn mix(&mut self, total: f64) {
        let more = E * self.keys.number("mix", 0.0) * total / self.preferences.len() as f64;
        self.preferences.iter_mut().for_each(|log| *log = (log.exp() + more).ln());
    }

    pub(super) fn duel(&mut self, rng: &mut Stream) -> usize {
        if self.memory.winners.is_empty() {
            self.memory.duels += 1.0;
            let all = (0..self.preferences.len()).map(|arm| self.rewards(arm).collect_vec()).collect_vec();
            let standing = |arm: usize| 1e6 * all[arm].len() as f64 + all[arm].iter().sum::<f64>();
            let best = self.best_of(&self.present, standing, 0.0, rng);
            let leader = self.memory.leader.filter(|&last| standing(last) == standing(best)).unwrap_or(best);
            let least = if self.keys.has("forced_exploration") { self.memory.duels.ln().sqrt() } else { 0.0 };
            for (arm, own) in all.iter().enumerate().filter(|(_, own)| own.len() < all[leader].len()) {
                let block = &all[leader][rng.random_range(0..all[leader].len() - own.len())..][..own.len()];
                if own.iter().sum::<f64>() >= block.iter().sum::<f64>() - 1e-9 || (own.len() as f64) < least {
                    self.memory.winners.push(arm);
                }
            }
            self.memory.winners.shuffle(rng);
            self.memory.leader = Some(leader);
        }
        self.memory.winners.pop().or(self.memory.leader).unwrap()
    }

    /// Whether the detector sees a change in this arm's rewards. The tests give all of its keys.
    pub(super) fn sees_change(&self, arm: usize) -> bool {
        let (number, sum) =
            (|key| self.keys.number(key, f64::NAN), |rewards: &[f64]| rewards.iter().sum::<f64>());
        let rewards = self
            .rewards(arm)
            .map(|reward| reward / (2.0 * self.keys.number("restart_sd", 0.5)))
            .collect_vec();
        let (n, samples, every) = (
            rewards.len(),
            number("restart_samples") as usize,
            self.keys.number("restart_every", 1.0) as usize,
        );
        match self.keys.text("restart") {
            "glr" if n % every == 0 => (every..n).step_by(every).any(|split| {
                let family = if self.keys.has("restart_sd") { "gaussian" } else { "bernoulli" };
                let part = |part: &[f64]| {
                    part.len() as f64
                        * kl(family, sum(part) / part.len() as f64, sum(&rewards) / n as f64, 0.5)
                };
                part(&rewards[..split]) + part(&rewards[split..])
                    >= (3.0 * (n as f64).powf(1.5) / number("restart_delta")).ln()
            }),
            "cusum" if n > samples => iproduct!(samples..n, [1.0, -1.0]).any(|(start, side)| {
                let step = |reward: &f64| {
                    side * (reward - sum(&rewards[..samples]) / samples as f64) - number("restart_drift")
                };
                rewards[start..].iter().map(step).sum::<f64>() > number("restart_threshold")
            }),
            "window" if n >= samples => {
                let (older, newer) = rewards[n - samples..].split_at(samples / 2);
                (sum(newer) - sum(older)).abs() > number("restart_threshold")
            }
            _ => false,
        }
    }

    pub fn restart(&mut self, changed: &[usize]) {
        self.history.retain(|(arm, _)| self.keys.text("restart_scope") != "all" && !changed.contains(arm));
        self.preferences.fill(0.0);
        (self.memory, self.since_restart) = (Memory::default(), 0);
    }

    /// The arm of a round that the detector spends in watching all of them.
    pub(super) fn watched_arm(&mut self, rng: &mut Stream) -> Option<usize> {
        let share = Some(self.keys.number("restart_explore", 0.0)).filter(|&share| share > 0.0)?;
        self.since_restart += 1;
        match self.keys.text("restart") {
            "cusum" => rng.random_bool(share).then(|| self.any(rng)),
            _ => self
                .present
                .get((self.since_restart - 1) % (self.present.len() as f64 / share).ceil() as usize)
                .copied(),
        }
    }
}
