//! Information-directed sampling, with information measured by a variance.

use super::prelude::*;
use super::thompson::{PRIOR_ALPHA, PRIOR_BETA, posterior};
use crate::environment::Model;
use crate::probability::{BetaGrid, Gaussian, LogitBeta, chances_and_overlaps};
use crate::simd::{Mask, lanes_in};
use crate::strategy::agent::Weights;
use itertools::Itertools;

const RULE: &str = "by the probabilities p with the least (Σ p_i Δ_i)² / Σ p_i v_i. Under the posteriors, Δ_i is arm \
    i's expected regret, and v_i is the variance of its expected mean given which arm is best";
/// Each choice takes time and memory in proportion to their square.
const MOST_ARMS: usize = 1000;

pub static KIND: Kind = Kind {
    rule: RULE,
    source: "Russo and Van Roy (2018), Learning to optimize via information-directed sampling. The expectations are \
        integrated, and not sampled",
    parameters: &[FAMILY, PRIOR_ALPHA, PRIOR_BETA],
    warm_up: 0.0,
    unit_rewards: true,
    reads: Reads::Successes,
    bytes_per_arm: |_| BetaGrid::BYTES_PER_ARM,
    complete,
    fast_paths: Offer::UNEVEN_LANES,
    families: &[(Model::Gaussian, &GAUSSIAN)],
    ..Kind::with_probabilities("ids", build)
};

static GAUSSIAN: Kind = Kind {
    rule: "by the same rule, with posteriors of Normal(mean, {sd} / sqrt(n))",
    parameters: &[FAMILY, SD],
    complete,
    fast_paths: Offer::UNEVEN_LANES,
    ..Kind::with_probabilities("ids", build)
};

fn complete(strategy: &mut Strategy, problem: &Problem) -> Result<(), SettingError> {
    if problem.arms > MOST_ARMS {
        SettingError::at("kind", format!("`ids` takes at most {MOST_ARMS} arms"))
    } else if strategy.model() == Model::Gaussian && strategy.warm_up() == 0 {
        SettingError::at(
            "warm_up",
            "a flat prior needs a reward from each arm, so `warm_up` must be at least 1",
        )
    } else {
        Ok(())
    }
}

struct Ids {
    set: InstructionSet,
    /// Only for the family "gaussian".
    sd: Option<f64>,
    prior: [f64; 2],
    at_random: bool,
    used: usize,
    /// For each lane that is used, the posteriors that its probabilities are from.
    posteriors: Vec<Vec<(f64, f64)>>,
    grids: Vec<BetaGrid>,
    stale: Mask,
    weights: Weights,
}

fn build(setup @ &Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    Box::new(Ids {
        set: lanes.set,
        sd: strategy.number(SD.name),
        prior: setup.priors()[0],
        at_random: strategy.breaks_ties_at_random(),
        used: lanes.used,
        posteriors: vec![Vec::new(); lanes.used],
        grids: vec![BetaGrid::default(); lanes.used],
        stale: Mask::MAX,
        weights: Weights::new(lanes),
    })
}

impl Ids {
    /// The shapes of a Beta, or the mean and sd of a normal.
    fn posterior(&self, stats: ArmStats) -> (f64, f64) {
        let [a, b] = self.prior;
        self.sd.map_or_else(|| posterior(stats, a, b), |sd| (stats.mean, sd / max(stats.n, 1e-6).sqrt()))
    }

    /// Each arm's expected regret and information.
    fn regrets_and_information(&mut self, lane: usize, posteriors: &[(f64, f64)]) -> Vec<(f64, f64)> {
        // By Stein's identity, E[(θ_a - mean_a) if b is best] is minus a's scale times their overlap.
        let (means, scales, (chances, overlaps)): (Vec<_>, Vec<_>, _) = if self.sd.is_some() {
            let top = posteriors.iter().map(|&(mean, _)| mean).fold(f64::MIN, max);
            let normals = posteriors
                .iter()
                .map(|&(mean, sd)| Gaussian { mean: mean - top, sd: max(sd, 1e-9 * (top - mean)) })
                .collect_vec();
            let (means, scales) = normals.iter().map(|normal| (normal.mean, normal.sd * normal.sd)).unzip();
            (means, scales, chances_and_overlaps(self.set, &normals))
        } else {
            let afresh = || {
                chances_and_overlaps(
                    self.set,
                    &posteriors.iter().map(|&(a, b)| LogitBeta::new(a, b)).collect_vec(),
                )
            };
            let (means, scales) = posteriors.iter().map(|&(a, b)| (a / (a + b), 1.0 / (a + b))).unzip();
            (
                means,
                scales,
                self.grids[lane].chances_and_overlaps(self.set, posteriors).unwrap_or_else(afresh),
            )
        };
        let rows = || overlaps.chunks_exact(means.len());
        let excesses = Vec::from_iter(
            (0..means.len()).zip(rows()).map(|(arm, row)| scales[arm] * row.iter().sum::<f64>()),
        );
        let (surplus, inverses): (f64, Vec<_>) =
            (excesses.iter().sum(), chances.iter().map(|&chance| 1.0 / max(chance, 1e-30)).collect());
        let of_arm = |(arm, row): (usize, &[f64])| {
            let regret = surplus
                + izip!(&chances, &means).map(|(chance, mean)| chance * (mean - means[arm])).sum::<f64>();
            let if_beaten: f64 =
                izip!(row, &inverses).map(|(overlap, inverse)| overlap * overlap * inverse).sum();
            (
                max(regret, 0.0),
                scales[arm] * scales[arm] * if_beaten + excesses[arm] * excesses[arm] * inverses[arm],
            )
        };
        rows().enumerate().map(of_arm).collect()
    }
}

/// Two arms, each with its probability. No mixture of more has a smaller ratio.
fn best_mixture(arms: &[(f64, f64)]) -> [(usize, f64); 2] {
    let greedy = arms.iter().position_min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or(0);
    let (mut best, mut least) =
        ([(greedy, 1.0), (greedy, 0.0)], if arms[greedy].0 > 0.0 { f64::INFINITY } else { 0.0 });
    // An arm that has more regret than another, and no more information, is in no best mixture.
    let mut frontier = Vec::<(usize, (f64, f64))>::new();
    for (arm, &own) in arms.iter().enumerate().sorted_by(|a, b| a.1.0.total_cmp(&b.1.0)) {
        frontier.extend(frontier.last().is_none_or(|last| own.1 > last.1.1).then_some((arm, own)));
    }
    for (place, &(safe, (regret, information))) in frontier.iter().enumerate() {
        for &(bold, other) in &frontier[place..] {
            let (cost, gain) = (other.0 - regret, other.1 - information);
            let share =
                if cost > 0.0 { (regret / cost - 2.0 * information / gain).clamp(0.0, 1.0) } else { 0.0 };
            let ratio = (regret + share * cost) * (regret + share * cost) / (information + share * gain);
            if ratio < least {
                (best, least) = ([(safe, 1.0 - share), (bold, share)], ratio);
            }
        }
    }
    best
}

impl Rule for Ids {
    fn refresh(&mut self, _: &ChangedArms) {
        self.stale = Mask::MAX;
    }

    fn choose(&mut self, state: &RoundState, arms: &mut [u32]) {
        let (width, count, used) = (arms.len(), self.weights.present.len(), self.used);
        for lane in lanes_in(self.stale & state.running()).take_while(|&lane| lane < used) {
            self.stale &= !(1 << lane);
            let posteriors =
                Vec::from_iter((0..count).map(|arm| self.posterior(state.stats(arm * width + lane))));
            if posteriors == self.posteriors[lane] {
                continue;
            }
            let mut chances = vec![0.0; count];
            for (chosen, share) in best_mixture(&self.regrets_and_information(lane, &posteriors)) {
                // Arms with the same posterior are tied, although rounding parts them.
                let alike = posteriors.iter().positions(|&posterior| posterior == posteriors[chosen]);
                let tied = alike.take(if self.at_random { count } else { 1 }).collect_vec();
                tied.iter().for_each(|&arm| chances[arm] += share / tied.len() as f64);
            }
            self.weights.probabilities.set_lane(lane, width, chances);
            self.posteriors[lane] = posteriors;
        }
        self.weights.pick(arms);
        repeat_last_trial(arms, self.used);
    }
}

impl Probabilities for Ids {
    fn probabilities(&self, _: &RoundState, lane: usize) -> Vec<f64> {
        self.weights.of_lane(lane)
    }
}
