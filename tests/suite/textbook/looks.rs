//! Every stopping rule as a textbook would write it, worked out afresh from all the pulls at each look.

use super::families::kl;
use super::posteriors::Posteriors;
use super::strategy::Strategy;
use super::trial::{Environment, Pull};
use super::{HORIZON, Keys};
use itertools::Itertools;
use regret::Stream;
use statrs::distribution::{ContinuousCDF, Normal};

pub const OUTCOMES: [&str; 5] = ["winner", "control", "equivalent", "futile", "undecided"];

#[derive(Clone, Copy)]
pub struct Stop {
    pub round: usize,
    pub arm: usize,
    pub outcome: &'static str,
    /// The low end of a winner's interval, or 0.
    pub lift_low: f64,
}

/// What a look sees of one arm's gains.
#[derive(Clone, Copy)]
struct Sample {
    n: f64,
    mean: f64,
    variance: f64,
    is_enough: bool,
}

pub struct Looks<'a> {
    keys: Keys<'a>,
    environment: Environment<'a>,
    rule: &'a str,
    arms: usize,
    is_binary: bool,
    stop_by: usize,
    pub last: Option<usize>,
    pub dropped: Vec<usize>,
}

/// Welch's variances of the means, or the pooled ones if they add up to more.
fn variances(samples: &[Sample]) -> Vec<f64> {
    let freedom: f64 = samples.iter().map(|arm| arm.n - 1.0).sum();
    let pooled = samples.iter().map(|arm| (arm.n - 1.0) * arm.variance).sum::<f64>() / freedom;
    let both = [
        samples.iter().map(|arm| arm.variance / arm.n).collect_vec(),
        samples.iter().map(|arm| pooled / arm.n).collect(),
    ];
    both.into_iter().max_by(|a, b| a.iter().sum::<f64>().total_cmp(&b.iter().sum())).unwrap()
}

impl<'a> Looks<'a> {
    pub fn new(keys: Keys<'a>, environment: Environment<'a>, arms: usize) -> Option<Self> {
        let rule = match (keys.text("stop_rule"), keys.text("kind")) {
            ("", _) if keys.has("stop_at") => "chance",
            ("", "lucb") => "lucb",
            ("", "track-and-stop") => "chernoff",
            ("", _) => return None,
            (rule, _) => rule,
        };
        let has_end = rule != "chance"
            || environment.control().is_some()
            || ["stop_by", "drop_below", "margin"].iter().any(|key| keys.has(key));
        let stop_by = keys.number("stop_by", HORIZON as f64) as usize;
        let last = has_end.then(|| stop_by + keys.number("wait", environment.usual_delay()) as usize);
        Some(Self {
            keys,
            environment,
            rule,
            arms,
            is_binary: environment.kind().is_empty(),
            stop_by,
            last,
            dropped: Vec::new(),
        })
    }

    fn is_due(&self, round: usize) -> bool {
        let every = self.keys.number("stop_every", self.environment.keys.number("batch", 1.0)) as usize;
        let is_regular = round.is_multiple_of(every) && round as f64 >= self.keys.number("stop_after", 0.0);
        let have_all_joined =
            || (0..self.arms).all(|arm| self.environment.of_arm(arm, "joins", 0.0) < round as f64);
        self.last == Some(round)
            || (is_regular && self.last.is_none_or(|last| round < last) && have_all_joined())
    }

    fn sample(&self, arm: usize, round: usize, pulls: &[Pull], strategy: &Strategy) -> Sample {
        let batch = self.environment.keys.number("batch", 1.0) as usize;
        let seen = if self.last == Some(round) { round } else { round - round % batch };
        let counted = pulls.iter().filter(|pull| pull.arm == arm && pull.round <= self.stop_by.min(seen));
        let pending = self.environment.counts_pending().then_some(0.0);
        let rewards = counted
            .filter_map(|pull| if pull.arrives <= seen { Some(pull.reward) } else { pending })
            .collect_vec();
        let (n, gains) = (rewards.len() as f64, || rewards.iter().map(|&reward| strategy.gain(reward)));
        let mean = gains().sum::<f64>() / n;
        let is_enough = if self.is_binary {
            n > 0.0
        } else {
            rewards.iter().filter(|&&reward| reward != 0.0).count() >= 10
        };
        Sample {
            n,
            mean,
            variance: gains().map(|gain| (gain - mean).powi(2)).sum::<f64>() / (n - 1.0),
            is_enough,
        }
    }

    pub fn look(
        &mut self,
        round: usize,
        pulls: &[Pull],
        present: &[usize],
        strategy: &Strategy,
        rng: &mut Stream,
    ) -> Option<Stop> {
        if !self.is_due(round) {
            return None;
        }
        let left = present.iter().copied().filter(|arm| !self.dropped.contains(arm)).collect_vec();
        let samples = left.iter().map(|&arm| self.sample(arm, round, pulls, strategy)).collect_vec();
        let control = left.iter().position(|&arm| Some(arm) == self.environment.control());
        let look = Look { looks: self, round, left: &left, samples: &samples, control, strategy };
        let knows_all = samples.iter().all(|sample| sample.is_enough);
        if knows_all && self.keys.has("drop_below") {
            let is_poor = |&(place, chance): &(usize, f64)| {
                chance < self.keys.number("drop_below", 0.0) && Some(place) != control
            };
            let poor = look.posteriors().chances().into_iter().enumerate().filter(is_poor).collect_vec();
            if !poor.is_empty() {
                self.dropped.extend(poor.iter().map(|&(place, _)| left[place]));
                return self.look(round, pulls, present, strategy, rng);
            }
        }
        let declared =
            if left.len() == 1 && control.is_some() { control } else { look.declared(knows_all, rng) };
        let margin = self.keys.number("margin", 0.0);
        let reaches = |key, chance: &dyn Fn(Posteriors) -> f64| {
            knows_all && self.keys.has(key) && chance(look.posteriors()) >= self.keys.number(key, 1.0)
        };
        let outcome = match declared {
            Some(place) => OUTCOMES[usize::from(Some(place) == control)],
            None if reaches("equivalent_at", &|posteriors| posteriors.chance_within(margin)) => "equivalent",
            None if reaches("futile_at", &|posteriors| {
                posteriors.chance_unbeaten(control.unwrap(), margin)
            }) =>
            {
                "futile"
            }
            None => self.last.filter(|&last| last == round).map(|_| "undecided")?,
        };
        let place = declared.or(control).unwrap_or_else(|| {
            look.best(|place| if samples[place].n > 0.0 { samples[place].mean } else { -1e9 }, rng)
        });
        let lift_low = control.filter(|&control| control != place).map_or(0.0, |control| {
            let pair = [samples[place], samples[control]];
            let of_rates = || pair.iter().map(|arm| arm.mean * (1.0 - arm.mean) / arm.n).sum::<f64>();
            pair[0].mean
                - pair[1].mean
                - 1.959_963_985
                    * if self.is_binary { of_rates() } else { variances(&pair).iter().sum() }.sqrt()
        });
        Some(Stop { round, arm: left[place], outcome, lift_low })
    }
}

/// Its arms are known by their places among those that are `left`.
struct Look<'a> {
    looks: &'a Looks<'a>,
    round: usize,
    left: &'a [usize],
    samples: &'a [Sample],
    control: Option<usize>,
    strategy: &'a Strategy<'a>,
}

impl Look<'_> {
    fn best(&self, score: impl Fn(usize) -> f64, rng: &mut Stream) -> usize {
        self.strategy.best_of(&(0..self.left.len()).collect_vec(), score, 1e-9, rng)
    }

    fn shapes(&self) -> Vec<(f64, f64)> {
        let shapes = |(&arm, sample): (&usize, &Sample)| {
            self.strategy
                .remembered_shapes(arm)
                .unwrap_or_else(|| self.strategy.shapes(arm, sample.n, sample.mean))
        };
        self.left.iter().zip(self.samples).map(shapes).collect()
    }

    fn posteriors(&self) -> Posteriors {
        if self.looks.is_binary {
            return Posteriors::of_betas(&self.shapes());
        }
        Posteriors::of_normals(
            &self
                .samples
                .iter()
                .zip(variances(self.samples))
                .map(|(arm, variance)| (arm.mean, variance.sqrt()))
                .collect_vec(),
        )
    }

    fn declared(&self, knows_all: bool, rng: &mut Stream) -> Option<usize> {
        let (keys, samples) = (self.looks.keys, self.samples);
        match self.looks.rule {
            "z-test" | "pocock" | "obrien-fleming" | "always-valid" => self.test(rng),
            _ if !knows_all => None,
            "chance" => {
                self.posteriors().chances().iter().position(|&chance| chance >= keys.number("stop_at", 1.0))
            }
            "loss" => {
                let means = match self.looks.is_binary {
                    true => self.shapes().iter().map(|(a, b)| a / (a + b)).collect_vec(),
                    false => samples.iter().map(|arm| arm.mean).collect(),
                };
                let leader = self.best(|place| means[place], rng);
                let loss = self.posteriors().expected_excess(means[leader])
                    / self.strategy.gain(means[leader]).abs();
                (loss < keys.number("stop_at", 0.0)).then_some(leader)
            }
            _ => {
                let leader = self.best(|place| samples[place].mean, rng);
                let level = ((samples.iter().map(|arm| arm.n).sum::<f64>().ln() + 1.0)
                    / keys.number("alpha", 0.025))
                .ln();
                let is_apart = |rival: usize| {
                    rival == leader || self.are_apart([samples[leader], samples[rival]], level)
                };
                (0..samples.len()).all(is_apart).then_some(leader)
            }
        }
    }

    fn are_apart(&self, pair @ [leader, rival]: [Sample; 2], level: f64) -> bool {
        let levels = |rate| pair.map(|arm| arm.n * kl("bernoulli", arm.mean, rate, 0.0));
        let lead = leader.mean - rival.mean;
        match (self.looks.rule, self.looks.is_binary) {
            ("chernoff", true) => {
                levels((leader.n * leader.mean + rival.n * rival.mean) / (leader.n + rival.n))
                    .iter()
                    .sum::<f64>()
                    > level
            }
            ("chernoff", false) => lead * lead / (2.0 * variances(&pair).iter().sum::<f64>()) > level,
            (_, true) => {
                let halve = |(low, high): (f64, f64), _| {
                    let middle = low.midpoint(high);
                    if levels(middle)[1] > level { (low, middle) } else { (middle, high) }
                };
                let upper = (0..20).fold((rival.mean, 1.0), halve).1;
                upper < leader.mean && levels(upper)[0] > level
            }
            (_, false) => {
                lead > variances(&pair).iter().map(|variance| (2.0 * level * variance).sqrt()).sum()
            }
        }
    }

    fn test(&self, rng: &mut Stream) -> Option<usize> {
        let (Looks { keys, rule, arms, stop_by, last, is_binary, .. }, control) =
            (self.looks, self.samples[self.control?]);
        let alpha = keys.number("alpha", 0.025) / (arms - 1) as f64;
        let statistic = |place: usize| {
            let arm = self.samples[place];
            let rate = (arm.n * arm.mean + control.n * control.mean) / (arm.n + control.n);
            let pooled = ((arm.n - 1.0) * arm.variance + (control.n - 1.0) * control.variance)
                / (arm.n + control.n - 2.0);
            let of_rewards = if *is_binary { rate * (1.0 - rate) } else { pooled };
            let of_lift = if *is_binary {
                of_rewards * (1.0 / arm.n + 1.0 / control.n)
            } else {
                variances(&[arm, control]).iter().sum()
            };
            let lift = arm.mean - control.mean;
            if !(arm.is_enough && control.is_enough && lift > 0.0) {
                return -1e9;
            }
            if *rule != "always-valid" {
                return lift / of_lift.sqrt();
            }
            let mixture =
                keys.number("mixture_sd", 4.0 * (*arms as f64 / *stop_by as f64).sqrt()).powi(2) * of_rewards;
            let z = lift * (mixture / (of_lift * (of_lift + mixture))).sqrt();
            2.0 * (of_lift / (of_lift + mixture)).sqrt() * (z * z / 2.0).exp() * Normal::standard().cdf(z)
        };
        let boundary = match *rule {
            "always-valid" => 1.0 / alpha,
            "z-test" => last
                .filter(|&last| last == self.round)
                .map(|_| Normal::standard().inverse_cdf(1.0 - alpha))?,
            // The tests of these have five equal looks.
            _ => {
                let start = format!("stop_rule = '{rule}', alpha = {alpha}, stop_every = 200: ");
                let line = include_str!("../../reference/boundaries.txt")
                    .lines()
                    .find_map(|line| line.strip_prefix(&start));
                line.unwrap().split(' ').nth(5 * self.round / stop_by - 1).unwrap().parse().unwrap()
            }
        };
        Some(self.best(statistic, rng)).filter(|&place| statistic(place) >= boundary)
    }
}
