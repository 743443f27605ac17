//! Exponential weights, for rewards that an adversary may have chosen.

use super::prelude::*;
use crate::simd::Row;
use crate::simd::math::exp_m1_f32;
use crate::strategy::agent::Weights;
use std::f64::consts::E;

pub static KIND: Kind = Kind {
    rule: "arm i with probability p_i = (1 − {gamma}) w_i / Σw + {gamma} / K. A reward x multiplies w_i by \
        exp({gamma} x / (K p_i)), with p_i as it was at the pull",
    source: "Auer, Cesa-Bianchi, Freund and Schapire (2002), The nonstochastic multiarmed bandit problem",
    parameters: &[
        Parameter::number(
            "gamma",
            Bounds::SHARE,
            Unset("min(1, sqrt(K x / ((e − 1) T))), with x = ln K, or with `mix` e + changes_expected × ln(K T)"),
            "The share of the rounds that explore, and the rate of learning.",
        )
        .keeping(FastPath::ALL),
        Parameter::number(
            "mix",
            Bounds::SHARE,
            Unset("none"),
            "Makes it Exp3.S, for means that change: each reward also adds e × mix × Σw / K to every w. The usual value \
            is \"1 / horizon\".",
        ),
    ],
    warm_up: 0.0,
    unit_rewards: true,
    reads: Reads::Rewards,
    complete,
    ..Kind::with_probabilities("exp3", build)
};

fn complete(strategy: &mut Strategy, problem: &Problem) -> Result<(), SettingError> {
    let (arms, horizon) = (problem.arms as f64, problem.horizon as f64);
    let size = match strategy.has("mix") {
        true => E + strategy.changes_expected() * libm::log(arms * horizon),
        false => libm::log(arms),
    };
    strategy.set_default("gamma", (arms * size / ((E - 1.0) * horizon)).sqrt().min(1.0));
    Ok(())
}

struct Exp3 {
    gamma: f64,
    /// The weights themselves would overflow.
    ln_weights: Grid<f64>,
    weights: Weights,
}

fn build(&Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    if let Some(mix) = strategy.number("mix") {
        let shares = lanes.grid(1.0 / lanes.arms as f64);
        return Box::new(Exp3S {
            set: lanes.set,
            gamma: strategy.value("gamma"),
            mix,
            learnt: 0,
            shares,
            weights: Weights::new(lanes),
        });
    }
    Box::new(Exp3 {
        gamma: strategy.value("gamma"),
        ln_weights: lanes.grid(0.0),
        weights: Weights::new(lanes),
    })
}

impl Rule for Exp3 {
    fn learn(&mut self, feedback: &Feedback) {
        let rate = self.gamma / self.weights.present.len() as f64;
        // An absent arm has no reward, and no chance to divide by.
        for (&slot, reward, chance) in
            izip!(feedback.slots, feedback.rewards, feedback.propensities).filter(|pull| *pull.1 > 0.0)
        {
            self.ln_weights[slot as usize] += rate * reward / chance;
        }
        self.weights.weigh(&self.ln_weights, 1.0, self.gamma);
    }

    fn set_present(&mut self, present: &[u32]) {
        self.weights.set_present(present);
        self.weights.weigh(&self.ln_weights, 1.0, self.gamma);
    }

    fn choose(&mut self, _: &RoundState, arms: &mut [u32]) {
        self.weights.pick(arms);
    }

    fn propensities(&self) -> Option<&[f64]> {
        Some(&self.weights.probabilities)
    }
}

impl Probabilities for Exp3 {
    fn probabilities(&self, _: &RoundState, lane: usize) -> Vec<f64> {
        self.weights.of_lane(lane)
    }
}

struct Exp3S {
    set: InstructionSet,
    gamma: f64,
    mix: f64,
    learnt: u64,
    /// Each weight over the sum of those of the arms present.
    shares: Grid<f64>,
    weights: Weights,
}

impl Exp3S {
    /// Adds `more` to each share, divides them by their lane's total, and sets the probabilities.
    fn rescale(&mut self, more: f64, totals: &mut [f64]) {
        let Weights { probabilities, present, .. } = &mut self.weights;
        let (width, gamma, floor) = (totals.len(), self.gamma, self.gamma / present.len() as f64);
        vectorized!(self.set, {
            let (more, gamma, floor) = (more, gamma, floor);
            totals.iter_mut().for_each(|total| *total = 1.0 / *total);
            for start in present.iter().map(|&arm| arm as usize * width) {
                for (share, chance, scale) in
                    izip!(&mut self.shares[start..], &mut probabilities[start..], &*totals)
                {
                    *share = (*share + more) * scale;
                    *chance = share.mul_add(1.0 - gamma, floor);
                }
            }
        });
    }
}

impl Rule for Exp3S {
    fn learn(&mut self, feedback: &Feedback) {
        let (present, width) = (&self.weights.present, feedback.slots.len());
        // A correction of a pending reward is not a new one, and mixes nothing.
        let is_new = std::mem::replace(&mut self.learnt, feedback.learnt) != feedback.learnt;
        let (mixed, rate, mut totals) =
            (E * self.mix * f64::from(is_new), self.gamma / present.len() as f64, Row::of(0.0));
        vectorized!(self.set, {
            for (growth, &reward, chance) in izip!(&mut *totals, feedback.rewards, feedback.propensities) {
                *growth = f64::from(exp_m1_f32(min(
                    if reward > 0.0 { rate * reward / chance } else { 0.0 },
                    80.0,
                ) as f32));
            }
        });
        for (total, &slot) in izip!(&mut *totals, feedback.slots) {
            let gain = *total * self.shares[slot as usize];
            self.shares[slot as usize] += gain;
            *total = 1.0 + mixed + gain;
        }
        self.rescale(mixed / present.len() as f64, &mut totals[..width]);
    }

    /// An arm that joins has the mean of the weights before, and one that is absent has none.
    fn set_present(&mut self, present: &[u32]) {
        let (before, mut totals) = (&self.weights.present, vec![0.0; self.weights.width()]);
        for (arm, row) in (0..).zip(self.shares.chunks_exact_mut(totals.len())) {
            match [present, before].map(|arms| arms.binary_search(&arm).is_ok()) {
                [false, _] => row.fill(0.0),
                [true, false] => row.fill(1.0 / before.len() as f64),
                // So that they have a total, although all the weight was on an arm that has left.
                [true, true] => row.iter_mut().for_each(|share| *share = max(*share, 1e-300)),
            }
            izip!(&mut totals, row).for_each(|(total, share)| *total += *share);
        }
        self.weights.set_present(present);
        self.rescale(0.0, &mut totals);
    }

    fn choose(&mut self, _: &RoundState, arms: &mut [u32]) {
        self.weights.pick(arms);
    }

    fn propensities(&self) -> Option<&[f64]> {
        Some(&self.weights.probabilities)
    }
}

impl Probabilities for Exp3S {
    fn probabilities(&self, _: &RoundState, lane: usize) -> Vec<f64> {
        self.weights.of_lane(lane)
    }
}
