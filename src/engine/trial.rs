//! One trial outside a group, and how it ended.

use super::regret::{Regret, add_pulls};
use super::{Observer, Outcome, Simulation};
use crate::random::{Purpose, StreamKey};
use crate::simd::math::max;
use crate::strategy::{Decision, Tally, best_of};
use itertools::izip;

/// One trial's state between rounds.
#[derive(Default)]
pub struct Trial {
    pub number: u64,
    pub tallies: Vec<Tally>,
    /// The tallies of what a strategy that forgets still remembers. Empty for any other strategy.
    pub remembered: Vec<Tally>,
    pub means: Vec<f64>,
    /// The rounds covered by leaps and whole batches.
    pub leapt: u64,
}

impl Trial {
    pub fn new(simulation: &Simulation, number: u64) -> Self {
        let means = simulation.environment.first_means(StreamKey::of_trial(simulation.seed, number));
        Self { number, tallies: vec![Tally::default(); means.len()], means, ..Self::default() }
    }

    pub fn best_mean(&self) -> f64 {
        self.means.iter().copied().fold(f64::MIN, max)
    }

    /// The regret and the expected reward of these pulls, for means that do not move.
    pub fn sums(&self, pulls: &[u64], best: f64) -> (f64, f64) {
        izip!(pulls, &self.means)
            .fold((0.0, 0.0), |sums, (&n, &mean)| add_pulls(sums, n as i64 as f64, mean, best))
    }
}

/// Tells an observer how trials ended.
pub struct OutcomeBuilder {
    seed: u64,
    breaks_ties_at_random: bool,
    has_stopping_rule: bool,
    pulls: Vec<u64>,
    rewards: Vec<f64>,
}

impl OutcomeBuilder {
    pub fn new(&Simulation { seed, strategy, .. }: &Simulation) -> Self {
        let breaks_ties_at_random = strategy.breaks_ties_at_random();
        Self {
            seed,
            breaks_ties_at_random,
            has_stopping_rule: strategy.stops(),
            pulls: Vec::new(),
            rewards: Vec::new(),
        }
    }

    /// `regret` is needed where means move. Otherwise it follows from the pulls.
    pub fn report(
        &mut self,
        trial: &Trial,
        regret: Option<Regret>,
        decision: Option<Decision>,
        observer: &mut dyn Observer,
    ) {
        self.pulls.clear();
        self.pulls.extend(trial.tallies.iter().map(|tally| tally.n as i64 as u64));
        self.rewards.clear();
        self.rewards.extend(trial.tallies.iter().map(|tally| tally.sum));
        let best = trial.best_mean();
        let Regret { regret, optimal_pulls } = regret.unwrap_or_else(|| Regret {
            regret: trial.sums(&self.pulls, best).0,
            optimal_pulls: izip!(&self.pulls, &trial.means)
                .map(|(n, &mean)| n * u64::from(mean == best))
                .sum(),
        });
        let Decision { arm: pick, observed, stop_round } =
            decision.unwrap_or_else(|| self.best_observed(trial));
        observer.end(&Outcome {
            trial: trial.number,
            regret,
            reward: self.rewards.iter().sum(),
            optimal_pulls,
            pick,
            pick_observed: observed,
            simple_regret: best - trial.means[pick],
            stop_round,
            leapt: trial.leapt,
            means: &trial.means,
            pulls: &self.pulls,
            rewards: &self.rewards,
        });
    }

    /// The pick of a trial that never stopped or committed.
    fn best_observed(&self, trial: &Trial) -> Decision {
        let remembers = trial.remembered.iter().any(|tally| tally.n > 0.0);
        let known = if remembers { &trial.remembered } else { &trial.tallies };
        let means = known.iter().map(|tally| tally.mean_or(f64::NEG_INFINITY));
        let mut stream = StreamKey::of_trial(self.seed, trial.number).purpose(Purpose::Pick).stream();
        let arm = best_of(means, self.breaks_ties_at_random.then_some(&mut stream));
        let observed = if self.has_stopping_rule { f64::NAN } else { trial.tallies[arm].mean_or(f64::NAN) };
        Decision { arm, observed, stop_round: None }
    }
}
