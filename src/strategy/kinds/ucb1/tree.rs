//! UCB1 on many arms. An arm's index is a line in the radius, so a tournament tree can keep the highest.

use super::mean_and_width;
use crate::strategy::agent::Radius;
use crate::strategy::argmax::{ScoreLine, Ties, Trees, argmax_probabilities};
use crate::strategy::kinds::prelude::*;

pub struct Ucb1InTrees {
    set: InstructionSet,
    arms: usize,
    /// Without a bonus, arms with equal means tie whatever their counts.
    has_bonus: bool,
    radius: Radius,
    trees: Trees,
    ties: Ties,
}

impl Ucb1InTrees {
    pub fn new(setup @ &Setup { strategy, lanes, .. }: &Setup) -> Self {
        Self {
            set: lanes.set,
            arms: lanes.arms,
            has_bonus: strategy.value("c") > 0.0,
            radius: Radius::new(strategy.value("c")),
            trees: Trees::new(lanes),
            ties: Ties::new(setup, Purpose::Ties),
        }
    }
}

impl Rule for Ucb1InTrees {
    fn refresh(&mut self, changed: &ChangedArms) {
        self.trees.refresh(changed, |stats| {
            let (base, width) = mean_and_width(stats);
            ScoreLine { base, slope: if self.has_bonus { width } else { 0.0 } }
        });
    }

    fn choose(&mut self, state: &RoundState, arms: &mut [u32]) {
        self.trees.raise_level(self.radius.at(self.set, state.t));
        self.trees.winners(self.ties.draw(), arms);
    }

    fn fast_paths(&self) -> &'static [FastPath] {
        &[FastPath::Tree]
    }
}

impl Probabilities for Ucb1InTrees {
    fn probabilities(&self, _: &RoundState, lane: usize) -> Vec<f64> {
        let (lines, best) = (self.trees.lines(lane), self.trees.best(lane));
        argmax_probabilities(
            lines.take(self.arms).map(|line| f64::from(line == best)),
            self.ties.are_random(),
        )
    }
}
