//! Every strategy as a textbook would write it, with nothing cached and no code from the engine.

use super::{Keys, beta, normal};
use rand::RngExt;
use regret::Stream;
use statrs::distribution::{Beta, ContinuousCDF};

#[derive(Clone, Copy, Default)]
struct Arm {
    n: f64,
    mean: f64,
    variance: f64,
}

pub struct Strategy<'a> {
    keys: Keys<'a>,
    horizon: f64,
    /// The largest sd among the arms, and the unit of the defaults.
    sd: f64,
    unit: f64,
    /// Each arm and reward learnt, in order.
    history: Vec<(usize, f64)>,
    preferences: Vec<f64>,
    pub committed: Option<usize>,
}

fn kl(p: f64, q: f64) -> f64 {
    let term = |p: f64, q: f64| if p > 0.0 { p * (p / q).ln() } else { 0.0 };
    term(p, q) + term(1.0 - p, 1.0 - q)
}

fn softmax(preferences: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    let top = preferences.clone().fold(f64::MIN, f64::max);
    let total: f64 = preferences.clone().map(|h| (h - top).exp()).sum();
    preferences.map(|h| (h - top).exp() / total).collect()
}

impl<'a> Strategy<'a> {
    pub fn new(keys: Keys<'a>, arms: usize, horizon: f64, sd: f64, unit: f64) -> Self {
        Self { keys, horizon, sd, unit, history: Vec::new(), preferences: vec![0.0; arms], committed: None }
    }

    /// Worked out afresh from the whole history.
    fn arms(&self) -> Vec<Arm> {
        let window = self.keys.number("window", f64::MAX) as usize;
        let recent = &self.history[self.history.len().saturating_sub(window)..];
        let (discount, step) = (self.keys.number("discount", 1.0), self.keys.number("step_size", 0.0));
        let initial = self.keys.number("initial", 0.0);
        let arm = |arm: usize| {
            let own = || recent.iter().rev().enumerate().filter(move |(_, pull)| pull.0 == arm);
            let total = |f: &dyn Fn(f64) -> f64| {
                own().map(|(age, pull)| discount.powi(age as i32) * f(pull.1)).sum::<f64>()
            };
            let n = total(&|_| 1.0);
            let mean = if n > 0.0 { total(&|x| x) / n } else { initial };
            let variance = total(&|x| (x - mean).powi(2)) / n;
            let stepped = || own().rev().fold(initial, |mean, (_, pull)| mean + step * (pull.1 - mean));
            Arm { n, mean: if step > 0.0 { stepped() } else { mean }, variance }
        };
        (0..self.preferences.len()).map(arm).collect()
    }

    /// Each arm's remembered mean, for a strategy that forgets.
    pub fn remembered(&self) -> Option<Vec<f64>> {
        let forgets = ["window", "discount", "step_size"].iter().any(|key| self.keys.0.contains_key(*key));
        forgets.then(|| self.arms().iter().map(|arm| if arm.n > 0.0 { arm.mean } else { f64::MIN }).collect())
    }

    pub fn has_tried_every_arm(&self) -> bool {
        (0..self.preferences.len()).all(|arm| self.history.iter().any(|pull| pull.0 == arm))
    }

    pub fn best(&self, scores: &[f64], tolerance: f64, rng: &mut Stream) -> usize {
        let top = scores.iter().copied().fold(f64::MIN, f64::max);
        let is_tied =
            |arm: &usize| scores[*arm] == top || scores[*arm] >= top - tolerance * top.abs().max(1.0);
        let tied: Vec<usize> = (0..scores.len()).filter(is_tied).collect();
        tied[if self.keys.text("ties") == "first" { 0 } else { rng.random_range(0..tied.len()) }]
    }

    fn chances(&self) -> Vec<f64> {
        let (gamma, count) = (self.keys.number("gamma", 0.0), self.preferences.len() as f64);
        softmax(self.preferences.iter().copied()).iter().map(|p| (1.0 - gamma) * p + gamma / count).collect()
    }

    /// The arm, and its chance under `exp3`.
    pub fn choose(&self, pulls: &[f64], rng: &mut Stream) -> (usize, f64) {
        let (arms, kind) = (self.arms(), self.keys.text("kind"));
        let cold = ["thompson", "bayes-ucb", "gradient", "exp3", "explore-then-commit", "uniform", "fixed"];
        let warm_up = self.keys.number("warm_up", f64::from(!cold.contains(&kind)));
        let arm = if self.is_short(warm_up).contains(&true) {
            let score = |(&short, pulls): (&bool, &f64)| if short { -pulls } else { f64::MIN };
            self.best(&self.is_short(warm_up).iter().zip(pulls).map(score).collect::<Vec<_>>(), 0.0, rng)
        } else if kind == "explore-then-commit" && self.committed.is_none() {
            pulls.iter().sum::<f64>() as usize % arms.len()
        } else if rng.random_bool(self.keys.number("min_share", 0.0) * arms.len() as f64) {
            rng.random_range(0..arms.len())
        } else {
            self.rule(&arms, rng)
        };
        (arm, self.chances()[arm])
    }

    fn is_short(&self, warm_up: f64) -> Vec<bool> {
        let recent = self.history.iter().rev().take(self.keys.number("window", f64::MAX) as usize);
        let count = |arm| recent.clone().filter(|pull| pull.0 == arm).count() as f64;
        (0..self.preferences.len()).map(|arm| count(arm) < warm_up).collect()
    }

    fn rule(&self, arms: &[Arm], rng: &mut Stream) -> usize {
        let (number, kind) = (|key, default| self.keys.number(key, default), self.keys.text("kind"));
        let (t, count) = (arms.iter().map(|arm| arm.n).sum::<f64>(), arms.len());
        let (log, best) = (t.max(1.0).ln(), arms.iter().map(|arm| arm.mean).fold(f64::MIN, f64::max));
        let epsilon = number("epsilon", 0.1).min(number("decay", f64::INFINITY) / t.abs());
        let chances = match kind {
            "fixed" => return number("arm", 0.0) as usize,
            "explore-then-commit" => return self.committed.unwrap(),
            "uniform" => return rng.random_range(0..count),
            "epsilon-greedy" if rng.random_bool(epsilon) => return rng.random_range(0..count),
            "softmax" => softmax(arms.iter().map(|arm| arm.mean / number("temperature", 0.1))),
            "gradient" | "exp3" => self.chances(),
            _ => Vec::new(),
        };
        if !chances.is_empty() {
            return rng.sample(rand::distr::weighted::WeightedIndex::new(chances).unwrap());
        }
        let score = |(arm, &Arm { n, mean, variance }): (usize, &Arm)| {
            let priors =
                self.keys.0.get("priors").map(|pairs| [0, 1].map(|at| super::number(&pairs[arm][at])));
            let [a, b] = priors.unwrap_or([number("prior_alpha", 1.0), number("prior_beta", 1.0)]);
            let (a, b) = (a + n * mean, b + n * (1.0 - mean));
            match kind {
                "thompson" => beta(rng, a, b),
                "bayes-ucb" => Beta::new(a, b).unwrap().inverse_cdf(1.0 - 1.0 / (t + 1.0)),
                "epsilon-greedy" => mean,
                "gaussian-thompson" if n > 0.0 || self.keys.0.contains_key("prior_sd") => {
                    let (prior, data) =
                        (number("prior_sd", f64::INFINITY).powi(-2), n / number("sd", self.sd).powi(2));
                    (prior * number("prior_mean", 0.0) + data * mean) / (prior + data)
                        + normal(rng) / (prior + data).sqrt()
                }
                "kl-ucb" => {
                    let room = log + number("c", 0.0) * log.max(1.0).ln();
                    let halve = |(low, high): (f64, f64), _| {
                        let q = low.midpoint(high);
                        if n * kl(mean, q) > room { (low, q) } else { (q, high) }
                    };
                    (0..45).fold((mean, 1.0), halve).1
                }
                _ if n == 0.0 => f64::INFINITY,
                "ucb1" => mean + (number("c", 2.0 * self.unit.powi(2)) * log / n).sqrt(),
                "ucb-tuned" => mean + (log / n * (variance + (2.0 * log / n).sqrt()).min(0.25)).sqrt(),
                "moss" => mean + self.unit * ((self.horizon / (count as f64 * n)).ln().max(0.0) / n).sqrt(),
                "imed" => -(n * kl(mean, best) + n.ln()),
                _ => panic!("no textbook rule for {kind}"),
            }
        };
        let scores: Vec<f64> = arms.iter().enumerate().map(score).collect();
        self.best(&scores, if kind == "imed" { 1e-6 } else { 1e-14 }, rng)
    }

    pub fn learn(&mut self, arm: usize, reward: f64, chance: f64, rng: &mut Stream) {
        let (kind, count) = (self.keys.text("kind"), self.preferences.len() as f64);
        let counts_successes = ["thompson", "bayes-ucb"].contains(&kind);
        self.history.push((arm, if counts_successes { f64::from(rng.random_bool(reward)) } else { reward }));
        let learnt = self.history.len() as f64;
        if kind == "exp3" {
            self.preferences[arm] += self.keys.number("gamma", 0.0) * reward / (count * chance);
        } else if kind == "gradient" {
            let has_baseline = self.keys.0.get("baseline").is_none_or(|flag| flag.as_bool().unwrap());
            let baseline =
                f64::from(has_baseline) * self.history.iter().map(|pull| pull.1).sum::<f64>() / learnt;
            for (other, p) in self.chances().into_iter().enumerate() {
                self.preferences[other] +=
                    self.keys.number("rate", 0.1) * (reward - baseline) * (f64::from(other == arm) - p);
            }
        } else if learnt == self.keys.number("explore_rounds", 0.0) {
            self.committed =
                Some(self.best(&self.arms().iter().map(|arm| arm.mean).collect::<Vec<_>>(), 1e-14, rng));
        }
    }

    /// Each arm's chance of being best, given what is remembered, by the midpoint rule.
    pub fn chances_of_being_best(&self) -> Vec<f64> {
        const STEPS: usize = 400;
        let arms = self.arms();
        let masses = |arm: usize| {
            let Arm { n, mean, .. } = arms[arm];
            let wins = n * mean + self.keys.number("prior_alpha", 1.0) - 1.0;
            let losses = n * (1.0 - mean) + self.keys.number("prior_beta", 1.0) - 1.0;
            let density = |step| {
                ((step as f64 + 0.5) / STEPS as f64).powf(wins)
                    * ((STEPS as f64 - step as f64 - 0.5) / STEPS as f64).powf(losses)
            };
            let total: f64 = (0..STEPS).map(density).sum();
            (0..STEPS).map(|step| density(step) / total).collect::<Vec<f64>>()
        };
        let masses: Vec<_> = (0..self.preferences.len()).map(masses).collect();
        let (mut below, mut chances) = (vec![0.0; masses.len()], vec![0.0; masses.len()]);
        for step in 0..STEPS {
            for (arm, chance) in chances.iter_mut().enumerate() {
                let others = (0..masses.len()).filter(|&other| other != arm);
                *chance += masses[arm][step]
                    * others.map(|other| below[other] + masses[other][step] / 2.0).product::<f64>();
            }
            below.iter_mut().zip(&masses).for_each(|(below, masses)| *below += masses[step]);
        }
        chances
    }
}
