//! Exponential weights, for rewards that an adversary may have chosen.

use super::prelude::*;
use crate::strategy::agent::Weights;
use std::f64::consts::E;

pub static KIND: Kind = Kind {
    rule: "arm i with probability p_i = (1 − {gamma}) w_i / Σw + {gamma} / K. A reward x multiplies w_i by \
        exp({gamma} x / (K p_i)), with p_i as it was at the pull",
    source: "Auer, Cesa-Bianchi, Freund and Schapire (2002), The nonstochastic multiarmed bandit problem",
    parameters: &[Parameter::number(
        "gamma",
        Bounds::SHARE,
        Unset("min(1, sqrt(K ln K / ((e − 1) T)))"),
        "The share of the rounds that explore, and the rate of learning.",
    )
    .keeping(FastPath::ALL)],
    warm_up: 0.0,
    unit_rewards: true,
    reads: Reads::Rewards,
    complete,
    ..Kind::with_probabilities("exp3", build)
};

fn complete(strategy: &mut Strategy, problem: &Problem) -> Result<(), SettingError> {
    let (arms, horizon) = (problem.arms as f64, problem.horizon as f64);
    strategy.set_default("gamma", (arms * libm::log(arms) / ((E - 1.0) * horizon)).sqrt().min(1.0));
    Ok(())
}

struct Exp3 {
    gamma: f64,
    /// The weights themselves would overflow.
    ln_weights: Grid<f64>,
    weights: Weights,
}

fn build(&Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Probabilities> {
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
