//! Every strategy as a textbook would write it, with nothing cached and no code from the engine.

mod best_arm;
mod papers;

use super::families::{Evidence, beta_quantile, kl};
use super::posteriors::Posteriors;
use super::trial::Environment;
use super::{HORIZON, Keys, beta, normal};
use best_arm::Phase;
use rand::RngExt;
use regret::Stream;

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
    /// The arms that it chooses among, and those with a fixed share.
    present: Vec<usize>,
    fixed: Vec<(usize, f64)>,
    /// Thompson's chances, and the number of rewards that they are from.
    chances_of_being_best: (usize, Vec<f64>),
    challenger: Option<usize>,
    phase: Phase,
    memory: papers::Memory,
    since_restart: usize,
    pub committed: Option<usize>,
}

impl<'a> Strategy<'a> {
    pub fn new(keys: Keys<'a>, environment: Environment<'a>, arms: usize, is_in_order: bool) -> Self {
        let (sd, mut phase) = (environment.largest_sd(), Phase::default());
        if ["successive-rejects", "sequential-halving"].contains(&keys.text("kind")) {
            phase.left.extend(0..arms);
        }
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
            fixed: Vec::new(),
            chances_of_being_best: (usize::MAX, Vec::new()),
            challenger: None,
            memory: papers::Memory::default(),
            since_restart: 0,
            phase,
            committed: None,
        }
    }

    /// It turns a gain back into a reward too.
    pub fn gain(&self, reward: f64) -> f64 {
        if self.is_lower_better { f64::from(self.environment.has_unit_rewards()) - reward } else { reward }
    }

    fn shares(&self) -> impl Iterator<Item = (usize, f64)> + use<'a> {
        let shares = self.keys.get("shares").into_iter().flat_map(|shares| shares.as_table().unwrap());
        shares.map(|(arm, share)| (arm.parse().unwrap(), super::number(share)))
    }

    pub fn set_present(&mut self, mut present: Vec<usize>, rng: &mut Stream) {
        self.fixed = self.shares().filter(|(arm, _)| present.contains(arm)).collect();
        present.retain(|arm| self.fixed.iter().all(|fixed| fixed.0 != *arm));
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
        let weighted =
            || recent.iter().rev().zip(std::iter::successors(Some(1.0), |weight| Some(weight * discount)));
        let mut arms = vec![Arm::default(); self.preferences.len()];
        for (&(arm, gain), weight) in weighted() {
            let Arm { n, mean: sum, payments, .. } = &mut arms[arm];
            (*n, *sum, *payments) =
                (*n + weight, *sum + weight * gain, *payments + weight * f64::from(gain != zero));
        }
        arms.iter_mut().for_each(|arm| arm.mean = if arm.n > 0.0 { arm.mean / arm.n } else { initial });
        for (&(arm, gain), weight) in weighted() {
            arms[arm].variance += weight * (gain - arms[arm].mean).powi(2);
        }
        arms.iter_mut().for_each(|arm| arm.variance /= arm.n);
        if step > 0.0 {
            arms.iter_mut().for_each(|arm| arm.mean = initial);
            recent.iter().for_each(|&(arm, gain)| arms[arm].mean += step * (gain - arms[arm].mean));
        }
        arms
    }

    fn known_means(&self) -> Vec<f64> {
        self.arms().iter().map(|arm| if arm.n > 0.0 { arm.mean } else { f64::MIN }).collect()
    }

    /// Each arm's remembered mean, where the pick goes by that.
    pub fn remembered(&self, loses_rewards: bool) -> Option<Vec<f64>> {
        (self.forgets() || loses_rewards).then(|| self.known_means())
    }

    fn forgets(&self) -> bool {
        ["window", "discount", "step_size", "restart"].iter().any(|key| self.keys.has(key))
    }

    /// Where it forgets, a look goes by these.
    pub fn remembered_shapes(&self, arm: usize) -> Option<(f64, f64)> {
        self.forgets().then(|| self.arms()[arm]).map(|Arm { n, mean, .. }| self.shapes(arm, n, mean))
    }

    /// Among the arms present.
    pub fn best(&self, scores: &[f64], tolerance: f64, rng: &mut Stream) -> usize {
        self.best_of(&self.present, |arm| scores[arm], tolerance, rng)
    }

    pub fn best_of(
        &self,
        arms: &[usize],
        score: impl Fn(usize) -> f64,
        tolerance: f64,
        rng: &mut Stream,
    ) -> usize {
        let scores: Vec<f64> = arms.iter().map(|&arm| score(arm)).collect();
        let top = scores.iter().copied().fold(f64::MIN, f64::max);
        let is_tied =
            |&place: &usize| scores[place] == top || scores[place] >= top - tolerance * top.abs().max(1.0);
        let tied: Vec<usize> = (0..arms.len()).filter(is_tied).collect();
        arms[tied[if self.keys.text("ties") == "first" { 0 } else { rng.random_range(0..tied.len()) }]]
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
        if self.keys.text("kind") == "tsallis-inf" {
            return self.tsallis_chances();
        }
        self.softmax(&self.preferences, self.keys.number("gamma", 0.0))
    }

    fn any(&self, rng: &mut Stream) -> usize {
        self.present[rng.random_range(0..self.present.len())]
    }

    fn has_family(&self, family: &str) -> bool {
        ["thompson", "bayes-ucb", "ids", "gittins"].contains(&self.keys.text("kind")) && self.family == family
    }

    /// The arm, and its chance under `exp3`.
    pub fn choose(&mut self, pulls: &[f64], rng: &mut Stream) -> (usize, f64) {
        if self.committed.is_none()
            && self.history.len() as f64 >= self.keys.number("explore_rounds", f64::MAX)
        {
            self.commit(rng);
        }
        let total =
            if self.present.is_empty() { self.fixed.iter().map(|(_, share)| share).sum() } else { 1.0 };
        let mut left = total * rng.random::<f64>();
        if let Some(&(arm, _)) = self.fixed.iter().find(|(_, share)| (left -= share, left < 0.0).1) {
            return (arm, 1.0);
        }
        let (arms, kind) = (self.arms(), self.keys.text("kind"));
        let floor =
            self.keys.number("min_share", 0.0) / (1.0 - self.shares().map(|(_, share)| share).sum::<f64>());
        let cold = ["gradient", "exp3", "tsallis-inf", "npts", "explore-then-commit", "uniform", "fixed"];
        let is_cold = cold.contains(&kind)
            || !self.phase.left.is_empty()
            || self.has_family("bernoulli")
            || self.has_family("revenue");
        let is_short = self.is_short(self.keys.number("warm_up", f64::from(!is_cold)));
        let watched = self.watched_arm(rng);
        let arm = if self.present.iter().any(|&arm| is_short[arm]) {
            let weight = f64::from(!self.keys.has("shares"));
            let score = |(&short, pulls): (&bool, &f64)| if short { -weight * pulls } else { f64::MIN };
            self.best(&is_short.iter().zip(pulls).map(score).collect::<Vec<_>>(), 0.0, rng)
        } else if let Some(arm) = watched {
            arm
        } else if kind == "explore-then-commit" && self.committed.is_none() {
            *self.present.iter().min_by_key(|&&arm| pulls[arm] as u64).unwrap()
        } else if !self.phase.left.is_empty() {
            self.in_phase(pulls.iter().sum::<f64>() as usize + 1)
        } else if self.keys.has("soften") {
            self.softened(&arms, floor, rng)
        } else if floor > 0.0 && rng.random_bool(floor * self.present.len() as f64) {
            self.any(rng)
        } else if self.has_family("student") && self.evidence(&arms, 0).pooled_variance <= 0.0 {
            self.present[pulls.iter().sum::<f64>() as usize % self.present.len()]
        } else {
            match kind {
                "top-two" => self.top_two(&arms, rng),
                "lucb" => self.lucb(&arms, rng),
                "rb-sda" => self.duel(rng),
                "track-and-stop" => self.track(&arms, pulls, rng),
                _ => self.rule(&arms, rng),
            }
        };
        (arm, if ["exp3", "tsallis-inf"].contains(&kind) { self.chances()[arm] } else { 1.0 })
    }

    /// Thompson sampling on rates, whose shares are then clipped at the `floor`.
    fn softened(&mut self, arms: &[Arm], floor: f64, rng: &mut Stream) -> usize {
        let t = self.history.len();
        if self.chances_of_being_best.0 != t {
            let shapes =
                Vec::from_iter(self.present.iter().map(|&arm| self.shapes(arm, arms[arm].n, arms[arm].mean)));
            self.chances_of_being_best = (t, Posteriors::of_betas(&shapes).chances());
        }
        let power =
            self.keys.get("soften").filter(|power| !power.is_str()).map_or(t as f64 / 20.0, super::number);
        let weights =
            Vec::from_iter(self.chances_of_being_best.1.iter().map(|chance| chance.max(1e-9).powf(power)));
        // The scale at which the clipped shares add up to 1.
        let clipped = |scale: f64| weights.iter().map(move |weight| (scale * weight).max(floor));
        let halve = |(low, high): (f64, f64), _| {
            let middle = low.midpoint(high);
            if clipped(middle).sum::<f64>() > 1.0 { (low, middle) } else { (middle, high) }
        };
        let scale = (0..20).fold((0.0, 1.0 / weights.iter().sum::<f64>()), halve).1;
        self.present[rng.sample(rand::distr::weighted::WeightedIndex::new(clipped(scale)).unwrap())]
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
    pub fn shapes(&self, arm: usize, n: f64, mean: f64) -> (f64, f64) {
        let priors = self.keys.get("priors").map(|pairs| [0, 1].map(|at| super::number(&pairs[arm][at])));
        let [a, b] =
            priors.unwrap_or([self.keys.number("prior_alpha", 1.0), self.keys.number("prior_beta", 1.0)]);
        let (a, b) = if self.is_lower_better { (b, a) } else { (a, b) };
        (a + n * mean, b + n * (1.0 - mean))
    }

    fn rule(&self, arms: &[Arm], rng: &mut Stream) -> usize {
        let (number, kind) = (|key, default| self.keys.number(key, default), self.keys.text("kind"));
        let t = arms.iter().map(|arm| arm.n).sum::<f64>();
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
            _ => self.paper_chances(arms),
        };
        if !chances.is_empty() {
            return rng.sample(rand::distr::weighted::WeightedIndex::new(chances).unwrap());
        }
        self.highest_score(kind, arms, rng)
    }

    fn highest_score(&self, kind: &str, arms: &[Arm], rng: &mut Stream) -> usize {
        let number = |key, default| self.keys.number(key, default);
        let (t, count) = (arms.iter().map(|arm| arm.n).sum::<f64>(), arms.len());
        let (log, best) =
            (t.max(1.0).ln(), self.present.iter().map(|&arm| arms[arm].mean).fold(f64::MIN, f64::max));
        let score = |(arm, &Arm { n, mean, variance, .. }): (usize, &Arm)| {
            let ((a, b), tail) = (self.shapes(arm, n, mean), 1.0 / (t + 1.0));
            let (is_bernoulli, evidence) = (self.family == "bernoulli", || self.evidence(arms, arm));
            match kind {
                _ if !self.present.contains(&arm) => f64::MIN,
                _ if let Some(score) = self.paper_score(arm, arms, rng) => score,
                "bayes-ucb" if t == 0.0 => 0.0,
                "thompson" if is_bernoulli => beta(rng, a, b),
                "bayes-ucb" if is_bernoulli => beta_quantile(a, b, 1.0 - tail),
                "epsilon-greedy" => mean,
                "gaussian-thompson" if n > 0.0 || self.keys.has("prior_sd") => {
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
        if self.has_family("bernoulli") && self.environment.kind() == "log" {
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
        if self.keys.text("kind") == "tsallis-inf" {
            self.add_loss(arm, gain, chance);
        }
        self.history.push((arm, gain));
        let total = self.keys.has("mix").then(|| self.preferences.iter().map(|log| log.exp()).sum());
        self.reinforce(arm, gain, chance);
        total.into_iter().for_each(|total| self.mix(total));
        if self.keys.has("restart") && self.sees_change(arm) {
            return self.restart(&[arm]);
        }
        let learnt = self.history.len() as f64;
        if self.keys.text("kind") == "gradient" {
            let has_baseline = self.keys.get("baseline").is_none_or(|flag| flag.as_bool().unwrap());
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
}
