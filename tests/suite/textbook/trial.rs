//! One trial as a textbook would play it, a round at a time.

use super::looks::{Looks, Stop};
use super::strategy::Strategy;
use super::{COLUMNS, HORIZON, Keys, beta, normal, number, outcome_number};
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

#[derive(Clone, Copy)]
pub struct Pull {
    pub round: usize,
    pub arrives: usize,
    pub arm: usize,
    pub reward: f64,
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
    pub fn control(self) -> Option<usize> {
        self.keys.get("control").map(|arm| number(arm) as usize)
    }

    pub fn counts_pending(self) -> bool {
        self.keys.text("pending") == "zero" && self.keys.has("delay")
    }

    /// The delay, or the least that 95% of random ones are within.
    pub fn usual_delay(self) -> f64 {
        let Some(delay) = self.keys.get("delay").filter(|delay| delay.is_table()) else {
            return self.keys.number("delay", 0.0);
        };
        let survival = number(&delay["mean"]) / (1.0 + number(&delay["mean"]));
        f64::from((0..).find(|rounds| survival.powi(rounds + 1) <= 0.05).unwrap())
            .min(delay.get("max").map_or(f64::MAX, number))
    }

    pub fn kind(self) -> &'a str {
        self.keys.text("kind")
    }

    pub fn of_arm(self, arm: usize, key: &str, default: f64) -> f64 {
        let own = self.keys.get("arms").and_then(|arms| Keys(arms[arm].as_table()?).get(key));
        own.or_else(|| self.keys.get(key)).map_or(default, number)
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
        let arms = self.keys.get("arms").and_then(Value::as_array).into_iter().flatten();
        let moves = ["changes", "drift", "mean_at"].iter().any(|key| self.keys.has(key));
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
        let Some(delay) = self.keys.get("delay") else { return 0 };
        let Some(mean) = delay.get("mean").map(number) else { return number(delay) as usize };
        let drawn = rng.sample(Geometric::new(1.0 / (1.0 + mean)).unwrap()) as usize;
        if drawn as f64 > delay.get("max").map_or(f64::MAX, number) { 1000 * HORIZON } else { drawn }
    }

    fn move_means(self, means: &mut Vec<f64>, round: usize, rng: &mut Stream) {
        let changes = self.keys.get("changes").and_then(Value::as_array).into_iter().flatten();
        for change in changes.filter(|change| number(&change["after"]) == round as f64) {
            *means = draw_means(&change["arms"], rng);
        }
        let most = if ["", "revenue"].contains(&self.kind()) { 1.0 } else { f64::MAX };
        for mean in means.iter_mut().filter(|_| self.keys.has("drift")) {
            *mean += self.keys.number("drift", 0.0) * normal(rng);
            while self.kind() != "gaussian" && !(0.0..=most).contains(mean) {
                *mean = if *mean < 0.0 { -*mean } else { 2.0 - *mean };
            }
        }
    }
}

/// A trial's values for [`COLUMNS`].
pub fn play(environment: Environment, keys: Keys, rng: &mut Stream) -> [f64; COLUMNS.len()] {
    let logged =
        || environment.paid.iter().map(|paid| paid.iter().sum::<f64>() / paid.len() as f64).collect();
    let mut given: Vec<f64> = environment.keys.get("arms").map_or_else(logged, |arms| draw_means(arms, rng));
    let (arms, batch, counts_pending) =
        (given.len(), environment.keys.number("batch", 1.0) as usize, environment.counts_pending());
    let is_in_order = !counts_pending && environment.keys.get("delay").is_none_or(|delay| !delay.is_table());
    let (mut strategy, mut looks) =
        (Strategy::new(keys, environment, arms, is_in_order), Looks::new(keys, environment, arms));
    let (mut all, mut uncounted, mut pending, mut worths) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut pulls, mut sums, mut present) = (vec![0.0; arms], vec![0.0; arms], Vec::new());
    let (mut regret, mut optimal, mut stop, mut committed_after) = (0.0, 0.0, None::<Stop>, None);
    for round in 1..=HORIZON {
        present = (0..arms).filter(|&arm| environment.is_present(arm, round)).collect();
        stop.take_if(|stop| !present.contains(&stop.arm));
        let is_left = |arm: &usize| looks.as_ref().is_none_or(|looks| !looks.dropped.contains(arm));
        strategy.set_present(present.iter().copied().filter(is_left).collect(), rng);
        let (arm, chance) = stop.map_or_else(|| strategy.choose(&pulls, rng), |stop| (stop.arm, 1.0));
        let mean = |arm: usize| environment.mean_at(given[arm], arm, round);
        let worth = Vec::from_iter(
            (0..arms).map(|arm| strategy.gain(mean(arm) * environment.of_arm(arm, "value", 1.0))),
        );
        let gap = present.iter().map(|&arm| worth[arm]).fold(f64::MIN, f64::max) - worth[arm];
        let reward = environment.pay(arm, mean(arm), rng);
        (regret, optimal) = (regret + gap, optimal + f64::from(gap == 0.0));
        (pulls[arm], sums[arm]) = (pulls[arm] + 1.0, sums[arm] + reward);
        worths.push(worth);
        uncounted.extend(counts_pending.then_some(arm));
        all.push(Pull { round, arrives: round + environment.delay(rng), arm, reward, chance });
        pending.push(all[round - 1]);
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
        strategy.end_phases(round, rng);
        committed_after = committed_after.or(strategy.committed.map(|_| round));
        stop = stop.or_else(|| looks.as_mut()?.look(round, &all, &present, &strategy, rng));
        let before = (keys.text("restart") == "oracle" && round < HORIZON).then(|| given.clone());
        environment.move_means(&mut given, round, rng);
        if let Some(before) = before.filter(|before| *before != given) {
            strategy.restart(&Vec::from_iter((0..arms).filter(|&arm| before[arm] != given[arm])));
        }
    }
    if let Some(looks) = &mut looks {
        let mut later = HORIZON + 1..=looks.last.unwrap_or(0);
        stop = stop.or_else(|| later.find_map(|round| looks.look(round, &all, &present, &strategy, rng)));
    }
    let observed =
        pulls.iter().zip(&sums).map(|(&n, sum)| if n > 0.0 { strategy.gain(sum / n) } else { f64::MIN });
    let loses_rewards = environment.keys.get("delay").is_some_and(|delay| delay.get("max").is_some());
    let (known, control) =
        (strategy.remembered(loses_rewards).unwrap_or_else(|| observed.collect()), environment.control());
    let stop_round = stop.filter(|stop| stop.outcome != "undecided").map_or(0, |stop| stop.round);
    let Stop { round, arm: pick, outcome, lift_low } = stop.unwrap_or_else(|| {
        let arm = strategy.committed.or(control).unwrap_or_else(|| strategy.best(&known, 1e-14, rng));
        match committed_after.filter(|_| looks.is_none()) {
            Some(round) => Stop {
                round,
                arm,
                outcome: if control == Some(arm) { "control" } else { "winner" },
                lift_low: 0.0,
            },
            None => Stop { round: HORIZON, arm, outcome: "undecided", lift_low: 0.0 },
        }
    });
    let outcome = (looks.is_some() || control.is_some()).then_some(outcome);
    let lead = || {
        let (first, last) = (
            (0..arms).map(|arm| environment.of_arm(arm, "joins", 0.0) as usize).max().unwrap(),
            round.min(HORIZON),
        );
        let average = |arm: usize| {
            worths[first..last].iter().map(|worth| worth[arm]).sum::<f64>() / (last - first) as f64
        };
        let others = (0..arms).filter(|&arm| arm != pick && environment.is_present(arm, last));
        average(pick) - control.map_or_else(|| others.map(average).fold(f64::MIN, f64::max), average)
    };
    let (duration, true_lift) =
        (outcome.map_or(0, |_| round), if outcome == Some("winner") { lead() } else { 0.0 });
    let reward = sums.iter().sum();
    [
        regret,
        reward,
        optimal,
        pick as f64,
        stop_round as f64,
        outcome_number(outcome),
        duration as f64,
        true_lift,
        lift_low,
    ]
}
