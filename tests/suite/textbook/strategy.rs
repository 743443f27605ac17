//! Every strategy as a textbook would write it, with nothing cached and no code from the engine.

use super::families::{Evidence, kl};
use super::trial::Environment;
use super::{HORIZON, Keys, beta, normal};
use rand::RngExt;
use regret::Stream;
use statrs::distribution::{Beta, ContinuousCDF};

/// Its mean is of gains, which are costs turned round where lower is better.
#[derive(Clone, Copy, Default)]
struct Arm {
    n: f64,
    mean: f64,
    variance: f64,
    payments: f64,
}

pub struct Strategy<'a> {
    keys: Keys<'a>,
    environment: Environment<'a>,
    family: &'a str,
    is_lower_better: bool,
    is_in_order: bool,
    /// The largest sd among the arms, and the unit of the defaults.
    sd: f64,
    unit: f64,
    /// Each arm and gain learnt, in order.
    history: Vec<(usize, f64)>,
    preferences: Vec<f64>,
    present: Vec<usize>,
    pub committed: Option<usize>,
}

impl<'a> Strategy<'a> {
    pub fn new(keys: Keys<'a>, environment: Environment<'a>, arms: usize, is_in_order: bool) -> Self {
        let sd = environment.largest_sd();
        Self {
            keys,
            environment,
            family: Some(keys.text("family"))
                .filter(|family| !family.is_empty())
                .unwrap_or(environment.default_family()),
            is_lower_better: environment.keys.text("better") == "lower",
            is_in_order,
            sd: keys.number("sd", sd),
            unit: if environment.has_unit_rewards() { 1.0 } else { sd },
            history: Vec::new(),
            preferences: vec![0.0; arms],
            present: (0..arms).collect(),
            committed: None,
        }
    }

    /// It turns a gain back into a reward too.
    pub fn gain(&self, reward: f64) -> f64 {
        if self.is_lower_better { f64::from(self.environment.has_unit_rewards()) - reward } else { reward }
    }

    pub fn set_present(&mut self, present: Vec<usize>, rng: &mut Stream) {
        self.present = present;
        if self.committed.is_some_and(|arm| !self.present.contains(&arm)) {
            self.commit(rng);
        }
    }

    /// Worked out afresh from the whole history.
    fn arms(&self) -> Vec<Arm> {
        let window = self.keys.number("window", f64::MAX) as usize;
        let recent = &self.history[self.history.len().saturating_sub(window)..];
        let (discount, step) = (self.keys.number("discount", 1.0), self.keys.number("step_size", 0.0));
        let (initial, zero) = (self.gain(self.keys.number("initial", self.gain(0.0))), self.gain(0.0));
        let arm = |arm: usize| {
            let own = || recent.iter().rev().enumerate().filter(move |(_, pull)| pull.0 == arm);
            let total = |f: &dyn Fn(f64) -> f64| {
                own().map(|(age, pull)| discount.powi(age as i32) * f(pull.1)).sum::<f64>()
            };
            let n = total(&|_| 1.0);
            let mean = if n > 0.0 { total(&|x| x) / n } else { initial };
            let variance = total(&|x| (x - mean).powi(2)) / n;
            let stepped = || own().rev().fold(initial, |mean, (_, pull)| mean + step * (pull.1 - mean));
            Arm {
                n,
                mean: if step > 0.0 { stepped() } else { mean },
                variance,
                payments: total(&|x| f64::from(x != zero)),
            }
        };
        (0..self.preferences.len()).map(arm).collect()
    }

    fn known_means(&self) -> Vec<f64> {
        self.arms().iter().map(|arm| if arm.n > 0.0 { arm.mean } else { f64::MIN }).collect()
    }

    /// Each arm's remembered mean, where the pick goes by that.
    pub fn remembered(&self, loses_rewards: bool) -> Option<Vec<f64>> {
        let forgets = ["window", "discount", "step_size"].iter().any(|key| self.keys.0.contains_key(*key));
        (forgets || loses_rewards).then(|| self.known_means())
    }

    pub fn has_tried_every_arm(&self) -> bool {
        self.present.iter().all(|&arm| self.history.iter().any(|pull| pull.0 == arm))
    }

    /// Among the arms present.
    pub fn best(&self, scores: &[f64], tolerance: f64, rng: &mut Stream) -> usize {
        let top = self.present.iter().map(|&arm| scores[arm]).fold(f64::MIN, f64::max);
        let is_tied =
            |arm: &usize| scores[*arm] == top || scores[*arm] >= top - tolerance * top.abs().max(1.0);
        let tied: Vec<usize> = self.present.iter().copied().filter(is_tied).collect();
        tied[if self.keys.text("ties") == "first" { 0 } else { rng.random_range(0..tied.len()) }]
    }

    /// 0 for an arm that is absent.
    fn softmax(&self, preferences: &[f64], spread: f64) -> Vec<f64> {
        let top = self.present.iter().map(|&arm| preferences[arm]).fold(f64::MIN, f64::max);
        let total: f64 = self.present.iter().map(|&arm| (preferences[arm] - top).exp()).sum();
        let chance = |arm: usize| {
            (1.0 - spread) * (preferences[arm] - top).exp() / total + spread / self.present.len() as f64
        };
        (0..preferences.len())
            .map(|arm| if self.present.contains(&arm) { chance(arm) } else { 0.0 })
            .collect()
    }

    fn chances(&self) -> Vec<f64> {
        self.softmax(&self.preferences, self.keys.number("gamma", 0.0))
    }

    fn any(&self, rng: &mut Stream) -> usize {
        self.present[rng.random_range(0..self.present.len())]
    }

    fn has_family(&self, family: &str) -> bool {
        ["thompson", "bayes-ucb"].contains(&self.keys.text("kind")) && self.family == family
    }

    /// The arm, and its chance under `exp3`.
    pub fn choose(&mut self, pulls: &[f64], rng: &mut Stream) -> (usize, f64) {
        if self.committed.is_none()
            && self.history.len() as f64 >= self.keys.number("explore_rounds", f64::MAX)
        {
            self.commit(rng);
        }
        let (arms, kind) = (self.arms(), self.keys.text("kind"));
        let cold = ["gradient", "exp3", "explore-then-commit", "uniform", "fixed"];
        let is_cold = cold.contains(&kind) || self.has_family("bernoulli") || self.has_family("revenue");
        let is_short = self.is_short(self.keys.number("warm_up", f64::from(!is_cold)));
        let arm = if self.present.iter().any(|&arm| is_short[arm]) {
            let score = |(&short, pulls): (&bool, &f64)| if short { -pulls } else { f64::MIN };
            self.best(&is_short.iter().zip(pulls).map(score).collect::<Vec<_>>(), 0.0, rng)
        } else if kind == "explore-then-commit" && self.committed.is_none() {
            *self.present.iter().min_by_key(|&&arm| pulls[arm] as u64).unwrap()
        } else if rng.random_bool(self.keys.number("min_share", 0.0) * self.present.len() as f64) {
            self.any(rng)
        } else if self.has_family("student") && self.evidence(&arms, 0).pooled_variance <= 0.0 {
            self.present[pulls.iter().sum::<f64>() as usize % self.present.len()]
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

    fn evidence(&self, arms: &[Arm], arm: usize) -> Evidence<'a> {
        let total = |part: &dyn Fn(Arm) -> f64| self.present.iter().map(|&arm| part(arms[arm])).sum::<f64>();
        let ratio = |above: f64, below: f64, empty| if below > 0.0 { above / below } else { empty };
        let squares = total(&|arm| if arm.n > 1.0 { arm.n * arm.variance } else { 0.0 });
        let Arm { n, mean, variance, payments } = arms[arm];
        let is_floored =
            self.is_lower_better && (self.has_family("poisson") || self.has_family("exponential"));
        Evidence {
            family: self.family,
            n: if is_floored { n.max(1.0) } else { n },
            mean: self.gain(mean),
            variance,
            payments,
            price: self.environment.price(arm),
            sd: self.sd,
            pooled_amount: ratio(total(&|arm| arm.n * self.gain(arm.mean)), total(&|arm| arm.payments), 1.0),
            pooled_variance: ratio(squares, total(&|arm| (arm.n - 1.0).max(0.0)), 0.0),
        }
    }

    /// The shapes of a Beta posterior of the gain.
    fn shapes(&self, arm: usize, Arm { n, mean, .. }: Arm) -> (f64, f64) {
        let priors = self.keys.0.get("priors").map(|pairs| [0, 1].map(|at| super::number(&pairs[arm][at])));
        let [a, b] =
            priors.unwrap_or([self.keys.number("prior_alpha", 1.0), self.keys.number("prior_beta", 1.0)]);
        let (a, b) = if self.is_lower_better { (b, a) } else { (a, b) };
        (a + n * mean, b + n * (1.0 - mean))
    }

    fn rule(&self, arms: &[Arm], rng: &mut Stream) -> usize {
        let (number, kind) = (|key, default| self.keys.number(key, default), self.keys.text("kind"));
        let (t, count) = (arms.iter().map(|arm| arm.n).sum::<f64>(), arms.len());
        let (log, best) =
            (t.max(1.0).ln(), self.present.iter().map(|&arm| arms[arm].mean).fold(f64::MIN, f64::max));
        let epsilon = number("epsilon", 0.1).min(number("decay", f64::INFINITY) / t.abs());
        let chances = match kind {
            "fixed" => return number("arm", 0.0) as usize,
            "explore-then-commit" => return self.committed.unwrap(),
            "uniform" => return self.any(rng),
            "epsilon-greedy" if rng.random_bool(epsilon) => return self.any(rng),
            "softmax" => self.softmax(
                &Vec::from_iter(arms.iter().map(|arm| arm.mean / number("temperature", 0.1 * self.unit))),
                0.0,
            ),
            "gradient" | "exp3" => self.chances(),
            _ => Vec::new(),
        };
        if !chances.is_empty() {
            return rng.sample(rand::distr::weighted::WeightedIndex::new(chances).unwrap());
        }
        let score = |(arm, &stats @ Arm { n, mean, variance, .. }): (usize, &Arm)| {
            let ((a, b), tail) = (self.shapes(arm, stats), 1.0 / (t + 1.0));
            let (is_bernoulli, evidence) = (self.family == "bernoulli", || self.evidence(arms, arm));
            match kind {
                _ if !self.present.contains(&arm) => f64::MIN,
                "bayes-ucb" if t == 0.0 => 0.0,
                "thompson" if is_bernoulli => beta(rng, a, b),
                "bayes-ucb" if is_bernoulli => Beta::new(a, b).unwrap().inverse_cdf(1.0 - tail),
                "epsilon-greedy" => mean,
                "gaussian-thompson" if n > 0.0 || self.keys.0.contains_key("prior_sd") => {
                    let (prior, data) = (number("prior_sd", f64::INFINITY).powi(-2), n / self.sd.powi(2));
                    (prior * self.gain(number("prior_mean", 0.0)) + data * mean) / (prior + data)
                        + normal(rng) / (prior + data).sqrt()
                }
                _ if n == 0.0 && !self.has_family("revenue") => f64::INFINITY,
                "thompson" => self.gain(evidence().draw(rng)),
                "bayes-ucb" => {
                    self.gain(evidence().quantile(if self.is_lower_better { tail } else { 1.0 - tail }))
                }
                "kl-ucb" => {
                    let ends = match self.family {
                        "bernoulli" => [1.0, 0.0],
                        "gaussian" => [1e4, -1e4],
                        _ => [1e4, 0.0],
                    };
                    let room = log + number("c", 0.0) * log.max(1.0).ln();
                    self.gain(evidence().bound(room, ends[usize::from(self.is_lower_better)]))
                }
                "ucb1" => mean + (number("c", 2.0 * self.unit.powi(2)) * log / n).sqrt(),
                "ucb-tuned" => mean + (log / n * (variance + (2.0 * log / n).sqrt()).min(0.25)).sqrt(),
                "moss" => {
                    mean + (number("c", self.unit.powi(2))
                        * (HORIZON as f64 / (count as f64 * n)).ln().max(0.0)
                        / n)
                        .sqrt()
                }
                "imed" => -(n * kl(self.family, self.gain(mean), self.gain(best), self.sd) + n.ln()),
                _ => panic!("no textbook rule for {kind}"),
            }
        };
        let scores: Vec<f64> = arms.iter().enumerate().map(score).collect();
        self.best(&scores, if kind == "imed" { 1e-6 } else { 1e-14 }, rng)
    }

    fn as_learnt(&self, reward: f64, rng: &mut Stream) -> f64 {
        if self.has_family("bernoulli") {
            f64::from(rng.random_bool(self.gain(reward)))
        } else {
            self.gain(reward)
        }
    }

    fn commit(&mut self, rng: &mut Stream) {
        self.committed = Some(self.best(&self.known_means(), 1e-14, rng));
    }

    fn reinforce(&mut self, arm: usize, gain: f64, chance: f64) {
        if self.keys.text("kind") == "exp3" {
            self.preferences[arm] +=
                self.keys.number("gamma", 0.0) * gain / (self.present.len() as f64 * chance);
        }
    }

    /// The pull of this round was learnt as a 0.
    pub fn correct(&mut self, round: usize, reward: f64, chance: f64, rng: &mut Stream) {
        self.history[round - 1].1 = self.as_learnt(reward, rng);
        self.reinforce(self.history[round - 1].0, reward, chance);
    }

    pub fn learn(&mut self, arm: usize, reward: f64, chance: f64, rng: &mut Stream) {
        let gain = self.as_learnt(reward, rng);
        self.history.push((arm, gain));
        self.reinforce(arm, gain, chance);
        let learnt = self.history.len() as f64;
        if self.keys.text("kind") == "gradient" {
            let has_baseline = self.keys.0.get("baseline").is_none_or(|flag| flag.as_bool().unwrap());
            let baseline =
                f64::from(has_baseline) * self.history.iter().map(|pull| pull.1).sum::<f64>() / learnt;
            for (other, p) in self.chances().into_iter().enumerate() {
                self.preferences[other] +=
                    self.keys.number("rate", 0.1) * (gain - baseline) * (f64::from(other == arm) - p);
            }
        } else if self.is_in_order && learnt == self.keys.number("explore_rounds", 0.0) {
            self.commit(rng);
        }
    }

    /// The chance that each arm present is best, given what is remembered, by the midpoint rule.
    pub fn chances_of_being_best(&self) -> Vec<f64> {
        const STEPS: usize = 400;
        let arms = self.arms();
        let masses = |&arm: &usize| {
            let (a, b) = self.shapes(arm, arms[arm]);
            let density = |step| {
                ((step as f64 + 0.5) / STEPS as f64).powf(a - 1.0)
                    * ((STEPS as f64 - step as f64 - 0.5) / STEPS as f64).powf(b - 1.0)
            };
            let total: f64 = (0..STEPS).map(density).sum();
            (0..STEPS).map(|step| density(step) / total).collect::<Vec<f64>>()
        };
        let masses: Vec<_> = self.present.iter().map(masses).collect();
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
