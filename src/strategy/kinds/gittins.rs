//! The policy that is best for discounted rewards, under Beta priors.

use super::prelude::*;
use super::thompson::{PRIOR_ALPHA, PRIOR_BETA, PRIORS, check_priors, posterior};
use crate::probability::gittins_index;
use crate::simd::math::below;
use crate::strategy::argmax::{Ties, argmax_probabilities, one_hot, tied_for_best};
use foldhash::HashMap;
use foldhash::fast::FixedState;
use std::hash::BuildHasher;
use std::sync::{LazyLock, Mutex};

pub static KIND: Kind = Kind {
    rule: "the largest Gittins index of Beta({prior_alpha} + successes, {prior_beta} + failures), at a discount of {gamma}",
    source: "Gittins (1979), Bandit processes and dynamic allocation indices. It may settle on a worse arm for good, \
        so its regret grows in proportion to a long horizon",
    parameters: &[
        Parameter::number(
            "gamma",
            Bounds::real(0.0, 0.999),
            Number(0.99),
            "What a reward is worth if it comes one round later. Ten times nearer to 1, an index takes 30 times as long.",
        )
        .keeping(FastPath::ALL),
        PRIOR_ALPHA,
        PRIOR_BETA,
        PRIORS,
    ],
    warm_up: 0.0,
    unit_rewards: true,
    reads: Reads::Successes,
    complete: check_priors,
    fast_paths: Offer::UNEVEN_LANES,
    ..Kind::with_probabilities("gittins", build)
};

/// By the bits of the two shapes and of gamma.
type Indices = HashMap<[u64; 3], f64>;

/// The indices found so far, which all threads share. It has so many parts that they seldom wait for each other.
static KNOWN: LazyLock<[Mutex<Indices>; 64]> = LazyLock::new(|| std::array::from_fn(|_| Mutex::default()));
const MOST_KNOWN_IN_A_PART: usize = 7000;

fn index(set: InstructionSet, (a, b): (f64, f64), gamma: f64) -> f64 {
    let key = [a, b, gamma].map(f64::to_bits);
    let part = || {
        KNOWN[FixedState::default().hash_one(key) as usize % KNOWN.len()].lock().expect("no holder panics")
    };
    let known = part().get(&key).copied();
    known.unwrap_or_else(|| {
        let (index, mut part) = (gittins_index(set, a, b, gamma), part());
        if part.len() == MOST_KNOWN_IN_A_PART {
            part.clear();
        }
        *part.entry(key).or_insert(index)
    })
}

/// An index is worked out only when the lead is in doubt.
struct Gittins {
    set: InstructionSet,
    gamma: f64,
    priors: Vec<[f64; 2]>,
    trials: Vec<Arms>,
    ties: Ties,
}

/// One trial's arms.
#[derive(Clone)]
struct Arms {
    shapes: Vec<(f64, f64)>,
    /// NaN where it has not been needed since the shapes changed.
    indices: Vec<f64>,
    /// An arm whose index is sure to be above all others, and the highest of those.
    lead: Option<(u32, f64)>,
}

fn build(setup @ &Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    let arms = Arms { shapes: vec![(0.0, 0.0); lanes.arms], indices: vec![f64::NAN; lanes.arms], lead: None };
    let (gamma, ties) = (strategy.value("gamma"), Ties::new(setup, Purpose::Ties));
    Box::new(Gittins { set: lanes.set, gamma, priors: setup.priors(), trials: vec![arms; lanes.used], ties })
}

impl Rule for Gittins {
    fn refresh(&mut self, changed: &ChangedArms) {
        for (lane, trial) in self.trials.iter_mut().enumerate() {
            let arm = changed.slots[lane] / changed.width as u32;
            let [a, b] = self.priors[arm as usize];
            let new @ (a, b) = posterior(changed.stats(lane), a, b);
            let old = std::mem::replace(&mut trial.shapes[arm as usize], new);
            if new != old {
                trial.indices[arm as usize] = f64::NAN;
                // An index is at least the mean, and no success lowers it.
                let keeps_lead = |second: f64| (a > second * (a + b)) | ((a >= old.0) & (b <= old.1));
                trial.lead.take_if(|&mut (leader, second)| leader != arm || !keeps_lead(second));
            }
        }
    }

    fn choose(&mut self, _: &RoundState, arms: &mut [u32]) {
        for (arm, trial, &bits) in izip!(&mut *arms, &mut self.trials, self.ties.draw()) {
            *arm = trial.lead.map_or_else(|| trial.search(self.set, self.gamma, bits), |(leader, _)| leader);
        }
        repeat_last_trial(arms, self.trials.len());
    }
}

impl Arms {
    fn search(&mut self, set: InstructionSet, gamma: f64, tie_bits: u32) -> u32 {
        for (known, &shapes) in izip!(&mut self.indices, &self.shapes).filter(|(known, _)| known.is_nan()) {
            *known = index(set, shapes, gamma);
        }
        let mut tied = tied_for_best(self.indices.iter().copied());
        let count = tied.clone().count() as u32;
        let chosen = tied.nth(below(tie_bits, count) as usize).unwrap_or(0);
        let others = self.indices.iter().enumerate().filter(|&(arm, _)| arm != chosen);
        self.lead = (count == 1).then(|| (chosen as u32, others.map(|(_, &index)| index).fold(0.0, max)));
        chosen as u32
    }
}

impl Probabilities for Gittins {
    fn probabilities(&self, _: &RoundState, lane: usize) -> Vec<f64> {
        let Arms { indices, lead, .. } = &self.trials[lane];
        let tied = || argmax_probabilities(indices.iter().copied(), self.ties.are_random());
        lead.map_or_else(tied, |(leader, _)| one_hot(leader, indices.len()))
    }
}
