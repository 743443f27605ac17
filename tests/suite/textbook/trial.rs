//! One trial as a textbook would play it, a round at a time.

use super::strategy::Strategy;
use super::{HORIZON, Keys, beta, normal, number};
use rand::RngExt;
use rand_distr::{Exp1, Geometric, LogNormal, Poisson};
use regret::Stream;
use toml::Value;

/// An environment's keys, and each arm's rewards if it is a log.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub keys: Keys<'a>,
    pub paid: &'a [Vec<f64>],
}

struct Pull {
    round: usize,
    arrives: usize,
    arm: usize,
    reward: f64,
    chance: f64,
}

fn draw_means(arms: &Value, rng: &mut Stream) -> Vec<f64> {
    let mean = |arm: &Value| {
        let pair = |key| arm.get(key).map(|pair| (number(&pair[0]), number(&pair[1])));
        match (pair("uniform"), pair("beta"), pair("normal")) {
            (Some((low, high)), ..) => rng.random_range(low..high),
            (_, Some((a, b)), _) => beta(rng, a, b),
            (.., Some((mean, sd))) => mean + sd * normal(rng),
            _ => number(arm.get("mean").or(arm.get("rate")).unwrap_or(arm)),
        }
    };
    arms.as_array().unwrap().iter().map(mean).collect()
}

impl<'a> Environment<'a> {
    fn kind(self) -> &'a str {
        self.keys.text("kind")
    }

    fn of_arm(self, arm: usize, key: &str, default: f64) -> f64 {
        self.keys
            .0
            .get("arms")
            .and_then(|arms| arms[arm].get(key))
            .map_or(self.keys.number(key, default), number)
    }

    pub fn has_unit_rewards(self) -> bool {
        ["", "log"].contains(&self.kind())
            && self.paid.iter().flatten().all(|reward| (0.0..=1.0).contains(reward))
    }

    pub fn default_family(self) -> &'a str {
        let rewards = || self.paid.iter().flatten();
        let is_mostly_zero = 2 * rewards().filter(|&&reward| reward == 0.0).count() > rewards().count();
        match self.kind() {
            _ if self.has_unit_rewards() => "bernoulli",
            "log" if is_mostly_zero && rewards().all(|&reward| reward >= 0.0) => "revenue",
            "log" => "student",
            kind => kind,
        }
    }

    pub fn price(self, arm: usize) -> Option<f64> {
        (self.kind() == "revenue" && self.of_arm(arm, "value_sd", 0.0) == 0.0)
            .then(|| self.of_arm(arm, "value", 1.0))
    }

    /// For Gaussian and Bernoulli arms. On others, the tests give every key that would follow it.
    pub fn largest_sd(self) -> f64 {
        let arms = self.keys.0.get("arms").and_then(Value::as_array).into_iter().flatten();
        let moves = ["changes", "drift", "mean_at"].iter().any(|key| self.keys.0.contains_key(*key));
        let of_bernoulli = |arm: &Value| {
            if moves || arm.is_table() { 0.5 } else { (number(arm) * (1.0 - number(arm))).sqrt() }
        };
        match self.kind() {
            "gaussian" => self.keys.number("sd", 1.0),
            "" => arms.map(of_bernoulli).fold(0.0, f64::max),
            _ => f64::NAN,
        }
    }

    fn is_present(self, arm: usize, round: usize) -> bool {
        self.of_arm(arm, "joins", 0.0) < round as f64 && round as f64 <= self.of_arm(arm, "leaves", f64::MAX)
    }

    /// The expressions that the tests use, written out.
    fn mean_at(self, mean: f64, arm: usize, round: usize) -> f64 {
        let day = (round - 1) / self.keys.number("rounds_per_day", 1.0) as usize;
        match self.keys.text("mean_at") {
            "" => mean,
            super::WEEKLY => mean * if arm == 0 { 1.0 } else { [1.0, 0.2, 0.7][day % 3] },
            super::WAVE => {
                mean * (0.6 + 0.4 * (std::f64::consts::PI * round as f64 / 20.0 + arm as f64).sin())
            }
            super::FADING => mean * (-(round as f64 - self.of_arm(arm, "joins", 0.0)) / 30.0).exp(),
            other => panic!("no textbook form of {other}"),
        }
    }

    /// `mean` is a rate for revenue.
    fn pay(self, arm: usize, mean: f64, rng: &mut Stream) -> f64 {
        match self.kind() {
            "log" => self.paid[arm][rng.random_range(0..self.paid[arm].len())],
            "gaussian" => mean + self.keys.number("sd", 1.0) * normal(rng),
            "poisson" => rng.sample(Poisson::new(mean).unwrap()),
            "exponential" => mean * rng.sample::<f64, _>(Exp1),
            "revenue" if rng.random_bool(mean) => self.price(arm).unwrap_or_else(|| {
                let (value, sd) = (self.of_arm(arm, "value", 1.0), self.of_arm(arm, "value_sd", 0.0));
                rng.sample(LogNormal::from_mean_cv(value, sd / value).unwrap())
            }),
            "revenue" => 0.0,
            _ => f64::from(rng.random_bool(mean)),
        }
    }

    fn delay(self, rng: &mut Stream) -> usize {
        let Some(delay) = self.keys.0.get("delay") else { return 0 };
        let Some(mean) = delay.get("mean").map(number) else { return number(delay) as usize };
        let drawn = rng.sample(Geometric::new(1.0 / (1.0 + mean)).unwrap()) as usize;
        if drawn as f64 > delay.get("max").map_or(f64::MAX, number) { 2 * HORIZON } else { drawn }
    }

    fn move_means(self, means: &mut Vec<f64>, round: usize, rng: &mut Stream) {
        let changes = self.keys.0.get("changes").and_then(Value::as_array).into_iter().flatten();
        for change in changes.filter(|change| number(&change["after"]) == round as f64) {
            *means = draw_means(&change["arms"], rng);
        }
        let most = if ["", "revenue"].contains(&self.kind()) { 1.0 } else { f64::MAX };
        for mean in means.iter_mut().filter(|_| self.keys.0.contains_key("drift")) {
            *mean += self.keys.number("drift", 0.0) * normal(rng);
            while self.kind() != "gaussian" && !(0.0..=most).contains(mean) {
                *mean = if *mean < 0.0 { -*mean } else { 2.0 - *mean };
            }
        }
    }
}

/// A trial's values for [`super::COLUMNS`].
pub fn play(environment: Environment, keys: Keys, rng: &mut Stream) -> [f64; 5] {
    let logged =
        || environment.paid.iter().map(|paid| paid.iter().sum::<f64>() / paid.len() as f64).collect();
    let mut given: Vec<f64> =
        environment.keys.0.get("arms").map_or_else(logged, |arms| draw_means(arms, rng));
    let (arms, batch) = (given.len(), environment.keys.number("batch", 1.0) as usize);
    let counts_pending =
        environment.keys.text("pending") == "zero" && environment.keys.0.contains_key("delay");
    let is_in_order =
        !counts_pending && environment.keys.0.get("delay").is_none_or(|delay| !delay.is_table());
    let (mut strategy, mut uncounted, mut pending) =
        (Strategy::new(keys, environment, arms, is_in_order), Vec::new(), Vec::new());
    let (mut pulls, mut sums) = (vec![0.0; arms], vec![0.0; arms]);
    let (mut regret, mut optimal, mut stop) = (0.0, 0.0, None::<(usize, usize)>);
    for round in 1..=HORIZON {
        let present: Vec<usize> = (0..arms).filter(|&arm| environment.is_present(arm, round)).collect();
        stop.take_if(|(_, arm)| !present.contains(arm));
        strategy.set_present(present.clone(), rng);
        let (arm, chance) = stop.map_or_else(|| strategy.choose(&pulls, rng), |(_, arm)| (arm, 1.0));
        let mean = |arm: usize| environment.mean_at(given[arm], arm, round);
        let worth = |arm: usize| strategy.gain(mean(arm) * environment.of_arm(arm, "value", 1.0));
        let gap = present.iter().map(|&arm| worth(arm)).fold(f64::MIN, f64::max) - worth(arm);
        let reward = environment.pay(arm, mean(arm), rng);
        (regret, optimal) = (regret + gap, optimal + f64::from(gap == 0.0));
        (pulls[arm], sums[arm]) = (pulls[arm] + 1.0, sums[arm] + reward);
        uncounted.extend(counts_pending.then_some(arm));
        pending.push(Pull { round, arrives: round + environment.delay(rng), arm, reward, chance });
        if round % batch == 0 {
            uncounted.drain(..).for_each(|arm| strategy.learn(arm, 0.0, 1.0, rng));
            for Pull { round, arm, reward, chance, .. } in
                pending.extract_if(.., |pull| pull.arrives <= round)
            {
                if counts_pending {
                    strategy.correct(round, reward, chance, rng)
                } else {
                    strategy.learn(arm, reward, chance, rng)
                }
            }
        }
        let is_look = round % keys.number("stop_every", batch as f64) as usize == 0
            && round as f64 >= keys.number("stop_after", 0.0);
        let have_all_joined = (0..arms).all(|arm| environment.of_arm(arm, "joins", 0.0) < round as f64);
        if stop.is_none()
            && keys.0.contains_key("stop_at")
            && is_look
            && have_all_joined
            && strategy.has_tried_every_arm()
        {
            let chances = strategy.chances_of_being_best();
            stop = chances
                .iter()
                .position(|&chance| chance >= keys.number("stop_at", 1.0))
                .map(|place| (round, present[place]));
        }
        environment.move_means(&mut given, round, rng);
    }
    let observed =
        pulls.iter().zip(&sums).map(|(&n, sum)| if n > 0.0 { strategy.gain(sum / n) } else { f64::MIN });
    let loses_rewards = environment.keys.0.get("delay").is_some_and(|delay| delay.get("max").is_some());
    let known = strategy.remembered(loses_rewards).unwrap_or_else(|| observed.collect());
    let pick =
        stop.map(|stop| stop.1).or(strategy.committed).unwrap_or_else(|| strategy.best(&known, 1e-14, rng));
    [regret, sums.iter().sum(), optimal, pick as f64, stop.map_or(0, |stop| stop.0) as f64]
}
