//! The best mean, with a share of the rounds spent at random.

mod fused;
mod leap;

use super::prelude::*;
use crate::random::RandomBits;
use crate::simd::{Argmax, MAX_WIDTH};
use crate::strategy::FastPath::{CachedLeader, F32, FusedRounds, Leaps, TiedLeaders, WholeBatches};
use crate::strategy::agent::{Exploration, with_exploration};
use crate::strategy::argmax::{Leaders, argmax_probabilities};
use crate::strategy::fused::{Kernel, KernelSetup, kernel};

pub static KIND: Kind = Kind {
    rule: "a random arm with probability {epsilon}, and otherwise the best mean",
    source: "Sutton and Barto (2018), Reinforcement Learning, section 2.2",
    parameters: &[
        Parameter::number("epsilon", Bounds::SHARE, Number(0.1), "The share of the rounds that explore.")
            .keeping(FastPath::ALL),
        Parameter::number(
            "decay",
            Bounds::POSITIVE,
            Unset("none"),
            "If set, the share of the rounds that explore is min(epsilon, decay / t).",
        )
        .keeping(&[Leaps, WholeBatches, FusedRounds, CachedLeader, TiedLeaders, F32]),
    ],
    leap: Some(leap::LEAP),
    fast_paths: &[
        Offer::always(FastPath::FusedRounds),
        Offer::always(FastPath::F32),
        Offer::always(FastPath::CachedLeader),
        Offer::always(FastPath::UnevenLanes),
        Offer { path: FastPath::TiedLeaders, least_arms: 65 },
    ],
    ..Kind::with_probabilities("epsilon-greedy", build)
};

/// Up to this t, two means of 0s and 1s that differ still differ as `f32`.
const LAST_T_IN_F32: u64 = 1 << 13;

/// The share of the rounds that explore.
#[derive(Clone, Copy)]
struct Epsilon {
    most: f64,
    decay: f64,
}

impl Epsilon {
    fn of(strategy: &Strategy) -> Self {
        Self { most: strategy.value("epsilon"), decay: strategy.number("decay").unwrap_or(f64::INFINITY) }
    }

    fn at(self, t: f64) -> f64 {
        min(self.decay / t, self.most)
    }
}

struct Greedy {
    set: InstructionSet,
    width: usize,
    draws: Draws,
    best_means: BestMeans,
}

/// What decides a round besides the means.
struct Draws {
    arms: usize,
    epsilon: Epsilon,
    breaks_ties_at_random: bool,
    bits: RandomBits,
}

enum BestMeans {
    Scanned(Grid<f64>, Argmax),
    Cached(Box<Leaders>),
}

fn build(&Setup { strategy, plan, lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    let draws = Draws {
        arms: lanes.arms,
        epsilon: Epsilon::of(strategy),
        breaks_ties_at_random: strategy.breaks_ties_at_random(),
        bits: RandomBits::new(lanes, Purpose::Draws, 2),
    };
    let best_means = match plan.takes(FastPath::CachedLeader) {
        true => BestMeans::Cached(Box::new(Leaders::new(lanes, plan.takes(FastPath::TiedLeaders)))),
        false => BestMeans::Scanned(lanes.grid(0.0), Argmax::new(lanes.set, lanes.arms)),
    };
    Box::new(Greedy { set: lanes.set, width: lanes.width, draws, best_means })
}

impl Draws {
    /// Which lanes explore in a round, and the bits that break the other lanes' ties.
    #[inline(always)]
    fn next(&mut self, round: u64, t: f64) -> (Exploration<'_>, &[u32]) {
        let bits = self.bits.draw();
        // A lane that explores has no tie to break, so the bits that choose its arm serve for both.
        let width = bits.len() / 2;
        let tie_bits = if self.breaks_ties_at_random { &bits[width..] } else { &[0; MAX_WIDTH][..width] };
        (Exploration::new(self.epsilon.at(t), round, self.arms, bits), tie_bits)
    }
}

impl Rule for Greedy {
    fn refresh(&mut self, changed: &ChangedArms) {
        match &mut self.best_means {
            BestMeans::Scanned(means, _) => changed.store(means, &*changed.mean),
            BestMeans::Cached(leaders) => leaders.refresh(changed),
        }
    }

    fn choose(&mut self, state: &RoundState, arms: &mut [u32]) {
        let (exploration, tie_bits) = self.draws.next(state.round, state.t);
        match &mut self.best_means {
            BestMeans::Scanned(means, argmax) => argmax.find(&**means, tie_bits, arms),
            BestMeans::Cached(leaders) => arms.copy_from_slice(leaders.find(tie_bits)),
        }
        exploration.overrule(self.set, arms);
    }

    fn fuse(&mut self, setup: &KernelSetup) -> Option<Box<dyn Kernel + '_>> {
        if setup.round <= LAST_T_IN_F32 && setup.plan.takes(FastPath::F32) {
            kernel::<f32, _>(&mut self.draws, setup, LAST_T_IN_F32 as f64)
        } else {
            kernel::<f64, _>(&mut self.draws, setup, f64::INFINITY)
        }
    }

    fn fast_paths(&self) -> &'static [FastPath] {
        match &self.best_means {
            BestMeans::Scanned(..) => &[],
            BestMeans::Cached(leaders) => leaders.fast_paths(),
        }
    }
}

impl Probabilities for Greedy {
    fn probabilities(&self, state: &RoundState, lane: usize) -> Vec<f64> {
        let means = (0..self.draws.arms).map(|arm| state.stats(arm * self.width + lane).mean);
        with_exploration(
            self.draws.epsilon.at(state.t),
            argmax_probabilities(means, self.draws.breaks_ties_at_random),
        )
    }
}
