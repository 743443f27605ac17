//! Boltzmann exploration.

use super::prelude::*;
use crate::strategy::agent::Weights;

pub static KIND: Kind = Kind {
    rule: "each arm with probability in proportion to exp(mean / {temperature})",
    source: "Luce (1959), Individual Choice Behavior",
    parameters: &[Parameter::number(
        "temperature",
        Bounds::SCALED,
        Scaled(0.1, 1),
        "The higher, the more evenly it explores.",
    )
    .keeping(FastPath::ALL)],
    fast_paths: Offer::UNEVEN_LANES,
    ..Kind::with_probabilities("softmax", build)
};

struct Softmax {
    inverse_temperature: f64,
    means: Grid<f64>,
    weights: Weights,
}

fn build(&Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    Box::new(Softmax {
        inverse_temperature: 1.0 / strategy.value("temperature"),
        means: lanes.grid(0.0),
        weights: Weights::new(lanes),
    })
}

impl Rule for Softmax {
    fn refresh(&mut self, changed: &ChangedArms) {
        changed.store(&mut self.means, &*changed.mean);
    }

    fn choose(&mut self, _: &RoundState, arms: &mut [u32]) {
        self.weights.weigh(&self.means, self.inverse_temperature, 0.0);
        self.weights.pick(arms);
    }
}

impl Probabilities for Softmax {
    fn probabilities(&self, _: &RoundState, lane: usize) -> Vec<f64> {
        self.weights.of_lane(lane)
    }
}
