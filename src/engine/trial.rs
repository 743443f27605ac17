//! One trial outside a group, and how it ended.

use super::endings::Ending;
use super::regret::{Regret, add_pulls};
use super::{Observer, Outcome, Simulation};
use crate::environment::Means;
use crate::random::{Purpose, StreamKey};
use crate::simd::math::max;
use crate::strategy::{Decision, Tally, Verdict, best_of};
use itertools::izip;
use std::iter::repeat;

/// One trial's state between rounds. Its means and rewards are mirrored, so that higher is better.
#[derive(Default)]
pub struct Trial {
    pub number: u64,
    pub tallies: Vec<Tally>,
    /// The tallies that its pick goes by, where those are not of all its rewards.
    pub known: Vec<Tally>,
    pub means: Vec<f64>,
    /// The best mean among the arms that are present.
    pub best: f64,
    /// The rounds covered by leaps and whole batches.
    pub leapt: u64,
    past: Past,
}

/// What the pulls before the last change of means came to.
#[derive(Default)]
struct Past {
    pulls: Vec<u64>,
    /// The regret and the expected reward.
    sums: (f64, f64),
    optimal_pulls: u64,
}

impl Trial {
    /// For means that do not move.
    pub fn new(&Simulation { environment, seed, ref problem, .. }: &Simulation, number: u64) -> Self {
        let mut means = environment.first_means(StreamKey::of_trial(seed, number));
        means.iter_mut().for_each(|mean| *mean = problem.mirror.of(*mean));
        Self { best: means.iter().copied().fold(f64::MIN, max), means, ..Self::untried(number, problem.arms) }
    }

    /// It has no means until [`Self::change_means`].
    pub fn untried(number: u64, arms: usize) -> Self {
        Self { number, tallies: vec![Tally::default(); arms], ..Self::default() }
    }

    /// One that has ended with these tallies, and a lane's means.
    pub fn at_the_end(number: u64, tallies: Vec<Tally>, means: &Means, lane: usize) -> Self {
        let (best, means) = (means.best[lane], means.grid().lane(lane, means.best.len()).collect());
        Self { number, tallies, means, best, ..Self::default() }
    }

    pub fn change_means(&mut self, means: impl Iterator<Item = f64>, best: f64) {
        let pulls = Vec::from_iter(self.tallies.iter().map(|tally| tally.n as u64));
        self.past = Past { sums: self.sums(&pulls), optimal_pulls: self.optimal_pulls(&pulls), pulls };
        self.means.clear();
        self.means.extend(means);
        self.best = best;
    }

    /// The regret and the expected reward, once the arms have had these pulls.
    pub fn sums(&self, pulls: &[u64]) -> (f64, f64) {
        self.latest(pulls)
            .fold(self.past.sums, |sums, (n, mean)| add_pulls(sums, n as i64 as f64, mean, self.best))
    }

    fn optimal_pulls(&self, pulls: &[u64]) -> u64 {
        self.past.optimal_pulls
            + self.latest(pulls).map(|(n, mean)| n * u64::from(mean == self.best)).sum::<u64>()
    }

    /// Each arm's pulls since the means last changed, and its mean.
    fn latest(&self, pulls: &[u64]) -> impl Iterator<Item = (u64, f64)> {
        izip!(pulls, self.past.pulls.iter().chain(repeat(&0)), &self.means)
            .map(|(pulls, past, &mean)| (pulls - past, mean))
    }
}

/// Tells an observer how trials ended.
pub struct OutcomeBuilder {
    seed: u64,
    breaks_ties_at_random: bool,
    has_stopping_rule: bool,
    horizon: u64,
    control: Option<usize>,
    /// The arms that can be picked.
    present: Vec<u32>,
    pulls: Vec<u64>,
    rewards: Vec<f64>,
}

impl OutcomeBuilder {
    pub fn new(&Simulation { seed, strategy, environment, .. }: &Simulation) -> Self {
        Self {
            seed,
            breaks_ties_at_random: strategy.breaks_ties_at_random(),
            has_stopping_rule: strategy.stops(),
            horizon: environment.horizon,
            control: environment.control,
            present: environment.present(environment.horizon),
            pulls: Vec::new(),
            rewards: Vec::new(),
        }
    }

    pub fn report(&mut self, trial: &Trial, ending: Ending, observer: &mut dyn Observer) {
        self.pulls.clear();
        self.pulls.extend(trial.tallies.iter().map(|tally| tally.n as i64 as u64));
        self.rewards.clear();
        self.rewards.extend(trial.tallies.iter().map(|tally| tally.sum));
        let Regret { regret, optimal_pulls } = ending.regret.unwrap_or_else(|| Regret {
            regret: trial.sums(&self.pulls).0,
            optimal_pulls: trial.optimal_pulls(&self.pulls),
        });
        let Decision { arm: pick, round, verdict, ends_play, observed, lift } =
            ending.decision.unwrap_or_else(|| self.undecided(trial));
        let verdict =
            verdict.or((self.has_stopping_rule || self.control.is_some()).then_some(Verdict::Undecided));
        let gain = |control: usize| {
            let of_last_means = || self.horizon as f64 * (trial.best - trial.means[control]);
            // Two sums of the same gaps may be rounded differently.
            if self.pulls[control] == self.horizon {
                0.0
            } else {
                ending.control_regret.unwrap_or_else(of_last_means) - regret
            }
        };
        observer.end(&Outcome {
            trial: trial.number,
            regret,
            reward: self.rewards.iter().sum(),
            optimal_pulls,
            pick,
            pick_observed: observed,
            simple_regret: trial.best - trial.means[pick],
            stop_round: (ends_play && verdict != Some(Verdict::Undecided)).then_some(round),
            verdict,
            duration: if self.has_stopping_rule && !ends_play { self.horizon } else { round },
            lead: if verdict == Some(Verdict::Winner) { ending.lead } else { f64::NAN },
            lift,
            gain: self.control.map_or(f64::NAN, gain),
            scores: ending.scores,
            leapt: trial.leapt,
            means: &trial.means,
            pulls: &self.pulls,
            rewards: &self.rewards,
        });
    }

    /// The pick of a trial that never stopped or committed.
    fn undecided(&self, trial: &Trial) -> Decision {
        let arm = self.control.unwrap_or_else(|| self.best_observed(trial));
        let is_chosen = !self.has_stopping_rule && self.control.is_none();
        let observed = if is_chosen { trial.tallies[arm].mean_or(f64::NAN) } else { f64::NAN };
        Decision { arm, round: self.horizon, verdict: None, ends_play: false, observed, lift: None }
    }

    fn best_observed(&self, trial: &Trial) -> usize {
        let known = if trial.known.is_empty() { &trial.tallies } else { &trial.known };
        let means = self.present.iter().map(|&arm| known[arm as usize].mean_or(f64::NEG_INFINITY));
        let mut stream = StreamKey::of_trial(self.seed, trial.number).purpose(Purpose::Pick).stream();
        self.present[best_of(means, self.breaks_ties_at_random.then_some(&mut stream))] as usize
    }
}
