//! The gradient bandit: stochastic gradient ascent on softmax preferences.

use super::prelude::*;
use crate::simd::MAX_WIDTH;
use crate::strategy::agent::Weights;
use crate::strategy::{Fallback, Setting};

pub static KIND: Kind = Kind {
    rule: "arm i with probability p_i in proportion to exp(h_i). A reward x adds {rate} × (x − b) × (1 − p_i) \
        to the pulled arm's h, and subtracts {rate} × (x − b) × p_j from h_j for every other arm j",
    source: "Sutton and Barto (2018), Reinforcement Learning, section 2.8",
    parameters: &[
        Parameter::number("rate", Bounds::SCALED, Scaled(0.1, -1), "The size of each step."),
        Parameter::new(
            "baseline",
            Domain::Flag,
            Fallback::Flag(true),
            "Whether b is the mean of all rewards learnt, x included, or else 0.",
        ),
    ],
    warm_up: 0.0,
    reads: Reads::Rewards,
    ..Kind::new("gradient", build)
};

struct Gradient {
    set: InstructionSet,
    rate: f64,
    has_baseline: bool,
    baselines: Grid<f64>,
    preferences: Grid<f64>,
    weights: Weights,
}

fn build(&Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Rule> {
    Box::new(Gradient {
        set: lanes.set,
        rate: strategy.value("rate"),
        has_baseline: strategy.settings.get("baseline") == Some(&Setting::Flag(true)),
        baselines: lanes.row(0.0),
        preferences: lanes.grid(0.0),
        weights: Weights::new(lanes),
    })
}

impl Rule for Gradient {
    fn learn(&mut self, feedback: &Feedback) {
        let (width, rate, mut steps) = (feedback.slots.len(), self.rate, [0.0; MAX_WIDTH]);
        let weight = if self.has_baseline { 1.0 / feedback.learnt as f64 } else { 0.0 };
        vectorized!(self.set, {
            for (step, baseline, reward) in izip!(&mut steps, &mut *self.baselines, feedback.rewards) {
                *baseline += (reward - *baseline) * weight;
                *step = rate * (reward - *baseline);
            }
            for (preferences, probabilities) in izip!(
                self.preferences.chunks_exact_mut(width),
                self.weights.probabilities.chunks_exact(width)
            ) {
                izip!(preferences, probabilities, &steps)
                    .for_each(|(preference, chance, step)| *preference -= step * chance);
            }
        });
        izip!(feedback.slots, steps).for_each(|(&slot, step)| self.preferences[slot as usize] += step);
        self.weights.weigh(&self.preferences, 1.0, 0.0);
    }

    fn set_present(&mut self, present: &[u32]) {
        self.weights.set_present(present);
        self.weights.weigh(&self.preferences, 1.0, 0.0);
    }

    fn choose(&mut self, _: &RoundState, arms: &mut [u32]) {
        self.weights.pick(arms);
    }
}
