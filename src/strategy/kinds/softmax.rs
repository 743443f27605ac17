//! Boltzmann exploration.

use super::prelude::*;
use crate::strategy::play::Weights;

pub static KIND: Kind = Kind {
    rule: "each arm with probability in proportion to exp(mean / {temperature})",
    source: "Luce (1959), Individual Choice Behavior",
    parameters: &[Parameter::number(
        "temperature",
        Bounds::SCALED,
        Scaled(0.1, 1),
        "The higher, the more evenly it explores.",
    )],
    ..Kind::new("softmax", build)
};

struct Softmax {
    coldness: f64,
    means: Grid<f64>,
    weights: Weights,
}

fn build(&Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Rule> {
    Box::new(Softmax {
        coldness: 1.0 / strategy.value("temperature"),
        means: lanes.grid(0.0),
        weights: Weights::new(lanes),
    })
}

impl Rule for Softmax {
    fn refresh(&mut self, changed: &Changed) {
        changed.store(&mut self.means, &*changed.mean);
    }

    fn choose(&mut self, _: &Turn, arms: &mut [u32]) {
        self.weights.weigh(&self.means, self.coldness, 0.0);
        self.weights.pick(arms);
    }

    fn chances(&self, _: &Turn, lane: usize) -> Vec<f64> {
        self.weights.of_lane(lane)
    }
}
